import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QLabel,
    QLineEdit,
    QSlider,
    QSpinBox,
    QTableView,
    QWidget,
)

from lcgui.core.base.tasks import Progress, finish
from lcgui.core.comparing import folds, learning_curve, sweep
from lcgui.core.data.examples import Recipe
from lcgui.gui.widgets.theme import look

PAGES = ("leaderboard", "runs", "sweep", "learning_curve", "four_ways", "test", "study")


@pytest.fixture
def vary(qtbot):
    def choose(parameter, name, values):
        parameter.name.show_value(name)
        parameter.name.activated.emit(parameter.name.currentIndex())
        parameter.values.selectAll()
        qtbot.keyClicks(parameter.values, values)
        qtbot.keyClick(parameter.values, Qt.Key.Key_Return)

    return choose


def test_a_small_sweep_runs_unasked_and_its_best_is_adopted(window, moons, turn_to, click):
    page, document = turn_to("sweep"), window.state.document
    splits = finish(folds.cross_validation(document.problem(), 5))
    expected = finish(sweep.sweep(splits, document.settings, page.value.axes))
    assert page.plot.isVisible()
    assert page.plot.lines[0].y == pytest.approx(expected.means)
    window.state.set_settings(k=2)
    before = page.value
    click(page.adopt)
    assert window.state.document.settings.k == expected.best.settings.k
    assert page.value is before
    assert window.scoring.times_tested == 0


def test_two_parameters_make_a_heat_map_where_a_cell_fails_alone(window, turn_to, vary):
    window.state.set_settings(model="softmax")
    page = turn_to("sweep")
    vary(page.first, "step_size", "0.1, 1, 1e9")
    vary(page.second, "iterations", "2, 300")
    window.wait_until_idle()
    data = page.map.data
    assert page.map.isVisible()
    assert np.isnan(data.strength).tolist() == [[False] * 3, [False, False, True]]
    assert data.caption(1, 2) == "diverged"
    assert data.strength[data.ringed] == 1
    assert "Diverged" in page.note.text()
    assert not page.map.grab().isNull()


def test_a_mistyped_value_is_named(window, turn_to, vary):
    page = turn_to("sweep")
    vary(page.first, "k", "1, three")
    window.wait_until_idle()
    assert "'three'" in page.note.text()
    assert not page.run_button.isEnabled()


def test_run_takes_what_is_still_being_typed(window, qtbot, turn_to, click):
    page = turn_to("sweep")
    for field, text in ((page.first.values, "2, 4"), (page.folds, "3")):
        field.selectAll()
        qtbot.keyClicks(field, text)
    click(page.run_button)
    assert (page.value.axes, len(page.value.folds.sizes)) == ({"k": (2, 4)}, 3)


def start_long_sweep(window, qtbot, turn_to, vary):
    window.state.set_settings(model="softmax", degree=4)
    page = turn_to("sweep")
    vary(page.first, "iterations", "1, 2, 1000000")
    window.wait_until_idle()
    qtbot.mouseClick(page.run_button, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: bool(page.value and page.value.cells[1].folds), timeout=60_000)
    return page


def test_a_cancelled_sweep_keeps_its_finished_cells(window, qtbot, turn_to, vary, click):
    page = start_long_sweep(window, qtbot, turn_to, vary)
    assert page.run_button.text() == "Cancel"
    click(page.run_button)
    assert page.run_button.text() == "Run sweep"
    assert np.isfinite(page.plot.lines[0].y[:2]).all()
    assert "of 5 folds" in page.verdict.text()


def test_a_sweep_that_was_asked_for_continues_when_other_data_opens(
    window, qtbot, turn_to, vary, click
):
    page = start_long_sweep(window, qtbot, turn_to, vary)
    window.datasets.example(Recipe("moons"))
    click(page.run_button)
    assert page.note.text().startswith("This is the result for Blobs.")
    assert window.state.work.unsaved == ["the sweep of iterations for Softmax on Blobs"]


def test_results_are_saved_and_come_back_with_their_controls(
    window, moons, turn_to, vary, click, tmp_path
):
    tables = {}
    for name in ("sweep", "four_ways", "study", "test"):
        page = turn_to(name)
        assert len(window.state.work.unsaved) == len(tables)  # what ran by itself is not work
        if name == "sweep":
            vary(page.first, "k", "2, 4")
            vary(page.second, "metric", "l1, l2")
            page.folds.setValue(3)
            window.wait_until_idle()
        click(page.run_button)
        tables[name] = repr(page.value.table())
    page = turn_to("sweep")
    vary(page.first, "k", "9")  # it runs by itself, and must not take the other's place
    window.wait_until_idle()
    window.projects.save(tmp_path / "p.lcgui")
    window.opening.new()
    window.wait_until_idle()
    assert not any(result.asked for result in window.state.work.results)
    window.opening.open(tmp_path / "p.lcgui")
    window.wait_until_idle()
    assert (page.first.values.text(), page.folds.value(), page.note.text()) == ("9", 3, "")
    results = window.workspaces["compare"].results
    QTest.keyClick(results, Qt.Key.Key_Up)
    assert page.first.values.text() == "2, 4"
    assert {name: repr(turn_to(name).value.table()) for name in tables} == tables
    assert "scored 1 time before" in turn_to("test").scores_view.caution_label.text()
    assert (window.scoring.times_tested, window.state.work.unsaved) == (2, [])


