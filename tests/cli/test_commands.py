import csv
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lcgui.core import formats
from lcgui.core.base.tasks import finish
from lcgui.core.document import Document
from lcgui.core.learning import registry
from lcgui.core.learning.run import VALIDATION
from lcgui.core.learning.settings import PARAMS, Settings

MODELS = list(PARAMS["model"].choices)


def test_info(lcgui, moons):
    info = lcgui.json("info", moons)
    assert (info["samples"], info["features"]) == (120, 2)
    assert info["classes"] == {"down": 60, "up": 60}
    assert lcgui.json("info", moons, "--drop", "a")["features"] == 1
    assert re.search(r"down +60", lcgui("info", moons).out)


def test_train_holds_out_the_same_fifth_as_the_window(lcgui, moons):
    result = lcgui.json("train", moons, "--seed", 3, "--lambda", 0.1)
    document = Document.of(formats.load_dataset(moons), Settings(seed=3, lam=0.1))
    run = finish(registry.train(document.problem(), document.settings))
    assert result["validation"]["f1"] == pytest.approx(run.curves["f1"][-1, VALIDATION])
    assert (result["samples"], result["converged"]) == (96, True)
    assert result["loss"] == pytest.approx(run.curves["loss"][-1, 0])
    assert (
        f"F1 {result['validation']['f1']:.3f}"
        in lcgui("train", moons, "--seed", 3, "--lambda", 0.1).out
    )


def test_options_imply_their_model_and_unused_ones_are_pointed_out(lcgui, moons):
    assert lcgui.json("train", moons, "--k", 3)["model"] == "knn"
    assert lcgui.json("train", moons, "--rounds", 2)["model"] == "boosted"
    assert "--k has no effect" in lcgui("train", moons, "--model", "svm", "--k", 3).err


def test_the_positive_class_can_be_chosen_and_undefined_is_null(lcgui):
    Path("train.csv").write_text("x,y,class\n" + "0.5,0.5,-1\n9.5,9.5,+1\n" * 5)
    Path("test.csv").write_text("x,y,class\n0.5,1.5,-1\n1.5,0.5,+1\n")
    command = ("train", "train.csv", "--test", "test.csv")
    scores = lcgui.json(*command)["test"]
    assert (scores["precision"], scores["f1"], scores["confusion"]) == (None, 0, [[1, 0], [1, 0]])
    assert lcgui.json(*command, "--positive", "-1")["test"]["recall"] == 1
    assert lcgui.json(*command, "--positive", "+1")["test"]["recall"] == 0
    assert "precision undefined" in lcgui(*command).out.lower()


def test_divergence_is_reported_with_its_remedy(lcgui, moons):
    result = lcgui.json("train", moons, "--step-size", 1e9)
    assert (result["status"], result["converged"]) == ("diverged", False)
    assert "step size" in lcgui("train", moons, "--step-size", 1e9).err


@pytest.mark.parametrize("model", MODELS)
def test_a_saved_model_predicts_what_was_scored(lcgui, moons, new_moons, model):
    scored = lcgui.json("train", moons, "--model", model, "--test", new_moons, "--save", "m")[
        "test"
    ]
    rows = list(csv.reader(new_moons.read_text().splitlines()))
    Path("new.csv").write_text("".join(f"{b},{a}\n" for a, b, _ in rows))
    predictions = lcgui.json("predict", "m", "new.csv")["predictions"]
    assert predictions == lcgui.json("predict", "m", new_moons)["predictions"]
    right = [said == row[2] for said, row in zip(predictions, rows[1:], strict=True)]
    assert np.mean(right) == scored["accuracy"]


def test_predictions_need_no_label_although_training_named_one(lcgui):
    Path("t.csv").write_text("kind,x,note,y\n" + "99,0.5,a,0.5\n100,9.5,b,9.5\n" * 5)
    lcgui("train", "t.csv", "--label", "kind", "--drop", "note", "--save", "m")
    Path("new.csv").write_text("x,y\n9,9\n1,\n")
    assert lcgui.json("predict", "m", "new.csv")["predictions"] == [100, 99]
    assert lcgui("predict", "m", "new.csv").out.split()[2:] == ["1", "100", "2", "99"]


