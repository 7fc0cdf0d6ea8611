"""A document's test set: reading it, scoring it, and counting how often that was done."""

import hashlib
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from lcgui.core import formats
from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.base.words import counted
from lcgui.core.comparing import comparison, rankings, worst_mistakes
from lcgui.core.comparing.rankings import Rankings
from lcgui.core.comparing.worst_mistakes import Mistake
from lcgui.core.data import copies, ranges, scores
from lcgui.core.data.dataset import Dataset, fingerprinting
from lcgui.core.document import Document, locking, rotation_matrix
from lcgui.core.document.locked import part
from lcgui.core.features import image
from lcgui.core.formats import bundled
from lcgui.core.formats.folders import visible
from lcgui.core.learning import evaluation, registry, settings_text
from lcgui.core.learning.evaluation import Evaluation
from lcgui.core.learning.run import Run, Status
from lcgui.core.learning.settings import Settings

T = TypeVar("T", bound=Any)

MOST_CURVES, _CURVE_POINTS = 10, 300
CROP_SCORES = (
    "These scores are of crops. The detector's average precision on whole photographs is usually "
    "much lower: see Detect's Score page, or lcgui detect."
)


@dataclass(frozen=True, eq=False)
class FinalScore:
    """The result of a final test, as plain values that a project can save."""

    settings: Settings
    trained: int
    """The number of training samples."""
    status: Status
    message: str
    evaluation: Evaluation
    test: str
    """The test set's name."""
    notes: tuple[str, ...] = ()
    earlier_looks: int = 0
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """The 95% interval of each score that has one."""
    areas: dict[str, float] = field(default_factory=dict)
    """AUC and average precision, where they are defined. They are computed from every threshold."""
    curves: Rankings = field(default_factory=dict)
    """The curves of the positive class, or of the largest classes. They are thinned for drawing."""
    mistakes: tuple[Mistake, ...] = ()
    """The most confident mistakes, the worst first."""
    features: str = ""
    """The title of the image feature. Empty unless the samples are pictures."""
    seen: bool = False
    """Whether models had been compared on the test rows before those were locked away."""
    warnings: tuple[str, ...] = ()
    """Sentences on the test samples, such as on values far outside the training range."""

    def __post_init__(self) -> None:
        named = [*self.curves, *(code for x in self.mistakes for code in (x.actual, x.predicted))]
        if not all(0 <= code < len(self.evaluation.class_names) for code in named):
            raise LcguiError("A final test is damaged: it names a class that it does not have.")

    @property
    def scores(self) -> dict[str, float]:
        """Each of `scores.ALL`. NaN is undefined."""
        return self.evaluation.scores | {x: self.areas.get(x, np.nan) for x in scores.RANKING}

    @property
    def title(self) -> str:
        return settings_text.title(self.settings) + f" on {self.features}" * bool(self.features)

    @property
    def caution(self) -> str:
        """Sentences on why the scores may be too optimistic, or ""."""
        earlier = f"This test set had been scored {counted(self.earlier_looks, 'time')} before. "
        seen = "Models were compared on these samples before they became the test set. "
        causes = earlier * bool(self.earlier_looks) + seen * self.seen
        return (
            causes and f"{causes}If that helped to choose the settings, these scores are too high."
        )

    @property
    def cautions(self) -> list[str]:
        """Every reason to doubt the scores."""
        return [*self.warnings, *filter(None, [self.caution])]

    @property
    def wrong(self) -> int:
        """The number of all mistakes."""
        return len(self.evaluation.actual) - int(self.evaluation.confusion.trace())

    def interval(self, score: str) -> str:
        """Format a score's interval, such as "0.910 to 0.942". Empty if it has none."""
        return " to ".join(map(scores.shown, self.intervals.get(score, ())))

    def table(self) -> tuple[list[str], list[list[Any]]]:
        """Return a header, and rows for the whole test set, its interval and each class."""
        scored = self.evaluation
        header = ["class", "samples", *(scores.TITLES[name] for name in scores.ALL)]
        rows = [[f"all ({scored.averaging})", len(scored.actual), *self.scores.values()]]
        for end, word in enumerate(("from", "to") if self.intervals else ()):
            ends = (self.intervals.get(name, (None, None))[end] for name in scores.ALL)
            rows.append([f"95% interval, {word}", None, *ends])
        for code in scored.shown_codes:
            own = (values[code] for values in scored.per_class.values())
            rows.append(
                [scored.class_names[code], scored.confusion[code].sum(), None, *own, None, None]
            )
        return header, rows


