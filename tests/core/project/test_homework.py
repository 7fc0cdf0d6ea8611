"""Marking a class: folders, the ZIPs of course sites, and the tables of marks."""

import csv
import io
import json
import os
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from lcgui import cli
from lcgui.core import project
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document, edits
from lcgui.core.document.view import View
from lcgui.core.project import Lesson, Project, Step, Student, grading, hand_ins
from lcgui.core.project.goals import Goal
from lcgui.core.project.questions import Question
from lcgui.core.project.work import Work

RELEASED = Path(__file__).parents[2] / "fixtures" / "homework-v2"
CIRCLES = Document.example(Recipe("circles", noise=0.3)).tuned(model="logistic")
QUESTIONS = (
    Question("number", 0.8125, 0.01),
    Question("choice", 1, choices=("=up", "down"), points=0.5),
    Question("goal", goal=Goal("accuracy", 0.9, {"degree": 2}), points=2),
)
LESSON = Lesson("Sheet", tuple(Step(CIRCLES, View(), question=each) for each in QUESTIONS))


@pytest.fixture
def work_of(tmp_path):
    """Answer the handout as a student would, and return the bytes of their file."""
    handout = finish(project.save(Project.handout(LESSON), tmp_path / "sheet.lcgui")).path

    def work_of(*answers, change=lambda document: document, student=None):
        work = Work.opened(finish(project.load(handout)))
        work.steps.answers = {x.key: text for x, text in zip(QUESTIONS, answers, strict=False)}
        assert work.unsaved == ["your answers"] * bool(answers)
        work.steps.go(2)
        work.record(change(work.document))
        work.steps.shift_step(-1)
        work.steps.go(0)
        work.steps.student = student
        return finish(project.save(work.project, tmp_path / "mine.lcgui")).path.read_bytes()

    return work_of


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def marked(tmp_path, files, lesson=LESSON):
    (tmp_path / "in.zip").write_bytes(zipped(files))
    return finish(grading.grade(lesson, tmp_path / "in.zip"))


def rows_of(marks, *columns):
    header, rows = marks.table()
    return [tuple(row[header.index(name)] for name in columns) for row in rows]


def test_hand_ins_are_trained_again_and_a_broken_one_fails_alone(tmp_path, monkeypatch, work_of):
    def one_class(document):
        rows = np.flatnonzero(document.validates & (document.data.codes == 0))
        return edits.remove(document, rows).tuned(degree=2)

    (folder := tmp_path / "in").mkdir()
    draft = finish(project.save(Project(CIRCLES, lesson=LESSON, place=0), folder / "draft.lcgui"))
    for name, content in {
        "all.lcgui": (full := work_of("0.81", "1", change=lambda x: x.tuned(degree=2))),
        "none.lcgui": work_of("0.9", "0", change=lambda x: x.tuned(degree=3)),
        "erased.lcgui": work_of(change=one_class),
        "knn.lcgui.txt": work_of("x", change=lambda x: x.tuned(model="knn")),
        "line": work_of("81%", change=lambda x: x.tuned(lam=0.01)),
        "torn.lcgui": full[:999],
        "photo.png": b"\x89PNG",
        ".DS_Store": b"",
    }.items():
        (folder / name).write_bytes(content)
    finish(project.save(Project(CIRCLES), folder / "other.lcgui"))
    for _ in range(2):  # the first table of marks is then among the files
        assert cli.run(["grade", str(draft.path), str(folder), "-o", str(folder / "m.csv")]) == 0
    with (folder / "m.csv").open(encoding="utf-8-sig") as file:
        rows = {row["file"].partition(".")[0]: row for row in csv.DictReader(file)}
    assert {name: row["mark"] for name, row in rows.items()} == {
        "all": "3.5", "erased": "0", "knn": "0", "line": "1", "none": "0",
        "other": "", "torn": "", "photo": "",
    }  # fmt: skip
    assert [rows["all"][x] for x in ("out of", "step 1", "step 2", "step 3")] == [
        "3.5", "1", "0.5", "2",
    ]  # fmt: skip
    assert rows["none"]["step 2 given"] == "'=up"
    assert rows["erased"]["step 3 given"].startswith("The data")
    assert "damaged" in rows["torn"]["fault"]
    assert cli.run(["grade", str(tmp_path / "sheet.lcgui"), str(folder)]) == 2  # it has no answers
    assert cli.run(["grade", str(draft.path), str(folder), "-o", str(folder / "line")]) == 2
    monkeypatch.setattr(grading, "MOST_SECONDS", 0)
    assert "seconds" in finish(grading.grade(LESSON, folder)).hand_ins[0].fault


