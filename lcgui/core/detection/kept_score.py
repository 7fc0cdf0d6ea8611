"""A detector's score as plain values, which a project saves and the report shows."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.data.search import PARAMS, Search
from lcgui.core.data.splits import evenly_spaced
from lcgui.core.detection import album_search, scoring
from lcgui.core.detection.album_search import AlbumSearch
from lcgui.core.detection.boxes import Detections
from lcgui.core.detection.detector import Detector
from lcgui.core.detection.scoring import FALSE_ALARMS, RECALLS, Curve
from lcgui.core.document import Document
from lcgui.core.features import image
from lcgui.core.formats.boxes.albums import Photograph
from lcgui.core.learning import settings_text

MOST_EXAMPLES, _EXAMPLE_PIXELS = 6, 640


@dataclass(frozen=True)
class Measured:
    """How well a detector did on some photographs."""

    photographs: int
    objects: int
    threshold: float
    right: int
    false: int
    """The numbers of right boxes and of false alarms at the threshold."""
    precisions: tuple[float, ...]
    """The best precision at each of `RECALLS`."""
    miss_rates: tuple[float, ...]
    """The miss rate at each of `FALSE_ALARMS`."""

    def __post_init__(self) -> None:
        if (len(self.precisions), len(self.miss_rates)) != (len(RECALLS), len(FALSE_ALARMS)):
            raise LcguiError("A detector's score is damaged: its curves are not whole.")

    @classmethod
    def of(cls, curve: Curve, threshold: float) -> "Measured":
        return cls(
            curve.photographs, curve.objects, threshold, *curve.at(threshold),
            tuple(curve.best_precisions.tolist()), tuple(curve.miss_rates.tolist()),
        )  # fmt: skip

    @property
    def average_precision(self) -> float:
        return float(np.mean(self.precisions))

    def miss_rate(self, false_alarms: float) -> float:
        return self.miss_rates[np.searchsorted(FALSE_ALARMS, false_alarms)]


@dataclass(frozen=True)
class Example:
    """A small copy of a photograph, with the boxes drawn on it."""

    jpeg: bytes
    caption: str


@dataclass(frozen=True, eq=False)
class DetectorScore:
    model: str
    """The model, its settings and its features, in words."""
    sought: str
    """The name of the class that it looks for."""
    album: str
    scored: str
    """Which of the album's photographs were scored. The detector never learnt from them."""
    learnt_from: int
    """The number of photographs that it learnt from."""
    now: Measured | None
    """None if no photograph could be scored."""
    before: Measured | None = None
    """The same for the detector before it last learnt, on the same photographs."""
    examples: tuple[Example, ...] = ()
    notes: tuple[str, ...] = ()
    digest: str = ""
    """A hash of the photographs that were scored."""
    name: str = ""
    """The name that the user gave it."""

    @property
    def photographs(self) -> str:
        """Say which photographs the figures are of."""
        count = counted(self.now.photographs if self.now else 0, "photograph")
        part = "" if self.scored == AlbumSearch.scored else f" {self.scored}"
        return f"{count}{part} in {self.album} that it did not learn from"

    def table(self) -> tuple[list[str], list[list[Any]]]:
        return table([self])


def describe(
    document: Document,
    album: str,
    detector: Detector,
    searched: AlbumSearch,
    before: Measured | None = None,
) -> Task[DetectorScore]:
    """Record a search by a document's detector. Its examples are evenly spaced, and not chosen."""
    data, threshold = document.data, detector.threshold(document.search)
    listed, examples = list(searched.found.items()), list[Example]()
    for row in evenly_spaced(np.arange(len(listed)), MOST_EXAMPLES):
        photograph, found = listed[row]
        trained = photograph.sha256 in detector.photographs
        examples.append(_example(photograph, found.above(threshold), searched.kind, trained))
        yield Progress(len(examples), MOST_EXAMPLES, "Drawing the boxes")
    digest = hashlib.sha256()
    for done, photograph in enumerate(searched.found):
        digest.update(photograph.sha256.encode())
        yield Progress(done, len(listed), "Checking the photographs")
    now = Measured.of(searched.curve, threshold) if searched.curve else None
    return DetectorScore(
        _in_words(document), data.class_names[detector.positive], album, searched.scored,
        len(detector.photographs), now, before, tuple(examples),
        searched.notes, digest.hexdigest()[:16],
    )  # fmt: skip


def _in_words(document: Document) -> str:
    """Name the model, its features, and the settings of the search that the user changed."""
    features = image.feature(document.data.layout.kind).title
    changed = [
        f"{param.title.lower()} {value:g}"
        for name, param in PARAMS.items()
        if name != "threshold" and (value := getattr(document.search, name)) is not None
        if value != getattr(Search, name)
    ]
    return ", ".join([f"{settings_text.title(document.settings)} on {features}", *changed])


def _example(photograph: Photograph, found: Detections, kind: str, trained: bool) -> Example:
    true_boxes, words = np.empty((0, 4)), counted(len(found), "box", "boxes")
    if photograph.marked is not None and kind:
        truth = photograph.truth(kind)
        verdicts, true_boxes = scoring.match_boxes(found, truth), truth.boxes[~truth.ignored]
        false = counted(int((verdicts == scoring.FALSE).sum()), "false alarm")
        words = f"{(verdicts == scoring.RIGHT).sum()} of {len(true_boxes)} found, {false}"
    caption = f"{photograph.name}: {words}." + " The model learnt from this photograph." * trained
    jpeg = album_search.marked_jpeg(photograph, found, true_boxes, _EXAMPLE_PIXELS)
    return Example(jpeg, caption)


def table(kept: Sequence[DetectorScore]) -> tuple[list[str], list[list[Any]]]:
    """Return a header, and a row for each score."""
    header = ["name", "model", "scored on", "photographs learnt from", "AP", "AP before learning"]
    header += ["miss rate at 0.1 false alarms per photograph"]
    header += ["threshold", "objects", "found", "false alarms"]
    return header, [
        [
            score.name, score.model, score.photographs, score.learnt_from, now.average_precision,
            score.before and score.before.average_precision, now.miss_rate(0.1), now.threshold,
            now.objects, now.right, now.false,
        ]
        for score in kept
        if (now := score.now)
    ]  # fmt: skip


def comparison_note(kept: Sequence[DetectorScore]) -> str:
    """Warn if the scores are not all of the same photographs."""
    differ = len({score.digest for score in kept}) > 1
    return "These scores are not all of the same photographs, so compare them with care." * differ
