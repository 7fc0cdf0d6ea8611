import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import comparison, rankings
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning import registry
from lcgui.core.learning.evaluation import Evaluation
from lcgui.core.learning.settings import Settings


def evaluated(actual, support):
    support = np.c_[1 - support, support] if support.ndim == 1 else support
    known = np.arange(support.shape[1])
    positive = 1 if len(known) == 2 else None
    return Evaluation(actual, support.argmax(1), known, list(map(str, known)), positive, 0)


@given(st.integers(0, 999), st.integers(1, 3))
def test_curves_and_thresholds_equal_scikit_learns_with_ties(seed, digits):
    random = np.random.default_rng(seed)
    actual = np.r_[0, 1, random.integers(2, size=60)]
    support = (0.3 * actual + 0.7 * random.random(62)).round(digits)
    evaluation = evaluated(actual, support)
    ranking = rankings.ranked(evaluation, 1, support)[1]
    false_alarms, recall, _ = metrics.roc_curve(actual, support, drop_intermediate=False)
    assert np.array(ranking.curve("roc")) == pytest.approx(np.array([false_alarms, recall]))
    assert ranking.area("roc") == pytest.approx(metrics.roc_auc_score(actual, support))
    assert ranking.area("pr") == pytest.approx(metrics.average_precision_score(actual, support))
    assert (ranking.confusion(ranking.own) == evaluation.confusion).all()
    for index, threshold in enumerate([np.inf, *ranking.thresholds[1:6]]):
        expected = metrics.confusion_matrix(actual, support >= threshold)
        assert (ranking.confusion(index) == expected).all()
        assert ranking.nearest("roc", false_alarms[index], recall[index]) == index


@pytest.mark.parametrize(("classes", "score"), [(2, "f1"), (2, "accuracy"), (4, "f1")])
def test_the_interval_equals_resampling_the_samples_themselves(classes, score):
    random = np.random.default_rng(0)
    actual = random.integers(classes, size=300)
    noise = random.normal(size=(300, classes))
    pair = [evaluated(actual, np.eye(classes)[actual] * skill + noise) for skill in (1.5, 1)]

    def measure(truth, said):
        if score == "accuracy":
            return np.mean(truth == said)
        f1s = [2 * sum((truth == c) & (said == c)) / (np.sum(truth == c) + np.sum(said == c))
               for c in range(classes)]  # fmt: skip
        return f1s[1] if classes == 2 else np.mean(f1s)

    def gap(rows):
        first, second = (measure(actual[rows], each.predicted[rows]) for each in pair)
        return first - second

    expected = np.percentile([gap(random.integers(300, size=300)) for _ in range(800)], [2.5, 97.5])
    found = finish(comparison.paired_bootstrap(*pair, score))
    assert found.value == pytest.approx(gap(np.arange(300)))
    assert [found.low, found.high] == pytest.approx(expected, abs=0.008)


def test_noise_is_not_taken_for_a_win():
    def wins(seed):
        random = np.random.default_rng(seed)
        actual = random.integers(2, size=200)
        pair = (evaluated(actual, 0.2 * actual + 0.8 * random.random(200)) for _ in range(2))
        return finish(comparison.paired_bootstrap(*pair, "f1")).clear

    assert sum(map(wins, range(100))) <= 10


def test_the_sentence_names_the_leader_and_flips_the_interval_with_it():
    assert comparison.Difference("f1", -0.05, -0.08, -0.01).sentence("run 1", "run 2") == (
        "Run 2 beats run 1 by 0.050 in F1 (95% interval +0.010 to +0.080). "
        "The difference is unlikely to be chance."
    )
    assert comparison.Difference("f1", 0, -0.1, 0.1).sentence("a", "b").endswith("could be chance.")


def test_what_cannot_be_compared_says_why():
    one, other = (evaluated(np.array(truth), np.array([0.2, 0.9])) for truth in ([1, 1], [0, 1]))
    with pytest.raises(LcguiError, match="same samples"):
        finish(comparison.paired_bootstrap(one, other, "f1"))
    ranked = rankings.ranked(one, 1, np.array([0.2, 0.9]))
    assert "both in and out" in rankings.ranking_of(one, ranked, "1")
    assert "no class 7" in rankings.ranking_of(one, ranked, "7")


def test_many_classes_keep_few_thresholds_and_the_same_areas(monkeypatch):
    monkeypatch.setattr(rankings, "_BLOCK_VALUES", 50_000)
    random = np.random.default_rng(0)
    codes = np.arange(3000, dtype=np.int32) % 60
    data = Dataset(random.normal(size=(3000, 2)) + codes[:, None] / 3, codes, list(range(60)))
    model = finish(registry.train(Problem.whole(data), Settings("softmax", iterations=9))).model
    _, ranked = finish(rankings.evaluate_ranked(model, data, None, None))
    predicted, support = model.predict_with_support(data.X)
    assert sum(len(each.thresholds) for each in ranked.values()) <= 2 * 3000 + 3 * 60
    for code in (0, 17, 59):
        truth, mine, ranking = codes == code, support[:, code], ranked[code]
        assert ranking.area("roc") == pytest.approx(metrics.roc_auc_score(truth, mine))
        assert ranking.area("pr") == pytest.approx(metrics.average_precision_score(truth, mine))
        assert ranking.confusion(ranking.own)[:, 1].sum() == np.sum(predicted == code)
