"""Upgrades projects in earlier versions of the format to the present one."""

from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from lcgui.core.base.errors import LcguiError
from lcgui.core.comparing import rankings
from lcgui.core.comparing.kept import RunRecord
from lcgui.core.document import Document
from lcgui.core.document.view import View
from lcgui.core.learning.evaluation import Evaluation
from lcgui.core.learning.registry import learner
from lcgui.core.learning.run import Status
from lcgui.core.learning.settings import Settings
from lcgui.core.project import captions, migration_2, schema
from lcgui.core.project.migration_2 import OldResults

OPEN_TEST_SET = ""
"""The key in `looks` for the open document's test set. Version 1 counted no other."""

READING_1: dict[str, Any] = {
    "dates": "text",
    "na": "missing",
    "split": "none",
    "multiline": True,
    "folders": "classes",
    "depth": "16",
    "as_stored": True,
    "declared": "guess",
    "negatives": "text",
}
"""The `ReadOptions` that version 1 lacked, each set to read a file as version 1 did."""
READING_2: dict[str, Any] = {"group": "none", "time": "none", "boxes": "ignore", "rules": "old"}
"""The same for version 2. So its projects keep their features, folds and final tests."""


class _Evaluation1(Struct):
    actual: np.ndarray
    predicted: np.ndarray
    support: np.ndarray
    known: np.ndarray
    class_names: list[str]
    positive: int | None
    seconds: float


class _Result1(Struct):
    settings: Settings
    steps: np.ndarray
    curves: dict[str, np.ndarray]
    status: Status
    message: str
    seconds: float
    evaluation: _Evaluation1
    held_out: bool


class _Kept1(Struct):
    document: schema.DocumentRecord
    result: _Result1


class _File1(Struct):
    document: schema.DocumentRecord | None = None
    view: View = View()
    test_looks: schema.Index = 0
    lesson: schema.LessonRecord | None = None
    kept: list[_Kept1] = []
    data: list[schema.DataRecord] = []
    ranks: list[np.ndarray] = []


def decode(content: bytes, version: int) -> tuple[schema.File, OldResults | None]:
    """Return the file in the present shape and, for an older one, its results as they were."""
    decoding = partial(msgspec.json.decode, content, dec_hook=schema.decode_array)
    if version == schema.VERSION:
        return decoding(type=schema.File), None
    if version == 1:
        file, old = _from_1(decoding(type=_File1)), OldResults()
    else:
        file, old = migration_2.decode(content)
    _set_reading(file, READING_2)
    migration_2.link_edits(file)
    return file, old


def _set_reading(file: schema.File, options: dict[str, Any]) -> None:
    for source in file.data:
        drawn = isinstance(source, schema.Held) and source.layout.kind == "drawn"
        if not (drawn or isinstance(source, schema.Bundled | schema.Rest | schema.Extended)):
            source.options = replace(source.options, **options)


def with_old_defaults(document: Document, version: int) -> Document:
    """Make explicit what version 1 left to defaults that have since changed."""
    if version > 1:
        return document
    present = document.data.counts.nonzero()[0].tolist()
    if document.positive not in present and document.positive_class not in (None, *present[-1:]):
        document = replace(document, positive=present[-1])

    def with_old_scaling(settings: Settings) -> Settings:
        """Standardise as version 1 did: always, except for kNN on two features or one."""
        data = document.data
        if settings.standardize is not None:
            return settings
        if settings.model == "knn":
            few = data.layout.kind == "table" and data.features <= 2
            return replace(settings, standardize=False) if few else settings
        still_standardizes = learner(settings.model).standardizes(data, settings)
        return settings if still_standardizes else replace(settings, standardize=True)

    held = document.held and with_old_scaling(document.held)
    return replace(document, settings=with_old_scaling(document.settings), held=held)


def _from_1(old: _File1) -> schema.File:
    file = schema.File(schema.FORMAT, 1, document=old.document, view=old.view)
    file.lesson, file.data, file.ranks = old.lesson, old.data, old.ranks
    _set_reading(file, READING_1)
    file.kept = [schema.KeptRecord(run.document, _result(run.result)) for run in old.kept]
    file.looks = {OPEN_TEST_SET: old.test_looks} if old.test_looks else {}
    for step in old.lesson.steps if old.lesson else ():  # captions were plain text
        step.say, step.ask = captions.escaped(step.say), captions.escaped(step.ask)
    if old.lesson and old.document:
        # Version 1 did not record the open step, and a handout repeated its first step.
        steps = [step.document for step in old.lesson.steps]
        matches = [(_same(step, old.document), step.data == old.document.data) for step in steps]
        file.step = matches.index(max(matches))
        if matches[file.step][0]:
            file.document = None
            if file.step == 0 and not (old.kept or old.test_looks):
                file.step = None
    return file


def _same(one: schema.DocumentRecord, other: schema.DocumentRecord) -> bool:
    first, second = (msgspec.json.encode(x, enc_hook=schema.encode_array) for x in (one, other))
    return first == second


def _result(old: _Result1) -> RunRecord:
    fields = msgspec.structs.asdict(old.evaluation)
    support = fields.pop("support")
    evaluation = Evaluation(**fields)
    if support.shape != (len(evaluation.actual), len(evaluation.known)):
        raise LcguiError("A kept run is damaged: its scores and classes do not match.")
    ranked: rankings.Rankings = {}
    for code, column in zip(evaluation.known.tolist(), support.T, strict=True):
        ranked |= rankings.ranked(evaluation, code, column)
    fields = msgspec.structs.asdict(old)
    fields.update(evaluation=evaluation, rankings=ranked)
    return RunRecord(**fields)
