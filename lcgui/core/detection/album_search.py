"""Runs a detector over a whole album, scores its boxes against the true ones, and exports them."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import msgspec
import numpy as np
from PIL import ImageDraw, ImageFont

from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import scale_progress
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.data.search import Search
from lcgui.core.detection.boxes import Detections
from lcgui.core.detection.detector import Detector, scan
from lcgui.core.detection.scoring import Curve
from lcgui.core.formats.boxes.albums import Album, Photograph, distinct
from lcgui.core.formats.boxes.reading import Id
from lcgui.core.formats.export import write_table
from lcgui.core.formats.images.image_file import BrokenPictureError

TABLE, COCO, CURVE = "detections.csv", "detections.json", "precision-recall.csv"
_BOX_COLOUR = "#e69500"


@dataclass(frozen=True, eq=False)
class AlbumSearch:
    found: dict[Photograph, Detections]
    """Each photograph's boxes after suppression, including those below the threshold."""
    curve: Curve | None
    """The curve over the annotated photographs that did not train the model."""
    notes: tuple[str, ...]
    kind: str = ""
    """The kind of true box that counts as the object."""
    scored: str = "that the model was not trained on"
    """Which photographs the curve is of."""
    test_part: str | None = None

    def summary(self, threshold: float) -> str:
        if (curve := self.curve) is None:
            return ""
        right, false = curve.at(threshold)
        return (
            f"On {counted(curve.photographs, 'photograph')} {self.scored}: average precision "
            f"{curve.average_precision:.3f}. At the threshold {threshold:g}, it finds {right:,} of "
            f"{counted(curve.objects, 'object')}, with {counted(false, 'false alarm')}."
        )


def _held_out(detector: Detector, album: Album) -> Task[tuple[list[Photograph], str, list[str]]]:
    """Return the photographs to score on, words for them, and notes.

    They are the annotated ones that did not train the model. If others did, and the set has a test
    part, only that part is scored.
    """
    unseen = []
    for done, photograph in enumerate(album.annotated):
        if not detector.photographs or photograph.sha256 not in detector.photographs:
            unseen.append(photograph)
        yield Progress(done, len(album.annotated), "Scoring")
    if not (seen := len(album.annotated) - len(unseen)):
        return unseen, AlbumSearch.scored, []
    notes = [f"Not scored, because the model was trained on them: {counted(seen, 'photograph')}."]
    if tests := [each for each in unseen if album.test_part and each.part == album.test_part]:
        return tests, f"of the set's {album.test_part} part", notes
    return unseen, AlbumSearch.scored, notes


def search_album(
    detector: Detector, album: Album, search: Search, name: str, only_scored: bool = False
) -> Task[AlbumSearch]:
    """Scan the photographs, and score the boxes. `name` is the name of the positive class.

    With `only_scored`, the photographs that do not count for the score are not scanned.
    """
    unseen, scored, unscored_notes = yield from _held_out(detector, album)
    photographs = unseen if only_scored else album.photographs
    found, notes, total = {}, list(album.notes), len(photographs)
    small = 0
    for done, photograph in enumerate(photographs):
        what = f"Scanning {photograph.name}"
        try:
            scanned = yield from scale_progress(
                scan(detector, photograph, search), done, done, total, what
            )
        except BrokenPictureError as error:
            if total == 1:
                raise
            notes.append(str(error))
            continue
        found[photograph] = scanned.found(search)
        small += not scanned.maps
    if small:
        notes.append(
            f"Smaller than the window, so not searched: {counted(small, 'photograph')}. "
            "Lower the smallest size."
        )
    notes += unscored_notes
    try:
        kind = album.kind(search.sought, name)
    except LcguiError as error:
        return AlbumSearch(found, None, (*notes, str(error)))
    if unseen and not search.sought and kind != name.casefold() and not kind.isdigit():
        notes.append(f"The true boxes of “{kind}” count as the class “{name}”.")
    curve = Curve.of([(found[x], x.truth(kind)) for x in distinct(unseen, kind) if x in found])
    return AlbumSearch(found, curve, tuple(notes), kind, scored, album.test_part)


def rounded(found: Detections) -> tuple[list[list[float]], list[float]]:
    """Return the boxes and the scores, rounded for output."""
    return found.boxes.round(1).tolist(), found.scores.round(4).tolist()


