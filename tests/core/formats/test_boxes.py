"""True boxes in each format and layout, and the photographs that they go with."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image, ImageOps

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.detection.boxes import Detections
from lcgui.core.detection.scoring import Curve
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
PASCAL_FROM_0 = """# Top left pixel co-ordinates : (0, 0)
Bounding box for object 1 "PASperson" (Xmin, Ymin) - (Xmax, Ymax) : (10, 20) - (49, 79)"""
PASCAL_SIZE = "Image size (X x Y x C) : 400 x 200 x 3"
PANOPTIC = """{"images": [{"id": 7, "file_name": "a.png"}],
"annotations": [{"image_id": 7, "segments_info": [{"bbox": [1, 2, 3, 4]}]}]}"""


def voc(box, width, height):
    sides = zip(("xmin", "ymin", "xmax", "ymax"), np.add(box, [1, 1, 0, 0]), strict=True)
    return (
        f"<annotation><size><width>{width}</width><height>{height}</height></size><object>"
        "<name>person</name><difficult>0</difficult><bndbox>"
        + "".join(f"<{name}>{value}</{name}>" for name, value in sides)
        + "</bndbox></object></annotation>"
    )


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
    album = read(tmp_path, {"a.png": None, "found.json": coco(score=1.0)})
    assert not album.annotated and "found.json was not used" in album.notes[0]


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": "0.0 0.15 0.5 0.2 0.6"},
        {"a.txt": "0.000000000000000000e+00 1.5e-01 0.5 0.2 0.6"},
        {"a.txt": "0 0.15 0.2 0.25 0.5 0.15 0.8 0.05 0.5"},
        {"a.txt": PASCAL_FROM_0},
        {"a.txt": PASCAL.replace("(11, 21) - (50, 80)", "(21, 41) - (100, 160)") + PASCAL_SIZE},
        {"a.xml": voc((20, 10, 100, 40), 400, 50)},
        {"a.xml": voc(BOX[0], 0, 0)},
        {"a.xml": voc(BOX[0], 100, 200)},
        {"a.xml": voc(BOX[0], 20, 10)},
        {"c.json": coco(bbox=[10, 20, "40.00", "60.00"], iscrowd="0")},
        {
            "c.json": coco(bbox=[5, 10, 20, 30]).replace(
                '"file', '"width": 100, "height": 50, "file'
            )
        },
        {"annotations/instances.json": coco(), "annotations/panoptic.json": PANOPTIC},
    ],
)
def test_every_spelling_gives_the_same_box(tmp_path, files):
    album = read(tmp_path, {"a.png": None, **files})
    assert_allclose(album.photographs[0].truth(album.kinds[0]).boxes, BOX)


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
@pytest.mark.parametrize("drawn_on", ["stored", "upright"])
def test_boxes_turn_with_the_picture(tmp_path, orientation, drawn_on):
    stored, exif = Image.new("L", (200, 100)), Image.Exif()
    stored.paste(255, BOX[0])
    exif[274] = orientation
    stored.save(tmp_path / "a.png", exif=exif)
    with Image.open(tmp_path / "a.png") as picture:
        upright = ImageOps.exif_transpose(picture)
    seen = stored if drawn_on == "stored" else upright
    (photograph,) = read(tmp_path, {"a.xml": voc(seen.getbbox(), *seen.size)}).photographs
    assert_allclose(photograph.truth("person").boxes, [upright.getbbox()])


@pytest.mark.parametrize("names", ["['block', no]", "\n  0: block\n  1: no", "\n- block\n- 'no'"])
@pytest.mark.parametrize("opened", [".", "images/val"])
def test_yolos_names_come_from_its_yaml(tmp_path, names, opened):
    files = {"images/val/a.png": None, "labels/val/a.txt": "1" + YOLO[1:], "args.yaml": "a: ["}
    assert read(tmp_path, files | {"data.yaml": f"names: {names}"}, opened).kinds == ["no"]


@pytest.mark.parametrize("opened", [".", "images/val"])
@pytest.mark.parametrize("other", ["train", "camera"])
def test_a_yolo_picture_with_no_label_file_is_background(tmp_path, opened, other):
    files = dict.fromkeys([f"images/{other}/1.png", *(f"images/val/{x}.png" for x in (1, 2, 3))])
    files |= {f"labels/{other}/1.txt": YOLO, "labels/val/2.txt": YOLO}
    album = read(tmp_path, files, opened)
    assert [len(each.marked) for each in album.photographs[-3:]] == [0, 1, 0]


@pytest.mark.parametrize(
    ("own", "other", "file", "listed"),
    [
        ("cam1", "cam2", "c.json", "cam1/a.png"),
        ("train2017", "test2017", "annotations/instances_train2017.json", "a.png"),
        ("one", "two", "one/_annotations.coco.json", "a.png"),
    ],
)
def test_a_coco_entry_is_for_one_picture(tmp_path, own, other, file, listed):
    text = coco().replace("val\\\\A.png", listed)
    files = {f"{own}/a.png": None, f"{other}/a.png": None, file: text}
    assert [each.name for each in read(tmp_path, files).annotated] == [f"{own}/a.png"]
    assert not read(tmp_path, {}, other).annotated


def test_only_a_crowd_forgives_a_small_box_within_it(tmp_path):
    difficult = voc((100, 0, 200, 100), 200, 100).replace("<difficult>0", "<difficult>1")
    crowd = json.loads(coco())
    crowd["annotations"].append(
        crowd["annotations"][0] | {"bbox": [100, 0, 100, 100], "iscrowd": 1}
    )
    sets = {
        "voc": {"a.xml": difficult.replace("</annotation>", VOC.removeprefix("<annotation>"))},
        "coco": {"c.json": json.dumps(crowd)},
    }
    boxes = np.array([[105, 0, 200, 100], [120, 20, 140, 60], *BOX], float)
    found, precisions = Detections(boxes, np.array([3, 2, 1]), boxes), []
    for name, files in sets.items():
        (photograph,) = read(tmp_path / name, {"a.png": None, **files}).photographs
        precisions.append(Curve.of([(found, photograph.truth("person"))]).average_precision)
    assert precisions == [0.5, 1]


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
