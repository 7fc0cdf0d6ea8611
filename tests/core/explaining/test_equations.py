"""Every printed equation holds for its printed numbers, to its printed digits."""

import re
from dataclasses import replace
from decimal import Decimal
from functools import cache

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lcgui.core.base.tasks import finish
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from lcgui.core.learning import registry
from lcgui.core.learning.explanation import product
from lcgui.core.learning.settings import Settings

ONE = Decimal(1)


def read(text):
    return Decimal(text.strip("()").replace("−", "-"))


def holds(value, text):
    half = ONE.scaleb(read(text).as_tuple().exponent) / 2
    assert abs(value - read(text)) <= half * Decimal("1.001"), (value, text)


def summed(text):
    text = text.replace("\u00a0", " ")
    terms = re.sub(r" from \d+ terms", "", text).replace(" − ", " + −").split(" + ")
    return sum(np.prod([read(factor) for factor in term.split("×")]) for term in terms)


@cache
def fitted(model, example, degree):
    document = Document.example(Recipe(example), Settings(model, degree=degree, iterations=1))
    return finish(registry.train(document.problem(), document.settings)).model


@settings(max_examples=300)
@given(
    st.sampled_from(["softmax", "svm", "logistic"]),
    st.sampled_from(["moons", "blobs"]),
    st.sampled_from([1, 1, 2]),
    st.sampled_from([0, 1e-4, 0.3, 1, 3, 8, 60, 3000]),
    st.integers(0, 10**6),
)
def test_a_calculator_repeats_the_working(kind, example, degree, size, seed):
    random, model = np.random.default_rng(seed), fitted(kind, example, degree)
    W, b = (random.normal(0, size, each.shape) for each in (model.weights, model.bias))
    model, point = replace(model, weights=W, bias=b), random.normal(size=2)
    truth = int(random.choice(model.classes))
    why = model.explain(point, list("ABC"), truth)
    _, *columns = zip(*why.tables[1].rows, strict=True)
    for (_, text), score in zip(why.tables[0].rows, columns[0], strict=True):
        holds(summed(text), score)
    scores, second = ([read(text) for text in column] for column in columns[:2])
    assert np.allclose(np.array(scores, float), model.scores(point[None]), 2e-3, 0.012)
    for row, (s, text) in enumerate(zip(scores, columns[1], strict=True)):
        if kind == "svm":
            holds(max(s - scores[truth] + 1, 0) * (row != truth), text)
        elif kind == "softmax":
            holds((s - max(scores) * ("max" in why.tables[1].header[2])).exp(), text)
        else:
            holds(1 / (1 + (-s).exp()), text)
    for part, text in zip(second, columns[2], strict=True) if len(columns) > 2 else ():
        holds(part / sum(second), text)

    loss = why.story.split()[-1].removesuffix(".")
    holds(Decimal(model.sample_losses(point[None], np.array([truth]))[0]), loss)
    if found := re.search(r"−ln (\(1 − )?([^ )]+)\)? =", why.story):
        assert found[2] in columns[-1]
        holds(-(1 - read(found[2]) if found[1] else read(found[2])).ln(), loss)
    elif "add up to" in why.story:
        holds(sum(second), loss)
    else:
        assert read(loss) > 5 or size > 1 or "added over the classes" in why.story


@given(*[st.floats(-1e6, 1e6).map(lambda x: round(x, 9))] * 2)
def test_a_product_holds_as_printed(a, b):
    left, result = product(a, b).split(" = ")
    holds(summed(left.replace(" × ", "×")), result)
