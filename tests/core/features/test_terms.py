import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lcgui.core import BoostedLogisticClassifier, LogisticClassifier
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.examples import Recipe
from lcgui.core.data.grid import Grid
from lcgui.core.document import Document
from lcgui.core.features import preprocess
from lcgui.core.features.terms import TERMS
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings
from lcgui.core.project import saved_models


def test_each_term_is_as_named_and_missing_values_are_filled_first():
    X = np.random.default_rng(0).normal(size=(20, 2))
    X[0, 1] = np.nan
    x, y = np.where(np.isnan(X), np.nanmean(X, 0), X).T
    terms = np.c_[
        x, y, x * x, y * y, x * y, abs(x + 1j * y), np.angle(x + 1j * y), np.sin(x), np.sin(y)
    ]
    preprocessor = finish(preprocess.learn(X, np.arange(20), chosen=TERMS))
    assert_allclose(preprocessor.apply(X), (terms - terms.mean(0)) / terms.std(0), atol=1e-12)
    assert "|".join(preprocessor.term_names("ab")) == "a|b|a²|b²|a·b|r|θ|sin a|sin b"


@pytest.mark.parametrize("given", ["siny+θ+x²", "x^2, theta, sin y", ["X2", "theta", "sin(y)"]])
def test_terms_have_one_spelling(given):
    assert Settings(terms=given).terms == "x2+theta+siny"


@pytest.mark.parametrize(
    ("features", "params", "cause"),
    [
        (2, {"terms": "z"}, "must be some of"),
        (2, {"terms": []}, "must be some of"),
        (2, {"terms": "r", "degree": 2}, "only at degree 1"),
        (3, {"terms": "r"}, "has 3"),
    ],
)
def test_bad_choices_are_refused(features, params, cause):
    with pytest.raises(LcguiError, match=cause):
        LogisticClassifier(**params).fit(np.eye(4)[:, :features], [0, 1, 0, 1])


@pytest.mark.parametrize("kind", [LogisticClassifier, BoostedLogisticClassifier])
@pytest.mark.parametrize(("name", "terms"), [("circles", "r"), ("circles", "x2+y2"), ("xor", "xy")])
def test_the_right_terms_separate_what_a_line_cannot(kind, name, terms):
    X, y = Recipe(name, noise=0.1).points()
    assert LogisticClassifier().fit(X, y).score(X, y) < 0.75
    assert kind(terms=terms).fit(X, y).score(X, y) > 0.98


@pytest.mark.parametrize("model", ["logistic", "svm", "boosted"])
@pytest.mark.parametrize("name", ["moons", "spiral"])
@pytest.mark.parametrize("terms", ["theta", "y", "xy+r", "sinx+siny", TERMS])
def test_regions_equal_predict_and_a_saved_model_agrees(model, name, terms):
    settings = Settings(model, terms=terms, iterations=30, rounds=3)
    fitted = finish(registry.train(Document.example(Recipe(name)).problem(), settings, False)).model
    restored = registry.learner(model).restore(fitted.arrays(), settings)
    grid = Grid((-4, 4, -3, 3), (75, 101))  # with centres on both axes
    assert_array_equal(finish(fitted.regions(grid)).codes.ravel(), restored.predict(grid.points()))


def test_a_model_of_chosen_terms_is_saved_in_a_version_that_knows_them(tmp_path):
    problem = Document.example(Recipe("circles")).problem()
    run = finish(registry.train(problem, Settings(terms="x2+y2"), False))
    saved_models.save(tmp_path / "circles.model", run)
    saved, X = saved_models.load(tmp_path / "circles.model"), problem.data.X
    assert saved.description.version == saved_models.VERSION
    assert_array_equal(saved.model.scores(X), run.model.scores(X))


def test_terms_and_the_degree_exclude_each_other_in_a_document():
    document = Document.example(Recipe(), Settings(degree=3)).tuned(terms="r")
    assert (document.settings.degree, document.settings.terms) == (1, "r")
    assert document.tuned(lam=1).settings.terms == "r"
    assert document.tuned(degree=2).settings == Settings(degree=2)