def test_a_handout_holds_nothing_of_the_answers(tmp_path, work_of):
    steps = json.loads((tmp_path / "sheet.lcgui").read_text())["lesson"]["steps"]
    held = [[x["question"][key] for key in ("answer", "within", "seals")] for x in steps]
    assert held == [[None, 0, []]] * 3


@pytest.mark.parametrize("leave_the_step", [False, True])
def test_the_scrubbers_place_is_saved_and_graded(tmp_path, leave_the_step):
    start = Step(CIRCLES.tuned(degree=2), View(step=0), question=Question("goal", goal=Goal()))
    lesson = Lesson("Sheet", (start, Step(CIRCLES, View())))
    work = Work.opened(finish(project.save(Project.handout(lesson), tmp_path / "sheet.lcgui")))
    assert not finish(grading.mark(start, work.project)).right
    work.steps.current.view = View(step=300)
    check = finish(grading.mark(start, work.project))
    for place in (1, 0, 1) * leave_the_step:
        work.steps.go(place)
    assert work.unsaved == ["your answers"]
    stored = finish(project.save(work.project, tmp_path / "mine.lcgui"))
    (hand_in,) = marked(tmp_path, {"mine.lcgui": stored.path.read_bytes()}, lesson).hand_ins
    assert hand_in.marks == {0: check}
    assert check.right
    again = Work.opened(finish(project.load(stored.path)))
    again.steps.go(0)
    assert (again.steps.current.view.step, again.unsaved) == (300, [])


def test_the_hand_ins_of_format_2_are_marked_also_after_a_choice_is_inserted():
    lesson = finish(project.load(RELEASED / "draft.lcgui")).project.lesson
    number, choice, goal = lesson.steps
    inserted = replace(choice.question, choices=("new", *choice.question.choices), answer=2)
    for steps in (lesson.steps, (number, replace(choice, question=inserted), goal)):
        marks = finish(grading.grade(replace(lesson, steps=steps), RELEASED / "hand-ins"))
        assert rows_of(marks, "student", "mark", "step 1 given", "step 2 given") == [
            ("comma", 1, "3,072", "left"),
            ("full", 3, "3072", "middle"),
        ]
    practice = finish(project.load(RELEASED / "hand-ins" / "full.lcgui")).project
    assert all(finish(grading.mark(step, practice)).right for step in practice.lesson.steps)


def test_a_moodle_zip_gives_a_row_for_each_student_and_a_grading_worksheet(tmp_path, work_of):
    ann = work_of("0.81", "1", student=Student("Ann Lée", "007"))
    marks = marked(tmp_path, {
        "Ann Lee_11_assignsubmission_file/Sheet - Ann.lcgui": ann,
        "Ann Lee_11_assignsubmission_onlinetext/onlinetext.html": b"<p>Hello",
        "Bo Öst_12_assignsubmission_file_mine.zip": zipped({"a/sheet.json": work_of("0.81")}),
        "Cy_13_assignsubmission_file_/scan.pdf": b"%PDF",
        "Di_14_assignsubmission_file/hw.lcgui": ann,
        "__MACOSX/._x": b"",
    })  # fmt: skip
    assert rows_of(marks, "student", "id", "mark") == [
        ("Ann Lée", "007", 1.5), ("Bo Öst", "12", 1), ("Cy", "13", None), ("Ann Lée", "007", 1.5),
    ]  # fmt: skip
    assert ["byte-identical" in x.remarks for x in marks.hand_ins] == [True, False, False, True]
    marks.write(tmp_path / "marks.csv", "Moodle")
    assert list(csv.reader((tmp_path / "marks.csv").read_text("utf-8").splitlines())) == [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        ["Participant 11", "Ann Lee", "1.5", ""],
        ["Participant 12", "Bo Öst", "1", ""],
        ["Participant 14", "Di", "1.5", ""],
    ]


