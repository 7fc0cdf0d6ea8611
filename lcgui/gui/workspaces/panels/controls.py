"""The model and its settings. Every control comes from `settings.PARAMS`, and acts at once."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSizePolicy, QToolButton, QWidget

from lcgui.core.document import FIRST_SETTINGS, with_model
from lcgui.core.features.terms import captions, chosen_in
from lcgui.core.learning.registry import learner
from lcgui.core.learning.settings import PARAMS
from lcgui.core.learning.solvers import AUTO, solver
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import (
    Choice,
    ElidedLabel,
    Segmented,
    described,
    group,
    label,
    plain_tip,
    row,
)
from lcgui.gui.widgets.slider import NumberSlider
from lcgui.gui.widgets.term_choice import TermChoice
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.panels.model_choice import ModelChoice
from lcgui.gui.workspaces.panels.parts_control import PartsControl
from lcgui.gui.workspaces.panels.threshold_control import ThresholdControl

Control = (
    Segmented | Choice | NumberSlider | QCheckBox | ThresholdControl | PartsControl | ElidedLabel
)

_COLUMN_WIDTH = 138
_SIDE_BY_SIDE = 2
"""The most choices shown as buttons. More go in a drop-down list."""
_USUAL_STEP = 0.1
"""Where the step size's handle waits while there is no step size."""


