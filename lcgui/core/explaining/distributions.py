"""How each column's values are spread among the classes, and how well it alone tells them apart."""

from dataclasses import dataclass

import numpy as np

from lcgui.core.base.pacing import slices
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted, shortened
from lcgui.core.data import columns
from lcgui.core.data.dataset import Column, Dataset
from lcgui.core.document import Document
from lcgui.core.formats.column_text import MISSING, value_text

FOLDS, MOST_BINS, MOST_BARS, FEW_VALUES = 5, 30, 30, 12
_SAMPLED_ROWS, _SAMPLED_COUNTS, _BLOCK_VALUES = 20_000, 10_000_000, 1_000_000


@dataclass(frozen=True, eq=False)
class Distribution:
    """A column's samples, counted by class: in a histogram's bins, or in named groups."""

    column: Column
    counts: np.ndarray
    """(bins, classes) the samples that have a value."""
    missing: np.ndarray
    """(classes,) the samples that have none."""
    auc: float
    """The cross-validated AUC of predicting the class from this column alone, or NaN."""
    values: str
    """Its range, or its commonest values."""
    names: tuple[str, ...] = ()
    """Each group's category, number or word. Empty for a histogram."""
    edges: np.ndarray | None = None
    """(bins + 1,) a histogram's edges."""
    remark: str = ""

    def rates(self) -> tuple[list[str], np.ndarray]:
        """Return the name and size of each group, and (groups, classes) its classes' shares."""
        counts = np.vstack([self.counts, self.missing])
        sizes = counts.sum(1)
        named = zip((*self.names, MISSING), sizes.tolist(), strict=True)
        names = [f"{name} ({size:,})" for name, size in named if size]
        return names, counts[sizes > 0] / sizes[sizes > 0, None]

    def caption(self, class_names: list[str], positive: int | None) -> str:
        sentences = [self.remark]
        if gaps := int(self.missing.sum()):
            code = int(self.missing.argmax()) if positive is None else positive
            rate = f"{self.missing[code] / gaps:.0%} are “{shortened(class_names[code])}”"
            sentences.append(f"Of the {counted(gaps, 'sample')} with no value, {rate}.")
        if not np.isnan(self.auc):
            sentences.append(
                f"Alone, it has an AUC of {self.auc:.2f}. Chance is 0.5, and 1 is best."
            )
        return " ".join(filter(None, sentences))


