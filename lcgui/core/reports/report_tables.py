"""Turns a project's results into the tables and charts of its page."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lcgui.core.comparing.calibration import why_missing
from lcgui.core.comparing.cross_validation import Cell
from lcgui.core.comparing.kept import KeptRun
from lcgui.core.comparing.learning_curve import LearningCurve
from lcgui.core.comparing.sweep import Sweep
from lcgui.core.comparing.test_sets import FinalScore
from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document
from lcgui.core.learning import settings_text
from lcgui.core.learning.evaluation import Evaluation
from lcgui.core.learning.settings import PARAMS
from lcgui.core.reports import charts

Table = tuple[list[str], list[list[Any]]]
_MOST_CLASSES, _MOST_CONFUSION_CLASSES = 30, 12


def classes(data: Dataset) -> Table:
    codes = np.flatnonzero(data.counts)
    counts = [(data.class_names[code], data.counts[code]) for code in codes[:_MOST_CLASSES]]
    if len(rest := codes[_MOST_CLASSES:]):
        counts.append((f"and {len(rest):,} more", data.counts[rest].sum()))
    rows = [[name, f"{count:,}", f"{count / data.samples:.1%}"] for name, count in counts]
    return ["class", "samples", "share"], rows


def _series(sweep: Sweep) -> dict[str, Sequence[Cell]]:
    """Return the cells along the first parameter, for each value of the second."""
    if len(sweep.axes) == 1:
        return {scores.TITLES[sweep.score]: sweep.cells}
    name, values = list(sweep.axes.items())[1]
    return {
        settings_text.values_text({name: value}): sweep.cells[at :: len(values)]
        for at, value in enumerate(values)
    }


def sweep_charts(sweep: Sweep) -> list[charts.Chart]:
    series, (name, values) = _series(sweep), next(iter(sweep.axes.items()))
    drawable = sweep.best and len(series) <= charts.MOST_SERIES and len(values) > 1
    return charts.charts(series, [sweep.score], name, values) if drawable else []


def _cell_text(cell: Cell, score: str, best: bool = False) -> str:
    if cell.failed or not cell.folds:
        return cell.remark or "not run"
    spread = f" ± {scores.shown(cell.std(score))}" * (len(cell.folds) > 1)
    remarks = ", ".join(filter(None, ("best" * best, cell.remark)))
    return scores.shown(cell.mean(score)) + spread + (remarks and f" ({remarks})")


def sweep_table(sweep: Sweep) -> Table:
    series, (name, values) = _series(sweep), next(iter(sweep.axes.items()))
    return [PARAMS[name].title, *series], [
        [
            settings_text.value_text(name, value),
            *(_cell_text(x, sweep.score, x is sweep.winner) for x in cells),
        ]
        for value, *cells in zip(values, *series.values(), strict=True)
    ]


def learning_charts(curve: LearningCurve) -> list[charts.Chart]:
    baseline = [Cell(curve.settings, ({curve.score: curve.baseline},))] * len(curve.points)
    series = curve.series | {"baseline": baseline}
    return charts.charts(series, [curve.score], "training samples", curve.samples)


def learning_table(curve: LearningCurve) -> Table:
    return ["training samples", *(f"{x} {scores.TITLES[curve.score]}" for x in curve.series)], [
        [f"{samples:,}", *(_cell_text(cell, curve.score) for cell in cells)]
        for samples, *cells in zip(curve.samples, *curve.series.values(), strict=True)
    ]


def runs(kept: Mapping[int, KeptRun], current: Document) -> Table:
    header = ["run", "model", "scored on", *(scores.TITLES[name] for name in scores.ALL)]
    rows = []
    for at, run in kept.items():
        result, data = run.result, run.document.data
        model = settings_text.title(result.settings) + (run.features and f" on {run.features}")
        part = "validation" if result.held_out else "training"
        rows.append(
            [
                run.title(at),
                model
                + f": {result.status}" * (result.status in ("unstable", "diverged", "running")),
                part if run.comparable(current) else f"{part} of {data.name} (older)",
                *(scores.shown(result.scores[name]) for name in scores.ALL),
            ]
        )
    return header, rows


def confusion(scored: Evaluation) -> Table | None:
    """Return the confusion matrix as a table, or None if it would not fit on a page."""
    if len(codes := scored.shown_codes) > _MOST_CONFUSION_CLASSES:
        return None
    names, counts = [scored.class_names[code] for code in codes], scored.confusion
    return ["", *(f"predicted {name}" for name in names)], [
        [f"true {name}", *(f"{count:,}" for count in counts[code, codes])]
        for name, code in zip(names, codes, strict=True)
    ]


def curves(final: FinalScore) -> list[charts.Chart]:
    names = final.evaluation.class_names
    return [
        charts.curve(f"recall of {names[code]}", "precision", *ranking.curve("pr"))
        for code, ranking in final.curves.items()
    ]


def reliability(final: FinalScore) -> list[charts.Chart] | str:
    """Return a reliability diagram for each of `curves`, or a sentence on why there are none."""
    names = final.evaluation.class_names
    return [
        charts.reliability(names[code], bins)
        for code, ranking in final.curves.items()
        if (bins := ranking.calibration) and bins.counts
    ] or why_missing(next(iter(final.curves.values())).calibration)
