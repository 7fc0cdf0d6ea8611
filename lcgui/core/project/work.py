"""Everything that a window has open, and every way in which that can change.

The promise: whatever the user made is on screen, in a file that they chose, or was discarded after
a question that named it. Until then it is in `recovery`.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lcgui.core.base.words import legible
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document, Origin
from lcgui.core.document.history import History
from lcgui.core.document.view import View
from lcgui.core.project.contents import Lesson, Project, Step, Stored
from lcgui.core.project.save_state import SaveState, describe


@dataclass(eq=False)
class _OpenStep:
    """One for each step of a lesson, or just the one."""

    history: History
    view: View
    line: object = None
    """The `History.line` of the step's own document and of what is edited from it."""


class Work:
    def __init__(self, project: Project) -> None:
        """Use `given`, `opened` or `recovered`, which say where the project is safe."""
        self.ledger = SaveState()
        self.is_bundled = False
        """Whether it began as one of the lessons that come with lcgui."""
        self.kept, self.outcomes, self.looks = project.kept, project.outcomes, dict(project.looks)
        self.lesson, self.place = project.lesson, project.place or 0
        self.answers = dict(project.answers)
        self.applying: Path | None = None
        """The file or folder that is being predicted."""
        self.photographs: tuple[Path, ...] = ()
        """What Detect has open."""
        self.album, self.photograph = project.album, project.photograph
        self._aside = list(project.aside)
        self._taken_from: dict[Document, _OpenStep] = {}
        """For what was set aside during the lesson, its step."""
        self._name = f"{project.lesson.title} (my copy)" if project.lesson else ""
        self._name = project.name or self._name
        left = {**project.others, self.place: Step(project.document, project.view)}
        steps = project.lesson.steps if project.lesson else (left[0],)
        self._desks = [_desk(step, left.get(place)) for place, step in enumerate(steps)]
        self._named = self.lesson.origin if self.lesson else self.document.origin

    @classmethod
    def new(cls) -> "Work":
        """What the window opens on."""
        return cls.given(Project(Document.example(Recipe())))

    @classmethod
    def given(cls, project: Project) -> "Work":
        """An example or a bundled lesson."""
        work = cls(project)
        work.ledger.given(work.project)
        work.is_bundled = project.lesson is not None
        return work

    @classmethod
    def opened(cls, stored: Stored, whole: bool = True, relinked: bool = False) -> "Work":
        """A file of the user's. It is not `whole` if they chose to go without some of its data."""
        work = cls(stored.project)
        as_read = replace(work.project, place=stored.project.place)
        work.ledger.opened(replace(stored, project=as_read), whole, relinked)
        if not whole:
            work._name = f"{legible(stored.path.stem)} (without some data)"
        return work

    @classmethod
    def recovered(cls, project: Project) -> "Work":
        work = cls(project)
        work.ledger.recovered(replace(work.project, aside=project.aside))
        return work

    @property
    def history(self) -> History:
        return self._desks[self.place].history

    @property
    def document(self) -> Document:
        return self.history.current

    @property
    def view(self) -> View:
        return self._desks[self.place].view

    @view.setter
    def view(self, view: View) -> None:
        self._desks[self.place].view = view

    @property
    def project(self) -> Project:
        """What Save would write."""
        others = {
            place: Step(desk.history.current, desk.view)
            for place, desk in enumerate(self._desks)
            if place != self.place
        }
        return Project(
            self.document, self.view, self.kept, self.outcomes, dict(self.looks), self.lesson,
            self.place if self.lesson else None, others, answers=self._given_answers,
            album=self.album, photograph=self.photograph if self.album else "",
        )  # fmt: skip

    # What is unsaved

    @property
    def target(self) -> Stored | None:
        """The file that Save writes without asking, if there is one."""
        return self.ledger.target(self.project)

    @property
    def name(self) -> str:
        """What Save As proposes."""
        if target := self.target:
            return legible(target.path.stem)
        if self._name and self._named is (self.lesson or self.document).origin:
            return self._name
        return f"{self.lesson.title} (draft)" if self.lesson else Path(self.document.data.name).stem

    @property
    def unsaved(self) -> list[str]:
        """In words, the work that Save would keep."""
        return self.ledger.unsaved(self.project)

    @property
    def aside(self) -> list[Document]:
        """Unsaved work that other data took the place of, the latest last."""
        return [document for document in self._aside if self.ledger.is_work(document)]

    @property
    def recovery(self) -> tuple[Project, list[str]] | None:
        """All that a crash would lose, and the same in words."""
        names, aside = self.unsaved, self.aside
        everything = names + [describe(document) for document in aside]
        if names:
            return replace(self.project, aside=tuple(aside), name=self.name), everything
        return (Project(aside[-1], aside=tuple(aside[:-1])), everything) if aside else None

    @property
    def inputs(self) -> set[Path]:
        """The data files in use, which nothing may be written over."""
        documents = [*self.project.documents, *self._aside]
        paths = [path for each in documents for path in (each.origin.path, each.test)]
        paths += self.photographs
        return set(filter(None, [*paths, self.applying, *(x.source for x in self.outcomes)]))

    # The document

    def record(self, document: Document, amend: bool = False) -> None:
        """Make an undo step or, with `amend`, go on with the latest."""
        before = self.document
        # Weights that were set by hand do not survive every change of model.
        unset = before.start is not None and document.start is None
        if document.origin is not before.origin or (unset and document.settings != before.settings):
            self.turn_to(document)
        elif amend:
            self.history.amend(document)
        else:
            self.history.push(document)

    def turn_to(self, document: Document) -> None:
        """Put a document in the place of the open one, which is set aside if it is work."""
        before = self.document
        self.history.push(document, edited=False)
        self._displace(before)

    def travel(self, by: int) -> None:
        """Undo with -1, redo with 1."""
        before, line = self.document, self.history.line
        self.history.move(by)
        if self.history.line is not line:
            self._displace(before)

    def restored(self, document: Document) -> Document:
        """A kept run's document, to `record`: an edit of the open data, or else other work."""
        if document.data is self.document.data:
            return replace(document, origin=self.document.origin)
        return document.afresh()

    def _displace(self, document: Document) -> None:
        in_lesson = self.lesson is not None and self.lesson.has(document)
        if not in_lesson and document not in self._aside and self.ledger.is_work(document):
            self._aside.append(document)
            if self.lesson:
                self._taken_from[document] = self._desks[self.place]
        self._aside = [each for each in self._aside if each is not self.document]

    def step_of(self, document: Document) -> int | None:
        """The place of the step from which some of `aside` came, if it came from one."""
        desk = self._taken_from.get(document) if self.lesson else None
        return self._desks.index(desk) if desk in self._desks else None

    # The lesson

    @property
    def carried_on(self) -> list[object]:
        """Those of `unsaved` and `aside` that `run_on` keeps, so that no question stops a talk."""
        return [*(name for name in self.unsaved if name.startswith("step ")), *self.aside]

    def run_on(self, project: Project, to_end: bool) -> "Work":
        """Another bundled lesson, with the changes to this one's steps set aside."""
        work = Work.given(project)
        work._aside = [*self.aside, *filter(self.ledger.is_work, self.project.changes.values())]
        if work._aside:
            work.ledger.recovered(Project(work._aside[0], aside=tuple(work._aside)))
        work.go(len(work._desks) - 1 if to_end else 0)
        return work

    @property
    def step(self) -> Step | None:
        return self.lesson.steps[self.place] if self.lesson else None

    @property
    def step_changed(self) -> bool:
        return self.step is not None and not self.document.same_as(self.step.document)

    @property
    def _given_answers(self) -> dict[str, str]:
        """Those to questions that are still there."""
        steps = self.lesson.steps if self.lesson else ()
        keys = (step.question.key for step in steps if step.question)
        return {key: self.answers[key] for key in keys if self.answers.get(key)}

    def go(self, place: int) -> None:
        """A step that was changed is as it was left. Any other sets the window up anew."""
        self.place = place
        if self.step and not self.step_changed:
            self.view = self.step.view

    def restart_step(self) -> None:
        """Take back all changes to the step, as one undo step. They are set aside if unsaved."""
        if step := self.step:
            origin = (
                self.document.origin if self._on_steps_line else Origin(step.document.origin.path)
            )
            self.turn_to(replace(step.document, origin=origin))
            self._desks[self.place].line, self.view = self.history.line, step.view

    @property
    def _on_steps_line(self) -> bool:
        return self._desks[self.place].line is self.history.line

    def begin_lesson(self) -> None:
        """Its first step is the window as it is."""
        if self.lesson is None:
            self.lesson = Lesson("New lesson", (Step(self.document, self.view),))
            self._desks[0].line = self.history.line

    def retitle(self, title: str) -> None:
        if self.lesson:
            self.lesson = replace(self.lesson, title=title)

    def revise_step(self, **changes: Any) -> None:
        """By the names in `Step`."""
        if self.step:
            self._splice(self.place, 1, replace(self.step, **changes))

    def capture(self) -> None:
        """Add the window as it is now, as a new step after this one."""
        if step := self.step:
            self._desks.insert(self.place, _desk(step))
            self.place += 1
            self._splice(self.place, 0, Step(self.document, self.view))
            self._desks[self.place].line = self.history.line

    def recapture(self) -> None:
        """Replace the step with the window. If that has other data, the step's is set aside."""
        if step := self.step:
            self.revise_step(document=self.document, view=self.view)
            if not self._on_steps_line:
                self._displace(step.document)
            self._desks[self.place].line = self.history.line

    def remove_step(self) -> None:
        """After a question: the step goes, with any changes to it."""
        if self.lesson and len(self.lesson.steps) > 1:
            self.ledger.let_go(self.document)
            del self._desks[self.place]
            self._splice(self.place, 1)
            self.go(min(self.place, len(self._desks) - 1))

    def shift_step(self, by: int) -> None:
        """Move this step one place earlier or later."""
        first = min(self.place, self.place + by)
        if self.lesson and 0 <= first < len(self.lesson.steps) - 1:
            pair = slice(first, first + 2)
            self._desks[pair] = self._desks[pair][::-1]
            self._splice(first, 2, *self.lesson.steps[pair][::-1])
            self.place += by

    @property
    def lost_with_lesson(self) -> list[str]:
        """The unsaved work that `close_lesson` drops."""
        mine = f"step {self.place + 1}: "
        names = (
            name
            for name in self.unsaved
            if name.startswith(("step ", "the lesson", "your answers"))
        )
        return [name for name in names if not name.startswith(mine)]

    def close_lesson(self) -> None:
        """After a question: only the open step stays, as a plain document."""
        self._desks, self.place, self.lesson = [self._desks[self.place]], 0, None
        self.view = replace(self.view, controls=None)

    def _splice(self, start: int, count: int, *new: Step) -> None:
        assert self.lesson is not None
        steps = self.lesson.steps
        self.lesson = replace(self.lesson, steps=(*steps[:start], *new, *steps[start + count :]))


def _desk(step: Step, left: Step | None = None) -> _OpenStep:
    """`left` is the step as the user left it."""
    shown = left or step
    history = History(shown.document.afresh())
    edited = shown.document.data.name == step.document.data.name
    return _OpenStep(history, shown.view, history.line if edited else None)
