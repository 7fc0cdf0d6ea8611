"""A linear model's loss and its updates, written so that a calculator agrees with every line.

Numbers gain digits until each result follows from the printed ones.
"""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.learning.explanation import ExplanationTable
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import Settings
from lcgui.core.learning.solvers import solver
from lcgui.core.learning.weighting import loss_weights
from lcgui.core.linear.updates import Update, batches_of, model_at, update_at

_DIGITS = range(3, 18)
_HUGE_LOSS = 1e6
_NOISE = 1e-13
"""Values below this share of the largest in their column are rounding errors, and show as 0."""


@dataclass(frozen=True)
class Calculation:
    """A calculation written out, as a table and equations."""

    table: ExplanationTable
    lines: tuple[str, ...]
    """The equations."""
    note: str = ""


def loss_sum(run: Run, iteration: int, done: int | None = None) -> Task[Calculation]:
    """Write out the loss, with a table of the weights in the data's units."""
    model = yield from model_at(run, iteration, done)
    problem, settings, preprocessor = run.problem, run.settings, model.preprocessor
    X, codes = problem.data.X[problem.train], problem.data.codes[problem.train]
    weights = loss_weights(problem, settings)
    data, penalty = model.loss_parts(X, codes, settings, weights)
    for places in range(3, 18):
        parts = [f"{value:.{places}f}" for value in (data, penalty, data + penalty)]
        seen = not 1e-7 < penalty < 10.0**-places
        if seen and f"{float(parts[0]) + float(parts[1]):.{places}f}" == parts[2]:
            break
    scaled, huge = bool(settings.standardize), not data + penalty < _HUGE_LOSS
    power, factor, formula = _penalty(settings)
    for digits in _DIGITS:
        coef, intercept, scale = (
            _as_printed(x, digits) for x in (model.coef, model.intercept, preprocessor.scale)
        )
        total = _as_printed((abs(coef * scale) ** power).sum(), digits + 1)
        if huge:
            break
        if f"{factor * total:.{places}f}" == parts[1]:
            as_read = model.with_input_weights(coef, intercept)
            if f"{as_read.loss_parts(X, codes, settings, weights).data:.{places}f}" == parts[0]:
                break
    names = problem.data.class_names
    rows = [
        (names[code], *(_text(value, digits) for value in values))
        for code, values in zip(model.row_codes, np.c_[coef, intercept], strict=True)
    ]
    rows += [("std dev", *(_text(value, digits) for value in scale), "")] * scaled
    terms = preprocessor.term_names(problem.data.feature_names)
    mean = "mean" if weights is None else "weighted mean"
    table = ExplanationTable(
        ("class", *(f"weight of {term}" for term in terms), "bias"), rows, model.row_codes
    )
    if huge:
        return Calculation(table, (f"The loss is very large: {_text(data + penalty, 3)}.",))
    return Calculation(
        table,
        (
            f"loss = data loss + penalty = {parts[0]} + {parts[1]} = {parts[2]}",
            f"data loss = {mean} {model.loss.name} loss of {len(X):,} points = {parts[0]}",
            f"penalty = {formula} × {_text(total, digits + 1)} = {parts[1]}",
        ),
        "“std dev” is the feature's standard deviation." * scaled,
    )


def _penalty(settings: Settings) -> tuple[int, float, str]:
    """Return the penalty's power of each weight, the factor on their sum, and its formula."""
    lam, weight = settings.lam, "weight × std dev" if settings.standardize else "weight"
    if settings.penalty == "l1":
        return 1, lam, f"lambda × sum of |{weight}| = {_text(lam, 12)}"
    return 2, lam / 2, f"lambda/2 × sum of ({weight})² = {_text(lam, 12)}/2"


