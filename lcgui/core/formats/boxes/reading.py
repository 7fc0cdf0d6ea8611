"""Reading true boxes from PASCAL text, VOC XML, YOLO text and COCO JSON."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

import msgspec

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.formats.source import encoding_error, encoding_of

_NUMBER = r"\s*(-?[\d.]+)\s*"
_PASCAL_BOX = re.compile(
    rf'bounding box for object \d+\s*"(.*?)".*?:\s*\({_NUMBER},{_NUMBER}\)\s*-\s*'
    rf"\({_NUMBER},{_NUMBER}\)",
    re.IGNORECASE,
)
_PASCAL_KIND = re.compile(r"PAS([a-z]+)")
"""Extracts the kind from a PASCAL name: "person" from PASpersonWalking or PASpersonStanding."""
_MOST_SINGLE_FILE_BYTES = 10_000_000

Id = int | str


@dataclass(frozen=True)
class TrueBox:
    """The true box of one object in a photograph."""

    kind: str
    box: tuple[float, ...]
    """Its left, top, right and bottom.

    They are pixels from 0 or, if `relative` is true, fractions of the picture's width and height.
    """
    relative: bool = False
    ignored: bool = False
    """Whether it is a crowd or a difficult object. Finding it is neither right nor wrong."""
    coco_id: Id | None = None
    """The COCO id of its category."""

    def __post_init__(self) -> None:
        left, top, right, bottom = self.box
        if not (math.isfinite(sum(self.box)) and left <= right and top <= bottom):
            raise ValueError("a box ends before it begins")


class _Image(msgspec.Struct):
    id: Id
    file_name: str


class _Annotation(msgspec.Struct):
    image_id: Id
    bbox: tuple[float, float, float, float]
    category_id: Id = ""
    iscrowd: int | bool = 0
    score: float | None = None


class _Category(msgspec.Struct):
    id: Id
    name: str


class _Coco(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category] = []


def _content(path: Path, most: int) -> bytes:
    try:
        if path.stat().st_size > most:
            raise LcguiError(f"{path.name} is over {most // 10**6} MB, the most for true boxes.")
        return path.read_bytes()
    except OSError as error:
        raise LcguiError(f"Cannot read {path}: {error.strerror or error}.") from error


def _text(path: Path) -> str:
    content = _content(path, _MOST_SINGLE_FILE_BYTES)
    if (encoding := encoding_of(content) if content else "ascii") is None:
        raise encoding_error(path.name)
    return content.decode(encoding, "replace")


def kind_names(path: Path) -> list[str]:
    """Read YOLO's list of class names."""
    return [line.strip() for line in _text(path).splitlines() if line.strip()]


def read_single(path: Path, names: list[str]) -> list[TrueBox] | None:
    """Read the boxes in one photograph's annotation file. Returns None for any other file."""
    try:
        if path.suffix.lower() == ".xml":
            return _voc(ElementTree.fromstring(_content(path, _MOST_SINGLE_FILE_BYTES)))
        text = _text(path)
        if re.search("pascal annotation|bounding box for object", text, re.IGNORECASE):
            return _pascal(text)
        return list(_yolo(text, names)) if re.match(r"\s*(\d+\s+[-\d.]|$)", text) else None
    except (ValueError, ElementTree.ParseError) as error:
        raise LcguiError(f"Cannot read the true boxes in {path.name}: {error}.") from error


def _from_one_based(sides: list[str]) -> tuple[float, ...]:
    left, top, right, bottom = map(float, sides)
    return max(left - 1, 0), max(top - 1, 0), right, bottom


def _pascal(text: str) -> list[TrueBox]:
    found = _PASCAL_BOX.findall(text)
    if len(found) != text.lower().count("bounding box for object"):
        raise ValueError("a box is not given as (Xmin, Ymin) - (Xmax, Ymax)")
    return [
        TrueBox(short[1] if (short := _PASCAL_KIND.match(kind)) else kind, _from_one_based(sides))
        for kind, *sides in found
    ]


def _voc(root: ElementTree.Element) -> list[TrueBox] | None:
    if root.tag != "annotation":
        return None
    marked = []
    for each in root.findall("object"):
        sides = [each.findtext(f"bndbox/{side}", "") for side in ("xmin", "ymin", "xmax", "ymax")]
        if not all(sides):
            raise ValueError("an object lacks xmin, ymin, xmax or ymax")
        kind, difficult = each.findtext("name", "").strip(), each.findtext("difficult", "").strip()
        marked.append(TrueBox(kind, _from_one_based(sides), ignored=difficult == "1"))
    return marked


def _yolo(text: str, names: list[str]) -> Iterator[TrueBox]:
    for number, line in enumerate(text.splitlines(), 1):
        if not (words := line.split()):
            continue
        if len(words) != 5 or max(values := [float(word) for word in words[1:]]) > 1.5:
            raise ValueError(f"line {number} is not a class, a centre and a size from 0 to 1")
        (x, y, width, height), code = values, int(words[0])
        box = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        yield TrueBox(names[code] if 0 <= code < len(names) else str(code), box, relative=True)


def read_coco(path: Path) -> dict[tuple[str, ...], tuple[list[TrueBox], Id]]:
    """Read a COCO file's boxes and image ids, keyed by the parts of each picture's path.

    The result is empty for any other JSON.
    """
    content = _content(path, limits.JSON_BYTES).removeprefix(b"\xef\xbb\xbf")
    if not (b'"annotations"' in content and b'"file_name"' in content):
        return {}
    try:
        coco = msgspec.json.decode(content, type=_Coco)
        if any(each.score is not None for each in coco.annotations):
            return {}  # a detector's answers, such as our own export, are not the truth
        kinds = {each.id: each.name for each in coco.categories}
        marked: dict[Id, list[TrueBox]] = {image.id: [] for image in coco.images}
        for each in coco.annotations:
            x, y, width, height = each.bbox
            kind, box = kinds.get(each.category_id, each.category_id), (x, y, x + width, y + height)
            category = None if each.category_id == "" else each.category_id
            one = TrueBox(str(kind), box, ignored=bool(each.iscrowd), coco_id=category)
            marked.get(each.image_id, []).append(one)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        if b'"bbox"' not in content:  # COCO's captions
            return {}
        raise LcguiError(f"Cannot read the true boxes in {path.name}: {error}.") from error
    return {
        PureWindowsPath(x.file_name.casefold()).parts: (marked[x.id], x.id) for x in coco.images
    }
