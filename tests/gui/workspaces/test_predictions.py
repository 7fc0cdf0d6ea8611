from dataclasses import replace

import numpy as np
import pytest

from lcgui.core.project import saved_models
from tests.gui_support import answer, click, drop, pick_file


@pytest.fixture
def plants(window, tmp_path):
    rows = (f"{n},{n % 2 * 3 + n / 40},{n % 5},{('fern', 'moss')[n % 2]}" for n in range(100, 140))
    (tmp_path / "plants.csv").write_text("\n".join(["id,a,b,class", *rows]))
    (tmp_path / "new.csv").write_text("id,b,a,class\n901,0,2,fern\n907,0,7,fern\n903,0,3,\n")
    drop(window, tmp_path / "plants.csv")
    window.state.set_settings(model="logistic", solver="bgd", iterations=30)
    window.state.set_view(workspace="inspect", page="predictions")
    window.wait_until_idle()
    return window.workspaces["inspect"].predictions


def test_saving_opening_applying_exporting_and_reopening(window, plants, tmp_path):
    click(plants.save)
    assert "all 40 rows" in answer(window, "Refitted…")
    pick_file(window, tmp_path / "p.model")
    drop(window, tmp_path / "p.model")
    click(plants.to_file)
    pick_file(window, tmp_path / "new.csv")
    rows = plants.table.rows[:]
    assert [row[:3] for row in rows] == [
        ["901", "fern", "fern"], ["907", "moss", "fern ✗"], ["903", "fern", ""],
    ]  # fmt: skip
    assert window.state.work.unsaved == [
        "the link to the model p.model",
        "the predictions for new.csv",
    ]
    found = window.predicting.shown.value
    for name in ("new.csv", "p.model"):
        window.predicting.export(found, tmp_path / name)
        window.wait_until_idle()
        assert "part of the input" in answer(window, "OK")
    click(plants.export)
    pick_file(window, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[2].startswith('2,"moss","907","fern",0.')

    window.saving.save()
    pick_file(window, tmp_path / "p.lcgui")
    window.opening.new()
    window.wait_until_idle()
    drop(window, tmp_path / "p.lcgui")
    assert plants.table.rows[:] == rows and not window.state.work.unsaved
    click(plants.part.buttons["mistakes"])
    assert plants.table.rows[:] == rows[1:2]
    assert plants.model.itemText(2).startswith("p.model")
    plants.model.setCurrentIndex(2)
    plants.model.activated.emit(2)
    (tmp_path / "p.model").write_text("something else")
    window.predicting.apply(tmp_path / "new.csv")
    window.wait_until_idle()
    assert "has changed" in answer(window, "OK")


def test_weights_set_by_hand_are_what_is_saved(window, plants, tmp_path):

    window.state.edit(replace(window.state.document, start=(np.array([[2.0, -1]]), np.ones(1))))
    window.wait_until_idle()
    window.menus.commands["Save model"].trigger()
    answer(window, "As on screen…")
    pick_file(window, tmp_path / "hand.model")
    model = saved_models.load(tmp_path / "hand.model").model
    np.testing.assert_allclose([*model.coef[0], *model.intercept], [2, -1, 1])
    window.predicting.apply(tmp_path / "new.csv")
    window.wait_until_idle()
    assert plants.table.rows[0][-1] == f"{1 / (1 + np.exp(-5)):.3f}"


def test_applying_to_the_test_set_is_counted(window, plants, tmp_path):
    window.datasets.attach_test(tmp_path / "new.csv")
    window.wait_until_idle()
    window.predicting.apply(tmp_path / "new.csv")
    window.wait_until_idle()
    assert window.scoring.times_tested == 1


def test_why_follows_the_model(window, plants):
    page = window.workspaces["inspect"].why.view
    window.state.set_view(page="why", sample=3)
    window.wait_until_idle()
    assert page.bars.names == ["a (5.575)", "b (3)", "bias", "sum (the score)"]
    window.state.set_settings(model="knn", k=3)
    window.wait_until_idle()
    assert page.gallery.count == 3 and not page.bars.isVisible()
    window.state.set_settings(model="boosted", rounds=2)
    window.wait_until_idle()
    assert page.explanation.steps[0].rows[0][1] == "1"