def digest(data: Dataset, features: str = "") -> Task[str]:
    """Hash the samples and class names, to tell later whether a test set has changed.

    Pictures are hashed as if they had the named image feature. Projects save this hash.
    """
    kind, count, shape = data.layout.kind, data.features, data.layout.image_shape
    if features and shape:
        kind, count = features, image.feature(features).count(shape)
    samples = yield from fingerprinting(data)
    return _hashed(repr((samples, kind, count, data.class_names)).encode())[:32]


def has_test(document: Document) -> bool:
    return bool(document.test or document.locked or bundled.has_test(document.data.bundled))


def wants_share(document: Document) -> bool:
    """Whether it has no test set, and could lock one away."""
    return locking.can_lock(document) and not has_test(document)


def can_test(document: Document) -> bool:
    """Whether it has a test set, or could lock one away."""
    return has_test(document) or locking.can_lock(document)


def load(document: Document) -> Task[Dataset]:
    """Read the test set as its file is now, renamed and rotated as the training data was."""
    data = document.data
    if document.test is not None:
        test = yield from formats.read(document.test, data.options, like=data.layout)
    elif (locked := document.locked) is not None:
        test = yield from locking.converted_to_match(part(locked.all_rows(), locked.key.rows), data)
        name = f"the test share of {test.name}"
        return _rotated(replace(test, name=name, path=None, places=locked.key.rows), document)
    elif bundled.has_test(data.bundled) and data.bundled is not None:
        test = yield from bundled.load_test(data.bundled, data.layout)
    else:
        raise LcguiError(
            "There is no test set. In the Data menu, choose one or lock away a test share."
        )
    return aligned(test, document)


def aligned(test: Dataset, document: Document) -> Dataset:
    """Rename the classes and rotate the points, as was done to the document's data."""
    return _rotated(_renamed(test, document), document)


def _renamed(test: Dataset, document: Document) -> Dataset:
    if document.labels is None:
        _check_names(test, document.data)
        return test
    now = document.data.classes
    before = [*document.labels[: len(now)], *now[len(document.labels) :]]
    by_before, by_now = (evaluation.codes_of(test.classes, classes) for classes in (before, now))
    if None in by_before and None not in by_now:  # it was written with the new names
        return test
    names = [
        label if code is None else now[code]
        for label, code in zip(test.classes, by_before, strict=True)
    ]
    return replace(test, classes=names)


def _check_names(test: Dataset, data: Dataset) -> None:
    """Refuse a test set that seems to have a class under its name from before a renaming.

    Projects of version 1 did not record the earlier name.
    """
    codes = evaluation.codes_of(test.classes, data.classes)
    absent = [code for code in np.flatnonzero(data.counts) if code not in codes]
    if data.path is None and data.bundled is None and None in codes and absent:
        theirs, ours = test.class_names[codes.index(None)], data.class_names[absent[0]]
        raise LcguiError(
            f"{test.name} has the class {theirs} and lacks {ours}. If they are the same, "
            f"rename {ours} to {theirs} first."
        )


def _rotated(test: Dataset, document: Document) -> Dataset:
    if test.features != 2 or (document.angle, *document.shift) == (0, 0, 0):
        return test
    complete = np.isfinite(test.X).all(1)[:, None]
    return replace(
        test,
        X=np.where(complete, test.X @ rotation_matrix(document.angle) + document.shift, test.X),
    )


def final_test(
    document: Document,
    test: Dataset | None = None,
    on_fit: Callable[[Run], object] = lambda _: None,
) -> Task[FinalScore]:
    """Refit the document's settings on all of its data, and score its test set.

    Give `test` if it has been loaded already. `on_fit` is called with the refitted run.
    """
    test = evaluation.matched(test or (yield from load(document)), document.data)
    run = yield from registry.refit(document.data, document.settings, document.positive, test)
    on_fit(run)
    result = yield from score(run, test)
    wrong = np.flatnonzero(result.evaluation.actual != result.evaluation.predicted)
    mistakes = yield from worst_mistakes.most_confident(run.model, test, wrong)
    notes = copies.left_out_notes(document.data, result.trained)
    if document.angle:
        notes.append("The test set was rotated along with the data.")
    if document.start is not None:
        notes.append("Training did not start from the weights that you set by hand.")
    trained = yield from ranges.of_features(run.problem.data, run.problem.train)
    warnings = yield from ranges.warnings(trained, test)
    warnings += (CROP_SCORES,) * bool(test.photographs)
    return replace(result, notes=tuple(notes), mistakes=mistakes, warnings=warnings)


