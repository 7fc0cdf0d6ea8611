"""Finding pedestrians, beside OpenCV's people detector.

`LCGUI_PENN_FUDAN` names the Penn-Fudan database's folder. Only its PennPed photographs are used:
the FudanPed ones are kept for a final test.
"""

import os
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.harness import MissingDataError, Row, public_data, race, scratch
from lcgui.core import formats
from lcgui.core.base import threads
from lcgui.core.base.tasks import finish
from lcgui.core.data import scenes
from lcgui.core.data.search import Search
from lcgui.core.detection import boxes, mining, placing, pyramid
from lcgui.core.detection.detector import Detector, scan
from lcgui.core.detection.scoring import Curve
from lcgui.core.document import Document, opening
from lcgui.core.features import pictures
from lcgui.core.features.image import feature
from lcgui.core.features.weights import fetching
from lcgui.core.formats.boxes import albums
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings

FOLDS = 3
SHAPE = 128, 64, 3
SHRUNK = (0.55, 0.75), (0.6, 0.72), (0.6, 0.8), (0.625, 0.766), (0.7, 0.8)
"""The fractions of OpenCV's window to try as its box. OpenCV is scored with the best."""


def _album() -> albums.Album:
    if not (folder := os.environ.get("LCGUI_PENN_FUDAN")):
        raise MissingDataError("LCGUI_PENN_FUDAN is not set")
    files = sorted(Path(folder).glob("PNGImages/PennPed*.png"))
    return albums.Album("PennPed", tuple(finish(albums.read(x)).photographs[0] for x in files))


def _detector(document: Document) -> Detector:
    run = finish(registry.train(document.problem(), document.settings, curves=False))
    return finish(Detector.of(run.model, run.problem))


def _results(detector: Detector, photographs) -> list:
    scans = (finish(scan(detector, each, Search())) for each in photographs)
    return [(x.found(Search()), x.pyramid.photograph.truth("person")) for x in scans]


def _opencv(people, picture: np.ndarray, sizes: list) -> list:
    """Run OpenCV's detector on our pyramid, with our stride and padding."""
    options = {"hitThreshold": -1, "winStride": (8, 8), "padding": (24, 24)}
    return [people.detect(cv2.resize(picture, size), **options) for size in sizes]


def _opencv_precision(people, photographs) -> float:
    seen = []
    for each in photographs:
        levels = finish(pyramid.build(each, SHAPE, 1))
        colours = np.asarray(levels.picture)[..., ::-1].copy()
        hits = _opencv(people, colours, [level.size for level in levels.levels])
        places = [(np.reshape(at, (-1, 2))[:, ::-1].T + 24) / 8 for at, _ in hits]
        windows = np.concatenate([levels.windows(at, *x) for at, x in enumerate(places)])
        scores = np.concatenate([np.ravel(scores) for _, scores in hits])
        seen.append(boxes.Detections(windows, scores, windows)[np.argsort(-scores)])

    def precision(width: float, height: float) -> float:
        place, results = placing.usual_place(None, SHAPE, Search(width=width, height=height)), []
        for each, found in zip(photographs, seen, strict=True):
            shrunk = placing.boxes_in(found.windows, place).clip(0, each.size * 2)
            kept = boxes.suppressed(replace(found, boxes=shrunk), Search().overlap)
            results.append((kept, each.truth("person")))
        return Curve.of(results).average_precision

    return max(precision(*shares) for shares in SHRUNK)


def _large(detector: Detector) -> Row:
    path = scratch() / "street.jpg"
    Image.fromarray(scenes.street(1)[0]).resize((4000, 3000)).save(path, quality=92)

    def work() -> None:
        (photograph,) = finish(albums.read(path)).photographs
        finish(scan(detector, photograph, Search())).found(Search())

    (ours,) = race(work)
    return Row("Detect in a 12-megapixel JPEG", ours)


def _speed(detector: Detector, people, photographs) -> Row:
    """Time both detectors on one core each, by processor time."""
    decoded = [replace(x, source=x.pixels((*x.size[::-1], 3))) for x in photographs]
    times = np.zeros(2)
    cores, threads.CORES = threads.CORES, 1
    cv2.setNumThreads(1)
    for each in decoded:
        start = time.process_time()
        levels = finish(pyramid.build(each, SHAPE, 1))
        levels.score_maps(detector.template[:-1], detector.template[-1])
        middle = time.process_time()
        _opencv(people, each.source, [level.size for level in levels.levels])
        times += middle - start, time.process_time() - middle
    threads.CORES = cores
    return Row("Scan a photograph with HOG, on one core", *times / len(decoded), "OpenCV")


def run() -> Iterator[Row]:
    data = formats.load_dataset(public_data() / "pedestrians", features="hog")
    document = Document.of(data, Settings(), share=0)
    plain = _detector(document)
    yield _large(plain)
    album, people = _album(), cv2.HOGDescriptor()
    people.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())
    every = album.photographs
    yield _speed(plain, people, every)
    theirs = _opencv_precision(people, every)

    def row(job: str, results: list, start: float) -> Row:
        ours = Curve.of(results).average_precision
        text = f"{job}: average precision {ours:.3f}, against OpenCV's {theirs:.3f}"
        return Row(text, time.perf_counter() - start)

    start = time.perf_counter()
    yield row("HOG, from the crops alone", _results(plain, every), start)
    # Each fold is consecutive photographs, since neighbouring ones may show the same people.
    folds = [
        every[at * len(every) // FOLDS : (at + 1) * len(every) // FOLDS] for at in range(FOLDS)
    ]
    start, learnt, results = time.perf_counter(), [], []
    for held in folds:
        others = [each for each in every if each not in held]
        learnt.append(finish(mining.mine(document, others, "person")).into(document))
        results += _results(_detector(learnt[-1]), held)
    yield row(f"HOG, learning from photographs, {FOLDS} folds", results, start)
    fetching(feature("resnet").check_ready, print, finish)
    start, results = time.perf_counter(), []
    for held, each in zip(folds, learnt, strict=True):
        featured = opening.with_features(each, finish(pictures.with_features(each.data, "resnet")))
        results += _results(_detector(featured), held)
    yield row("The same, rescored on ResNet", results, start)