def test_an_image_folder_is_scored_on_its_own_test_set(lcgui):
    for part, count in (("train", 4), ("test", 2)):
        for name, shade in (("dark", 20), ("light", 220)):
            Path("set", part, name).mkdir(parents=True)
            for number in range(count):
                Image.new("L", (16, 16), shade + number).save(f"set/{part}/{name}/{number}.png")
    assert lcgui.json("info", "set")["test"]["samples"] == 4
    assert lcgui.json("train", "set", "--save", "m")["test"]["confusion"] == [[2, 0], [0, 2]]
    assert "test" not in lcgui.json("train", "set", "--validation", 0.25)
    assert "test" not in lcgui.json("train", "set/train")
    assert lcgui.json("predict", "m", "set/test/light/0.png")["predictions"] == ["light"]
    assert lcgui.json("predict", "m", "set")["predictions"] == ["dark"] * 2 + ["light"] * 2
    Path("set/test/light/0.png").write_bytes(b"broken")
    assert lcgui("predict", "m", "set/test/light").out.split()[2:] == ["1.png", "light"]
    assert "part of the input" in lcgui.error("train", "set", "--save", "set/test/dark/0.png")


def test_sweep(lcgui, moons):
    result = lcgui.json("sweep", moons, "--vary", "k=1,3,5", "--folds", 5, "-o", "sweep.csv")
    assert [entry["params"] for entry in result["results"]] == [{"k": 1}, {"k": 3}, {"k": 5}]
    assert result["best"] == max(result["results"], key=lambda entry: entry["mean"])
    assert result["best"]["std"] == pytest.approx(np.std(result["best"]["folds"]))
    _, *rows = csv.reader(Path("sweep.csv").read_text().splitlines())
    assert [float(row[1]) for row in rows] == [entry["mean"] for entry in result["results"]]
    assert "in order" in lcgui("sweep", moons, "--vary", "k=1,3", "--no-shuffle").out


def test_a_sweep_on_the_validation_split_equals_train(lcgui, moons):
    varied = ("--vary", "step-size=0.5,1e9", "--vary", "lambda=0.01")
    good, bad = lcgui.json("sweep", moons, *varied, "--validation", 0.2)["results"]
    alone = lcgui.json("train", moons, "--step-size", 0.5, "--lambda", 0.01)
    assert good["params"] == {"step-size": 0.5, "lambda": 0.01}
    assert good["mean"] == alone["validation"]["f1"]
    assert (bad["mean"], bad["status"]) == (None, "diverged")


def test_the_study_from_raw_folders_to_report(lcgui, raw_study):
    from_raw = lcgui.json("report", raw_study)
    assert len(lcgui.json("prepare", raw_study)["files"]) == 4
    assert "--overwrite" in lcgui.error("prepare", raw_study)
    result = lcgui.json("report", raw_study, "-o", raw_study / "report.html")
    assert result["experiments"] == from_raw["experiments"]
    assert set(result["test"]) == {"logistic", "boosted"}

    train = raw_study / "all_train_data"
    swept = lcgui.json("sweep", train, "--vary", "rounds=15", "--folds", 2, "--step-size", 0.01)
    cell = result["experiments"][4]["series"]["AdaBoost"][1]
    assert swept["best"]["scores"].items() <= cell.items()
    assert "test" in lcgui.json("train", raw_study)
    assert "test" not in lcgui.json("train", train)

    command = re.search("<pre>(.*)</pre>", (raw_study / "report.html").read_text("utf-8"))[1]
    assert lcgui.json(*shlex.split(command)[1:])["experiments"] == result["experiments"]
    for source in (raw_study, train):
        assert "input" in lcgui.error("report", source, "-o", raw_study / "train_data_1")


def test_plot(lcgui, moons, qapp):
    lcgui("plot", moons, "--k", 5, "-o", "regions.png", "--size", "400x300")
    with Image.open("regions.png") as picture:
        assert picture.size == (400, 300)
        assert len(picture.getcolors(10**6)) > 10


def test_the_pedestrian_answer(lcgui, pedestrian_files):
    train, test = pedestrian_files / "all_train_data", pedestrian_files / "test_data"
    result = lcgui.json("train", train, "--test", test, "--model", "logistic", "--step-size", 0.01)
    assert result["loss"] == pytest.approx(0.087314, abs=1e-4)
    assert np.ravel(result["test"]["confusion"]) == pytest.approx([836, 52, 26, 490], abs=2)
    assert result["test"]["f1"] == pytest.approx(0.926, abs=0.002)


def test_the_pedestrian_study_ends_with_two_good_models(lcgui, pedestrian_files):
    """It trains on every other row, which is several times as fast. Both F1s are then 0.90."""
    rows = (pedestrian_files / "all_train_data").read_bytes().splitlines(keepends=True)
    Path("half").write_bytes(b"".join(rows[::2]))
    test = pedestrian_files / "test_data"
    tested = lcgui.json("report", "half", "--test", test, "-o", "report.html")["test"]
    assert min(tested["logistic"]["f1"], tested["boosted"]["f1"]) >= 0.89
