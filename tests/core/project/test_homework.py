"""Questions, captions and marking."""

import csv
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui import cli
from lcgui.core import project
from lcgui.core.base.tasks import finish
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document, edits
from lcgui.core.document.view import View
from lcgui.core.project import Lesson, Project, Step, captions, grading
from lcgui.core.project.questions import Goal, Question
from lcgui.core.project.work import Work

CIRCLES = Document.example(Recipe("circles", noise=0.3)).tuned(model="logistic")
QUESTIONS = (
    Question("number", 0.8125, 0.01),
    Question("choice", 1, choices=("=up", "down"), checkable=False),
    Question("goal", goal=Goal("accuracy", 0.9, {"degree": 2})),
)
LESSON = Lesson("Sheet", tuple(Step(CIRCLES, View(), question=each) for each in QUESTIONS))


@given(st.floats(-1e6, 1e6), st.sampled_from([0, 1e-3, 0.5, 40]), st.floats(-3, 3))
def test_a_handout_marks_as_the_draft_does_without_holding_the_answer(answer, within, off):
    question = Question("number", answer, within)
    sealed, given = question.sealed(), repr(answer + off * within)
    assert sealed.answer is None
    assert not sealed.mark(repr(answer + 2 * within + 1)).right
    if abs(abs(off) - 1) > 0.06:
        assert (
            sealed.mark(given).right == question.mark(given).right == (abs(off) < 1 or not within)
        )


@pytest.mark.parametrize("typed", ["0.85", " 0,85", "85%", "17/20", "8.5e-1"])
def test_a_number_may_be_typed_in_any_usual_way(typed):
    assert Question("number", 0.85).sealed().mark(typed).right


def test_hand_ins_are_marked_by_training_anew_and_a_broken_one_fails_alone(tmp_path, monkeypatch):
    draft = finish(project.save(Project(CIRCLES, lesson=LESSON, place=0), tmp_path / "draft.lcgui"))
    handout = finish(project.save(Project.handout(LESSON), tmp_path / "sheet.lcgui")).path
    assert not re.search(r"\b8125\b", json.dumps(json.loads(handout.read_text())["lesson"]))
    (folder := tmp_path / "in").mkdir()

    def hand_in(name, answers, change):
        work = Work.opened(finish(project.load(handout)))
        work.steps.answers = {
            each.key: text for each, text in zip(QUESTIONS, answers, strict=False)
        }
        assert work.unsaved == ["your answers"] * bool(answers)
        work.steps.go(2)
        work.record(change(work.document))
        work.steps.shift_step(-1)
        work.steps.go(0)
        finish(project.save(work.project, folder / f"{name}.lcgui"))

    def one_class(document):
        return edits.remove(
            document, np.flatnonzero(document.validates & (document.data.codes == 0))
        )

    hand_in("all", ["0.81", "1"], lambda document: document.tuned(degree=2))
    hand_in("none", ["0.9", "0"], lambda document: document.tuned(degree=3))
    hand_in("erased", [], lambda document: one_class(document).tuned(degree=2))
    hand_in("knn", ["x"], lambda document: document.tuned(model="knn"))
    hand_in("line", ["81%"], lambda document: document.tuned(lam=0.01))
    (folder / "torn.lcgui").write_bytes((folder / "all.lcgui").read_bytes()[:999])
    finish(project.save(Project(CIRCLES), folder / "other.lcgui"))
    assert cli.run(["grade", str(draft.path), str(folder), "-o", str(folder / "marks.csv")]) == 0
    with (folder / "marks.csv").open(encoding="utf-8-sig") as file:
        rows = {row["file"].partition(".")[0]: row for row in csv.DictReader(file)}
    assert {name: row["mark"] for name, row in rows.items()} == {
        "all": "3", "erased": "0", "knn": "0", "line": "1", "none": "0", "other": "", "torn": "",
    }  # fmt: skip
    assert (rows["none"]["step 2 given"], rows["erased"]["step 3 given"][:8]) == (
        "'=up",
        "The data",
    )
    assert "damaged" in rows["torn"]["fault"]
    assert cli.run(["grade", str(handout), str(folder)]) == 2  # it lacks the second answer
    assert cli.run(["grade", str(draft.path), str(folder), "-o", str(folder / "all.lcgui")]) == 2
    monkeypatch.setattr(grading, "MOST_SECONDS", 0)
    assert "seconds" in finish(grading.grade(draft.path, folder)).hand_ins[0].fault


def test_a_goal_is_judged_at_the_scrubber():
    goal, curved = Goal("accuracy", 0.9), CIRCLES.tuned(degree=2)
    assert [finish(goal.reached(CIRCLES, curved, at)).right for at in (None, 0)] == [True, False]
    assert not finish(goal.reached(CIRCLES, replace(curved, share=0.02), None)).right


@pytest.mark.parametrize("richer", [{"terms": "x+y+r"}, {"degree": 2}])
def test_richer_features_do_not_get_round_a_limit(richer):
    work = CIRCLES.tuned(**richer)
    assert finish(Goal().reached(CIRCLES, work, None)).right
    limited = finish(Goal(most={"iterations": 800}).reached(CIRCLES, work, None))
    assert limited == (False, "The features must stay as the step gives them.")


def shown(text):
    return captions.as_html(text, 16, "#000", lambda formula: "[formula]")


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("*a*\n**b** `<c>`", "<em>a</em><br><strong>b</strong> <code>&lt;c&gt;</code>"),
        (r"so $\frac{a}{b}$ costs $5 or $6", "so [formula] costs $5 or $6"),
        (r"$\frac{$ $\hspace{9999em}x$", r"$\frac{$ $\hspace{9999em}x$"),
        ("<img src=x> [a](b) ![a](b) &amp;", "&lt;img src=x&gt; [a](b) ![a](b) &amp;amp;"),
    ],
)
def test_captions_have_emphasis_and_formulas_and_nothing_else(text, markup):
    assert shown(text) == markup


@given(st.text("ab*_`$\\^", max_size=12))
def test_an_old_plain_caption_reads_as_it_did(text):
    assert shown(captions.escaped(text)) == text
