"""The sidebar's panel for loaded data: its name and notes, its label, features and axes."""

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from lcgui.core.base.glossary import explained
from lcgui.core.canvas.projection import axis_names
from lcgui.core.data.dataset import Dataset
from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import (
    Choice,
    ElidedLabel,
    button,
    column,
    described,
    group,
    label,
    row,
    set_role,
)
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.panels.features import FeatureSwitch

MOST_AXES_LISTED = 5000


class SourcePanel(QWidget):
    def __init__(self, state: State, datasets: Datasets) -> None:
        super().__init__()
        self._state, self._datasets = state, datasets
        self._data: Dataset | None = None
        self._names: list[str] = []
        self.name = ElidedLabel()
        self.notes = described(QPlainTextEdit(), "Notes on the data", "How the data was read.")
        self.notes.setReadOnly(True)
        self.notes.setTabChangesFocus(True)
        set_role(self.notes, "notes")
        self.columns = button(
            "Data table…",
            "See each column by class, and choose those in use.",
            datasets.choose_columns,
        )
        tip = "Read this table's rows as pictures, or as plain columns."
        self.pictures = described(QCheckBox("as pictures"), "As pictures", tip)
        self.pictures.clicked.connect(lambda: datasets.read_pixels(self.pictures.isChecked()))
        self.label = Choice("Label", "The column that holds each sample's class.")
        self.label.chosen.connect(datasets.relabel)
        self._labelling = group(row(label("label", "muted"), (self.label, 1)))
        self.features = FeatureSwitch(state, datasets)
        self.across = Choice(
            "Horizontal axis", explained("PCA", "What is shown from left to right.")
        )
        self.up = Choice("Vertical axis", explained("PCA", "What is shown from bottom to top."))
        self.across.chosen.connect(lambda feature: self._choose_axis(0, feature))
        self.up.chosen.connect(lambda feature: self._choose_axis(1, feature))
        self._axes = group(label("Axes", "heading"), self.across, self.up, spacing=3)
        parts = (self.name, self._labelling, self.columns, self.pictures, self.notes)
        column(label("Data", "heading"), *parts, self.features, self._axes, on=self, spacing=4)
        for signal in (state.changed, state.view_changed, state.activity_changed, look.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _choose_axis(self, axis: int, feature: int | None) -> None:
        if feature is None:
            self._state.set_view(axes=None, window=None)
            return
        other = next((at for at, name in enumerate(self._names) if name != self._names[0]), 1)
        axes = list(self._state.view.axes or (0, other))
        if axes[1 - axis] == feature:
            axes[1 - axis] = axes[axis]
        axes[axis] = feature
        self._state.set_view(axes=tuple(axes), window=None)

    def _refresh(self) -> None:
        data, axes = self._state.document.data, self._state.view.axes
        if data.layout.kind == "drawn":
            self._data = None
            return
        readable, chosen = self._datasets.table_source is not None, data.layout.label
        self.columns.setVisible(data.images is None)
        of_pixels = data.layout.pixel_columns or data.options.pixels == "columns"
        self.pictures.setVisible(bool(of_pixels and data.path))
        self.pictures.setChecked(data.images is not None)
        self._labelling.setVisible(data.layout.kind == "table" and data.bundled is None)
        self.label.offer({name: name for name in (*data.label_choices, chosen) if name})
        self.label.show_value(chosen)
        self.label.setEnabled(readable and not self._state.points_are_fixed)
        lines = 3 if self._state.document.planar else 8
        self.notes.setFixedHeight(lines * self.notes.fontMetrics().lineSpacing() + 10)
        if data is not self._data:
            self._data = data
            self.name.show_text(data.name)
            split_first = sorted(data.notes, key=lambda note: note != data.split_sentence)
            self.notes.setPlainText("\n".join(split_first))
            self.notes.setVisible(bool(data.notes))
            choosable = data.features > 2 and data.images is None
            self._axes.setVisible(choosable)
            self._names = axis_names(data) if choosable else []
            firsts = {
                name: at for at, name in reversed([*enumerate(self._names[:MOST_AXES_LISTED])])
            }
            names = dict(sorted((at, name) for name, at in firsts.items()))
            self.across.offer({None: "component 1 (PCA)", **names})
            self.up.offer({None: "component 2 (PCA)", **names})
        for place, choice in enumerate((self.across, self.up)):
            chosen_axis = axes and self._names and self._names.index(self._names[axes[place]])
            choice.show_value(chosen_axis if self._names else None)
