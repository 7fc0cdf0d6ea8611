"""Linked tables reopen with the same samples, however the file would be read today.

Release 0.1.0 wrote the project and the model in the fixture, from a synthetic table.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from lcgui.core import formats, load_dataset, project
from lcgui.core.base.tasks import finish
from lcgui.core.document import Document
from lcgui.core.project import MovedDataError, Relink, contents, saved_models


@pytest.fixture
def old(tmp_path):
    fixture = Path(__file__).parents[2] / "fixtures/linked-1"
    return shutil.copytree(fixture, tmp_path / "old") / "shoppers.lcgui"


def opened(path, relinks=None):
    return finish(project.load(path, relinks)).project


def test_version_1_keeps_its_label_and_its_reading(old, monkeypatch):
    today = load_dataset(old.with_suffix(".csv"), multiline=True)
    assert (today.layout.label, today.layout.split) == ("bought", "is_train")
    first = opened(old)
    data = first.document.data
    assert (data.layout.label, data.classes) == ("region", ["AS", "EU"])
    assert data.fingerprint == json.loads(old.read_text())["data"][0]["sha256"]
    monkeypatch.setattr(contents, "MOST_HELD_VALUES", 0)
    finish(project.save(first, again := old.with_name("again.lcgui")))
    assert opened(again).document.data.fingerprint == data.fingerprint


def test_a_changed_file_is_not_passed_off_under_another_label(old):
    table = old.with_suffix(".csv")
    table.write_text(table.read_text() + "EU,2020-01-01,0.5,1,plain,0\n")
    with pytest.raises(MovedDataError, match="has changed"):
        opened(old)


def test_a_link_records_a_label_that_was_worked_out(tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "MOST_HELD_VALUES", 0)
    (table := tmp_path / "t.csv").write_text("a,b,kind\n" + "0.5,1.5,u\n1.5,2.5,v\n" * 4)
    document = Document.of(load_dataset(table))
    finish(project.save(project.Project(document), path := tmp_path / "p.lcgui"))
    table.write_text(table.read_text().replace("a,b", "a,target"))
    relinks = {document.data.fingerprint: Relink(table, True)}
    assert opened(path, relinks).document.data.layout.label == "kind"


def test_a_version_1_model_reads_a_file_as_it_did(old):
    about = saved_models.load(old.with_suffix(".model")).description
    data = finish(formats.read(old.with_suffix(".csv"), about.options, about.layout))
    np.testing.assert_array_equal(data.X, opened(old).document.data.X)
