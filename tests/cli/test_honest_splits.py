"""By default, nothing scores above chance on synthetic data whose labels are noise."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from lcgui.core.formats import load_dataset

ROWS = 400
FIXTURES = Path(__file__).parents[1] / "fixtures" / "splits-v2"


def noise(rows=ROWS, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 4)).round(3), columns=list("abcd"))
    return table.assign(target=random.choice(["no", "yes"], rows))


def near_copies(each=4):
    """Rows that come in runs, alike in their features and their label."""
    table = noise(ROWS // each).iloc[np.arange(ROWS) // each].reset_index(drop=True)
    table[list("abcd")] += noise(seed=1)[list("abcd")] / 100
    return table


def saved(table, folder, name="data.csv"):
    table.to_csv(folder / name, index=False)
    return folder / name


RUN, DAYS = np.arange(ROWS) // 4, pd.date_range("2021-01-01", periods=ROWS)
LEAKS = {
    "copies": lambda: noise(100).iloc[np.arange(ROWS) % 100].assign(id=np.arange(ROWS)),
    '"patient_id"': lambda: near_copies().assign(patient_id=[f"P{x}" for x in RUN]),
    '"Subject"': lambda: near_copies().assign(Subject=RUN).sample(frac=1, random_state=0),
    'start of "name"': lambda: near_copies().assign(
        name=[f"voice_S{at // 4}_{at % 4}" for at in range(ROWS)]
    ),
    '"date"': lambda: near_copies().assign(date=DAYS),
    '"newest_first"': lambda: near_copies().assign(newest_first=DAYS[::-1]),
    '"timestamp"': lambda: near_copies().assign(timestamp=1_600_000_000 + 60 * np.arange(ROWS)),
    '"user" and "day"': lambda: near_copies().assign(user=RUN, day=DAYS),
}


@pytest.mark.parametrize("title", LEAKS)
def test_memory_alone_scores_no_better_than_chance(lcgui, tmp_path, title):
    path = saved(LEAKS[title](), tmp_path)
    assert load_dataset(path).feature_names == list("abcd")
    swept = lcgui.json("sweep", path, "--vary", "k=1", "--score", "accuracy")
    assert swept["results"][0]["mean"] < 0.65
    for words, part in (((), "validation"), (("--test-share", 0.3), "test")):
        trained = lcgui.json("train", path, "--k", 1, *words)
        assert trained[part]["accuracy"] < 0.7
        assert sum(note.startswith(f"Split by {title}: ") for note in trained["notes"]) == 1
    old = lcgui.json("train", path, "--k", 1, "--group", "none", "--time", "none")
    assert old["validation"]["accuracy"] > 0.85
    lcgui("report", path, "--iterations", 2)
    assert "Split by" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "column",
    [
        {"type_id": np.arange(ROWS) % 4},
        {"subject": np.resize(["maths", "art", "history", "music"], ROWS)},
        {"student": np.arange(ROWS) % 2},
        {"order_id": np.arange(ROWS)},
        {"code": [f"P_{at:03}" for at in range(ROWS)]},
        {"born": np.random.default_rng(0).permutation(DAYS)},
        {"time": np.arange(ROWS) * 3},
    ],
    ids=lambda column: next(iter(column)),
)
def test_a_column_that_is_no_repeating_id_or_order_splits_nothing(tmp_path, column):
    assert load_dataset(saved(noise().assign(**column), tmp_path)).groups is None


def test_an_id_of_the_class_and_dates_that_follow_the_class_split_nothing(tmp_path):
    faces = noise().assign(target=np.arange(ROWS) % 20, person_id=np.arange(ROWS) % 20 + 7)
    assert load_dataset(saved(faces, tmp_path)).groups is None
    by_class = noise().assign(target=np.arange(ROWS) > 300, date=DAYS)
    assert load_dataset(saved(by_class, tmp_path)).groups is None


def test_any_column_can_be_named(lcgui, tmp_path):
    path = saved(near_copies().assign(farm=RUN, patient=np.arange(ROWS) % 7), tmp_path)
    for option in ("group", "time"):
        data = load_dataset(path, **{option: "farm"})
        assert (data.groups.title, data.in_time_order) == ('"farm"', option == "time")
        assert "farm" not in data.feature_names
        assert lcgui.json("train", path, "--k", 1, f"--{option}", "FARM")["validation"]["f1"] < 0.7
    assert "farm" in load_dataset(path, group="farm", keep="farm").feature_names
    counted = saved(LEAKS['start of "name"'](), tmp_path, "counted.csv")
    assert load_dataset(counted, group="name").groups.title == 'start of "name"'
    assert load_dataset(counted).layout.group_choices == ("name",)
    assert "has no column" in lcgui.error("train", path, "--group", "field")
    assert "a different value in every row" in lcgui.error("train", path, "--group", "a")
    assert "is the label" in lcgui.error("train", path, "--label", "target", "--time", "target")


def test_an_id_that_spans_all_dates_comes_first_unless_the_time_is_named(tmp_path):
    path = saved(noise().assign(shop_id=np.arange(ROWS) % 10, date=DAYS[RUN]), tmp_path)
    data = load_dataset(path)
    assert (data.groups.title, data.feature_names) == ('"shop_id"', list("abcd"))
    assert load_dataset(path, time="date").groups.title == '"date"'


def test_few_patterns_repeat_by_chance_and_can_be_learnt(lcgui, tmp_path):
    table = (noise()[list("abc")] > 0).astype(int)
    path = saved(table.assign(label=table.sum(axis=1) % 2), tmp_path)
    assert load_dataset(path).groups is None
    assert lcgui.json("train", path, "--k", 5)["validation"]["accuracy"] == 1
    assert lcgui.json("train", path, "--k", 5, "--test", path)["samples"] == ROWS


def test_training_pictures_that_are_test_pictures_do_not_train(lcgui, tmp_path):
    pictures = np.random.default_rng(0).integers(256, size=(60, 8, 8), dtype=np.uint8)
    for part, numbers in (("train", range(60)), ("test", range(30))):
        for number in numbers:
            (folder := tmp_path / "set" / part / "ab"[number % 2]).mkdir(
                parents=True, exist_ok=True
            )
            Image.fromarray(pictures[number]).save(folder / f"{part}{number}.png")
    trained = lcgui.json("train", "set", "--k", 1)
    assert trained["samples"] == 30
    assert trained["test"]["accuracy"] < 0.75
    assert "Left out of training: 30 samples that the test set also has." in trained["notes"]
    assert lcgui.json("compare", "set", "--models", "knn,logistic")["test"]["accuracy"] < 0.75
    assert lcgui.json("train", "set", "--k", 1, "--group", "none")["test"]["accuracy"] == 1
    assert "too little to train on" in lcgui.error("train", "set/train", "--test", "set/train")
    assert "no column to split by" in lcgui.error("train", "set", "--group", "camera")


@pytest.mark.parametrize(
    "names", [("out", "through"), (7, 3), (0.5, "gone"), (0, 1)], ids=lambda x: str(x[1])
)
def test_the_label_under_other_names_is_left_out(lcgui, tmp_path, names):
    table = noise()
    table["outcome"] = [names[x == "yes"] for x in table["target"]]
    table["almost"] = (table["target"] == "yes") ^ (np.arange(ROWS) == 300)
    path = saved(table, tmp_path)
    assert load_dataset(path, "target").layout.left_out == ("outcome",)
    assert load_dataset(path, "target", keep="outcome").layout.left_out == ()
    assert load_dataset(saved(table[:20], tmp_path), "target").layout.left_out == ()


@pytest.mark.parametrize("name", ["held.lcgui", "linked.lcgui"])
def test_a_project_of_format_2_keeps_its_features_and_splits(lcgui, name):
    """Release 34ed61e saved these, of a synthetic table with ids, dates and the label twice."""
    info = lcgui.json("info", FIXTURES / name)
    assert info["features"] == 5
    assert lcgui.json("train", FIXTURES / name, "--k", 15)["samples"] == 60
    validated = lcgui.json("train", FIXTURES / name, "--k", 15, "--validation", 0.2)["validation"]
    assert validated["confusion"] == [[4, 0], [0, 8]]
    assert "split by" not in lcgui.json("sweep", FIXTURES / name, "--vary", "k=1")["split"]
    assert lcgui.json("info", FIXTURES / "visits.csv")["features"] == 2


def test_a_future_of_one_class_is_named_and_not_blamed_on_the_model(lcgui, tmp_path):
    path = saved(noise().assign(date=DAYS, target=np.arange(ROWS) // 100), tmp_path)
    assert lcgui.json("train", path)["warnings"] == [
        "All the scored samples are of the class 3, so the scores are not reliable."
    ]
    assert [x["type"] for x in lcgui.json("info", path)["columns"]][-1] == "date"
