"""`lcgui detect`: find a picture model's positive class in photographs."""

import math
from argparse import Namespace

from lcgui.cli import inputs
from lcgui.cli.output import escape_controls, print_json, say, wait, warn
from lcgui.core import project
from lcgui.core.base.words import counted
from lcgui.core.data.search import Search
from lcgui.core.detection import album_search
from lcgui.core.detection.detector import Detector, trained
from lcgui.core.detection.scoring import Curve
from lcgui.core.document import Document
from lcgui.core.formats.boxes import albums
from lcgui.core.learning.run import Run
from lcgui.core.project import saved_models

_FALSE_ALARMS = (0.01, 0.1, 1.0)


def _load_detector(args: Namespace, album: albums.Album) -> tuple[Detector, Search, str]:
    """Return the detector, its search settings and the name of the class that it finds.

    For a project, the detector is the one that its window shows.
    """
    if inputs.is_project(args.saved) and not saved_models.is_model(args.saved):
        document = wait(project.load(args.saved.expanduser())).project.document
        if args.output and document.origin.path:
            album_search.check_targets(args.output, album, [document.origin.path])
        detector = wait(trained(document))
        return detector, document.search, document.data.class_names[detector.positive]
    saved = saved_models.load(args.saved)
    detector = saved.detector()
    return detector, saved.search, saved.name_of(detector)


def detector_score(run: Run, document: Document, tests: bool) -> tuple[dict, list[str]]:
    """Score a model of a detection set as a detector, on its test or its validation photographs.

    Returns the fields for the JSON and the lines to print. Both are empty if nothing is held out.
    """
    data = document.data
    if not (path := (tests and document.test) or data.path):
        return {}, []
    album, detector = wait(albums.read(path)), wait(Detector.of(run.model, run.problem))
    if not (tests and document.test):
        held_out = set((document.whole_data if tests else data).photographs) - detector.photographs
        album = albums.Album(album.name, tuple(x for x in album.annotated if x.sha256 in held_out))
    name, search = data.class_names[detector.positive], document.search
    result = wait(album_search.search_album(detector, album, search, name, only_scored=True))
    if result.curve is None:
        return {}, []
    fields = {"photographs": result.curve.photographs, **_curve_json(result.curve)}
    summary = result.summary(detector.threshold(search))
    lines = ["", "The scores above are on crops. These are on whole photographs.", summary]
    return {"detection": fields}, lines


def _curve_json(curve: Curve) -> dict:
    rates = {f"{most:g}": curve.miss_rate(most) for most in _FALSE_ALARMS}
    return {"ap": curve.average_precision, "miss_rate": rates}


def run(args: Namespace) -> None:
    album = wait(albums.read(args.path))
    detector, search, name = _load_detector(args, album)
    search = inputs.search_from(args, search)
    if "search_sought" in args:
        album.kind(search.sought, name)
    if args.output:
        album_search.check_targets(args.output, album, [args.saved])
    result = wait(album_search.search_album(detector, album, search, name))
    threshold = detector.threshold(search)
    lowest_score = -math.inf if args.all else threshold
    if args.output:
        wait(album_search.export(args.output, result, lowest_score))
    shown = [
        (x.name, *album_search.rounded(found.above(lowest_score)))
        for x, found in result.found.items()
    ]
    if args.json:
        photos = [{"file": file, "boxes": boxes, "scores": scores} for file, boxes, scores in shown]
        output = {"photos": photos, "threshold": threshold, "notes": result.notes}
        print_json(output | (_curve_json(result.curve) if result.curve else {}))
        return
    warn(*result.notes)
    if not args.output:
        width = max(4, *(len(escape_controls(file)) for file, _, _ in shown), 0)
        print(f"{'file':<{width}}" + "".join(f"{x:>9}" for x in ("x0", "y0", "x1", "y1", "score")))
        for file, boxes, scores in shown:
            for box, score in zip(boxes, scores, strict=True):
                corners = "".join(f"{x:9.1f}" for x in box)
                print(f"{escape_controls(file):<{width}}{corners}{score:9.2f}")
    count = counted(sum(len(scores) for _, _, scores in shown), "box", "boxes")
    where = f", and wrote them to {args.output}" if args.output else ""
    say(f"Found {count} in {counted(len(shown), 'photograph')}{where}.")
    if result.curve:
        missed = f"At 0.1 false alarms per image it misses {result.curve.miss_rate(0.1):.0%}."
        say(result.summary(threshold), missed)
