"""The sample's nearest training samples under L1 and L2, above every sample to pick from."""

from functools import partial

from lcgui.core.explaining.inspection import (
    InspectedSample,
    NeighbourFinder,
    Neighbours,
    distance_text,
)
from lcgui.core.features.image import feature
from lcgui.core.learning.registry import learner
from lcgui.core.learning.settings import PARAMS
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import button, column, group, label, row
from lcgui.gui.widgets.gallery import Gallery, Tile, TileCaption
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.inspect.panel import InspectPanel
from lcgui.gui.workspaces.inspect.picker import SamplePicker
from lcgui.gui.workspaces.panels.why_view import sample_tile

MOST_IN_A_ROW, MOST_VOTERS = 10, 200
"""The most neighbours shown: `MOST_IN_A_ROW` usually, and `MOST_VOTERS` if they vote."""
_TILE_WIDTH = 76
_METRICS = {"l1": "the sum of absolute differences", "l2": "the straight-line distance"}


class NeighboursPanel(InspectPanel):
    def __init__(self, state: State, training: Training, picker: SamplePicker) -> None:
        super().__init__(state, training, picker)
        self._finder: NeighbourFinder | None = None
        self._shown: InspectedSample | None = None
        self.found: Neighbours | None = None
        self.nearest: dict[str, Gallery] = {}
        parts: list = []
        for metric, title in PARAMS["metric"].choices.items():
            tip = "The nearest training samples, nearest first. Click one to inspect it."
            self.nearest[metric] = Gallery(f"Neighbours under {title}", tip, _TILE_WIDTH)
            self.nearest[metric].picked.connect(partial(self._pick_neighbour, metric))
            heading = label(f"Nearest by {title}, {_METRICS[metric]}", "heading")
            parts += [heading, (self.nearest[metric], 4)]
        self.samples = Gallery("Samples", "Click a sample, or press Enter, to inspect it.", 58, 80)
        self.samples.picked.connect(picker.pick)
        self._sample_list = group(label("Pick a sample", "heading"), (self.samples, 1), spacing=4)
        tip = "See how the neighbours change with the kind of features."
        self.compare = button("Compare features", tip, partial(state.set_view, page="features"))
        top = row((self.caption, 1), self.compare)
        self._column = column(top, *parts, self._sample_list, on=self, spacing=4)

    def resizeEvent(self, event: object) -> None:
        """Hide the list of samples if there is little height, as on a projector."""
        self._sample_list.setVisible(self.height() >= look.px(400))
        self.refresh_soon()

    def clear(self) -> None:
        self._finder = self.found = self._shown = None
        for gallery in (self.samples, *self.nearest.values()):
            gallery.show_tiles()

    def refresh(self) -> None:
        subject, problem = self.picker.subject, self.training.problem
        pictures = self.data.images is not None
        self.compare.setVisible(pictures)
        self._column.setStretchFactor(self._sample_list, 5 if pictures else 16)
        if subject is None or problem is None or not len(problem.train):
            self.wait_for_model()
            return
        if subject is not self._shown:
            self._shown = subject
            self.samples.show_tiles(subject.data.samples, partial(_choice_tile, subject))
            if subject.row is not None:
                self.samples.reveal(subject.row)
        settings = self.state.document.settings
        voting = learner(settings.model).voters(settings)
        standardize = settings.standardize if voting else None
        finder = self._finder
        if finder is None or (finder.problem, finder.standardize) != (problem, standardize):
            finder = self._finder = NeighbourFinder(problem, standardize, self.training.model)
        in_a_row = min(self.width() // look.px(_TILE_WIDTH + 2), MOST_IN_A_ROW)
        voters = voting or ("", 0)
        count = min(max(voters[1], 1, in_a_row), MOST_VOTERS)
        work, done = partial(finder.nearest, subject, count), partial(self._show, subject, voters)
        self.query.ask((finder, subject, count, voters), work, done)

    def _show(self, subject: InspectedSample, voters: tuple[str, int], found: Neighbours) -> None:
        data, self.found = subject.data, found
        text = f"The training samples nearest to {subject.name}, each with its distance."
        kind = ["standardised"] * found.standardized
        kind += [] if data.images is None else [feature(data.options.features).title]
        text += f" The features are {' '.join(kind)}." * bool(kind)
        self.set_caption(text + (" The outlined ones vote." if voters[1] else ""))

        def tile(metric: str, place: int) -> Tile:
            row = int(found.rows[metric][place])
            text = "itself" if row == subject.row else distance_text(found.distances[metric][place])
            votes = metric == voters[0] and place < voters[1]
            return sample_tile(data, row, TileCaption(text, colour="muted"), marked=votes)

        for metric, gallery in self.nearest.items():
            gallery.show_tiles(len(found.rows[metric]), partial(tile, metric))

    def _pick_neighbour(self, metric: str, place: int) -> None:
        if self.found is not None:
            self.picker.pick(self.found.rows[metric][place])


def _choice_tile(subject: InspectedSample, row: int) -> Tile:
    tile = sample_tile(subject.data, row)
    captions = tile.captions if tile.picture is None else ()
    return Tile(tile.picture, captions, tile.tip, marked=row == subject.row)
