"""`lcgui train` on a detection set, and the check of what `--photos` learns."""

import re

import pytest

from tests.detection_sets import PARTS, write_set


def test_a_set_gives_a_detector_that_is_scored_on_its_test_part(lcgui, tmp_path):
    write_set(tmp_path / "set", "yolo")
    trained = lcgui.json("train", "set", "--save", "m")
    found = lcgui.json("detect", "m", "set")
    assert trained["detection"]["photographs"] == len(PARTS["test"])
    assert trained["detection"]["ap"] == found["ap"] == 1
    assert [len(x["boxes"]) for x in found["photos"]] == [2] * 11
    assert "Not scored, as they trained the model: 6 photographs." in found["notes"]
    assert "test part: average precision 1.000" in lcgui("train", "set", "--object", "block").out
    learnt = lcgui.json("train", "set", "--photos", "set")
    assert "From 6 photographs" in learnt["notes"][-1] and "on 2 held-out" in learnt["notes"][-1]


def test_a_test_share_is_of_whole_photographs_and_is_not_learnt(lcgui, tmp_path):
    write_set(tmp_path / "set", "voc", {"train": range(5)})
    trained = lcgui.json("train", "set", "--test-share", "0.2", "--photos", "set")
    assert trained["detection"]["photographs"] == 1 and "From 4 photographs" in trained["notes"][-1]


@pytest.mark.parametrize("wrong", [False, True])
def test_learning_that_lowers_average_precision_is_not_kept(lcgui, tmp_path, wrong):
    """Wrong labels teach that blocks are the object, and that rings are false alarms."""
    write_set(tmp_path / "set", "voc", {"train": range(1)})
    write_set(tmp_path / "more", "voc", {"train": range(20, 26)})
    for number in range(20, 24) if wrong else ():
        file = tmp_path / f"more/Annotations/{number}.xml"
        file.write_text(
            re.sub("ring|block", lambda x: "ring" * (x[0] == "block"), file.read_text())
        )
    before = lcgui.json("train", "set")
    after = lcgui.json("train", "set", "--photos", "more", "--save", "m")
    assert ("the earlier model is kept" in " ".join(after["notes"])) == wrong
    assert (after["loss"] == before["loss"]) == wrong
    assert ("ap" in lcgui.json("detect", "m", "more")) == wrong
