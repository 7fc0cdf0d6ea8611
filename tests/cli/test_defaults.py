"""With no options, the scores are right, and come with a baseline and any warnings."""

import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

random = np.random.default_rng


def write(header, *columns):
    rows = (",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))
    Path("t.csv").write_text(header + "\n" + "".join(rows))


def test_a_middle_class_is_found_since_several_classes_get_softmax(lcgui):
    a, b, c = random(0).normal(size=(3, 400)).round(2)
    write("a,b,c,class", a, b, c, np.array(list("ABCD"))[np.digitize(a, [-0.7, 0, 0.7])])
    usual, old = (lcgui.json("train", "t.csv", *more) for more in ([], ["--model", "logistic"]))
    assert usual["model"] == lcgui.json("sweep", "t.csv", "--vary", "lam=1")["model"] == "softmax"
    assert usual["validation"]["accuracy"] >= 0.95 > 0.9 > old["validation"]["accuracy"]


def test_knn_standardises_two_features_only_if_their_scales_differ_greatly(lcgui):
    age = random(0).integers(20, 60, 200)
    for unit, standardised in ((1000, True), (0.3, False)):
        pay = random(1).integers(20, 150, 200) * unit
        write("age,pay,class", age, pay, np.where(age > 40, "moss", "fern"))
        result = lcgui.json("train", "t.csv", "--k", "5")
        assert result["settings"]["standardize"] is standardised
        assert result["validation"]["accuracy"] > 0.9
        assert ("standardised" in lcgui("train", "t.csv", "--k", "5").out) == standardised


def test_a_rare_class_is_the_positive_one_and_its_neglect_is_reported(lcgui):
    (a, b), labels = random(0).normal(size=(2, 500)).round(2), ["faulty"] * 20 + ["good"] * 480
    write("a,b,class", a, b, labels)
    scores = lcgui.json("train", "t.csv")["validation"]
    assert (scores["positive"], scores["f1"], scores["baseline"]["accuracy"]) == ("faulty", 0, 0.96)
    printed = lcgui("train", "t.csv").out
    assert "Baseline: always predicting “good” gives accuracy 0.960; " in printed
    assert "always predicting “faulty” gives F1 0.077" in printed
    assert "never predicts the class “faulty”" in printed


def test_a_sweeps_baseline_is_scikit_learns(lcgui):
    (a, b), labels = random(0).normal(size=(2, 103)).round(2), (random(1).random(103) < 0.7) * 1
    write("a,b,class", a, b, labels)
    baseline = lcgui.json("sweep", "t.csv", "--vary", "k=1")["baseline"]
    for score, answer in (("accuracy", 1), ("f1", int(baseline["class"]))):
        dummy = DummyClassifier(strategy="constant", constant=answer)
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        expected = cross_val_score(dummy, a, labels, cv=folds, scoring=score)
        assert baseline[score] == pytest.approx(expected.mean())


def test_a_column_that_gives_the_label_is_named_with_the_way_to_drop_it(lcgui):
    (a, b), labels = random(0).normal(size=(2, 100)).round(2), random(1).integers(2, size=100)
    write("a,b,has ended,class", a, b, labels * 9 + b, labels)
    assert re.search("--drop ['\"]has ended['\"]", lcgui("train", "t.csv").out)
    assert "gives away" not in lcgui("train", "t.csv", "--drop", "has ended").out


def test_a_neglected_class_is_fixed_by_either_option_that_is_advised(lcgui):
    rare = np.arange(3000) % 20 == 0
    a, b = random(0).normal(size=(2, 3000)).round(2)
    write("a,b,class", a + 0.9 * rare, b, np.where(rare, "faulty", "good"))
    plain = lcgui.json("train", "t.csv")
    assert plain["validation"]["f1"] == 0
    assert plain["notes"][-1].endswith("Try --balance or --threshold auto.")
    assert lcgui.json("train", "t.csv", "--balance")["validation"]["f1"] > 0.1
    chosen = lcgui.json("train", "t.csv", "--threshold", "auto")
    assert chosen["validation"]["f1"] > 0.1
    again = lcgui.json("train", "t.csv", "--threshold", chosen["threshold"])
    assert again["validation"]["f1"] == chosen["validation"]["f1"]
    write("a,class", a, np.arange(3000) % 3)
    assert "two classes" in lcgui.error("train", "t.csv", "--threshold", "0.3")