def test_the_four_ways(window, moons, turn_to):
    page = turn_to("four_ways")
    assert (page.cards[0].pick.text(), page.cards[0].promised.text()) == ("k = 1", "1.000 ± 0.000")
    delivered = [f"{way.delivered:.3f} ± {way.deviations[1]:.3f}" for way in page.value.ways]
    assert [each.delivered.text() for each in page.cards] == delivered
    assert page.cards[1].plot.axis_names[0] == "split"
    page.curves.click()
    assert page.cards[1].plot.axis_names[0] == "k"
    assert window.scoring.times_tested == 0


def test_the_study_takes_one_button(window, moons, turn_to, click, tmp_path):
    page = turn_to("study")
    click(page.run_button)
    assert window.scoring.times_tested == 1
    assert [len(plot.lines) for plot in page.plots] == [3, 1, 2, 2, 1]
    page.write_report(tmp_path / "report.html")
    page.write_csv(tmp_path / "study.csv")
    window.wait_until_idle()
    assert page.final.rows[1][-1] in (tmp_path / "report.html").read_text("utf-8")
    assert len((tmp_path / "study.csv").read_text("utf-8").splitlines()) == 1 + 44 + 2
    assert page.browse.isVisible()
    click(page.standardise)
    assert "earlier settings" in page.note.text()


@pytest.mark.parametrize("name", PAGES)
def test_an_empty_canvas_breaks_no_page(window, keep, turn_to, name):
    keep()
    page = turn_to(name)
    window.datasets.clear()
    window.wait_until_idle()
    assert page.table.isVisible() if name == "runs" else page.hint.text()


def test_every_page_fits_is_labelled_and_keeps_text_plain(window, moons, keep, turn_to, click):
    keep()
    keep(model="boosted")
    for name in PAGES:
        page = turn_to(name)
    click(page.run_button)
    workspace = window.workspaces["compare"]
    kinds = (QAbstractButton, QComboBox, QLineEdit, QSlider, QSpinBox, QTableView)
    for widget in workspace.findChildren(QWidget):
        if isinstance(widget, kinds) and not _is_part(widget):
            assert widget.accessibleName(), widget
            assert widget.toolTip(), widget
            assert widget.focusPolicy() & Qt.FocusPolicy.TabFocus, widget
        if isinstance(widget, QLabel):
            assert widget.textFormat() == Qt.TextFormat.PlainText
    look.choose("dark", 1.4)
    for name in PAGES:
        turn_to(name)
        size = workspace.minimumSizeHint()
        assert size.width() <= 1264, name
        assert size.height() <= 540, name


def _is_part(widget):
    """Whether a widget is a part that Qt made inside another control."""
    while widget := widget.parentWidget():
        if isinstance(widget, QComboBox | QSpinBox | QTableView):
            return True
    return False


def test_a_learning_curve_runs_unasked_and_shows_its_sizes_so_far(
    window, moons, turn_to, click, qtbot, monkeypatch
):
    page = turn_to("learning_curve")
    training, validation, baseline = page.plot.lines
    assert training.x[-1] == 240
    assert validation.spread[-1] == page.value.points[-1].validation.std("f1")
    assert baseline.y == pytest.approx(2 / 3)
    assert "validation F1" in page.verdict.text()
    bar = window.workspaces["compare"].tabs
    assert len({tab.y() for tab in bar.buttons.values() if tab.isVisible()}) == 1
    scores_on = learning_curve.scores_on

    def stalling(run, rows):
        while len(run.problem.train) > 100:
            yield Progress(0, 1)
        return (yield from scores_on(run, rows))

    monkeypatch.setattr(learning_curve, "scores_on", stalling)
    window.state.set_settings(k=9)
    qtbot.waitUntil(lambda: len(page.plot.lines[0].x) == 4)
    page.start()
    qtbot.waitUntil(lambda: bool(page.value and len(page.value.points) == 4))
    click(page.run_button)
    assert page.results[-1].value.samples == [12, 24, 48, 84]
    assert page.verdict.text() == "The curve is not finished."
