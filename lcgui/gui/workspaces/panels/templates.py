"""A model's weights: as a picture for each class where that is possible, and else as bars."""

from functools import partial

import numpy as np

from lcgui.core.explaining import templates
from lcgui.core.features.image import feature
from lcgui.core.learning.explanation import number
from lcgui.core.learning.fitted import Layered, Model, Templated
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.bars import BarColumn, Bars
from lcgui.gui.widgets.basic import Choice, column
from lcgui.gui.widgets.gallery import Gallery, Tile, TileCaption
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.panels.model_panel import ModelPanel

_MOST_COLUMNS, _MOST_PICTURES = 16, 100


class TemplatesPanel(ModelPanel):
    def __init__(self, state: State, training: Training) -> None:
        super().__init__(state, training)
        self.gallery = Gallery("Templates", "Each class's weights, as a picture.", 96)
        self.gallery.centred = True
        self.bars = Bars("Weights", "Each feature's weight for each class.")
        self._names: list[TileCaption] = []
        self._columns: list[BarColumn] = []
        self.which = Choice("Weights shown", "Choose whose weights are shown.")
        self.which.chosen.connect(self._arrange_bars)
        self.which.hide()
        column(self.caption, self.which, (self.gallery, 1), (self.bars, 1), on=self)

    @property
    def _as_pictures(self) -> bool:
        data = self.data
        return data.images is not None and feature(data.layout.kind).template is not None

    def clear(self) -> None:
        self.gallery.show_tiles()
        self._names, self._columns = [], []
        self._arrange_bars()

    def refresh(self) -> None:
        model, run = self.model, self.training.run
        self.gallery.setVisible(self._as_pictures)
        self.bars.setVisible(not self._as_pictures)
        if run is None or not isinstance(model, Templated | Layered):
            self.wait_for_model()
        else:
            self._request_templates(model, run.model)

    def _request_templates(self, model: Model, last: Model) -> None:
        data, key = self.data, (model, self.data)
        names = [TileCaption(name, code) for code, name in enumerate(data.class_names)]
        if isinstance(model, Layered) and isinstance(last, Layered):
            most = _MOST_PICTURES if self._as_pictures else _MOST_COLUMNS
            first = templates.FirstLayer(model, last, most)
            model, last = first, templates.FirstLayer(last, last, most)
            names = [TileCaption(name) for name in first.names]
        assert isinstance(model, Templated) and isinstance(last, Templated)
        if not self._as_pictures:
            work = partial(templates.named, model, data, last)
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
        self._names = [TileCaption(name) for name in found.names]
        # The weights of a network's unused units shrink to such numbers as 5e-19.
        weights = np.where(np.abs(found.weights) < 1e-12 * reach, 0, found.weights)
        self._columns = [
            BarColumn(names[code], values, list(map(number, values)), (-reach, reach))
            for code, values in zip(found.codes, weights.T, strict=True)
        ]
        self.set_caption(found.caption)
        self._arrange_bars()

    def _arrange_bars(self, *_: object) -> None:
        """Show every class's weights side by side or, in a narrow panel, those of one class."""
        columns = self._columns
        one = len(columns) > 1 and self.width() < look.px(min(130 * len(columns) + 200, 600))
        self.which.setVisible(one)
        if one:
            positive = self.state.document.positive_class
            columns = sorted(columns, key=lambda each: each.heading.code != positive)
            self.which.offer({n: f"Weights for {x.heading.text}" for n, x in enumerate(columns)})
            columns = [columns[self.which.value]]
        self.bars.show_bars(self._names, columns)

    def resizeEvent(self, event: object) -> None:
        self._arrange_bars()
