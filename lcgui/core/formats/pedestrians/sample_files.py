"""The study's raw layout: `pos` and `neg` folders, with a text file of numbers for each sample."""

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
from lcgui.core.formats.source import encoding_error, encoding_of
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.parts import Part
from lcgui.core.formats.tables.reading import delimited
from lcgui.core.formats.tables.reading.dialect import SPACES, Dialect
from lcgui.core.formats.tables.schema import DeclaredColumn, TableSchema
from lcgui.core.formats.tables.table import Table

_CLASSES = {"pos": 1, "neg": 0}
_NUMBER_LINES = re.compile(rb"(\xef\xbb\xbf)?\s*[-+.\d][-+.,\deE]*\s")

_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_encoding_of = lru_cache(256)(encoding_of)

SampleFile = tuple[Path, int]
"""A file and its label."""


def is_set(folder: Path | None) -> bool:
    """Whether a folder has `pos` and `neg` folders of text files with a number on each line."""
    groups = [child(folder, name) for name in _CLASSES] if folder else [None]
    if not all(groups):
        return False
    some = (path for group in groups if group for path in islice(group.glob("[!.]*"), 3))
    return any(path.is_file() and _NUMBER_LINES.match(unpack.head(path)) for path in some)


def samples(folder: Path) -> list[SampleFile]:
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
    # The file holds only numbers, so its start shows its encoding. With every digit set to zero,
    # most files start alike, and the cache answers.
    if (encoding := _encoding_of(data[:32].translate(_DIGITS_TO_ZERO))) is None:
        raise encoding_error(str(path))
    return data.decode(encoding, "replace").encode()


def usual_length(found: list[SampleFile]) -> int:
    """Return the number of values in most samples.

    Several files are checked, so that an error names the right one even if the first is wrong.
    """
    lengths = Counter(len(_values(path)) for path, _ in found[:: max(len(found) // 9, 1)])
    return max(lengths, key=lambda length: (length > 0, lengths[length], length))


def batches(found: list[SampleFile], length: int) -> Iterator[tuple[list[bytes], list[Part]]]:
    """Yield checked samples in batches, as lines for the prepared files and as parsed parts."""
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
                part = _parse_slowly(found[first : first + step])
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


def _parse_slowly(found: list[SampleFile]) -> Part:
    """Parse samples value by value, so that an error can name its file and line."""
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
    return mark_as_study(Table(folder.name, TableSchema(), parts, "sample"))


def mark_as_study(table: Table) -> Table:
    """Mark a table as the study's: its label is first, and all else is a feature."""
    table.schema.declared = {0: DeclaredColumn(role="label")}
    table.schema.all_features = True
    table.schema.layout_fields["kind"] = "study"
    return table
