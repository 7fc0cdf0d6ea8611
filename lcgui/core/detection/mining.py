"""Learning from photographs: their true boxes, and round by round their false alarms."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import scale_progress
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.data.dataset import Crop, Dataset, fingerprinting
from lcgui.core.data.search import Search
from lcgui.core.detection import boxes, crops, detector, placing, pyramid
from lcgui.core.detection.detector import Detector
from lcgui.core.detection.pyramid import Pyramid
from lcgui.core.document import Document
from lcgui.core.features import pictures
from lcgui.core.formats.boxes.albums import Album, Photograph

T = TypeVar("T")

ROUNDS = 2
MOST_CROPS = 1000
"""Of false alarms in a round, and of true boxes before they are mirrored."""
_HARD = -1.0
"""A window that scores above this is a false alarm, or nearly one."""
_CLEAR = 0.3
"""A box that overlaps no true box this much is not the object."""
_NEAR = 0.45
_PER_PHOTOGRAPH = 25
_PLACED_EACH, _MOST_PLACED = 20, 40_000_000
"""Windows for each true box, and values in all, that the placing is fitted to."""
_LEAST_ZOOM = 0.5
"""A true box under this share of the crops' object is too blurred to learn from."""


@dataclass(frozen=True, eq=False)
class Learnt:
    data: Dataset
    photographs: int
    annotated: bool
    objects: int
    false_alarms: tuple[int, ...]
    """For each round."""

    def into(self, document: Document) -> Document:
        """Put the new data into a document, which remembers its state before.

        Automatic standardising is turned off, since it makes boxes much less precise.
        """
        document = replace(document, before_learning=replace(document, before_learning=None))
        slides = self.data.layout.kind == pyramid.sliding_features()
        if slides and document.settings.standardize is None:
            document = document.tuned(standardize=False)
        return crops.holding(document, self.data)

    @property
    def summary(self) -> str:
        source = counted(self.photographs, "photograph")
        rounds = ", then ".join(map(str, self.false_alarms))
        if not self.annotated:
            return f"From {source}, taken to show none of the object: {rounds} false alarms."
        objects = counted(self.objects, "true box", "true boxes")
        return f"From {source}: {objects}, also mirrored, and {rounds} false alarms."


def teaching(album: Album) -> list[Photograph]:
    """Among annotated photographs, one with no annotation may show anything, and is left out."""
    return album.annotated or list(album.photographs)


