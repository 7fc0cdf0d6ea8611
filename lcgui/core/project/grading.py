"""Marking a student's work against a lesson, for Check and for a class. No saved score is used."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TypeVar

from lcgui.core.base import clock, files, typed_numbers
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.project import hand_ins, reading, schema
from lcgui.core.project.contents import SUFFIX, Lesson, Project, Step, Stored, Student, is_linked
from lcgui.core.project.goals import Mark
from lcgui.core.project.links import MovedDataError, Relink
from lcgui.core.project.marks import HandIn, Marks, is_table_of_marks

T = TypeVar("T")
MOST_SECONDS = 120
"""The time limit for opening a hand-in, and for training each of its goals."""
_MOST_NAMED = 3


def mark(step: Step, work: Project) -> Task[Mark]:
    """Mark the answer to one step's question."""
    question, place = step.question, _place_in(work, step)
    assert question is not None
    if place is None or work.lesson is None:
        return Mark(False, "The step is missing.")
    if question.goal is None:
        return question.mark(work.answers.get(question.key, ""), work.lesson.questions[place])
    theirs = work.as_left(place)
    check = question.goal.reached(step.document, theirs.document, theirs.view)
    try:
        return (yield from _with_time_limit(check))
    except LcguiError as error:
        return Mark(False, str(error))


def _place_in(work: Project, step: Step) -> int | None:
    """Find a step's question in a student's copy of the lesson, where it may be another step."""
    theirs, key = work.lesson.questions if work.lesson else {}, step.question and step.question.key
    return next((place for place, question in theirs.items() if question.key == key), None)


def _was_asked(step: Step, work: Project) -> bool:
    """Whether a student was given this question, in a form from which they could get it right."""
    if (place := _place_in(work, step)) is None or work.lesson is None or step.question is None:
        return False
    if step.question.kind != work.lesson.questions[place].kind:
        return False
    starts = step.document, work.lesson.steps[place].document
    return not step.goal or len({step.goal.broken_rule(step.document, x) for x in starts}) == 1


def left_to_do(work: Project) -> Task[list[str]]:
    """List the questions that a student has not finished. It tells them no more than Check."""
    assert work.lesson is not None
    found = []
    for place, question in work.lesson.questions.items():
        given, problem = work.answers.get(question.key, ""), ""
        if question.goal and question.checkable:
            reached = yield from mark(work.lesson.steps[place], work)
            problem = (
                "" if reached.right else f"The goal is not reached ({reached.given.rstrip('.')})."
            )
        elif question.goal:
            problem = (
                "" if place in work.changes or place in work.scrubbed else "Nothing is changed."
            )
        elif not given.strip():
            problem = "There is no answer."
        elif question.kind == "number":
            try:
                typed_numbers.only_reading(given, f"“{given}”")
            except LcguiError as error:
                problem = str(error)
        found += [f"Step {place + 1}: {problem}"] * bool(problem)
    return found


def goals_met(lesson: Lesson) -> Task[list[int]]:
    """List the steps whose goals an untouched handout meets. Raise if there can be no handout."""
    blank, met = Project.handout(lesson), []
    for place, step in enumerate(lesson.steps):
        if step.goal and (yield from mark(step, blank)).right:
            met.append(place)
    return met


def check_draft(lesson: Lesson | None) -> Lesson:
    """Return the lesson if hand-ins can be marked against it, or else raise an error."""
    if lesson is None or not lesson.questions:
        raise LcguiError("To mark hand-ins, use your draft: a lesson with questions and answers.")
    if not all(question.can_be_marked for question in lesson.questions.values()):
        raise LcguiError(f"“{lesson.title}” is a handout with no answers. Use your own draft.")
    return lesson


def grade(lesson: Lesson, source: Path, draft: Stored | None = None) -> Task[Marks]:
    """Mark a folder or a ZIP of hand-ins. `draft` is the lesson's file, which may be among them."""
    own = lesson.linked
    if draft and draft.project.student is None:  # a hand-in gets its row, even while it is open
        own.append(draft.path)
    by_student: dict[Hashable, list[HandIn]] = defaultdict(list)
    known: reading.KnownData = {}
    with hand_ins.listed(source) as listed:
        for done, outer in enumerate(listed):
            if outer.path and any(_is_within(outer.path, path) for path in own):
                continue
            progress = Progress(done, len(listed), f"Marking {outer.name}")
            for file in hand_ins.unpacked(outer):
                yield progress
                marking = relay(
                    _mark_file(file, source, lesson, known), partial(_restated, progress)
                )
                if hand_in := (yield from marking):
                    by_student[_whose(hand_in)].append(hand_in)
    if not by_student:
        raise LcguiError(f"{source} holds no files to mark.")
    latest = list(map(_latest, by_student.values()))
    latest = _noting(latest, lambda x: x.sha256, "The file is byte-identical to")
    latest = _noting(latest, lambda x: x.student.id.casefold(), "The same id is in")
    points = {place: question.points for place, question in lesson.questions.items()}
    return Marks(lesson.title, points, latest)


