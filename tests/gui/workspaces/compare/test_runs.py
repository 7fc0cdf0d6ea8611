import csv

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QInputDialog, QMessageBox

from lcgui.core.data.examples import Recipe
from lcgui.gui.workspaces.panels.final_test import FinalTestDialog

LEFT = Qt.MouseButton.LeftButton
F1 = 8


@pytest.fixture
def page(moons, keep, turn_to):
    keep(model="knn", k=15)
    keep(model="logistic", degree=1)
    keep(model="logistic", degree=3)
    return turn_to("runs")


def texts(page, column):
    items = page.table.items
    return [items.item(row, column).text() for row in range(items.rowCount())]


def centre(page, row):
    return page.table.visualRect(page.table.items.index(row, 2)).center()


def select(window, qtbot, page, *rows):
    for place, row in enumerate(rows):
        held = Qt.KeyboardModifier.ControlModifier if place else Qt.KeyboardModifier.NoModifier
        qtbot.mouseClick(page.table.viewport(), LEFT, held, centre(page, row))
    window.wait_until_idle()


def test_the_first_run_can_be_kept_from_the_empty_page(window, turn_to, click):
    page = turn_to("runs")
    assert not window.workspaces["compare"].export.isVisible()
    click(page.keep)
    assert texts(page, 1) == ["kNN"]
    assert page.threshold.target.isVisible()
    assert page.confusion.matrix.counts.shape == (3, 3)


def test_the_two_newest_runs_are_overlaid_and_compared(page):
    assert page.table.chosen == [2, 1]
    assert [line.name for line in page.curves.plot.lines if line.name] == ["run 2", "run 3"]
    assert page.verdict.text().startswith("Run 3 beats run 2")
    assert "95% interval" in page.verdict.text()


def test_sorting_keeps_each_row_its_run(window, qtbot, page):
    header = page.table.horizontalHeader()
    qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionPosition(F1) + 20, 8))
    assert texts(page, F1) == sorted(texts(page, F1))
    assert texts(page, 0)[0] == "2"
    select(window, qtbot, page, 0)
    assert (page.confusion.matrix.counts == window.state.kept[1].result.evaluation.confusion).all()
    page.table.setCurrentIndex(page.table.items.index(0, F1))
    qtbot.keyClick(page.table, Qt.Key.Key_O)
    assert texts(page, 0)[-1] == "2"


def test_a_run_over_k_is_not_drawn_over_iterations(window, qtbot, page):
    select(window, qtbot, page, 0, 1)
    assert [line.name for line in page.curves.plot.lines if line.name] == ["run 2"]
    assert "run 1" in page.curves.note.text()
    assert len(page.threshold.plot.lines) == 2


