"""The window says when a score or a prediction is not to be trusted."""

import numpy as np

from lcgui import cli
from lcgui.gui.workspaces.explore.advice import AdviceBox
from tests.gui_support import answer, drop


def write(path, **columns):
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
    path.write_text("\n".join([",".join(columns), *rows]))
    return path


def test_noise_with_rare_classes_is_ranked_by_f1_and_has_no_winner(
    window, turn_to, click, tmp_path
):
    a, b = np.random.default_rng(0).normal(size=(2, 120)).round(2)
    drop(window, write(tmp_path / "t.csv", a=a, b=b, target=np.repeat([0, 1, 2], [90, 15, 15])))
    page = turn_to("sweep")
    assert page.score.value == "f1"
    assert page.verdict.text().startswith("No setting clearly beats the baseline")
    page = turn_to("leaderboard")
    click(page.run_button)
    answer(window, "Use all rows")
    assert page.value.score == "f1"
    assert page.verdict.text().startswith("No model clearly beats the baseline")
    assert page.test.text() == "Test the top model"


def test_one_button_leaves_out_the_columns_that_give_the_label(window, click, tmp_path):
    random = np.random.default_rng(0)
    (a, b), (heat, wear) = (random.random((2, 300)) < 0.1) * 1, random.random((2, 300)).round(2)
    drop(window, write(tmp_path / "t.csv", heat=heat, wear=wear, a=a, b=b, target=a | b))
    advice = window.findChild(AdviceBox)
    assert "Together, “a” and “b”" in advice.sentence.text()
    click(advice.remedy)
    assert window.state.document.data.feature_names == ["heat", "wear"]


def test_a_final_test_shares_the_commands_count_and_names_far_columns_and_whole_classes(
    window, turn_to, click, tmp_path
):
    labels = np.resize(["Adelie", "Chinstrap", "Gentoo", "Emperor"], 60)
    a, b = np.random.default_rng(0).normal(170, 9, (2, 60)).round()
    train = write(tmp_path / "train.csv", a=a, b=b, target=labels)
    test = write(tmp_path / "test.csv", a=a / 100, b=b, target=labels)
    assert cli.run(["train", str(train), "--test", str(test)]) == 0
    drop(window, train)
    window.datasets.attach_test(test)
    window.wait_until_idle()
    page = turn_to("test")
    click(page.run_button)
    caution, table = page.scores_view.caution_label.text(), page.scores_view.confusion
    assert "“a” is far outside" in caution and "scored 1 time before" in caution
    assert table.columnWidth(0) >= table.sizeHintForColumn(0)

    window.predicting.apply(test)
    window.wait_until_idle()
    warnings = window.workspaces["inspect"].predictions.warnings
    assert warnings.isVisible() and "“a” is far outside" in warnings.text()
