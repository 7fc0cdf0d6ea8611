from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.metrics import f1_score
from sklearn.tree import DecisionTreeClassifier

from lcgui.core import formats
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing.importance import REPEATS, importance
from lcgui.core.data import columns
from lcgui.core.document import Document
from lcgui.core.explaining import templates
from lcgui.core.explaining.dependence import dependence
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings


def table(**cells):
    rows = zip(*cells.values(), strict=True)
    return finish(formats.read_text("\n".join(",".join(map(str, x)) for x in [cells, *rows])))


@pytest.fixture(scope="module")
def problem():
    random = np.random.default_rng(0)
    size, noise = random.normal(size=(2, 1500)).round(3)
    town = random.choice(["Ayr", "Bath", "Cork"], 1500)
    sold = size + 2 * (town == "Cork") + random.normal(size=1500) / 2 > 0.8
    inches = (39 * size + random.normal(size=1500)).round(2)
    data = table(size=size, noise=noise, town=town, inches=inches, label=sold.astype(int))
    return Document.of(data).problem()


def trained(problem, model, **settings):
    return finish(registry.train(problem, Settings(model, **settings), curves=False)).model


@pytest.mark.parametrize("kind", ["logistic", "knn", "forest", "naive_bayes"])
def test_importance_is_the_fall_in_f1_when_a_whole_column_is_shuffled(problem, kind):
    model, data = trained(problem, kind), problem.data
    X, y = data.X[problem.validation], data.codes[problem.validation]
    random, whole = np.random.default_rng(0), data.X.copy()
    orders = [random.permutation(len(X)) for _ in range(REPEATS)]
    features = {
        "size": [0],
        "noise": [1],
        "town": [2, 3, 4],
        "inches": [5],
        "size + inches": [0, 5],
    }
    found = finish(importance(model, problem))
    assert found.unshuffled == pytest.approx(f1_score(y, model.predict(X)))
    assert sorted(fall.name for fall in found.ranked) == sorted(features)
    for fall in found.ranked:
        mask = np.isin(np.arange(6), features[fall.name])
        after = [f1_score(y, model.predict(np.where(mask, X[order], X))) for order in orders]
        expected = found.unshuffled - np.mean(after), np.std(after)
        assert (fall.mean, fall.std) == pytest.approx(expected)
    assert found.columns[-1].name == "noise" and (whole == data.X).all()


def test_importance_and_dependence_agree_with_scikit_learn(problem):
    data, model = problem.data, trained(problem, "tree", max_depth=3)
    theirs = DecisionTreeClassifier(max_depth=3, random_state=0)
    theirs.fit(data.X[problem.train], data.codes[problem.train])
    X, y = data.X[problem.validation], data.codes[problem.validation]
    expected = permutation_importance(theirs, X, y, scoring="f1", n_repeats=30, random_state=0)
    ours = {fall.name: fall.mean for fall in finish(importance(model, problem)).columns}
    means = expected.importances_mean[[0, 1, 5]]
    assert [ours["size"], ours["noise"], ours["inches"]] == pytest.approx(means, abs=0.03)
    by_town = finish(dependence(model, problem, "town"))
    means = partial_dependence(theirs, X, [2, 3, 4], method="brute")["average"][0]
    expected = {"Ayr": means[1, 0, 0], "Bath": means[0, 1, 0], "Cork": means[0, 0, 1]}
    assert dict(zip(by_town.names, by_town.support[:, 1], strict=True)) == pytest.approx(expected)
    by_size = finish(dependence(model, problem, "size"))
    for value, support in zip(by_size.values, by_size.support, strict=True):
        varied = np.c_[np.full(len(X), value), X[:, 1:]]
        assert support == pytest.approx(theirs.predict_proba(varied).mean(0))


def test_importance_needs_validation_rows(problem):
    with pytest.raises(LcguiError, match="validation"):
        finish(importance(trained(problem, "knn"), replace(problem, validation=problem.train[:0])))


def test_correlations_are_spearman_s_cramer_s_v_and_the_correlation_ratio():
    random = np.random.default_rng(1)
    a, b, c = random.normal(size=(3, 4000))
    low, high = (np.array([*"pqrs"])[np.digitize(x, [-1, 0, 1])] for x in (a + b / 3, a + c))
    data = table(a=np.exp(a), b=b - a, low=low, high=high, label=(c > 0).astype(int))
    _, found = finish(columns.correlations(data))
    ranks = stats.rankdata(a)
    between = np.var([ranks[low == each].mean() for each in low])
    cramer = stats.contingency.association(stats.contingency.crosstab(low, high).count)
    expected = -stats.spearmanr(a, b - a).statistic, cramer, (between / ranks.var()) ** 0.5
    assert (found[0, 1], found[2, 3], found[0, 2]) == pytest.approx(expected, abs=0.002)


def test_many_categories_on_few_rows_are_no_near_copies_by_chance():
    random = np.random.default_rng(2)
    words = {f"c{at}": [f"w{x}" for x in random.integers(18, size=30)] for at in range(8)}
    data = table(**words, n=random.normal(size=30), label=np.arange(30) % 2)
    assert finish(columns.correlated(data, columns.NEAR_COPY)) == []


def test_weights_are_sorted_and_name_the_correlated_columns(problem):
    model = trained(problem, "logistic")
    found = finish(templates.named(model, problem.data, model))
    assert "“size” and “inches” are strongly correlated" in found.caption
    assert found.names[-1] == "noise" and (np.diff(np.abs(found.weights[:, 0])) <= 0).all()
