import numpy as np
import pytest

from lcgui.core.base.tasks import finish
from lcgui.core.features.preprocess import Preprocessor
from lcgui.core.linear import batched_descent, objective
from lcgui.core.linear.losses import HINGE, LOGISTIC
from lcgui.core.linear.prepared import lay_out


@pytest.mark.parametrize(("loss", "count"), [(LOGISTIC, 2), (LOGISTIC, 7), (HINGE, 3)])
@pytest.mark.parametrize("terms", [5, 131])
def test_a_stack_gives_each_job_what_its_own_pass_would(loss, count, terms, monkeypatch):
    monkeypatch.setattr(objective, "_BLOCK_COST", 1)
    random, samples = np.random.default_rng(0), 601
    X = random.normal(size=(samples, terms))
    tiles = finish(lay_out(X, np.arange(samples), Preprocessor.plain(terms), np.float64))
    stacked, alone = [], []
    for _ in range(count):
        targets, weights = random.integers(2, size=samples), random.random(samples)
        one = objective.LinearObjective(tiles, loss, 2, targets, weights, 0.1)
        point = random.normal(size=(1, one.size))
        for jobs in (stacked, alone):
            jobs.append(one.job(point, counting=False, gradient=True))
        one.score(alone[-1])
    batched_descent._Stack(stacked).score()
    for ours, own in zip(stacked, alone, strict=True):
        for name in ("losses", "slopes", "bias_slopes"):
            assert np.array_equal(getattr(ours, name), getattr(own, name))
