"""Weka's ARFF files."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.formats import unpack
from lcgui.core.formats.declaration import Format, ReadRequest
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.parts import Factorized
from lcgui.core.formats.tables.reading import typed
from lcgui.core.formats.tables.reading.lines import TextChunks, read_chunks
from lcgui.core.formats.tables.reading.typed import TypedColumn
from lcgui.core.formats.tables.schema import LABEL_NAMES, DeclaredColumn, TableSchema
from lcgui.core.formats.tables.table import Table, parts_of

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_START = re.compile(rb"(\s*%[^\r\n]*)*+\s*@relation\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(rf"\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_UNCOMMENTED = re.compile(rf"(?:{_QUOTED}|[^%]|(?<=\S)%)*+")
_VALUE = re.compile(rf"{_QUOTED}|[^\s,]+")
_WEIGHT = re.compile(r"(?<=\S)[\s,]++\{\s*[\d.eE+-]+\s*\}\s*$")
_DATE_FIELDS = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d"},
    **{"d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S"},
    **{"SSS": "%f", "a": "%p", "EEEE": "%A", "EEE": "%a", "Z": "%z", "XXX": "%z", "X": "%z"},
}
_ERROR_MESSAGES = {
    "BadDataFormat": "this row does not have one value for each attribute",
    "BadNumericalValue": "a numeric attribute's value is not a number",
    "BadNominalValue": "a value is not among those that its attribute declares",
    "BadAttributeType": "lcgui reads numeric, nominal, string and date attributes only",
    "BadAttributeName": "two attributes have this name",
}

Attributes = list[tuple[str, str | list[str]]]


class _NormalisedLines:
    """A file's lines, rewritten into the subset of ARFF that the `arff` library reads.

    That library cuts the decimals off integer attributes. It does not support dates, weights,
    comments after values, or values separated only by spaces.
    """

    def __init__(self, text: TextChunks) -> None:
        self.text, self.line, self.weighted = text, 0, False
        self.names: list[str] = []
        self.date_formats: dict[int, str] = {}

    def __iter__(self) -> Iterator[str]:
        for chunk in self.text:
            for row in chunk.decode().split("\n")[:-1]:
                self.line += 1
                needs_work = (
                    " " in row or "\t" in row or "%" in row or "{" in row or row[-1:] == ","
                )
                yield self._normalise(row) if needs_work else row

    def _normalise(self, line: str) -> str:
        if "%" in line:
            line = _UNCOMMENTED.match(line)[0]  # type: ignore[index]
        line = line.strip()
        if line[:1] == "@":
            return self._declaration(line)
        if line[-1:] == "}":
            line, weights = _WEIGHT.subn("", line)
            self.weighted |= bool(weights)
        quoted = "'" in line or '"' in line
        if line[:1] == "{" or (not quoted and line.count(",") + 1 == len(self.names)):
            return line if line[:1] == "{" else ",".join(map(str.strip, line.split(",")))
        values = _VALUE.findall(line)
        return ",".join(values) if len(values) == len(self.names) else line

    def _declaration(self, line: str) -> str:
        if not (match := _ATTRIBUTE.match(line)):
            return "@relation data" if line.lower().startswith("@relation") else line
        name, kind = match.groups()
        word = kind.lower()
        if word.startswith(("integer", "real", "numeric")):
            kind = "numeric"
        elif word.startswith("date"):
            self.date_formats[len(self.names)], kind = cells.clean(kind[4:]), "string"
        elif kind[:1] == "{" and "," not in kind:
            kind = "{" + ",".join(_VALUE.findall(kind.strip("{}"))) + "}"
        self.names.append(cells.clean(name.strip("'\"")))
        # The library takes a quoted name to end at the line's last quote.
        return f"@attribute {name.encode().hex()} {kind}"


def read(source: Source, request: ReadRequest) -> Task[Table]:
    return read_chunks(source, request, _parse)


def _parse(text: TextChunks, request: ReadRequest) -> Task[Table]:
    import arff

    with unpack.library_errors(text.source, "ARFF"):
        rows = _NormalisedLines(text)
        try:
            content = arff.load(iter(rows), return_type=arff.DENSE_GEN)
            attributes = content["attributes"]
            build = _legacy_table if request.legacy else _table
            table = yield from build(rows, attributes, content["data"])
        except arff.ArffException as error:  # its own message fails on a value with a % in it
            cause = _ERROR_MESSAGES.get(type(error).__name__, "this is not valid ARFF")
            raise LcguiError(f"{text.source}, line {rows.line}: {cause}.") from None
    # Weka takes the last attribute for the class.
    last, schema = len(attributes) - 1, table.schema
    named = any(cells.name_key(name) in LABEL_NAMES for name in rows.names[:-1])
    if schema.of(last).nominal and not named:
        schema.declared[last] = replace(schema.of(last), role="label")
    if rows.weighted:
        schema.notes.append("The rows' weights are not used: each row counts once.")
    return table


def _legacy_table(
    rows: _NormalisedLines, attributes: Attributes, data: Iterator[list]
) -> Task[Table]:
    """Read each nominal value and date as a cell of a CSV file. See `ReadRequest.legacy`."""
    nominal = [at for at, (_, kind) in enumerate(attributes) if isinstance(kind, list)]
    schema = TableSchema(rows.names, dict.fromkeys(nominal, DeclaredColumn("category")))
    source, numbered = rows.text.source, ((row, rows.line) for row in data)
    parts = yield from parts_of(source, schema, numbered, len(attributes), rows.text.progress)
    return Table(source, schema, parts)


def _table(rows: _NormalisedLines, attributes: Attributes, data: Iterator[list]) -> Task[Table]:
    source, width = rows.text.source, len(attributes)
    strings: dict[int, dict[str, int]] = {}
    encoders: dict[int, Callable] = {}
    for at, (_, kind) in enumerate(attributes):
        if isinstance(kind, list):
            encoders[at] = {value: code for code, value in enumerate(kind) if value}.get
        elif at in rows.date_formats:
            encoders[at] = _date_reader(rows, at)
        elif kind == "STRING":
            seen = strings[at] = {}
            encoders[at] = lambda text, seen=seen: text and seen.setdefault(text, len(seen))

    def encoded_rows() -> Iterator[list]:
        for row in data:
            for at, encoder in encoders.items():
                row[at] = encoder(row[at] or None)
            row.append(rows.line)
            yield row

    blocks, count, each = [np.empty((0, width + 1))], 0, encoded_rows()
    while batch := list(islice(each, max(25_000 // width, 16))):
        limits.check_size(source, count := count + len(batch), width - 1)
        blocks.append(np.array(batch, np.float64))
        yield rows.text.progress()
    numbers = np.concatenate(blocks)
    del blocks

    def column(at: int) -> TypedColumn:
        kind = attributes[at][1]
        if not isinstance(kind, list) and at not in strings:
            return TypedColumn(
                numbers[:, at], DeclaredColumn("date" if at in rows.date_formats else None)
            )
        codes = np.nan_to_num(numbers[:, at], nan=-1).astype(np.int32)
        if at in strings:
            return typed.of_texts(Factorized(codes, list(strings[at])))
        return typed.of_categories(codes, kind)

    columns = zip(rows.names, map(column, range(width)), strict=True)
    return (yield from typed.table_of(source, columns, "line", numbers[:, -1].astype(np.int64)))


def _date_reader(rows: _NormalisedLines, at: int) -> Callable[[str | None], float | None]:
    """Return a function that converts an attribute's dates to days since 1970.

    The attribute declares its date format in Java's notation.
    """
    declared = rows.date_formats[at]
    pattern = re.sub(
        r"'([^']*)'|([A-Za-z])\2*",
        lambda match: match[1] or _DATE_FIELDS.get(match[0], match[0]),
        declared,
    )

    @lru_cache(4096)
    def days(text: str | None) -> float | None:
        if text is None:
            return None
        try:
            time = datetime.strptime(text, pattern) if pattern else datetime.fromisoformat(text)
        except (ValueError, re.error):
            raise LcguiError(
                f"{rows.text.source}, line {rows.line}: {cells.quoted(text)} is not a date of the "
                f"form {declared or 'yyyy-MM-ddTHH:mm:ss'}."
            ) from None
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp() / 86_400

    return days


FORMAT = Format("ARFF", lambda source: bool(_START.match(source.first_text)), read)
