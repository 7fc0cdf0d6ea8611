"""What the lessons on losses, descent, features and networks claim, and the sheet's answers.

The scores that captions quote are checked where the lessons are played, in the window.
"""

import re

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.special import expit
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier

from lcgui.core.document import edits
from lcgui.core.learning.run import TRAIN, VALIDATION
from tests.core.project.lesson_steps import accuracy, documents, reached, steps, trained


def weights(model):
    """Return (rows, 2) the weights, in the units of the data."""
    origin, *axes = model.scores(np.array([[0.0, 0], [1, 0], [0, 1]]))
    return np.transpose(axes - origin)


def path(document, **changes):
    run = trained(document, **changes)
    return np.array([weights(run.model_at(step))[-1] for step in run.steps])


def hinge(scores, truth):
    return np.delete(np.maximum(0, scores - scores[truth] + 1), truth).sum()


def leads(document, **changes):
    """Return how far each point's own class is ahead of the other class."""
    scores = trained(document, **changes).model.scores(document.data.X)
    return (scores[:, 1] - scores[:, 0]) * (2 * document.data.codes - 1)


def gradient_terms(data, w, b=0):
    """Return each point's term in the gradient of the logistic loss."""
    return (expit(data.X @ w + b) - data.codes)[:, None] * data.X


def is_linearly_separable(codes, *features):
    signed = np.column_stack([*features, np.ones(len(codes))]) * (1 - 2 * codes[:, None])
    return linprog([0] * signed.shape[1], signed, [-1] * len(codes), bounds=(None, None)).success


def points_in(step):
    pairs = re.findall(r"\((-?\d), (-?\d)\)", step.say.replace("−", "-"))
    return np.array(pairs, float)


def test_lines_fail_and_features_separate_the_points():
    rings, with_r, corners, spiral = documents("Where lines fail, and features")
    for data in (rings.data, corners.data):
        assert not is_linearly_separable(data.codes, data.X)
    assert is_linearly_separable(with_r.data.codes, np.hypot(*with_r.data.X.T))
    assert accuracy(with_r) == 1
    *plain, of_r = abs(trained(with_r).model.weights[0])
    assert of_r > 10 * max(plain)
    further = ("x2", "y2", "xy", "r", "theta", "sinx", "siny")
    assert [term for term in further if accuracy(corners, terms=f"x+y+{term}") > 0.9] == ["xy"]
    assert spiral.settings.terms.split("+") == ["x", "y", *further]
    assert trained(spiral).status == "converged"


def test_the_hinge_penalises_a_small_lead_and_only_margin_points_set_the_boundary():
    probed, held, wide, content = documents("Hinge loss")
    (W, b), view = probed.start, steps("Hinge loss")[0].view
    scores = W @ view.probe + b
    assert scores.argmax() == view.picked_class == 1
    assert hinge(scores, 1) > 0 == hinge(W @ np.add(view.probe, (1, 0)) + b, 1)

    lead = leads(held)
    assert lead.min() == pytest.approx(1, abs=0.02)
    supports = edits.remove(held, np.flatnonzero(lead > 1.02))
    assert len(supports.data.X) == 4
    assert weights(trained(supports).model) == pytest.approx(weights(trained(held).model), abs=0.02)

    assert (leads(wide) < 0.98).sum() == 8
    assert trained(wide).status == "converged"
    sizes = [np.linalg.norm(weights(trained(wide, lam=lam).model)) for lam in (5, 0.5, 0.01)]
    assert sizes == sorted(sizes)
    assert trained(content, model="softmax").curves["loss"][0, TRAIN] > 0.1


def test_the_gradient_is_the_one_worked_by_hand():
    title = "The gradient by hand"
    first, second, surface, batched = documents(title)
    data, w = first.data, path(second)
    assert np.array_equal(points_in(steps(title)[0]), data.X)
    assert data.codes.tolist() == [0, 0, 1, 1]
    assert w[0].tolist() == [0, 0]
    assert w[1:3] == pytest.approx(
        np.array([at - gradient_terms(data, at).mean(0) for at in w[:2]])
    )
    assert (abs(expit(data.X @ w[1]) - data.codes) < 0.5).all()
    for each in (w, path(surface) * surface.data.X.std(0)):
        assert (np.diff(np.linalg.norm(np.diff(each[:15], axis=0), axis=1)) < 0).all()
    each = gradient_terms(batched.data, path(batched)[1])
    noise = np.linalg.norm(each.std(0)) / batched.settings.batch_size**0.5
    assert noise > np.linalg.norm(each.mean(0)) / 2


