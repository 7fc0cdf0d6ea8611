import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import f1_score

from lcgui.core import formats, project
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import test_sets
from lcgui.core.document import Document, edits
from lcgui.core.learning.settings import Settings
from lcgui.core.project import applying, saved_models


@pytest.fixture
def plants(lcgui):
    random = np.random.default_rng(0)
    for name, count in (("plants.csv", 60), ("more.csv", 30)):
        rows = (
            f"{100 + n},{random.normal(2 * (n % 3 > 0)):.2f},{random.normal():.2f},"
            + ("moss" if n % 3 else "fern")
            for n in range(count)
        )
        Path(name).write_text("\n".join(["id,a,b,class", *rows]))
    Path("new.csv").write_text("id,b,a\n901,0,-2\n907,0,4\n903,0,-1\n")
    return Document.of(formats.load_dataset("plants.csv"), Settings(), test=Path("more.csv"))


def rows_of(name):
    return list(csv.reader(Path(name).read_text().splitlines()))


def test_ids_and_probabilities_follow_the_old_columns(lcgui, plants):
    lcgui("train", "plants.csv", "--save", "m")
    found = lcgui.json("predict", "m", "new.csv", "-o", "out.csv")
    assert found["ids"] == ["901", "907", "903"] and "scores" not in found
    model = saved_models.load("m").model
    moss = 1 / (1 + np.exp(-(np.array([-2, 4, -1]) * model.coef[0, 0] + model.intercept[0])))
    np.testing.assert_allclose(found["probabilities"], np.c_[1 - moss, moss])
    header, *rows = rows_of("out.csv")
    assert header == ["sample", "prediction", "id", "probability of fern", "probability of moss"]
    assert [row[:3] for row in rows[:2]] == [["1", "fern", "901"], ["2", "moss", "907"]]


def test_a_raw_score_is_no_probability(lcgui, plants):
    lcgui("train", "plants.csv", "--model", "svm", "--save", "m")
    found = lcgui.json("predict", "m", "new.csv", "-o", "out.csv")
    assert found["probabilities"] is None and np.shape(found["class_scores"]) == (3, 2)
    assert rows_of("out.csv")[0][3:] == ["score for fern", "score for moss"]


def test_only_rows_with_labels_are_scored(lcgui, plants):
    lcgui("train", "plants.csv", "--positive", "moss", "--save", "m")
    Path("some.csv").write_text("a,b,class\n4,0,moss\n4,0,\n4,0,fern\n-3,0,fern\n4,0,ivy\n")
    found = lcgui.json("predict", "m", "some.csv", "-o", "out.csv")
    said = np.delete(found["predictions"], 1)
    f1 = f1_score(["moss", "fern", "fern", "ivy"], said, labels=["moss"], average="macro")
    assert (found["scores"]["samples"], found["scores"]["f1"]) == (4, pytest.approx(f1))
    assert [row[2] for row in rows_of("out.csv")] == [
        "true class",
        "moss",
        "",
        "fern",
        "fern",
        "ivy",
    ]


def test_a_renamed_and_rotated_project_predicts_what_its_final_test_scores(lcgui, plants):
    document = edits.rotate(edits.rename(plants, 0, "zebra"), 120)
    finish(project.save(project.Project(document), Path("p.lcgui")))
    saved_models.write("m", finish(applying.refit(document)))
    tested = finish(test_sets.final_test(document)).evaluation
    for model in ("p.lcgui", "m"):
        found = lcgui.json("predict", model, "more.csv")
        assert found["predictions"] == [tested.class_names[code] for code in tested.predicted]
        assert found["scores"]["f1"] == tested.scores["f1"] > 0.5
    assert lcgui.json("predict", "m", "p.lcgui")["scores"]["accuracy"] > 0.75
    assert "part of the input" in lcgui.error("predict", "p.lcgui", "new.csv", "-o", "more.csv")


def test_a_project_serves_as_data(lcgui, plants):
    finish(project.save(project.Project(plants), Path("p.lcgui")))
    lcgui("train", "more.csv", "--drop", "b", "--save", "m")
    for model in ("m", "p.lcgui"):
        found, direct = (lcgui.json("predict", model, x) for x in ("p.lcgui", "plants.csv"))
        assert (found["ids"], found["probabilities"]) == (direct["ids"], direct["probabilities"])


def test_too_many_supports_leave_only_the_predicted_one(plants):
    saved = finish(applying.refit(plants))
    every, one = (finish(applying.predict(saved, plants.data, most=most)) for most in (120, 119))
    np.testing.assert_array_equal(one.support[:, 0], every.support.max(1))
    assert one.table()[0][-1] == "probability of the prediction"
    with pytest.raises(LcguiError, match="damaged"):
        replace(one, packed_support=one.packed_support[8:])