def score(run: Run, test: Dataset) -> Task[FinalScore]:
    """Score a refitted model on a test set that has been `matched` to its data."""
    problem = run.problem
    area_intervals = rankings.AreaIntervals(test.codes, problem.positive)
    scored, ranked = yield from rankings.evaluate_ranked(
        run.model, test, None, problem.positive, area_intervals
    )
    areas = {x: y for x, y in rankings.areas(scored, ranked).items() if not np.isnan(y)}
    largest = sorted(ranked, key=lambda code: -ranked[code].hits[-1])[:MOST_CURVES]
    drawn = [code for code in sorted(largest) if problem.positive in (None, code)]
    return FinalScore(
        run.settings, len(problem.train), run.status, run.message, scored, test.name,
        intervals=(yield from comparison.intervals(scored))
        | area_intervals.around(areas, scored.design_effect),
        areas=areas,
        features=image.feature(test.layout.kind).title if test.images is not None else "",
        curves={code: ranked[code].coarse(_CURVE_POINTS) for code in drawn},
    )  # fmt: skip


def is_test_file(path: Path | None, document: Document) -> bool:
    """Whether a file is the document's test set, or holds its test share."""
    test = document.test or (document.locked.all_rows().path if document.locked else None)
    return path is not None and test is not None and files.same(path, test)


def look_key(document: Document) -> Task[str]:
    """Return the key under which looks at the test set are counted. It comes from the content.

    With no test set, it is the key of the fifth that the study sets aside.
    """
    if document.test is not None:
        return content_hash(document.test)
    if document.locked is not None:
        return document.locked.key.identity
    if bundled.has_test(document.data.bundled):
        return _hashed(f"bundled {document.data.bundled}".encode())
    samples = yield from fingerprinting(document.data)
    return _hashed(f"a fifth of {samples} by {document.settings.seed}".encode())


def content_hash(path: Path) -> str:
    """Hash a file's bytes, or the names and sizes in a folder.

    If neither can be read, hash its name.
    """
    with suppress(OSError):
        if path.is_file():
            return _file_hash(path, files.file_stamp(path))
        found = (file for file in path.rglob("*") if visible(file.name) and file.is_file())
        if inside := sorted(found, key=lambda file: file.parts):  # Windows would ignore the case
            listing = (f"{x.relative_to(path).as_posix()} {x.stat().st_size}" for x in inside)
            return _hashed(os.fsencode("\n".join(listing)))
    return _hashed(os.fsencode(path.name))


@lru_cache(maxsize=16)
def _file_hash(path: Path, _: files.FileStamp | None) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _hashed(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class TestCounter:
    """Counts how often each test set was scored on this computer, even if no project was saved.

    The window and the commands share the counts. `LCGUI_COUNTS` names another folder for them.
    """

    def __init__(self) -> None:
        self._folder = Path(os.environ.get("LCGUI_COUNTS") or files.state_folder() / "looks")

    def looks(self, document: Document, known: Mapping[str, int]) -> Task[int]:
        """Return the greater of this computer's count and the project's, which is in `known`."""
        return self._looks((yield from look_key(document)), known)

    def add_look(self, document: Document, known: dict[str, int], result: T) -> Task[T]:
        """Count a look at the test set, and return its result with `earlier_looks` set."""
        test = yield from look_key(document)
        earlier = self._looks(test, known)
        known[test] = earlier + 1
        with suppress(OSError, LcguiError):  # the project still has the count
            self._folder.mkdir(parents=True, exist_ok=True)
            with files.replacing(self._folder / test) as file:
                file.write(b"%d" % known[test])
        return replace(result, earlier_looks=earlier)

    def _looks(self, test: str, known: Mapping[str, int]) -> int:
        with suppress(OSError, ValueError):
            return max(int((self._folder / test).read_bytes()), known.get(test, 0))
        return known.get(test, 0)