def test_momentum_adam_and_standardising_each_speed_up_descent_in_a_valley():
    plain, momentum, adam, bowl = documents("Momentum and Adam")

    def left(document, **changes):
        """The share of the way to the star that remains."""
        star = weights(trained(document, solver="lbfgs", iterations=200).model)[-1]
        start, *_, end = np.linalg.norm(path(document, **changes) - star, axis=1)
        return end / start

    def bounces(document, **changes):
        moves = np.diff(path(document, **changes)[:, 1])
        return ((moves[1:] * moves[:-1] < 0) & (abs(moves[1:]) > 0.05)).sum()

    across, up = plain.data.X.std(0)
    assert up > 5 * across
    assert bounces(plain) == 19 == bounces(momentum, momentum=0)
    assert min(left(plain, step_size=step) for step in (0.5, 0.8, 1, 1.1, 1.3, 2)) > 0.15
    assert bounces(momentum) < 6
    assert max(left(momentum), left(adam), left(bowl)) < 0.05
    assert path(momentum, momentum=0.9)[:, 0].max() > path(momentum)[-1, 0] + 1
    assert (bounces(adam, solver="bgd"), left(adam, solver="bgd") > 0.7) == (0, True)
    assert plain.settings.step_size == momentum.settings.step_size == bowl.settings.step_size


def test_units_add_up_and_a_large_network_learns_noise():
    one, three, spiral, large = documents("A first network")
    assert (one.settings.hidden, three.settings.hidden) == ((1,), (3,))
    assert is_linearly_separable(trained(one).model.predict(one.data.X), one.data.X)
    for seed in range(3):
        first, second, third = (accuracy(one, hidden=units, seed=seed) for units in (1, 2, 3))
        assert first < second < 0.9 < third
    at_first, *_, in_the_end = trained(spiral).curves["accuracy"][:, TRAIN]
    assert at_first < 1 / 3 < 0.98 < in_the_end
    curves = trained(large).curves
    loss, scores = curves["loss"][:, VALIDATION], curves["accuracy"][-1]
    assert scores[VALIDATION] < 0.8 < scores[TRAIN] == 1
    assert loss[-1] > 3 * loss.min()
    assert accuracy(large, VALIDATION, lam=0.03) > scores[VALIDATION] + 0.1


def test_the_sheet_is_sealed_with_the_right_answers():
    loss, update, pair, *_ = sheet = steps("Homework sheet")
    assert [step.question.answer for step in sheet] == [None] * 5
    (point,), points, codes = points_in(loss), points_in(update), np.array([0, 0, 1, 1])
    assert "$s_A = -x + 0.5y + 0.5$, $s_B = x - 0.5y$ and $s_C = y - 0.75$" in loss.say
    W, b = np.array([[-1, 0.5], [1, -0.5], [0, 1]]), np.array([0.5, 0, -0.75])
    w = -update.document.settings.step_size * (0.5 - codes) @ points / 4
    # What the window can show is a worked example, and never the answer.
    (shown_W, shown_b), data = loss.document.start, loss.document.data
    shown = [hinge(shown_W @ x + shown_b, code) for x in data.X for code in range(3)]
    assert not any(loss.question.mark(str(x)).right for x in shown)
    shown = 0.4 * gradient_terms(update.document.data, np.zeros(2)).mean(0)
    assert not any(update.question.mark(str(abs(x))).right for x in shown)
    for step, answer in ((loss, hinge(W @ point + b, 0)), (update, w[0])):
        marks = [step.question.mark(str(x)).right for x in (answer, -answer, answer + 0.05)]
        assert marks == [True, False, False]
        assert f"{answer:g}" not in step.say + step.ask

    (x, y), codes = pair.document.data.X.T, pair.document.data.codes
    features = {
        "x and x·y": (x, x * y),
        "r and θ": (np.hypot(x, y), np.arctan2(y, x)),
        "x² and y²": (x**2, y**2),
        "sin x and sin y": (np.sin(x), np.sin(y)),
    }
    parts = [is_linearly_separable(codes, *features[choice]) for choice in pair.question.choices]
    assert [pair.question.mark(str(at)).right for at in range(4)] == parts
    assert (sum(parts), is_linearly_separable(codes, x, y)) == (1, False)


def test_the_sheets_goals_take_work_and_can_be_reached():
    *_, neighbours, network = steps("Homework sheet")

    data, held = neighbours.document.data, neighbours.document.validates
    for k, right in ((1, False), (3, False), (21, True), (31, True)):
        theirs = KNeighborsClassifier(k).fit(data.X[~held], data.codes[~held])
        score = f1_score(data.codes[held], theirs.predict(data.X[held]))
        assert reached(neighbours, k=k) == (score >= neighbours.question.goal.least) == right
    for half_done in ({}, {"hidden": 3}, {"lam": 0.001}, {"hidden": 2, "lam": 0.001}):
        assert not reached(network, **half_done)
    for activation in ("relu", "tanh"):
        assert all(reached(network, hidden=3, lam=x, activation=activation) for x in (0.01, 1e-3))
