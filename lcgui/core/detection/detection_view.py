"""A scan, prepared for display."""

from dataclasses import dataclass

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data.search import Search
from lcgui.core.detection import pyramid, scoring
from lcgui.core.detection.boxes import Detections
from lcgui.core.detection.detector import Detector, Scan, scan
from lcgui.core.features import image
from lcgui.core.formats.boxes.albums import Album, Photograph

_LONGEST_SIDE = 1600
_TEMPLATE_PIXELS = 60_000


@dataclass(frozen=True, eq=False)
class DetectionView:
    album: Album
    scan: Scan
    search: Search
    found: Detections
    """The boxes after suppression, including those below the threshold."""
    picture: np.ndarray
    """The photograph, no larger than a screen."""
    template: np.ndarray | None
    truth: np.ndarray | None
    """The true boxes, if they are known."""
    verdicts: np.ndarray | None
    """Whether each of `found` is right, false or ignored: see `scoring.match_boxes`."""
    trained: bool
    """Whether the photograph trained the model."""
    span: tuple[float, float]
    """The scores at the two ends of the score maps' colours."""

    @property
    def photograph(self) -> Photograph:
        return self.scan.pyramid.photograph

    def box_at(self, x: float, y: float, threshold: float) -> int | None:
        """Return the lowest-scoring box around a point, since it is the likeliest to be false."""
        boxes = self.found.above(threshold).boxes
        inside = np.flatnonzero((boxes[:, :2] <= (x, y)).all(1) & (boxes[:, 2:] >= (x, y)).all(1))
        return int(inside[-1]) if len(inside) else None

    def best(self, level: int) -> tuple[int, int]:
        """Return the row and the column of a level's best window."""
        scores = self.scan.maps[level]
        return divmod(int(scores.argmax()), scores.shape[1])

    def window(self, level: int, row: int, column: int) -> np.ndarray:
        return self.scan.pyramid.windows(level, np.array([row]), np.array([column]))[0]

    def nearest(self, level: int, x: float, y: float) -> tuple[int, int]:
        """Return the row and the column of the window whose centre is nearest to a point."""
        left, top, right, bottom = self.map_box(level)
        rows, columns = self.scan.maps[level].shape
        row, column = (y - top) / (bottom - top) * rows, (x - left) / (right - left) * columns
        return int(np.clip(row, 0, rows - 1)), int(np.clip(column, 0, columns - 1))

    def map_box(self, level: int) -> np.ndarray:
        """Return where a score map lies on the photograph. Each score is at its window's centre."""
        rows, columns = self.scan.maps[level].shape
        ends = np.array([-0.5, rows - 0.5]), np.array([-0.5, columns - 0.5])
        windows = self.scan.pyramid.windows(level, *ends)
        return ((windows[:, :2] + windows[:, 2:]) / 2).ravel()

    def heat(self, level: int) -> np.ndarray:
        """Return (rows, columns) uint8: a level's scores, scaled from `span` to 0 to 255."""
        low, high = self.span
        shares = (self.scan.maps[level] - low) / (high - low or 1)
        return (shares.clip(0, 1) * 255).astype(np.uint8)


def build_view(
    detector: Detector,
    album: Album,
    photograph: Photograph,
    search: Search,
    name: str,
    before: DetectionView | None,
) -> Task[DetectionView]:
    """Scan a photograph and prepare it for display. `name` is the name of the positive class."""
    scanned = yield from scan(detector, photograph, search, before.scan if before else None)
    found, truth, verdicts = scanned.found(search), None, None
    if before and before.photograph is photograph:
        picture = before.picture
    else:
        small = scanned.pyramid.picture.copy()
        small.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        picture = np.asarray(small)
    if photograph.marked is not None:
        try:
            true = photograph.truth(album.kind(search.sought, name))
            truth, verdicts = true[0], scoring.match_boxes(found, true)
        except LcguiError:  # the kind of object is yet to be chosen
            pass
    drawing = image.feature(pyramid.sliding_features()).template
    weights = detector.template[:-1]
    template = drawing.draw(weights, detector.shape, 1, _TEMPLATE_PIXELS) if drawing else None
    maps = scanned.maps or [np.zeros(1)]
    span = float(np.median(maps[0])), max(float(each.max()) for each in maps)
    trained = bool(detector.photographs) and photograph.sha256 in detector.photographs
    return DetectionView(
        album, scanned, search, found, picture, template, truth, verdicts, trained, span
    )
