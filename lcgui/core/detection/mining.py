"""Learning from photographs: their true boxes, and then hard negative mining in rounds."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import scale_progress
from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.base.words import counted
from lcgui.core.data.dataset import Crop, Dataset, fingerprinting
from lcgui.core.data.search import Search
from lcgui.core.data.splits import evenly_spaced
from lcgui.core.detection import boxes, crops, detector, placing, pyramid
from lcgui.core.detection.album_search import search_album
from lcgui.core.detection.detector import Detector
from lcgui.core.detection.pyramid import Pyramid
from lcgui.core.document import Document
from lcgui.core.features import pictures
from lcgui.core.formats.boxes import cutting, geometry
from lcgui.core.formats.boxes.albums import Album, Photograph, distinct

T = TypeVar("T")

ROUNDS = 2
MOST_CROPS = 1000
"""The limit on false alarms in a round, and on true boxes before they are mirrored."""
_HARD_NEGATIVE_SCORE = -1.0
"""The score above which a window is a false alarm, or nearly one."""
_CLOSE_OVERLAP = 0.45
_PER_PHOTOGRAPH = 25
_PLACED_EACH, _MOST_PLACED = 20, 40_000_000
"""The most windows for each true box, and values in all, that the placing is fitted to."""
_MOST_HELD_OUT = 100


@dataclass(frozen=True)
class Check:
    """The average precision on some held-out photographs, before and after learning."""

    photographs: int
    before: float
    after: float
    threshold: float | None = None
    """The threshold with the best F1 there, after learning."""


@dataclass(frozen=True, eq=False)
class MiningResult:
    data: Dataset
    photographs: int
    annotated: bool
    objects: int
    false_alarms: tuple[int, ...]
    """The number of false alarms in each round."""
    checks: tuple[Check, ...] = ()

    @property
    def is_worse(self) -> bool:
        return sum(x.after for x in self.checks) < sum(x.before for x in self.checks)

    def into(self, document: Document) -> Document:
        """Put the new data into a document, which remembers its state before.

        Automatic standardising is turned off, since it makes boxes much less precise. If
        learning lowered the average precision, the document stays as it is.
        """
        if self.is_worse:
            return document
        document = replace(document, before_learning=replace(document, before_learning=None))
        if self.checks and self.data.photographs:  # such crops say little about a good threshold
            search = replace(document.search, threshold=self.checks[-1].threshold)
            document = replace(document, search=search)
        slides = self.data.layout.kind == pyramid.sliding_features()
        if slides and document.settings.standardize is None:
            document = document.tuned(standardize=False)
        return crops.with_extended_data(document, self.data)

    @property
    def summary(self) -> str:
        source = counted(self.photographs, "photograph")
        rounds = ", then ".join(map(str, self.false_alarms))
        if not self.annotated:
            return f"Added from {source}, assumed not to show the object: {rounds} false alarms."
        objects = counted(self.objects, "true box", "true boxes")
        added = f"Added from {source}: {objects}, their mirror images, and {rounds} false alarms."
        if not self.checks:
            return added
        before, after = np.mean([(x.before, x.after) for x in self.checks], 0)
        held_out = counted(sum(x.photographs for x in self.checks), "held-out photograph")
        change = f"on {held_out}, average precision went from {before:.3f} to {after:.3f}."
        if self.is_worse:
            return f"Learning made the detector worse, so the earlier model is kept: {change}"
        return f"{added} In a check {change}"


def training_photographs(album: Album) -> list[Photograph]:
    """Return the photographs to learn from: the annotated ones or, if there are none, all.

    Beside annotated photographs, one with no annotation may show anything. Of a set that has its
    own parts, only the training part is used.
    """
    annotated = [each for each in album.annotated if not album.test_part or each.part == "train"]
    return annotated or list(album.photographs)


def first_two_thirds(photographs: Sequence[Photograph]) -> Sequence[Photograph]:
    """Return all but the last third, which is left to score on.

    That third is consecutive, since neighbouring photographs may be near copies.
    """
    return photographs[: len(photographs) - len(photographs) // 3]


def learn(
    document: Document, album: Album, photographs: Sequence[Photograph]
) -> Task[MiningResult]:
    """Add crops from some photographs of an album to the document's data, and check the result.

    The check is on the album's other annotated photographs, but never on a test set. If there are
    none, a trial holds out every third of these. A third is a small sample, so learning is only
    rejected if it is also worse on average when each other third is held out.
    """
    if reason := detector.why_data_cannot_detect(data := document.data):
        raise LcguiError(reason)
    assert document.positive_class is not None
    kind = album.kind(document.search.sought, data.class_names[document.positive_class])
    photographs, others = yield from _to_learn_and_to_check(
        document, album, distinct(photographs, kind)
    )

    def has_object(some: Sequence[Photograph]) -> bool:
        return any(len(each.truth(kind).objects) for each in some)

    def tried(learnt: Sequence[Photograph], held_out: Sequence[Photograph]) -> Task[MiningResult]:
        result = yield from mine(document, learnt, kind)
        check = yield from _compared(document, result.into(document), held_out, kind)
        return replace(result, checks=(check,))

    if has_object(others):
        return (yield from tried(photographs, others))
    trial = MiningResult(data, 0, True, 0, ())
    for start in (2, 1, 0) if len(photographs) >= 3 else ():
        if has_object(third := photographs[start::3]):
            rest = [each for at, each in enumerate(photographs) if at % 3 != start]
            latest = yield from relay(tried(rest, third), _as_trial)
            trial = replace(latest, checks=trial.checks + latest.checks)
            if not trial.is_worse:
                break
    if trial.is_worse:
        return trial
    return replace((yield from mine(document, photographs, kind)), checks=trial.checks)


def _as_trial(progress: Progress) -> Progress:
    return replace(progress, what=f"Trial: {progress.what}")


def _to_learn_and_to_check(
    document: Document, album: Album, photographs: Sequence[Photograph]
) -> Task[tuple[Sequence[Photograph], Sequence[Photograph]]]:
    """Return those of the photographs that may train, and the album's others to check on.

    A photograph whose crops validate, or are in the test share, must not train.
    """
    trained, cut = detector.trained_photographs(document.problem()), document.whole_data.photographs
    held_out, locked = set(cut) - trained, set(cut) - set(document.data.photographs)
    given, learning, others = set(photographs), [], []
    for done, each in enumerate(listed := dict.fromkeys([*photographs, *album.annotated])):
        if each in given and each.sha256 not in held_out:
            learning.append(each)
        elif each.marked is not None and not (album.test_part and each.part == album.test_part):
            others += [each] * (each.sha256 not in trained and each.sha256 not in locked)
        yield Progress(done, len(listed), "Checking the photographs")
    if not learning:
        raise LcguiError(
            "These photographs are all kept for validation or testing, so the model cannot learn "
            "from them. Choose others."
        )
    return learning, others


def _compared(
    before: Document, after: Document, photographs: Sequence[Photograph], kind: str
) -> Task[Check]:
    rows = evenly_spaced(np.arange(len(photographs)), _MOST_HELD_OUT)
    album = Album("", tuple(photographs[row] for row in rows))
    scores, search, what = [], replace(before.search, sought=kind), "Scoring held-out photographs"
    for done, document in enumerate((before, after)):
        found = yield from scale_progress(detector.trained(document), done, done, 2, what)
        searching = search_album(replace(found, photographs=frozenset()), album, search, kind)
        curve = (yield from scale_progress(searching, done, done + 1, 2, what)).curve
        scores.append(round(curve.average_precision, 3) if curve else 0)
    return Check(
        len(album.photographs), scores[0], scores[1], curve.best_threshold if curve else None
    )


def mine(document: Document, photographs: Sequence[Photograph], kind: str) -> Task[MiningResult]:
    """Add the photographs' true boxes and false alarms to the data, with no check.

    The search always uses the linear model that proposes boxes, whatever the document's model.
    """
    start, positive = document.data, document.positive_class
    assert positive is not None
    scanner = _PhotographScanner(photographs, kind, document.search)
    annotated = any(each.marked is not None for each in photographs)
    stages = iter(range(total := 1 + 2 * ROUNDS + 4 * annotated))

    def stage(task: Task[T], what: str) -> Task[T]:
        done = next(stages)
        return scale_progress(task, done, done + 1, total, what)

    sliding = yield from pictures.with_features(start, pyramid.sliding_features())
    working = replace(document, data=sliding)
    added: list[Crop] = []
    known = {crop.png for crop in start.added.crops} if start.added else set()

    def retrained(new: list[Crop], fitted: np.ndarray | None = None) -> Task[Detector]:
        nonlocal working
        new = [crop for crop in new if crop.png not in known]
        added.extend(new)
        data = yield from crops.extended(working.data, new, frozenset(), fitted)
        working = crops.with_extended_data(working, data)
        return (yield from detector.proposer(working.problem()))

    current = yield from stage(detector.proposer(working.problem()), "Training")
    if annotated:
        if current.placing is None:
            fitted = yield from stage(
                scanner.placing(current, usual_only=True), "Placing the object"
            )
            current = replace(current, placing=fitted)
        cut = yield from stage(scanner.objects(current), "Cutting out the true boxes")
        current = yield from stage(retrained(cut, current.placing), "Training on the true boxes")
    objects, counts = len(added) // 2, list[int]()
    while len(counts) < ROUNDS and all(counts):
        what = f"Round {len(counts) + 1} of {ROUNDS}"
        search = scanner.false_alarms(current, crops.other_class(start, positive))
        alarms = yield from stage(search, f"{what}: looking for false alarms")
        counts.append(len(alarms))
        current = yield from stage(retrained(alarms), f"{what}: training")
    fitted = (
        (yield from stage(scanner.placing(current), "Fitting the boxes")) if annotated else None
    )
    hashes = frozenset(each.sha256 for each in photographs)
    data = yield from crops.extended(start, added, hashes, fitted, mined=True)
    yield from fingerprinting(data)
    return MiningResult(data, len(photographs), annotated, objects, tuple(counts))


class _PhotographScanner:
    """Scans the photographs for boxes and crops. It holds only one pyramid at a time."""

    def __init__(self, photographs: Sequence[Photograph], kind: str, search: Search) -> None:
        self._photographs, self._kind, self._search = photographs, kind, search
        self._taken: set[tuple[int, bytes]] = set()

    def _scanned(self, number: int, current: Detector) -> Task[tuple[Pyramid, list[np.ndarray]]]:
        photograph = self._photographs[number]
        building = pyramid.build(photograph, current.shape, current.zoom(photograph, self._search))
        levels = yield from scale_progress(building, number, number + 1, len(self._photographs), "")
        yield Progress(number + 1, len(self._photographs))
        return levels, levels.score_maps(current.template[:-1], current.template[-1])

    def placing(self, current: Detector, usual_only: bool = False) -> Task[np.ndarray | None]:
        """Fit the placing to the best windows on each true box.

        With `usual_only`, only the usual place is estimated.
        """
        plain, place = replace(current, placing=None), current.place(self._search)
        rows: list[np.ndarray] = []
        places: list[np.ndarray] = []
        for number, photograph in enumerate(self._photographs):
            if not len(truth := photograph.truth(self._kind).objects):
                continue
            levels, maps = yield from self._scanned(number, current)
            found, where = detector.best_windows(levels, maps, plain, self._search)
            overlap = geometry.overlaps(truth, placing.boxes_in(found.windows, place))
            for at, box in enumerate(truth):
                near = (
                    overlap[at] > (cutting.OBJECT_OVERLAP if usual_only else _CLOSE_OVERLAP)
                ) & (overlap.argmax(0) == at)
                for row in np.flatnonzero(near)[: 1 if usual_only else _PLACED_EACH]:
                    places.append(placing.places_of(box[None], found.windows[[row]])[0])
                    level, window_row, window_column = where[row]
                    rows.append(levels.features(level, window_row[None], window_column[None])[0])
            if len(rows) * len(current.template) > _MOST_PLACED:
                break
        if not rows:
            return None
        if usual_only:
            return np.column_stack([np.zeros((4, len(current.template))), np.median(places, 0)])
        return (yield from placing.fit(np.array(rows), np.array(places), place))

    def objects(self, current: Detector) -> Task[list[Crop]]:
        """Return a crop of each true box, and its mirror image."""
        place, least = current.place(self._search), cutting.LEAST_SIZE * current.shape[0]
        out: list[Crop] = []
        for number, photograph in enumerate(self._photographs):
            truth = photograph.truth(self._kind).objects
            if not len(truth) or len(out) >= 2 * MOST_CROPS:
                continue
            windows = [geometry.window_around(box, place, current.shape) for box in truth]
            zoom = current.shape[0] / min(window[3] - window[1] for window in windows)
            picture = photograph.decoded(zoom)
            for window in windows:
                if (window[3] - window[1]) * current.most_zoom >= least:
                    crop = photograph.crop(picture, window, current.shape)
                    out += crops.mirrored(crop, current.positive, photograph, window)
            yield Progress(number + 1, len(self._photographs))
        return out

    def false_alarms(self, current: Detector, negative: int) -> Task[list[Crop]]:
        """Return crops of the highest-scoring false alarms in all the photographs."""
        worst: list[tuple[float, tuple[int, bytes], Crop]] = []
        for number, photograph in enumerate(self._photographs):
            levels, maps = yield from self._scanned(number, current)
            found = detector.best_windows(levels, maps, current, self._search)[0].above(
                _HARD_NEGATIVE_SCORE
            )
            clear = cutting.is_background(found.boxes, photograph.truth(self._kind))
            found = boxes.distinct(found[np.flatnonzero(clear)], _PER_PHOTOGRAPH)
            for score, window in zip(found.scores.tolist(), found.windows, strict=True):
                key, full = (number, window.tobytes()), len(worst) >= MOST_CROPS
                if key not in self._taken and not (full and score <= worst[0][0]):
                    crop = crops.as_crop(levels.crop(window), negative, photograph, window)
                    (heapq.heapreplace if full else heapq.heappush)(worst, (score, key, crop))
        self._taken |= {key for _, key, _ in worst}
        return [crop for _, _, crop in sorted(worst, key=lambda each: each[1])]
