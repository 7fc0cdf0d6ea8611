"""Short descriptions of settings, data and results."""

import numpy as np

from lcgui.core.base.words import counted
from lcgui.core.data import scores
from lcgui.core.document import Document
from lcgui.core.learning import settings_text
from lcgui.core.learning.registry import learner
from lcgui.core.learning.run import TIED, TRAIN, VALIDATION, Run
from lcgui.core.learning.settings import Settings

_FEW_SETTINGS = 4


def contrast(settings: Settings, other: Settings) -> str:
    """Name the model and the settings that differ from `other`, or all if it has few."""
    if len(learner(settings.model).params) <= _FEW_SETTINGS or settings.model != other.model:
        return settings_text.title(settings)
    used = settings_text.in_use(settings)
    apart = {name: value for name, value in used.items() if value != getattr(other, name)}
    name = settings_text.value_text("model", settings.model)
    return f"{name} ({settings_text.values_text(apart)})" if apart else name


def data_summary(document: Document) -> str:
    data = document.data
    parts = [counted(data.samples, "point" if document.planar else "sample")]
    if not document.planar:
        parts.append(counted(data.features, "feature"))
    parts.append(counted(int(np.count_nonzero(data.counts)), "class", "classes"))
    return ", ".join(parts)


def tie_summary(run: Run, step: int) -> str:
    """Say how many of the votes behind the scores at a step are tied, if any."""
    index = run.at(step)
    if index is None or TIED not in run.curves:
        return ""
    sizes = {"training": len(run.problem.train), "validation": len(run.problem.validation)}
    parts = [
        f"{round(share * size):,} of {size:,} {part}"
        for (part, size), share in zip(sizes.items(), run.curves[TIED][index], strict=True)
        if share > 0
    ]
    return f"tied votes for {' and '.join(parts)} samples" if parts else ""


def score_summary(run: Run, step: int) -> str:
    """State the accuracy and the main score at a step, on validation data if there is any."""
    index = run.at(step)
    if index is None or "accuracy" not in run.curves:
        return ""
    column = VALIDATION if len(run.problem.validation) else TRAIN
    names = dict.fromkeys(("accuracy", scores.main_score(run.problem.data.counts)))
    problem, data = run.problem, run.problem.data
    rows = problem.validation if column == VALIDATION else problem.train
    actual = np.bincount(data.codes[rows], minlength=len(data.classes))
    baseline = scores.baseline(actual, problem.positive, data.class_names).scores
    figures = (
        f"{scores.TITLES[name]} {scores.shown(run.curves[name][index, column])}"
        + (f" (baseline {least:.3f})" if (least := baseline[name] or 0) > 0 else "")
        for name in names
    )
    return f"{'validation' if column == VALIDATION else 'training'} {', '.join(figures)}"