def test_a_canvas_zip_gives_each_students_latest_file_and_a_gradebook(tmp_path, work_of):
    marks = marked(tmp_path, {
        "leeann_11_501_a.lcgui": work_of("0.81", student=Student("Ann", "s1", "2027-01-02T10:00")),
        "leeann_11_502_b.lcgui": work_of("0", student=Student("Ann", "s1", "2027-01-02T09:00")),
        "ostbo_LATE_12_503_my_file_2.lcgui": work_of("0", "1"),
        "by email.lcgui": work_of(student=Student("=Cy", "s3")),
    })  # fmt: skip
    assert "leeann_11_502_b.lcgui" in marks.hand_ins[1].remarks
    marks.write(tmp_path / "marks.csv", "Canvas")
    assert list(csv.reader((tmp_path / "marks.csv").read_text("utf-8").splitlines())) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Sheet"],
        ["Points Possible", "", "", "", "", "3.5"],
        ["'=Cy", "", "s3", "", "", "0"],
        ["leeann", "11", "", "", "", "1"],
        ["ostbo", "12", "", "", "", "0.5"],
    ]
    with pytest.raises(LcguiError, match="by email"):
        marks.write(tmp_path / "marks.csv", "Moodle")


def test_no_student_is_merged_with_another(tmp_path, work_of):
    files = {f"hw_1_{number}_x.lcgui": work_of(str(number)) for number in (101, 102, 103)}
    files |= {f"{name}.lcgui": work_of(student=Student(name, "s1")) for name in ("Ann", "Bo")}
    marks = marked(tmp_path, files)
    assert ["same id" in x.remarks for x in marks.hand_ins] == [True, True, False, False, False]


def test_of_two_files_with_no_time_inside_the_newer_counts(tmp_path, work_of):
    (folder := tmp_path / "in").mkdir()
    for name, answer, modified in (("a", "0.81", 2e9), ("b", "0", 1e9)):
        (folder / name).write_bytes(work_of(answer, student=Student("Ann", "s1")))
        os.utime(folder / name, (modified, modified))
    assert rows_of(finish(grading.grade(LESSON, folder)), "file", "mark") == [("a", 1)]


def test_a_bad_zip_or_member_is_refused_clearly(tmp_path, work_of, monkeypatch):
    content = bytearray(zipped({"a.lcgui": work_of(), "b.lcgui": work_of("0.81")}))
    content[100:110] = bytes(10)
    (path := tmp_path / "in.zip").write_bytes(content)
    broken, whole = finish(grading.grade(LESSON, path)).hand_ins
    assert (broken.fault[:17], whole.fault) == ("It cannot be read", "")
    monkeypatch.setattr(hand_ins, "MOST_BYTES", 100)
    assert "larger" in finish(grading.grade(LESSON, path)).hand_ins[1].fault
    monkeypatch.setattr(hand_ins, "MOST_FILES", 1)
    with pytest.raises(LcguiError, match="over 1 files"):
        finish(grading.grade(LESSON, path))
    path.write_bytes(content[:200])
    with pytest.raises(LcguiError, match="neither a folder nor a ZIP"):
        finish(grading.grade(LESSON, path))


def test_a_step_that_changed_after_handing_out_is_named(tmp_path, work_of):
    files = {"a": work_of("0.81"), "b": work_of(change=lambda x: edits.remove(x, np.arange(3)))}
    assert marked(tmp_path, files).warnings == []
    number, choice, goal = LESSON.steps
    recaptured = replace(goal, document=edits.remove(CIRCLES, np.arange(1)))
    added = replace(number, question=Question("number", 5))
    marks = marked(tmp_path, files, replace(LESSON, steps=(number, added, choice, recaptured)))
    assert [text[:6] for text in marks.warnings] == ["Step 2", "Step 4"]
    assert "Step 4 is not as in your draft." in marks.hand_ins[0].notes


def test_a_file_that_is_handed_in_again_under_another_name_gets_a_note(tmp_path, work_of):
    ann = Student("Ann", "1")
    again = {"a": Student("Anne", "1").after(ann), "b": Student("Bo", "2").after(ann)}
    marks = marked(tmp_path, {name: work_of(student=each) for name, each in again.items()})
    assert [x.remarks for x in marks.hand_ins] == ["", "It was first handed in by Ann (1)."]


def test_the_open_file_gets_a_row_if_it_is_a_hand_in(tmp_path):
    (folder := tmp_path / "in").mkdir()
    work = Project(CIRCLES, lesson=LESSON, place=0, student=Student("Ann", "1"))
    opened = finish(project.save(work, folder / "ann.lcgui"))
    assert rows_of(finish(grading.grade(LESSON, folder, opened)), "student") == [("Ann",)]
