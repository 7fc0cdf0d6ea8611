"""Explaining a network's prediction at a point: each hidden unit, and then the softmax."""

from dataclasses import replace

import numpy as np

from lcgui.core.features.preprocess import Preprocessor
from lcgui.core.learning.explanation import (
    MOST_LISTED,
    Explanation,
    ExplanationTable,
    number,
    product,
)
from lcgui.core.learning.fitted import Layered, unit_name
from lcgui.core.linear.losses import SOFTMAX
from lcgui.core.linear.model import LinearModel


def explain_network(model: Layered, point: np.ndarray, names: list[str], truth: int) -> Explanation:
    *hidden, (weights, bias) = model.layers()
    sums = [model.sums(point[None], layer)[0] for layer in range(len(hidden))]
    last = model.activate(sums[-1])
    output_layer = LinearModel(
        weights, bias, Preprocessor.plain(len(last)), model.classes, SOFTMAX, model.cutoff
    )
    explanation = output_layer.explain(last, names, truth)
    winner = model.classes.tolist().index(explanation.predicted)
    rows: list[tuple[str, ...]] = []
    for layer, values in enumerate(sums):
        for unit, (z, h) in enumerate(zip(values, model.activate(values), strict=True)):
            contribution = product(weights[winner, unit], h) if values is sums[-1] and h else ""
            rows.append((unit_name(layer, unit, len(sums)), number(z), number(h), contribution))
    rows = rows[-MOST_LISTED:]
    rows.append(("bias", "", "", number(bias[winner])))
    rule = "max(0, z)" if model.activation == "relu" else "tanh(z)"
    header = ("unit", "sum z", "output h", "weight × h")
    name = names[explanation.predicted]
    story = (
        f"Each unit computes a weighted sum z, and outputs h = {rule}. "
        f"The column “weight × h” adds up to the score for {name}. {explanation.story}"
    )
    units = ExplanationTable(header, rows, [])
    return replace(explanation, point=point, story=story, tables=(units, explanation.tables[-1]))
