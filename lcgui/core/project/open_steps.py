"""The steps of the open lesson, each with its own undo history and view.

With no lesson there is one such step. Editing the lesson's list of steps also happens here.
"""

from dataclasses import dataclass, replace
from typing import Any

from lcgui.core.document import Document
from lcgui.core.document.history import History
from lcgui.core.document.view import View
from lcgui.core.project.contents import Lesson, Project, Step
from lcgui.core.project.goals import Goal
from lcgui.core.project.questions import Question


@dataclass(eq=False)
class OpenStep:
    history: History
    view: View
    own_edit_chain: object = None
    """The `History.edit_chain` of the step's own document, and of what is edited from it."""
    earlier_question: Question | None = None
    """The step's question before its last change. One that was removed can so come back."""

    @classmethod
    def of(cls, step: Step, as_left: Step | None = None) -> "OpenStep":
        """Open a step. `as_left` is the same step with the user's changes."""
        shown = as_left or step
        history = History(shown.document.with_new_origin())
        own_data = _source(shown.document) == _source(step.document)
        return cls(history, shown.view, history.edit_chain if own_data else None)

    @property
    def has_own_data(self) -> bool:
        """Whether it shows the step's data, perhaps edited, and not other data."""
        return self.own_edit_chain is self.history.edit_chain

    def adopt_data(self) -> None:
        """Count the data that it shows as the step's own data from now on."""
        self.own_edit_chain = self.history.edit_chain


class OpenSteps:
    def __init__(self, project: Project) -> None:
        self.lesson, self.place = project.lesson, project.place or 0
        self.answers, self.student = dict(project.answers), project.student
        self.editing = False
        as_left = {**project.others, self.place: Step(project.document, project.view)}
        steps = project.lesson.steps if project.lesson else (as_left[0],)
        self.all = [OpenStep.of(step, as_left.get(place)) for place, step in enumerate(steps)]

    @property
    def current(self) -> OpenStep:
        return self.all[self.place]

    @property
    def step(self) -> Step | None:
        """The open step as it is in the lesson, without the user's changes."""
        return self.lesson.steps[self.place] if self.lesson else None

    @property
    def step_changed(self) -> bool:
        if (step := self.step) is None:
            return False
        shown = self._on_screen
        return step.is_scrubbed(shown.view) or not shown.document.same_as(step.document)

    @property
    def goal(self) -> Goal | None:
        """The goal whose rules the open step must keep. While the lesson is edited, it has none."""
        return self.step.goal if self.step and not self.editing else None

    def refusal(self, document: Document) -> str:
        """Say why the step's goal does not allow a change, or return "" if it does."""
        step, goal = self.step, self.goal
        if step is None or goal is None or not (rule := goal.broken_rule(step.document, document)):
            return ""
        # A rule that is broken already must not stand in the way of mending it.
        return "" if goal.broken_rule(step.document, self._on_screen.document) else rule

    @property
    def project(self) -> Project:
        """The part of a project that the steps hold."""
        others = {at: Step(each.history.current, each.view) for at, each in enumerate(self.all)}
        shown, lesson = others.pop(self.place), self.lesson
        keys = [question.key for question in lesson.questions.values()] if lesson else []
        answers = {key: self.answers[key] for key in keys if self.answers.get(key)}
        return Project(
            shown.document, shown.view, lesson=lesson, place=self.place if lesson else None,
            others=others, answers=answers, student=self.student,
        )  # fmt: skip

    @property
    def _on_screen(self) -> Step:
        return Step(self.current.history.current, self.current.view)

    def go(self, place: int) -> None:
        """Open another step.

        A changed step is shown as it was left; any other has its view reset.
        """
        self.place = place
        if self.step and not self.step_changed:
            self.current.view = self.step.view

    def begin_lesson(self) -> None:
        """Start a lesson whose first step is the window as it is."""
        if self.lesson is None:
            self.lesson = Lesson("New lesson", (self._on_screen,))
            self.current.adopt_data()

    def retitle(self, title: str) -> None:
        if self.lesson:
            self.lesson = replace(self.lesson, title=title)

    def revise_step(self, **changes: Any) -> None:
        """Change some fields of the open `Step`."""
        if self.step:
            self._splice(self.place, 1, replace(self.step, **changes))

    def capture(self) -> None:
        """Add the window as it is now, as a new step after this one."""
        if step := self.step:
            self.all.insert(self.place, OpenStep.of(step))
            self.place += 1
            self._splice(self.place, 0, self._on_screen)
            self.current.adopt_data()

    def remove_step(self) -> None:
        del self.all[self.place]
        self._splice(self.place, 1)
        self.go(min(self.place, len(self.all) - 1))

    def shift_step(self, by: int) -> None:
        """Move this step one place earlier or later."""
        first = min(self.place, self.place + by)
        if self.lesson and 0 <= first < len(self.lesson.steps) - 1:
            pair = slice(first, first + 2)
            self.all[pair] = self.all[pair][::-1]
            self._splice(first, 2, *self.lesson.steps[pair][::-1])
            self.place += by

    def close_lesson(self) -> None:
        """Keep only the open step, as a plain document."""
        self.all, self.place, self.lesson = [self.current], 0, None
        self.student = None
        self.current.view = replace(self.current.view, controls=None)

    def _splice(self, start: int, count: int, *new: Step) -> None:
        assert self.lesson is not None
        steps = self.lesson.steps
        self.lesson = replace(self.lesson, steps=(*steps[:start], *new, *steps[start + count :]))


def _source(document: Document) -> object:
    """Return where a document's data came from: a file, or an example's or bundled set's name."""
    return document.origin.path or document.data.name
