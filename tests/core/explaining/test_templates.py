from dataclasses import replace

import numpy as np
import pytest

from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.data.problem import Problem
from lcgui.core.explaining import templates
from lcgui.core.features import pictures
from lcgui.core.formats import bundled
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings


def stripes(features):
    """Noise, with a bright falling diagonal in class 0 and a bright column in class 1."""
    images = np.random.default_rng(0).integers(0, 20, (40, 32, 32), np.uint8)
    codes = np.arange(40) % 2
    images[codes == 0] += (np.abs(np.subtract(*np.mgrid[:32, :32])) < 2) * np.uint8(200)
    images[codes == 1, :, 27:29] += 200
    options = ReadOptions(features=features)
    return finish(pictures.dataset_from_images(images, codes, ["diagonal", "column"], options))


def trained(data, **settings):
    return finish(registry.train(Problem.whole(data), Settings(**settings), curves=False))


@pytest.mark.parametrize("model", ["logistic", "softmax", "svm", "boosted"])
def test_a_pixel_template_is_light_where_its_class_is(model):
    data = stripes("pixels")
    fitted = trained(data, model=model, iterations=20).model
    found = templates.template_pictures(fitted, data, fitted)
    diagonal, column = (picture[..., 0] for picture in found.pictures)
    assert found.codes == [0, 1]
    assert diagonal[5, 5] > 200 > 55 > diagonal[5, 27] and column[5, 27] > 200 > 55 > column[5, 5]


def test_hog_strokes_lie_along_the_edges():
    data = stripes("hog")
    fitted = trained(data, standardize=False).model
    diagonal, column = (
        p[..., 0] for p in templates.template_pictures(fitted, data, fitted).pictures
    )
    cell = len(column) // 4
    first, last = diagonal[cell : 2 * cell, cell : 2 * cell], column[:cell, 3 * cell :]
    assert np.trace(first) > 2 * np.trace(first[::-1])
    assert last[:, cell // 2].sum() > 2 * last[cell // 2].sum()


def test_templates_start_blank_and_gain_contrast():
    data = stripes("pixels")
    run = trained(data, solver="bgd", iterations=50)
    spread = [
        templates.template_pictures(run.model_at(n), data, run.model).pictures[1].std()
        for n in (0, 1, 50)
    ]
    assert 0 == spread[0] < spread[1] < spread[2]


def test_bars_name_the_terms_and_keep_the_strongest():
    data = finish(bundled.load("wine"))
    fitted = trained(data, model="softmax").model
    found = finish(templates.named(fitted, data, fitted))
    expected = dict(zip(data.feature_names, fitted.weights.T.tolist(), strict=True))
    assert dict(zip(found.names, found.weights.tolist(), strict=True)) == expected

    curved = trained(data, model="softmax", degree=2).model
    weights = curved.weights.copy()
    weights[2, 14] = -99
    curved = replace(curved, weights=weights)
    found = finish(templates.named(curved, data, curved))
    assert len(found.names) == templates.MOST_BARS
    assert (found.names[0], found.weights[0, 2]) == ("alcohol·malic_acid", -99)
