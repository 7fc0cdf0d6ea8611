"""Weka's ARFF files."""

import re
from collections.abc import Iterator

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.formats import unpack
from lcgui.core.formats.declaration import Format, Request
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.heading import LABEL_NAMES, Declared, Heading
from lcgui.core.formats.tables.parsed import Table, parts_of
from lcgui.core.formats.tables.reading.lines import Lines, lines_of

_START = re.compile(rb"(\s*%[^\r\n]*)*+\s*@relation\s", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\s*@attribute\s+('.*?'|".*?"|[^\s{]+)\s*(.*)""", re.IGNORECASE)
_COMMENT = re.compile(r"""\s%[^'"]*$""")
_VALUE = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\S+""")
_CAUSES = {
    "BadDataFormat": "this row does not have one value for each attribute",
    "BadNumericalValue": "a numeric attribute's value is not a number",
    "BadNominalValue": "a value is not among those that its attribute declares",
    "BadAttributeType": "lcgui reads numeric, nominal, string and date attributes only",
    "BadAttributeName": "two attributes have this name",
}


def read(source: Source, request: Request) -> Task[Table]:
    with (yield from lines_of(source)) as text:
        return (yield from _table(text))


def _table(text: Lines) -> Task[Table]:
    import arff

    source = text.source
    line = 0

    def lines() -> Iterator[str]:
        nonlocal line
        for chunk in text:
            for row in chunk.decode().split("\n")[:-1]:
                line += 1
                yield _as_weka_means(row) if "@" in row or "%" in row or "\t" in row else row

    with unpack.library_errors(source, "ARFF"):
        try:
            content = arff.load(lines(), return_type=arff.DENSE_GEN)
            attributes = content["attributes"]
            heading = _heading(attributes)
            numbered = ((row, line) for row in content["data"])
            parts = yield from parts_of(source, heading, numbered, len(attributes), text.progress)
        except arff.ArffException as fault:  # its own message fails on a value with a % in it
            cause = _CAUSES.get(type(fault).__name__, "this is not valid ARFF")
            raise LcguiError(f"{source}, line {line}: {cause}.") from None
    return Table(source, heading, parts)


def _heading(attributes: list[tuple[str, str | list[str]]]) -> Heading:
    names = [cells.clean(name) for name, _ in attributes]
    nominal = [at for at, (_, kind) in enumerate(attributes) if isinstance(kind, list)]
    declared = dict.fromkeys(nominal, Declared("category"))
    # Weka takes the last attribute for the class.
    named = any(cells.name_key(name) in LABEL_NAMES for name in names[:-1])
    if len(names) - 1 in declared and not named:
        declared[len(names) - 1] = Declared("category", "label")
    return Heading(names, declared)


def _as_weka_means(line: str) -> str:
    """The library cuts decimals off integers, and knows no dates, tabs or comments after values."""
    line = _COMMENT.sub("", line)
    if match := _ATTRIBUTE.match(line):
        name, kind = match.groups()
        word = kind.lower()
        if word.startswith(("integer", "real", "numeric")):
            kind = "numeric"
        elif word.startswith("date"):
            kind = "string"
        return f"@attribute {name} {kind.strip()}"
    if line.lstrip().lower().startswith("@relation"):
        return "@relation data"
    if line.lstrip().startswith(("%", "@", "{")) or "," in line:
        return line
    return ",".join(_VALUE.findall(line))


FORMAT = Format("ARFF", lambda source: bool(_START.match(source.first_text)), read)
