"""The controls at Detect's side: the photographs, the search's settings, learning and export."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from lcgui.core.base.words import counted
from lcgui.core.data.choices import DEFAULT_FEATURES
from lcgui.core.data.search import PARAMS
from lcgui.core.detection import mining, pyramid
from lcgui.core.formats.boxes.albums import Album, Photograph
from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.widgets.basic import (
    Choice,
    IconButton,
    ask,
    button,
    column,
    described,
    group,
    label,
    row,
)
from lcgui.gui.widgets.files import choose_file, choose_folder
from lcgui.gui.widgets.scrolling import stack_if
from lcgui.gui.widgets.slider import NumberSlider
from lcgui.gui.workspaces.panels.model_files import save_model

_SHOWN_IN_LESSONS = "threshold", "overlap"


class OpenButtons(QWidget):
    """The buttons that open photographs. `in_full` gives them their long names."""

    def __init__(self, controllers: Controllers, in_full: bool = False) -> None:
        super().__init__()
        opening = controllers.photographs.open
        self.file = button(
            "Open a photograph…" if in_full else "Photograph…",
            "Open one photograph.",
            partial(choose_file, self, "Open a photograph", opening),
            "primary" * in_full,
        )
        self.folder = button(
            "Open a folder…" if in_full else "Folder…",
            "Open a folder of photographs. To score the model, it needs true boxes too: as PASCAL "
            "text, VOC XML, YOLO text or COCO JSON.",
            partial(choose_folder, self, "Open a folder of photographs", opening),
        )
        self.scenes = button(
            "Use synthetic scenes" if in_full else "Synthetic",
            "Open street scenes that suit the synthetic pedestrians.",
            partial(controllers.state.set_view, scenes=True),
        )
        row(self.file, self.folder, self.scenes, on=self, spacing=5)


class SearchControls(QWidget):
    def __init__(self, controllers: Controllers) -> None:
        super().__init__()
        state, detecting = controllers.state, controllers.detecting
        self._state, self._detecting, self._predicting = state, detecting, controllers.predicting
        self._adding, self._datasets = controllers.crop_adding, controllers.datasets
        self._adding.made_worse.connect(lambda text: ask(self.window(), text, {"OK": None}))
        self._listed: Album | None = None
        self.models = Choice("Model", "The model on screen, or a saved one that was opened.")
        self.models.chosen.connect(detecting.use_model)
        self.photographs = Choice("Photograph", "The photograph that is shown.")
        self.photographs.setMinimumContentsLength(14)
        self.photographs.chosen.connect(detecting.photographs.select)
        self.previous, self.next = (
            IconButton(name, name.title(), f"The {name} photograph.", partial(self._step_by, by))
            for name, by in (("previous", -1), ("next", 1))
        )
        self._navigation, self._open_buttons = QWidget(), OpenButtons(controllers)
        row(self.previous, (self.photographs, 1), self.next, on=self._navigation, spacing=2)
        self.kinds = Choice("Object", "Choose the kind of object to look for.")
        self.kinds.chosen.connect(self._choose_kind)
        self.sliders = {
            name: NumberSlider(param, "{:g}".format if name == "threshold" else None)
            for name, param in PARAMS.items()
        }
        self._titles = {
            name: described(label(x.title), x.title, x.help) for name, x in PARAMS.items()
        } | {"sought": label("Object")}
        self._rows = {
            name: group(row(self._titles[name], (control, 1), spacing=5))
            for name, control in {**self.sliders, "sought": self.kinds}.items()
        }
        for name, slider in self.sliders.items():
            slider.changed.connect(lambda value, name=name: detecting.set_search(**{name: value}))
            slider.gesture.connect(state.set_gesture_active)
        tip = "Add their true boxes and the model's false alarms to the data, and train again."
        self.learn = button("Learn from these photographs…", tip, self._ask_to_learn)
        choose = partial(choose_folder, self, "Export into a folder", detecting.export)
        tip = "Save the boxes as CSV and COCO JSON, and the photographs with the boxes drawn."
        self.export = button("Export…", tip, choose)
        tip = "Save the model as it is on screen, for the command lcgui detect."
        self.save = button("Save model…", tip, partial(save_model, self, state, self._predicting))
        self._files = group(row(self.export, self.save, spacing=5))
        self._search = QWidget()
        parts = self._open_buttons, self._navigation, *self._rows.values(), self.learn, self._files
        self._parts = column(*parts, on=self._search, spacing=6)
        column(self.models, self._search, None, on=self, spacing=6)

    def _choose_kind(self, kind: str) -> None:
        """Choose the object. If the crops were cut from these photographs, cut them again."""
        data, album = self._state.document.data, self._detecting.photographs.album
        is_own = data.photographs and album and data.path and data.path.absolute() in album.inputs
        if is_own and data.path and not self._detecting.saved_model:
            if kind != data.layout.label:
                self._datasets.read(data.path, replace(data.options, label=kind))
                self.refresh()  # the old object stays until its crops are replaced
        else:
            self._detecting.set_search(sought=kind)

    def _step_by(self, by: int) -> None:
        self._detecting.photographs.select(self._detecting.photographs.index + by)

    def refresh(self) -> None:
        state, detecting = self._state, self._detecting
        self._search.setVisible(detecting.ready)
        album, search, view = detecting.photographs.album, detecting.search, detecting.view
        opened = {x: x.data_name for x in self._predicting.models}
        self.models.offer({None: "The model on screen", **opened})
        self.models.show_value(detecting.saved_model)
        self.models.setVisible(bool(opened))
        if album is not self._listed:
            self._listed = album
            names = [each.name for each in album.photographs] if album else []
            self.photographs.offer(dict(enumerate(names)))
        self.photographs.setCurrentIndex(detecting.photographs.index)
        for each in (self.previous, self.next):
            each.setVisible(self.photographs.count() > 1)
        self.kinds.offer({kind: kind for kind in album.kinds} if album else {})
        self.kinds.show_value((search.sought or detecting.class_name).casefold())
        self._rows["sought"].setVisible(self.kinds.count() > (search.sought is None))
        derived = view.scan.detector.derived(view.photograph, search) if view else search
        shows_all = not state.limits_controls
        stack_if(self._parts, shows_all)  # the few controls of a lesson make one row
        self._parts.setSpacing(6 if shows_all else 16)
        widest = max(self.fontMetrics().horizontalAdvance(x.text()) for x in self._titles.values())
        for title in self._titles.values():
            title.setMinimumWidth(widest if shows_all else 0)
        for name, slider in self.sliders.items():
            if getattr(search, name) is None and name == "threshold" and view:
                slider.end_at(max(PARAMS[name].slider[1], 5 * (detecting.threshold // 2.5 + 1)))
            slider.show_value(getattr(derived, name), getattr(search, name) is None)
            self._rows[name].setVisible(
                shows_all or (name in _SHOWN_IN_LESSONS and state.shows_control("search"))
            )
        self._open_buttons.setVisible(shows_all)
        self._files.setVisible(shows_all)
        own = detecting.saved_model is None
        self.learn.setVisible(own and state.shows_control("learn"))
        self.learn.setEnabled(not self._adding.learning.busy)
        self.export.setEnabled(view is not None)
        self.save.setVisible(own)

    def _learn(self, photographs: Sequence[Photograph]) -> None:
        """Learn on the sliding feature in place of raw pixels, as `train --photos` does."""
        kind = self._state.document.data.layout.kind
        features = pyramid.sliding_features() if kind == DEFAULT_FEATURES else kind
        self._datasets.switch_features(features, partial(self._adding.learn, photographs))

    def _ask_to_learn(self) -> None:
        detecting = self._detecting
        if (album := detecting.photographs.album) is None:
            return
        teaching = mining.training_photographs(album)
        most, count = mining.first_two_thirds(teaching), counted(len(teaching), "photograph")
        answers = {"Learn": partial(self._learn, teaching)}
        if not album.annotated:
            text = (
                f"There are no true boxes for the {count}. Everything there that looks like "
                f"“{detecting.class_name}” will be learnt as a false alarm. Continue only if no "
                "photograph shows the object."
            )
        else:
            text = (
                f"Learn the true boxes and the false alarms of {count}? A photograph that trains "
                "the model is not scored."
            )
            has_own_test = album.test_part or self._state.document.data.photographs
            if len(most) < len(teaching) and not has_own_test:
                first = f"Learn from {len(most):,}, score on {len(teaching) - len(most):,}"
                answers = {
                    first: partial(self._learn, most),
                    "Learn from all": answers["Learn"],
                }
        ask(self.window(), text, {**answers, "Cancel": None}, safe=not album.annotated)
