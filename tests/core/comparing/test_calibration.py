from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.datasets import make_moons

from lcgui.core import project
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import kept, rankings, test_sets
from lcgui.core.comparing.calibration import Calibration, why_missing
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings
from lcgui.core.reports import report_tables


def moons(seed):
    X, codes = make_moons(400, noise=0.3, random_state=seed)
    return Dataset(X, codes.astype(np.int32), [0, 1])


@pytest.mark.parametrize("model", registry.learners())
def test_a_final_test_equals_scikit_learn_although_its_curves_are_thinned(model, monkeypatch):
    monkeypatch.setattr(rankings, "MOST_THRESHOLDS", 10)
    monkeypatch.setattr(test_sets, "_CURVE_POINTS", 8)
    settings = Settings(model, k=10, iterations=30)  # ten votes fall on the bins' edges
    run, test = finish(registry.refit(moons(0), settings)), moons(1)
    final = finish(test_sets.score(run, test))
    bins, diagrams = final.curves[1].calibration, report_tables.reliability(final)
    if run.model.measure == "score":
        assert "no probabilities" in diagrams
        return
    support = run.model.predict_with_support(test.X)[1][:, 1]
    observed, predicted = calibration_curve(test.codes, support, n_bins=10)
    assert (bins.observed, bins.predicted) == (pytest.approx(observed), pytest.approx(predicted))
    assert (sum(bins.counts), np.dot(bins.counts, bins.observed)) == pytest.approx((400, 200))
    (marks,) = diagrams[0].lines.values()
    assert [int(mark.note) for mark in marks] == list(bins.counts)


def test_it_is_saved_and_older_projects_say_that_they_lack_it(tmp_path):
    document = Document.example(Recipe())
    held = finish(kept.train_and_keep(document))
    finish(project.save(project.Project(document, kept=(held,)), tmp_path / "a.lcgui"))
    new, old = (
        next(iter(finish(project.load(path)).project.kept[0].result.rankings.values())).calibration
        for path in (tmp_path / "a.lcgui", Path(__file__).parents[2] / "fixtures/project-2.lcgui")
    )
    assert (new, why_missing(new)) == (held.result.rankings[0].calibration, "")
    assert "earlier version" in why_missing(old)
    with pytest.raises(LcguiError, match="damaged"):
        replace(Calibration("vote"), counts=(1,))
