"""The sidebar left of the canvas: the tools, the classes, and the source of the data."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from lcgui.core.base.param import Param
from lcgui.core.document import edits
from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import Choice, ElidedLabel, button, column, group, label, row, set_role
from lcgui.gui.widgets.scrolling import scrolling_column
from lcgui.gui.widgets.slider import NumberSlider
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.explore.classes import ClassList
from lcgui.gui.workspaces.explore.examples import ExamplePicker
from lcgui.gui.workspaces.explore.rotation_dial import RotationDial
from lcgui.gui.workspaces.explore.source import SourcePanel
from lcgui.gui.workspaces.explore.split_by import SplitBy
from lcgui.gui.workspaces.explore.toolbox import Toolbox

_SHARE = Param(
    "validation share", "", "The percentage of the samples that is used for validation.",
    int, slider=(0, 50), most=90,
)  # fmt: skip


class Sidebar(QFrame):
    def __init__(self, state: State, datasets: Datasets, fit: Callable[[], None]) -> None:
        super().__init__()
        self._state = state
        set_role(self, "card")
        self.toolbox, self.classes = Toolbox(state), ClassList(state)
        self.examples = ExamplePicker(state, datasets)
        self.rotation_dial = RotationDial(state)
        self.source = SourcePanel(state, datasets)
        self.share = NumberSlider(_SHARE, "{:.0f}%".format)
        self.share.changed.connect(
            lambda share: state.edit(edits.hold_out(state.document, share / 100))
        )
        self.split_by = SplitBy(state, datasets)
        self.held_out = ElidedLabel(Qt.AlignmentFlag.AlignRight)
        self.share.gesture.connect(state.set_gesture_active)
        self.positive = Choice("Positive class", "")
        self.positive.chosen.connect(
            lambda code: state.edit(replace(state.document, positive=code))
        )
        self.clear = button(
            "Erase all", "Remove all points. Undo brings them back.", datasets.clear
        )
        self.fit = button("Zoom to fit", "Show all the points (F).", fit)
        self._parts = {
            "tools": self.toolbox,
            "source": self.source,
            "classes": self.classes,
            "positive": group(label("Positive class", "heading"), self.positive, spacing=3),
            "examples": self.examples,
            # Below the example's sliders, which go away when the dial is first turned.
            "rotate": self.rotation_dial,
            "share": group(
                row(label("Validation", "heading"), (self.held_out, 1)),
                self.share,
                self.split_by,
                spacing=0,
            ),
            "buttons": group(row(self.fit, self.clear, spacing=6)),
        }
        parts = [(part, int(name == "classes")) for name, part in self._parts.items()]
        content = QWidget()
        self._column = column(*parts, None, on=content, margin=8, spacing=7)
        column(scrolling_column(content), on=self, margin=1)
        for signal in (state.changed, state.view_changed, state.presenting_changed, look.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        state = self._state
        document, data = state.document, state.document.data
        present = data.counts.nonzero()[0].tolist()
        drawn = data.layout.kind == "drawn"
        rotatable = document.held is not None or document.angle != 0
        shown = dict.fromkeys(self._parts, True) | {
            "tools": document.planar,
            "source": not drawn,
            "positive": len(present) == 2,
            "rotate": document.planar and rotatable,
            "examples": drawn,
        }
        if state.limits_controls:
            shown["rotate"] = document.planar
        shown = {name: shown[name] and state.shows_control(name) for name in shown}
        for name, part in self._parts.items():
            part.setVisible(shown[name])
        self._column.setStretch(self._column.count() - 1, int(not shown["classes"]))
        if self.parent() is not None:
            self.setVisible(any(shown.values()))
        narrow = not any(shown[name] for name in shown if name not in ("rotate", "positive"))
        self.setFixedWidth(look.px(132 if narrow else 204))
        self.clear.setVisible(document.planar and not state.points_are_fixed)
        self.split_by.setVisible(
            data.groups is not None or (data.layout.kind == "table" and not data.bundled)
        )
        held = int(document.validates.sum())
        # Newly drawn points are all training points until the share is set again.
        self.share.show_value(round(document.share * 100) if held or not data.samples else 0)
        self.held_out.show_text(f"{held:,}" + f" of {data.samples:,}" * (held < 1000), "muted")
        if len(present) == 2:
            self.positive.offer({code: data.class_names[code] for code in present})
            self.positive.show_value(document.positive_class)