def worked_update(run: Run, iteration: int, done: int | None, code: int = 0) -> Task[Calculation]:
    """Tabulate every weight's update, and write out the first one of the class `code`."""
    update = yield from update_at(run, iteration, done)
    model, data = update.model, run.problem.data
    terms = [*model.preprocessor.term_names(data.feature_names), "bias"]
    codes = [row for row in model.row_codes for _ in terms]
    step, columns = _columns(update)
    by = "gradient" if update.direction is None else "direction"
    lines: tuple[str, ...] = ()
    bold: tuple[int, ...] = ()
    if step:
        place = codes.index(code) if code in codes else 0
        before, slope, after = (columns[name][place] for name in ("weight", by, "next weight"))
        slope = f"({slope})" if slope.startswith("−") else slope
        which = f"{data.class_names[codes[place]]}, {terms[0]}"
        lines = (
            f"weight − step size × {by} = next weight",
            f"{which}: {before} − {step} × {slope} = {after}",
        )
        bold = (place,)
    columns.pop("direction", None)
    header = ("feature", *columns)
    rows = list(zip(terms * len(model.row_codes), *columns.values(), strict=True))
    return Calculation(
        ExplanationTable(header, rows, codes, bold),
        lines,
        _note(run, update, iteration >= run.steps[-1]),
    )


def _columns(update: Update) -> tuple[str, dict[str, list[str]]]:
    """Return the step as text, empty if there is no equation, and each column by its heading."""
    named = {
        "weight": update.before, "gradient": update.gradient,
        "direction": update.direction, "next weight": update.after,
    }  # fmt: skip
    columns = {name: array.ravel() for name, array in named.items() if array is not None}
    values = np.column_stack(list(columns.values()))
    values[abs(values) < _NOISE * abs(values).max(0)] = 0
    step, rows = "", [[_text(value, 4) for value in row] for row in values]
    if update.step is not None:
        for digits in _DIGITS[1:]:
            step, read = _text(update.step, digits), float(_as_printed(update.step, digits))
            tried = [_consistent_row(row, read) for row in values.tolist()]
            rows = [texts for texts, _ in tried]
            if max(needed for _, needed in tried) <= digits + 1:
                break
    return step, {name: [row[place] for row in rows] for place, name in enumerate(columns)}


def _consistent_row(row: list[float], step: float) -> tuple[list[str], int]:
    """Format an update so that it holds as printed.

    Return its texts and their number of digits. Both weights get the same decimals.
    """
    before, *slopes, after = row
    size = math.floor(math.log10(max(abs(before), abs(after)) or 1))
    for digits, spare in product(_DIGITS[1:-4], range(3)):
        places = digits - 1 - size
        w, result = round(before, places), round(after, places)
        error = abs(w - step * float(f"{slopes[-1]:.{digits + spare}g}") - result)
        if error < 0.499 * 10.0**-places and (w != result or digits >= 6 or before == after):
            break
    texts = (_text(slope, digits + spare) for slope in slopes)
    return [_text(w, digits), *texts, _text(result, digits)], digits


def _note(run: Run, update: Update, ended: bool) -> str:
    title, notes = solver(run.settings.solver).title, []
    if update.samples is not None:
        batch = "point" if update.samples == 1 else f"{update.samples:,} points"
        notes.append(f"The gradient uses only the highlighted {batch}.")
    if update.direction is not None and solver(run.settings.solver).memory(update.before.ravel()):
        notes.append(f"{title} computes its direction from all the gradients so far.")
    elif update.direction is not None:
        notes.append("The direction is the gradient, except that L1 stops a weight at zero.")
    elif update.after is None:
        many = f"One iteration is {batches_of(run):,} updates. Tick “by batch” to see one."
        notes.append(
            "Training ends here. Go back one iteration to see an update." if ended else many
        )
    elif update.step is None:
        notes.append(f"{title} chooses its own direction and step size.")
    if update.step is not None and run.shrinking_step:
        notes.append("The automatic step size changes with each iteration.")
    if run.settings.standardize:
        notes.append(
            "Training uses standardised features. So each weight here is the weight above × std "
            "dev, and the bias is the score at the mean point."
        )
    return " ".join(notes)


def _as_printed(values: np.ndarray | float, digits: int) -> np.ndarray:
    """Round values as they are printed."""
    return np.vectorize(lambda value: float(f"{value:.{digits}g}"))(values)


def _text(value: float | np.ndarray, digits: int) -> str:
    return f"{float(value) + 0.0:.{digits}g}".replace("-", "−")
