"""How much each feature adds to one prediction of many trees.

A node's *mean* is that of the leaves below it, by their sizes. Each question on a sample's path
moves the mean, and that change counts for the question's feature.
"""

import numpy as np

from lcgui.core.data.dataset import is_word_count, is_yes_or_no
from lcgui.core.learning.explanation import FILLED, ExplanationTable, thousandths
from lcgui.core.trees.model import TreeModel

_MOST_LISTED = 10


def contributions(model: TreeModel, point: np.ndarray, place: int) -> tuple[float, np.ndarray]:
    """Return the start, and what each feature adds, to one class's probability or score."""
    trees, (filled,) = model.trees, model.preprocessor.apply(point[None])
    if model.averaged:
        means, nodes = trees.values[:, place], trees.roots[:-1]
    else:
        means, nodes = trees.values[:, 0].copy(), trees.roots[:-1][trees.columns == place]
        for level in reversed(list(trees.levels())):
            children = trees.children[level]
            means[level] = np.average(means[children], 1, trees.sizes[children].clip(1e-300))
    start, added = means[nodes].sum(), np.zeros(len(point))
    while len(nodes := nodes[~trees.is_leaf[nodes]]):
        features = trees.feature[nodes]
        children = trees.children[nodes, (filled[features] > trees.threshold[nodes]).astype(int)]
        added += np.bincount(features, means[children] - means[nodes], len(point))
        nodes = children
    count = len(trees) if model.averaged else 1
    return (model.start[place] + start) / count, added / count


def by_feature(
    model: TreeModel, point: np.ndarray, place: int, name: str
) -> tuple[ExplanationTable, str]:
    """Return a table of the features that add most for the class `name`, and its caption."""
    start, added = contributions(model, point, place)
    absent = np.array([is_word_count(model.feature_name(at)) for at in range(len(point))])
    absent &= point == 0
    ranked = np.argsort(-np.abs(added), kind="stable")
    ranked = ranked[~absent[ranked]]
    listed, rest = ranked[:_MOST_LISTED], added[ranked[_MOST_LISTED:]]
    rows = [("start: a typical sample", "", thousandths(start))]
    for at in listed[added[listed] != 0].tolist():
        feature, value = model.feature_name(at), f"{point[at]:.6g}".replace("-", "−")
        value = {"0": "no", "1": "yes"}.get(value, value) if is_yes_or_no(feature) else value
        rows.append((feature, "*" if np.isnan(point[at]) else value, thousandths(added[at])))
    if added[absent].any():
        rows.append(("the words that it lacks", "", thousandths(added[absent].sum())))
    if rest.any():
        rows.append((f"the other {len(rest):,}", "", thousandths(rest.sum())))
    rows.append(("sum", "", thousandths(start + added.sum())))
    what = "probability" if model.averaged else "score"
    caption = (
        f"The last table shows what the questions on each feature add to the {what} for {name}."
    )
    table = ExplanationTable(("feature", "value", "adds"), rows, [], (len(rows) - 1,))
    return table, caption + f" {FILLED}" * any(row[1] == "*" for row in rows)
