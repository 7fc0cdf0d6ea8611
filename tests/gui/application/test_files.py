"""Opening, saving, recovering and exporting, in the window."""

import xml.etree.ElementTree as ET

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from lcgui.core import load_dataset
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.document import edits
from lcgui.gui import preferences
from lcgui.gui.application.columns import ColumnsDialog
from lcgui.gui.application.crashes import CrashReporter, log_path
from lcgui.gui.workspaces.panels.final_test import FinalTestDialog
from tests.gui_support import (
    answer,
    choose,
    choose_model,
    click,
    data_table,
    dialogs,
    drop,
    pick_file,
    press,
    type_into,
)


def test_the_pedestrian_file_trains_and_final_test_gives_the_known_f1(window, pedestrian_files):
    controls = window.explore.controls
    choose_model(controls, "logistic")
    drop(window, pedestrian_files / "all_train_data")
    type_into(controls.controls["step_size"].field, "0.01")
    window.wait_until_idle()
    assert len(window.training.run.problem.validation) == 760
    click(window.test)
    window.wait_until_idle()
    (result,) = dialogs(window, FinalTestDialog)
    assert result.scores_view.figures["f1"].text() == "0.926"
    assert result.scores_view.confusion.rows == [("0", "836", "52"), ("1", "26", "490")]
    assert window.scoring.times_tested == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"1 2 3\n0 4 5\n1 6\n0 1 2\n", "line 3"), (b"", "empty"), (b"\0\1\2" * 99, "binary")],
)
def test_a_bad_file_is_named_and_the_work_stays(window, tmp_path, content, cause):
    before = window.state.document
    (path := tmp_path / "all_train_data").write_bytes(content)
    drop(window, path)
    message = answer(window, "OK")
    assert path.name in message
    assert cause in message
    assert window.state.document is before


def test_opening_can_be_cancelled(window):
    before = window.state.document
    window.datasets.bundled("pedestrians")
    assert window.status.cancel.isVisible()
    press(window, "Esc")
    window.wait_until_idle()
    assert window.state.document is before


def test_an_unclear_label_is_asked_for_and_can_be_changed(window):
    QApplication.clipboard().setText(
        "".join(f"{i % 2}\t{i * 0.37:.2f}\t{i * i}\t{i % 3}\n" for i in range(40))
    )
    press(window, "Ctrl+V")
    window.wait_until_idle()
    (dialog,) = dialogs(window, ColumnsDialog)
    choose(dialog.columns.label, "column 4")
    window.wait_until_idle()
    dialog.columns.list.topLevelItem(2).setCheckState(0, Qt.CheckState.Unchecked)
    window.wait_until_idle()
    click(dialog.open_button)
    window.wait_until_idle()
    assert window.state.document.data.feature_names == ["column 1", "column 2"]
    choose(data_table(window).columns.label, "column 1")
    window.wait_until_idle()
    data = window.state.document.data
    assert (data.classes, data.feature_names) == ([0, 1], ["column 2", "column 4"])


def test_two_features_of_any_scale_are_editable_and_export_the_same(window, tmp_path):
    rows = "".join(f"{1e9 + i * i},{i % 7}e-9,{'ab'[i % 2]}\n" for i in range(30))
    (path := tmp_path / "t.csv").write_text("pay,dose,class\n" + rows)
    drop(window, path)
    pixels = window.explore.renderer.scene.viewport.to_pixels(window.state.document.data.X)
    assert (np.ptp(pixels, axis=0) > 300).all()
    click(window.explore.canvas, (200, 200))
    window.menus.commands["Export points as CSV"].trigger()
    pick_file(window, tmp_path / "points")
    back, data = load_dataset(tmp_path / "points.csv"), window.state.document.data
    assert (back.X.tolist(), back.y.tolist()) == (data.X.tolist(), data.y.tolist())
    assert back.samples == 31