def _restated(whole: Progress, _: Progress) -> Progress:
    return whole


def _is_within(path: Path, own: Path) -> bool:
    return any(files.same(each, own) for each in (path, *path.parents))


def _mark_file(
    file: hand_ins.File, source: Path, lesson: Lesson, known: reading.KnownData
) -> Task[HandIn | None]:
    """Mark a file, whatever its name. Return None for a table of marks."""
    account, name = file.account, PurePosixPath(file.name)
    stem = file.name.removesuffix(name.suffix)
    student = Student(account.name, account.number) if account else Student(stem, "")
    marks = {}
    try:
        if is_table_of_marks(content := file.read()):
            return None
        if name.suffix.lower() != SUFFIX and schema.FORMAT.encode() not in content:
            raise LcguiError("It is not an lcgui file.")
        opening = _open(content, file.path or source / name.name, lesson, known)
        work = yield from _with_time_limit(opening)
        if given := work.student:
            student = replace(given, name=given.name or student.name, id=given.id or student.id)
        if all(_place_in(work, lesson.steps[place]) is None for place in lesson.questions):
            raise LcguiError("It is not a copy of this lesson.")
        for place in lesson.questions:
            marks[place] = yield from mark(lesson.steps[place], work)
    except (LcguiError, MemoryError) as error:
        fault = str(error) or "It takes too much memory."
        return HandIn(file.name, student, account, file.modified, fault=fault)
    sha256 = hashlib.sha256(content).hexdigest()
    unasked = tuple(place for place in marks if not _was_asked(lesson.steps[place], work))
    notes = [f"Step {place + 1} is not as in your draft." for place in unasked]
    notes += [f"It was first handed in by {student.first_by}."] * bool(student.first_by)
    return HandIn(
        file.name, student, account, file.modified, marks, sha256, unasked, notes=(*notes,)
    )


def _open(content: bytes, path: Path, lesson: Lesson, known: reading.KnownData) -> Task[Project]:
    """Open a hand-in with the lecturer's data. Any other data that it links to is left out."""
    sets = (step.document.whole_data for step in lesson.steps)
    relinks = {data.fingerprint: Relink(data.path) for data in sets if is_linked(data)}
    while True:
        try:
            return (yield from reading.parse(content, path, relinks, known))
        except MovedDataError as error:
            if error.sha256 in relinks:
                raise
            relinks[error.sha256] = Relink(None)


def _whose(hand_in: HandIn) -> Hashable:
    """Return a value that is equal for the files of one student. A site's account comes first."""
    student = hand_in.student
    given = (student.name.casefold(), student.id.casefold())
    return hand_in.account or (given if student.id else hand_in.file)


def _latest(found: list[HandIn]) -> HandIn:
    """Choose the latest of a student's files that could be marked, and name the others."""
    *others, latest = sorted(found, key=lambda x: (not x.fault, x.student.handed_in, x.modified))
    names = [
        each.file + " (byte-identical)" * (each.sha256 == latest.sha256 != "")
        for each in others
        if not each.fault or each.file.lower().endswith(SUFFIX)
    ]
    notes = [f"Also handed in, but not marked: {_listed(names)}."] * bool(names)
    return replace(latest, notes=(*latest.notes, *notes))


def _noting(rows: list[HandIn], key: Callable[[HandIn], Hashable], words: str) -> list[HandIn]:
    """Give a note to each hand-in that has the same key as another."""
    groups = defaultdict(list)
    for row in rows:
        groups[key(row) or row.file].append(row.file)
    noted = []
    for row in rows:
        others = [name for name in groups[key(row) or row.file] if name != row.file]
        notes = (*row.notes, *[f"{words} {_listed(others)}."] * bool(others))
        noted.append(replace(row, notes=notes))
    return noted


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)


def _with_time_limit(task: Task[T]) -> Task[T]:
    deadline = clock.now() + MOST_SECONDS
    with closing(task):
        try:
            while clock.now() < deadline:
                yield next(task)
        except StopIteration as end:
            return end.value
    raise LcguiError(f"It takes over {MOST_SECONDS} seconds.")
