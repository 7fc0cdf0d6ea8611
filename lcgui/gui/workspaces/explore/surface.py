"""The loss over the two weights, with each solver's path up to the iteration shown."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QCheckBox, QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.canvas.contours import BANDS, contour_bands
from lcgui.core.learning.fitted import Editable
from lcgui.core.learning.run import Run
from lcgui.core.learning.solvers import solver, solvers
from lcgui.core.linear.loss_surface import LossSurface, in_plane, loss_surface, racers
from lcgui.core.linear.updates import Update, batches_of, update_at
from lcgui.gui.controllers.jobs import JobRunner
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import column, described, group, label, row
from lcgui.gui.widgets.plot import Dot, Dots, Line, Plot
from lcgui.gui.widgets.printing import Scale
from lcgui.gui.widgets.theme import class_colour, look, rgb

STAR = 5
_MOST_MARKED = 41
"""The most points at which a path has a dot on each, to show how long its steps are."""
_PATH_COLOURS = (4, 5, 2, 3, 6, 7)
_ARROW = np.array([0, 1, 0.75 + 0.14j, 1, 0.75 - 0.14j])
_TIP = (
    "The loss for each pair of weights. Paler is lower, and the star marks the lowest loss. The "
    "bias is fixed at its best value. The arrow points against the gradient, and is longer where "
    "the gradient is larger."
)


class _SurfacePlot(Plot):
    """A plot that ignores the pointer, since a path has no single value at an x."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        event.ignore()


