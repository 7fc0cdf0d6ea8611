"""What the canvas adds to show how a model works: lines, arrows, losses and sample weights."""

from dataclasses import dataclass

import numpy as np

from lcgui.core.canvas.lines import Margin, ScoreLine, margins, score_lines
from lcgui.core.document import Document
from lcgui.core.learning.fitted import Editable, Model, Reweighting


@dataclass(frozen=True, eq=False)
class Emphasis:
    """The lines and marks that are drawn over the data for one model."""

    lines: tuple[ScoreLine, ...] = ()
    editable: bool = False
    """Whether the lines are the model's own, and so can be dragged."""
    sizes: np.ndarray | None = None
    """(samples,) the factor that enlarges each marker, so that its area follows its weight."""
    losses: np.ndarray | None = None
    """(samples,) each training point's loss, and 0 for the others."""
    margins: tuple[Margin, ...] = ()
    lit: np.ndarray | None = None
    """The rows of the batch that the next update is made from."""


def emphasis(model: Model, document: Document, lines: bool, each_point: bool) -> Emphasis:
    """Choose what to draw over the data for a model.

    AdaBoost always shows its newest line, and an SVM its margins. Score lines are on request.
    """
    data = document.data
    if not document.planar:
        return Emphasis()
    rows = np.flatnonzero(~document.validates & np.isin(data.codes, model.classes))
    each_point = each_point and len(rows) > 0
    if isinstance(model, Reweighting):
        sizes = np.ones(data.samples) if each_point else None
        if sizes is not None:
            weights = model.sample_weights(data.X[rows], data.codes[rows])
            sizes[rows] = np.sqrt(weights / weights.mean()).clip(0.65, 3.5)
        newest = (
            ScoreLine(code, line.row, line.weights, line.bias)
            for code, member in model.newest()
            for line in score_lines(member)
        )
        return Emphasis(tuple(newest), sizes=sizes)
    if isinstance(model, Editable) and lines:
        losses = np.zeros(data.samples) if each_point else None
        if losses is not None:
            losses[rows] = model.sample_losses(data.X[rows], data.codes[rows])
        return Emphasis(score_lines(model), editable=True, losses=losses, margins=margins(model))
    return Emphasis(margins=margins(model) if isinstance(model, Editable) else ())
