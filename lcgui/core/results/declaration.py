"""The base class of each kind of result, and a result together with its request.

The window, the command line, the project file and the report all use these declarations.
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.comparing import test_sets
from lcgui.core.data.dataset import Dataset, Identity, fingerprinting
from lcgui.core.document import Document
from lcgui.core.learning import evaluation
from lcgui.core.learning.settings import Settings

UNKNOWN_TEST = "unknown"
"""The `Result.test` of a study from a project of version 2, which did not record it."""


@dataclass(frozen=True)
class Command:
    """The `lcgui` command that repeats a result. The report adds the words that read the data."""

    name: str
    document: Document
    """The data, the split and the positive class that the result had."""
    settings: Settings
    words: Sequence[str] = ()
    uses_split: bool = False
    """Whether the numbers depend on which rows are held out for validation."""
    uses_test_set: bool = False
    without: Container[str] = ()
    """The settings that are not passed as options."""
    shuffle: bool | None = None
    """Whether it shuffles, if that is asked for. A test share is then drawn in the same way."""
    defaults: Settings | None = None
    """The command's own default settings, if it takes a data file and no project."""


class Request:
    """The base of each kind of result. A subclass is a frozen dataclass of plain values.

    Its fields and the data alone decide the answer. So equal requests on the same data have the
    same answer, and a project can save a request as it is.
    """

    kind: ClassVar[str]
    """Its name in a project file, and the name of its template in `resources/report/sections`."""
    value_type: ClassVar[type]
    """The type of its answer: plain values that a project can save, and a `table` to export."""
    in_report: ClassVar[bool] = True
    stands_alone: ClassVar[bool] = False
    """Whether its section is a report in itself, which goes last and shows its own command."""
    scores_test_set: ClassVar[bool] = False
    tries_all_features: ClassVar[bool] = False
    """Whether its answer holds for the same pictures, whichever image feature they have."""

    def run(self, document: Document, test: Dataset | None) -> Task[Any]:
        """Compute the value. Each progress report may have the value so far as its `partial`."""
        raise NotImplementedError

    def title(self, value: Any, data_name: str) -> str:
        """Name a result, in words that can follow "the" in a sentence."""
        raise NotImplementedError

    def command(self, document: Document, value: Any) -> Command | None:
        """Return the command that gives the same numbers on the document's data, if any does."""
        return None

    def is_quick(self, data: Dataset) -> bool:
        """Whether it takes so little time that its page may run it automatically."""
        return False

    def reuses(self, earlier: "Result") -> bool:
        """Whether an earlier result on the same data and test set is shown in place of a run."""
        return False


@dataclass(frozen=True, eq=False)
class Result:
    """An answer to a request. It stores only its data's identity, so the data can be freed."""

    request: Request
    value: Any
    data: Identity
    data_name: str
    """The data's name. Use it only in captions, since many data sets have the same name."""
    test: str = ""
    """The `test_sets.digest` of the test set that it scored, if it scored one."""
    asked: bool = True
    """Whether the user asked for it. Losing a quick result that ran automatically loses no work."""
    source: Path | None = None
    """The model that was opened, or the data that was predicted."""

    @property
    def title(self) -> str:
        return self.request.title(self.value, self.data_name)

    def is_of(self, data: Dataset) -> bool:
        """Whether it was computed on this data as it is now."""
        same_features = self.data.features == data.identity.features
        same_samples = self.data.samples == data.identity.samples
        return same_samples and (same_features or self.request.tries_all_features)

    def answers(self, request: Request, data: Dataset) -> bool:
        return self.request == request and self.is_of(data)

    def remark(self, data: Dataset) -> str:
        """Return a sentence on which data this result is for, or "" if it is for `data`."""
        if self.is_of(data):
            return ""
        if self.data.samples == data.identity.samples:
            return "This is the result for the same pictures with other features."
        if self.data.is_related(data.identity):
            return f"This is the result for an earlier state of {self.data_name}."
        other = "other data, also named " * (self.data_name == data.name)
        return f"This is the result for {other}{self.data_name}."


def compute(request: Request, document: Document, earlier: Iterable[Result] = ()) -> Task[Result]:
    """Run a request on a document. Each progress report may have a `Result` as its `partial`."""
    data, test, digest = document.data, None, ""
    yield from fingerprinting(data)
    if request.scores_test_set and test_sets.has_test(document):
        test = yield from test_sets.load(document)
        digest = yield from test_digest(test, data)
    for result in earlier:
        if result.test == digest and result.is_of(data) and request.reuses(result):
            return result
    empty = Result(request, None, data.identity, data.name, digest)

    def as_result(progress: Progress) -> Progress:
        so_far = None if progress.partial is None else replace(empty, value=progress.partial)
        return replace(progress, partial=so_far)

    return replace(empty, value=(yield from relay(request.run(document, test), as_result)))


def test_digest(test: Dataset, data: Dataset, features: str = "") -> Task[str]:
    """Compute `Result.test` for the test set of some training data."""
    return test_sets.digest(evaluation.matched(test, data), features)


def with_result(
    results: tuple[Result, ...], new: Result, instead_of: Result | None = None
) -> tuple[Result, ...]:
    """Add a result. Those that were asked for stay; an automatic one of its kind is dropped."""
    stay = (old for old in results if old.asked or old.request.kind != new.request.kind)
    return (*(old for old in stay if old is not instead_of), new)
