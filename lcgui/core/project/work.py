"""Everything that a window has open.

Whatever the user made is on screen, in a file that they chose, or was discarded after a question
that named it. Until then it is in `Work.recovery`.
"""

from dataclasses import replace
from pathlib import Path

from lcgui.core.base.words import escape_undecodable
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document, Origin
from lcgui.core.document.choices import Choices
from lcgui.core.document.history import History
from lcgui.core.project.contents import Lesson, Project, Stored
from lcgui.core.project.open_steps import OpenStep, OpenSteps
from lcgui.core.project.save_state import SaveState, describe


class Work:
    def __init__(self, project: Project) -> None:
        """Start from a project. Call `given`, `opened` or `recovered`, which record its source."""
        self.save_state, self.steps = SaveState(), OpenSteps(project)
        self.is_bundled = False
        """Whether it began as one of the lessons that come with lcgui."""
        self.kept, self.results, self.looks = project.kept, project.results, dict(project.looks)
        self.choices, self.report = Choices(project.unseen), project.report
        self.album, self.photograph = project.album, project.photograph
        self.other_inputs: dict[str, tuple[Path, ...]] = {}
        """Files in use that no document names, such as photographs, keyed by what uses them."""
        self._aside: dict[Document, OpenStep | None] = dict.fromkeys(project.aside)
        """Work that other data replaced, with the lesson's step that it came from."""
        self._name = project.name or (f"{self.lesson.title} (my copy)" if self.lesson else "")
        self._named_origin = (self.lesson or self.document).origin

    @classmethod
    def new(cls) -> "Work":
        """Open the first example."""
        return cls.given(Project(Document.example(Recipe())))

    @classmethod
    def given(cls, project: Project) -> "Work":
        """Open an example or a bundled lesson."""
        work = cls(project)
        work.save_state.given(work.project)
        work.is_bundled = project.lesson is not None
        return work

    @classmethod
    def opened(cls, stored: Stored, whole: bool = True, relinked: bool = False) -> "Work":
        """Open the user's file. It is not `whole` if they chose to go without some of its data."""
        work = cls(stored.project)
        as_read = replace(work.project, place=stored.project.place)
        work.save_state.opened(replace(stored, project=as_read), whole, relinked)
        if not whole:
            work._name = f"{escape_undecodable(stored.path.stem)} (without some data)"
        return work

    @classmethod
    def recovered(cls, project: Project) -> "Work":
        work = cls(project)
        work.save_state.recovered(replace(work.project, aside=project.aside))
        return work

    @property
    def history(self) -> History:
        return self.steps.current.history

    @property
    def document(self) -> Document:
        return self.history.current

    @property
    def lesson(self) -> Lesson | None:
        return self.steps.lesson

    @property
    def project(self) -> Project:
        """What Save would write."""
        return replace(
            self.steps.project, kept=self.kept, results=self.results, looks=dict(self.looks),
            album=self.album, photograph=self.photograph if self.album else "",
            unseen=dict(self.choices.unseen), report=self.report,
        )  # fmt: skip

    # What is unsaved

    @property
    def target(self) -> Stored | None:
        """The file that Save writes without asking, if there is one."""
        return self.save_state.target(self.project)

    @property
    def name(self) -> str:
        """The name that Save As proposes."""
        if target := self.target:
            return escape_undecodable(target.path.stem)
        if self._name and self._named_origin is (self.lesson or self.document).origin:
            return self._name
        return f"{self.lesson.title} (draft)" if self.lesson else Path(self.document.data.name).stem

    @property
    def unsaved(self) -> list[str]:
        """The work that Save would keep, in words."""
        return self.save_state.unsaved(self.project)

    @property
    def aside(self) -> list[Document]:
        """Unsaved work that other data replaced, the latest last."""
        return [document for document in self._aside if self.save_state.is_work(document)]

    @property
    def recovery(self) -> tuple[Project, list[str]] | None:
        """All that a crash would lose, and a description of each part."""
        names, aside = self.unsaved, self.aside
        everything = names + [describe(document) for document in aside]
        if names:
            return replace(self.project, aside=tuple(aside), name=self.name), everything
        return (Project(aside[-1], aside=tuple(aside[:-1])), everything) if aside else None

    @property
    def inputs(self) -> set[Path]:
        """The data files in use. No output may overwrite one."""
        documents = [*self.project.documents, *self._aside]
        paths = [path for each in documents for path in (each.origin.path, each.test)]
        paths += [result.source for result in self.results]
        return set(filter(None, paths)).union(*self.other_inputs.values())

    # The document

    def record(self, document: Document, amend: bool = False) -> None:
        """Add an undo step or, with `amend`, replace the latest."""
        before = self.document
        self.choices.add_edit(before, document)
        if document.origin is not before.origin:
            self.choices.carry_over(before, document)
        # Weights that were set by hand do not survive every change of model or of columns.
        other_model = document.settings != before.settings or document.data is not before.data
        loses_weights = before.start is not None and document.start is None and other_model
        if document.origin is not before.origin or loses_weights:
            self.turn_to(document)
        elif amend:
            self.history.amend(document)
        else:
            self.history.push(document)

    def turn_to(self, document: Document) -> None:
        """Replace the open document with another. If it has unsaved work, it is set aside."""
        before = self.document
        self.history.push(document, edited=False)
        self._set_aside(before)

    def move_in_history(self, by: int) -> None:
        """Undo with -1, redo with 1."""
        before, edit_chain = self.document, self.history.edit_chain
        self.history.move(by)
        if self.history.edit_chain is not edit_chain:
            self._set_aside(before)

    def restored(self, document: Document) -> Document:
        """Prepare a kept run's document for `record`: an edit of the open data, or other work."""
        if document.data is self.document.data:
            return replace(document, origin=self.document.origin)
        return document.with_new_origin()

    def _set_aside(self, document: Document) -> None:
        in_lesson = self.lesson is not None and self.lesson.has(document)
        if not in_lesson and self.save_state.is_work(document):
            self._aside.setdefault(document, self.steps.current if self.lesson else None)
        self._aside.pop(self.document, None)

    # Changes to the lesson that could lose work

    def step_of(self, document: Document) -> int | None:
        """Return the index of the step that a document in `aside` came from, if there is one."""
        step = self._aside.get(document) if self.lesson else None
        return self.steps.all.index(step) if step in self.steps.all else None

    @property
    def kept_for_next_lesson(self) -> list[object]:
        """The parts of `unsaved` and `aside` that are kept on going to another bundled lesson."""
        return [*(name for name in self.unsaved if name.startswith("step ")), *self.aside]

    def run_on(self, project: Project, to_end: bool) -> "Work":
        """Open another bundled lesson, with the changes to this one's steps set aside."""
        work = Work.given(project)
        aside = (*self.aside, *filter(self.save_state.is_work, self.project.changes.values()))
        work._aside = dict.fromkeys(aside)
        if aside:
            work.save_state.recovered(Project(aside[0], aside=aside))
        work.steps.go(len(work.steps.all) - 1 if to_end else 0)
        return work

    def restart_step(self) -> None:
        """Take back all changes to the step, as one undo step. They are set aside if unsaved."""
        if step := self.steps.step:
            current, fresh = self.steps.current, Origin(step.document.origin.path)
            origin = self.document.origin if current.has_own_data else fresh
            self.turn_to(replace(step.document, origin=origin))
            current.view = step.view
            current.adopt_data()

    def recapture(self) -> None:
        """Replace the step with what is on screen.

        If that has other data, the step's is set aside.
        """
        if step := self.steps.step:
            self.steps.revise_step(document=self.document, view=self.steps.current.view)
            if not self.steps.current.has_own_data:
                self._set_aside(step.document)
            self.steps.current.adopt_data()

    def remove_step(self) -> None:
        """Remove the step with any changes to it. The user has agreed to lose them."""
        if self.lesson and len(self.lesson.steps) > 1:
            self.save_state.discard(self.document)
            self.steps.remove_step()

    @property
    def lost_with_lesson(self) -> list[str]:
        """The unsaved work that closing the lesson would drop."""
        lost, stays = ("step ", "the lesson", "your answers"), f"step {self.steps.place + 1}: "
        return [x for x in self.unsaved if x.startswith(lost) and not x.startswith(stays)]
