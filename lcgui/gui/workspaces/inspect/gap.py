"""The semantic gap: disturb a picture, and see its distance, prediction and scores change."""

from functools import partial
from itertools import cycle

import numpy as np
from PySide6.QtWidgets import QGridLayout

from lcgui.core.base.glossary import explained
from lcgui.core.base.tasks import Progress
from lcgui.core.base.words import counted
from lcgui.core.data import scores
from lcgui.core.explaining import semantic_gap
from lcgui.core.explaining.inspection import NeighbourFinder, distance_text
from lcgui.core.explaining.semantic_gap import DisturbanceCurves, Robustness, Variant
from lcgui.core.features import image
from lcgui.core.features.disturbances import DISTURBANCES, unit
from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import Segmented, button, column, row
from lcgui.gui.widgets.gallery import Gallery, Tile, TileCaption
from lcgui.gui.widgets.plot import Line, Plot
from lcgui.gui.widgets.slider import NumberSlider
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.inspect.panel import InspectPanel
from lcgui.gui.workspaces.inspect.picker import SamplePicker
from lcgui.gui.workspaces.panels.features import SlowFeatures

_TITLES = ("Original", "Changed", "Nearest other picture")
_SCORES = {
    "accuracy": "Plot accuracy.",
    "f1": "Plot F1. It falls to 0 when the model stops finding the positive class.",
    "recall": "Plot recall. With more than two classes, it is their mean.",
}


