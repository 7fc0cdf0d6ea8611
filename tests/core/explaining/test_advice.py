"""One run has one status, and no advice undoes the advice before it."""

import numpy as np
import pytest

from lcgui.core.base.tasks import finish
from lcgui.core.comparing.cross_validation import score_cells
from lcgui.core.comparing.folds import validation_split
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document
from lcgui.core.explaining.advice import advise
from lcgui.core.learning import registry
from lcgui.core.learning.convergence import WORDS
from lcgui.core.learning.settings import Settings


def random_document(seed):
    random = np.random.default_rng(seed)
    samples, features = int(random.integers(60, 160)), int(random.choice([2, 5, 40, 90]))
    codes = (np.arange(samples) < samples * random.choice([0.1, 0.25, 0.45])).astype(np.int32)
    X = random.normal(size=(samples, features)) + random.choice([0, 0.3, 1]) * codes[:, None]
    settings = Settings(
        ("knn", "logistic", "softmax", "svm", "boosted")[seed % 5],
        k=int(random.choice([1, 5, 60])),
        rounds=3,
        lam=10.0 ** random.integers(-4, 2),
        solver=str(random.choice(["auto", "bgd", "sgd"])),
        iterations=int(random.choice([5, 60, 200])),
    )
    return Document.of(Dataset(X, codes, ["a", "b"]), settings)


@pytest.mark.parametrize("seed", range(40))
def test_following_advice_ends_and_is_never_undone_by_the_next(seed):
    document, last = random_document(seed), {}
    problem, seen = document.problem(), set()
    for _ in range(15):
        assert document.settings not in seen
        seen.add(document.settings)
        found = finish(advise(finish(registry.train(problem, document.settings))))
        if found is None or not found.changes:
            return
        changes = found.other[1] if found.other and seed % 2 else found.changes
        moves = {
            name: np.sign(value - getattr(document.settings, name))
            for name, value in changes.items()
            if type(value) in (int, float)
        }
        assert all(move * last.get(name, 0) >= 0 for name, move in moves.items()), (last, found)
        document, last = document.tuned(**changes), moves
    pytest.fail("The advice never ends.")


@pytest.mark.parametrize("seed", [seed for seed in range(25) if seed % 5])
def test_a_run_has_one_status(seed):
    document = random_document(seed)
    problem, settings = document.problem(), document.settings
    run = finish(registry.train(problem, settings))
    unscored = finish(registry.train(problem, settings, curves=False))
    (cell,) = finish(score_cells(validation_split(problem), [settings]))
    assert (unscored.status, unscored.message) == (run.status, run.message)
    assert cell.status == run.status
    for text in (run.message, registry.learner(settings.model).ending(run, settings)):
        assert (WORDS["unconverged"] in text.lower()) == (run.status == "unconverged")
    found = finish(advise(run))
    if found and ("not converged" in found.sentence or "not trained enough" in found.sentence):
        assert run.status == "unconverged"
