"""Reading true boxes from PASCAL text, VOC XML, YOLO text and COCO JSON."""

import math
import re
from collections.abc import Iterator, Mapping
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
_PASCAL_SIZE = re.compile(r"image size.*?:\s*(\d+)\s*x\s*(\d+)", re.IGNORECASE)
_PASCAL_ORIGIN = re.compile(r"top left pixel.*?:\s*\(\s*0\s*,\s*0\s*\)", re.IGNORECASE)
_YOLO_START = re.compile(r"\s*(\d[\d.e+]*\s+[-\d.]|$)", re.IGNORECASE)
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
    crowd: bool = False
    """Whether it holds many objects, so that any box within it is ignored."""

    def __post_init__(self) -> None:
        left, top, right, bottom = self.box
        if not (math.isfinite(sum(self.box)) and left <= right and top <= bottom):
            raise ValueError("a box ends before it begins")


@dataclass(frozen=True)
class Annotation:
    """What a file says about one photograph."""

    boxes: list[TrueBox]
    size: tuple[float, float] = (0, 0)
    """The width and height of the picture that the boxes were drawn on, or 0 if not stated."""
    coco_id: Id | None = None


class DetectionsFileError(LcguiError):
    """A COCO file holds a detector's answers, and not true boxes."""


class _Image(msgspec.Struct):
    id: Id
    file_name: str
    width: float | None = None
    height: float | None = None


class _Annotation(msgspec.Struct):
    image_id: Id
    bbox: tuple[float, float, float, float] | None = None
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


def text_of(path: Path) -> str:
    content = _content(path, _MOST_SINGLE_FILE_BYTES)
    if (encoding := encoding_of(content) if content else "ascii") is None:
        raise encoding_error(path.name)
    return content.decode(encoding, "replace")


def yaml_fields(path: Path) -> dict:
    """Read the fields of YOLO's data.yaml, with every value as text. Empty for any other YAML."""
    import yaml

    try:
        fields = yaml.load(text_of(path), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        if path.stem.lower() in ("data", "dataset"):
            raise LcguiError(f"Cannot read {path.name}: it is not valid YAML.") from error
        return {}
    return fields if isinstance(fields, dict) and "names" in fields else {}


def kind_names(path: Path) -> dict[str, str]:
    """Read YOLO's class names from a list or from data.yaml, keyed by their numbers."""
    if path.suffix.lower() in (".yaml", ".yml"):
        names = yaml_fields(path).get("names", [])
    else:
        names = [line.strip() for line in text_of(path).splitlines() if line.strip()]
    if isinstance(names, list):
        names = {str(number): name for number, name in enumerate(names)}
    return {x: y for x, y in names.items() if isinstance(y, str)} if isinstance(names, dict) else {}


def read_single(path: Path, names: Mapping[str, str]) -> Annotation | None:
    """Read one photograph's annotation file. Returns None for any other file."""
    try:
        if path.suffix.lower() == ".xml":
            return _voc(ElementTree.fromstring(_content(path, _MOST_SINGLE_FILE_BYTES)))
        text = text_of(path)
        if re.search("pascal annotation|bounding box for object", text, re.IGNORECASE):
            return _pascal(text)
        return Annotation(list(_yolo(text, names))) if _YOLO_START.match(text) else None
    except (ValueError, ElementTree.ParseError) as error:
        raise LcguiError(f"Cannot read the true boxes in {path.name}: {error}.") from error


def _from_pixels(sides: list[str], origin: int = 1) -> tuple[float, ...]:
    """Convert a box's first and last pixels, which count from `origin`, to its edges."""
    left, top, right, bottom = (float(side) - origin for side in sides)
    return max(left, 0), max(top, 0), right + 1, bottom + 1


def _pascal(text: str) -> Annotation:
    found, origin = _PASCAL_BOX.findall(text), 0 if _PASCAL_ORIGIN.search(text) else 1
    if len(found) != text.lower().count("bounding box for object"):
        raise ValueError("a box is not given as (Xmin, Ymin) - (Xmax, Ymax)")
    boxes = [
        TrueBox(x[1] if (x := _PASCAL_KIND.match(kind)) else kind, _from_pixels(sides, origin))
        for kind, *sides in found
    ]
    size = _PASCAL_SIZE.search(text)
    return Annotation(boxes, (int(size[1]), int(size[2])) if size else (0, 0))


def _voc(root: ElementTree.Element) -> Annotation | None:
    if root.tag != "annotation":
        return None
    boxes = []
    for each in root.findall("object"):
        sides = [each.findtext(f"bndbox/{side}", "") for side in ("xmin", "ymin", "xmax", "ymax")]
        if not all(sides):
            raise ValueError("an object lacks xmin, ymin, xmax or ymax")
        kind, difficult = each.findtext("name", "").strip(), each.findtext("difficult", "").strip()
        boxes.append(TrueBox(kind, _from_pixels(sides), ignored=difficult == "1"))
    stated = (re.search(r"\d+", root.findtext(f"size/{side}", "")) for side in ("width", "height"))
    width, height = (float(side[0]) if side else 0 for side in stated)
    return Annotation(boxes, (width, height))


def _yolo(text: str, names: Mapping[str, str]) -> Iterator[TrueBox]:
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip():
            continue
        code, *values = map(float, line.split())
        is_polygon = len(values) >= 6 and len(values) % 2 == 0
        in_range = all(value <= 1.5 for value in values)
        if not (code.is_integer() and (is_polygon or len(values) == 4) and in_range):
            raise ValueError(f"line {number} is not a class and then a box or polygon from 0 to 1")
        if is_polygon:
            box = min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])
        else:
            x, y, width, height = values
            box = x - width / 2, y - height / 2, x + width / 2, y + height / 2
        yield TrueBox(names.get(f"{code:.0f}", f"{code:.0f}"), box, relative=True)


def read_coco(path: Path) -> dict[PureWindowsPath, Annotation]:
    """Read a COCO file's annotations, keyed by each picture's path.

    The result is empty for any other JSON, and for COCO's captions and panoptic segments.
    """
    content = _content(path, limits.JSON_BYTES).removeprefix(b"\xef\xbb\xbf")
    if not all(word in content for word in (b'"annotations"', b'"file_name"', b'"images"')):
        return {}
    try:
        coco = msgspec.json.decode(content, type=_Coco, strict=False)  # numbers may be in quotes
        if any(each.score is not None for each in coco.annotations):
            raise DetectionsFileError(
                f"{path.name} was not used: its boxes have scores, so they look like a "
                'detector\'s answers. If they are true boxes, remove each "score".'
            )
        if coco.annotations and not any(each.bbox for each in coco.annotations):
            return {}
        kinds = {str(each.id): each.name for each in coco.categories}
        boxes: dict[str, list[TrueBox]] = {str(image.id): [] for image in coco.images}
        for each in coco.annotations:
            if each.bbox is None:
                raise ValueError("an annotation has no bbox")
            (x, y, width, height), crowd = each.bbox, bool(each.iscrowd)
            kind = kinds.get(str(each.category_id), str(each.category_id))
            category = None if each.category_id == "" else each.category_id
            box = TrueBox(kind, (x, y, x + width, y + height), False, crowd, category, crowd)
            boxes.get(str(each.image_id), []).append(box)
    except DetectionsFileError:
        raise
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        if b'"bbox"' not in content:
            return {}
        raise LcguiError(f"Cannot read the true boxes in {path.name}: {error}.") from error
    return {
        PureWindowsPath(x.file_name): Annotation(
            boxes[str(x.id)], (x.width or 0, x.height or 0), x.id
        )
        for x in coco.images
    }
