"""The loss over the two weights, with the paths of BGD and SGD as far as the scrubber."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.canvas.shading import BAND_POWER, contour_bands
from lcgui.core.models.linear.loss_surface import LossSurface, loss_surface
from lcgui.core.models.run import Run
from lcgui.core.models.solvers import solver
from lcgui.gui.controllers.jobs import Lane
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import column, label
from lcgui.gui.widgets.plot import Dot, Dots, Line, Plot
from lcgui.gui.widgets.printing import Scale
from lcgui.gui.widgets.theme import class_colour, look, rgb

BANDS, STAR = 14, 5
MOST_CORNERS = 110
_PATH_COLOURS = (5, 4)


class _Map(Plot):
    """A path has no one value at an x, so there is nothing to read out."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        event.ignore()


class Surface(QWidget):
    def __init__(self, state: State, training: Training) -> None:
        super().__init__()
        self._state, self._training = state, training
        self._run: Run | None = None
        self.surface: LossSurface | None = None
        self.plot = _Map("Loss surface", "Paler is lower. The star is the least loss.")
        self.plot.item.showGrid(y=False)
        self._image = pg.ImageItem(axisOrder="row-major")
        self._image.setZValue(-10)
        self._marks = Dots()
        for item in (self._image, self._marks):
            self.plot.item.addItem(item, ignoreBounds=True)
        self.story = label(wrap=True)
        column((self.plot, 100), self.story, None, on=self, spacing=4)
        self._lane = Lane(self)
        training.run_changed.connect(self._follow)
        for signal in (state.view_changed, look.changed):
            signal.connect(self._draw)
        self._draw()

    def showEvent(self, event: object) -> None:
        self._follow()

    def _follow(self) -> None:
        run = self._training.run
        if run is None:
            self._lane.cancel()
            self._run = None
            self._fail(LcguiError(self._training.hint))
        elif run is not self._run and run.status != "running" and self.isVisible():
            self._run = run
            self._lane.submit(partial(_measure, run), self._take, failed=self._fail)

    def _fail(self, error: LcguiError) -> None:
        self.surface = None
        self.story.setText(str(error))
        self._draw()

    def _take(self, measured: tuple[LossSurface, np.ndarray]) -> None:
        self.surface, bands = measured
        left, right, bottom, top = self.surface.grid.bounds
        self._image.setImage(bands, levels=(0, BANDS - 1))
        self._image.setRect(QRectF(left, bottom, right - left, top - bottom))
        self._draw()

    def _draw(self) -> None:
        surface, run = self.surface, self._run
        self.plot.setVisible(surface is not None)
        self.story.setVisible(surface is None)
        if surface is None or run is None or not self.isVisible():
            return
        low, high = rgb(look.colours.surface), rgb(look.colours.faint)
        shades = np.linspace(low, high, BANDS).astype(np.uint8)
        self._image.setLookupTable(shades)
        names = run.problem.data.feature_names
        units = "standardised " if run.settings.standardize else ""
        self.plot.describe(
            "Loss surface", remark=f"w for {units}{names[0][:12]} →, {names[1][:12]} ↑"
        )
        self.plot.name_axes(*(f"weight of {units}{name}" for name in names))
        losses = surface.values[np.isfinite(surface.values)]
        ticks = [
            (at, f"{losses.min() + np.ptp(losses) * at ** (1 / BAND_POWER):.3g}")
            for at in (0, 0.5, 1)
        ]
        self.plot.scale = Scale("loss; the star is the least", shades[None], ticks)
        bounds = surface.grid.bounds
        self.plot.set_axes(bounds[:2], bounds[2:])
        lines, ink = [], look.colours.ink
        dots = [Dot(surface.minimum[0], surface.minimum[1], ink, 8, STAR)]
        step = self._state.view.step
        for (name, whole), code in zip(surface.paths.items(), _PATH_COLOURS, strict=True):
            path = whole[: None if step is None else step + 1]
            keep = np.unique(np.geomspace(1, len(path), MOST_CORNERS).round().astype(int)) - 1
            span = bounds[1] - bounds[0]
            x, y = path[keep].clip(surface.minimum - 2 * span, surface.minimum + 2 * span).T
            lines.append(Line(x, y, class_colour(code), solver(name).title))
            dots.append(Dot(x[-1], y[-1], class_colour(code), 4.5))
        self.plot.show_lines(lines)
        self._marks.show_dots(dots)


def _measure(run: Run) -> Task[tuple[LossSurface, np.ndarray]]:
    surface = yield from loss_surface(run, pixels=64)
    return surface, contour_bands(surface.values, BANDS)