def but_a_third(photographs: Sequence[Photograph]) -> Sequence[Photograph]:
    """The last third is left to score on. It is one stretch, as neighbours may be near copies."""
    return photographs[: len(photographs) - len(photographs) // 3]


def learn(document: Document, album: Album, photographs: Sequence[Photograph]) -> Task[Learnt]:
    """The document's data with crops from some of an album.

    Whatever the document's model, the one that searches is the linear one that proposes boxes.
    """
    start, positive = document.data, document.positive_class
    if reason := detector.obstacle_in(start):
        raise LcguiError(reason)
    assert positive is not None
    kind = album.kind(document.search.sought, start.class_names[positive])
    miner = _Miner(photographs, kind, document.search)
    annotated = any(each.marked is not None for each in photographs)
    stages = iter(range(total := 1 + 2 * ROUNDS + 4 * annotated))

    def stage(task: Task[T], what: str) -> Task[T]:
        done = next(stages)
        return scale_progress(task, done, done + 1, total, what)

    sliding = yield from pictures.with_features(start, pyramid.sliding_features())
    working = replace(document, data=sliding)
    gained: list[Crop] = []
    known = {crop.png for crop in start.added.crops} if start.added else set()

    def retrained(new: list[Crop], fitted: np.ndarray | None = None) -> Task[Detector]:
        nonlocal working
        new = [crop for crop in new if crop.png not in known]
        gained.extend(new)
        data = yield from crops.extended(working.data, new, frozenset(), fitted)
        working = crops.holding(working, data)
        return (yield from detector.proposer(working.problem()))

    now = yield from stage(detector.proposer(working.problem()), "Training")
    if annotated:
        if now.placing is None:
            fitted = yield from stage(miner.placing(now, loosely=True), "Placing the object")
            now = replace(now, placing=fitted)
        cut = yield from stage(miner.objects(now), "Cutting out the true boxes")
        now = yield from stage(retrained(cut, now.placing), "Training on the true boxes")
    objects, counts = len(gained) // 2, list[int]()
    while len(counts) < ROUNDS and all(counts):
        what = f"Round {len(counts) + 1} of {ROUNDS}"
        search = miner.false_alarms(now, crops.other_class(start, positive))
        alarms = yield from stage(search, f"{what}: looking for false alarms")
        counts.append(len(alarms))
        now = yield from stage(retrained(alarms), f"{what}: training")
    fitted = (yield from stage(miner.placing(now), "Fitting the boxes")) if annotated else None
    hashes = frozenset(each.sha256 for each in photographs)
    data = yield from crops.extended(start, gained, hashes, fitted, mined=True)
    yield from fingerprinting(data)
    return Learnt(data, len(photographs), annotated, objects, tuple(counts))


class _Miner:
    """Passes over the photographs. It holds one pyramid at a time, however many there are."""

    def __init__(self, photographs: Sequence[Photograph], kind: str, search: Search) -> None:
        self._photographs, self._kind, self._search = photographs, kind, search
        self._taken: set[tuple[int, bytes]] = set()

    def _scanned(self, number: int, now: Detector) -> Task[tuple[Pyramid, list[np.ndarray]]]:
        photograph = self._photographs[number]
        building = pyramid.build(photograph, now.shape, now.zoom(photograph, self._search))
        levels = yield from scale_progress(building, number, number + 1, len(self._photographs), "")
        yield Progress(number + 1, len(self._photographs))
        return levels, levels.score_maps(now.template[:-1], now.template[-1])

    def _true_boxes(self, photograph: Photograph) -> np.ndarray:
        truth, ignored = photograph.truth(self._kind)
        return truth[~ignored & (boxes.areas(truth) > 0)]

    def placing(self, now: Detector, loosely: bool = False) -> Task[np.ndarray | None]:
        """Fitted to the best windows on each true box; `loosely`, just the usual place."""
        plain, place = replace(now, placing=None), now.place(self._search)
        rows: list[np.ndarray] = []
        places: list[np.ndarray] = []
        for number, photograph in enumerate(self._photographs):
            if not len(truth := self._true_boxes(photograph)):
                continue
            levels, maps = yield from self._scanned(number, now)
            found, where = detector.best_windows(levels, maps, plain, self._search)
            overlap = boxes.overlaps(truth, placing.boxes_in(found.windows, place))
            for at, box in enumerate(truth):
                near = (overlap[at] > (_CLEAR if loosely else _NEAR)) & (overlap.argmax(0) == at)
                for row in np.flatnonzero(near)[: 1 if loosely else _PLACED_EACH]:
                    places.append(placing.places_of(box[None], found.windows[[row]])[0])
                    level, down, across = where[row]
                    rows.append(levels.features(level, down[None], across[None])[0])
            if len(rows) * len(now.template) > _MOST_PLACED:
                break
        if not rows:
            return None
        if loosely:
            return np.column_stack([np.zeros((4, len(now.template))), np.median(places, 0)])
        return (yield from placing.fit(np.array(rows), np.array(places), place))

    def objects(self, now: Detector) -> Task[list[Crop]]:
        """Each true box and its mirror image."""
        place, geometry = now.place(self._search), pyramid.Geometry.of(now.shape)
        out: list[Crop] = []
        for number, photograph in enumerate(self._photographs):
            truth = self._true_boxes(photograph)
            if not len(truth) or len(out) >= 2 * MOST_CROPS:
                continue
            windows = [placing.window_around(box, place, now.shape) for box in truth]
            zoom = now.shape[0] / min(window[3] - window[1] for window in windows)
            whole = Pyramid(photograph, pyramid.decoded(photograph, zoom), geometry, zoom, [])
            for window in windows:
                if window[3] - window[1] >= _LEAST_ZOOM * now.shape[0]:
                    out += crops.mirrored(whole, window, now.positive)
            yield Progress(number + 1, len(self._photographs))
        return out

    def false_alarms(self, now: Detector, negative: int) -> Task[list[Crop]]:
        """The worst of all the photographs."""
        worst: list[tuple[float, tuple[int, bytes], Crop]] = []
        for number, photograph in enumerate(self._photographs):
            levels, maps = yield from self._scanned(number, now)
            found = detector.best_windows(levels, maps, now, self._search)[0].above(_HARD)
            truth, ignored = photograph.truth(self._kind)
            clear = (boxes.overlaps(found.boxes, truth) < _CLEAR).all(1)
            clear &= ~boxes.shared(found.boxes, truth[ignored]).any(1)
            found = boxes.distinct(found[np.flatnonzero(clear)], _PER_PHOTOGRAPH)
            for score, window in zip(found.scores.tolist(), found.windows, strict=True):
                key, full = (number, window.tobytes()), len(worst) >= MOST_CROPS
                if key not in self._taken and not (full and score <= worst[0][0]):
                    crop = crops.as_crop(levels.crop(window), negative, photograph.name, window)
                    (heapq.heapreplace if full else heapq.heappush)(worst, (score, key, crop))
        self._taken |= {key for _, key, _ in worst}
        return [crop for _, _, crop in sorted(worst, key=lambda each: each[1])]
