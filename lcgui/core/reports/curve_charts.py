"""The report's charts of training curves, and of a detector's curves."""

from collections.abc import Mapping

import numpy as np

from lcgui.core.comparing.kept import KeptRun, RunRecord
from lcgui.core.data import scores
from lcgui.core.detection.kept_score import Measured
from lcgui.core.detection.scoring import FALSE_ALARMS, RECALLS
from lcgui.core.learning import registry
from lcgui.core.learning.run import TRAIN, VALIDATION, Run
from lcgui.core.reports import charts


def training(run: Run | RunRecord, score: str) -> list[charts.Chart]:
    """Chart the model's own curve, such as its loss, and a score, for training and validation."""
    axis, made = registry.learner(run.settings.model).axis, []
    for name in dict.fromkeys((axis.curve, _plotted(score))) if axis else ():
        if axis and name in run.curves:
            parts = {"training": TRAIN, "validation": VALIDATION}
            series = {part: (run.steps, run.curves[name][:, at]) for part, at in parts.items()}
            title = scores.TITLES.get(name, name)
            made.append(charts.lines(axis.label.removesuffix(" ="), title, series, axis.log))
    return [chart for chart in made if chart.lines]


def of_runs(kept: Mapping[int, KeptRun], score: str) -> list[charts.Chart]:
    """Chart the runs' validation scores. Runs share a chart if their steps are of one kind."""
    name, by_axis = _plotted(score), dict[tuple[str, bool], dict]()
    for at, run in kept.items():
        result, axis = run.result, registry.learner(run.result.settings.model).axis
        if axis and name in result.curves:
            series = by_axis.setdefault((axis.label.removesuffix(" ="), axis.log), {})
            label = f"{at + 1}. {run.name}" if run.name else run.label(at)
            series[label] = result.steps, result.curves[name][:, VALIDATION]
    made = (
        charts.lines(x_title, f"validation {scores.TITLES[name]}", dict(some), log)
        for (x_title, log), series in by_axis.items()
        for start in range(0, len(series), charts.MOST_SERIES)
        for some in [list(series.items())[start : start + charts.MOST_SERIES]]
    )
    return [chart for chart in made if chart.lines]


def of_detectors(measured: Mapping[str, Measured | None]) -> list[charts.Chart]:
    """Chart precision and the miss rate, for as many of the last detectors as have a colour."""
    shown = [(name, each) for name, each in measured.items() if each][-charts.MOST_SERIES :]
    precisions = {name: (RECALLS, np.array(each.precisions)) for name, each in shown}
    misses = {name: (FALSE_ALARMS, np.array(each.miss_rates)) for name, each in shown}
    return [
        charts.lines("recall", "precision", precisions, y_range=(0, 1)),
        charts.lines("false alarms per photograph", "miss rate", misses, True, (0, 1)),
    ]


def _plotted(score: str) -> str:
    """Return the score, or F1 if training records no curve of it."""
    return score if score in scores.SCORES else "f1"