def test_unsaved_work_is_asked_about_then_saved_and_listed(window, tmp_path):
    click(window.explore.canvas, (40, 40))
    window.wait_until_idle()
    click(window.keep)
    window.wait_until_idle()
    X = window.state.document.data.X
    press(window, "Ctrl+Q")
    answer(window, "Cancel")
    assert window.isVisible()
    press(window, "Ctrl+N")
    answer(window, "Save")
    pick_file(window, tmp_path / "mine")
    assert (window.state.document.data.samples, window.state.kept) == (150, ())
    assert preferences.recent() == [tmp_path / "mine.lcgui"]
    drop(window, preferences.recent()[0])
    assert np.array_equal(window.state.document.data.X, X)
    assert (len(window.state.kept), window.state.work.unsaved) == (1, [])


@pytest.mark.parametrize(("model", "panel"), [("knn", "why"), ("logistic", "curves")])
def test_a_gif_has_the_panel_following_the_run(window, tmp_path, monkeypatch, model, panel):
    monkeypatch.setattr("lcgui.gui.workspaces.canvas.figures.GIF_FRAMES", 3)
    window.state.set_settings(model=model)
    window.state.set_view(panel=panel, probe=(0.1, 0.1))
    window.wait_until_idle()
    before = window.state.document, window.state.view
    window.exporting.write_animation(tmp_path / "run.gif", panel=True)
    window.wait_until_idle()
    with Image.open(tmp_path / "run.gif") as animation:
        assert animation.size == (1280, 720)
        frames = [np.array(x.convert("L"), int) for x in ImageSequence.Iterator(animation)]
    changed = abs(frames[0] - frames[-1]) > 60
    assert min(changed[:, :760].sum(), changed[:, 760:].sum()) > 200
    assert (window.state.document, window.state.view) == before


@pytest.mark.parametrize("model", ["knn", "boosted"])
def test_figures_and_animations_are_exported(window, tmp_path, model):
    window.state.edit(edits.rename(window.state.document.tuned(model=model), 0, "<script>&"))
    window.wait_until_idle()
    figures = window.exporting.figures()
    assert len(figures) == 3
    for number, figure in enumerate(figures):
        for suffix in ("png", "svg"):
            window.exporting.write_figure(figure, tmp_path / f"{number}.{suffix}")
            window.wait_until_idle()
        with Image.open(tmp_path / f"{number}.png") as picture:
            assert max(picture.size) == 2400
            assert len(picture.resize((99, 99)).getcolors(9999)) > 20
    assert "precision" in "".join(ET.parse(tmp_path / "2.svg").getroot().itertext())
    assert "<script>&" in "".join(ET.parse(tmp_path / "0.svg").getroot().itertext())
    window.exporting.write_animation(tmp_path / "run.gif")
    window.wait_until_idle()
    with Image.open(tmp_path / "run.gif") as animation:
        assert animation.n_frames >= 10
    press(window, "Ctrl+C")
    window.wait_until_idle()
    assert QApplication.clipboard().image().width() > 2000
    press(window, "Ctrl+Shift+C")
    window.wait_until_idle()
    assert "model.fit(" in QApplication.clipboard().text()


def test_an_unexpected_error_is_shown_logged_and_harmless(window):
    before = window.state.document
    error = ZeroDivisionError("<b>oops</b>")
    CrashReporter(window).report(ZeroDivisionError, error, None)
    window.wait_until_idle()
    assert "Your work is not lost" in answer(window, "Copy details")
    assert "<b>oops</b>" in QApplication.clipboard().text()
    assert "<b>oops</b>" in log_path().read_text()
    assert window.state.document is before


def test_preparing_asks_before_it_overwrites(window, tmp_path):
    for number, folder in enumerate(("train/pos", "train/neg", "test/pos", "test/neg")):
        (tmp_path / "raw" / folder).mkdir(parents=True)
        for sample in range(4):
            (tmp_path / "raw" / folder / f"{sample}.txt").write_text(f"{number}.5\n{sample}\n7\n")
    (old := tmp_path / "raw" / "test_data").write_text("mine")
    for reply in ("Keep them", "Replace them"):
        assert old.read_text() == "mine"
        window.menus.commands["Prepare pedestrian files"].trigger()
        pick_file(window, tmp_path / "raw")
        assert "test_data" in answer(window, reply)
    answer(window, "Open the data")
    assert (window.state.document.data.samples, window.state.document.test) == (8, old)


