"""What the window is working on. Views read it, call its methods, and listen to its signals."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from lcgui.core.comparing.kept import KeptRun
from lcgui.core.document import Document, panels
from lcgui.core.document.history import History
from lcgui.core.document.view import Panel, Tool, View
from lcgui.core.project.report_draft import ReportDraft
from lcgui.core.project.work import Work
from lcgui.core.results.declaration import Request, Result, with_result
from lcgui.gui.controllers.jobs import Activity


class State(QObject):
    changed = Signal(object)
    """Sent when the document has changed, with the previous document."""
    data_replaced = Signal()
    """Sent just before `changed` when other data has replaced the old. Cancel jobs on the old."""
    view_changed = Signal(object)
    """Sent when the view has changed, with the previous view."""
    project_closing = Signal()
    """Sent just before another project replaces the open one."""
    project_opened = Signal()
    kept_changed = Signal()
    results_changed = Signal()
    report_changed = Signal()
    class_picked = Signal()
    gesture_ended = Signal()
    presenting_changed = Signal()
    status_message = Signal(str)
    """Sent with a message for the status bar to show briefly."""
    refused = Signal(str)
    """Sent with the reason when a step's goal does not let other data open."""
    activity_changed = Signal()

    def __init__(self, work: Work, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.work = work
        self.activities: list[Activity] = []
        """The long jobs that are running."""
        self.presenting = False
        self.in_gesture = False
        self.undo_step_count = 0
        """The number of undo steps made, undone or redone. It does not grow within a gesture."""
        self._gesture_has_step = False

    @property
    def document(self) -> Document:
        return self.work.document

    @property
    def view(self) -> View:
        return self.work.steps.current.view

    @property
    def panel(self) -> Panel:
        """Explore's open panel: the view's, or the curves for as long as that does not apply."""
        return self.view.panel if self.view.panel in panels.applicable(self.document) else "curves"

    @property
    def history(self) -> History:
        return self.work.history

    @property
    def kept(self) -> tuple[KeptRun, ...]:
        return self.work.kept

    def set_gesture_active(self, active: bool) -> None:
        """Begin or end a gesture, such as a drag. All of its edits make one undo step."""
        ended = self.in_gesture and not active
        self.in_gesture, self._gesture_has_step = active, False
        if ended:
            self.gesture_ended.emit()

    def edit(self, document: Document) -> None:
        """Change the settings, the split, or some points."""
        before = self.document
        if refusal := self.work.steps.refusal(document):
            self.status_message.emit(f"The goal does not allow this. {refusal}")
        elif document is not before:
            self._record(document)
            # Show the end of the new run, unless the user is setting its starting weights.
            step = self.view.step if document.start is before.start else 0
            searching = document.search != before.search
            same_rows = document.data.samples == before.data.samples
            old_view = self.view
            self.work.steps.current.view = replace(
                old_view,
                batch=old_view.batch and 0,
                step=step if document.start is not None or searching else None,
                sample=old_view.sample if same_rows else None,
            )
            self.changed.emit(before)  # first, so that no view sees a run of another model
            if self.view != old_view:
                self.view_changed.emit(old_view)

    def set_settings(self, **changes: Any) -> None:
        """Change settings, by their names in `Settings`."""
        self.edit(self.document.tuned(**changes))

    def allows(self, **changes: Any) -> bool:
        """Whether the step's goal, if there is one, allows these changes of settings."""
        steps = self.work.steps
        return steps.goal is None or not steps.refusal(self.document.tuned(**changes))

    def open(self, document: Document, view: View | None = None) -> None:
        """Open other data, as one undo step."""
        before = self.document
        if refusal := self.work.steps.refusal(document):
            self.refused.emit(f"This step has a goal. {refusal} To do more, close the lesson.")
            return
        self._record(document)
        self._announce_new_data(before, self.view, view or self._view_for_new_data())

    def restore(self, document: Document) -> None:
        """Go back to a kept run's document."""
        same_data = document.data is self.document.data
        (self.edit if same_data else self.open)(self.work.restored(document))

    def restore_set_aside(self, document: Document) -> None:
        """Go back to work that was set aside."""
        view = replace(self._view_for_new_data(), workspace="explore")
        self.change_work(partial(self.work.turn_to, document), view)

    def begin(self, work: Work) -> None:
        """Open another project, with a new undo history."""
        self.project_closing.emit()
        self.change_work(partial(setattr, self, "work", work))
        for signal in (self.kept_changed, self.results_changed, self.project_opened):
            signal.emit()

    def change_work(self, change: Callable[[], object], view: View | None = None) -> None:
        """Call a function that changes the open document of `work`, and send the signals."""
        before, old_view = self.document, self.view
        self.set_gesture_active(False)
        change()
        self.undo_step_count += 1
        self._announce_new_data(before, old_view, view or self.view)

    def undo(self) -> None:
        self._move_in_history(-1)

    def redo(self) -> None:
        self._move_in_history(1)

    def set_view(self, **changes: Any) -> None:
        """Change the view, by the names in `View`."""
        before = self.view
        self.work.steps.current.view = replace(before, **changes)
        if self.view != before:
            self.view_changed.emit(before)

    @property
    def limits_controls(self) -> bool:
        """Whether a lesson's step is being presented with only some of the controls."""
        return self.presenting and self.view.controls is not None

    def shows_control(self, control: str) -> bool:
        if (goal := self.work.steps.goal) and control in goal.fixed_controls:
            return False
        return not self.limits_controls or control in (self.view.controls or ())

    @property
    def points_are_fixed(self) -> bool:
        return (goal := self.work.steps.goal) is not None and not goal.any_points

    @property
    def tool(self) -> Tool:
        """The view's tool, or Move for as long as a goal does not allow that."""
        return "move" if self.points_are_fixed and self.view.tool != "probe" else self.view.tool

    def pick_class(self, code: int) -> None:
        self.work.steps.current.view = replace(self.view, picked_class=code)
        self.class_picked.emit()

    def set_kept(self, kept: tuple[KeptRun, ...]) -> None:
        self.work.kept = kept
        self.kept_changed.emit()

    def results_of(self, kind: type[Request]) -> list[Result]:
        return [each for each in self.work.results if isinstance(each.request, kind)]

    def add_result(self, result: Result, instead_of: Result | None = None) -> None:
        for old in self.work.report.needed_results:
            if not old.asked and old in self.work.results:  # or a newer one would replace it
                self.replace_result(old, replace(old, asked=True))
        self.work.results = with_result(self.work.results, result, instead_of)
        if instead_of:
            self.work.report = self.work.report.following(instead_of, result)
        self.results_changed.emit()

    def replace_result(self, old: Result, new: Result) -> None:
        """Put a result in the place of another, in the report too."""
        self.work.results = tuple(new if each is old else each for each in self.work.results)
        self.work.report = self.work.report.following(old, new)
        self.results_changed.emit()

    def set_report(self, report: ReportDraft) -> None:
        self.work.report = report
        self.report_changed.emit()

    def remove_result(self, result: Result) -> None:
        self.work.results = tuple(each for each in self.work.results if each is not result)
        self.results_changed.emit()

    def set_presenting(self, presenting: bool) -> None:
        if presenting != self.presenting:
            self.presenting = presenting
            self.presenting_changed.emit()

    def new_activity(self) -> Activity:
        """Make an `Activity` whose jobs the status bar will show."""
        activity = Activity(self)
        activity.changed.connect(partial(self._update_activities, activity))
        return activity

    def _update_activities(self, activity: Activity) -> None:
        if not activity.busy:
            self.activities = [each for each in self.activities if each is not activity]
        elif activity not in self.activities:
            self.activities.append(activity)
        self.activity_changed.emit()

    def _record(self, document: Document) -> None:
        self.work.record(document, amend=self._gesture_has_step)
        self.undo_step_count += not self._gesture_has_step
        self._gesture_has_step = self.in_gesture

    def _move_in_history(self, by: int) -> None:
        if not self.history.can_move(by):
            return
        before = self.document
        self.set_gesture_active(False)
        self.work.move_in_history(by)
        self.undo_step_count += 1
        old, new = before.data, self.document.data
        same_opening = before.origin is self.document.origin
        if new is old:
            self.changed.emit(before)
        elif new.layout == old.layout and (before.planar or same_opening):
            self._announce_new_data(before, self.view, replace(self.view, sample=None))
        else:
            self._announce_new_data(before, self.view, self._view_for_new_data())

    def _view_for_new_data(self) -> View:
        return replace(
            self.view, window=None, axes=None, probe=None, step=None, sample=None, picked_class=0
        )

    def _announce_new_data(self, before: Document, old_view: View, view: View) -> None:
        data = self.document.data
        if view.sample is not None and view.sample >= data.samples:
            view = replace(view, sample=None)
        if view.axes is not None and max(view.axes) >= data.features:
            view = replace(view, axes=None)
        self.work.steps.current.view = replace(
            view, picked_class=min(view.picked_class, len(data.classes))
        )
        self.data_replaced.emit()
        self.changed.emit(before)
        self.view_changed.emit(old_view)
