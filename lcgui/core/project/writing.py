"""Saving a project."""

import os
from pathlib import Path

import msgspec

from lcgui.core.dataset import Dataset
from lcgui.core.document import Document
from lcgui.core.errors import LcguiError
from lcgui.core.files import replacing
from lcgui.core.project import schema
from lcgui.core.project.contents import Project
from lcgui.core.tasks import Progress, Task

MOST_HELD_VALUES = 300_000
"""A table up to this size goes into the project, which then needs no other file."""


def save(project: Project, path: Path) -> Task[Path]:
    """Write the project. If that fails at any point, the previous file stays whole."""
    folder = path.resolve().parent
    steps = project.lesson.steps if project.lesson else ()
    documents = [project.document, *(run.document for run in project.kept)]
    documents += [step.document for step in steps]
    sets = list(dict.fromkeys(document.data for document in documents))
    ranks = {id(document.ranks): document.ranks for document in documents}

    def record(document: Document) -> schema.DocumentRecord:
        return schema.DocumentRecord(
            settings=document.settings,
            data=sets.index(document.data),
            ranks=list(ranks).index(id(document.ranks)),
            share=document.share,
            example=document.recipe,
            positive=document.positive,
            held=document.held,
            start=document.start,
            angle=document.angle,
            test=_relative(document.test, folder) if document.test else None,
        )

    file = schema.File(
        schema.FORMAT, schema.VERSION, record(project.document), project.view, project.test_looks
    )
    file.kept = [schema.KeptRecord(record(run.document), run.result) for run in project.kept]
    file.ranks = list(ranks.values())
    for data in sets:
        file.data.append((yield from _source(data, folder)))
    if project.lesson:
        records = [schema.StepRecord(record(s.document), s.say, s.ask, s.view) for s in steps]
        file.lesson = schema.LessonRecord(project.lesson.title, records)
    yield Progress(0, 0, f"Saving {path.name}")
    content = msgspec.json.encode(file, enc_hook=schema.encode_array)
    if len(content) > schema.MOST_BYTES:
        raise LcguiError(
            f"The project would take {len(content):,} bytes, and the most is "
            f"{schema.MOST_BYTES:,}. Remove some kept runs."
        )
    with replacing(path) as out:
        out.write(content)
    return path


def _source(data: Dataset, folder: Path) -> Task[schema.Held | schema.Linked | schema.Bundled]:
    if data.bundled is not None:
        return schema.Bundled(data.bundled, data.options)
    path = _relative(data.path, folder) if data.path else None
    if path is not None and (data.images is not None or data.X.size > MOST_HELD_VALUES):
        return schema.Linked(path, (yield from schema.fingerprint(data)), data.options)
    return schema.Held(
        data.name, data.layout, data.classes, data.X, data.codes, data.notes, path, data.options
    )


def _relative(path: Path, folder: Path) -> str:
    path = path.resolve()
    same_drive = path.drive == folder.drive
    return (Path(os.path.relpath(path, folder)) if same_drive else path).as_posix()
