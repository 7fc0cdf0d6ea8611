"""JSON and JSON Lines: records, or a table by its columns."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import chain, islice, repeat
from typing import Any, BinaryIO

import msgspec
import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats import unpack
from lcgui.core.formats.declaration import Format, ReadRequest
from lcgui.core.formats.source import Source, encoding_error
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.reading import typed
from lcgui.core.formats.tables.reading.lines import count_character, read_decoded
from lcgui.core.formats.tables.reading.typed import TypedColumn
from lcgui.core.formats.tables.table import Table

_START = re.compile(rb'\s*(\{\s*"(\\.|[^"\\])*+"\s*:|\[\s*[{[]|\[\s*\]\s*$)')
_WHITESPACE = re.compile(r"\s*")
_BATCH_CHARACTERS = 1 << 20
_SAMPLED = 1000

Columns = dict[str, list]


def read(source: Source, request: ReadRequest) -> Task[Table]:
    yield from _check_limits(source)
    return (yield from read_decoded(source, request, partial(_parse, source, request)))


def _check_limits(source: Source) -> Task[None]:
    """Refuse too much JSON before any is kept. Parsed, it takes up to 30 times its size."""
    size = containers = values = 0
    with source.opened() as file:
        while piece := file.read(_BATCH_CHARACTERS):
            size += len(piece)
            containers += count_character("{", piece) + count_character("[", piece)
            values += count_character(",", piece)
            _check_count(source.name, size, limits.JSON_BYTES, "bytes")
            _check_count(source.name, containers - 1, limits.SAMPLES, "records and lists")
            _check_count(source.name, values, limits.JSON_VALUES, "values")
            yield Progress(0, 0, f"Reading {source.name}")


def _check_count(source: str, count: int, most: int, noun: str) -> None:
    if count > most:
        raise LcguiError(
            f"{source} has more than {most:,} {noun}, the most that lcgui takes in JSON. Save it "
            "as Parquet or CSV."
        )


def _parse(source: Source, request: ReadRequest, file: BinaryIO, encoding: str) -> Task[Table]:
    try:
        text = file.read().decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise encoding_error(source.name) from error
    old = request.options.rules == "old"
    by_lines = not old and not {".jsonl", ".ndjson"}.isdisjoint(source.path.suffixes)
    with unpack.library_errors(source.name, "JSON"):
        values = yield from _documents(source.name, text)
        notes: list[str] = []
        columns = _table(
            source.name, values[0] if len(values) == 1 else values, notes, by_lines, old
        )
        if not any(columns.values()):
            raise LcguiError(f"{source.name} has no rows of data.")
        table = yield from typed.table_of(source.name, _flatten(source.name, columns), "record")
    table.schema.notes[:0] = notes
    if list(columns) == [f"column {at + 1}" for at in range(table.width)]:
        table.schema.names = None
    return table


def _documents(source: str, text: str) -> Task[list]:
    """Parse the one value of a JSON file, or each value of JSON Lines."""
    values: list = []
    decoder, at = msgspec.json.Decoder(), 0
    while at < len(text):
        end = text.find("\n", at + _BATCH_CHARACTERS) + 1 or len(text)
        try:
            values += decoder.decode_lines(text[at:end])
            at = end
        except (ValueError, msgspec.DecodeError, RecursionError):
            at = _read_leniently(source, text, at, end, values)
        yield Progress(at, len(text), f"Reading {source}")
    return values


def _read_leniently(source: str, text: str, at: int, end: int, values: list) -> int:
    """Parse the values that begin before `end` into `values`, and return where parsing stopped.

    This uses Python's own parser, which accepts NaN and names the line of an error.
    """
    decode = json.JSONDecoder().raw_decode
    while (at := _WHITESPACE.match(text, at).end()) < end:  # type: ignore[union-attr]
        try:
            value, at = decode(text, at)
        except json.JSONDecodeError as error:
            raise LcguiError(
                f"{source}, line {error.lineno}, column {error.colno}: this is not valid JSON "
                f"({error.msg})."
            ) from None
        values.append(value)
    return at


def _all_of_type(values: Any, kind: type) -> bool:
    return set(map(type, values)) == {kind}


def _likeness_to_rows(keys: Collection[str], groups: Iterable[Iterable]) -> tuple[bool, bool, int]:
    """Rate how likely these keys are to name rows, and not columns. Each has a group of values.

    Only rows mix types. Failing that, rows are numbered, or are more than the columns.
    """
    mixed = any(len(set(map(type, group)) - {type(None)}) > 1 for group in groups)
    return mixed, all(map(str.isdigit, keys)), len(keys)


def _table(source: str, value: Any, notes: list[str], by_lines: bool, old: bool) -> Columns:
    """Return the columns of a table, in any of the shapes that pandas, R and web services write."""
    if isinstance(value, list):
        return _of_rows(source, value)
    if isinstance(names := value.get("columns"), list) and isinstance(value.get("data"), list):
        return dict(zip(map(str, names), _of_rows(source, value["data"]).values(), strict=True))
    if _all_of_type(value.values(), dict):  # by column and then row, or the other way round
        inner = dict.fromkeys(chain.from_iterable(value.values()))
        some = [list(map(x.get, islice(inner, _SAMPLED))) for x in islice(value.values(), _SAMPLED)]
        first = _likeness_to_rows(value, some)
        second = _likeness_to_rows(inner, zip(*some, strict=True))
        if (first[1] or first[1:] > second[1:]) if old else first > second:
            return _of_rows(source, list(value.values()))
        _check_count(source, len(inner) * len(value), limits.JSON_VALUES, "values")
        return {name: list(map(column.get, inner)) for name, column in value.items()}
    lists = {name: each for name, each in value.items() if isinstance(each, list) and each}
    records = [name for name, each in lists.items() if _all_of_type(each, dict)]
    if not lists or (by_lines and not records):
        return _of_rows(source, [value])
    if len(records) == 1:
        notes.append(f"Read the records under {cells.quoted(records[0])}.")
        return _of_rows(source, lists[records[0]])
    if not records and len(lists) == len(value) and len(set(map(len, lists.values()))) == 1:
        return lists
    raise LcguiError(
        f"{source} is JSON that holds {cells.quoted_list(list(value))}, and not one table. "
        "Save a list of records, one for each sample."
    )


def _of_rows(source: str, rows: list) -> Columns:
    if not rows:
        return {}
    kind = list if isinstance(rows[0], list) else dict
    for number, row in enumerate(rows, 1):
        if not isinstance(row, kind) or (kind is list and len(row) != len(rows[0])):
            raise LcguiError(f"{source}, record {number}: it is not of the same form as the rest.")
    if kind is list:
        return {f"column {at}": list(each) for at, each in enumerate(zip(*rows, strict=True), 1)}
    names = dict.fromkeys(chain.from_iterable(rows))
    _check_count(source, len(rows) * len(names), limits.JSON_VALUES, "values")
    return {name: list(map(dict.get, rows, repeat(name))) for name in names}


def _flatten(
    source: str, columns: Columns, prefix: str = ""
) -> Iterator[tuple[str, TypedColumn | None]]:
    """Yield typed columns.

    A nested record becomes columns such as "size.width", and a list of numbers becomes a column for
    each number.
    """
    for key, values in columns.items():
        name, kinds = prefix + key, set(map(type, values))
        if kinds - {type(None)} == {dict}:
            yield from _flatten(source, _of_rows(source, [x or {} for x in values]), f"{name}.")
        elif kinds == {list} and _is_matrix(values):
            for number, column in enumerate(np.array(values, np.float64).T, 1):
                yield f"{name} {number}", TypedColumn(column)
        else:
            yield name, None if kinds & {list, dict} else typed.of_values(values)


def _is_matrix(rows: list[list]) -> bool:
    kinds = set(map(type, chain.from_iterable(rows)))
    return len(set(map(len, rows))) == 1 and bool(kinds) and kinds <= {int, float, type(None)}


def _recognises(source: Source) -> bool:
    return source.path.is_file() and bool(_START.match(source.first_text))


FORMAT = Format("JSON", _recognises, read)
