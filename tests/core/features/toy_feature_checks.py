"""Run by `test_adding_a_feature.py`, on a copy of the program that has the toy feature."""

import json

import numpy as np
from PIL import Image

from lcgui import cli
from lcgui.core import project
from lcgui.core.base.tasks import finish
from tests.gui_support import click


def test_the_command_line(tmp_path, capsys):
    def run(*words):
        assert cli.run([*map(str, words), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    folder, model = tmp_path / "pictures", tmp_path / "model"
    for name, row in (("high", 0), ("low", 5)):
        (folder / name).mkdir(parents=True)
        for number in range(10):
            picture = np.zeros((6, 10), np.uint8)
            picture[row, number] = 200
            Image.fromarray(picture).save(folder / name / f"{number}.png")
    data = (folder, "--features", "stripes")
    assert run("info", *data)["features"] == 6
    # No two pictures share a lit pixel, so only the toy feature can score this well.
    assert run("train", *data, "--k", 1, "--save", model)["validation"]["accuracy"] == 1
    assert run("sweep", *data, "--vary", "k=1,3")["best"]["mean"] == 1
    assert run("predict", model, folder)["predictions"] == ["high"] * 10 + ["low"] * 10


def test_the_window(window, tmp_path):
    window.datasets.bundled("digits")
    window.wait_until_idle()
    window.state.set_settings(model="softmax", iterations=30)
    window.state.set_view(workspace="inspect", page="templates")
    window.wait_until_idle()
    inspect = window.workspaces["inspect"]
    switch = inspect.features.buttons["stripes"]
    assert switch.text() == "Stripes" and "brightness of each row" in switch.toolTip()
    click(switch)
    window.wait_until_idle()
    data = window.state.document.data
    np.testing.assert_allclose(data.X, data.images.mean((2, 3)))
    assert "light stripe" in inspect.templates.caption.text()
    template = inspect.templates.gallery.tile(0).picture
    assert template.std() > 0 and not template.std(1).any()

    window.state.set_view(page="gap")
    window.wait_until_idle()
    lines = inspect.gap.plot.lines
    assert [line.name for line in lines] == ["pixels", "HOG", "stripes"]
    rows = window.training.problem.validation
    accuracy = (window.training.model.predict(data.X[rows]) == data.codes[rows]).mean()
    assert lines[2].y[0] == accuracy > 0.3

    path = finish(project.save(project.Project(window.state.document), tmp_path / "p.lcgui")).path
    np.testing.assert_array_equal(finish(project.load(path)).project.document.data.X, data.X)
