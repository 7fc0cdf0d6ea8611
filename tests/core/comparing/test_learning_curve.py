from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from sklearn import model_selection
from sklearn.datasets import make_moons
from sklearn.neighbors import KNeighborsClassifier

from lcgui.core import project
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import folds
from lcgui.core.comparing.cross_validation import Cell
from lcgui.core.comparing.learning_curve import SHARES, CurvePoint, learning_curve
from lcgui.core.data import splits
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.examples import Recipe
from lcgui.core.data.groups import Groups
from lcgui.core.data.problem import Problem
from lcgui.core.document import Document
from lcgui.core.learning.settings import Settings
from lcgui.core.reports import project_page
from lcgui.core.results.declaration import compute
from lcgui.core.results.learning_curve import LearningCurveRequest

KNN = Settings("knn", k=3)


def moons(samples=200, groups=None):
    X, codes = make_moons(samples, noise=0.3, random_state=0)
    return Dataset(X, codes.astype(np.int32), [0, 1], groups=groups)


def folded(data):
    return finish(folds.cross_validation(Problem.whole(data), 5))


@pytest.mark.parametrize(("score", "theirs"), [("f1", "f1"), ("auc", "roc_auc")])
def test_it_equals_scikit_learn_on_the_same_rows(score, theirs):
    made = folded(data := moons())
    curve, ordered = finish(learning_curve(made, KNN, score)), []
    for train, held in made.pairs:  # scikit-learn takes the first rows of a fold
        subsets = splits.nested(data, train, SHARES, True, 0)
        ordered.append((list(dict.fromkeys(np.concatenate(subsets))), held))
    sizes, *expected = model_selection.learning_curve(
        KNeighborsClassifier(3), data.X, data.codes, train_sizes=curve.samples, cv=ordered,
        scoring=theirs,
    )  # fmt: skip
    assert sizes.tolist() == [8, 16, 32, 56, 80, 120, 160]
    for cells, values in zip(curve.series.values(), expected, strict=True):
        assert np.array([cell.values(score) for cell in cells]) == pytest.approx(values)


@pytest.mark.parametrize("shuffle", [True, False])
@pytest.mark.parametrize("split_by", ["", "id", "time"])
def test_subsets_are_nested_and_obey_the_rules_of_every_split(split_by, shuffle):
    numbers = np.arange(600) // 4
    codes = (numbers % 5 == 0).astype(np.int32)
    groups = {"id": Groups(numbers, "id"), "time": Groups(numbers, time="day")}.get(split_by)
    data, rows = Dataset(np.zeros((600, 1)), codes, [0, 1], groups=groups), np.arange(100, 500)
    subsets = splits.nested(data, rows, SHARES, shuffle, 0)
    assert [len(each) for each in subsets] == pytest.approx(400 * np.array(SHARES), abs=4)
    assert np.array_equal(subsets[-1], rows)
    assert all(set(small) < set(large) for small, large in pairwise(subsets))
    for subset in subsets:
        assert codes[subset].sum() == pytest.approx(len(subset) / 5, abs=4)
        assert not split_by or set(np.bincount(numbers[subset])) == {0, 4}
        assert split_by != "time" or np.array_equal(subset, rows[-len(subset) :])


@pytest.mark.parametrize(
    ("gains", "words"),
    [
        ((0.05, 0.06, 0.04, 0.05, 0.05), "More data is likely to help"),
        ((0.0, 0.002, -0.002, 0.001, 0.0), "More data is unlikely to help"),
        ((0.1, -0.1, 0.05, -0.05, -0.01), "There is no sign"),
        ((0.15, -0.1, 0.1, -0.05, 0.05), "It is not clear"),
    ],
)
def test_the_sentence_follows_the_gain_from_half_of_the_rows(gains, words):
    def point(samples, values):
        return CurvePoint(samples, *[Cell(KNN, tuple({"f1": x} for x in values))] * 2)

    after = 0.8 + np.array(gains)
    points = point(8, [0.1] * 5), point(80, [0.8] * 5), point(120, after), point(160, after)
    curve = replace(finish(learning_curve(folded(moons()), KNN, "f1")), points=points)
    assert curve.verdict.startswith(words)
    assert curve.verdict.endswith(f"0.800 with 80 samples, and {after.mean():.3f} with 160.")
    assert replace(curve, finished=False).verdict == "The curve is not finished."
    with pytest.raises(LcguiError, match="damaged"):
        replace(curve, points=(point(8, [0.5]),))


def test_a_size_that_cannot_be_trained_fails_alone():
    data = moons(60, Groups(np.arange(60), time="day"))
    curve = finish(learning_curve(folded(data), Settings("logistic"), "accuracy"))
    failed = [cell.failed for cell in curve.series["validation"]]
    assert (failed[0], failed[-1]) == (True, False)
    assert "needs two classes" in curve.notes[-1]


def test_whole_and_partial_curves_are_saved_and_reported(tmp_path):
    document, reports = Document.example(Recipe()), []
    request = LearningCurveRequest(document.settings, "accuracy", None)
    whole = finish(compute(request, document), reports.append)
    partial = [each.partial for each in reports if each.partial]
    results = partial[0], partial[-1], whole
    assert [len(each.value.points) for each in results] == [0, 6, 7]
    finish(project.save(project.Project(document, results=results), tmp_path / "a.lcgui"))
    opened = finish(project.load(tmp_path / "a.lcgui")).project
    assert opened.results[-1].value.table() == whole.value.table()
    page = finish(project_page.page(opened))
    assert page.count('aria-label="accuracy against training samples"') == 2
    assert whole.value.verdict in page
