import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QLabel, QScrollBar, QWidget

from lcgui.core.data.dataset import Column, Dataset, Layout
from lcgui.core.document import Document
from lcgui.gui.controllers.jobs import JobRunner
from lcgui.gui.widgets import bars
from lcgui.gui.workspaces.inspect import WORKSPACE

LEFT = Qt.MouseButton.LeftButton


def turn_to(window, page, data=None, **settings):
    if data:
        window.datasets.bundled(data)
        window.wait_until_idle()
    window.state.set_settings(iterations=30, rounds=2, **settings)
    window.state.set_view(workspace="inspect", page=page)
    window.wait_until_idle()
    return window.workspaces["inspect"]


def click_tile(qtbot, gallery, place):
    qtbot.mouseClick(gallery.viewport(), LEFT, pos=gallery.rect_of(place).center())


def drop(widget, path):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(str(path))])
    details = Qt.DropAction.CopyAction, mime, LEFT, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(widget, QDragEnterEvent(QPoint(50, 50), *details))
    QApplication.sendEvent(widget, QDropEvent(QPointF(50, 50), *details))


def test_picking_a_sample_by_mouse_keyboard_or_elsewhere(qtbot, window):
    inspect = turn_to(window, "sample", "digits", model="knn", k=7)
    data, page = window.state.document.data, inspect.neighbours
    assert window.state.document.validates[inspect.picker.subject.row]
    page.samples.scrollToTop()
    click_tile(qtbot, page.samples, 3)
    assert window.state.view.sample == 3
    qtbot.keyClick(page.samples, Qt.Key.Key_Right)
    qtbot.keyClick(page.samples, Qt.Key.Key_Return)
    assert window.state.view.sample == 4

    window.state.set_view(sample=900)  # as a click in the projection does
    window.wait_until_idle()
    np.testing.assert_array_equal(inspect.sample.summary.picture, data.images[900])
    model = window.training.model
    voters = model.rows[model.kneighbors(data.X[900:901])[1][0]]
    tiles = [page.nearest["l2"].tile(place) for place in range(page.nearest["l2"].count)]
    np.testing.assert_array_equal([t.picture for t in tiles if t.marked], data.images[voters])
    assert inspect.sample.bars.names[0] == str(model.predict(data.X[900:901])[0])
    click_tile(qtbot, page.nearest["l1"], 2)
    assert window.state.view.sample == page.found.rows["l1"][2]


def test_templates_follow_the_scrubber_and_the_features(qtbot, window):
    inspect = turn_to(window, "templates", "digits", model="softmax")
    page = inspect.templates
    assert page.gallery.count == 10 and page.gallery.tile(0).picture.std() > 20
    qtbot.mouseClick(inspect.playback_controls.reset, LEFT)
    window.wait_until_idle()
    assert page.gallery.tile(0).picture.std() == 0
    qtbot.mouseClick(inspect.features.buttons["hog"], LEFT)
    window.wait_until_idle()
    assert "short line" in page.caption.text() and len(page.gallery.tile(0).picture) > 8


def test_a_network_has_a_template_for_each_first_unit(window):
    page = turn_to(window, "templates", "digits", model="network", hidden=(5, 3)).templates
    assert [page.gallery.tile(at).captions[0].text for at in range(page.gallery.count)] == [
        f"h1.{unit}" for unit in range(1, 6)
    ]


def test_a_table_has_named_bars(window):
    bars = turn_to(window, "templates", "iris", model="softmax").templates.bars
    order = [window.state.document.data.feature_names.index(name) for name in bars.names]
    assert bars.isVisible() and len(order) == 4
    weights = window.training.model.weights[:, order]
    np.testing.assert_array_equal([c.values for c in bars.columns], weights)


def test_a_cell_of_the_matrix_shows_its_samples(qtbot, window):
    page = turn_to(window, "mistakes", "digits", model="softmax").mistakes
    data, model = window.state.document.data, window.training.model
    mistakes, row = page.gallery.count, page.rows[0]
    assert mistakes == page.matrix.counts.sum() - page.matrix.counts.trace() > 0
    cell = int(data.codes[row]), int(model.predict(data.X[row, None])[0])
    qtbot.mouseClick(page.matrix, LEFT, pos=page.matrix.rect_of(*cell).center().toPoint())
    assert page.gallery.count == page.matrix.counts[cell]
    assert set(zip(data.codes[page.rows], model.predict(data.X[page.rows]), strict=True)) == {cell}
    click_tile(qtbot, page.gallery, 0)
    assert window.state.view.sample == row
    qtbot.keyClick(page.matrix, Qt.Key.Key_Down)
    assert page.matrix.cell == ((cell[0] + 1) % 10, cell[1])
    qtbot.mouseClick(page.show_all, LEFT)
    assert page.gallery.count == mistakes


