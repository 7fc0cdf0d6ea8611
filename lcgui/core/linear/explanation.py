"""Explaining a linear model's prediction at a point, from Wx + b to the winner and the loss.

Each step is computed from the numbers that the step before it printed, so that a calculator gives
the same. They get enough digits to end at the model's own result.
"""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from lcgui.core.learning.explanation import DIGITS, Explanation, ExplanationTable, rounded, written
from lcgui.core.learning.fitted import Editable
from lcgui.core.linear.losses import HINGE, LOGISTIC, SOFTMAX, Loss

MOST_TERMS_WRITTEN = 2
_DIGITS_FOR_LOSS = 3
"""The most digits that are added to make the loss match. Beyond that, its steps are not shown."""


@dataclass(frozen=True, eq=False)
class _ScoreSteps:
    """The steps from Wx + b to the loss, as they are printed."""

    digits: int
    sums: list[str]
    columns: dict[str, np.ndarray]
    """The table's columns by heading. The scores come first."""
    loss: float
    words: str
    """The text that comes before the loss."""

    @property
    def scores(self) -> np.ndarray:
        return next(iter(self.columns.values()))


def _sum(
    weights: np.ndarray, point: np.ndarray, bias: float, score: float, digits: int
) -> tuple[str, float]:
    """Write a sum such as 1.20×0.31 − 0.50×(−0.20) + 0.10. Return the text and its value."""

    def exactly(value: float) -> Decimal:
        return Decimal(written(value, digits).replace("−", "-"))

    if len(weights) > MOST_TERMS_WRITTEN:
        terms = [f"{written(score - bias, digits)} from {len(weights)} terms"]
        total = exactly(score - bias) + exactly(bias)
    else:
        pairs = list(zip(weights, point, strict=True))
        terms = [
            f"{written(w, digits)}×" + ("({})" if x < 0 else "{}").format(written(x, digits))
            for w, x in pairs
        ]
        total = sum((exactly(w) * exactly(x) for w, x in pairs), exactly(bias))
    text = " + ".join([*terms, written(bias, digits)]).replace("+ −", "− ")
    text = text.replace("+ ", "+\u00a0").replace("− ", "−\u00a0")  # lines break before a sign
    return text, rounded(float(total), digits)


def _score_steps(
    model: Editable, kind: Loss, point: np.ndarray, exact: np.ndarray, truth: int, digits: int
) -> _ScoreSteps:
    """Compute each step with so many digits. `truth` is an index in `model.classes`."""

    def printed(values: np.ndarray) -> np.ndarray:
        return np.array([rounded(value, digits) for value in values.tolist()])

    rows = zip(model.coef, model.intercept, exact, strict=True)
    sums = [_sum(weights, point, bias, score, digits) for weights, bias, score in rows]
    scores = np.array([score for _, score in sums])
    columns = {"score s": scores}
    if kind == HINGE:
        margins = columns["hinge loss"] = printed(np.maximum(scores - scores[truth] + 1, 0))
        margins[truth] = 0
        loss = margins.sum()
        words = (
            "every other score should be at least 1 lower. "
            "Each hinge loss is how much a score misses that by. They add up to"
        )
    elif kind == SOFTMAX:
        shift = scores.max() if np.abs(scores).max() > 50 else 0
        odds = columns["exp(s − max)" if shift else "exp(s)"] = printed(np.exp(scores - shift))
        shares = columns["÷ sum"] = printed(odds / odds.sum())
        loss, words = -np.log(shares[truth]), f"the loss is −ln {written(shares[truth], digits)} ="
    else:
        assert kind == LOGISTIC
        probabilities = columns["1/(1+exp(−s))"] = printed(np.exp(-np.logaddexp(0, -scores)))
        if len(scores) > 1:
            if probabilities.any():
                columns["÷ sum"] = printed(probabilities / probabilities.sum())
            loss, words = np.nan, ""
        else:
            probability = written(probabilities[0], digits)
            loss = -np.log(probabilities[0] if truth else 1 - probabilities[0])
            words = f"the loss is −ln {probability if truth else f'(1 − {probability})'} ="
    return _ScoreSteps(digits, [text for text, _ in sums], columns, float(loss), words)


def _loss_written(loss: float) -> str:
    return f"{abs(loss):.2f}" if loss < 1000 else written(loss, 2)


def _shortest_accurate(
    model: Editable, kind: Loss, point: np.ndarray, exact: np.ndarray, truth: int, loss: float
) -> tuple[_ScoreSteps, bool]:
    """Return the shortest steps that match the scores, and whether the loss matches too."""

    def leads(scores: np.ndarray) -> np.ndarray:
        return np.sign(scores - (scores[exact.argmax()] if len(scores) > 1 else 0))

    close: list[_ScoreSteps] = []
    shares = kind.support(exact[None])[0]
    for digits in DIGITS:
        worked = _score_steps(model, kind, point, exact, truth, digits)
        if (
            np.allclose(worked.scores, exact, rtol=1e-3, atol=0.011)
            and np.allclose(worked.columns.get("÷ sum", shares), shares, rtol=0, atol=0.006)
            and (np.array_equal(leads(worked.scores), leads(exact)) or digits > 5)
        ):
            if worked.words and _loss_written(worked.loss) == _loss_written(loss):
                return worked, True
            close.append(worked)
            if not worked.words or digits >= close[0].digits + _DIGITS_FOR_LOSS:
                break
    return (close[0] if close else worked), False


def explain_linear(
    model: Editable, kind: Loss, point: np.ndarray, names: list[str], truth: int
) -> Explanation:
    (code,), (support,) = model.predict_with_support(point[None])
    winner = int(code)
    row_codes, classes = model.row_codes, model.classes.tolist()
    scores = model.scores(point[None]).reshape(-1)
    truth = truth if truth in classes else winner
    loss = float(model.sample_losses(point[None], np.array([truth]))[0])
    with np.errstate(all="ignore"):
        worked, matches_loss = _shortest_accurate(
            model, kind, point, scores, classes.index(truth), loss
        )
    share = support[classes.index(winner)]
    summary = f"{names[winner]} {share:.0%}"
    if kind == HINGE:  # as the table has it
        score = written(worked.scores[row_codes.index(winner)], worked.digits)
        summary = f"{names[winner]}, score {score}"
    if model.cutoff is not None:
        story = model.explain_threshold(support, names)
    elif np.count_nonzero(support == share) > 1:
        story = (
            "The highest scores are equal, so the class that is listed first wins: "
            f"{names[winner]}."
        )
    elif len(row_codes) == 1:
        story = f"A score above 0 means {names[row_codes[0]]}, so this is {names[winner]}."
    else:
        story = f"{names[winner]} has the highest score."
    if kind != HINGE:
        story += " The last column is the probability."
    plainly = "the loss is" if worked.words else "the loss, added over the classes, is"
    words = worked.words if matches_loss else plainly
    story += f" If the true class is {names[truth]}, {words} {_loss_written(loss)}."
    sums = [(names[code], text) for code, text in zip(row_codes, worked.sums, strict=True)]
    steps = [
        (names[code], *(written(each[row], worked.digits) for each in worked.columns.values()))
        for row, code in enumerate(row_codes)
    ]
    bold = (row_codes.index(winner),) if winner in row_codes else ()
    tables = (
        ExplanationTable(("class", "score s = weights · features + bias"), sums, row_codes, bold),
        ExplanationTable(("class", *worked.columns), steps, row_codes, bold),
    )
    return Explanation(point, winner, summary, story, tables)
