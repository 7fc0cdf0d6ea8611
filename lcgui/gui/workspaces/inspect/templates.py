"""The Templates page: the rows of W, as pictures that form during training or as named bars."""

from functools import partial

import numpy as np

from lcgui.core.explaining import templates
from lcgui.core.learning.explanation import number
from lcgui.core.learning.fitted import Layered, Model, Templated
from lcgui.core.learning.registry import learner
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.bars import BarColumn, Bars
from lcgui.gui.widgets.basic import button, column, row
from lcgui.gui.widgets.gallery import Gallery, Tile, TileCaption
from lcgui.gui.workspaces.inspect.panel import InspectPanel
from lcgui.gui.workspaces.inspect.picker import SamplePicker

_MOST_COLUMNS, _MOST_PICTURES = 16, 100


class TemplatesPanel(InspectPanel):
    def __init__(self, state: State, training: Training, picker: SamplePicker) -> None:
        super().__init__(state, training, picker)
        self.gallery = Gallery("Templates", "Each class's weights, as a picture.", 96)
        self.gallery.centred = True
        self.bars = Bars("Weights", "Each feature's weight for each class.")
        self.linear = button(
            "Train softmax",
            "Switch to a model that learns templates.",
            self._use_softmax,
            "primary",
        )
        parts = (row(self.linear, None), (self.gallery, 1), (self.bars, 1))
        column(self.caption, *parts, on=self)

    def _use_softmax(self) -> None:
        self.state.set_settings(model="softmax")

    def clear(self) -> None:
        self.gallery.show_tiles()
        self.bars.show_bars()

    def refresh(self) -> None:
        model, run, data = self.model, self.training.run, self.data
        why_not = learner(self.state.document.settings.model).no_templates
        self.linear.setVisible(bool(why_not))
        self.gallery.setVisible(data.images is not None)
        self.bars.setVisible(data.images is None)
        if why_not:
            self.drop_results()
            self.set_caption(why_not)
        elif run is None or not isinstance(model, Templated | Layered):
            self.wait_for_model()
        else:
            self._request_templates(model, run.model)

    def _request_templates(self, model: Model, last: Model) -> None:
        data, key = self.data, (model, self.data)
        names = [TileCaption(name, code) for code, name in enumerate(data.class_names)]
        if isinstance(model, Layered) and isinstance(last, Layered):
            most = _MOST_COLUMNS if data.images is None else _MOST_PICTURES
            first = templates.FirstLayer(model, last, most)
            model, last = first, templates.FirstLayer(last, last, most)
            names = [TileCaption(name) for name in first.names]
        assert isinstance(model, Templated) and isinstance(last, Templated)
        if data.images is None:
            work = partial(templates.named, model, data)
            self.query.ask(key, work, partial(self._show_bars, names))
        else:
            draw = partial(templates.template_pictures, model, data, last)
            self.query.ask(key, draw, partial(self._show_pictures, names))

    def _show_pictures(self, names: list[TileCaption], found: templates.Templates) -> None:
        def tile(place: int) -> Tile:
            return Tile(found.pictures[place], (names[found.codes[place]],))

        self.set_caption(found.caption)
        self.gallery.note = found.caption
        self.gallery.show_tiles(len(found.codes), tile)

    def _show_bars(self, names: list[TileCaption], found: templates.NamedWeights) -> None:
        reach = float(np.abs(found.weights).max())
        columns = [
            BarColumn(names[code], values, list(map(number, values)), (-reach, reach))
            for code, values in zip(found.codes, found.weights.T, strict=True)
        ]
        self.set_caption(found.caption)
        self.bars.show_bars([TileCaption(name) for name in found.names], columns)
