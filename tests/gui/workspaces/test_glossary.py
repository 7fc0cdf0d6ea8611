"""Every glossary term in the window is defined in the tooltip of the widget that shows it."""

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent, QTextDocumentFragment
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QTableView, QWidget

from lcgui.core.base.glossary import define, terms_in
from lcgui.core.data.examples import Recipe
from lcgui.core.learning.registry import learners
from lcgui.gui.controllers.lessons import bundled_lessons
from lcgui.gui.widgets.bars import Bars
from lcgui.gui.widgets.basic import ElidedLabel
from lcgui.gui.widgets.plot import Plot
from tests.gui_support import click, data_table

ACROSS, ROLE = Qt.Orientation.Horizontal, Qt.ItemDataRole
LISTS_OF_NAMES = ("Photograph",)


def header(table):
    """Return each heading of a table, with its tooltip."""
    model = table.model()
    return [
        [model.headerData(at, ACROSS, role) or "" for role in (ROLE.DisplayRole, ROLE.ToolTipRole)]
        for at in range(model.columnCount())
    ]


def tip_at(widget, point):
    QApplication.sendEvent(widget, QHelpEvent(QEvent.Type.ToolTip, point, QPoint()))
    return widget.toolTip()


def texts_and_tips(widget):
    if isinstance(widget, QLabel | ElidedLabel | QAbstractButton):
        return [(widget.text(), widget.toolTip())]
    if isinstance(widget, QComboBox) and widget.accessibleName() not in LISTS_OF_NAMES:
        return [(widget.currentText(), widget.toolTip())]
    if isinstance(widget, Bars):
        return [(x.heading.text, widget.toolTip()) for x in widget.columns]
    if isinstance(widget, Plot):
        middle = widget.view.geometry().center()
        places = QPoint(), QPoint(middle.x(), widget.height() - 1), QPoint(0, middle.y())
        texts = widget.title, *widget.axis_names
        return [(text, tip_at(widget, at)) for text, at in zip(texts, places, strict=True)]
    if isinstance(widget, QTableView) and widget.horizontalHeader().isVisible():
        return header(widget)
    return []


def walk(window):
    """Return each term on screen with its text, and whether the tooltip defines it."""
    window.wait_until_idle()
    return {
        (term, text, define(term) in QTextDocumentFragment.fromHtml(tip).toPlainText())
        for widget in window.findChildren(QWidget)
        if widget.isVisible() and not widget.isWindow()  # a tooltip is a window
        for text, tip in texts_and_tips(widget)
        for term in terms_in(text)
    }


def walk_tabs(window, workspace):
    window.state.set_view(workspace=workspace)
    found = walk(window)
    for tab in window.workspaces[workspace].tabs.buttons.values():
        if tab.isVisible():
            click(tab)
            found |= walk(window)
    return found


def check(found, *expected):
    missing = sorted(f"{term}: {text}" for term, text, defined in found if not defined)
    assert not missing, "\n".join(missing)
    assert set(expected) <= {term for term, _, _ in found}


def test_compare_defines_its_terms(window):
    window.datasets.bundled("wine")
    window.wait_until_idle()
    found = walk_tabs(window, "compare")
    window.scoring.lock_away()
    window.wait_until_idle()
    for action in (window.keeping.keep, window.scoring.final_test):
        action()
        window.wait_until_idle()
    window.state.set_view(page="leaderboard")
    click(window.workspaces["compare"].page.run_button)
    found |= walk(window) | walk_tabs(window, "compare")
    window.datasets.example(Recipe("moons", 40))
    found |= walk_tabs(window, "compare")
    check(found, "auc", "ap", "cross-validation", "confusion matrix", "interval", "sgd")


def test_detect_and_inspect_define_their_terms(window):
    found = walk_tabs(window, "inspect") | walk_tabs(window, "detect")
    click(window.workspaces["detect"].example)
    window.wait_until_idle()
    found |= walk_tabs(window, "detect") | walk_tabs(window, "inspect")
    check(found, "hog", "pyramid", "overlap", "miss rate", "probability", "semantic gap", "l1")


def test_explore_and_a_lesson_define_their_terms(window):
    window.datasets.example(Recipe("moons", 40))
    window.explore.controls.more.setChecked(True)
    found = set()
    for model in learners():
        window.state.set_settings(model=model, iterations=30)
        found |= walk_tabs(window, "explore")
    window.datasets.bundled("iris")
    found |= walk_tabs(window, "explore")
    window.opening.open(next(iter(bundled_lessons().values())))
    found |= walk(window)
    check(found, "k", "l-bfgs", "relu", "round", "loss surface", "baseline", "pca")


def test_a_plots_legend_defines_only_the_term_under_the_pointer(window):
    window.wait_until_idle()
    (plot,) = (x for x in window.explore.findChildren(Plot) if x.title == "Validation scores")
    line = plot.fontMetrics().height()
    tips = {tip_at(plot, QPoint(x, line + line // 2 + 4)) for x in range(0, plot.width(), 10)}
    texts = {QTextDocumentFragment.fromHtml(tip).toPlainText() for tip in tips}
    assert texts == {f"{term}: {define(term)}" for term in ("precision", "recall", "F1")}


def test_the_users_columns_and_classes_are_not_terms(window, tmp_path):
    path = tmp_path / "weights.csv"
    rows = (f"{n % 7},{n % 5 + 0.5},{('noise', 'margin')[n % 2]}\n" for n in range(40))
    path.write_text("score,degree,class\n" + "".join(rows))
    window.datasets.read(path)
    window.wait_until_idle()
    window.predicting.apply(path)
    window.wait_until_idle()
    tips = dict(header(window.workspaces["inspect"].predictions.table))
    assert define("prediction") in tips["prediction"] and any("noise" in x for x in tips)
    assert not any(define(name) in tip for name in ("noise", "margin") for tip in tips.values())
    page = data_table(window)
    assert header(page.columns.rows) == [["score", ""], ["degree", ""], ["class", ""]]
    assert "weights.csv" in page.summary.text() and define("weight") not in page.summary.toolTip()
