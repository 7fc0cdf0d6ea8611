"""`lcgui train` on a detection set, and the check of what `--photos` learns."""

import re

from tests.detection_sets import PARTS, write_set


def test_a_set_gives_a_detector_that_is_scored_on_its_test_part(lcgui, tmp_path):
    write_set(tmp_path / "set", "yolo")
    trained = lcgui.json("train", "set", "--save", "m")
    found = lcgui.json("detect", "m", "set")
    assert trained["detection"]["photographs"] == len(PARTS["test"])
    assert trained["detection"]["ap"] == found["ap"] == 1
    assert [len(x["boxes"]) for x in found["photos"]] == [2] * 11
    assert "Not scored, because the model was trained on them: 6 photographs." in found["notes"]
    assert "test part: average precision 1.000" in lcgui("train", "set", "--object", "block").out
    learnt = " ".join(lcgui.json("train", "set", "--photos", "set")["notes"])
    assert "Added from 6 photographs" in learnt and "on 2 held-out" in learnt


def test_a_test_share_is_of_whole_photographs_and_is_not_learnt(lcgui, tmp_path):
    write_set(tmp_path / "set", "voc", {"train": range(5)})
    trained = lcgui.json("train", "set", "--test-share", "0.2", "--photos", "set")
    assert trained["detection"]["photographs"] == 1
    assert "Added from 4 photographs" in " ".join(trained["notes"])


def test_learning_that_lowers_average_precision_is_not_kept(lcgui, tmp_path):
    """Wrong labels in the training part teach that blocks are the object, and rings are not."""
    write_set(tmp_path / "set", "voc", {"train": range(30, 31)})
    write_set(tmp_path / "more", "voc")
    for number in PARTS["train"]:
        file = tmp_path / f"more/Annotations/{number}.xml"
        file.write_text(re.sub("ring|block", lambda x: "ring" * (x[0] != "ring"), file.read_text()))
    before = lcgui.json("train", "set")
    after = lcgui.json("train", "set", "--photos", "more", "--object", "ring", "--save", "m")
    assert "the earlier model is kept: on 2 held-out" in " ".join(after["notes"])
    assert after["loss"] == before["loss"]
    assert not any("trained on them" in x for x in lcgui.json("detect", "m", "more")["notes"])


def test_a_report_with_photos_is_of_the_detector_and_spares_the_test_part(lcgui, tmp_path):
    write_set(tmp_path / "set", "yolo")
    lcgui("report", "set", "--photos", "set", "-o", "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "Added crops" in page and "data:image/jpeg" in page
    assert f"Left out: {len(PARTS['test'])} test photographs" in page
