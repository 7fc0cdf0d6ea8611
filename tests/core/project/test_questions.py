"""Numbers, choices and goals: how each is marked, and what a handout holds of it."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.base.typed_numbers import as_text, readings
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from lcgui.core.document.view import View
from lcgui.core.features import pictures
from lcgui.core.formats import bundled
from lcgui.core.learning import registry
from lcgui.core.linear import updates
from lcgui.core.project import Lesson, Project, Step
from lcgui.core.project.goals import Goal
from lcgui.core.project.questions import Question

CIRCLES = Document.example(Recipe("circles", noise=0.3)).tuned(model="logistic")


@pytest.mark.parametrize(
    ("typed", "meanings"),
    [
        *((x, [0.85]) for x in ("0.85", " 0,85", "0,850", "85%", "85 %", "17/20", "8.5e-1", ".85")),
        *((x, [3072]) for x in ("3072", "3 072", "3'072", "3\u202f072", "3,072.0", "3.072,0")),
        *((x, [1234567]) for x in ("1,234,567", "1.234.567", "12,34,567")),
        ("3,072", [3072, 3.072]),
        ("−3,072", [-3072, -3.072]),
        ("1/1,000", [0.001, 1]),
        ("3.072", [3.072]),
        ("3,07", [3.07]),
        ("1234,567", [1234.567]),
        *((x, []) for x in ("", "x", "1,2,3", "1/0", "3/", "nan", "1/inf", "1e999", "3 72")),
    ],
)
def test_a_number_is_read_in_any_usual_style(typed, meanings):
    assert readings(typed) == meanings


@given(st.floats(allow_nan=False, allow_infinity=False, width=32))
def test_a_number_that_we_write_has_one_reading(number):
    assert readings(as_text(number)) == [pytest.approx(number, rel=1e-11, abs=0)]


@given(
    st.integers(-(10**7), 10**7),
    st.sampled_from([0, 1, 5, 7, 40, 3000]),
    st.sampled_from([1, 1000, 10**9]),
    st.sampled_from([-1, 1]),
    st.sampled_from([-Fraction(1, 3), -Fraction(1, 1000), 0, Fraction(1, 1000), 1]),
)
def test_check_and_grade_have_exactly_the_lecturers_tolerance(answer, within, unit, side, beyond):
    question = Question("number", answer / unit, within / unit)
    off = within * (1 + beyond) if within else abs(np.sign(beyond))
    typed, right = repr(float(Fraction(answer + side * off) / unit)), off <= within
    assert question.mark(typed).right == question.handed_out(True).mark(typed).right == right


def test_a_handout_is_the_same_whatever_the_answer_unless_it_is_for_practice():
    numbers = [Question("number", x, x / 100, key="a") for x in (1, 5000)]
    choices = [Question("choice", x, choices=("u", "v"), key="b") for x in (0, 1)]
    for one, other in (numbers, choices):
        assert one.handed_out(False) == other.handed_out(False)
        assert one.handed_out(True).handed_out(False) == one.handed_out(False)
        assert not one.handed_out(False).checkable
        assert one.handed_out(True).answer is None


@pytest.mark.parametrize("side", ["settings", "held"])
def test_a_handout_with_the_lecturers_own_model_is_refused(side):
    own = replace(CIRCLES, **{side: replace(CIRCLES.settings, model="yours-0123abcd")})
    with pytest.raises(LcguiError, match="Step 2 uses your own model"):
        Project.handout(Lesson("Sheet", (Step(CIRCLES, View()), Step(own, View()))))


@given(st.permutations("abcde"), st.sets(st.sampled_from("abcde")), st.integers(2, 5))
def test_an_answer_follows_its_choice_when_choices_are_moved_added_and_reworded(ids, reworded, n):
    asked, ids = Question("choice", choices=("A", "B", "C"), choice_ids=("a", "b", "c")), ids[:n]
    texts = tuple(x.upper() + "!" * (x in reworded) for x in ids)
    draft = Question("choice", 0, choices=texts, choice_ids=tuple(ids))
    for chosen in "abc":
        mark = draft.mark(chosen, asked)
        assert mark == (
            chosen == ids[0],
            chosen.upper() + " (no longer a choice)" * (chosen not in ids),
        )


@pytest.mark.parametrize(
    ("now", "right", "marks"),
    [
        (("new", "A", "B"), 2, [False, True]),
        (("B", "A"), 0, [False, True]),
        (("A", "B, reworded"), 1, [False, True]),
        (("new", "A, reworded", "B"), 0, [False, False]),
    ],
)
def test_choices_with_no_ids_are_matched_by_their_text(now, right, marks):
    asked, draft = Question("choice", choices=("A", "B")), Question("choice", right, choices=now)
    assert [draft.mark(given, asked).right for given in "01"] == marks
    assert [draft.mark(given, asked).given[0] for given in "01"] == ["A", "B"]


def reached(goal, work, step=CIRCLES):
    return finish(goal.reached(step, work, View()))


def test_a_goal_is_judged_at_the_scrubber():
    goal, curved = Goal("accuracy", 0.9), CIRCLES.tuned(degree=2)
    assert [reached(goal, curved).right, reached(goal, CIRCLES).right] == [True, False]
    assert not finish(goal.reached(CIRCLES, curved, View(step=0))).right
    assert not reached(goal, replace(curved, share=0.02)).right


def test_a_goal_is_judged_at_the_batch_that_is_shown():
    work = CIRCLES.tuned(degree=2, solver="sgd", iterations=3, batch_size=4)
    run, held = finish(registry.train(work.problem(), work.settings)), work.validates
    found = set()
    for batch in (0, 2, 20):
        model = finish(updates.model_at(run, 0, batch))
        accuracy = np.mean(model.predict(work.data.X[held]) == work.data.codes[held])
        mark = finish(Goal().reached(CIRCLES, work, View(step=0, batch=batch)))
        assert mark.given == f"accuracy {accuracy:.3f}"
        found.add(mark.given)
    assert len(found) > 1


@pytest.mark.parametrize("richer", [{"terms": "x+y+r"}, {"degree": 2}])
def test_richer_features_do_not_get_round_a_limit(richer):
    work = CIRCLES.tuned(**richer)
    assert reached(Goal(), work).right
    limited = reached(Goal(most={"iterations": 800}), work)
    assert limited == (False, "The features must stay as the step gives them.")


def test_image_features_do_not_get_round_a_limit():
    step = Document.of(finish(bundled.load("pedestrians")))
    work = replace(step, data=finish(pictures.with_features(step.data, "hog")))
    assert not Goal().broken_rule(step, work)
    assert "features must stay" in Goal(most={"k": 3}).broken_rule(step, work)


@pytest.mark.parametrize(
    ("name", "solver", "other"), [("step_size", "bgd", "lbfgs"), ("batch_size", "sgd", "bgd")]
)
def test_a_solver_does_not_get_round_a_limit(name, solver, other):
    step, goal = CIRCLES.tuned(degree=2, solver=solver, step_size=1), Goal(most={name: 1})
    assert reached(goal, step, step).right
    assert "solver must be" in reached(goal, step.tuned(solver=other), step).given


def test_weights_from_a_longer_run_do_not_get_round_a_limit():
    step = CIRCLES.tuned(degree=2)
    model = finish(registry.train(step.problem(), step.settings)).model
    work = replace(step.tuned(iterations=1), start=(model.coef, model.intercept))
    assert reached(Goal(), work, step).right
    assert "by hand" in reached(Goal(most={"iterations": 1}), work, step).given


def test_a_limit_on_iterations_holds_the_solver_and_allows_stopping_early():
    step, goal = CIRCLES.tuned(degree=2), Goal(most={"iterations": 100})
    assert [finish(goal.reached(step, step, View(step=at))).right for at in (100, 101, None)] == [
        True, False, False,
    ]  # fmt: skip
    for solver in ("sgd", "lbfgs"):
        work = step.tuned(solver=solver, iterations=100)
        assert reached(goal, work, step) == (False, "The solver must be BGD.")
        assert reached(replace(goal, any_model=True), work, step).right
