"""The reasons for a model's score for one sample: its terms, or the neighbours that voted."""

from dataclasses import dataclass, replace

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.data.columns import weights_caution
from lcgui.core.explaining.inspection import InspectedSample, prediction_of
from lcgui.core.explaining.templates import term_names
from lcgui.core.features import image
from lcgui.core.features.declaration import colour_limit
from lcgui.core.learning.explanation import Explanation, number, product
from lcgui.core.learning.fitted import Editable, InstanceBased, Model

MOST_TERMS = 12
_ABSENT = "the words that it lacks"
_FOR, _AGAINST = (0, 170, 70), (190, 40, 220)


@dataclass(frozen=True, eq=False)
class Terms:
    """The scores of one or two classes, each as a sum."""

    codes: list[int]
    """The predicted class, and then the runner-up unless its weights are just the negatives."""
    names: list[str]
    parts: np.ndarray
    """(len(codes), len(names)) the terms of each sum. The last column is the score."""
    texts: list[list[str]]
    overlays: list[np.ndarray]
    """For each of `codes`, weight times feature over the picture, where that can be drawn."""
    caption: str


@dataclass(frozen=True, eq=False)
class Voters:
    """The neighbours that voted on one sample."""

    rows: np.ndarray
    """The neighbours' rows in the data, nearest first."""
    distances: np.ndarray
    caption: str


def reasons(model: Model, sample: InspectedSample) -> Task[Terms | Voters | Explanation]:
    """Explain one prediction by its terms, by its neighbours, or as the model itself does."""
    x = yield from sample.features()
    prediction = yield from prediction_of(model, sample)
    codes, names = prediction.codes.tolist(), sample.data.class_names
    wrong = sample.code not in (None, codes[0])
    outcome = f"predicted as {names[codes[0]]}"
    if wrong and sample.code is not None:
        outcome = f"predicted as {names[codes[0]]}, though its true class is {names[sample.code]}"
    story = f"Why {sample.name} is {outcome}."
    if not isinstance(model, InstanceBased | Editable):
        own = model.explain(x[0].astype(np.float64), names, codes[0])
        return replace(own, story=f"{story} {own.story}")
    if cutoff := model.cutoff:
        positive = names[model.classes[cutoff.place]]
        story += f" The threshold is a {model.measure} of {number(cutoff.level)} for {positive}."
    if isinstance(model, InstanceBased):
        (distances,), (places,) = model.kneighbors(x)
        story += f" Of these neighbours, {prediction.support[0]:.0%} voted for {names[codes[0]]}."
        return Voters(model.rows[places], distances, story)
    runner_up = next((code for code in codes[1:] if code == sample.code), codes[1])
    terms = _terms(model, sample, x, [codes[0], runner_up], story)
    caution = yield from weights_caution(sample.data)
    return replace(terms, caption=f"{terms.caption} {caution}".strip())


def _terms(
    model: Editable, sample: InspectedSample, x: np.ndarray, codes: list[int], story: str
) -> Terms:
    row_codes, weights = model.templates()
    rows, sign = [0], 1 if codes[0] == row_codes[0] else -1  # one row of W is the later class's
    if len(row_codes) > 1:
        rows, sign = [row_codes.index(code) for code in codes], 1
        if np.allclose(weights[rows[0]], -weights[rows[1]]) and len(row_codes) == 2:
            rows = rows[:1]  # the runner-up's terms would only mirror these
    weights, bias, scores = (
        sign * each[rows] for each in (weights, model.bias, model.scores(x)[0])
    )
    (values,) = model.preprocessor.apply(x)
    products, data = weights * values, sample.data
    overlays: list[np.ndarray] = []
    chosen = np.empty(0, np.intp)
    if sample.picture is None:
        strength = np.abs(products[0] - products[1:].sum(0))
        preprocessor, words = model.preprocessor, data.layout.word_features
        absent = words[:0] if preprocessor.chosen else words[x[0, words] == 0]
        ranked = np.argsort(-strength, kind="stable")
        chosen, rest = np.split(ranked[~np.isin(ranked, absent)], [MOST_TERMS])
        every = term_names(tuple(data.feature_names), preprocessor.degree, preprocessor.chosen)
        plain = 0 if preprocessor.chosen else data.features
        names = [every[at] + (_value(x[0, at]) if at < plain else "") for at in chosen]
        sums = list(products.T[chosen])
        for name, terms in ((f"the other {len(rest):,}", rest), (_ABSENT, absent)):
            if len(terms):
                names.append(name)
                sums.append(products[:, terms].sum(1))
        story += " Each bar is weight × value. A bar to the right raises the class's score."
    else:
        names = ["all positive terms", "all negative terms"]
        sums = [products.clip(min=0).sum(1), products.clip(max=0).sum(1)]
        feature = image.feature(data.layout.kind)
        if feature.template is None or feature.template.spread is None:
            story += f" Weights on {feature.title} cannot be drawn on the picture."
        else:
            shape, spread = sample.picture.shape, feature.template.spread
            maps = np.array([spread(row[: data.features], shape) for row in products])
            overlays = [_overlay(sample.picture, each / colour_limit(maps)) for each in maps]
            story += " Colour shows weight × feature: green raises the score, and purple lowers it."
            story += " Products of features are not drawn." * (model.preprocessor.degree > 1)
    if (model.preprocessor.scale != 1).any():
        story += " The values are standardised."
    parts = np.column_stack([*sums, bias, scores])
    texts = [list(map(number, row)) for row in parts]
    for line, row in zip(texts, weights, strict=True):
        for place, at in enumerate(chosen):
            line[place] = product(row[at], values[at])
    return Terms(
        codes[: len(rows)], [*names, "bias", "sum (the score)"], parts, texts, overlays, story
    )


def _value(value: float) -> str:
    return " (missing)" if np.isnan(value) else f" ({value:.6g})"


def _overlay(picture: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Return the picture in grey, coloured where `levels` is near -1 or 1."""
    cover = 0.85 * np.abs(levels).clip(max=1)[..., None]
    colours = np.where(levels[..., None] > 0, _FOR, _AGAINST)
    grey = 50 + 0.7 * picture.mean(2, keepdims=True)
    return np.rint(grey * (1 - cover) + colours * cover).astype(np.uint8)