def test_scores_and_confusion_follow_the_threshold(window, qtbot, page, click):
    threshold, evaluation = page.threshold, window.state.kept[2].result.evaluation
    assert f"F1 {evaluation.scores['f1']:.3f}" in threshold.read_out.text()
    plot = threshold.plot
    qtbot.mouseClick(plot, LEFT, pos=QPoint(plot.width() // 2, plot.height() // 4))
    document = window.state.document
    _, support = window.training.model.predict_with_support(document.data.X[document.validates])
    called = support[:, 1] >= threshold.ranking.thresholds[threshold.index]
    recall = called[evaluation.actual == 1].mean()
    assert 0.3 < recall < 0.7
    assert f"recall {recall:.3f}" in threshold.read_out.text()
    assert page.confusion.matrix.counts[:, 1].sum() == called.sum()
    qtbot.keyClick(threshold.slider, Qt.Key.Key_End)
    assert "precision undefined" in threshold.read_out.text()
    click(threshold.reset)
    assert np.array_equal(page.confusion.matrix.counts, evaluation.confusion)


def test_runs_of_other_data_are_marked_and_a_double_click_restores_one(window, qtbot, page):
    first = window.state.kept[0].document
    window.datasets.example(Recipe())
    window.wait_until_idle()
    assert all("other data" in note for note in texts(page, 4))
    select(window, qtbot, page, 0)
    qtbot.mouseDClick(page.table.viewport(), LEFT, pos=centre(page, 0))
    assert window.state.document.same_as(first)
    assert window.state.view.workspace == "explore"


@pytest.mark.parametrize("key", [Qt.Key.Key_Delete, Qt.Key.Key_Backspace])
def test_removing_asks_first(window, qtbot, page, click, key):
    select(window, qtbot, page, 1)
    qtbot.keyClick(page.table, key)
    assert len(window.state.kept) == 3
    click(page.findChild(QMessageBox).defaultButton())
    assert [run.result.settings.degree for run in window.state.kept] == [1, 3]
    assert texts(page, 1) == ["kNN", "Logistic"]


def test_the_test_set_is_scored_on_request_and_counted(window, page, click):
    assert window.scoring.times_tested == 0
    for _ in range(2):
        click(page.test)
        dialog = window.findChild(FinalTestDialog)
        assert float(dialog.scores_view.figures["f1"].text()) > 0.9
        dialog.accept()
        window.wait_until_idle()
    assert window.workspaces["compare"].times_tested.text() == "Test set scored 1 time"
    (final,) = window.state.work.results
    assert texts(page, 11) == ["", "", f"F1 {final.value.scores['f1']:.3f}"]


def test_testing_a_kept_run_counts_for_its_own_test_set(window, page, click):
    first = window.state.kept[2].document
    window.datasets.bundled("pedestrians")
    window.wait_until_idle()
    click(page.test)
    assert window.scoring.times_tested == 0
    window.state.restore(first)
    window.wait_until_idle()
    assert window.scoring.times_tested == 1


def test_export(window, page, tmp_path):
    page.write_csv(tmp_path / "runs.csv")
    window.wait_until_idle()
    rows = list(csv.DictReader((tmp_path / "runs.csv").read_text("utf-8-sig").splitlines()))
    assert [f"{float(row['F1']):.3f}" for row in rows] == texts(page, F1)


def test_a_run_is_renamed_and_stays_selected(window, page, click):
    click(page.rename)
    box = page.findChild(QInputDialog)
    box.setTextValue("<b>cubic</b>")
    box.accept()
    window.wait_until_idle()
    assert texts(page, 0) == ["1", "2", "3 <b>cubic</b>"]
    assert "“<b>cubic</b>”" in page.verdict.text()


@pytest.mark.parametrize("moving_on", [False, True])
def test_a_run_is_kept_while_it_trains(window, moons, moving_on):
    window.state.set_settings(model="logistic", degree=3)
    assert not window.training.finished
    window.keeping.keep()
    if moving_on:
        window.datasets.example(Recipe())
    window.wait_until_idle()
    (run,) = window.state.kept
    assert (run.result.settings.degree, run.result.scores["f1"] > 0.8) == (3, True)


def test_a_table_locks_a_share_away_from_the_final_test_page(window, turn_to, click):
    window.datasets.read("a,b,class\n" + "".join(f"{n},{n % 7},{'xy'[n % 2]}\n" for n in range(50)))
    window.wait_until_idle()
    page = turn_to("test")
    click(page.lock_button)
    window.datasets.leave_out("b")
    window.wait_until_idle()
    assert window.training.run.problem.data.X.shape == (40, 1)
    click(page.run_button)
    assert (len(page.value.evaluation.actual), window.scoring.times_tested) == (10, 1)
    assert len(page.mistakes.table.rows) == page.value.wrong


def test_calibration_draws_the_runs_that_have_probabilities(window, qtbot, page, keep, click):
    threshold = page.threshold
    threshold.move_to(1)
    click(threshold.kind.buttons["calibration"])
    diagonal, *lines = threshold.diagram.plot.lines
    assert (diagonal.y.tolist(), [line.counts.sum() for line in lines]) == ([0, 1], [60, 60])
    assert threshold.diagram.plot.axis_names[0] == "predicted probability for =high"
    assert not threshold.is_moved
    keep(model="svm")
    assert threshold.read_out.text() == "There are no probabilities for run 4."
    select(window, qtbot, page, 3)
    assert not threshold.diagram.plot.isVisible()
    assert "no probabilities" in threshold.diagram.empty.hint.text()