def test_the_data_may_change_while_a_file_dialog_is_open(window, tmp_path):
    window.menus.commands["Export points as CSV"].trigger()
    window.datasets.bundled("iris")
    window.wait_until_idle()
    pick_file(window, tmp_path / "points.csv")
    assert "more than two features" in window.status.text.text()
    window.state.set_view(workspace="inspect")
    window.workspaces["inspect"].picker.open_picture(tmp_path / "any.png")
    assert "not a set of pictures" in window.status.text.text()


def test_the_label_changes_in_one_click_and_the_table_describes_each_column(window, tmp_path):
    rows = (f"{i},{i * 7 % 11 or ''},{'pq'[i % 2]},{'xyz'[i % 3]}\n" for i in range(1, 31))
    (path := tmp_path / "t.csv").write_text("id,size,kind,class\n" + "".join(rows))
    window.state.set_settings(model="logistic", lam=0.1)
    drop(window, path)
    source, settings = window.explore.sidebar.source, window.state.document.settings
    assert (source.label.value, settings.model, settings.lam) == ("class", "softmax", 0.001)
    QTest.keyClick(source.label, Qt.Key.Key_Down)
    window.wait_until_idle()
    assert (source.label.value, window.state.document.data.classes) == ("kind", ["p", "q"])
    click(source.columns)
    window.wait_until_idle()
    table = window.workspaces["inspect"].data_table.columns
    texts = [[table.list.topLevelItem(row).text(at) for at in range(5)] for row in range(4)]
    assert texts[1] == ["size", "feature", "numbers", "1 to 10", "2"]
    assert [row[1].partition(":")[0] for row in texts] == [
        "left out",
        "feature",
        "label",
        "feature",
    ]
    assert table.rows.rows[0] == ["1", "7", "q", "y"]


def test_the_table_shows_which_columns_a_new_label_leaves_out(window, tmp_path):
    rows = (f"{i * 7 % 11},{i % 2},{('no', 'yes')[i % 2]},{'xyz'[i % 3]}\n" for i in range(60))
    (path := tmp_path / "t.csv").write_text("size,survived,alive,class\n" + "".join(rows))
    window.datasets.read(path, ReadOptions("class"))
    window.wait_until_idle()
    table = data_table(window).columns
    choose(table.label, "survived")
    window.wait_until_idle()
    alive = table.list.topLevelItem(2)
    assert alive.checkState(0) == Qt.CheckState.Unchecked
    assert alive.text(1).startswith("left out: it is a copy of the label")
    assert not any("alive" in name for name in window.state.document.data.feature_names)


def test_a_tick_that_cannot_take_effect_is_taken_back(window, tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b,class\n" + "1,p,x\n2,q,y\n3,q,x\n" * 9)
    drop(window, path)
    table = data_table(window).columns
    path.unlink()
    table.list.topLevelItem(0).setCheckState(0, Qt.CheckState.Unchecked)
    window.wait_until_idle()
    assert path.name in answer(window, "OK")
    assert table.list.topLevelItem(0).checkState(0) == Qt.CheckState.Checked


def test_a_column_that_gives_the_label_is_dropped_in_one_click(window, tmp_path):
    rows = (f"{i % 7},{i * 5 % 11},{i + 100 * (i % 4 < 1)},{int(i % 4 < 1)}\n" for i in range(80))
    (path := tmp_path / "t.csv").write_text("a,b,ended,class\n" + "".join(rows))
    drop(window, path)
    window.state.set_settings(k=3)
    window.wait_until_idle()
    assert "(baseline 0.750" in window.status.text.toolTip() + window.status.text.text()
    assert "“ended” gives away" in window.explore.advice.sentence.text()
    click(window.explore.advice.remedy)
    window.wait_until_idle()
    document = window.state.document
    assert (document.data.feature_names, document.settings.k) == (["a", "b"], 3)


def test_the_order_of_dates_can_be_chosen(window, tmp_path):
    rows = (f"0{i % 9 + 1}/0{i % 5 + 1}/2024,{i % 7},{'pq'[i % 2]}\n" for i in range(40))
    (path := tmp_path / "t.csv").write_text("day,a,class\n" + "".join(rows))
    drop(window, path)
    QTest.keyClick(data_table(window).columns.dates, Qt.Key.Key_Down)
    window.wait_until_idle()
    assert np.diff(window.state.document.data.X[:2, 0]) == 32  # 1 January to 2 February
