"""Marking a folder of hand-ins against the lecturer's lesson. No saved score is trusted."""

import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import escape_undecodable
from lcgui.core.project.contents import SUFFIX, Lesson, Project, Step, is_linked
from lcgui.core.project.links import MovedDataError, Relink
from lcgui.core.project.questions import Mark, Question
from lcgui.core.project.reading import load

T = TypeVar("T")
MOST_SECONDS = 120
"""The time limit for opening a hand-in, and for training each of its goals."""


@dataclass(frozen=True)
class HandIn:
    name: str
    marks: dict[int, Mark]
    """The marks, by the step's index in the lecturer's lesson. `why` has the student's answer."""
    fault: str = ""
    """Why it could not be marked."""

    @property
    def total(self) -> int | None:
        return None if self.fault else sum(mark.right for mark in self.marks.values())


@dataclass(frozen=True)
class Marks:
    places: list[int]
    hand_ins: list[HandIn]

    def table(self) -> tuple[list[str], list[list[Any]]]:
        steps = [f"step {place + 1}" for place in self.places]
        header = ["file", "mark", "out of", *steps, *(f"{step} given" for step in steps), "fault"]
        rows: list[list[Any]] = []
        for each in self.hand_ins:
            marks = [each.marks.get(place) for place in self.places]
            points = [mark and int(mark.right) for mark in marks]
            given = [mark and mark.why for mark in marks]
            rows.append([each.name, each.total, len(self.places), *points, *given, each.fault])
        return header, rows


def hand_ins(folder: Path, lesson: Path) -> list[Path]:
    """List the projects in a folder and its subfolders, except the lesson itself."""
    if not folder.is_dir():
        raise LcguiError(f"{folder} is not a folder.")
    found = [
        path
        for path in sorted(folder.rglob("[!.]*"))
        if path.suffix.lower() == SUFFIX and path.is_file() and not files.same(path, lesson)
    ]
    if not found:
        raise LcguiError(f"{folder} holds no {SUFFIX} files to mark.")
    return found


def grade(lesson_path: Path, folder: Path) -> Task[Marks]:
    lesson = (yield from load(lesson_path)).project.lesson
    asked = {at: step for at, step in enumerate(lesson.steps if lesson else ()) if step.question}
    if lesson is None or not asked:
        raise LcguiError(f"{lesson_path.name} is not a lesson with questions.")
    if not all(step.question and step.question.can_be_marked for step in asked.values()):
        raise LcguiError(f"{lesson_path.name} is a handout with no answers. Give your own draft.")
    paths, marked = hand_ins(folder, lesson_path), []
    for done, path in enumerate(paths):
        name = escape_undecodable(path.relative_to(folder).as_posix())
        progress = Progress(done, len(paths), f"Marking {name}")
        try:
            work = yield from _with_time_limit(_open_hand_in(path, lesson), progress)
            marked.append(HandIn(name, (yield from _marks(asked, work, progress))))
        except (LcguiError, MemoryError) as error:
            marked.append(HandIn(name, {}, str(error) or "It takes too much memory."))
    return Marks(list(asked), marked)


def _open_hand_in(path: Path, lesson: Lesson) -> Task[Project]:
    """Open a hand-in with the lecturer's data. Any other data that it links to is left out."""
    sets = (step.document.data for step in lesson.steps)
    relinks = {data.fingerprint: Relink(data.path) for data in sets if is_linked(data)}
    while True:
        try:
            return (yield from load(path, relinks)).project
        except MovedDataError as error:
            if error.sha256 in relinks:
                raise
            relinks[error.sha256] = Relink(None)


def _marks(asked: dict[int, Step], work: Project, progress: Progress) -> Task[dict[int, Mark]]:
    steps = work.lesson.steps if work.lesson else ()
    places = {step.question.key: at for at, step in enumerate(steps) if step.question}
    questions: dict[int, Question] = {at: x.question for at, x in asked.items() if x.question}
    if not any(question.key in places for question in questions.values()):
        raise LcguiError("It is not a copy of this lesson.")
    their_steps = {
        **dict(enumerate(steps)),
        **work.others,
        work.place or 0: Step(work.document, work.view),
    }
    marks = {}
    for at, question in questions.items():
        if question.goal is None:
            given = work.answers.get(question.key, "")
            mark = question.mark(given)
            marks[at] = Mark(mark.right, question.given_text(given) or mark.why)
        elif question.key not in places:
            marks[at] = Mark(False, "The step is missing.")
        else:
            theirs = their_steps[places[question.key]]
            check = question.goal.reached(asked[at].document, theirs.document, theirs.view.step)
            try:
                marks[at] = yield from _with_time_limit(check, progress)
            except LcguiError as error:
                marks[at] = Mark(False, str(error))
    return marks


def _with_time_limit(task: Task[T], progress: Progress) -> Task[T]:
    deadline = time.monotonic() + MOST_SECONDS
    with closing(task):
        try:
            while time.monotonic() < deadline:
                next(task)
                yield progress
        except StopIteration as end:
            return end.value
    raise LcguiError(f"It takes over {MOST_SECONDS} seconds.")
