"""Upgrades projects of version 2, which matched results to their data by its name.

That version saved neither a result's request nor the identity of its data. Both are worked out from
the result and from the data in the file. If that data is gone, only the name is left. The result
then belongs to an earlier state of the data of that name, as it did in version 2.
"""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.comparing import folds, test_sets
from lcgui.core.comparing.leaderboard.board import Leaderboard
from lcgui.core.data import splits
from lcgui.core.data.dataset import Dataset, Identity
from lcgui.core.document import Document
from lcgui.core.document.choices import Choices
from lcgui.core.features import image
from lcgui.core.learning.settings import Settings
from lcgui.core.project import schema
from lcgui.core.project.contents import Project
from lcgui.core.results.declaration import UNKNOWN_TEST, Request
from lcgui.core.results.final_test import FinalTestRequest
from lcgui.core.results.four_ways import FourWaysRequest
from lcgui.core.results.kinds import KINDS
from lcgui.core.results.leaderboard import LeaderboardRequest
from lcgui.core.results.study import StudyRequest
from lcgui.core.results.sweep import SweepRequest

_KINDS = {kind.kind: kind for kind in KINDS}


class _Result2(Struct):
    kind: str
    data_name: str
    value: msgspec.Raw
    data: schema.Index | None = None
    asked: bool = True
    source: schema.SavedPath | None = None


class _File2(schema.File):
    results: list[_Result2] = msgspec.field(default_factory=list)  # type: ignore[assignment]


class _Extras2(Struct):
    """The fields of a final test in version 2 that now belong to its request or its result."""

    asked: Settings | None = None
    subject: str = ""
    content: str = ""


class _Key2(Struct):
    seen: bool = False


class _Lock2(Struct):
    key: _Key2


class _Locks2(Struct):
    locks: list[_Lock2] = []


@dataclass(frozen=True)
class OldResults:
    """The results of an older project, which can be upgraded once its data has been read."""

    saved: list[tuple[_Result2, Any, _Extras2]] = field(default_factory=list)
    """Each record, with its decoded value."""
    seen_shares: frozenset[str] = frozenset()
    """The `Key.identity` of each test share that was locked away too late."""

    def upgrade(
        self, project: Project, datasets: Mapping[int, Dataset | None], choices: Choices
    ) -> Task[list[schema.ResultRecord]]:
        """Return the records of the present version, and record in `choices` the rows they saw."""
        documents = [project.document, *project.documents]
        for run in project.kept:
            choices.add(run.document)
        for each in documents:
            if each.locked and each.locked.key.identity in self.seen_shares:
                choices.add_rows(each.data.original, None)
        records = []
        for old, value, extras in self.saved:
            kind, data = _KINDS[old.kind], None if old.data is None else datasets.get(old.data)
            named = [each for each in documents if each.data.name == old.data_name]
            document = next((each for each in named if each.data is data), None)
            identity = Identity()
            if data is not None:
                identity, document = data.identity, document or Document.of(data)
            elif named and kind.in_report:
                identity, document = yield from _identify(kind, value, extras, named)
            if document and old.asked and kind.in_report and not kind.scores_test_set:
                choices.add(document)
            request = _request(kind, value, extras, document if identity.samples else None)
            test = UNKNOWN_TEST if kind is StudyRequest and value.data.test else extras.content
            record = schema.RESULT_RECORDS[kind](
                request=request, value=value, data=identity, data_name=old.data_name, test=test,
                asked=old.asked, source=old.source,
            )  # fmt: skip
            records.append(record)
        return records


def decode(content: bytes) -> tuple[schema.File, OldResults]:
    def decoded(text: bytes | msgspec.Raw, kind: type) -> Any:
        return msgspec.json.decode(text, type=kind, dec_hook=schema.decode_array)

    file, saved = decoded(content, _File2), []
    for old in file.results:
        if old.kind not in _KINDS:
            raise msgspec.DecodeError(f"no result is of the kind {old.kind!r}")
        value = decoded(old.value, _KINDS[old.kind].value_type)
        if isinstance(value, Leaderboard):  # its untuned rows stay, but cannot be opened or win
            said = ((x, x.message.replace("yardstick", "not tuned")) for x in value.entries)
            value = replace(value, entries=tuple(replace(x, message=text) for x, text in said))
        saved.append((old, value, decoded(old.value, _Extras2)))
    locks = zip(file.locks, decoded(content, _Locks2).locks, strict=True)
    return file, OldResults(
        saved, frozenset(new.key.identity for new, old in locks if old.key.seen)
    )


