"""What the lessons on trees, kernels, naive Bayes and variance claim, and their answers.

Forests and boosting differ between versions of scikit-learn, so their claims have wide margins.
"""

import csv
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from lcgui import cli
from lcgui.core import project
from lcgui.core.base.tasks import finish
from lcgui.core.canvas.resampling import resampled_models
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document, edits
from lcgui.core.document.view import View
from lcgui.core.learning.run import TRAIN, VALIDATION
from lcgui.core.project import Lesson, Project, Step
from lcgui.core.project.goals import Goal
from lcgui.core.project.questions import Question
from tests.core.project.lesson_steps import accuracy, documents, reached, steps, trained


def numbers_in(text):
    return [float(x) for x in re.findall(r"-?\d+(?:\.\d+)?", text.replace("−", "-"))]


def accepts_only(step, answer):
    """Whether the answer is right, also with two decimals, and numbers near it are wrong."""
    given = (answer, round(answer, 2), answer - 0.02, answer + 0.02)
    return [step.question.mark(str(x)).right for x in given] == [True, True, False, False]


def right_choice(step):
    question = step.question
    (right,) = (text for at, text in enumerate(question.choices) if question.mark(str(at)).right)
    return right


def at_probe(step, **changes):
    """Return the probability of each class at the step's probe."""
    model = trained(step.document, **changes).model
    return model.predict_with_support(np.array([step.view.probe]))[1][0]


def gini(codes):
    return 1 - ((np.bincount(codes) / len(codes)) ** 2).sum()


def test_a_tree_asks_the_question_with_the_least_impurity_and_overfits_when_deep():
    first, mixed, growing, deep = steps("Decision trees")
    data, model = first.document.data, trained(first.document).model
    assert model.trees.is_leaf.tolist() == [False, True, True]
    assert trained(mixed.document).model.trees.threshold[0] == model.trees.threshold[0]

    def impurity(yes):
        return sum(side.mean() * gini(data.codes[side]) for side in (yes, ~yes))

    yes = data.X[:, model.trees.feature[0]] <= model.trees.threshold[0]
    assert impurity(yes) == min(impurity(x <= at) for x in data.X.T for at in np.sort(x)[:-1])
    for side in (yes, ~yes):
        assert set(model.predict(data.X[side])) == {np.bincount(data.codes[side]).argmax()}
    assert accepts_only(mixed, gini([0, 0, 0, 1]))

    run = trained(growing.document)
    assert (np.diff(run.curves["accuracy"][:, TRAIN]) > 0).all()
    assert np.array_equal(run.model.trees.values.max(1) == 1, run.model.trees.is_leaf)
    assert [reached(deep, max_depth=x) for x in (1, 3, None)] == [False, True, False]


def test_a_forest_votes_and_beats_its_average_tree_unless_the_trees_are_too_simple():
    _, voting, growing, shallow = steps("Random forests")
    model = trained(voting.document).model
    each = [replace(model, trees=model.tree(at)) for at in range(len(model.trees))]
    votes = [tree.predict(np.array([voting.view.probe]))[0] for tree in each]
    assert (len(votes), at_probe(voting)[1]) == (10, pytest.approx(np.mean(votes)))
    assert accepts_only(voting, 1 - 3 / 10)

    run, data, held = trained(growing.document), growing.document.data, growing.document.validates
    each = [replace(run.model, trees=run.model.tree(at)) for at in range(len(run.model.trees))]
    average = np.mean([tree.predict(data.X[held]) == data.codes[held] for tree in each])
    one, *_, whole = run.curves["accuracy"][:, VALIDATION]
    assert whole > max(one, average + 0.04)
    assert accuracy(shallow.document) < 0.8
    assert [reached(shallow, max_depth=x) for x in (1, 6)] == [False, True]


def test_boosting_adds_up_small_trees_and_a_large_step_size_overfits():
    first, _, summed, large = steps("Gradient boosting")
    run = trained(first.document)
    assert run.model.tree(0).is_leaf.sum() == 2
    one, *_, whole = run.curves["accuracy"][:, TRAIN]
    assert (one < 0.75, whole) == (True, 1)
    assert (np.diff(run.curves["loss"][:, TRAIN]) < 0).all()

    model, X = trained(summed.document).model, summed.document.data.X
    sums = model.trees.values[model.leaves(X, np.arange(len(X))), 0].sum(0)
    assert model.scores(X)[:, 1] == pytest.approx(sums)
    assert np.array_equal(model.predict(X), sums > 0)
    assert accepts_only(summed, sum(numbers_in(summed.ask)))

    loss = trained(large.document).curves["loss"]
    best, last = loss[loss[:, VALIDATION].argmin()], loss[-1]
    assert last[TRAIN] < best[TRAIN] / 2
    assert last[VALIDATION] > 1.5 * best[VALIDATION]
    smaller, larger = (
        trained(large.document, step_size=x).curves["loss"][-1, VALIDATION]
        for x in numbers_in(large.ask)
    )
    assert 1.2 * smaller < last[VALIDATION] < larger / 1.2
    assert right_choice(large) == "Only 0.05"


