"""Turns a project's results into the tables and charts of its page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise, zip_longest
from typing import Any

import numpy as np

from lcgui.core.comparing.calibration import why_missing
from lcgui.core.comparing.cross_validation import Cell
from lcgui.core.comparing.kept import KeptRun
from lcgui.core.comparing.learning_curve import LearningCurve
from lcgui.core.comparing.sweep import Sweep
from lcgui.core.comparing.test_sets import FinalScore
from lcgui.core.comparing.worst_mistakes import Mistake
from lcgui.core.data import scores
from lcgui.core.data.dataset import Crop, Dataset
from lcgui.core.data.splits import evenly_spaced
from lcgui.core.detection import kept_score
from lcgui.core.detection.kept_score import DetectorScore
from lcgui.core.document import Document
from lcgui.core.formats.table_text import cell_text
from lcgui.core.learning import settings_text
from lcgui.core.learning.evaluation import Evaluation
from lcgui.core.learning.settings import PARAMS
from lcgui.core.reports import charts

Table = tuple[list[str], list[list[Any]]]
_MOST_CLASSES, _MOST_CONFUSION_CLASSES = 30, 12
_MOST_PHOTOGRAPHS, _MOST_VALUES = 10, 12
_LONG_WORD, _PAGE_LETTERS = 20, 100


def classes(data: Dataset) -> Table:
    codes = np.flatnonzero(data.counts)
    counts = [(data.class_names[code], data.counts[code]) for code in codes[:_MOST_CLASSES]]
    if len(rest := codes[_MOST_CLASSES:]):
        counts.append((f"and {len(rest):,} more", data.counts[rest].sum()))
    rows = [[name, f"{count:,}", f"{count / data.samples:.1%}"] for name, count in counts]
    return ["class", "samples", "share"], rows


def crop_sources(data: Dataset) -> Table:
    """Count the added crops of each class by their photograph, those with the most first."""
    counts = defaultdict[str, np.ndarray](lambda: np.zeros(len(data.classes), int))
    for crop in data.added.crops if data.added else ():
        counts[crop.name.rpartition(" at ")[0] or crop.name][crop.code] += 1
    listed = sorted(counts.items(), key=lambda each: -each[1].sum())
    total = np.sum([np.zeros(len(data.classes), int), *counts.values()], 0)
    if len(rest := listed[_MOST_PHOTOGRAPHS:]) > 1:
        listed[_MOST_PHOTOGRAPHS:] = [(f"{len(rest):,} others", np.sum([x for _, x in rest], 0))]
    codes = np.flatnonzero(data.counts)
    return ["photograph", *(f"crops of {data.class_names[code]}" for code in codes)], [
        [name, *(f"{count:,}" for count in row[codes])] for name, row in [*listed, ("all", total)]
    ]


def some_crops(data: Dataset) -> list[Crop]:
    """Return a few of the added crops of each class, evenly spaced."""
    crops = data.added.crops if data.added else ()
    codes = np.array([crop.code for crop in crops], int)
    rows = (evenly_spaced(np.flatnonzero(codes == code), 6) for code in np.unique(codes))
    return [crops[row] for some in rows for row in some]


def detectors(kept: Sequence[DetectorScore]) -> Table:
    """Return the columns of the kept scores' table that fit on a page."""
    header, rows = kept_score.table(kept)
    return header[:7], [row[:7] for row in rows]


def column_styles(header: Sequence[str], rows: Sequence[Sequence[str]], names: int) -> list[str]:
    """Return each column's CSS classes. The first `names` hold text, as do those of long cells."""
    styles = []
    for at, cells in enumerate(zip_longest(header, *rows, fillvalue="")):
        is_text = at < names or any(len(cell) > 2 * _LONG_WORD for cell in cells[1:])
        is_broken = max(map(_longest_word, cells)) > _LONG_WORD
        styles.append("text broken" if is_broken else "text" if is_text else "")
    return styles


def _longest_word(text: str) -> int:
    return max(map(len, text.split()), default=0)


def in_strips(header: Sequence[str], rows: Sequence[Sequence[object]]) -> list[Table]:
    """Format a table, and cut it into strips that fit on paper. Each repeats the first column."""
    lines = [list(map(cell_text, line)) for line in (header, *rows)]
    columns = zip_longest(*lines, fillvalue="")
    widths = [min(max(map(_longest_word, column)), _LONG_WORD) + 2 for column in columns]
    starts = [1]
    for at in range(2, len(widths)):
        if widths[0] + sum(widths[starts[-1] : at + 1]) > _PAGE_LETTERS:
            starts.append(at)
    strips = ([x[:1] + x[a:b] for x in lines] for a, b in pairwise([*starts, len(widths)]))
    return [(strip[0], strip[1:]) for strip in strips]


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
        part, remark = "validation" if result.held_out else "training", run.data_remark(current)
        rows.append(
            [
                f"{at + 1}. {run.name}" if run.name else run.title(at),
                model
                + f": {result.status}" * (result.status in ("unstable", "diverged", "running")),
                f"{part} of {data.name} ({remark})" if remark else part,
                *(scores.shown(result.scores[name]) for name in scores.ALL),
            ]
        )
    return header, rows


def confusion(scored: Evaluation) -> Table | None:
    """Return the confusion matrix as a table, or None if it would not fit on a page."""
    if len(codes := scored.shown_codes) > _MOST_CONFUSION_CLASSES:
        return None
    names, counts = [scored.class_names[code] for code in codes], scored.confusion
    header = ["", *(f"predicted {name}" for name in names)]
    return header if len(names) <= 6 else ["predicted:", *names], [
        [f"true {name}", *(f"{count:,}" for count in counts[code, codes])]
        for name, code in zip(names, codes, strict=True)
    ]


def mistakes(worst: Sequence[Mistake], names: Sequence[str]) -> Table:
    """List mistakes with their scores and their first values, where those were recorded."""
    rows = [[x.name, names[x.actual], names[x.predicted], x.confidence, _values(x)] for x in worst]
    header = ["sample", "true class", "predicted", "score", "values"]
    used = [at for at in range(len(header)) if at < 3 or any(row[at] for row in rows)]
    return [header[at] for at in used], [[row[at] for at in used] for row in rows]


def _values(mistake: Mistake) -> str:
    shown = [f"{name}: {text or 'missing'}" for name, text in mistake.values.items()]
    return "; ".join(shown[:_MOST_VALUES] + ["…"] * (len(shown) > _MOST_VALUES))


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
