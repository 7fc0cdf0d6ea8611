from dataclasses import replace

import pytest

from lcgui.core import formats, project
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import kept, test_sets
from lcgui.core.document import Document, locking
from lcgui.core.learning.settings import Settings


@pytest.fixture
def document(moons, tmp_path):
    plain = Document.of(finish(formats.read(moons)), Settings(model="knn", k=5), positive=0)
    document = finish(locking.with_test_share(replace(plain, share=0.3), 0.25))
    finish(project.save(project.Project(document), tmp_path / "p.lcgui"))
    return document


def test_a_project_gives_the_windows_numbers(lcgui, document):
    final, printed = finish(test_sets.final_test(document)), lcgui.json("train", "p.lcgui")["test"]
    assert {name: printed[name] for name in final.scores} == final.scores
    assert final.interval("f1") in lcgui("train", "p.lcgui").out
    by_options = "train moons.csv --k 5 --positive down --test-share 25%"
    assert lcgui.json(*by_options.split())["test"]["intervals"] == printed["intervals"]
    held_out = lcgui.json("train", "p.lcgui", "--test-share", "0.25", "--validation", "0.3")
    assert held_out["validation"]["f1"] == finish(kept.train_and_keep(document)).result.scores["f1"]


def test_options_override_a_project(lcgui, document):
    assert lcgui.json("train", "p.lcgui", "--k", "3")["settings"]["k"] == 3
    assert lcgui.json("train", "p.lcgui", "--test-share", "0")["validation"]["samples"] == 36
    info = lcgui.json("info", "p.lcgui", "--drop", "b")
    assert (info["samples"], info["features"], info["test"]["samples"]) == (90, 1, 30)
    assert lcgui.json("sweep", "p.lcgui", "--vary", "k=1,3")["model"] == "knn"


def test_no_output_replaces_a_projects_data(lcgui, document):
    assert "input" in lcgui.error("sweep", "p.lcgui", "--vary", "k=1,3", "-o", "moons.csv")
