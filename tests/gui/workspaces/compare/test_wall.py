import numpy as np
import pytest
from PySide6.QtCore import Qt

from lcgui.core.base.errors import LcguiError
from lcgui.core.document import edits
from lcgui.core.learning import registry, settings_text
from tests.gui_support import drag

NAMES = ("knn", "logistic", "svm")


@pytest.fixture(autouse=True)
def three_models(window, monkeypatch):
    few = {name: registry.learner(name) for name in NAMES}
    monkeypatch.setattr(registry, "learners", lambda: few)


def captions(wall):
    return [wall.tile(at).captions[1].text for at in range(wall.count)]


def test_the_wall_follows_edits_and_the_leaderboard(window, qtbot, turn_to, click, tmp_path):
    page, state = turn_to("leaderboard"), window.state
    wall, first = page.wall, state.document
    assert wall.isVisible()
    assert not page.view.isVisible()
    before = captions(wall), wall.tile(0).picture
    state.edit(edits.add(first, np.full((30, 2), -0.5), 0, validation=True))
    window.wait_until_idle()
    assert all(new != old for new, old in zip(captions(wall), before[0], strict=True))
    assert not np.array_equal(wall.tile(0).picture, before[1])
    state.undo()
    window.wait_until_idle()
    assert captions(wall) == before[0]
    assert np.array_equal(wall.tile(0).picture, before[1])

    qtbot.mouseClick(wall.viewport(), Qt.MouseButton.LeftButton, pos=wall.rect_of(2).center())
    window.wait_until_idle()
    assert state.view.workspace == "explore"
    assert state.document.settings == first.tuned(model="svm").settings
    accuracy = window.training.run.curves["accuracy"][-1, 1]
    assert before[0][2] == f"validation accuracy {accuracy:.3f}"

    click(turn_to("leaderboard").run_button)
    assert page.table.isVisible()
    tuned = next(entry.settings for entry in page.value.entries if entry.model == "knn")
    state.edit(edits.remove(state.document, np.array([0])))
    click(page.view.buttons["wall"])
    assert wall.tile(0).tip.startswith(settings_text.title(tuned))
    window.exporting.write_figure(wall, tmp_path / "wall.svg")
    window.wait_until_idle()
    svg = (tmp_path / "wall.svg").read_text("utf-8")
    assert all(text in svg for text in ("Logistic", "from the leaderboard", *captions(wall)))
    wall.reveal(0)
    qtbot.keyClick(wall, Qt.Key.Key_Return)
    assert (state.view.workspace, state.document.settings) == ("explore", tuned)


def test_a_failure_stays_in_its_tile_and_a_slow_model_waits(window, turn_to, click, monkeypatch):
    def fail(*_, **__):
        raise LcguiError("It broke.")

    monkeypatch.setattr(type(registry.learner("logistic")), "train", fail)
    monkeypatch.setattr(type(registry.learner("svm")), "likely_cost", lambda *_: 1e12)
    wall = turn_to("leaderboard").wall
    assert captions(wall)[1:] == ["failed", "slow: not trained"]
    assert wall.tile(1).tip.endswith("It broke.")
    click(wall.draw_slow)
    assert [text.split()[0] for text in captions(wall)] == ["validation", "failed", "validation"]
    assert not wall.draw_slow.isVisible()


def test_a_point_is_dragged_on_any_tile_and_a_click_on_it_opens_the_model(window, turn_to):
    wall, state = turn_to("leaderboard").wall, window.state
    state.edit(edits.add(state.document, np.zeros((1, 2)), 0))  # in the middle of each picture
    window.wait_until_idle()
    box, before = wall.picture_box(1), [wall.tile(at).picture for at in range(3)]
    x, y = box.center().toTuple()
    drag(wall.viewport(), (x, y), (x + 10, y), (x + min(box.width(), box.height()) / 4, y))
    window.wait_until_idle()
    assert state.document.data.X[-1] == pytest.approx([2.1 / 4, 0], abs=0.02)
    assert not any(np.array_equal(wall.tile(at).picture, old) for at, old in enumerate(before))
    assert state.view.workspace == "compare"
    state.undo()
    drag(wall.viewport(), (x, y))
    assert (state.view.workspace, state.document.settings.model) == ("explore", "logistic")
