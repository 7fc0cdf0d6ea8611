"""The model and its settings. Every control comes from `settings.PARAMS`, and acts at once."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLayout, QSizePolicy, QToolButton, QWidget

from lcgui.core.features.terms import captions, chosen_in
from lcgui.core.learning.registry import learner, learners
from lcgui.core.learning.settings import PARAMS
from lcgui.core.learning.settings_text import unused
from lcgui.core.learning.solvers import AUTO, solver
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import Choice, Segmented, column, described, label, plain_tip, row
from lcgui.gui.widgets.slider import NumberSlider
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.panels.parts_control import PartsControl
from lcgui.gui.workspaces.panels.threshold_control import ThresholdControl

Control = Segmented | Choice | NumberSlider | QCheckBox | ThresholdControl | PartsControl

_IN_A_ROW = 5
"""The most model buttons in a row. With more, their names would be cut off."""
_SIDE_BY_SIDE = 3
"""The most choices shown as buttons. More go in a drop-down list."""
_SHOWN_ELSEWHERE = ("model", "seed", "terms")
_USUAL_STEP = 0.1
"""Where the step size's handle waits while there is no step size."""


class ModelControls(QWidget):
    def __init__(self, state: State, training: Training, foldable: bool = False) -> None:
        super().__init__()
        self._state, self._training = state, training
        tips = {name: kind.about for name, kind in learners().items()}
        self.model = Segmented("model", PARAMS["model"].choices, tips, -(-len(tips) // _IN_A_ROW))
        self.model.chosen.connect(partial(self._set, "model"))
        self.controls: dict[str, Control] = {}
        self._titles: dict[str, QWidget] = {}
        self._shown: object = None
        self._folded, self._foldable = False, foldable
        self._unusual: set[str] = set()
        self.more = described(QToolButton(), "More", "Show or hide the settings for special cases.")
        self.more.setText("More")
        self.more.setCheckable(True)
        self.more.setAutoRaise(True)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.toggled.connect(self._show_extras)
        self.fold = described(
            QToolButton(), "Fewer settings", "Hide settings to make room below, or show them all."
        )
        self.fold.setAutoRaise(True)
        self.fold.clicked.connect(lambda: self.set_folded(not self._folded))
        names = [name for name in PARAMS if name not in _SHOWN_ELSEWHERE]
        self.terms = described(label(role="muted"), "Features", "Chosen in the Features panel.")
        self.terms.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._extras = QWidget()
        column(*self._rows([x for x in names if PARAMS[x].extra]), on=self._extras, spacing=7)
        usual = self._rows([name for name in names if not PARAMS[name].extra])
        column(
            self.model,
            *usual,
            row(self.more, (self.terms, 100), None, self.fold),
            self._extras,
            on=self,
            spacing=7,
        )
        self._show_extras(False)
        for signal in (state.changed, state.view_changed, state.presenting_changed):
            signal.connect(self._refresh)
        training.run_changed.connect(self._refresh)
        look.changed.connect(self._refresh)
        self._refresh()

    def _rows(self, names: list[str]) -> tuple[QLayout, QLayout]:
        switches, sliders = row(spacing=12), QGridLayout()
        sliders.setSpacing(5)
        sliders.setColumnStretch(1, 1)
        for line, name in enumerate(names):
            control = self.controls[name] = self._control(name)
            if isinstance(control, NumberSlider | PartsControl) or PARAMS[name].apart:
                self._titles[name] = label(PARAMS[name].title)
                sliders.addWidget(self._titles[name], line, 0)
                sliders.addWidget(control, line, 1)
            elif isinstance(control, ThresholdControl):
                sliders.addWidget(control, line, 0, 1, 2)
            elif isinstance(control, QCheckBox):
                switches.addWidget(control)
            else:
                self._titles[name] = label(PARAMS[name].title)
                switches.addWidget(self._titles[name])
                switches.addWidget(control, 1)
        return switches, sliders

    def set_folded(self, folded: bool) -> None:
        """Hide most settings, or show them all.

        When folded, only the settings that a lesson's step names stay, or else the choice of model.
        """
        self._folded = folded
        self._refresh()

    def _wanted_settings(self) -> list[str]:
        state = self._state
        if self._folded and not state.presenting:
            kept = ("model",) if state.view.controls is None else state.view.controls
            return [name for name in PARAMS if name in kept]
        return [name for name in PARAMS if state.shows_control(name)]

    def _show_extras(self, opened: bool) -> None:
        self.more.setArrowType(Qt.ArrowType.DownArrow if opened else Qt.ArrowType.RightArrow)
        self._extras.setVisible(opened)

    def _update_more(self, offered: list[str]) -> None:
        """Update the More button.

        It opens by itself when one of its settings leaves its default, or a lesson names one.
        """
        state, chosen = self._state, self._state.document.settings
        named = (state.presenting or self._folded) and state.view.controls is not None
        unusual = {name for name in offered if not unused(name, getattr(chosen, name))}
        if unusual - self._unusual or named or not offered:
            self.more.setChecked(bool(offered))
        self._unusual = unusual
        self.more.setVisible(bool(offered) and not named)

    def _control(self, name: str) -> Control:
        param, set_value = PARAMS[name], partial(self._set, name)
        if param.choices:
            picker: Segmented | Choice = (
                Segmented(param.title, param.choices, param.help)
                if len(param.choices) <= _SIDE_BY_SIDE
                else Choice(param.title, param.help, param.choices)
            )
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
        slider = ThresholdControl() if name == "threshold" else NumberSlider(param)
        slider.changed.connect(set_value)
        slider.gesture.connect(self._state.set_gesture_active)
        return slider

    def _set(self, name: str, value: object) -> None:
        self._state.set_settings(**{name: value})

    def _refresh(self) -> None:
        state, run = self._state, self._training.run
        document = state.document
        chosen = document.settings
        used = run.settings if run and run.settings.model == chosen.model else chosen
        if run and used is run.settings and run.shrinking_step:
            used = replace(used, step_size=run.shrinking_step)
        wanted = self._wanted_settings()
        few = learner(chosen.model).has_few_settings and not self._folded
        folds = self._foldable and not (state.presenting or few)
        if document.positive_class is None and "threshold" in wanted:
            wanted.remove("threshold")
        model = run.model if run and run.settings.model == chosen.model else None
        cut = model and (model.cutoff, model.measure)
        rows = document.data.samples - int(document.validates.sum())
        shown = (chosen, used, cut, wanted, folds, rows, document.data.features, look.scale)
        if shown == self._shown:
            return
        self._shown = shown
        kind = learner(chosen.model)
        idle = kind.unused_params(chosen)
        self.model.show_value(chosen.model)
        self.model.setVisible("model" in wanted)
        for name, control in self.controls.items():
            visible = name in kind.params and name in wanted
            enabled = name not in idle
            visible &= enabled or name == "step_size"  # greyed, so that the other rows stay put
            value: Any = getattr(chosen, name)
            derived = value is None
            value = getattr(used, name) if derived else value
            for part in (control, self._titles.get(name, control)):
                part.setVisible(visible)
                part.setEnabled(enabled)
            if not visible:
                continue
            if name == "solver" and isinstance(control, Choice):
                titles = PARAMS[name].choices
                automatic = titles[kind.automatic_solver(chosen)]
                control.offer({AUTO: f"Auto: {automatic}"} | {x: titles[x] for x in kind.solvers})
            if isinstance(control, Segmented | Choice | PartsControl):
                control.show_value(value)
            elif isinstance(control, ThresholdControl):
                control.show_value(chosen.threshold, model)
            elif isinstance(control, QCheckBox):
                usual = name == "standardize" and kind.standardizes(document.data, chosen)
                control.setChecked(usual if value is None else value)
            else:
                if end := PARAMS[name].slider_end:
                    control.end_at(end(rows, document.data.samples, document.data.features))
                control.show_value(value, derived)
                if name == "step_size":
                    first = run.shrinking_step if run and derived else None
                    finds_steps = not solver(kind.automatic_solver(chosen)).uses_step_size
                    _explain_step(control, first, chosen.solver == AUTO and finds_steps)
        offered = self.controls.keys() & set(kind.params) & set(wanted) - idle
        self._update_more([name for name in offered if PARAMS[name].extra])
        terms = chosen_in(chosen.terms) if "terms" in kind.params and document.planar else ()
        self.terms.setText("features: " + ", ".join(captions(terms)))
        self.terms.setVisible(bool(terms))
        self.fold.setText("All settings" if self._folded else "Fewer settings")
        self.fold.setAccessibleName(self.fold.text())
        self.fold.setVisible(folds)
        visible = bool(wanted) or folds
        if self.parent() is not None or not visible:  # without a parent it would open as a window
            self.setVisible(visible)


def _explain_step(slider: NumberSlider, first: float | None, finds_steps: bool) -> None:
    """Explain a step size that shrinks from `first`, or that the solver finds, in the tooltip.

    The slider shows no number for it, since no fixed number would give the same run.
    """
    tip = PARAMS["step_size"].help
    if first is not None:
        slider.show_value(None, derived=True)
        tip = f"This automatic step starts at up to {first:.3g}, and shrinks. A typed one stays."
    elif finds_steps:
        slider.show_value(_USUAL_STEP)
        slider.show_value(None, derived=True)
        tip = "L-BFGS finds its own steps. Choose a step size to use gradient descent (BGD)."
    slider.field.setToolTip(plain_tip(tip))