def check_targets(folder: Path, album: Album, others: Iterable[Path]) -> None:
    """Refuse to export over the album or `others`, or into one of their folders.

    Marked pictures in such a folder would later be read as photographs or crops.
    """
    if folder.exists() and not folder.is_dir():
        raise LcguiError(f"Cannot write into {folder}: it is not a folder.")
    marked = (_marked_path(folder, each) for each in album.photographs)
    inputs = {files.identity(path): path for path in (*album.inputs, *others)}
    for target in (folder / TABLE, folder / COCO, folder / CURVE, *marked):
        real = target.resolve()
        if within := [inputs[x] for x in map(files.identity, [real, *real.parents]) if x in inputs]:
            name = within[0].resolve().name
            raise LcguiError(
                f"{target} would be a part of the input {name}. Choose another folder."
            )


def _marked_path(folder: Path, photograph: Photograph) -> Path:
    return folder / f"{photograph.name}.boxes.jpg"


def export(folder: Path, result: AlbumSearch, threshold: float) -> Task[None]:
    """Write the boxes above a threshold as CSV, COCO results and marked pictures, and any curve."""
    shown = {photograph: found.above(threshold) for photograph, found in result.found.items()}
    for done, (photograph, found) in enumerate(shown.items()):
        path = _marked_path(folder, photograph)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise LcguiError(f"Cannot make {path.parent}: {error.strerror or error}.") from error
        content = marked_jpeg(photograph, found)
        with files.replacing(path) as file:
            file.write(content)
        yield Progress(done, len(shown), "Writing the marked pictures")
    rows = [(x, *row) for x, found in shown.items() for row in zip(*rounded(found), strict=True)]
    header = ["file", "x0", "y0", "x1", "y1", "score"]
    write_table(folder / TABLE, header, ([x.name, *box, score] for x, box, score in rows))
    ids, category = _coco_ids(result)
    results = [
        {
            "image_id": ids[x], "category_id": category, "score": score, "file_name": x.name,
            "bbox": [left, top, round(right - left, 1), round(bottom - top, 1)],
        }
        for x, (left, top, right, bottom), score in rows if x in ids
    ]  # fmt: skip
    with files.replacing(folder / COCO) as file:
        file.write(msgspec.json.encode(results))
    if result.curve:
        write_table(folder / CURVE, *result.curve.table())


def _coco_ids(result: AlbumSearch) -> tuple[dict[Photograph, Id], Id]:
    """Return the ids of the pictures to list, and of the object's category.

    They are taken from a COCO file of true boxes, so that the export can be scored against it. Each
    part of a set has its own file, so only the test part is listed.
    """
    tested = [x for x in result.found if x.coco_id is not None and x.part == result.test_part]
    listed = tested if tested and result.test_part else list(result.found)
    given = [each.coco_id for each in listed if each.coco_id is not None]
    own = (x for each in listed for x in each.marked or () if x.kind.casefold() == result.kind)
    category = next((x.coco_id for x in own if x.coco_id is not None), 1)
    if len(set(given)) < len(given):  # from several files
        return dict(zip(listed, count(1))), category
    free = count(max((each for each in given if isinstance(each, int)), default=0) + 1)
    return {x: next(free) if x.coco_id is None else x.coco_id for x in listed}, category


def marked_jpeg(
    photograph: Photograph,
    found: Detections,
    true_boxes: Iterable[np.ndarray] = (),
    longest_side: int | None = None,
) -> bytes:
    """Draw the boxes with their scores on a photograph, and any true boxes in white."""
    zoom = longest_side / max(photograph.size) if longest_side else 1
    picture = photograph.decoded(zoom)
    if longest_side:
        picture = picture.resize([max(round(zoom * side), 1) for side in photograph.size])
    draw, line = ImageDraw.Draw(picture), max(round(max(picture.size) / 400), 2)
    line *= 2 if longest_side else 1  # it is shown at about half its size
    font = ImageFont.load_default(6 * line)
    for box in true_boxes:
        corners = np.sort(np.round(zoom * box).reshape(2, 2), 0).ravel()
        draw.rectangle(corners.tolist(), outline="white", width=line // 2)
    for box, score in zip(zoom * found.boxes[::-1], found.scores[::-1], strict=True):
        draw.rectangle(np.round(box).tolist(), outline=_BOX_COLOUR, width=line)
        at, text = (box[0] + line, box[1] + line), f"{score:.1f}"
        draw.text(at, text, "white", font, stroke_width=line // 2, stroke_fill="black")
    content = io.BytesIO()
    picture.save(content, "JPEG", quality=80 if longest_side else 90)
    return content.getvalue()
