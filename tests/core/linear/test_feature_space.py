import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lcgui.core.base.tasks import finish
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from lcgui.core.explaining import templates
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings
from lcgui.core.linear.feature_space import feature_space


def placed(name, code=1, **settings):
    problem = Document.example(Recipe(name)).problem()
    model = finish(registry.train(problem, Settings(**settings), curves=False)).model
    return model, problem.data, feature_space(model, problem, code)


def test_two_terms_are_the_axes_and_the_line_is_where_classes_tie():
    model, data, preprocessor = placed("spiral", model="softmax", terms="r+theta")
    z = data.X @ [1, 1j]
    assert preprocessor.seen.names == ("r", "θ")
    assert_allclose(preprocessor.between(0)[0], data.X)
    assert_allclose(preprocessor.between(1)[0], np.c_[abs(z), np.angle(z)])
    assert len(preprocessor.boundary) >= 2
    scores = np.sort(np.vstack(preprocessor.boundary) @ model.coef.T + model.intercept)
    assert_allclose(scores[:, -1], scores[:, -2], atol=1e-9)


@pytest.mark.parametrize("model", ["logistic", "svm", "boosted", "network"])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("circles", {"terms": "r"}),
        ("spiral", {"degree": 3}),
        ("moons", {"terms": "x+y+sinx", "threshold": 0.8}),
    ],
)
def test_otherwise_the_line_separates_the_predictions(model, name, settings):
    fitted, data, preprocessor = placed(name, model=model, **settings)
    (start, end), points = preprocessor.boundary[0], preprocessor.seen.points
    side = (points - start) @ ((end - start)[::-1] * [1, -1]) > 0
    assert len(set(zip(side, fitted.predict(data.X) == 1, strict=True))) == 2 == len(set(side))
    assert np.ptp(points, axis=0).min() > 0


@pytest.mark.parametrize("model", ["logistic", "softmax", "svm"])
@pytest.mark.parametrize(
    ("name", "chosen", "caption"),
    [("circles", "r", "r"), ("circles", "x+y+r", "r"), ("xor", "x+y+xy", "x·y")],
)
def test_the_feature_that_separates_two_classes_is_plotted(model, name, chosen, caption):
    _, data, space = placed(name, model=model, terms=chosen)
    x, y = data.X.T
    assert space.seen.names[1] == caption
    assert_allclose(space.seen.points[:, 1], np.hypot(x, y) if caption == "r" else x * y)


def test_a_model_that_has_not_trained_has_no_line_to_miss():
    _, _, preprocessor = placed("xor", terms="x2+y2", lam=10, penalty="l1")
    assert preprocessor.boundary == []


def test_explanations_name_the_terms_and_use_their_values():
    model, data, _ = placed("circles", terms="r")
    point = np.array([0.3, 0.4])
    why = model.explain(point, ["A", "B"], 0)
    assert_array_equal(why.point, point)
    assert "r = 0.50" in why.story
    assert "×0.50" in why.tables[0].rows[0][1]
    assert "r" in finish(templates.named(model, data, model)).names
