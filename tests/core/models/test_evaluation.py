import numpy as np
import pytest
from sklearn import metrics

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import test_sets
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning import evaluation, registry
from lcgui.core.learning.settings import Settings

NEAREST = Settings("knn")


def line(places, codes, classes):
    return Dataset(np.array(places, float)[:, None], np.array(codes, np.int32), classes, "line")


@pytest.mark.parametrize("classes", [2, 4])
def test_scores_equal_scikit_learns_across_chunks(classes):
    random = np.random.default_rng(classes)
    codes = random.integers(classes, size=1500).astype(np.int32)
    data = Dataset(random.normal(size=(1500, 3)) + codes[:, None], codes, list(range(classes)))
    problem = Problem(data, np.arange(500), np.arange(500, 1500))
    model = finish(registry.train(problem, Settings(), curves=False)).model
    reports, seen = [], []
    task = evaluation.evaluate(model, data, problem.validation, problem.positive, seen.append)
    scored = finish(task, reports.append)

    predicted, support = model.predict_with_support(data.X[500:])
    average = "binary" if classes == 2 else "macro"
    *expected, _ = metrics.precision_recall_fscore_support(codes[500:], predicted, average=average)
    assert len(reports) > 1
    assert np.concatenate(seen) == pytest.approx(support)
    assert (scored.confusion == metrics.confusion_matrix(codes[500:], predicted)).all()
    assert list(scored.scores.values()) == pytest.approx(
        [np.mean(codes[500:] == predicted), *expected]
    )
    assert scored.per_class["f1"] == pytest.approx(
        metrics.f1_score(codes[500:], predicted, average=None)
    )


def scored_on(train, test, positive=None):
    run = finish(registry.refit(train, NEAREST, positive))
    return finish(test_sets.score(run, evaluation.matched(test, train))).evaluation


def test_test_classes_are_matched_by_label_and_a_new_one_is_named():
    train = line([0, 10, 20], [0, 1, 2], ["cat", "dog", "eel"])
    test = line([1, 11, 19], [0, 1, 2], ["ant", "dog", "eel"])
    scored = scored_on(train, test)
    assert scored.class_names == ["cat", "dog", "eel", "ant"]
    assert scored.actual.tolist() == [3, 1, 2]
    assert scored.scores["accuracy"] == pytest.approx(2 / 3)
    assert "ant" in scored.notes[0]


@pytest.mark.parametrize(
    ("ours", "theirs"), [(["0", "1", "other"], [1]), ([0.5, 1.0, 2.0], [1]), ([0, 1, 2], ["1"])]
)
def test_a_label_matches_however_each_file_typed_it(ours, theirs):
    matched = evaluation.matched(line([5], [0], theirs), line([0, 5, 9], [0, 1, 2], ours))
    assert (matched.codes.tolist(), matched.classes) == ([1], ours)


def test_a_test_set_that_does_not_belong_is_refused():
    train = line([0, 1], [0, 1], [0, 1])
    with pytest.raises(LcguiError, match=r"3 features.*has 1"):
        evaluation.matched(Dataset(np.zeros((1, 3)), np.zeros(1, np.int32), [0]), train)
    with pytest.raises(LcguiError, match="shares no class"):
        evaluation.matched(line([0], [0], ["yes"]), train)


def test_no_predicted_positive_gives_undefined_precision_and_f1_of_zero():
    train, test = line([0, 100], [0, 1], [0, 1]), line([1, 2], [0, 1], [0, 1])
    scores = scored_on(train, test).scores
    assert np.isnan(scores["precision"])
    assert scores["f1"] == 0
    flipped = scored_on(train, test, positive=0).scores
    assert (flipped["precision"], flipped["recall"]) == (0.5, 1)


def test_test_classes_are_matched_whatever_their_letter_case():
    train, test = line([0, 10], [0, 1], ["No", "Yes"]), line([1, 11], [0, 1], ["no", "yes."])
    assert scored_on(train, test).scores["accuracy"] == 1
