from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lcgui.core import formats, project
from lcgui.core.base.tasks import finish
from lcgui.core.document import Document, locking
from lcgui.core.document.choices import Choices
from lcgui.core.learning.settings import Settings
from lcgui.core.results.declaration import compute
from lcgui.core.results.final_test import FinalTestRequest

IDS = ["007", "-a7", "12", "x 9"]


@pytest.fixture
def competition(lcgui):
    def write(classes=(0, 1), ids=IDS, model="logistic"):
        x = np.random.default_rng(0).uniform(0, len(classes), (90, 2)).round(3)
        labels = np.array(classes)[x[:, 0].astype(int)]
        train = pd.DataFrame({"id": range(90), "a": x[:, 0], "b": x[:, 1], "target": labels})
        train.to_csv("train.csv", index=False)
        test = {"id": ids, "a": [0.1, 1.9, 0.2, 1.8], "b": 1}
        pd.DataFrame(test).dropna(axis=1).to_csv("test.csv", index=False)
        lcgui("train", "train.csv", "--model", model, "--save", "m.model")
        return np.array(lcgui.json("predict", "m.model", "test.csv")["probabilities"])

    return write


SUBMIT = "predict", "m.model", "test.csv", "--submission", "-o", "s.csv"


def test_a_submission_has_the_exact_id_and_the_label_and_nothing_else(lcgui, competition):
    competition((-1, 1))
    lcgui(*SUBMIT)
    assert Path("s.csv").read_bytes() == b'id,target\n007,-1\n-a7,1\n12,-1\n"x 9",1\n'


def test_an_id_cannot_become_a_formula(lcgui, competition):
    competition(ids=["=1+1", "-2+cmd|a", "@x", 'a"b'])
    lcgui(*SUBMIT)
    assert list(pd.read_csv("s.csv").id) == ["'=1+1", "'-2+cmd|a", "'@x", 'a"b']


@pytest.mark.parametrize("name", ["sample_submission.csv", "SampleSubmission.CSV"])
def test_it_follows_the_sample_s_header_order_and_spelling(lcgui, competition, name):
    competition((False, True))
    Path(name).write_text("Id,Sold\n12,FALSE\nx 9,TRUE\n007,TRUE\n-a7,FALSE\n")
    assert name in lcgui(*SUBMIT).out
    assert Path("s.csv").read_text() == 'Id,Sold\n12,FALSE\n"x 9",TRUE\n007,FALSE\n-a7,TRUE\n'
    assert "input" in lcgui.error(*SUBMIT[:-1], name)


def test_a_sample_of_probabilities_gets_those_of_the_positive_class(lcgui, competition):
    expected = competition()[:, 1]
    Path("like.csv").write_text("id,p,\n" + "".join(f"{x},0.5,\n" for x in IDS))
    for more in (["--like", "like.csv"], ["--probabilities"]):
        lcgui(*SUBMIT, *more)
        assert pd.read_csv("s.csv").iloc[:, 1].tolist() == pytest.approx(expected)
    lcgui(*SUBMIT, "--like", "like.csv", "--no-probabilities")
    assert pd.read_csv("s.csv").p.tolist() == [0, 1, 0, 1]


def test_a_column_for_each_class_is_filled_by_its_name(lcgui, competition):
    expected = competition(("C", "CL", "D"), model="softmax")
    rows = "".join(f"{x},0.3,0.3,0.4\n" for x in IDS)
    Path("sample_submission.csv").write_text("id,Status_D,Status_C,Status_CL\n" + rows)
    lcgui(*SUBMIT)
    assert pd.read_csv("s.csv").iloc[:, 1:].to_numpy() == pytest.approx(expected[:, [2, 0, 1]])


def test_data_with_no_ids_takes_the_sample_s_in_order(lcgui, competition):
    competition(ids=[None] * 4)
    Path("sample_submission.csv").write_text("ImageId,Label\n1,0\n2,0\n3,0\n4,0\n")
    assert "in order" in lcgui(*SUBMIT).out
    assert Path("s.csv").read_text() == "ImageId,Label\n1,0\n2,1\n3,0\n4,1\n"


@pytest.mark.parametrize(
    ("sample", "cause"),
    [
        ("id,y\n007,0\n99,0\n", '"99"'),
        ("id,0,bird\n" + "".join(f"{x},0.5,0.5\n" for x in IDS), "bird"),
        ("id\n007\n12\n", "must have"),
    ],
)
def test_a_sample_that_does_not_fit_is_refused_with_its_cause(lcgui, competition, sample, cause):
    competition()
    Path("sample_submission.csv").write_text(sample)
    assert cause in lcgui.error(*SUBMIT) and not Path("s.csv").exists()


def test_scores_are_never_written_as_probabilities(lcgui, competition):
    competition(model="svm")
    assert "not probabilities" in lcgui.error(*SUBMIT, "--probabilities")
    assert "-o" in lcgui.error(*SUBMIT[:-2])


def test_every_row_trains_only_after_the_final_test(lcgui, competition, tmp_path):
    competition()
    data = finish(formats.read(tmp_path / "train.csv"))
    document = finish(locking.with_test_share(Document.of(data, Settings("logistic")), 0.3))
    saved, words = project.Project(document), ("predict", "p.lcgui", "test.csv", "--every-row")
    finish(project.save(saved, tmp_path / "p.lcgui"))
    assert "final test" in lcgui.error(*words)
    result = finish(compute(FinalTestRequest.of(document, Choices({})), document))
    finish(project.save(replace(saved, results=(result,)), tmp_path / "p.lcgui"))
    lcgui("train", "train.csv", "--validation", 0, "--save", "all.model")
    expected = lcgui.json("predict", "all.model", "test.csv")["probabilities"]
    assert lcgui.json(*words)["probabilities"] == expected
    assert lcgui.json(*words[:-1])["probabilities"] != expected


def test_train_lists_the_importance_largest_first(lcgui, competition):
    competition()
    first, second = lcgui.json("train", "train.csv", "--importance")["importance"]
    assert (first["column"], second["column"]) == ("a", "b") and set(first) == {
        "column",
        "mean",
        "std",
    }
    assert first["mean"] > 0.3 > 0.1 > second["mean"]
    assert "validation" in lcgui.error("train", "train.csv", "--importance", "--validation", 0)
