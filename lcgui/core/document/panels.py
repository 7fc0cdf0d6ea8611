"""Which of Explore's panels apply to a document."""

import numpy as np

from lcgui.core.document import Document
from lcgui.core.document.view import Panel, View
from lcgui.core.learning.registry import learner


def has_editable_weights(document: Document) -> bool:
    return document.planar and learner(document.settings.model).warm_starts


def view_name(document: Document, panel: Panel) -> str:
    """Name what a panel shows. Weights that cannot be edited are shown as layers or templates."""
    if panel != "weights" or has_editable_weights(document):
        return panel
    return "layers" if learner(document.settings.model).layered and document.planar else "templates"


def shown_tree(document: Document, view: View) -> int | None:
    """Return which tree the canvas draws: the Tree panel's, while that is open."""
    return (
        view.tree if view.panel == "trees" and learner(document.settings.model).has_trees else None
    )


def applicable(document: Document) -> list[Panel]:
    settings = document.settings
    kind = learner(settings.model)
    two_weights = settings.degree == 1 and settings.terms.count("+") == 1
    two_classes = np.count_nonzero(document.data.counts) == 2
    applies: dict[Panel, bool] = {
        "curves": True,
        "why": document.planar,
        "trees": kind.has_trees,
        "weights": kind.has_weights,
        "surface": has_editable_weights(document) and two_weights and two_classes,
        "lambda": "lam" in kind.params,
        "features": document.planar and "terms" in kind.params,
    }
    return [panel for panel in applies if applies[panel]]
