"""Opening a project. Nothing in the file is trusted."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from lcgui.core.base import files, limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.comparing import test_sets
from lcgui.core.comparing.kept import KeptRun
from lcgui.core.data.dataset import Dataset, fingerprinting
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document, Origin, rotation_matrix
from lcgui.core.document.choices import Choices
from lcgui.core.document.locked import Locked
from lcgui.core.features import image
from lcgui.core.formats import bundled
from lcgui.core.project import migration, migration_2, schema
from lcgui.core.project.contents import Lesson, Project, Step, Stored
from lcgui.core.project.links import Links, Relink
from lcgui.core.project.report_draft import ReportDraft, Section
from lcgui.core.results.declaration import Result

KnownData = dict[bytes, Dataset | None]
"""The bundled and linked data sets that were read so far, so that many files can share them."""


def load(path: Path, relinks: Mapping[str, Relink] | None = None) -> Task[Stored]:
    """Read a project. `relinks` says where linked data sets are now, by their hash."""
    yield Progress(0, 0, f"Opening {path.name}")
    stamp = files.file_stamp(path)
    project = yield from parse(_content(path), path, relinks or {}, None)
    files.remove_abandoned_temporaries(path.parent)
    return Stored(project, path, stamp)


def parse(
    content: bytes, path: Path, relinks: Mapping[str, Relink], known: KnownData | None
) -> Task[Project]:
    """Read a project from the bytes of the file at `path`."""
    with _decoding(content, path) as (text, header):
        file, old = migration.decode(text, header.version)
    return (yield from _Reader(file, path, relinks, known).project(old))


def unsaved_in(copy: Path) -> list[str]:
    """Describe the work that a recovery copy holds."""
    with _decoding(_content(copy), copy) as (_, header):
        return header.unsaved


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as source:
            size = os.fstat(source.fileno()).st_size
            if size > schema.MOST_BYTES:
                raise LcguiError(f"{path.name} is larger than a project can be.")
            return source.read(size)
    except OSError as error:
        raise LcguiError(f"Cannot open {path}: {error.strerror or error}.") from error


@contextmanager
def _decoding(content: bytes, path: Path) -> Iterator[tuple[bytes, schema.FileHeader]]:
    try:
        content = content.removeprefix(b"\xef\xbb\xbf")
        header = msgspec.json.decode(content, type=schema.FileHeader)
        if header.format != schema.FORMAT or header.version < 1:
            raise LcguiError(f"{path.name} is not an lcgui project.")
        if header.version > schema.VERSION:
            raise LcguiError(
                f"{path.name} was saved by a newer lcgui, in format {header.version}. This one "
                f"reads up to format {schema.VERSION}: upgrade it to open the file."
            )
        yield content, header
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        cause = "is damaged, or not an lcgui project"
        if str(error).endswith("settings`"):
            cause = "has a model or a setting that this lcgui lacks, or is damaged"
        raise LcguiError(f"{path.name} {cause}: {error}.") from error


class _Reader:
    """Builds a project from its file.

    Documents that shared their data and split when saved share them again. If the user chose to go
    without some data, its documents are None and are left out.
    """

    def __init__(
        self, file: schema.File, path: Path, relinks: Mapping[str, Relink], known: KnownData | None
    ) -> None:
        self._file, self._path, self._links = file, path, Links(path, relinks)
        self._known = known
        self._datasets: dict[int, Dataset | None] = {}
        self._locks: dict[int, Locked] = {}
        self._seeded: dict[object, Document] = {}

    def project(self, old: migration_2.OldResults | None) -> Task[Project]:
        file, kept, aside = self._file, [], []
        document = None if file.document is None else (yield from self.document(file.document))
        for run in file.kept:
            if run_document := (yield from self.document(run.document)):
                outdated = run.outdated or run_document.data in self._links.changed
                kept.append(KeptRun(run_document, run.result, outdated, run.name))
        for record in file.aside:
            if earlier := (yield from self.document(record)):
                aside.append(earlier)
        steps = yield from self._steps(dict(enumerate(file.lesson.steps if file.lesson else ())))
        changes = yield from self._steps(file.changes)
        places = {saved: place for place, saved in enumerate(steps)}
        view, lesson, place = file.view, None, None
        if file.lesson and steps:
            lesson = Lesson(file.lesson.title, tuple(steps.values()))
            if file.step is not None or document is not None:
                place = places.get(file.step or 0, 0)
            if file.step is not None and file.step not in places:  # the open step is left out
                document = None
            if document is None:
                step = changes.get(list(steps)[place or 0]) or lesson.steps[place or 0]
                as_left = file.document is None and file.step in places
                document, view = step.document, view if as_left else step.view
        elif document is None:
            if file.document is None and file.lesson is None:
                raise self.damaged("it has no document")
            document, view = Document.example(Recipe()), replace(view, window=None)
        looks = dict(file.looks)
        if count := looks.pop(migration.OPEN_TEST_SET, 0):
            looks[(yield from test_sets.look_key(document))] = count
        others = {
            places[at]: step for at, step in changes.items() if places.get(at, place) != place
        }
        unseen = (rows for rows in file.unseen.values() if rows is not None)
        if any(rows.ndim != 1 or rows.dtype.kind != "i" for rows in unseen):
            raise self.damaged("its record of unseen rows is not a list of rows")
        project = Project(
            document, view, tuple(kept), (), looks, lesson, place, others, tuple(aside), file.name,
            file.answers, self._links.find_file(file.album, None), file.photograph,
            student=file.student,
        )  # fmt: skip
        choices, records = Choices(file.unseen), file.results
        if old is not None:
            unchanged = {at: x for at, x in self._datasets.items() if x not in self._links.changed}
            records = yield from old.upgrade(project, unchanged, choices)
        for data in self._links.changed:
            choices.rows_moved(data.original)
        results = tuple(map(self._result, records))
        report = self._report(file.report or schema.ReportRecord(), results)
        return replace(project, results=results, unseen=choices.unseen, report=report)

    def _report(self, record: schema.ReportRecord, results: tuple[Result, ...]) -> ReportDraft:
        sections = []
        for each in record.sections:
            if isinstance(each.subject, int) and each.subject >= len(results):
                raise self.damaged("a result of its report is missing")
            subject = results[each.subject] if isinstance(each.subject, int) else each.subject
            sections.append(Section(subject, each.heading, each.text, each.shown))
        if len({section.subject for section in sections}) < len(sections):
            raise self.damaged("its report has a section twice")
        return ReportDraft(record.title, record.author, tuple(sections))

    def _steps(self, records: Mapping[int, schema.StepRecord]) -> Task[dict[int, Step]]:
        steps = {}
        for place, step in records.items():
            if document := (yield from self.document(step.document)):
                steps[place] = Step(document, step.view, step.say, step.ask, step.question)
        return steps

    def _result(self, record: schema.ResultRecord) -> Result:
        source = self._links.find_file(record.source, getattr(record.value, "sha256", None))
        return Result(
            record.request,
            record.value,
            record.data,
            record.data_name,
            record.test,
            record.asked,
            source,
        )

    def damaged(self, why: str) -> LcguiError:
        return LcguiError(f"{self._path.name} is damaged: {why}.")

    def document(self, record: schema.DocumentRecord) -> Task[Document | None]:
        base = yield from self._base(record)
        locked = None if record.lock is None else (yield from self._lock(record.lock))
        if base is None or (record.lock is not None and locked is None):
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
        weights = (*(record.start or ()), *(record.held_weights or ()))
        if not all(np.isfinite(part).all() for part in weights):
            raise self.damaged("a weight is missing")
        earlier = record.before_learning
        if earlier is not None and earlier.before_learning is not None:
            raise self.damaged("a document has more than one earlier state")
        document = Document(
            base.data, ranks, record.share, record.settings, record.positive, record.held,
            record.start, record.example, record.angle,
            self._links.find_file(record.test, record.test_sha256), record.held_weights,
            record.shift or _shift(base, record.angle), record.labels,
            Origin(base.data.path or self._links.place(record.origin)), locked, record.search,
            (yield from self.document(earlier)) if earlier else None,
        )  # fmt: skip
        return migration.with_old_defaults(document, self._file.version)

    def _base(self, record: schema.DocumentRecord) -> Task[Document | None]:
        """Return a document with only the record's data and its seeded split."""
        key = record.example if record.data is None else (record.data, record.settings.seed)
        if key in self._seeded:
            return self._seeded[key]
        if record.data is None and record.example is not None:
            self._seeded[key] = Document.example(record.example)
            return self._seeded[key]
        if record.data is None or record.data >= len(self._file.data):
            raise self.damaged("a document has no data")
        if (data := (yield from self._dataset_at(record.data))) is None:
            return None
        self._seeded[key] = Document.of(data, record.settings)
        return self._seeded[key]

    def _dataset_at(self, index: int) -> Task[Dataset | None]:
        if index not in self._datasets:
            data = self._datasets[index] = yield from self._read_dataset(self._file.data[index])
            if data is not None:
                yield from fingerprinting(data)
        return self._datasets[index]

    def _lock(self, index: int) -> Task[Locked | None]:
        if index in self._locks:
            return self._locks[index]
        locks, sources = self._file.locks, self._file.data
        if (
            index >= len(locks)
            or locks[index].data >= len(sources)
            or isinstance(sources[locks[index].data], schema.Rest | schema.Extended)
        ):
            raise self.damaged("a test share has no data")
        whole, key = (yield from self._dataset_at(locks[index].data)), locks[index].key
        if whole is None:
            return None
        changed = whole in self._links.changed
        self._locks[index] = (
            Locked.drawn(whole, key.share, key.seed) if changed else Locked(whole, key)
        )
        return self._locks[index]

    def _rest(self, source: schema.Rest) -> Task[Dataset | None]:
        if (locked := (yield from self._lock(source.lock))) is None:
            return None
        data = locked.rest
        if source.features is not None:
            from lcgui.core.features import pictures

            image.feature(source.features).check_ready(source.weights)
            data = yield from pictures.with_features(data, source.features)
        if locked.all_rows() in self._links.changed:
            self._links.changed.add(data)
        return data

    def _extended(self, source: schema.Extended) -> Task[Dataset | None]:
        from lcgui.core.detection import crops, saving
        from lcgui.core.features import pictures

        sources, saved = self._file.data, self._file.crops
        if (
            source.base >= len(sources)
            or isinstance(sources[source.base], schema.Extended)
            or any(index >= len(saved) for index in source.crops)
        ):
            raise self.damaged("added crops, or their data, are missing")
        if (base := (yield from self._dataset_at(source.base))) is None:
            return None
        added = [saved[index] for index in source.crops]
        if not all(0 <= crop.code < len(base.classes) for crop in added):
            raise self.damaged("an added crop has no class")
        image.feature(source.features).check_ready(source.weights)
        data = yield from pictures.with_features(base, source.features)
        placing = saving.checked_placing(source.placing, pictures.wanted_shape(data.layout))
        photographs = frozenset(source.photographs)
        data = yield from crops.extended(data, added, photographs, placing, source.mined)
        if base in self._links.changed:
            self._links.changed.add(data)
        return data

    def _read_dataset(self, source: schema.DataRecord) -> Task[Dataset | None]:
        if isinstance(source, schema.Extended):
            return (yield from self._extended(source))
        if isinstance(source, schema.Rest):
            return (yield from self._rest(source))
        if isinstance(source, schema.Held):
            return self._held(source)
        if self._known is None:
            return (yield from self._read_outside(source))
        # Copies of one lesson may each have their own path to the same data.
        linked = isinstance(source, schema.Linked)
        key = msgspec.json.encode(msgspec.structs.replace(source, path="") if linked else source)
        if key not in self._known:
            self._known[key] = yield from self._read_outside(source)
        return self._known[key]

    def _read_outside(self, source: schema.Bundled | schema.Linked) -> Task[Dataset | None]:
        if isinstance(source, schema.Linked):
            return (yield from self._links.read_data(source))
        image.feature(source.options.features).check_ready(source.weights)
        return (yield from bundled.load(source.key, source.options))

    def _held(self, source: schema.Held) -> Dataset:
        X, codes, classes = source.X, source.codes, source.classes
        if X.ndim != 2 or not X.shape[1] or codes.shape != (len(X),) or codes.dtype.kind != "i":
            raise self.damaged("its samples and their classes do not match")
        limits.check_size(self._path.name, len(X), X.shape[1], len(classes))
        if not classes or ((codes < 0) | (codes >= len(classes))).any():
            raise self.damaged("a sample has no class")
        if source.groups is not None and not source.groups.fits(len(X)):
            raise self.damaged("its groups do not match its samples")
        data = Dataset(
            X.astype(np.float64) if X.dtype.kind == "i" else X, codes.astype(np.int32), classes,
            source.name, source.layout, notes=source.notes, options=source.options,
            path=self._links.place(source.path), derived_from=source.derived_from,
            groups=source.groups, ids=source.ids, texts=source.texts,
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


def _shift(document: Document, angle: float) -> tuple[float, float]:
    """Compute the shift of points that were rotated about the mean that they have now."""
    X = document.data.X
    if not (angle and document.planar and len(complete := X[np.isfinite(X).all(1)])):
        return 0.0, 0.0
    centre = complete.mean(0, dtype=np.float64)
    x, y = (centre - centre @ rotation_matrix(angle)).tolist()
    return x, y
