"""The study's raw layout: `pos` and `neg` folders, a text file a sample, a number a line."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task, finish
from lcgui.core.base.words import counted
from lcgui.core.formats import folders, unpack
from lcgui.core.formats.pedestrians.file_names import child
from lcgui.core.formats.source import encoding_of, unreadable
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.parts import Part
from lcgui.core.formats.tables.reading import delimited
from lcgui.core.formats.tables.reading.dialect import SPACES, Dialect
from lcgui.core.formats.tables.schema import DeclaredColumn, TableSchema
from lcgui.core.formats.tables.table import Table

_CLASSES = {"pos": 1, "neg": 0}
_NUMBER_LINES = re.compile(rb"(\xef\xbb\xbf)?\s*[-+.\d][-+.,\deE]*\s")

_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_encoding_of = lru_cache(256)(encoding_of)

Sample = tuple[Path, int]
"""A file and its label."""


def is_set(folder: Path | None) -> bool:
    """Whether a folder has `pos` and `neg` folders of text files with a number on each line."""
    groups = [child(folder, name) for name in _CLASSES] if folder else [None]
    if not all(groups):
        return False
    some = (path for group in groups if group for path in islice(group.glob("[!.]*"), 3))
    return any(path.is_file() and _NUMBER_LINES.match(unpack.head(path)) for path in some)


def samples(folder: Path) -> list[Sample]:
    """A raw set's samples, positives first."""
    found = []
    for name, label in _CLASSES.items():
        paths = [
            path
            for path in folders.entries(child(folder, name) or folder / name)
            if path.is_file() and not path.name.lower().startswith("readme")
        ]
        if not paths:
            raise LcguiError(f"{folder / name} has no samples.")
        found += [(path, label) for path in paths]
    return found


def _values(path: Path) -> list[bytes]:
    return _text(path).split()


def _text(path: Path) -> bytes:
    data = finish(unpack.contents(path))
    # All of it is numbers, so its start will do, and most files start alike but for their digits.
    if (encoding := _encoding_of(data[:32].translate(_ZEROS))) is None:
        raise unreadable(str(path))
    return data.decode(encoding, "replace").encode()


def usual_length(found: list[Sample]) -> int:
    """The number of values in most samples, so that a faulty first one gets the blame."""
    lengths = Counter(len(_values(path)) for path, _ in found[:: max(len(found) // 9, 1)])
    return max(lengths, key=lambda length: (length > 0, lengths[length], length))


def batches(found: list[Sample], length: int) -> Iterator[tuple[list[bytes], list[Part]]]:
    """Some samples at a time, checked: as the prepared files' lines, and parsed."""
    limits.check_size(str(found[0][0].parent.parent), len(found), length)
    dialect = Dialect(SPACES, ".", length + 1, {})
    step = max(60_000 // dialect.width, 1)
    for start in range(0, len(found), 4 * step):
        lines = [_line(*sample, length) for sample in found[start : start + 4 * step]]
        chunks = [b"".join(lines[at : at + step]) for at in range(0, len(lines), step)]
        parts = []
        for index, part in enumerate(delimited.parse_all(chunks, dialect)):
            first = start + index * step
            if part is None or part.words or not np.isfinite(part.numbers).all():
                part = _checked(found[first : first + step])
            part.lines += first + 1
            parts.append(part)
        yield lines, parts


def _line(path: Path, label: int, length: int) -> bytes:
    values = _values(path)
    if len(values) != length:
        raise LcguiError(
            f"{path} has {counted(len(values), 'value')}, but the other samples have {length:,}."
        )
    # With one number on a line, a comma can only be a decimal comma.
    return b"%d %b\n" % (label, b" ".join(values).replace(b",", b"."))


def _checked(found: list[Sample]) -> Part:
    """Value by value, to name a word's file and line."""
    rows = []
    for path, label in found:
        texts = [value.decode() for value in _values(path)]
        row = [cells.parse(text.replace(",", ".")) for text in texts]
        for text, value in zip(texts, row, strict=True):
            if isinstance(value, str) or np.isinf(value):
                lines = _text(path).decode().splitlines()
                line = next((at for at, held in enumerate(lines, 1) if text in held.split()), 1)
                raise LcguiError(f"{path}, line {line}: {cells.quoted(text)} is not a number.")
        rows.append([label, *row])
    return Part(np.array(rows, np.float64), np.arange(len(rows)))


def read_table(folder: Path) -> Task[Table]:
    found = samples(folder)
    parts: list[Part] = []
    for _, some in batches(found, usual_length(found)):
        parts += some
        yield Progress(int(parts[-1].lines[-1]), len(found), f"Reading {folder.name}")
    return declare(Table(folder.name, TableSchema(), parts, "sample"))


def declare(table: Table) -> Table:
    """Mark a table as the study's: its label is first, and all else is a feature."""
    table.schema.declared = {0: DeclaredColumn(role="label")}
    table.schema.all_features = True
    table.schema.layout_fields["kind"] = "study"
    return table