def link_edits(file: schema.File) -> None:
    """Give the same `derived_from` to data sets that have the same name, label and file.

    They are taken to be edits of one data set.
    """
    groups: dict[object, list[schema.Held | schema.Linked]] = defaultdict(list)
    for source in file.data:
        if isinstance(source, schema.Held):
            groups[source.name, source.layout.label].append(source)
        elif isinstance(source, schema.Linked):
            groups[str(source.path), source.label].append(source)
    for key, group in groups.items():
        if len(group) > 1 and len({str(each.path) for each in group if each.path}) <= 1:
            for each in group:
                each.derived_from = hashlib.sha256(ascii(key).encode()).hexdigest()


def _identify(
    kind: type[Request], value: Any, extras: _Extras2, named: list[Document]
) -> Task[tuple[Identity, Document]]:
    """Find the data of a result that points to none, among the documents with its data's name."""
    for document in named:
        data = document.data
        for features in image.names() if data.images is not None else ("",):
            if extras.subject == (yield from test_sets.digest(data, features)):
                return replace(data.identity, features=features), document
    return Identity(named[0].data.original), named[0]


def _request(
    kind: type[Request], value: Any, extras: _Extras2, document: Document | None
) -> Request:
    """Work out a result's request. `document` has exactly the result's data, if that is known."""
    if kind is FinalTestRequest:
        return FinalTestRequest(
            extras.asked or value.settings, value.evaluation.positive, value.seen
        )
    if kind is StudyRequest:
        positive = next(iter(value.chosen.values())).evaluation.positive
        test_name = value.data.test if document and document.test else None
        return StudyRequest(value.settings, positive, value.folds.shuffled, test_name or "")
    if kind is FourWaysRequest:
        return FourWaysRequest(None, value.name, value.values, None)
    if kind not in (LeaderboardRequest, SweepRequest):
        return kind()
    count, shuffle = len(value.folds.sizes), value.folds.shuffled
    if kind is LeaderboardRequest:
        seed = next((entry.settings.seed for entry in value.entries if entry.settings), 0)
        found = document and _with_matching_split(document, value.folds, seed)
        models = tuple(dict.fromkeys(entry.model for entry in value.entries if entry.settings))
        positive = found.positive_class if found else None
        return LeaderboardRequest(value.score, positive, seed, shuffle, count, models)
    settings, fold_count = value.cells[0].settings, count if count > 1 else None
    if found := document and _with_matching_split(document, value.folds, settings.seed):
        return SweepRequest.of(
            replace(found, settings=settings), value.axes, value.score, fold_count, shuffle
        )
    return SweepRequest(settings, tuple(value.axes.items()), value.score, None, fold_count, shuffle)


def _with_matching_split(
    document: Document, protocol: folds.Protocol, seed: int
) -> Document | None:
    """Find the validation share and positive class that give a result's sizes and baseline."""

    def has_recall(again: folds.Folds) -> bool:
        """The baseline of version 2 always answered the largest training class."""
        if again.positive is None or protocol.baseline is None:
            return protocol.baseline is not None
        each = [
            x.majority == again.positive and again.positive in data.codes[x.validation]
            for x in map(again.problem, range(count))
        ]
        return np.mean(each) == protocol.baseline.scores.get("recall")

    data, count, (train, held) = document.data, len(protocol.sizes), protocol.sizes[0]
    shares = [document.share] + [round(held / max(train + held, 1), 2)] * (count == 1)
    present = np.flatnonzero(data.counts).tolist()
    for share, positive in product(shares, [document.positive, *present * (len(present) == 2)]):
        tried = replace(document, share=share, positive=positive)
        with suppress(LcguiError):
            if count == 1:
                again = folds.validation_split(tried.problem())
            else:
                pairs = splits.fold_pairs(
                    data, np.arange(data.samples), count, protocol.shuffled, seed
                )
                again = folds.Folds(data, pairs, tried.positive_class, "")
            if has_recall(again) and (count > 1 or again.protocol.sizes == protocol.sizes):
                return tried
    return None
