"""Opening a project. Nothing in the file is trusted."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from lcgui.core import bundled, formats, limits
from lcgui.core.comparing.kept import Kept
from lcgui.core.dataset import Dataset
from lcgui.core.document import Document
from lcgui.core.errors import LcguiError
from lcgui.core.presets import Recipe
from lcgui.core.project import schema
from lcgui.core.project.contents import Lesson, Project, Step
from lcgui.core.tasks import Progress, Task


class MovedDataError(LcguiError):
    """Data that the project links to is not where it was, or not what it was."""

    def __init__(self, message: str, sha256: str = "", differing: Path | None = None) -> None:
        super().__init__(message)
        self.sha256 = sha256
        self.differing = differing
        """The file that was found, if its samples are other ones."""


@dataclass(frozen=True)
class Relink:
    """The user's answer to a `MovedDataError`."""

    path: Path | None
    """None opens the project without that data, and without what rests on it."""
    may_differ: bool = False


def load(path: Path, relinks: Mapping[str, Relink] | None = None) -> Task[Project]:
    """`relinks` says, by their hash, where linked data sets are now."""
    yield Progress(0, 0, f"Opening {path.name}")
    file = _decode(path)
    reader = _Reader(file, path, relinks or {})
    kept, steps = [], []
    document = None if file.document is None else (yield from reader.document(file.document))
    for run in file.kept:
        if behind := (yield from reader.document(run.document)):
            kept.append(Kept(behind, run.result))
    for step in file.lesson.steps if file.lesson else ():
        if behind := (yield from reader.document(step.document)):
            steps.append(Step(behind, step.view, step.say, step.ask))
    lesson = Lesson(file.lesson.title, tuple(steps)) if file.lesson and steps else None
    view = file.view
    if document is None and lesson is not None:
        document, view = steps[0].document, steps[0].view
    elif document is None:
        if file.document is None:
            raise reader.damaged("it has no document")
        document, view = (
            Document.example(Recipe(), file.document.settings),
            replace(view, window=None),
        )
    return Project(document, view, tuple(kept), file.test_looks, lesson)


def _decode(path: Path) -> schema.File:
    try:
        with path.open("rb") as source:
            size = os.fstat(source.fileno()).st_size
            if size > schema.MOST_BYTES:
                raise LcguiError(f"{path.name} is larger than a project can be.")
            content = source.read(size).removeprefix(b"\xef\xbb\xbf")
        stamp = msgspec.json.decode(content, type=schema.Stamp)
        if stamp.format != schema.FORMAT or stamp.version < 1:
            raise LcguiError(f"{path.name} is not an lcgui project.")
        if stamp.version > schema.VERSION:
            raise LcguiError(
                f"{path.name} was saved by a newer lcgui, in format {stamp.version}. This one "
                f"reads up to format {schema.VERSION}: upgrade it to open the file."
            )
        return msgspec.json.decode(content, type=schema.File, dec_hook=schema.decode_array)
    except OSError as error:
        raise LcguiError(f"Cannot open {path}: {error.strerror or error}.") from error
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise LcguiError(f"{path.name} is damaged, or not an lcgui project: {error}.") from error


