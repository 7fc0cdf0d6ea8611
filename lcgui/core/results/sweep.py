"""A sweep as a kind of result."""

from dataclasses import dataclass, replace
from typing import Self

from lcgui.core.base.tasks import Task
from lcgui.core.comparing import folds, sweep
from lcgui.core.comparing.sweep import Axes, Sweep, Value
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document, arguments
from lcgui.core.learning import settings_text
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.results.declaration import Command, Request


@dataclass(frozen=True)
class SweepRequest(Request):
    kind, value_type = "sweep", Sweep

    settings: Settings
    """The first cell's settings. So Explore's own value of a varied setting plays no part."""
    axes: tuple[tuple[str, tuple[Value, ...]], ...]
    score: str
    positive: int | None
    folds: int | None
    """The number of folds. None scores on the validation split."""
    shuffle: bool = False
    share: float = 0.0
    validation_rows: str = ""
    """A hash of the validation rows. Empty if there are folds."""

    @classmethod
    def of(
        cls, document: Document, axes: Axes, score: str, count: int | None, shuffle: bool
    ) -> Self:
        """Ask for a sweep over `count` folds or, with None, on the document's validation split."""
        first = sweep.candidates(document.settings, axes)[0]
        varied = tuple((name, tuple(values)) for name, values in axes.items())
        split = (
            (shuffle,) if count is not None else (False, document.share, document.validation_hash)
        )
        return cls(first, varied, score, document.positive_class, count, *split)

    def run(self, document: Document, test: Dataset | None) -> Task[Sweep]:
        problem, seed = replace(document, positive=self.positive).problem(), self.settings.seed
        if self.folds is not None:
            splits = yield from folds.cross_validation(problem, self.folds, self.shuffle, seed)
        else:
            splits = folds.validation_split(problem)
        return (yield from sweep.sweep(splits, self.settings, dict(self.axes), self.score))

    def is_quick(self, data: Dataset) -> bool:
        return sweep.is_quick(
            data, sweep.candidates(self.settings, dict(self.axes)), self.folds or 1
        )

    def title(self, value: Sweep, data_name: str) -> str:
        names = " and ".join(PARAMS[name].title for name in value.axes)
        model = settings_text.value_text("model", self.settings.model)
        return f"sweep of {names} for {model} on {data_name}"

    def command(self, document: Document, value: Sweep) -> Command | None:
        document, words = replace(document, positive=self.positive), []
        for name, values in value.axes.items():
            listed = ",".join(arguments.value_word(name, each) for each in values)
            words += ["--vary", f"{PARAMS[name].option[2:]}={listed}"]
        if self.folds is not None:
            words += arguments.fold_options(document.data, self.folds, self.shuffle)
        else:
            document = replace(document, share=self.share)
            if document.validation_hash != self.validation_rows:
                return None
            words += arguments.option("validation", self.share)
        words += ["--score", self.score]
        return Command(
            "sweep", document, self.settings, words, uses_split=self.folds is None,
            without=value.axes, shuffle=None if self.folds is None else self.shuffle,
        )  # fmt: skip
