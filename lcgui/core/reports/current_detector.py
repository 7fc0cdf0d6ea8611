"""Scores the open model as a detector, for the report. No test photograph is scored or shown."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.data.splits import evenly_spaced
from lcgui.core.detection import crops, detector, kept_score
from lcgui.core.detection.album_search import search_album
from lcgui.core.detection.detector import Detector
from lcgui.core.detection.kept_score import DetectorScore, Measured
from lcgui.core.formats.boxes import albums
from lcgui.core.formats.boxes.albums import Album, Photograph
from lcgui.core.learning.run import Run
from lcgui.core.project.contents import Project

_MOST_SCORED = 200
_KEEP = "To report a score on them, keep it on Detect's Score page."


def score(project: Project, run: Run) -> Task[DetectorScore]:
    document, album = project.document, (yield from _album(project))
    found = yield from Detector.of(run.model, run.problem)
    name, search = document.data.class_names[found.positive], document.search
    allowed, notes = yield from _without_tests(project, album)
    unseen = [each for each in allowed if each.sha256 not in found.photographs]
    if annotated := [each for each in unseen if each.marked is not None]:
        chosen = _some(annotated, _MOST_SCORED)
        if len(chosen) < len(annotated):
            notes.append(f"The scored photographs are evenly spaced among {len(annotated):,}.")
    else:
        chosen = _some(unseen or allowed, kept_score.MOST_EXAMPLES)
    part, before = Album(album.name, chosen), None
    searched = yield from search_album(found, part, search, name)
    if searched.curve and (earlier := document.before_learning):
        old = replace((yield from detector.trained(earlier)), photographs=found.photographs)
        curve = (yield from search_album(old, part, search, name)).curve
        before = Measured.of(curve, old.threshold(earlier.search)) if curve else None
    searched = replace(searched, notes=(*notes, *searched.notes * bool(annotated)))
    return (yield from kept_score.describe(document, album.name, found, searched, before))


def _album(project: Project) -> Task[Album]:
    if project.view.scenes:
        return (yield from albums.synthetic())
    path = project.album or project.document.origin.path
    with suppress(LcguiError):  # its message would name the folders above the photographs
        if path is not None:
            return (yield from albums.read(path))
    raise LcguiError("The project's photographs cannot be read. Open them again in Detect.")


def _without_tests(project: Project, album: Album) -> Task[tuple[list[Photograph], list[str]]]:
    """Return the photographs that are in no test set, and a note on the others."""
    document, allowed = project.document, []
    is_apart = document.test != document.origin.path  # or else the set has its own test part
    test_folder = document.test.absolute() if document.test and is_apart else None
    for done, each in enumerate(album.photographs):
        in_part = album.test_part is not None and each.part == album.test_part
        in_folder = test_folder and test_folder in getattr(each.source, "parents", ())
        in_data = each.sha256 in document.data.photographs
        if in_data or not (in_part or in_folder or crops.is_for_testing(each, album, document)):
            allowed.append(each)
        yield Progress(done, len(album.photographs), "Checking the photographs")
    tests = counted(len(album.photographs) - len(allowed), "test photograph")
    return allowed, [f"Left out: {tests}. {_KEEP}"] * (len(allowed) < len(album.photographs))


def _some(photographs: list[Photograph], most: int) -> tuple[Photograph, ...]:
    return tuple(photographs[row] for row in evenly_spaced(np.arange(len(photographs)), most))
