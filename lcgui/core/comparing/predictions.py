"""A model's predictions for new data, and the saved models that were opened to make them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import slices
from lcgui.core.base.words import counted
from lcgui.core.data import scores
from lcgui.core.data.dataset import UNLABELLED
from lcgui.core.learning.evaluation import Evaluation
from lcgui.core.learning.fitted import Measure

CODE, SUPPORT = np.dtype("<i2"), np.dtype("<f8")
_SUPPORT_TITLES = {"probability": "probability of", "vote": "vote for", "score": "score for"}
_EXPORTED_TOGETHER = 50_000


@dataclass(frozen=True, eq=False)
class OpenedModel:
    """A saved model that a project links to."""

    title: str
    sha256: str


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's predictions.

    The columns are bytes, so that a project saves even long ones quickly.
    """

    model: str
    """Which model it was, in words."""
    class_names: list[str]
    """The model's classes, and then any that only the data has."""
    known: list[int]
    """The codes that the model can predict."""
    measure: Measure
    packed_predicted: bytes
    packed_actual: bytes
    packed_support: bytes
    id_name: str = ""
    """The name of the id column. Empty if the ids are files, or if there are none."""
    packed_ids: bytes = b""
    """The ids in UTF-8, with a zero byte after each."""
    positive: int | None = None
    seconds: float = 0.0
    notes: tuple[str, ...] = ()
    earlier_looks: int = 0
    warnings: tuple[str, ...] = ()
    """Sentences on why the predictions may be wrong."""
    label: str = "label"
    """The name of the training data's label column."""

    def __post_init__(self) -> None:
        """Check the columns, since they may come from a damaged project."""
        samples, classes = self.samples, len(self.class_names)
        column = samples * SUPPORT.itemsize
        named = [*self.known, self.positive or 0]
        if not (
            samples
            and classes <= 2 * limits.CLASSES
            and self.known == sorted(set(self.known))
            and all(0 <= code < classes for code in named)
            and len(self.packed_predicted) == len(self.packed_actual) == samples * CODE.itemsize
            and len(self.packed_support) in (column, column * len(self.known))
            and (not self.packed_ids or self.packed_ids.count(0) == samples)
            and np.isin(self.predicted, self.known).all()
            and UNLABELLED <= self.actual.min() <= self.actual.max() < classes
        ):
            raise LcguiError("The predictions are damaged: their columns do not match.")

    @property
    def samples(self) -> int:
        return len(self.packed_predicted) // CODE.itemsize

    @cached_property
    def predicted(self) -> np.ndarray:
        return np.frombuffer(self.packed_predicted, CODE)

    @cached_property
    def actual(self) -> np.ndarray:
        """(samples,) codes, or `UNLABELLED`."""
        return np.frombuffer(self.packed_actual, CODE)

    @cached_property
    def support(self) -> np.ndarray:
        """(samples, len(known)) or, unless `complete`, (samples, 1) for the predicted class."""
        return np.frombuffer(self.packed_support, SUPPORT).reshape(self.samples, -1)

    @property
    def complete(self) -> bool:
        return self.support.shape[1] == len(self.known)

    @property
    def of_files(self) -> bool:
        return bool(self.packed_ids) and not self.id_name

    @cached_property
    def _id_ends(self) -> np.ndarray:
        return np.r_[-1, np.flatnonzero(np.frombuffer(self.packed_ids, np.uint8) == 0)]

    def ids(self, part: slice = slice(None)) -> list[str]:
        """Return the id column or the files. With neither, return the rows' numbers from 1."""
        rows = range(self.samples)[part]
        if not self.packed_ids:
            return [str(row + 1) for row in rows]
        packed = self.packed_ids[self._id_ends[rows.start] + 1 : self._id_ends[rows.stop]]
        return packed.decode("utf-8", "surrogateescape").split("\0")

    @cached_property
    def mistakes(self) -> np.ndarray:
        """The rows whose label is not what was predicted."""
        return np.flatnonzero((self.actual != UNLABELLED) & (self.actual != self.predicted))

    @cached_property
    def evaluation(self) -> Evaluation | None:
        """The evaluation of the samples that have a label, if there are any."""
        labelled = self.actual != UNLABELLED
        if not labelled.any():
            return None
        return Evaluation(
            self.actual[labelled], self.predicted[labelled], np.array(self.known),
            self.class_names, self.positive, self.seconds,
        )  # fmt: skip

    @cached_property
    def summary(self) -> str:
        """The scores in a sentence or, without labels, how often each class was predicted."""
        if scored := self.evaluation:
            accuracy, *others = (
                f"{scores.TITLES[name]} {scores.shown(value)}"
                for name, value in scored.scores.items()
            )
            samples = counted(len(scored.actual), "labelled sample")
            return f"On {samples}: {accuracy}; {', '.join(others)} ({scored.averaging})."
        counts = np.bincount(self.predicted)
        commonest = [code for code in np.argsort(-counts, kind="stable") if counts[code]]
        shares = ", ".join(
            f"{counts[code]:,} as {self.class_names[code]}" for code in commonest[:6]
        )
        more = " and others" * (len(commonest) > 6)
        return f"{counted(self.samples, 'sample')} without labels: {shares}{more}."

    def support_title(self, code: int | None = None) -> str:
        """Return the title of a class's support column or, with None, the predicted class's."""
        whose = "the prediction" if code is None else self.class_names[code]
        return f"{_SUPPORT_TITLES[self.measure]} {whose}"

    def table(self) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        """Return a header and the rows, for export."""
        header = ["sample", "prediction", *[self.id_name] * bool(self.id_name)]
        header += ["true class"] * (self.evaluation is not None)
        header += map(self.support_title, self.known) if self.complete else [self.support_title()]
        return header, self._rows()

    def _rows(self) -> Iterator[tuple[Any, ...]]:
        names = np.array([*self.class_names, None], object)
        for part in slices(self.samples, _EXPORTED_TOGETHER // self.support.shape[1] + 1):
            yield from zip(
                self.ids(part) if self.of_files else range(1, self.samples + 1)[part],
                names[self.predicted[part]].tolist(),
                *([self.ids(part)] if self.id_name else []),
                *([names[self.actual[part]].tolist()] if self.evaluation else []),
                *self.support[part].T.tolist(),
                strict=True,
            )
