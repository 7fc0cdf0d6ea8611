"""A linear model's prediction at a point: from Wx + b to the winner and the loss."""

import numpy as np

from lcgui.core.models.explanation import Explanation, Table, by_threshold, number
from lcgui.core.models.fitted import Editable
from lcgui.core.models.linear.losses import HINGE, LOGISTIC, SOFTMAX, Loss

MOST_TERMS_WRITTEN = 2


def _sum_written(weights: np.ndarray, point: np.ndarray, bias: float, score: float) -> str:
    """Such as 1.20×0.31 − 0.50×(−0.20) + 0.10."""
    if len(weights) > MOST_TERMS_WRITTEN:
        terms_sum = number(score - bias)
        return f"{terms_sum} from {len(weights)} terms + {number(bias)}".replace("+ −", "− ")
    values = [f"({number(x)})" if x < 0 else number(x) for x in point]
    terms = [f"{number(w)}×{x}" for w, x in zip(weights, values, strict=True)]
    return " + ".join([*terms, number(bias)]).replace("+ −", "− ")


def worked_through(
    model: Editable, kind: Loss, point: np.ndarray, names: list[str], truth: int
) -> Explanation:
    (code,), (support,) = model.predict_with_support(point[None])
    winner = int(code)
    owners, classes = model.row_codes, model.classes.tolist()
    scores = model.scores(point[None]).reshape(-1)
    truth = truth if truth in classes else winner
    loss = float(model.sample_losses(point[None], np.array([truth]))[0])
    bold = (owners.index(winner),) if winner in owners else ()
    sums = [
        (names[code], _sum_written(weights, point, bias, score))
        for code, weights, bias, score in zip(
            owners, model.coef, model.intercept, scores, strict=True
        )
    ]
    share = support[classes.index(winner)]
    verdict = f"{names[winner]} {share:.0%}"
    columns: dict[str, np.ndarray] = {"score s": scores}
    with np.errstate(over="ignore"):
        if kind == HINGE:
            verdict = f"{names[winner]}, score {number(share)}"
            columns["margin loss"] = np.maximum(scores - scores[owners.index(truth)] + 1, 0)
            columns["margin loss"][owners.index(truth)] = 0
            working = "each other score should be at least 1 lower. The shortfalls add up to"
        elif kind == SOFTMAX:
            shift = scores.max() if np.abs(scores).max() > 50 else 0
            columns["exp(s − max)" if shift else "exp(s)"] = np.exp(scores - shift)
            columns["÷ sum"] = support
            working = f"the loss is −ln {number(support[classes.index(truth)])} ="
        else:
            assert kind == LOGISTIC
            columns["1/(1+exp(−s))"] = 1 / (1 + np.exp(-scores))
            if len(owners) > 1:
                columns["÷ sum"] = support
                working = "the one-against-rest loss is"
            else:
                working = f"the loss is −ln {number(support[classes.index(truth)])} ="
    steps = [
        (names[code], *(number(values[row]) for values in columns.values()))
        for row, code in enumerate(owners)
    ]
    if model.cutoff is not None:
        story = by_threshold(model, support, names)
    elif np.count_nonzero(support == share) > 1:
        story = f"The scores tie, and a tie goes to the earlier class, {names[winner]}."
    elif len(owners) == 1:
        story = f"A score above 0 means {names[owners[0]]}, so this is {names[winner]}."
    else:
        story = f"{names[winner]} has the highest score."
    story += f" If the true class is {names[truth]}, {working} {number(loss)}."
    tables = (
        Table(("class", "s = w·x + b"), sums, owners, bold),
        Table(("class", *columns), steps, owners, bold),
    )
    return Explanation(point, winner, verdict, story, tables)
