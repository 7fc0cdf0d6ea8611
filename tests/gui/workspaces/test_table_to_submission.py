import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from sklearn.linear_model import LogisticRegression

from lcgui.gui.controllers.predicting import EVERY_ROW
from lcgui.gui.workspaces.compare.final_test_mistakes import MistakesView, WhyDialog
from tests.gui_support import answer, choose, click, data_table, dialogs, drop, pick_file


@pytest.fixture
def frame(window, tmp_path):
    random = np.random.default_rng(0)
    sex, deck = random.choice(["<b>f", "m"], 200), random.integers(1, 4, 200)
    age = random.normal(40, 12, 200).round(2)
    lived = 2 * (sex != "m") - deck + random.normal(size=200) > -1
    cells = {"id": range(700, 900), "sex": sex, "deck": deck, "age": age, "months": 12 * age}
    made = pd.DataFrame(cells | {"label": lived * 1})
    made.to_csv(tmp_path / "train.csv", index=False)
    drop(window, tmp_path / "train.csv")
    return made.set_index("id")


def test_the_page_plots_retypes_and_puts_two_columns_on_the_canvas(window, frame):
    page = data_table(window)
    assert "“age” and “months” (1.00)" in page.copies.text()
    page.columns.select("deck")
    rates = frame.label.groupby(frame.deck).mean()
    assert page.figure_view.bars.columns[0].values == pytest.approx(rates)
    choose(page.columns.type, "categories")
    window.wait_until_idle()
    page.columns.list.topLevelItem(4).setCheckState(0, Qt.CheckState.Unchecked)
    window.wait_until_idle()
    assert window.state.document.data.feature_names[2:] == [*(f"deck = {x}" for x in "123"), "age"]
    assert page.columns.selected == "deck" and not page.copies.isVisible()
    choose(page.against, "sex")
    window.wait_until_idle()
    scene, source = window.explore.renderer.scene, window.explore.sidebar.source
    assert (source.across.currentText(), source.up.currentText()) == scene.plane.titles
    expected = pd.crosstab([frame.deck, frame.sex], frame.label).to_numpy()
    assert sorted(scene.stacks.counts.tolist()) == sorted(expected.tolist())
    window.state.undo()
    assert "months" in window.state.document.data.feature_names
    data_table(window).columns.select("months")
    window.datasets.bundled("iris")
    window.wait_until_idle()
    assert page.columns.selected.startswith("petal") and page.figure_view.plot.lines


def test_importance_is_kept_and_a_mistake_shows_its_values_and_opens_why(window, frame, tmp_path):
    window.state.set_view(workspace="inspect", page="importance")
    window.wait_until_idle()
    inspect = window.workspaces["inspect"]
    page, names = inspect.importance, inspect.importance.bars.names
    assert set(names[:2]) == {"sex", "deck"} and "age + months" in names
    page.bars.picked.emit(names.index("deck"))
    window.wait_until_idle()
    (line,) = page.figure_view.plot.lines
    assert line.x.tolist() == [1, 2, 3] and (np.diff(line.y) < 0).all()
    window.projects.save(tmp_path / "p.lcgui")
    window.wait_until_idle()
    before = page.found
    drop(window, tmp_path / "p.lcgui")
    assert page.found == before and page.found is not before

    window.state.set_view(page="mistakes")
    window.wait_until_idle()
    table = inspect.mistakes.table
    name, actual, _, _, sex, deck, *_ = table.rows[1]
    assert frame.loc[int(name[3:]), ["label", "sex", "deck"]].tolist() == [
        int(actual),
        sex,
        int(deck),
    ]
    table.selectRow(1)
    click(inspect.mistakes.why)
    window.wait_until_idle()
    assert (
        name in inspect.why.caption.text() and "strongly correlated" in inspect.why.caption.text()
    )


def test_after_the_final_test_why_and_every_row_leave_its_record_alone(window, frame, tmp_path):
    window.scoring.lock_away()
    window.wait_until_idle()
    assert EVERY_ROW not in window.predicting.choices
    window.state.set_view(workspace="compare", page="test")
    window.scoring.final_test()
    window.wait_until_idle()
    document, (tested,) = window.state.document, window.state.work.results
    mistakes = window.findChild(MistakesView)
    click(mistakes.why)
    window.wait_until_idle()
    (dialog,) = dialogs(window, WhyDialog)
    name, _, _, confidence, *_ = mistakes.table.rows[0]
    score = dialog.view.bars.columns[0].values[-1]
    assert (
        name in dialog.caption.text() and confidence == f"{1 / (1 + np.exp(-score)):.0%} confident"
    )
    dialog.accept()

    frame.drop(columns="label")[:9].to_csv(tmp_path / "new.csv")
    frame.label[8::-1].replace({0: 0.5, 1: 0.5}).to_csv(tmp_path / "sample_submission.csv")
    window.predicting.choose(EVERY_ROW)
    for each in ("train.csv", "new.csv"):
        window.predicting.apply(tmp_path / each)
        window.wait_until_idle()
    click(window.workspaces["inspect"].predictions.submission)
    window.wait_until_idle()
    asked = answer(window, "Probabilities…")
    assert "seems to hold probabilities" in asked and "all 200 rows" in asked
    pick_file(window, tmp_path / "s.csv")
    X = pd.get_dummies(frame.drop(columns="label")).astype(float)
    X = (X - X.mean()) / X.std(ddof=0)
    theirs = LogisticRegression(C=1 / (200 * document.settings.lam)).fit(X, frame.label)
    written = pd.read_csv(tmp_path / "s.csv")
    assert written.id.tolist() == list(range(708, 699, -1))
    assert written.label.tolist() == pytest.approx(theirs.predict_proba(X)[8::-1, 1], abs=0.005)
    assert window.state.document is document and window.state.work.results[0] is tested
    assert window.scoring.times_tested == 1


def test_a_table_of_pixels_can_be_read_as_columns_and_back(window, tmp_path):
    pixels = np.random.default_rng(0).integers(256, size=(20, 64))
    table = pd.DataFrame(pixels).add_prefix("pixel").assign(label=[0, 1] * 10)
    table.to_csv(tmp_path / "t.csv", index=False)
    drop(window, tmp_path / "t.csv")
    for as_pictures in (False, True):
        window.explore.sidebar.source.pictures.click()
        window.wait_until_idle()
        data = window.state.document.data
        assert (data.images is not None) == as_pictures and (pixels == data.X).all()
