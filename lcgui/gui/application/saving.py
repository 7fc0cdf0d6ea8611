"""The conversations about saving: where to, and whether work may be lost."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.document import Document
from lcgui.core.project import SUFFIX, ChangedOnDiskError
from lcgui.core.project.save_state import describe
from lcgui.gui.controllers.lessons import Lessons
from lcgui.gui.controllers.projects import Projects
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import ask
from lcgui.gui.widgets.files import choose_target

Then = Callable[[], object]
MOST_NAMED = 12


def listed(names: Sequence[str]) -> str:
    lines = [name + f" ({count} times)" * (count > 1) for name, count in Counter(names).items()]
    more = [f"and {len(lines) - MOST_NAMED} more"] * (len(lines) > MOST_NAMED)
    return "\n".join(f"  •  {line}" for line in [*lines[:MOST_NAMED], *more])


class Saving:
    def __init__(
        self, window: QWidget, state: State, projects: Projects, writes: Writes, lessons: Lessons
    ) -> None:
        self._window, self._state, self._projects, self._writes = window, state, projects, writes
        self._lessons = lessons

    def save(self, then: Then = lambda: None) -> None:
        """A Save As that is under way decides which file this writes, so it is waited for."""
        work = self._state.work

        def write() -> None:
            if work is not self._state.work:
                return
            if (target := work.target) is None:
                self.save_as(then)
                return
            refused = partial(self._refused, target.path, then)
            self._projects.save(target.path, target.edition, refused)
            self._writes.after(then, SUFFIX)

        self._writes.after(write, SUFFIX)

    def save_as(self, then: Then = lambda: None) -> None:
        name = self._state.work.name or "project"
        self._choose_target("Save the project", name, partial(self._replace, then))

    def save_handout(self) -> None:
        work = self._state.work
        if work.lesson is None:
            return
        name = work.lesson.title or "lesson"
        choose = partial(self._choose_target, "Save the handout", name, self._hand_out)
        if changed := [f"step {place + 1}" for place in work.project.changes]:
            text = f"Changes to these steps were not captured:\n\n{listed(changed)}"
            ask(self._window, text, {"Save without them": choose, "Cancel": None}, safe=True)
        else:
            choose()

    def _hand_out(self, path: Path) -> None:
        lesson = self._state.work.lesson
        self._projects.save_handout(path)
        if lesson and lesson.linked:
            text = (
                f"Hand these out beside {path.name}:\n\n{listed([x.name for x in lesson.linked])}"
            )
            self._writes.after(partial(ask, self._window, text, {"OK": None}), SUFFIX)

    def settle(self, then: Then, forgone: Sequence[object] = ()) -> None:
        """Go on once nothing can be lost but what the user has been asked about, `forgone`.

        Each answer leads back here, since a job may end while a question is open.
        """
        work, again = self._state.work, partial(self.settle, then, forgone)
        if self._writes.busy():
            self._writes.after(again)
            return
        work.save_state.verify()
        answers: dict[str, Then | None]
        if running := [each for each in self._state.activities if each.awaited]:

            def stop() -> None:
                for activity in running:
                    activity.cancel()
                again()

            text = f"This is still running:\n\n{listed([each.awaited for each in running])}"
            ask(self._window, text, {"Stop it": stop, "Let it run": None}, safe=True)
        elif names := [name for name in work.unsaved if name not in forgone]:
            discard = partial(self.settle, then, [*forgone, *names])
            answers = {"Save": partial(self.save, again), "Discard": discard, "Cancel": None}
            ask(self._window, f"Save your work first? Not yet saved:\n\n{listed(names)}", answers)
        elif aside := [document for document in work.aside if document not in forgone]:
            answers = {
                "Go back to it": partial(self.bring_back, aside[-1]),
                "Discard": partial(self.settle, then, [*forgone, *aside]),
                "Cancel": None,
            }
            names = [describe(document) for document in reversed(aside)]
            ask(self._window, f"Earlier work was not saved:\n\n{listed(names)}", answers)
        else:
            then()

    def bring_back(self, document: Document) -> None:
        bring = partial(self._lessons.bring_back, document)
        if self._lessons.must_close_for(document):
            self.before_closing_lesson(bring)
        else:
            bring()

    def close_lesson(self) -> None:
        """Close the lesson, after asking about any work that would be lost."""
        self.before_closing_lesson(self._lessons.close)

    def before_closing_lesson(self, then: Then) -> None:
        again = partial(self.before_closing_lesson, then)
        if self._writes.busy(SUFFIX):
            self._writes.after(again, SUFFIX)
            return
        self._state.work.save_state.verify()
        if names := self._state.work.lost_with_lesson:
            save = partial(self.save, again)
            answers: dict[str, Then | None] = {"Save": save, "Discard": then, "Cancel": None}
            ask(self._window, f"Closing the lesson would lose:\n\n{listed(names)}", answers)
        else:
            then()

    def _replace(self, then: Then, path: Path) -> None:
        """Write a file that the user has just chosen."""
        self._projects.save(path, None, partial(self._refused, path, then))
        self._writes.after(then, SUFFIX)

    def _refused(self, path: Path, then: Then, error: LcguiError) -> None:
        answers: dict[str, Then | None] = {"Save as…": partial(self.save_as, then)}
        if isinstance(error, ChangedOnDiskError):
            answers["Replace it"] = partial(self._replace, then, path)
        ask(self._window, f"{error} Your work is not saved yet.", answers | {"Cancel": None})

    def _choose_target(self, title: str, name: str, save: Callable[[Path], object]) -> None:
        def chosen(path: Path) -> None:
            target = path if path.suffix.lower() == SUFFIX else path.with_name(path.name + SUFFIX)
            if target != path and target.exists():
                answers = {"Replace it": partial(save, target), "Cancel": None}
                ask(self._window, f"{target.name} already exists.", answers, safe=True)
            else:
                save(target)

        choose_target(self._window, title, name, {SUFFIX[1:]: "lcgui project or lesson"}, chosen)
