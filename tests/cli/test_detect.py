"""`lcgui detect` and `lcgui train --photos`."""

import csv
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from lcgui.core import project
from lcgui.core.base.tasks import finish
from lcgui.core.detection import mining
from lcgui.core.document import Document, locking, opening
from lcgui.core.features import pictures
from lcgui.core.formats import load_dataset
from lcgui.core.formats.boxes import albums, cutting
from lcgui.core.learning.settings import Settings
from lcgui.core.project import migration
from lcgui.core.project.work import Work
from tests.detection_sets import PARTS, write_set
from tests.streets import write_streets


@pytest.fixture(scope="module")
def streets(tmp_path_factory):
    return write_streets(tmp_path_factory.mktemp("streets"))


def test_a_model_learns_from_photographs_and_is_scored_on_others(lcgui, streets, tmp_path):
    lcgui("train", streets / "crops", "--photos", streets / "photos/a", "--save", "m")
    assert "ap" not in lcgui.json("detect", "m", streets / "photos/a")
    result = lcgui.json("detect", "m", streets / "photos", "-o", "out")
    assert result["ap"] == lcgui.json("detect", "m", streets / "photos/b")["ap"] > 0.7
    rows = [[x["file"], *box] for x in result["photos"] for box in x["boxes"]]
    with (tmp_path / "out/detections.csv").open() as file:
        assert [x[:5] for x in csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)][1:] == rows
    coco = json.loads((tmp_path / "out/detections.json").read_text())
    sides = np.array([each["bbox"] for each in coco])
    assert np.allclose(sides[:, :2] + sides[:, 2:], [row[3:] for row in rows])
    with Image.open(tmp_path / "out/b/3.png.boxes.jpg") as marked:
        assert marked.size == (560, 340)
    weak = lcgui.json("detect", "m", streets / "photos", "--all")["photos"][0]
    strong = result["photos"][0]["boxes"]
    assert weak["boxes"][: len(strong)] == strong and min(weak["scores"]) < result["threshold"]
    assert "average precision" in lcgui("detect", "m", streets / "photos/b").out
    assert "input" in lcgui.error("detect", "m", streets / "photos", "-o", streets / "photos/out")


def test_a_model_that_cannot_slide_is_saved_with_its_proposer(lcgui, streets, tmp_path):
    lcgui("train", streets / "crops", "--k", "3", "--save", "m")
    assert lcgui.json("detect", "m", streets / "photos/b")["ap"] > 0.3
    with zipfile.ZipFile(tmp_path / "m") as new, zipfile.ZipFile(tmp_path / "old", "w") as old:
        for name in new.namelist():
            if not name.startswith("detection"):
                old.writestr(name, new.read(name))
    assert "save it again" in lcgui.error("detect", "old", streets / "photos/b")


def test_rows_of_numbers_cannot_detect(lcgui, streets, moons):
    lcgui("train", moons, "--save", "m")
    assert "trained on pictures" in lcgui.error("detect", "m", streets / "photos")
    assert "trained on pictures" in lcgui.error("train", moons, "--photos", streets / "photos")


@pytest.mark.parametrize("share", [0, 0.2])
def test_added_crops_are_work_and_are_saved_beside_a_linked_folder(lcgui, streets, tmp_path, share):
    before = sorted(streets.rglob("*"))
    document = Document.of(load_dataset(streets / "crops"), Settings(iterations=30))
    document = finish(locking.with_test_share(document, share))
    work, album = Work.given(project.Project(document)), finish(albums.read(streets / "photos/a"))
    document = finish(mining.learn(document, album, album.photographs[:1])).into(work.document)
    document = opening.with_features(document, finish(pictures.with_features(document.data, "hog")))
    work.record(document := replace(document, search=replace(document.search, overlap=0.4)))
    assert work.unsaved == [f"{len(document.data.added.crops)} crops that you added to crops"]
    finish(project.save(work.recovery[0], tmp_path / "p.lcgui"))
    again = finish(project.load(tmp_path / "p.lcgui")).project.document
    assert (again.data.X == document.data.X).all() and (again.ranks == document.ranks).all()
    assert (again.data.added.placing == document.data.added.placing).all()
    assert again.search == document.search and again.data.files == document.data.files
    assert "1 photograph" in lcgui.json("detect", "p.lcgui", streets / "photos/a")["notes"][0]
    assert sorted(streets.rglob("*")) == before


