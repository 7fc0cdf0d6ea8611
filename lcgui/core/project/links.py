"""The files that a project links to: how their paths are saved, and how they are found again."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from lcgui.core import formats
from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.base.words import escape_undecodable
from lcgui.core.comparing import test_sets
from lcgui.core.data.dataset import Dataset, fingerprinting, with_original
from lcgui.core.features import image
from lcgui.core.features.weights import MissingWeightsError
from lcgui.core.project.schema import Linked, SavedPath

_LIKELY_LABELS = 8


class MovedDataError(LcguiError):
    """Data that the project links to has moved or changed."""

    def __init__(self, message: str, sha256: str = "", differing: Path | None = None) -> None:
        super().__init__(message)
        self.sha256 = sha256
        self.differing = differing
        """The file that was found, if it holds different samples."""


@dataclass(frozen=True)
class Relink:
    """The user's answer to a `MovedDataError`."""

    path: Path | None
    """Where the data is now. None opens the project without it, and without what depends on it."""
    may_differ: bool = False


def saved_path(path: Path, folder: Path) -> SavedPath:
    """Write a path relative to a resolved folder, if both are on the same drive."""
    real = path.resolve()
    same_drive = real.drive.lower() == folder.drive.lower()
    text = (Path(os.path.relpath(real, folder)) if same_drive else files.resolved(path)).as_posix()
    return text if escape_undecodable(text) == text else list(os.fsencode(text))


class Links:
    """Finds the files that one project links to."""

    def __init__(self, project: Path, relinks: Mapping[str, Relink]) -> None:
        self._folder, self._relinks = files.resolved(project).parent, relinks
        self.changed: set[Dataset] = set()
        """The data sets that changed after the project was saved, and that the user accepted."""
        self._moves: list[tuple[Path, Path]] = []

    def place(self, saved: SavedPath | None) -> Path | None:
        """Turn a saved path into a full one.

        A network path gives None, since even checking that it exists would contact its server.
        """
        text = _text(saved or "")
        if not text or text.replace("\\", "/").startswith("//") or "\0" in text:
            return None
        return Path(os.path.normpath(self._folder / text))

    def read_data(self, link: Linked) -> Task[Dataset | None]:
        """Read linked data from where it was, or find it beside the project by name and hash."""
        expected, relink = self.place(link.path), self._relinks.get(link.sha256)
        saved = escape_undecodable(_text(link.path))
        name = PurePosixPath(saved).name
        if relink is not None and relink.path is None:
            return None
        if link.weights:
            image.feature(link.options.features).check_ready(link.weights)
        failures = []
        for path in [relink.path] if relink and relink.path else self._candidates(link.path):
            try:
                data = yield from _read(path, link)
            except MissingWeightsError:
                raise
            except LcguiError as error:
                failures.append(MovedDataError(f"The project uses {name}. {error}", link.sha256))
                continue
            same = (yield from fingerprinting(data)) == link.sha256
            if same or (relink and relink.may_differ):
                original = link.derived_from or link.sha256
                data = yield from with_original(data, original)
                self.changed |= set() if same else {data}
                if expected is not None:
                    self._moves += [(expected, path), (expected.parent, path.parent)]
                return data
            message = f"{path.name} has changed since the project was saved."
            failures.append(MovedDataError(message, link.sha256, path))
        if expected:
            where = f"is no longer in {escape_undecodable(str(expected.parent))}"
        else:
            where = f"is at {saved}. lcgui reads it only if you choose it"
        missing = f"The project uses {name}, which {where}."
        raise failures[0] if failures else MovedDataError(missing, link.sha256)

    def find_file(self, saved: SavedPath | None, sha256: str | None) -> Path | None:
        """Find a linked file, such as a test set.

        It is assumed to have moved along with its data. If it is not there, it is sought by its
        hash.
        """
        path = self.place(saved)
        if saved is None or path is None:
            return None
        moved = (
            new / path.relative_to(old) for old, new in self._moves if path.is_relative_to(old)
        )
        path = next(moved, path)
        if sha256 is None or os.access(path, os.F_OK):
            return path
        found = (near for near in self._candidates(saved) if test_sets.content_hash(near) == sha256)
        return next(found, path)

    def _candidates(self, saved: SavedPath) -> Iterator[Path]:
        """Yield the existing paths at which a file may be.

        They are: where it was, each ending of its path within the project's folder, and its name in
        each subfolder.
        """
        parts = [part for part in PurePosixPath(_text(saved)).parts if part.strip("./")]
        paths = [self.place(saved)]
        paths += [self.place("/".join(parts[start:])) for start in range(len(parts))]
        with suppress(OSError):
            folders = sorted(self._folder.iterdir()) if parts and paths[-1] else []
            paths += [folder / parts[-1] for folder in folders]
        return (path for path in dict.fromkeys(paths) if path and os.access(path, os.F_OK))


def _read(path: Path, link: Linked) -> Task[Dataset]:
    """Read data with the label that the project was saved with, whatever would be chosen today."""
    outcome: Dataset | LcguiError
    try:
        outcome = yield from formats.read(path, link.options)
        if link.label is not None and outcome.layout.label == link.label:
            return outcome
    except LcguiError as error:
        outcome = error
    if link.label is not None:
        return (yield from formats.read(path, replace(link.options, label=link.label)))
    fits = isinstance(outcome, Dataset) and (yield from fingerprinting(outcome)) == link.sha256
    pictures = isinstance(outcome, Dataset) and outcome.images is not None
    if not (fits or pictures) and link.options.label is None:
        outcome = (yield from _find_label_by_hash(path, link)) or outcome
    if isinstance(outcome, LcguiError):
        raise outcome
    return outcome


def _find_label_by_hash(path: Path, link: Linked) -> Task[Dataset | None]:
    """Find the label column that gives the saved samples, and return the table read with it.

    The likeliest columns are tried, and then the first and the last.
    """
    labels: list[str] = []
    with suppress(LcguiError):
        preview = yield from formats.preview(path, link.options)
        possible = [x.name for x in preview.columns if x.could_be_label or x.role == "feature"]
        labels = [*preview.ranked[:_LIKELY_LABELS], *possible[:1], *possible[-1:]]
    for label in dict.fromkeys(labels):
        with suppress(LcguiError):
            data = yield from formats.read(path, replace(link.options, label=label))
            if (yield from fingerprinting(data)) == link.sha256:
                return data
    return None


def _text(saved: SavedPath) -> str:
    return saved if isinstance(saved, str) else os.fsdecode(bytes(saved))