class LossSurfacePanel(QWidget):
    def __init__(self, state: State, training: Training) -> None:
        super().__init__()
        self._state, self._training = state, training
        self._run: Run | None = None
        self.surface: LossSurface | None = None
        self._levels = np.empty(0)
        self._update: Update | None = None
        self.plot = _SurfacePlot("Loss surface", _TIP)
        self.plot.item.showGrid(y=False)
        self.plot.item.setAspectLocked()  # otherwise a long valley would look round
        self.plot.view.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._image = pg.ImageItem(axisOrder="row-major")
        self._image.setZValue(-10)
        self._marks = Dots()
        for item in (self._image, self._marks):
            self.plot.item.addItem(item, ignoreBounds=True)
        self.solver_boxes = {
            name: described(QCheckBox(kind.title), f"Show {kind.title}", "Draw this solver's path.")
            for name, kind in solvers().items()
            if kind.uses_step_size
        }
        for box in self.solver_boxes.values():
            box.clicked.connect(self._choose)
        self._boxes = group(row(*self.solver_boxes.values(), None))
        self.caption = label(wrap=True)
        column((self.plot, 100), self._boxes, self.caption, None, on=self, spacing=4)
        self._query: Query = Query(self, self._show_error)
        self._gradient_runner = JobRunner(self)
        for signal in (training.run_changed, state.view_changed, state.presenting_changed):
            signal.connect(self._refresh)
        look.changed.connect(self._draw)
        self._draw()

    def showEvent(self, event: object) -> None:
        self._refresh()

    def _choose(self) -> None:
        self._state.set_view(
            racers=tuple(name for name, box in self.solver_boxes.items() if box.isChecked())
        )

    def _refresh(self) -> None:
        training, shown_solvers = self._training, self._state.view.racers
        if (run := training.run) is None:
            self._query.clear()
            self._show_error(LcguiError(training.hint))
        elif self.isVisible():
            if training.finished:
                work = partial(
                    _compute_surface, run, self._state.document.settings.step_size, shown_solvers
                )
                self._query.ask((run, shown_solvers), work, self._show_surface)
            self._request_gradient()

    def _show_error(self, error: LcguiError) -> None:
        self._gradient_runner.cancel()
        self.surface = self._run = self._update = None
        self.caption.setText(str(error))
        self._draw()

    def _show_surface(self, computed: tuple[Run, LossSurface, np.ndarray, np.ndarray]) -> None:
        self._run, self.surface, bands, self._levels = computed
        left, right, bottom, top = self.surface.grid.bounds
        self._image.setImage(bands, levels=(0, BANDS + 1))
        self._image.setRect(QRectF(left, bottom, right - left, top - bottom))
        self._request_gradient()

    def _request_gradient(self) -> None:
        """Compute the gradient at the iteration shown, and then redraw the paths."""
        run, training = self._run, self._training
        if run is not None and run is training.run:
            work = partial(update_at, run, training.step or 0, training.batch)
            self._gradient_runner.submit(
                work, self._show_gradient, failed=lambda _: self._show_gradient(None)
            )

    def _show_gradient(self, update: Update | None) -> None:
        self._update = update
        self._draw()

    def _draw(self) -> None:
        surface, run, view = self.surface, self._run, self._state.view
        self.plot.setVisible(surface is not None)
        self._boxes.setVisible(surface is not None and self._state.shows_control("racers"))
        self.caption.setVisible(surface is None)
        if surface is None or run is None or not self.isVisible():
            return
        self._describe(run)
        self.plot.set_axes(surface.frame[:2], surface.frame[2:])
        lines, ink = [], look.colours.ink
        dots = [Dot(surface.minimum[0], surface.minimum[1], ink, 8, STAR)]
        time = np.inf if view.step is None else view.step
        time += (self._training.batch or 0) / (batches_of(run) or 1)
        span = np.ptp(np.reshape(surface.frame, (2, 2)), axis=1).max()
        near = surface.minimum - 4 * span, surface.minimum + 4 * span
        here = None if self._update is None else in_plane(self._update.model.weights)
        for place, (name, box) in enumerate(self.solver_boxes.items()):
            box.setVisible(name in racers(run.settings.model))
            box.setChecked(view.racers is None or name in view.racers)
            if (path := surface.paths.get(name)) is None:
                continue
            corners = path.until(time)
            if name == run.settings.solver and here is not None and time % 1 > 0:
                corners = np.vstack([corners, here])
            x, y = corners.clip(*near).T
            colour = class_colour(_PATH_COLOURS[place % len(_PATH_COLOURS)])
            title, step = solver(name).title, "shrinking" if path.shrinks else f"{path.step:g}"
            lines.append(Line(x, y, colour, title, label=f"{title}, step {step}"))
            if len(x) <= _MOST_MARKED:
                dots += [Dot(a, b, colour, 2.8) for a, b in zip(x[:-1], y[:-1], strict=True)]
            dots.append(Dot(x[-1], y[-1], colour, 4.5))
        if self._update is not None and here is not None and abs(here).max() < 1e100:
            arrow = complex(*here) + _ARROW * _gradient_arrow(self._update, span, self._levels)
            x, y = np.c_[arrow.real, arrow.imag].clip(*near).T
            lines.append(Line(x, y, ink, "−gradient"))
        self.plot.show_lines(lines)
        self._marks.show_dots(dots)

    def _describe(self, run: Run) -> None:
        assert isinstance(run.model, Editable)
        colours = look.colours
        shades = np.linspace(rgb(colours.surface), rgb(colours.faint), BANDS + 6).astype(np.uint8)
        self._image.setLookupTable(shades[[*range(BANDS), -1]])
        names = run.model.preprocessor.term_names(run.problem.data.feature_names)
        units = "standardised " if run.settings.standardize else ""
        self.plot.describe("Loss surface", remark="★ lowest loss")
        self.plot.name_axes(*(f"weight of {units}{name}" for name in names))
        ticks = [(at, f"{self._levels[round(at * BANDS)]:.3g}") for at in (0, 0.5, 1)]
        self.plot.scale = Scale("loss; the star marks the lowest", shades[None, :BANDS], ticks)


def _gradient_arrow(update: Update, span: float, levels: np.ndarray) -> complex:
    """Return the arrow of the negative gradient.

    Its length grows with a root of the slope, so that it stays visible near the minimum.
    """
    down = -complex(*in_plane(update.gradient[:, :2]))
    usual = (levels[BANDS // 2] - levels[0]) / span
    if not (0 < abs(down) < np.inf and usual > 0):
        return 0
    return down / abs(down) * 0.2 * span * min(abs(down) / usual, 1) ** 0.3


def _compute_surface(
    run: Run, step_size: float | None, shown_solvers: tuple[str, ...] | None
) -> Task[tuple[Run, LossSurface, np.ndarray, np.ndarray]]:
    surface = yield from loss_surface(run, step_size, shown_solvers, pixels=80)
    return run, surface, *contour_bands(surface.values)