def test_only_support_vectors_decide_the_score_and_gamma_and_c_set_how_closely_it_fits():
    first, probed, narrow, costly = steps("Kernels")
    model, X = trained(first.document).model, first.document.data.X
    scores = model.pair_scores(X, 0, 1)

    def change_without(rows):
        fewer = trained(edits.remove(first.document, rows)).model
        return abs(fewer.pair_scores(X, 0, 1) - scores).max()

    assert change_without(np.setdiff1d(np.arange(len(X)), model.rows)) < 0.01
    assert min(change_without(np.array([row])) for row in model.rows) > 0.01

    model, probe = trained(probed.document).model, np.array([probed.view.probe])
    gamma, distance = numbers_in(probed.ask)
    kernels = np.exp(-gamma * ((probed.document.data.X[model.rows] - probe) ** 2).sum(1))
    assert model.pair_scores(probe, 0, 1) == pytest.approx(model.weights @ kernels + model.bias)
    assert accepts_only(probed, np.exp(-gamma * distance**2))

    assert [reached(narrow, gamma=x) for x in (30, 3, 1, 0.01)] == [False, True, True, False]
    assert accuracy(narrow.document, gamma=0.01) < 0.8
    data = costly.document.data
    for c, mistakes in ((costly.document.settings.c, []), (1, [0])):
        predicted = trained(costly.document, c=c).model.predict(data.X)
        assert np.flatnonzero(predicted != data.codes).tolist() == mistakes


def bell_curves(step):
    """Return each class's prior, and (classes, 2) its means and its standard deviations."""
    data = step.document.data
    each = [data.X[data.codes == code] for code in range(len(data.counts))]
    means, deviations = np.array([(X.mean(0), X.std(0)) for X in each]).swapaxes(0, 1)
    return data.counts / data.samples, means, deviations


def test_naive_bayes_multiplies_a_prior_by_bell_curves_and_fails_on_xor():
    first, probed, rare, xor = steps("Naive Bayes")
    _, means, deviations = bell_curves(first)
    model = trained(first.document).model
    assert (model.centres, model.variances**0.5) == tuple(map(pytest.approx, (means, deviations)))

    priors, *curves = bell_curves(probed)
    products = priors * norm.pdf(probed.view.probe, *curves).prod(1)
    assert at_probe(probed) == pytest.approx(products / products.sum())
    products = numbers_in(probed.ask)
    assert accepts_only(probed, products[0] / sum(products))

    priors, *curves = bell_curves(rare)
    of_a, of_b = norm.pdf(rare.view.probe, *curves)
    assert (priors[1], (of_b > of_a).all()) == (0.1, True)
    assert at_probe(rare)[1] < 0.5 < at_probe(rare, balance=True)[1]

    assert np.ptp(bell_curves(xor)[1:], axis=1).max() < 0.06
    more = Document.example(replace(xor.document.recipe, count=2000), xor.document.settings)
    assert max(accuracy(more), accuracy(xor.document, balance=True)) < 0.6
    assert accuracy(xor.document.tuned(model="tree")) > 0.95
    assert right_choice(xor) == "A decision tree in place of naive Bayes"


def test_a_line_has_bias_a_high_degree_has_variance_and_a_degree_between_is_best():
    def mistakes(document):
        """Return the shares of the points that every resample gets wrong, and only some."""
        models = finish(resampled_models(document.problem(), document.settings, None))
        wrong = np.array(
            [model.predict(document.data.X) != document.data.codes for model in models]
        )
        return wrong.all(0).mean(), (wrong.any(0) & ~wrong.all(0)).mean()

    line, curve, both, forest = documents("Bias and variance")
    (high_bias, low_variance), (low_bias, high_variance) = mistakes(line), mistakes(curve)
    assert high_bias > max(0.1, 3 * low_bias)
    assert high_variance > 3 * low_variance
    assert (both.held, both.settings) == (line.settings, curve.settings)
    *_, between, voting = steps("Bias and variance")
    assert [reached(between, degree=x) for x in (1, 3, 8)] == [False, True, False]
    assert min(accuracy(forest), accuracy(replace(forest, settings=forest.held))) > 0.95
    assert right_choice(voting) == "The variance"


@pytest.mark.parametrize(
    ("model", "name", "too_small", "right", "too_large"),
    [
        ("tree", "max_depth", 1, 5, None),
        ("forest", "max_depth", 1, 5, None),
        ("gradient_boosting", "trees", 1, 30, 31),
        ("rbf_svm", "gamma", 0.001, 1, 2),
        ("naive_bayes", "smoothing", None, 0.01, 1),
    ],
)
def test_a_goal_with_a_limit_is_graded(tmp_path, model, name, too_small, right, too_large):
    start = Document.example(Recipe("circles", noise=0.3)).tuned(model=model, trees=5, min_leaf=2)
    question = Question("goal", goal=Goal("accuracy", 0.95, {name: right}))
    lesson = Lesson("Sheet", (Step(start, View(), question=question),))
    draft = finish(project.save(Project.handout(lesson), tmp_path / "draft.lcgui")).path
    (folder := tmp_path / "in").mkdir()
    for file, value in (("a", too_small), ("b", right), ("c", too_large)):
        work = Project(start.tuned(**{name: value}), View(step=50), lesson=lesson, place=0)
        finish(project.save(work, folder / f"{file}.lcgui"))
    assert cli.run(["grade", str(draft), str(folder), "-o", str(tmp_path / "marks.csv")]) == 0
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as file:
        assert [row["mark"] for row in csv.DictReader(file)] == ["0", "1", "0"]
