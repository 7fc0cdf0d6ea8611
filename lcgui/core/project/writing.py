"""Saving a project."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.comparing import test_sets
from lcgui.core.data.dataset import Dataset, fingerprinting
from lcgui.core.document import Document
from lcgui.core.project import schema
from lcgui.core.project.contents import Project, Step, Stored, is_linked
from lcgui.core.project.links import saved_path
from lcgui.core.project.report_draft import Addition, ReportDraft, heading_of
from lcgui.core.results.declaration import Result


class ChangedOnDiskError(LcguiError):
    """Something else has written the file since this window read or wrote it."""


def save(
    project: Project,
    path: Path,
    expected: files.FileStamp | None = None,
    unsaved: Sequence[str] = (),
) -> Task[Stored]:
    """Write the project. If that fails at any point, the previous file stays whole.

    With `expected`, the file is replaced only if it still has that size and time. `unsaved`
    describes the work in a recovery copy.
    """
    file = yield from _Writer(project, path.resolve().parent).file()
    file.unsaved = list(unsaved)
    yield Progress(0, 0, f"Saving {path.name}")
    content = msgspec.json.encode(file, enc_hook=schema.encode_array)
    if len(content) > schema.MOST_BYTES:
        raise LcguiError(
            f"The project would take {len(content):,} bytes, and the most is "
            f"{schema.MOST_BYTES:,}. Remove some kept runs."
        )
    with files.replacing(path) as out:
        out.write(content)
        if expected is not None and files.file_stamp(path) not in (expected, None):
            raise ChangedOnDiskError(f"{path.name} has been changed by another window or program.")
    return Stored(project, path, files.file_stamp(path))


class _Writer:
    """Builds a project's file. Data sets and splits that documents share are written once."""

    def __init__(self, project: Project, folder: Path) -> None:
        self._project, self._folder = project, folder
        self._locks = list(dict.fromkeys(x.locked for x in project.documents if x.locked))
        wholes = (locked.all_rows() for locked in self._locks)
        datasets = [document.data for document in project.documents]
        added = [data.added for data in datasets if data.added]
        self._datasets = list(dict.fromkeys([*(each.base for each in added), *datasets, *wholes]))
        crops = dict.fromkeys(crop for each in added for crop in each.crops)
        self._crops = {crop: index for index, crop in enumerate(crops)}
        self._ranks = {id(document.ranks): document.ranks for document in project.documents}

    def file(self) -> Task[schema.File]:
        project, changes = self._project, self._project.changes
        file = schema.File(schema.FORMAT, schema.VERSION, step=project.place, name=project.name)
        if not project.is_handout:
            file.view = project.view
        if (project.place or 0) in changes:
            file.document = self._document(project.document)
        if project.lesson:
            steps = list(map(self._step, project.lesson.steps))
            file.lesson = schema.LessonRecord(project.lesson.title, steps)
        changed = changes.keys() | project.scrubbed
        file.changes = {at: self._step(x) for at, x in project.others.items() if at in changed}
        file.kept = [
            schema.KeptRecord(self._document(x.document), x.result, x.outdated, x.name)
            for x in project.kept
        ]
        file.results = list(map(self._result, project.results))
        file.report = None if project.report == ReportDraft() else self._report(project.report)
        file.unseen, file.student = dict(project.unseen), project.student
        file.looks, file.answers = dict(project.looks), dict(project.answers)
        file.album, file.photograph = self._path(project.album), project.photograph
        file.aside = list(map(self._document, project.aside))
        file.ranks = list(self._ranks.values())
        file.locks = [
            schema.LockRecord(self._datasets.index(x.all_rows()), x.key) for x in self._locks
        ]
        file.crops = list(self._crops)
        for data in self._datasets:
            file.data.append((yield from self._source(data)))
        return file

    def _document(self, document: Document) -> schema.DocumentRecord:
        earlier = document.before_learning
        return schema.DocumentRecord(
            settings=document.settings,
            data=self._datasets.index(document.data),
            ranks=list(self._ranks).index(id(document.ranks)),
            share=document.share,
            example=document.recipe,
            positive=document.positive,
            held=document.held,
            start=document.start,
            angle=document.angle,
            test=self._path(document.test),
            test_sha256=test_sets.content_hash(document.test) if document.test else None,
            held_weights=document.held_weights,
            shift=document.shift if document.angle or any(document.shift) else None,
            labels=document.labels,
            origin=None if document.data.path else self._path(document.origin.path),
            search=document.search,
            lock=self._locks.index(document.locked) if document.locked else None,
            before_learning=self._document(earlier) if earlier else None,
        )

    def _step(self, step: Step) -> schema.StepRecord:
        return schema.StepRecord(
            self._document(step.document), step.say, step.ask, step.view, step.question
        )

    def _result(self, result: Result) -> schema.ResultRecord:
        fields = vars(result) | {"source": self._path(result.source)}
        return schema.RESULT_RECORDS[type(result.request)](**fields)

    def _report(self, draft: ReportDraft) -> schema.ReportRecord:
        results, sections = self._project.results, []
        for section in draft.sections:
            subject: str | int | Addition
            if not isinstance(section.subject, Result):
                subject = section.subject
            elif section.subject in results:
                subject = results.index(section.subject)
            elif section.has_words:  # they outlast their result
                subject = Addition(heading_of(section.subject))
            else:
                continue
            sections.append(
                schema.SectionRecord(subject, section.heading, section.text, section.shown)
            )
        return schema.ReportRecord(draft.title, draft.author, tuple(sections))

    def _source(self, data: Dataset) -> Task[schema.DataRecord]:
        if added := data.added:
            return schema.Extended(
                self._datasets.index(added.base), data.layout.kind,
                [self._crops[crop] for crop in added.crops], sorted(added.photographs),
                added.placing, added.mined, data.layout.weights,
            )  # fmt: skip
        for index, locked in enumerate(self._locks):
            if locked.describes(data):
                features = None if data is locked.rest else data.layout.kind
                return schema.Rest(index, features, data.layout.weights)
        if data.bundled is not None:
            return schema.Bundled(data.bundled, data.options, data.layout.weights)
        path = self._path(data.path)
        if path is not None and is_linked(data):
            sha256 = yield from fingerprinting(data)
            label, weights = data.layout.label, data.layout.weights
            return schema.Linked(path, sha256, data.options, label, weights, data.derived_from)
        return schema.Held(
            data.name, data.layout, data.classes, data.X, data.codes, data.notes, path,
            data.options, data.derived_from, data.groups, data.ids and data.ids.as_list(),
            tuple(column.as_list() for column in data.texts),
        )  # fmt: skip

    def _path(self, path: Path | None) -> schema.SavedPath | None:
        return None if path is None else saved_path(path, self._folder)
