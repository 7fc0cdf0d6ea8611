from dataclasses import replace

import pytest

from lcgui.core import project
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import kept
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document, edits
from lcgui.core.learning import registry
from lcgui.core.learning.run import TRAIN, VALIDATION


def keep(document):
    run = finish(registry.train(document.problem(), document.settings))
    return run, finish(kept.keep(document, run))


@pytest.mark.parametrize(("share", "column"), [(0.2, VALIDATION), (0, TRAIN)])
@pytest.mark.parametrize("model", ["knn", "softmax"])
def test_a_kept_run_has_the_score_that_its_curve_showed(model, share, column):
    document = Document.example(Recipe(), share=share).tuned(model=model)
    run, held = keep(document)
    step = run.at(document.settings.k) if model == "knn" else -1
    assert held.result.evaluation.scores["f1"] == pytest.approx(run.curves["f1"][step, column])
    assert held.result.held_out == (column == VALIDATION)


def test_training_time_leaves_out_the_curves():
    document = Document.example(Recipe())
    run, _ = keep(document)
    assert finish(kept.keep(document, replace(run, seconds=1e6))).result.seconds < 1e6


def test_kept_runs_come_back_from_a_project_still_comparable(tmp_path):
    document = Document.example(Recipe())
    _, held = keep(document)
    finish(project.save(project.Project(document, kept=(held,)), tmp_path / "a.lcgui"))
    opened = finish(project.load(tmp_path / "a.lcgui")).project
    assert kept.table(opened.kept, opened.document, [None]) == kept.table([held], document, [None])


def test_runs_on_another_split_are_marked():
    document = Document.example(Recipe())
    _, held = keep(document)
    assert held.comparable(document.tuned(k=3))
    assert held.comparable(edits.rename(document, 0, "cats"))
    assert not held.comparable(edits.rotate(edits.rename(document, 0, "cats"), 5))
    _, (row,) = kept.table([held], replace(document, share=0.3), [None])
    assert row[10].endswith("(older)")


def test_arrays_that_disagree_are_refused():
    result = keep(Document.example(Recipe()))[1].result
    with pytest.raises(LcguiError):
        replace(result, steps=result.steps[1:])
    with pytest.raises(LcguiError):
        replace(result.evaluation, actual=result.evaluation.actual + 5)
