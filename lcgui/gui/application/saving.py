"""The dialogs for saving: where to save, and whether unsaved work may be lost."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.core.document import Document
from lcgui.core.project import SUFFIX, ChangedOnDiskError, Lesson, Project, Student, grading
from lcgui.core.project.save_state import describe
from lcgui.gui.controllers.lessons import Lessons
from lcgui.gui.controllers.projects import Projects
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import ask
from lcgui.gui.widgets.files import choose_target

Callback = Callable[[], object]
MOST_LISTED = 12
_HANDOUT_KINDS = (
    "What is this handout for?\n\n"
    "For marks, it holds nothing of the answers. You mark it with your draft.\n\n"
    "For practice, students can press Check until their answer is right."
)
_SEND_IT = "Now upload this file to your course site, or send it to your lecturer."


def bullet_list(names: Sequence[str]) -> str:
    lines = [name + f" ({count} times)" * (count > 1) for name, count in Counter(names).items()]
    more = [f"and {len(lines) - MOST_LISTED} more"] * (len(lines) > MOST_LISTED)
    return "\n".join(f"  •  {line}" for line in [*lines[:MOST_LISTED], *more])


class Saving:
    def __init__(
        self, window: QWidget, state: State, projects: Projects, writes: Writes, lessons: Lessons
    ) -> None:
        self._window, self._state, self._projects, self._writes = window, state, projects, writes
        self._lessons, self._checking = lessons, state.new_activity()
        lessons.changed.connect(self._checking.cancel)

    def save(self, then: Callback = lambda: None) -> None:
        """Save the project, and then call `then`.

        It first waits for any Save As that is running, since that decides which file to write.
        """
        work = self._state.work

        def write() -> None:
            if work is not self._state.work:
                return
            if (target := work.target) is None:
                self.save_as(then)
                return
            failed = partial(self._on_save_failed, target.path, then)
            self._projects.save(target.path, target.file_stamp, failed)
            self._writes.after(then, SUFFIX)

        self._writes.after(write, SUFFIX)

    def save_as(self, then: Callback = lambda: None) -> None:
        name = self._state.work.name or "project"
        self._choose_target("Save the project", name, partial(self._overwrite, then))

    def save_handout(self) -> None:
        work = self._state.work
        if (lesson := work.lesson) is None:
            return
        changed = sorted({*work.project.changes, *work.project.scrubbed})

        def confirm(goals_met: list[int]) -> None:
            doubts = [
                f"Your changes to step {x + 1} are left out, since they were not captured."
                + " That is right if you only tried the goal." * bool(lesson.steps[x].goal)
                for x in changed
            ]
            doubts += [f"The goal of step {x + 1} is met with no work at all." for x in goals_met]
            go_on = partial(self._choose_handout, lesson)
            if doubts:
                text = f"Is the lesson ready?\n\n{bullet_list(doubts)}"
                ask(self._window, text, {"Hand it out anyway": go_on, "Cancel": None}, safe=True)
            else:
                go_on()

        self._checking.start("Checking the lesson", partial(grading.goals_met, lesson), confirm)

    def _choose_handout(self, lesson: Lesson) -> None:
        def choose(practice: bool = False) -> None:
            write = partial(self._write_handout, lesson, practice)
            name = (lesson.title or "lesson") + " (practice)" * practice
            self._choose_target("Save the handout", name, write)

        if Project.handout(lesson).lesson is lesson:  # it has no answers to leave out
            choose()
        else:
            for_practice = partial(choose, True)
            ask(
                self._window,
                _HANDOUT_KINDS,
                {"For marks": choose, "For practice": for_practice, "Cancel": None},
            )

    def hand_in(self, student: Student) -> None:
        """Save the student's work under their name, in a file that they can upload."""
        work = self._state.work

        def done(path: Path) -> None:
            text = f"Your work is saved as “{path.name}”, in {path.parent}.\n\n{_SEND_IT}"
            ask(self._window, text, {"OK": None})

        def write(path: Path) -> None:
            work.steps.student = student
            self._overwrite(partial(done, path), path)

        title = work.lesson.title if work.lesson else ""
        name = " - ".join(filter(None, (title, student.name, student.id)))
        self._choose_target("Save the file to hand in", name, write)

    def _write_handout(self, lesson: Lesson, practice: bool, path: Path) -> None:
        draft = self._state.work.target
        if lesson.has_answers and draft and files.same(path, draft.path):
            text = f"{path.name} is your draft, and only it has the answers. Choose another name."
            ask(self._window, text, {"OK": None})
            return
        self._projects.save_handout(path, practice)
        if lesson.linked:
            linked = bullet_list([x.name for x in lesson.linked])
            text = f"Give students these files together with {path.name}:\n\n{linked}"
            self._writes.after(partial(ask, self._window, text, {"OK": None}), SUFFIX)

    def before_closing_project(self, then: Callback, discarded: Sequence[object] = ()) -> None:
        """Ask about running jobs and unsaved work, and call `then` once nothing more can be lost.

        `discarded` holds the work that need not be asked about. Each answer calls this again, since
        a job may end while a question is open.
        """
        work, check_again = self._state.work, partial(self.before_closing_project, then, discarded)
        if self._writes.busy():
            self._writes.after(check_again)
            return
        work.save_state.verify()
        answers: dict[str, Callback | None]
        if running := [each for each in self._state.activities if each.pending_work]:

            def stop() -> None:
                for activity in running:
                    activity.cancel()
                check_again()

            text = (
                f"This is still running:\n\n{bullet_list([each.pending_work for each in running])}"
            )
            ask(self._window, text, {"Stop it": stop, "Let it run": None}, safe=True)
        elif names := [name for name in work.unsaved if name not in discarded]:
            discard = partial(self.before_closing_project, then, [*discarded, *names])
            answers = {"Save": partial(self.save, check_again), "Discard": discard, "Cancel": None}
            ask(
                self._window,
                f"Save your work first? Not yet saved:\n\n{bullet_list(names)}",
                answers,
            )
        elif aside := [document for document in work.aside if document not in discarded]:
            answers = {
                "Go back to it": partial(self.restore_set_aside, aside[-1]),
                "Discard": partial(self.before_closing_project, then, [*discarded, *aside]),
                "Cancel": None,
            }
            names = [describe(document) for document in reversed(aside)]
            ask(self._window, f"Earlier work was not saved:\n\n{bullet_list(names)}", answers)
        else:
            then()

    def restore_set_aside(self, document: Document) -> None:
        restore = partial(self._lessons.restore_set_aside, document)
        if self._lessons.must_close_for(document):
            self.before_closing_lesson(restore)
        else:
            restore()

    def close_lesson(self) -> None:
        """Close the lesson, after asking about any work that would be lost."""
        self.before_closing_lesson(self._lessons.close)

    def before_closing_lesson(self, then: Callback) -> None:
        check_again = partial(self.before_closing_lesson, then)
        if self._writes.busy(SUFFIX):
            self._writes.after(check_again, SUFFIX)
            return
        self._state.work.save_state.verify()
        if names := self._state.work.lost_with_lesson:
            save = partial(self.save, check_again)
            answers: dict[str, Callback | None] = {"Save": save, "Discard": then, "Cancel": None}
            ask(self._window, f"Closing the lesson would lose:\n\n{bullet_list(names)}", answers)
        else:
            then()

    def _overwrite(self, then: Callback, path: Path) -> None:
        """Write a file that the user has just chosen."""
        self._projects.save(path, None, partial(self._on_save_failed, path, then))
        self._writes.after(then, SUFFIX)

    def _on_save_failed(self, path: Path, then: Callback, error: LcguiError) -> None:
        answers: dict[str, Callback | None] = {"Save as…": partial(self.save_as, then)}
        if isinstance(error, ChangedOnDiskError):
            answers["Replace it"] = partial(self._overwrite, then, path)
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
