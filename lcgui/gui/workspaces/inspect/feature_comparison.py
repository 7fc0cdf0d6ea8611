"""Every image feature side by side, each with its projection and the sample's neighbours."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QSizePolicy, QWidget

from lcgui.core.base.glossary import explained
from lcgui.core.base.tasks import Progress
from lcgui.core.canvas.feature_comparison import FeatureComparison, FeatureView, FeatureViews
from lcgui.core.document.view import Window
from lcgui.core.explaining.inspection import InspectedSample
from lcgui.core.features import image
from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import button, column, group, label, row
from lcgui.gui.widgets.gallery import Gallery
from lcgui.gui.widgets.plot import Dot, Dots, Line, Plot
from lcgui.gui.widgets.theme import class_colour, look
from lcgui.gui.workspaces.inspect.neighbours import sample_tile
from lcgui.gui.workspaces.inspect.panel import InspectPanel
from lcgui.gui.workspaces.inspect.picker import SamplePicker
from lcgui.gui.workspaces.panels.features import SlowFeatures, heading

_TILE_WIDTH = 80


class _FeatureColumn(QWidget):
    def __init__(self, name: str, picker: SamplePicker) -> None:
        super().__init__()
        self.feature_view: FeatureView | None = None
        self._picker, title = picker, heading(name)
        tip = explained("PCA", "The axes are the first two principal components.")
        self.plot = Plot(title, tip)
        self.plot.name_axes("component 1", "component 2")
        self.plot.item.showGrid(y=False)
        self._dots = Dots()
        self.plot.item.addItem(self._dots, ignoreBounds=True)
        tip = "The nearest training pictures by L2, nearest first. Click one to inspect it."
        self.gallery = Gallery(f"Neighbours by {image.feature(name).title}", tip, 40)
        self.gallery.picked.connect(self._pick)
        self.agreement, self.note = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self._found = group((self.plot, 2), (self.gallery, 1), self.agreement, spacing=4)
        self._absent = group(label(title, "heading"), self.note, None)
        column(self._found, self._absent, on=self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def show_feature_view(self, feature_view: FeatureView | str, drawn: np.ndarray) -> None:
        self._found.setVisible(not isinstance(feature_view, str))
        self._absent.setVisible(isinstance(feature_view, str))
        if isinstance(feature_view, str):
            self.feature_view = None
            self.note.setText(feature_view)
            self.gallery.show_tiles()
            self.plot.show_lines([])
            return
        self.feature_view, space = feature_view, feature_view.space
        data, points = space.problem.data, space.plane.points
        box = Window.around(
            np.vstack([points[drawn], points[feature_view.nearest], feature_view.point]), True
        )
        self.plot.set_axes(
            (box.x - box.width / 2, box.x + box.width / 2),
            (box.y - box.height / 2, box.y + box.height / 2),
        )
        self.plot.describe(self.plot.title, remark=f"{data.features:,} features")
        ends = np.array(
            [end for near in feature_view.nearest for end in (feature_view.point, points[near])]
        )
        xs, ys = ends.reshape(-1, 2).T
        self.plot.show_lines([Line(xs, ys, look.colours.ink, label="to the nearest pictures")])
        dots = [
            Dot(x, y, class_colour(code), 2.6, code)
            for (x, y), code in zip(points[drawn], data.codes[drawn].tolist(), strict=True)
        ]
        x, y = feature_view.point
        self._dots.show_dots([*dots, Dot(x, y, look.colours.ink, 5.5, hollow=True)])
        self.gallery.show_tiles(
            len(feature_view.nearest), lambda at: sample_tile(data, feature_view.nearest[at])
        )
        template = "For {:.0%} of validation pictures, the nearest has the same class."
        self.agreement.setText("" if space.agreement is None else template.format(space.agreement))

    def _pick(self, place: int) -> None:
        if self.feature_view is not None:
            self._picker.pick(self.feature_view.nearest[place])


class FeatureComparisonPanel(InspectPanel):
    def __init__(
        self, state: State, training: Training, picker: SamplePicker, datasets: Datasets
    ) -> None:
        super().__init__(state, training, picker)
        self._compared: FeatureComparison | None = None
        self._shown: tuple[FeatureViews, str] = {}, ""
        self.slow = SlowFeatures(state, datasets, self, includes_current=True)
        self.slow.changed.connect(self.refresh_soon)
        self.columns = {name: _FeatureColumn(name, picker) for name in image.names()}
        tip = "Go back to the neighbours by L1 and L2."
        self.back = button("Back", tip, partial(state.set_view, page="sample"))
        body = row(*((each, 1) for each in self.columns.values()), spacing=14)
        column(row((self.caption, 1), *self.slow.buttons.values(), self.back), (body, 1), on=self)
        look.changed.connect(self._redraw)

    def resizeEvent(self, event: object) -> None:
        self.refresh_soon()

    def clear(self) -> None:
        self._compared = None
        self._draw({})

    def refresh(self) -> None:
        subject, problem = self.picker.subject, self.training.problem
        self.slow.refresh()
        for name, each in self.columns.items():
            each.setVisible(name in self.slow.wanted())
        if subject is None or problem is None or not len(problem.train):
            self.wait_for_model()
        elif problem.data is subject.data and subject.picture is not None:
            if self._compared is None or self._compared.problem is not problem:
                self._compared = FeatureComparison(problem)
                self._draw({})
            features = self.slow.wanted()
            count = max(self.width() // len(features) // look.px(_TILE_WIDTH), 2)
            work = partial(self._compared.views, subject.picture, subject.row, features, count)
            key = self._compared, subject, features, count
            self.query.ask(key, work, partial(self._show, subject), self._on_progress)

    def _on_progress(self, progress: Progress) -> None:
        self._draw(self._shown[0] | progress.partial, f"{progress.what}… {progress.summary}")

    def _show(self, subject: InspectedSample, found: FeatureViews) -> None:
        self.set_caption(
            f"Each dot is a picture, placed by PCA. The ring is {subject.name}, and its "
            "neighbours are below."
        )
        self._draw(found)

    def _draw(self, found: FeatureViews, waiting: str = "") -> None:
        self._shown = found, waiting
        self._redraw()

    def _redraw(self) -> None:
        found, waiting = self._shown
        drawn = self._compared.drawn if self._compared else np.empty(0, int)
        for name, each in self.columns.items():
            each.show_feature_view(found.get(name, waiting), drawn)
