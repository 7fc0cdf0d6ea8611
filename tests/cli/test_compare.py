from pathlib import Path

import numpy as np
import pytest

from lcgui.core.learning import settings_text


def test_the_winner_is_tested_as_train_would(lcgui, moons, new_moons, tmp_path):
    found = lcgui.json(
        "compare", moons, "--test", new_moons, "--models", "knn,logistic", "-o", "board.csv"
    )
    best, means = found["best"], [entry["mean"] for entry in found["results"]]
    assert (found["score"], best, means) == ("f1", found["results"][0], sorted(means)[::-1])
    assert found["results"][-1]["model"] == "baseline"
    options = settings_text.options({"model": best["model"], **best["params"]})
    alone = lcgui.json("train", moons, "--test", new_moons, *options)
    assert found["test"]["f1"] == pytest.approx(alone["test"]["f1"])
    assert len((tmp_path / "board.csv").read_text("utf-8").splitlines()) == 1 + len(means)


def test_without_a_test_set_it_says_so(lcgui, moons):
    printed = lcgui(
        "compare", moons, "--models", "knn,logistic", "--score", "auc", "--folds", 2
    ).out
    assert all(words in printed for words in ("AUC by 2-fold", "a little too high", "no test set"))


def test_bad_input_is_refused_before_the_work(lcgui, moons, tmp_path, monkeypatch):
    monkeypatch.delattr("lcgui.core.comparing.leaderboard.tuning.leaderboard")
    assert "none.csv" in lcgui.error("compare", moons, "--test", "none.csv")
    assert ".csv" in lcgui.error("compare", moons, "-o", "board.pdf")
    assert "2 folds" in lcgui.error("compare", moons, "--folds", 1)
    assert "moons.csv" in lcgui.error("compare", moons, "-o", moons)


def test_a_locked_share_is_the_test_set(lcgui, moons):
    found = lcgui.json(
        "compare",
        moons,
        "--test-share",
        0.5,
        "--models",
        "knn,logistic",
        "--folds",
        2,
        "-o",
        "r.html",
    )
    assert f"{found['best']['mean']:.3f} ± " in (moons.parent / "r.html").read_text("utf-8")
    assert found["test"]["samples"] == 60
    assert "60 of 120" in found["notes"][0]


def test_the_winner_on_a_table_of_rules_can_be_trained_and_saved(lcgui):
    X = np.random.default_rng(0).random((400, 4)).round(3)
    labels = ((X[:, 0] > 0.5) != (X[:, 1] > 0.3)) & (X[:, 2] < 0.8)
    rows = (",".join(map(str, [*row, label])) for row, label in zip(X, labels, strict=True))
    Path("rules.csv").write_text("\n".join(["a,b,c,d,label", *rows]))
    found = lcgui.json("compare", "rules.csv", "--models", "logistic,TREE")
    assert found["best"]["model"] == "tree" and len(found["results"]) == 3
    assert found["best"]["mean"] > 0.9
    lcgui("train", "rules.csv", "--model", "tree", "--max-depth", "none", "--save", "t.model")
    assert lcgui.json("predict", "t.model", "rules.csv")["scores"]["accuracy"] > 0.97
    assert "one of knn" in lcgui.error("compare", "rules.csv", "--models", "jungle")