class GapPanel(InspectPanel):
    def __init__(
        self, state: State, training: Training, picker: SamplePicker, datasets: Datasets
    ) -> None:
        super().__init__(state, training, picker)
        self.amounts = dict.fromkeys(DISTURBANCES, 0)
        self.plotted = next(iter(DISTURBANCES))
        self.variants: list[Variant] = []
        self._finder: NeighbourFinder | None = None
        self._robustness: Robustness | None = None
        self._drawn: tuple[str, str, DisturbanceCurves] = (self.plotted, "", {})
        self._curves = self.new_query()
        tip = explained(
            "L1 L2", "The picture, its changed copy, and the nearest training picture by L2."
        )
        self.gallery = Gallery("Original and changed", tip, 60)
        self.plot = Plot("Score", "The score when every picture is changed in this one way.", 2)
        self.score = Segmented("score", {name: scores.TITLES[name] for name in _SCORES}, _SCORES)
        self._chosen_score = ""
        self.score.chosen.connect(self._choose_score)
        self.slow = SlowFeatures(state, datasets, self, includes_current=False)
        self.slow.changed.connect(self.refresh_soon)
        self.plot.picked.connect(self._drag_marker)
        self.names, self.sliders = {}, {}
        grid = QGridLayout()
        grid.setSpacing(4)
        for line, (name, param) in enumerate(DISTURBANCES.items()):
            tip = f"Plot the score against this. {param.help}"
            self.names[name] = button(name, tip, partial(self._plot, name), "segment")
            self.names[name].setCheckable(True)
            self.names[name].setAccessibleName(f"Plot {name}")
            self.sliders[name] = NumberSlider(param, f"{{}}{unit(name)}".format)
            self.sliders[name].changed.connect(partial(self.disturb, name))
            grid.addWidget(self.names[name], line, 0)
            grid.addWidget(self.sliders[name], line, 1)
        self.reset = button("Undo all", "Put every slider back to 0.", self._reset_amounts)
        plotted = column(
            (self.plot, 1), row(self.score, None, *self.slow.buttons.values()), spacing=4
        )
        lower = row((grid, 2), (plotted, 3), spacing=16)
        column(
            row((self.caption, 1), self.reset), (self.gallery, 4), (lower, 5), on=self, spacing=6
        )
        look.changed.connect(self._redraw)
        self._show_controls()

    def disturb(self, name: str, amount: int) -> None:
        self.amounts[name] = amount
        self._plot(name)

    def _drag_marker(self, amount: float) -> None:
        self.disturb(self.plotted, round(np.clip(amount, *DISTURBANCES[self.plotted].slider)))

    def _reset_amounts(self) -> None:
        self.amounts = dict.fromkeys(DISTURBANCES, 0)
        self._plot(self.plotted)

    def _plot(self, name: str) -> None:
        self.plotted = name
        self._show_controls()
        self.refresh_soon()

    def _choose_score(self, score: str) -> None:
        self._chosen_score = score
        self._redraw()

    def _show_controls(self) -> None:
        for name, amount in self.amounts.items():
            self.names[name].setChecked(name == self.plotted)
            self.sliders[name].show_value(amount)
        self.reset.setEnabled(any(self.amounts.values()))
        self.plot.mark(self.amounts[self.plotted])

    def clear(self) -> None:
        self._finder = self._robustness = None
        self.variants = []
        self.gallery.show_tiles()
        self._draw(self.plotted, "", {})

    def refresh(self) -> None:
        subject, model, problem = self.picker.subject, self.model, self.training.problem
        self.slow.refresh()
        if subject is None or model is None or problem is None:
            self.wait_for_model()
        else:
            if self._finder is None or self._finder.problem is not problem:
                self._finder = NeighbourFinder(problem, False)
            amounts = dict(self.amounts)
            work = partial(semantic_gap.compare_disturbed, model, subject, amounts, self._finder)
            self.query.ask((model, subject, amounts, problem), work, self._show)
            self._refresh_curves()

    def _refresh_curves(self) -> None:
        run, name = self.training.run, self.plotted
        if run is None or not self.training.finished:
            self._curves.clear()
            self._draw(name, "waiting for training to end", {})
            return
        if self._robustness is None or self._robustness.run is not run:
            self._robustness = Robustness(run)
            self._curves.clear()
        robustness = self._robustness
        if name != self._drawn[0]:
            self._curves.clear()
            self._draw(name, "", {})
        part = "validation" if len(run.problem.validation) else "training"
        remark = counted(len(robustness.rows), f"{part} picture")

        def on_progress(progress: Progress) -> None:
            self._draw(name, f"{progress.what}… {progress.summary}", progress.partial)

        def done(found: DisturbanceCurves) -> None:
            self._draw(name, " ".join(robustness.obstacles) or remark, found)

        features = self.slow.wanted()
        work = partial(robustness.curves, name, features)
        self._curves.ask((robustness, name, features), work, done, on_progress)

    def _draw(self, name: str, remark: str, found: DisturbanceCurves) -> None:
        self._drawn = name, remark, found
        self._redraw()

    def _redraw(self) -> None:
        name, remark, found = self._drawn
        problem = self._robustness.run.problem if self._robustness else None
        positive = problem.positive if problem else None
        score = self._chosen_score or (
            scores.main_score(problem.data.counts) if problem else "accuracy"
        )
        self.score.show_value(score)
        title = scores.TITLES[score]
        if problem is not None and score != "accuracy":
            names = problem.data.class_names
            title = f"mean {title}" if positive is None else f"{title} of {names[positive]}"
        across = f"{name} ({unit(name)})"
        self.plot.describe(f"{title[0].upper()}{title[1:]} by {across}", remark=remark)
        self.plot.name_axes(across, title)
        colours = cycle((look.colours.accent, look.colours.warning, *look.colours.classes[2:]))
        titles = {kind: image.feature(kind).title for kind in image.names()}
        amounts = semantic_gap.levels(name)
        self.plot.set_axes(DISTURBANCES[name].slider, (0, 1))
        self.plot.show_lines(
            [
                Line(amounts[: len(y)], y, colour, titles[kind], dashed=not place, dots=True)
                for place, (kind, colour) in enumerate(zip(titles, colours, strict=False))
                if kind in found and len(y := found[kind][score])
            ]
        )

    def _show(self, variants: list[Variant]) -> None:
        self.variants = variants
        original, changed, *others = variants
        data = original.subject.data
        features = image.feature(data.options.features).title
        if not changed.l2:
            text = "Move a slider. You still see the same thing, but the model gets other numbers."
        elif others and changed.l2 > others[0].l2:
            text = f"By {features}, another picture is now nearer to the original than its copy."
        else:
            text = f"By {features}, no other picture is as near to the original as its copy."
        self.set_caption(text)

        def tile(place: int) -> Tile:
            variant, prediction = variants[place], variants[place].prediction
            flipped = variant is changed and prediction.predicted != original.prediction.predicted
            predicted = f"predicted {prediction.summary(data.class_names)}"
            distances = f"L1 {distance_text(variant.l1)}  ·  L2 {distance_text(variant.l2)}"
            captions = (
                TileCaption(_TITLES[place]),
                TileCaption(predicted, prediction.predicted, "warning" if flipped else "ink"),
                TileCaption(distances if place else "", colour="muted"),
            )
            return Tile(variant.subject.picture, captions)

        self.gallery.show_tiles(len(variants), tile)