class ModelControls(QWidget):
    """The model and its main settings, in as many columns as fit. More shows the other settings."""

    def __init__(self, state: State, training: Training) -> None:
        super().__init__()
        self._state, self._training = state, training
        self.controls = {name: self._control(name) for name in PARAMS if name != "seed"}
        self.model = self.controls["model"]
        self._cells = {name: _titled(name, control) for name, control in self.controls.items()}
        for cell in self._cells.values():
            cell.setParent(self)
            cell.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            cell.hide()
        self.more = described(QToolButton(), "More", "Show or hide the model's other settings.")
        self.more.setText("More")
        self.more.setCheckable(True)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.toggled.connect(self._refresh)
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(12)
        self._grid.setVerticalSpacing(6)
        row((self._grid, 1), self.more, on=self).setAlignment(self.more, Qt.AlignmentFlag.AlignTop)
        self._shown: object = None
        self._arranged: object = None
        self._unusual: set[str] = set()
        for signal in (
            state.changed, state.view_changed, state.presenting_changed, training.run_changed,
            look.changed,
        ):  # fmt: skip
            signal.connect(self._refresh)
        self._refresh()

    def _control(self, name: str) -> Control:
        param, set_value = PARAMS[name], partial(self._set, name)
        if name == "terms":
            return ElidedLabel()
        if param.choices:
            picker: Segmented | Choice
            if name == "model":
                picker = ModelChoice()
            elif len(param.choices) <= _SIDE_BY_SIDE:
                picker = Segmented(param.title, param.choices, param.help)
            else:
                picker = TermChoice(param.title, param.help, param.choices)
            picker.chosen.connect(set_value)
            return picker
        if param.type is bool:
            box = described(QCheckBox(param.title), param.title, param.help)
            box.clicked.connect(lambda: set_value(box.isChecked()))
            return box
        if param.parts:
            parts = PartsControl(param)
            parts.changed.connect(set_value)
            return parts
        slider = ThresholdControl() if name == "threshold" else NumberSlider(param, titled=True)
        slider.changed.connect(set_value)
        slider.gesture.connect(self._state.set_gesture_active)
        return slider

    def _set(self, name: str, value: object) -> None:
        self._state.set_settings(**{name: value})

    def resizeEvent(self, event: object) -> None:
        self._refresh()

    def _offered(self) -> tuple[list[str], list[str]]:
        """Name the settings that are in sight, and those under More.

        A lesson's step may name the settings in sight. While presenting, it has no others.
        """
        state, document = self._state, self._state.document
        chosen, named = document.settings, state.view.controls or ()
        kind = learner(chosen.model)
        idle = kind.unused_params(chosen) - {"step_size"}  # greyed, so that the others stay put
        idle |= {"seed", "threshold"} if document.positive_class is None else {"seed"}
        if not (document.planar and chosen_in(chosen.terms)):
            idle.add("terms")
        names = dict.fromkeys(("model", *kind.main, *kind.params))
        offered = [name for name in names if name not in idle and state.shows_control(name)]
        main = ("model", *named) if set(named) & set(kind.params) else ("model", *kind.main)
        main += tuple(goal.most) if (goal := state.work.steps.goal) else ()
        return [x for x in offered if x in main], [x for x in offered if x not in main]

    def _open_more_for_changes(self, hidden: list[str]) -> None:
        """Open More when one of its settings gets an unusual value, unless a lesson gave it."""
        chosen = self._state.document.settings
        first = with_model(FIRST_SETTINGS, chosen.model)
        unusual = {
            x for x in hidden if getattr(chosen, x) not in (PARAMS[x].default, getattr(first, x))
        }
        opens = unusual - self._unusual and self._state.view.controls is None
        self._unusual = unusual
        if opens:
            self.more.setChecked(True)

    def _arrange(self, names: list[str]) -> None:
        width = self.width() - self.more.sizeHint().width()
        columns = min(max(width // look.px(_COLUMN_WIDTH), 2), 6)
        columns = min(columns, max(len(names), 3))
        title = learner(self._state.document.settings.model).title
        least = (self.fontMetrics().horizontalAdvance(title) + look.px(38)) * ("model" in names)
        own_row = columns == 2 and least > width / 2
        if (names, columns, least, own_row) == self._arranged:
            return
        self._arranged = names, columns, least, own_row
        for name, cell in self._cells.items():
            self._grid.removeWidget(cell)
            cell.setVisible(name in names)
        for place in range(max(columns, self._grid.columnCount())):
            self._grid.setColumnStretch(place, place < columns)
        self._grid.setColumnMinimumWidth(0, least * (not own_row))
        line = place = 0
        for name in names:
            span = 1 + isinstance(self.controls[name], PartsControl | ThresholdControl)
            span += own_row and name == "model"
            if place + span > columns:
                line, place = line + 1, 0
            self._grid.addWidget(self._cells[name], line, place, 1, span)
            place += span

    def _refresh(self) -> None:
        state, run = self._state, self._training.run
        document = state.document
        chosen = document.settings
        names, hidden = self._offered()
        self._open_more_for_changes(hidden)
        opened = self.more.isChecked()
        self.more.setArrowType(Qt.ArrowType.DownArrow if opened else Qt.ArrowType.RightArrow)
        self.more.setVisible(bool(hidden))
        names += hidden * opened
        self._arrange(names)
        if self.parent() is not None or not names:  # without a parent it would open as a window
            self.setVisible(bool(names))
        run = run if run and run.settings.model == chosen.model else None
        used, model = (run.settings, run.model) if run else (chosen, None)
        if run and run.shrinking_step:
            used = replace(used, step_size=run.shrinking_step)
        rows = document.data.samples - int(document.validates.sum())
        goal = state.work.steps.goal
        cut = model and (model.cutoff, model.measure)
        shown = (chosen, used, cut, names, rows, document.data.features, look.scale, goal)
        if shown == self._shown:
            return
        self._shown = shown
        kind = learner(chosen.model)
        idle = kind.unused_params(chosen)
        for name in names:
            control = self.controls[name]
            self._cells[name].setEnabled(name not in idle)
            value: Any = getattr(chosen, name)
            derived = value is None
            value = getattr(used, name) if derived else value
            if name == "solver" and isinstance(control, Choice):
                titles = PARAMS[name].choices
                automatic = titles[kind.automatic_solver(chosen, document.data.samples)]
                every = {AUTO: f"Auto: {automatic}"} | {x: titles[x] for x in kind.solvers}
                control.offer({x: every[x] for x in every if state.allows(solver=x)})
            if isinstance(control, Segmented | Choice | PartsControl):
                control.show_value(value)
            elif isinstance(control, ElidedLabel):
                control.show_text(", ".join(captions(chosen_in(value))))
            elif isinstance(control, ThresholdControl):
                control.show_value(chosen.threshold, model)
            elif isinstance(control, QCheckBox):
                usual = name == "standardize" and kind.standardizes(document.data, chosen)
                control.setChecked(usual if value is None else value)
            else:
                if end := PARAMS[name].slider_end:
                    control.end_at(end(rows, document.data.samples, document.data.features))
                control.show_value(value, derived)
                if name == "step_size" and kind.solvers:
                    first = run.shrinking_step if run and derived else None
                    automatic = kind.automatic_solver(chosen, document.data.samples)
                    finds_steps = not solver(automatic).uses_step_size
                    _explain_step(control, first, chosen.solver == AUTO and finds_steps)


def _titled(name: str, control: Control) -> QWidget:
    """Put a setting's title above its control, unless the control shows it."""
    if isinstance(control, NumberSlider | QCheckBox | ThresholdControl):
        return control
    title = "features" if name == "terms" else PARAMS[name].title
    return group(described(label(title), title, PARAMS[name].help), control, spacing=2)


def _explain_step(slider: NumberSlider, first: float | None, finds_steps: bool) -> None:
    """Explain a step size that shrinks from `first`, or that the solver finds, in the tooltip.

    The slider shows no number for it, since no fixed number would give the same run.
    """
    tip = PARAMS["step_size"].help
    if first is not None:
        slider.show_value(None, derived=True)
        tip = (
            f"The automatic step size starts at up to {first:.3g}, and shrinks. Type one to fix it."
        )
    elif finds_steps:
        slider.show_value(_USUAL_STEP)
        slider.show_value(None, derived=True)
        tip = "The solver L-BFGS chooses its own steps. Set a step size to use gradient descent."
    slider.field.setToolTip(plain_tip(tip))
