"""True boxes in each format and layout, and the photographs that they go with."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.formats.boxes import albums

BOX = [[10, 20, 50, 80]]
PASCAL = """# Compatible with PASCAL Annotation Version 1.00\r
# Caf\xe9 on the corner\r
Bounding box for object 1 "PASpersonWalking" (Xmin, Ymin) - (Xmax, Ymax) : (11, 21) - (50, 80)\r
"""
VOC = """<annotation><object><name>Person</name><difficult>0</difficult>
<part><name>head</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>2</xmax><ymax>2</ymax></bndbox></part>
<bndbox><xmin>11</xmin><ymin>21</ymin><xmax>50</xmax><ymax>80.0</ymax></bndbox></object>
</annotation>"""
YOLO = "0 0.15 0.5 0.2 0.6\n\n"


def coco(**more):
    annotation = {"image_id": 7, "category_id": 3, "bbox": [10, 20, 40, 60], **more}
    images, kinds = [{"id": 7, "file_name": "val\\A.png"}], [{"id": 3, "name": "person"}]
    return json.dumps({"images": images, "annotations": [annotation], "categories": kinds})


def read(top, files, opened="."):
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            Image.new("RGB", (200, 100)).save(top / name)
        else:
            (top / name).write_bytes(text.encode("cp1252"))
    return finish(albums.read(top / opened))


@pytest.mark.parametrize("opened", ["top", "folder", "file"])
@pytest.mark.parametrize(
    ("picture", "others"),
    [
        ("PNGImages/a.png", {"Annotation/a.txt": PASCAL, "PedMasks/a_mask.png": None}),
        ("JPEGImages/a.jpg", {"Annotations/A.XML": VOC}),
        ("flat/a.png", {"flat/a.xml": VOC, "flat/a.txt": "A note about the picture"}),
        (
            "images/val/a.png",
            {"labels/val/a.txt": YOLO, "labels/train/a.txt": "", "classes.txt": "person\n"},
        ),
        ("val/a.png", {"annotations/instances.json": coco(), "annotations/other.json": "[1]"}),
    ],
)
def test_every_layout_gives_the_same_box(tmp_path, picture, others, opened):
    where = {"top": ".", "folder": picture.rpartition("/")[0], "file": picture}[opened]
    album = read(tmp_path / "deep/down", {picture: None, **others}, where)
    (photograph,) = album.photographs
    assert_allclose(photograph.truth(album.kind(None, "pos"))[0], BOX)
    assert album.kinds == ["person"]


def test_what_is_not_annotated_is_not_taken_to_be_empty(tmp_path):
    files = {"a.png": None, "a.txt": "", "b.png": None, "c.png": "cut short", "x/a.png": None}
    album = read(tmp_path, files)
    assert [each.marked for each in album.photographs] == [[], None, None]
    assert "c.png" in album.notes[0] and "2 photographs" in album.notes[1]


def test_a_detectors_answers_are_not_the_truth(tmp_path):
    assert not read(tmp_path, {"a.png": None, "found.json": coco(score=1.5)}).annotated


def test_of_several_kinds_one_must_be_named(tmp_path):
    album = read(tmp_path, {"a.png": None, "a.txt": YOLO + "1 0.5 0.5 0.1 0.1"})
    assert album.kind("1", "pos") == album.kind(None, "1") == "1"
    with pytest.raises(LcguiError, match="0, 1"):
        album.kind(None, "pos")
    with pytest.raises(LcguiError, match="car"):
        read(tmp_path, {"a.txt": YOLO}).kind("car", "pos")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "0 10 20 40 60"),
        ("a.txt", "0 0.5 0.5 nan 0.1"),
        ("a.txt", PASCAL.replace("(50, 80)", "(50)")),
        ("a.xml", VOC[:-30]),
        ("a.xml", VOC.replace("<xmax>50", "<xmax>5")),
        ("all.json", coco(bbox=[1, 2])),
    ],
)
def test_a_damaged_file_is_named(tmp_path, name, text):
    with pytest.raises(LcguiError, match=name):
        read(tmp_path, {"a.png": None, name: text})


def test_photographs_are_upright_and_within_the_limit(tmp_path, monkeypatch):
    upright, exif = np.arange(72, dtype=np.uint8).reshape(6, 4, 3), Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(upright)).save(tmp_path / "a.png", exif=exif)
    (photograph,) = finish(albums.read(tmp_path)).photographs
    assert photograph.size == (4, 6) and (photograph.pixels((6, 4, 3)) == upright).all()
    monkeypatch.setattr(limits, "IMAGE_PIXELS", 20)
    with pytest.raises(LcguiError, match="more than 20 pixels"):
        finish(albums.read(tmp_path))
