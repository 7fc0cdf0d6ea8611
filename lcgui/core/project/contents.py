"""What a project holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.files import FileStamp
from lcgui.core.comparing.kept import KeptRun
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document
from lcgui.core.document.view import View
from lcgui.core.project.goals import Goal
from lcgui.core.project.questions import Question
from lcgui.core.project.report_draft import ReportDraft
from lcgui.core.results.declaration import Result

SUFFIX = ".lcgui"
MOST_HELD_VALUES = 300_000
"""The size of the largest table that is saved inside the project, with no need for its file."""


def is_linked(data: Dataset) -> bool:
    """Whether a project saves only the data's path, and not its samples."""
    return data.path is not None and (data.images is not None or data.X.size > MOST_HELD_VALUES)


@dataclass(frozen=True, eq=False)
class Step:
    """One step of a lesson: it sets up the window, says something, and asks for one action."""

    document: Document
    view: View
    say: str = ""
    ask: str = ""
    question: Question | None = None

    @property
    def goal(self) -> Goal | None:
        return self.question.goal if self.question else None

    def is_scrubbed(self, view: View) -> bool:
        """Whether a view has another iteration than the step's, and a goal scores that one."""
        moved = (view.step, view.batch or 0) != (self.view.step, self.view.batch or 0)
        return moved and self.goal is not None


@dataclass(frozen=True)
class Student:
    name: str
    id: str
    handed_in: str = ""
    """When they pressed Hand in, in UTC and ISO 8601."""
    first_by: str = ""
    """Another student who had handed in this same file before, if there is one."""

    def after(self, earlier: "Student | None") -> "Student":
        """Record whose file this was. A corrected name, or a corrected id, is no other student."""
        if earlier is None:
            return self
        is_other = earlier.name != self.name and earlier.id != self.id
        return replace(
            self, first_by=earlier.first_by or f"{earlier.name} ({earlier.id})" * is_other
        )


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    steps: tuple[Step, ...]
    origin: object = field(default_factory=object, compare=False)
    """A token that is shared by every edited version of one lesson."""

    @property
    def questions(self) -> dict[int, Question]:
        """The questions, by their step's index."""
        return {place: step.question for place, step in enumerate(self.steps) if step.question}

    @property
    def has_answers(self) -> bool:
        """Whether it is a lecturer's draft, from which anyone could read the answers."""
        return any(question.answer is not None for question in self.questions.values())

    @property
    def linked(self) -> list[Path]:
        """The files and folders that must be handed out with it."""
        documents = [step.document for step in self.steps]
        datasets = [each.whole_data for each in documents]
        paths = [data.path for data in datasets if is_linked(data)]
        return list(dict.fromkeys(filter(None, [*paths, *(each.test for each in documents)])))

    def has(self, document: Document) -> bool:
        return any(document.same_as(step.document) for step in self.steps)


@dataclass(frozen=True, eq=False)
class Project:
    document: Document
    view: View = field(default_factory=View)
    kept: tuple[KeptRun, ...] = ()
    results: tuple[Result, ...] = ()
    looks: Mapping[str, int] = field(default_factory=dict)
    """How often each test set was scored, by its `test_sets.look_key`."""
    lesson: Lesson | None = None
    place: int | None = None
    """The step that `document` belongs to. None in a handout, which is only its lesson."""
    others: Mapping[int, Step] = field(default_factory=dict)
    """The lesson's other steps, as the user left them."""
    aside: tuple[Document, ...] = ()
    """Unsaved work that was replaced by other data. Only a recovery copy has any."""
    name: str = ""
    """The name that Save would have proposed. Only a recovery copy has one."""
    answers: Mapping[str, str] = field(default_factory=dict)
    """The user's answers, by `Question.key`."""
    album: Path | None = None
    """The photograph, or the folder of them, that Detect has open."""
    photograph: str = ""
    """The name of the photograph that is shown."""
    unseen: Mapping[str, np.ndarray | None] = field(default_factory=dict)
    """The rows that no choice of settings has seen: see `Choices.unseen`."""
    report: ReportDraft = field(default_factory=ReportDraft)
    student: Student | None = None
    """Who handed it in."""

    @classmethod
    def handout(cls, lesson: Lesson, practice: bool = False) -> "Project":
        """Make a project of only a lesson's steps, with none of the lecturer's other work.

        It holds nothing of the answers, unless it is for `practice`.
        """
        for number, step in enumerate(lesson.steps, 1):
            if not step.document.portable:
                raise LcguiError(
                    f"Step {number} uses your own model. Students could not open it, because a "
                    "handout holds no code. Choose another model, and capture the step again."
                )
        asked = {at: each.handed_out(practice) for at, each in lesson.questions.items()}
        if asked != lesson.questions:
            steps = (replace(step, question=asked.get(at)) for at, step in enumerate(lesson.steps))
            lesson = replace(lesson, steps=tuple(steps))
        return cls(lesson.steps[0].document, lesson.steps[0].view, lesson=lesson)

    @property
    def is_handout(self) -> bool:
        return self.lesson is not None and self.place is None

    @property
    def open(self) -> dict[int, Document]:
        """The open documents, by step."""
        others = {place: step.document for place, step in self.others.items()}
        return dict(sorted({**others, self.place or 0: self.document}.items()))

    @property
    def changes(self) -> dict[int, Document]:
        """The open documents that differ from their step of the lesson. With no lesson, all."""
        steps = self.lesson.steps if self.lesson else None
        return {
            place: document
            for place, document in self.open.items()
            if steps is None or not document.same_as(steps[place].document)
        }

    def as_left(self, place: int) -> Step:
        """Return a step of the lesson, with the user's changes to its document and its view."""
        assert self.lesson is not None
        if place == (self.place or 0):
            return Step(self.document, self.view)
        return self.others.get(place) or self.lesson.steps[place]

    @property
    def scrubbed(self) -> dict[int, tuple[int | None, int]]:
        """The iteration and the batch that the user chose for each goal, by its step's index."""
        steps = dict(enumerate(self.lesson.steps if self.lesson else ()))
        views = {place: self.as_left(place).view for place in steps}
        return {at: (x.step, x.batch or 0) for at, x in views.items() if steps[at].is_scrubbed(x)}

    @property
    def documents(self) -> list[Document]:
        """Every document: those that are open, of kept runs, of the lesson, and set aside."""
        steps = self.lesson.steps if self.lesson else ()
        stored = [run.document for run in self.kept] + [step.document for step in steps]
        every = [*self.open.values(), *stored, *self.aside]
        return every + [each.before_learning for each in every if each.before_learning]


@dataclass(frozen=True, eq=False)
class Stored:
    """A project as it was read from a file, or written to one."""

    project: Project
    path: Path
    file_stamp: FileStamp | None
