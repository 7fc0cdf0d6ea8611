"""Weka's ARFF files."""

import re
from collections.abc import Iterator

from lcgui.core.errors import LcguiError
from lcgui.core.formats import cells, unpack
from lcgui.core.formats.labels import LABEL_NAMES
from lcgui.core.formats.table import Heading, Table, parts_of
from lcgui.core.formats.text import Text
from lcgui.core.tasks import Task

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


def recognises(start: bytes) -> bool:
    return _START.match(start) is not None


def read_table(text: Text) -> Task[Table]:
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
            numbered = ((row, line) for row in content["data"])
            parts = yield from parts_of(source, numbered, len(attributes), text.progress)
        except arff.ArffException as fault:  # its own message fails on a value with a % in it
            cause = _CAUSES.get(type(fault).__name__, "this is not valid ARFF")
            raise LcguiError(f"{source}, line {line}: {cause}.") from None
    names = [cells.clean(name) for name, _ in attributes]
    nominal = frozenset(at for at, (_, kind) in enumerate(attributes) if isinstance(kind, list))
    # Weka takes the last attribute for the class.
    named = any(cells.name_key(name) in LABEL_NAMES for name in names[:-1])
    label = len(names) - 1 if len(names) - 1 in nominal and not named else None
    return Table(source, Heading(names, label, nominal), parts)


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