def distributions(document: Document, most: int) -> Task[dict[str, Distribution]]:
    """Describe the first and the last `most` columns, by name.

    A document's data has no test rows, so none is used.
    """
    data, found = document.data, {}
    spans = list(columns.columns_of(data).items())
    spans = spans[:most] + spans[most:][-most:]
    folds = (FOLDS * document.ranks).clip(0, FOLDS - 1).astype(np.intp)
    for done, (column, span) in enumerate(spans if data.samples else ()):
        yield (progress := Progress(done, len(spans), "Counting the values"))
        if column.words is not None:
            found[column.name] = _of_words(data, column, span, folds)
            continue
        values = np.empty(data.samples)
        for part in slices(data.samples, _BLOCK_VALUES // column.width):
            values[part] = columns.values_of(column, data.X[part, span])
            yield progress
        found[column.name] = _of_values(data, column, values, folds)
    return found


def _counts(bins: np.ndarray, size: int, codes: np.ndarray, classes: int) -> np.ndarray:
    return np.bincount(bins * classes + codes, minlength=size * classes).reshape(size, classes)


def _of_values(
    data: Dataset, column: Column, values: np.ndarray, folds: np.ndarray
) -> Distribution:
    missing, classes = np.isnan(values), len(data.classes)
    present = values[~missing]
    sample = np.sort(present[columns.some_rows(np.arange(len(present)), _SAMPLED_ROWS)])
    few = column.categories is not None or len(np.unique(sample)) <= FEW_VALUES
    # The sample may lack a rare value.
    distinct = np.unique(present) if few else sample
    few = column.categories is not None or (few and len(distinct) <= FEW_VALUES)

    def binned(cuts: np.ndarray) -> tuple[np.ndarray, int]:
        """Return each sample's bin, and the number of bins. The last is for missing values."""
        return np.where(missing, len(cuts) + 1, cuts.searchsorted(values, "right")), len(cuts) + 2

    shares = np.linspace(0, 1, np.clip(len(present) // 25, 4, 20) + 1)[1:-1]
    cuts = distinct[1:] if few else np.quantile(sample, shares, method="lower")
    # A common value, such as zero, gets a bin of its own.
    repeated = np.nextafter(cuts[1:][np.diff(cuts) == 0], np.inf)
    bins, size = binned(np.union1d(cuts, repeated))
    auc = _auc(bins, size, data.codes, classes, folds)
    ends = (present.min(), present.max()) if len(present) else (np.nan, np.nan)
    span = " to ".join(dict.fromkeys(value_text(column, end) for end in ends))
    if not few:
        edges = _edges(sample, *ends)
        counts = _counts(*binned(edges[1:-1]), data.codes, classes)
        cut = edges[0] > ends[0] or edges[-1] < ends[1]
        remark = "The first and last bins also hold the far values beyond them." * bool(cut)
        return Distribution(column, counts[:-1], counts[-1], auc, span, (), edges, remark)
    counts, order, remark = _counts(bins, size, data.codes, classes), np.arange(len(distinct)), ""
    names = [value_text(column, value) for value in distinct]
    if column.categories is not None:
        order = np.argsort(-counts[order].sum(1), kind="stable")[:MOST_BARS]
        span = ", ".join(shortened(names[at]) for at in order[:3])
        span += f" and {len(names) - 3:,} more" * (len(names) > 3)
        remark = f"These are the {MOST_BARS} commonest of {len(names):,}." * (
            len(order) < len(names)
        )
    shown = tuple(names[at] for at in order)
    return Distribution(column, counts[order], counts[-1], auc, span, shown, remark=remark)


def _edges(sample: np.ndarray, least: float, most: float) -> np.ndarray:
    """Return evenly spaced edges. They leave out a long tail, and suit whole numbers."""
    low, high = np.quantile(sample, [0.01, 0.99])
    reach = (high - low) / 2 or most - least
    low, high = least if least >= low - reach else low, most if most <= high + reach else high
    bins = int(np.clip(len(sample) ** 0.5, 8, MOST_BINS))
    if (sample != sample.round()).any() or high - low > 1e9:
        return np.linspace(low, high, bins + 1)
    width = np.ceil((np.ceil(high) - np.floor(low) + 1) / bins)
    return np.arange(np.floor(low), np.ceil(high) + width + 1, width) - 0.5


def _of_words(data: Dataset, column: Column, span: slice, folds: np.ndarray) -> Distribution:
    """Count the samples that have each word, and score the text by naive Bayes."""
    words, classes = column.words or (), len(data.classes)
    rows = columns.some_rows(np.arange(data.samples), _SAMPLED_COUNTS // column.width)
    has = (data.X[rows, span][:, : len(words)] > 0).astype(np.float32)
    codes, folds = data.codes[rows], folds[rows]
    one_hot = np.eye(classes, dtype=np.float32)[codes]
    counts, scores = has.T @ one_hot, np.empty((len(rows), classes))
    for held in (folds == fold for fold in range(FOLDS)):
        others = counts - has[held].T @ one_hot[held] + 1
        scores[held] = has[held] @ np.log(others / others.sum(0))
    lead = scores.max(1) - scores.mean(1)
    bins = 5 * scores.argmax(1) + np.quantile(lead, [0.2, 0.4, 0.6, 0.8]).searchsorted(lead)
    expected = counts.sum(1, keepdims=True) * one_hot.mean(0)
    chi_squared = ((counts - expected) ** 2 / (expected + 1)).sum(1)
    telling = np.argsort(-chi_squared, kind="stable")[:MOST_BARS]
    remark = "These words tell the classes apart best. Each counts the samples that have it"
    return Distribution(
        column, counts[telling].astype(np.intp), np.zeros(classes, np.intp),
        _auc(bins, 5 * classes, codes, classes, folds), counted(len(words), "word"),
        tuple(words[at] for at in telling),
        remark=remark + f", among {len(rows):,} at random" * (len(rows) < data.samples) + ".",
    )  # fmt: skip


def _auc(bins: np.ndarray, size: int, codes: np.ndarray, classes: int, folds: np.ndarray) -> float:
    """Score each fold's samples by their bin's class shares in the other folds.

    Return the AUC of each class against the rest, as a mean over the classes.
    """
    held = _counts(folds * size + bins, FOLDS * size, codes, classes).reshape(FOLDS, size, classes)
    others = held.sum(0) - held
    prior = others.sum(1, keepdims=True) / others.sum((1, 2), keepdims=True).clip(1)
    order = np.argsort((others + prior) / (others.sum(2, keepdims=True) + 1), axis=1)
    own = np.take_along_axis(held, order, 1)
    rest = np.take_along_axis(held.sum(2, keepdims=True) - held, order, 1)
    wins = (own * (rest.cumsum(1) - rest / 2)).sum((0, 1))
    pairs = (own.sum(1) * rest.sum(1)).sum(0)
    return float(np.mean(wins[pairs > 0] / pairs[pairs > 0])) if pairs.any() else np.nan
