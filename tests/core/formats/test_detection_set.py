"""A set of photographs and boxes, read as crops."""

import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lcgui.core import formats
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.formats.boxes import cutting, detection_set, geometry
from lcgui.core.formats.boxes.albums import Photograph
from lcgui.core.formats.boxes.reading import TrueBox
from lcgui.core.formats.declaration import ReadRequest
from lcgui.core.formats.source import Source
from tests.detection_sets import LAYOUTS, PARTS, write_set


@pytest.fixture(autouse=True)
def few_crops(monkeypatch):
    monkeypatch.setattr(cutting, "BACKGROUND_CROPS", 30)


def scenes_of(data):
    return {int(name.partition(".png")[0].rpartition("/")[2]) for name in data.files}


def with_test(path):
    data = formats.load_dataset(path)
    test = formats.find_test(path, data.layout)
    return data, test and finish(formats.read(test, data.options, data.layout))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("tested", ["test", "valid"])
def test_every_layout_keeps_its_own_parts(tmp_path, layout, tested):
    parts = {x: PARTS[x] for x in ("train", "valid", tested)}
    data, test = with_test(write_set(tmp_path, layout, parts))
    assert (scenes_of(data), scenes_of(test)) == (set(PARTS["train"]), set(PARTS[tested]))
    assert data.classes == test.classes == ["not ring", "ring"]
    assert data.counts.tolist() == [30, 24] and "background: block" in data.notes[1]
    assert not set(data.photographs) & set(test.photographs)


def test_the_training_folder_finds_the_test_folder_beside_it(tmp_path):
    data, test = with_test(write_set(tmp_path, "yolo") / "train")
    assert (scenes_of(data), scenes_of(test)) == (set(PARTS["train"]), set(PARTS["test"]))


def test_a_test_list_that_repeats_the_training_list_is_no_test_set(tmp_path):
    assert with_test(write_set(tmp_path, "voc", {"train": range(3), "test": range(3)}))[1] is None


def test_crops_of_a_photograph_and_of_its_altered_copies_are_a_group(tmp_path):
    write_set(tmp_path, "voc", {"train": range(3)})
    for number, name in enumerate([f"a.rf.{'0' * 32}", f"a.rf.{'f' * 32}"]):
        for file in list(tmp_path.glob(f"*/{number}.*")):
            file.rename(file.with_stem(name))
    crops = finish(detection_set.read(Source(tmp_path), ReadRequest()))
    assert crops.groups.tolist() == [int("/a.rf" in name) for name in crops.files]
    assert len(set(crops.photographs)) == 3


def test_the_label_names_the_kind_and_the_window_has_its_shape(tmp_path):
    data = formats.load_dataset(write_set(tmp_path, "voc"), "Block")
    height, width, _ = data.layout.image_shape
    assert data.classes == ["block", "not block"] and height > 1.5 * width
    with pytest.raises(LcguiError, match="they are block, ring"):
        formats.load_dataset(tmp_path, "car")


def test_class_folders_stay_classes_and_boxes_can_be_ignored(tmp_path):
    write_set(tmp_path, "roboflow", {"cats": range(2), "dogs": range(2, 4)})
    assert formats.load_dataset(tmp_path).classes == ["cats", "dogs"]
    shutil.rmtree(tmp_path / "dogs")
    (tmp_path / "cats/labels.csv").write_text("file,class\n0.png,old\n1.png,young\n")
    assert formats.load_dataset(tmp_path / "cats").classes == ["not ring", "ring"]
    assert formats.load_dataset(tmp_path / "cats", boxes="ignore").classes == ["old", "young"]


def test_classes_in_names_win_over_boxes_outside_the_folder(tmp_path):
    write_set(tmp_path, "voc", {"train": range(10)})
    for file in list(tmp_path.glob("*/?.*")):
        file.rename(file.with_stem(f"{('pug', 'boxer')[int(file.stem) % 2]}_{file.stem}"))
    assert formats.load_dataset(tmp_path / "JPEGImages").classes == ["boxer", "pug"]
    assert formats.load_dataset(tmp_path).classes == ["not ring", "ring"]


def test_a_damaged_photograph_is_left_out(tmp_path):
    file = write_set(tmp_path, "voc") / "JPEGImages/1.png"
    file.write_bytes(file.read_bytes()[:200])
    data = formats.load_dataset(tmp_path)
    assert scenes_of(data) == set(PARTS["train"]) - {1} and "1.png" in " ".join(data.notes)


@pytest.mark.parametrize("seed", range(8))
def test_objects_are_centred_and_no_background_crop_shows_one(seed):
    random = np.random.default_rng(seed)
    corners = random.uniform(0, 200, (4, 2))
    boxes = np.c_[corners, corners + random.uniform(12, 90, 2)]
    marked = [TrueBox("x", tuple(box), ignored=at == 3) for at, box in enumerate(boxes)]
    photograph = Photograph("", (300, 290), np.zeros((290, 300, 3), np.uint8), marked)
    shape, zoom = cutting.window_for(boxes)
    (cuts,), _ = finish(cutting.cut([photograph], "x", shape, zoom))
    windows, is_object = np.array([x.window for x in cuts]), np.array([x.is_object for x in cuts])
    inner = geometry.corners(windows) + geometry.default_place(shape) * geometry.sizes(windows)
    assert (geometry.overlaps(inner[is_object][::2], boxes[:3]).diagonal() > 0.75).all()
    assert geometry.overlaps(inner[~is_object].clip(0, [300, 290] * 2), boxes).max() < 0.3
    sides = geometry.sizes(windows)
    assert_allclose(sides[:, 0] / sides[:, 1], shape[1] / shape[0], rtol=0.01)


def test_of_identical_photographs_the_one_with_the_object_is_used(tmp_path):
    write_set(tmp_path, "voc", {"train": range(3)})
    plain = formats.load_dataset(tmp_path)
    for number in range(3):
        shutil.copy(tmp_path / f"JPEGImages/{number}.png", tmp_path / f"JPEGImages/+{number}.png")
        (tmp_path / f"Annotations/+{number}.xml").write_text("<annotation/>")
    assert formats.load_dataset(tmp_path).files == plain.files
