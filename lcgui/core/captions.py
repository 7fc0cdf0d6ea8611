"""Short descriptions of settings, data and results."""

import numpy as np

from lcgui.core import scores
from lcgui.core.document import Document
from lcgui.core.models import learner
from lcgui.core.params import PARAMS, Settings
from lcgui.core.run import TRAIN, VALIDATION, Run


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def setting(name: str, value: object) -> str:
    """Such as "k = 5", "L1" or "standardised"."""
    param = PARAMS[name]
    if param.choices:
        return param.choices[str(value)]
    if value is None:
        return f"automatic {'scaling' if param.type is bool else param.title}"
    if param.type is bool:
        return "standardised" if value else "not standardised"
    return f"{param.title} = {value:{',' if param.type is int else '.3g'}}"


def contrast(settings: Settings, other: Settings) -> str:
    """The model, with what sets it apart from another."""
    names = learner(settings.model).params
    apart = [name for name in names if getattr(settings, name) != getattr(other, name)]
    chosen = names[:2] if settings.model == "knn" else apart[:3]
    return ", ".join(
        setting(n, getattr(settings, n)) for n in dict.fromkeys(["model", *chosen, *apart[:3]])
    )


def data_summary(document: Document) -> str:
    data = document.data
    parts = [counted(data.samples, "point" if document.planar else "sample")]
    if not document.planar:
        parts.append(counted(data.features, "feature"))
    parts.append(counted(np.count_nonzero(data.counts), "class", "classes"))
    return ", ".join(parts)


def score_summary(run: Run, step: int) -> str:
    """The main score at a step: on validation data if there is any."""
    index, name = run.at(step), scores.main_score(run.problem.positive)
    if index is None or name not in run.curves:
        return ""
    part, column = (
        ("validation", VALIDATION) if len(run.problem.validation) else ("training", TRAIN)
    )
    return f"{part} {scores.TITLES[name]} {scores.shown(run.curves[name][index, column])}"