class _Reader:
    """Builds documents. Those that shared their data and split when saved share them again."""

    def __init__(self, file: schema.File, path: Path, relinks: Mapping[str, Relink]) -> None:
        self._file, self._path, self._relinks = file, path, relinks
        self._sets: dict[int, Dataset | None] = {}
        self._seeded: dict[object, Document] = {}
        self._moves: list[tuple[Path, Path]] = []

    def damaged(self, why: str) -> LcguiError:
        return LcguiError(f"{self._path.name} is damaged: {why}.")

    def document(self, record: schema.DocumentRecord) -> Task[Document | None]:
        base = yield from self._base(record)
        if base is None:
            return None
        ranks = base.ranks
        if record.ranks is not None:
            if record.ranks >= len(self._file.ranks):
                raise self.damaged("a document's split is missing")
            saved = self._file.ranks[record.ranks]
            if saved.shape == ranks.shape and np.isfinite(saved).all():
                ranks = saved
            elif base.data.path is None:  # a file that the user accepted may have other rows
                raise self.damaged("a split does not fit its data")
        if record.start is not None and not all(np.isfinite(part).all() for part in record.start):
            raise self.damaged("a weight is missing")
        return Document(
            base.data, ranks, record.share, record.settings, record.positive, record.held,
            record.start, record.example, record.angle, self._test(record.test),
        )  # fmt: skip

    def _base(self, record: schema.DocumentRecord) -> Task[Document | None]:
        """The data with its seeded split."""
        key = record.example if record.data is None else (record.data, record.settings.seed)
        if key in self._seeded:
            return self._seeded[key]
        if record.data is None and record.example is not None:
            self._seeded[key] = Document.example(record.example)
            return self._seeded[key]
        if record.data is None or record.data >= len(self._file.data):
            raise self.damaged("a document has no data")
        if record.data not in self._sets:
            self._sets[record.data] = yield from self._dataset(self._file.data[record.data])
        if (data := self._sets[record.data]) is None:
            return None
        self._seeded[key] = Document.of(data, record.settings)
        return self._seeded[key]

    def _dataset(
        self, source: schema.Held | schema.Linked | schema.Bundled
    ) -> Task[Dataset | None]:
        if isinstance(source, schema.Bundled):
            return (yield from bundled.load(source.key, source.options))
        if isinstance(source, schema.Held):
            return self._held(source)
        expected = self._place(source.path)
        relink = self._relinks.get(source.sha256, Relink(expected))
        name = Path(source.path).name
        if source.sha256 in self._relinks and relink.path is None:
            return None
        missing = f"{self._path.name} uses {name}, which is no longer at {source.path}."
        if relink.path is None or not os.access(relink.path, os.F_OK):
            raise MovedDataError(missing, source.sha256)
        try:
            data = yield from formats.read(relink.path, source.options)
        except LcguiError as error:
            raise MovedDataError(
                f"{self._path.name} uses {name}. {error}", source.sha256
            ) from error
        if not relink.may_differ and (yield from schema.fingerprint(data)) != source.sha256:
            message = f"{relink.path.name} has other samples than {self._path.name} was saved with."
            raise MovedDataError(message, source.sha256, relink.path)
        if expected is not None:
            self._moves += [(expected, relink.path), (expected.parent, relink.path.parent)]
        return data

    def _held(self, source: schema.Held) -> Dataset:
        X, codes, classes = source.X, source.codes, source.classes
        if X.ndim != 2 or not X.shape[1] or codes.shape != (len(X),) or codes.dtype.kind != "i":
            raise self.damaged("its samples and their classes do not match")
        limits.check_size(self._path.name, len(X), X.shape[1], len(classes))
        if not classes or ((codes < 0) | (codes >= len(classes))).any():
            raise self.damaged("a sample has no class")
        data = Dataset(
            X.astype(np.float64) if X.dtype.kind == "i" else X, codes.astype(np.int32), classes,
            source.name, source.layout, notes=source.notes, options=source.options,
            path=self._place(source.path) if source.path else None,
        )  # fmt: skip
        kind = source.layout.kind
        flat = kind in ("table", "study") or (kind == "drawn" and data.features == 2)
        if (
            not flat
            or len(data.feature_names) != data.features
            or not (len(X) or data.features == 2)
        ):
            raise self.damaged("its columns do not match its samples")
        return data

    def _test(self, saved: str | None) -> Path | None:
        """A test set is taken to have moved along with its data."""
        path = self._place(saved) if saved else None
        for old, new in self._moves:
            if path is not None and path.is_relative_to(old):
                return new / path.relative_to(old)
        return path

    def _place(self, saved: str) -> Path | None:
        """None for a network path: merely looking at one would contact its server."""
        if saved.replace("\\", "/").startswith("//") or "\0" in saved:
            return None
        return Path(os.path.normpath(self._path.resolve().parent / saved))