def test_drawings_are_found_under_the_defaults_and_keep_their_coco_ids(lcgui, tmp_path):
    """Some HOG features are the same in every drawn crop, and the object is always centred."""
    random = np.random.default_rng(0)

    def drawing(width, height, at=None):
        picture = Image.new("L", (width, height), int(random.integers(100, 255)))
        draw = ImageDraw.Draw(picture)
        for x, y, across, down in random.random((width * height // 900, 4)):
            x, y = x * width - 10, y * height - 10
            draw.ellipse([x, y, x + 45 * across, y + 45 * down], int(random.integers(100, 255)))
        if at:
            draw.rectangle([at[0], at[1], at[0] + 78, at[1] + 28], 0)
        return picture

    for name, at in (("bar", (9, 10)), ("background", None)):
        (tmp_path / "crops" / name).mkdir(parents=True)
        for number in range(60):
            drawing(96, 48, at).save(tmp_path / f"crops/{name}/{number}.png")
    (tmp_path / "scenes").mkdir()
    truth = {"images": [], "annotations": [], "categories": [{"id": 3, "name": "block"}]}
    for number, at in enumerate(random.integers(20, 140, (8, 2)).tolist(), 100):
        drawing(300, 200, at).save(tmp_path / f"scenes/{number}.png")
        truth["images"].append({"id": number, "file_name": f"{number}.png"})
        box = {"bbox": [*at, 78, 28], "area": 78 * 28, "iscrowd": 0}
        truth["annotations"].append({"id": number, "image_id": number, "category_id": 3, **box})
    (tmp_path / "scenes/truth.json").write_text(json.dumps(truth))
    drawing(20, 14).save(tmp_path / "scenes/tiny.png")

    trained = lcgui.json("train", "crops", "--features", "hog", "--positive", "bar", "--save", "m")
    assert trained["settings"]["standardize"] is False
    opened = Document.of(load_dataset(tmp_path / "crops", features="hog"), Settings())
    assert migration.with_old_defaults(opened, 1).settings.standardize is True
    result = lcgui.json("detect", "m", "scenes", "-o", "out")
    assert result["ap"] > 0.95
    assert "so not searched: 1 photograph" in " ".join(result["notes"])
    assert "The true boxes of “block” count as the class “bar”." in result["notes"]
    coco = COCO(str(tmp_path / "scenes/truth.json"))
    evaluator = COCOeval(coco, coco.loadRes(str(tmp_path / "out/detections.json")), "bbox")
    evaluator.evaluate()
    evaluator.accumulate()
    precision = evaluator.eval["precision"][0, :, 0, 0, -1].mean()
    assert 0.7 < precision <= result["ap"]  # the export has only the boxes above the threshold


def test_a_coco_set_with_parts_exports_its_test_part_and_says_what_is_scored(
    lcgui, tmp_path, monkeypatch
):
    monkeypatch.setattr(cutting, "BACKGROUND_CROPS", 240)
    write_set(tmp_path / "set", "roboflow")
    trained = lcgui.json("train", "set", "--photos", "set", "--save", "m")
    assert any(each.startswith("These scores are of crops") for each in trained["warnings"])
    found = lcgui.json("detect", "m", "set", "-o", "out")
    assert {len(photo["boxes"]) for photo in found["photos"]} == {2}
    truth = json.loads((tmp_path / "set/test/_annotations.coco.json").read_text())
    coco = COCO()
    coco.dataset = truth | {"info": {}, "annotations": []}
    coco.createIndex()
    loaded = coco.loadRes(str(tmp_path / "out/detections.json"))
    assert {each["image_id"] for each in loaded.anns.values()} == set(PARTS["test"])