def test_the_semantic_gap_follows_its_sliders(qtbot, window):
    page = turn_to(window, "gap", "digits", model="softmax").gap
    assert page.variants[1].l2 == 0
    qtbot.keyClick(page.sliders["rotate"].slider, Qt.Key.Key_End)
    window.wait_until_idle()
    original, changed, other = page.variants
    np.testing.assert_array_equal(changed.subject.picture, np.rot90(original.subject.picture, -1))
    assert changed.l2 > other.l2 and "rotate" in page.plot.title
    assert [line.name for line in page.plot.lines] == ["pixels", "HOG"]
    assert all(line.y[0] > 0.8 > 0.4 > line.y[-1] for line in page.plot.lines)
    qtbot.mouseClick(page.reset, LEFT)
    window.wait_until_idle()
    assert page.variants[1].l2 == 0


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # its successor needs a newer Qt
def test_a_dropped_picture_is_classified_and_the_data_stays(window, tmp_path):
    inspect = turn_to(window, "sample", "digits")
    data, row = window.state.document.data, window.training.problem.train[5]
    large = np.kron(data.images[row, ..., 0], np.ones((9, 9), np.uint8))
    Image.fromarray(large).convert("RGB").save(tmp_path / "mine.PNG")
    drop(inspect, tmp_path / "mine.PNG")
    window.wait_until_idle()
    assert window.state.document.data is data
    assert inspect.sample.summary.captions[0].text == "mine.PNG"
    assert inspect.neighbours.found.rows["l1"][0] == row
    window.datasets.switch_features("hog")
    window.wait_until_idle()
    assert inspect.picker.subject.name == "mine.PNG"
    assert turn_to(window, "sample", "iris").picker.subject.picture is None


def test_nothing_is_computed_while_hidden(window, monkeypatch):
    inspect = turn_to(window, "mistakes", "digits", model="softmax")
    window.state.set_view(workspace="explore")
    asked = []
    for runner in inspect.findChildren(JobRunner):
        monkeypatch.setattr(runner, "submit", lambda *work: asked.append(work))
    window.state.set_settings(lam=0.5)
    window.state.set_view(sample=2)
    window.wait_until_idle()
    assert not asked
    window.state.set_view(workspace="inspect")
    assert len(asked) == 2


@pytest.mark.parametrize("model", ["knn", "logistic", "softmax", "svm", "boosted", "network"])
def test_every_page_copes_with_odd_data(window, model):
    X = np.random.default_rng(0).normal(size=(8, 3))
    X[0, 0] = np.nan
    layout = Layout("table", tuple(Column(f"<i>{name}") for name in "abc"))
    for codes in (np.arange(8) % 2 * 2, np.zeros(8)):
        data = Dataset(X, codes.astype(np.int32), ["<b>", "a&b", "c" * 200], "odd", layout)
        window.state.open(Document.of(data, share=0))
        for page in WORKSPACE.pages:
            inspect = turn_to(window, page, model=model)
            assert not inspect.grab().isNull() and window.width() == 1280
        assert inspect.sample.values.rows[0] == (
            "<i>a",
            "missing" if not codes.any() else f"{X[1, 0]:.6g}",
        )
    window.datasets.clear()
    for page in WORKSPACE.pages:
        assert turn_to(window, page).sample.bars.names == []
    assert {each.textFormat() for each in inspect.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


def test_controls_are_named_and_everything_fits_a_projector(window):
    inspect = turn_to(window, "gap", "digits", model="softmax", solver="sgd")
    for each in inspect.findChildren(QWidget):
        inner = isinstance(each, QScrollBar | QHeaderView) or each.objectName().startswith("qt_")
        tabbed = each.focusPolicy() & Qt.FocusPolicy.TabFocus and each.window() is window
        if tabbed and each.isVisibleTo(each.parentWidget()) and not (inner or each.focusProxy()):
            assert each.accessibleName() and each.toolTip(), each
    window.state.set_presenting(True)
    window.state.set_view(controls=("model", "lam"))
    window.wait_until_idle()
    size = inspect.minimumSizeHint()
    assert size.width() <= 1264 and size.height() <= 540


def test_bars_look_alike_at_any_scale(qtbot):
    def picture(scale):
        qtbot.addWidget(area := bars._BarArea())
        values = np.array([1.0, -0.5]) * scale
        area.names = [bars.TileCaption("a"), bars.TileCaption("b")]
        area.columns = [
            bars.BarColumn(bars.TileCaption("w"), values, ["", ""], (-values[0], values[0]))
        ]
        area.resize(300, 100)
        return area.grab().toImage()

    assert picture(2.0**-1040) == picture(1.0) != picture(0.0)
