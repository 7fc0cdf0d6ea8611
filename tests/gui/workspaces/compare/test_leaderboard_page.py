import numpy as np
from PySide6.QtCore import Qt

from lcgui.core.base.tasks import Progress
from lcgui.core.learning import registry
from tests.gui_support import answer


def opener(page, entry):
    return page.table.cellWidget(page.value.ranked.index(entry), page.table.columnCount() - 1)


def test_one_button_ranks_and_one_opens_or_tests(window, moons, turn_to, click, tmp_path):
    page = turn_to("leaderboard")
    assert page.value is None
    click(page.run_button)
    board = page.value
    assert page.table.rowCount() == 1 + len(registry.learners())
    assert opener(page, board.entries[0]) is None
    svm = next(entry for entry in board.entries if entry.model == "svm")
    click(opener(page, svm))
    assert (window.state.view.workspace, window.state.document.settings) == (
        "explore",
        svm.settings,
    )
    click(turn_to("leaderboard").test)
    assert (window.state.view.page, window.scoring.times_tested) == ("test", 1)
    assert window.state.document.settings == board.best.settings

    window.projects.save(tmp_path / "p.lcgui")
    window.opening.new()
    window.wait_until_idle()
    window.opening.open(tmp_path / "p.lcgui")
    window.wait_until_idle()
    assert turn_to("leaderboard").value.readable() == board.readable()
    assert page.test.isEnabled()


def test_cancelling_keeps_the_rows(window, moons, turn_to, click, qtbot, monkeypatch):
    def endless(*_):
        while True:
            yield Progress(0, 1)

    page = turn_to("leaderboard")
    monkeypatch.setattr(type(registry.learner("logistic")), "train", endless)
    qtbot.mouseClick(page.run_button, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: page.table.rowCount() > 1, timeout=60_000)
    click(page.run_button)
    assert page.results[-1].value.best.model == "knn"
    assert "Best so far" in page.verdict.text()


def test_a_row_brings_its_features(window, turn_to, click, tmp_path, monkeypatch):
    images = np.random.default_rng(0).integers(255, size=(20, 16, 16), dtype=np.uint8)
    np.savez(tmp_path / "some.npz", images=images, labels=np.arange(20) % 2)
    window.datasets.read(tmp_path / "some.npz")
    window.wait_until_idle()
    monkeypatch.setattr("lcgui.core.features.image.names", lambda: ("hog", "pixels"))
    for kind in registry.learners().values():
        monkeypatch.setattr(type(kind), "grid", lambda *_: {})
    page, kind = turn_to("leaderboard"), window.state.document.data.layout.kind
    click(page.run_button)
    assert "no test set" in answer(window, "Lock away 20%")
    assert sum(page.value.folds.sizes[0]) == 16
    entry = next(x for x in page.value.ranked if x.settings and x.features != kind)
    click(opener(page, entry))
    assert window.state.document.data.layout.kind == entry.features
    assert turn_to("leaderboard").note.text() == ""
    assert page.test.isEnabled()
