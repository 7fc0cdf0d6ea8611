"""What the canvas adds to show how a model works: lines, arrows, losses and sample weights."""

from dataclasses import dataclass, field, replace

import numpy as np

from lcgui.core.canvas.lines import Margin, ScoreLine, margins, score_lines
from lcgui.core.data.grid import Bounds
from lcgui.core.document import Document
from lcgui.core.learning.explanation import SUPPORT_VECTORS, Marks
from lcgui.core.learning.fitted import Editable, Model, Reweighting

ON_MARGIN = 0.02
"""How far beyond its margin a point still counts as on it. Training ends near the exact answer."""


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
    support_vectors: np.ndarray | None = None
    """The training rows that are on their margin, or on its wrong side."""
    own: Marks = field(default_factory=Marks)
    """The marks that the model itself declares."""

    @property
    def key(self) -> str:
        """What the marks mean."""
        return self.own.key or SUPPORT_VECTORS * (self.support_vectors is not None)


def emphasis(
    model: Model,
    document: Document,
    lines: bool,
    each_point: bool,
    bounds: Bounds = (0, 0, 0, 0),
    tree: int | None = None,
) -> Emphasis:
    """Choose what to draw over the data for a model.

    AdaBoost always shows its newest line, and an SVM its margins and support vectors. Score lines
    are on request. For `bounds` and `tree`, see `Model.marks`.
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
    if not isinstance(model, Editable):
        own = model.marks(bounds, tree)
        rings, sizes = own.support_vectors, None
        # After an edit, the model may still be that of other rows.
        if not each_point or rings is None or rings.max() >= data.samples:
            rings = None
        if each_point and own.repeats is not None and len(own.repeats) == data.samples:
            sizes = np.nan_to_num(np.sqrt(own.repeats), nan=1).clip(0.55)
        return Emphasis(sizes=sizes, support_vectors=rings, own=own)
    supports = None
    if each_point and model.margin is not None:
        scores, own = model.scores(data.X[rows]), data.codes[rows, None] == model.classes
        leads = scores[own] - np.where(own, -np.inf, scores).max(1)
        supports = rows[leads <= model.margin + ON_MARGIN]
    marks = Emphasis(margins=margins(model), support_vectors=supports)
    if not lines:
        return marks
    losses = np.zeros(data.samples) if each_point else None
    if losses is not None:
        losses[rows] = model.sample_losses(data.X[rows], data.codes[rows])
    return replace(marks, lines=score_lines(model), editable=True, losses=losses)
