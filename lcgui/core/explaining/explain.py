"""Why a model predicts what it does at one point of the plane, in actual numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lcgui.core.models.boosted.model import BoostedModel, contest_classes
from lcgui.core.models.knn.model import KnnModel
from lcgui.core.models.linear.losses import HINGE, SOFTMAX
from lcgui.core.models.linear.model import LinearModel
from lcgui.core.models.run import Model

MOST_LISTED = 500
MOST_TERMS_WRITTEN = 2


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    codes: list[int]
    """The class that each row is about."""
    bold: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    points: np.ndarray
    """(k, 2) nearest first."""
    codes: np.ndarray
    reach: np.ndarray
    """(2,) how far the circle or diamond through the kth extends along each axis."""
    metric: str


@dataclass(frozen=True, eq=False)
class Explanation:
    point: np.ndarray
    predicted: int
    verdict: str
    """A few words, for beside the pointer."""
    story: str
    tables: tuple[Table, ...]
    neighbourhood: Neighbourhood | None = None


def number(value: float) -> str:
    """Three or four digits, with a proper minus sign."""
    fixed = value == 0 or 0.005 <= abs(value) < 1000
    return (f"{value + 0.0:.2f}" if fixed else f"{value:.2g}").replace("-", "−")


def explain(model: Model, point: np.ndarray, names: list[str], truth: int) -> Explanation:
    """`names` are the classes' names. A loss is given as if the point's class were `truth`."""
    codes, support = model.judge(point[None])
    predicted = int(codes[0])
    if isinstance(model, KnnModel):
        return _neighbours(model, point, predicted, names)
    if isinstance(model, BoostedModel):
        return _rounds(model, point, predicted, support[0], names)
    assert isinstance(model, LinearModel)
    return _scores(model, point, predicted, support[0], names, truth)


def _neighbours(model: KnnModel, point: np.ndarray, winner: int, names: list[str]) -> Explanation:
    k = model.k
    distances, indices = (found[0] for found in model.kneighbors(point[None], k + 1))
    codes = model.classes[model.labels[indices[:k]]]
    votes = np.bincount(codes)
    ranked = sorted(np.flatnonzero(votes).tolist(), key=lambda code: (-votes[code], code != winner))
    tally = ", ".join(f"{names[code]} {votes[code]:,}" for code in ranked[:4])
    tied = [names[code] for code in ranked if votes[code] == votes[winner]]
    if len(tied) > 1:
        story = f"{' and '.join(tied[:4])} tie with {votes[winner]:,} each. "
        story += f"{names[winner]} wins, since it has the nearest member."
    elif k == 1:
        story = f"The nearest training point is of class {names[winner]}."
    else:
        story = f"{names[winner]} wins with {votes[winner]:,} of the {k:,} votes."
    if len(distances) > k and distances[k] == distances[k - 1]:
        story += " Another point is exactly as far as the last one here; the earlier row counts."
    if k > MOST_LISTED:
        story += f" The nearest {MOST_LISTED} are listed."

    listed = codes[:MOST_LISTED].tolist()
    rows = [(names[code], f"{n + 1}", f"{distances[n]:#.4g}") for n, code in enumerate(listed)]
    header = ("neighbour", "rank", f"{model.metric.upper()} distance")
    table = Table(
        header, rows, listed, (listed.index(winner),) if len(tied) > 1 and winner in listed else ()
    )
    points, scale = model.index.points[indices[:k]], np.ones(2)
    if model.scale is not None:
        points, scale = points * model.scale + model.preprocessor.mean, model.scale
    around = Neighbourhood(points, codes, distances[k - 1] * scale, model.metric)
    verdict = tally + (", …" if len(ranked) > 4 else "") + (" (tie)" if len(tied) > 1 else "")
    return Explanation(point, winner, verdict, story, (table,), around)


def _sum_written(weights: np.ndarray, point: np.ndarray, bias: float, score: float) -> str:
    """Such as 1.20×0.31 − 0.50×(−0.20) + 0.10."""
    if len(weights) > MOST_TERMS_WRITTEN:
        terms_sum = number(score - bias)
        return f"{terms_sum} from {len(weights)} terms + {number(bias)}".replace("+ −", "− ")
    values = [f"({number(x)})" if x < 0 else number(x) for x in point]
    terms = [f"{number(w)}×{x}" for w, x in zip(weights, values, strict=True)]
    return " + ".join([*terms, number(bias)]).replace("+ −", "− ")


def _scores(
    model: LinearModel,
    point: np.ndarray,
    winner: int,
    support: np.ndarray,
    names: list[str],
    truth: int,
) -> Explanation:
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
        if model.loss is HINGE:
            verdict = f"{names[winner]}, score {number(share)}"
            columns["margin loss"] = np.maximum(scores - scores[owners.index(truth)] + 1, 0)
            columns["margin loss"][owners.index(truth)] = 0
            working = "each other score should be at least 1 lower. The shortfalls add up to"
        elif model.loss is SOFTMAX:
            shift = scores.max() if np.abs(scores).max() > 50 else 0
            columns["exp(s − max)" if shift else "exp(s)"] = np.exp(scores - shift)
            columns["÷ sum"] = support
            working = f"the loss is −ln {number(support[classes.index(truth)])} ="
        else:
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
    if np.count_nonzero(support == share) > 1:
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


def _rounds(
    model: BoostedModel, point: np.ndarray, winner: int, support: np.ndarray, names: list[str]
) -> Explanation:
    owners = contest_classes(model.classes).tolist()
    rows: list[tuple[str, ...]] = []
    codes = []
    contests = zip(owners, model.member_scores(point[None]), model.votes, strict=True)
    for owner, scores, votes in contests:
        for round_, (score, vote) in enumerate(zip(scores[0, :MOST_LISTED], votes, strict=False)):
            code = owner if score > 0 or len(owners) > 1 else int(model.classes[0])
            said = names[code] if score > 0 or len(owners) == 1 else f"not {names[code]}"
            rows.append((said, f"{round_ + 1}", number(vote)))
            codes.append(code)
    share = support[model.classes.tolist().index(winner)]
    story = f"{names[winner]} has {share:.0%} of the vote. A round with less error has more say."
    table = Table(("says", "round", "vote"), rows, codes)
    return Explanation(point, winner, f"{names[winner]} {share:.0%}", story, (table,))
