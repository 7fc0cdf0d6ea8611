"""The commands say when a score or a prediction is not to be trusted."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from lcgui.core import formats, project
from lcgui.core.base.tasks import finish
from lcgui.core.document import Document
from lcgui.core.learning.settings import Settings


def write(name, **columns):
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
    Path(name).write_text("\n".join([",".join(columns), *rows]))


@pytest.fixture
def people(lcgui):
    """Write a training set in centimetres, and test sets in centimetres and in metres."""
    random = np.random.default_rng(0)
    for name, unit in (("train.csv", 1), ("test.csv", 1), ("metres.csv", 100)):
        height, weight = random.normal([[170], [70]], 10, (2, 120)).round()
        large = height + weight + random.normal(0, 8, 120) > 240
        write(name, height=height / unit, weight=weight, target=large * 1)
    data = finish(formats.read(Path("train.csv")))
    document = Document.of(data, Settings(), test=Path("metres.csv").resolve())
    finish(project.save(project.Project(document), Path("p.lcgui")))


def test_noise_has_no_winner(lcgui):
    a, b = np.random.default_rng(0).normal(size=(2, 200)).round(2)
    write("t.csv", a=a, b=b, target=(np.arange(200) < 50) * 1)
    found = lcgui.json("compare", "t.csv", "--models", "knn,logistic", "-o", "r.html")
    (baseline,) = (row for row in found["results"] if row["model"] == "baseline")
    assert (found["beats_baseline"], baseline["mean"]) == (False, pytest.approx(0.4))
    (verdict,) = found["warnings"]
    assert verdict.startswith("No model clearly beats the baseline")
    page = Path("r.html").read_text(encoding="utf-8")
    assert verdict in page and "Best:" not in page
    swept = lcgui("sweep", "t.csv", "--vary", "k=1,3").out
    assert "No setting clearly beats the baseline" in swept and "best" not in swept.lower()


def test_rare_classes_are_ranked_by_macro_f1(lcgui):
    labels = np.repeat([0, 1, 2], [170, 15, 15])
    a, b = (np.random.default_rng(0).normal(size=(2, 200)) + 2.5 * np.eye(3)[1:, labels]).round(2)
    write("t.csv", a=a, b=b, target=labels)
    found = lcgui.json("compare", "t.csv", "--models", "knn,logistic")
    assert (found["score"], found["beats_baseline"], found["warnings"]) == ("f1", True, [])
    assert lcgui.json("sweep", "t.csv", "--vary", "k=1")["score"] == "f1"
    assert "“0” gives accuracy 0.850 and F1 0.306" in lcgui("train", "t.csv").out


@pytest.mark.parametrize(("score", "title"), [("accuracy", "accuracy"), ("auc", "AUC")])
def test_the_reports_headline_is_the_chosen_score(lcgui, people, score, title):
    words = "--test", "test.csv", "--models", "knn,logistic", "--score", score, "-o", "r.html"
    test = lcgui.json("compare", "train.csv", *words)["test"]
    low, high = test["intervals"][score]
    headline = f"test {title} of {test[score]:.3f} (95% interval {low:.3f} to {high:.3f})"
    assert low < test[score] < high
    assert headline in Path("r.html").read_text(encoding="utf-8")


def test_columns_that_give_the_label_together_are_named_with_the_way_to_drop_them(lcgui):
    random = np.random.default_rng(0)
    a, b, c = (random.random((3, 400)) < 0.05) * 1
    write("t.csv", heat=random.normal(size=400).round(2), a=a, b=b, c=c, target=a | b | c)
    (warning,) = lcgui.json("train", "t.csv")["warnings"]
    assert warning.startswith("Together, “a”, “b” and “c” give away the label")
    assert warning in lcgui("train", "t.csv").out
    assert "away the label" not in lcgui("train", "t.csv", *warning.split()[-2:]).out


def test_a_column_far_outside_the_training_range_is_named(lcgui, people):
    assert lcgui.json("train", "train.csv", "--test", "test.csv", "--save", "m")["warnings"] == []
    assert lcgui.json("predict", "m", "test.csv")["warnings"] == []
    (warning,) = lcgui.json("predict", "m", "metres.csv")["warnings"]
    assert warning.startswith("The column “height” is far outside the training range in 120 of")
    assert warning in lcgui("predict", "m", "metres.csv").err
    assert warning in lcgui.json("predict", "p.lcgui", "metres.csv")["warnings"]
    assert warning in lcgui.json("train", "p.lcgui")["warnings"]
    write("one.csv", height=[170, "", 160], weight=[70, 7000, ""])
    warning = lcgui.json("predict", "m", "one.csv")["warnings"][-1]
    assert "“weight”" in warning and "1 of 3 rows" in warning


@pytest.mark.parametrize("ranges", [None, [[0, 1]]])
def test_a_model_without_ranges_predicts_and_one_with_too_few_is_refused(lcgui, people, ranges):
    lcgui("train", "train.csv", "--save", "m")
    with zipfile.ZipFile("m") as saved, zipfile.ZipFile("other", "w") as other:
        description = json.loads(saved.read("model.json"))
        del description["ranges"]
        description |= {"ranges": ranges} if ranges else {}
        for name in saved.namelist():
            other.writestr(name, json.dumps(description) if "json" in name else saved.read(name))
    if ranges:
        assert "damaged" in lcgui.error("predict", "other", "metres.csv")
    else:
        assert lcgui.json("predict", "other", "metres.csv")["warnings"] == []


def test_commands_count_their_tests(lcgui, people):
    train = "train", "train.csv", "--test", "metres.csv"
    assert "had been scored" not in lcgui(*train).out
    compared = lcgui.json("compare", *train[1:], "--models", "knn,logistic")
    assert "scored 1 time before" in compared["warnings"][-1]
    assert "adds one to the times tested" in lcgui("predict", "p.lcgui", "metres.csv").err
    assert "scored 3 times before" in lcgui("report", *train[1:], "--iterations", 5).err
    lcgui("train", "p.lcgui", "--validation", 0.2)
    assert "scored 4 times before" in lcgui(*train).out
    assert "had been scored" not in lcgui("train", "train.csv", "--test", "test.csv").out


def test_the_json_has_the_warnings_of_standard_error(lcgui, people):
    printed = lcgui("train", "train.csv", "--model", "knn", "--rounds", 3, "--json")
    (warning,) = json.loads(printed.out)["warnings"]
    assert printed.err == f"lcgui: {warning}\n"
