"""Projects and models of formats 1 and 2, of synthetic files that are read otherwise today."""

import json
from pathlib import Path

import numpy as np
import pytest

from lcgui import cli
from lcgui.core import project
from lcgui.core.base.tasks import finish

FOLDER = Path(__file__).parents[2] / "fixtures"
EXPECTED = {
    f"{file.parent.name}/{name}": expected
    for file in sorted(FOLDER.glob("readings-v*/expected.json"))
    for name, expected in json.loads(file.read_text("utf-8")).items()
}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_project_finds_its_data_unchanged(name, tmp_path):
    opened = finish(project.load((FOLDER / name).with_suffix(".lcgui"))).project
    finish(project.save(opened, tmp_path / "again.lcgui"))
    for each in (opened, finish(project.load(tmp_path / "again.lcgui")).project):
        data, expected = each.document.data, EXPECTED[name]
        assert (list(data.X.shape), data.y.tolist()) == (expected["shape"], expected["y"])
        assert np.nansum(data.X) == pytest.approx(expected["sum"])


@pytest.mark.parametrize("name", EXPECTED)
def test_a_model_predicts_the_same(name, capsys):
    path = FOLDER / name
    assert not cli.run(["predict", str(path.with_suffix(".model")), str(path), "--json"])
    assert json.loads(capsys.readouterr().out)["predictions"] == EXPECTED[name]["predictions"]
