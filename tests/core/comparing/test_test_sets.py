"""The test set is scored as it is now, and as the training data has been changed."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.neighbors import KNeighborsClassifier

from lcgui.core import LcguiError, formats, load_dataset, project
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import test_sets
from lcgui.core.document import Document, edits, locking, opening
from lcgui.core.document.choices import Choices
from lcgui.core.learning.settings import Settings
from lcgui.core.results.declaration import compute
from lcgui.core.results.final_test import FinalTestRequest


def write(path, seed, names=("low", "high")):
    X, y = make_moons(200, noise=0.3, random_state=seed)
    rows = (f"{a + 5},{b},{names[c]}\n" for (a, b), c in zip(X, y, strict=True))
    path.write_text("a,b,class\n" + "".join(rows))
    return path


@pytest.fixture
def document(tmp_path):
    data, test = load_dataset(write(tmp_path / "train.csv", 0)), write(tmp_path / "test.csv", 1)
    return Document.of(data, Settings("knn", k=5, standardize=False), test=test)


def accuracy(document):
    return finish(test_sets.final_test(document)).evaluation.scores["accuracy"]


def expected(document):
    data, test = document.data, load_dataset(document.test)
    return KNeighborsClassifier(5).fit(data.X, data.y).score(test.X, test.y)


def test_renaming_and_rotating_change_no_score(document, tmp_path):
    swapped = edits.rename(edits.rename(edits.rename(document, 0, "x"), 1, "high"), 0, "low")
    far = edits.add(edits.rotate(swapped, 70), np.array([[900.0, 900]]), 0)
    turned = edits.rotate(far, -160)
    finish(project.save(project.Project(turned), tmp_path / "p.lcgui"))
    reopened = finish(project.load(tmp_path / "p.lcgui")).project.document
    changed = (
        edits.rename(document, 0, "cats"),
        swapped,
        turned,
        reopened,
        edits.rotate(turned, 0),
    )
    assert [accuracy(each) for each in changed] == [expected(document)] * 5


def test_a_test_set_may_use_the_new_names(document):
    right = expected(document)
    write(document.test, 1, ("low", "cats"))
    assert accuracy(edits.rename(document, 0, "cats")) == right


def test_a_name_that_an_old_project_forgot_is_asked_for(document):
    forgetful = replace(edits.rename(document, 0, "cats"), labels=None)
    with pytest.raises(LcguiError, match="rename cats to high"):
        accuracy(forgetful)
    assert accuracy(edits.rename(forgetful, 0, "high")) == expected(document)


def test_a_file_named_test_is_the_test_set_if_it_has_labels(document):
    def found():
        return finish(opening.new_document(formats.read(document.data.path), document)).test

    assert found() == document.test
    document.test.write_text("a,b\n1,2\n3,4\n")
    assert found() is None


def test_a_rewritten_file_is_scored_as_it_is_now(document):
    before = accuracy(document)
    write(document.test, 2)
    assert accuracy(document) == expected(document) != before


def test_looks_are_counted_by_content_and_outlast_an_unsaved_project(
    document, tmp_path, counts_folder
):
    def look(document, known):
        counter, final = (
            test_sets.TestCounter(),
            finish(test_sets.final_test(document)),
        )
        return finish(counter.add_look(document, known, final)).earlier_looks

    copy = replace(document, test=shutil.copy(document.test, tmp_path / "copy.csv"))
    other = replace(document, test=write(tmp_path / "other.csv", 2))
    known = {}
    assert [look(document, {}), look(copy, {}), look(other, {}), look(copy, known)] == [0, 1, 0, 2]
    shutil.rmtree(counts_folder)  # the project goes to another computer
    assert look(document, known) == 3


def test_a_share_tells_if_it_was_locked_late_and_keeps_its_looks_at_any_size(document, tmp_path):
    def locked(document, share):
        return finish(locking.with_test_share(document, share))

    early, choices = locked(replace(document, test=None), 0.2), Choices({})
    smaller, larger, late = locked(early, 0.1), locked(early, 0.3), locked(document, 0.2)
    choices.add(early)
    assert list(map(choices.saw_test_share, (early, smaller, larger))) == [False, False, True]
    choices.add(document)
    finish(project.save(project.Project(late, unseen=choices.unseen), tmp_path / "p.lcgui"))
    opened = finish(project.load(tmp_path / "p.lcgui")).project
    request = FinalTestRequest.of(opened.document, Choices(opened.unseen))
    assert "before they became" in finish(compute(request, opened.document)).value.caution
    assert len({finish(test_sets.look_key(each)) for each in (early, smaller, larger, late)}) == 1
    row = int(early.data.sample_name(150).split()[1]) - 1
    assert (document.data.X[row] == early.data.X[150]).all()
