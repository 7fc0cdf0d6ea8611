"""LIBSVM's sparse text: a label, then index:value pairs."""

import io
import re
from typing import Any

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.formats.declaration import Format, ReadRequest
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables.matrices import SparsePart
from lcgui.core.formats.tables.parts import Part
from lcgui.core.formats.tables.reading.lines import TextChunks, line_count, read_chunks
from lcgui.core.formats.tables.schema import DeclaredColumn, TableSchema
from lcgui.core.formats.tables.table import Table

_ROW = re.compile(rb"\s*[-+.,\deE]+\s+(qid:\d+\s+)?\d+:[-+.\deE]+(\s+\d+:|\s*$|\s*#)")
_INDEX = re.compile(rb"(\d+):")
_PART_CELLS = 20_000_000


def recognises(source: Source) -> bool:
    lines = [
        line for line in source.first_text[:65536].splitlines()[:50] if not line.startswith(b"#")
    ]
    rows = [line for line in lines if len(line.split(None, 1)) > 1]
    return bool(rows) and _ROW.match(rows[0]) is not None


def read(source: Source, request: ReadRequest) -> Task[Table]:
    return read_chunks(source, request, _table)


def _table(text: TextChunks, request: ReadRequest) -> Task[Table]:
    source, like = text.source, request.like
    known = _training_indices(request)
    unknown: set[int] = set()
    blocks = []
    line, rows, width, from_zero = 1, 0, 1, False
    for chunk in text:
        matrix, labels = _parse(source, chunk, line)
        count = line_count(chunk)
        lines = np.arange(line, line + count)
        if len(labels) < count:
            lines = lines[[bool(row.partition(b"#")[0].strip()) for row in chunk.split(b"\n")[:-1]]]
        if known and len(labels):
            unknown.update(at for at in np.unique(matrix.indices).tolist() if at not in known)
            matrix = matrix[:, : known.stop]
        if len(labels):
            blocks.append((matrix, labels, lines))
            rows, width = rows + len(lines), max(width, matrix.shape[1])
            from_zero |= bool((matrix.indices == 0).any())
            limits.check_size(source, rows, width - 1)
        line += count
        yield text.progress()
    if known:
        from_zero, width = known.start == 0, known.stop
    elif like is not None:
        # The last features may happen to be zero in every row, and then no row mentions them.
        from_zero |= "feature 0" in like.header[:2]
        width = max(width, len(like.header) - from_zero)
    first = 0 if from_zero else 1
    names = ["label", *(f"feature {index}" for index in range(first, width))]
    if like is not None and len(names) > len(like.header) > 0:
        raise LcguiError(
            f"{source} has {counted(len(names) - 1, 'feature')}, "
            f"but the training data has {len(like.header) - 1:,}."
        )
    limits.check_size(source, rows, len(names) - 1)
    parts: list[Part] = []
    step = max(_PART_CELLS // len(names), 1)
    for matrix, labels, numbers in blocks:
        whole = _with_labels(matrix, labels, first, len(names))
        for start in range(0, len(labels), step):
            some = whole if len(labels) <= step else whole[start : start + step]
            parts.append(SparsePart(some, numbers[start : start + step]))
        yield Progress(0, 0, f"Reading {source}")
    schema = TableSchema(names, {0: DeclaredColumn(role="label")}, all_features=True, numbered=True)
    if unknown:
        schema.notes.append(
            f"Ignored {counted(len(unknown), 'feature')} that the training data lacks, "
            f"the first at index {min(unknown):,}."
        )
    return Table(source, schema, parts)


def _with_labels(matrix: Any, labels: np.ndarray, first: int, width: int) -> Any:
    """Return a matrix of the labels in column 0, and then the features from index `first` on."""
    from scipy import sparse

    if first and (matrix.indices == 0).any():  # which the training data lacks
        matrix, first = matrix[:, 1:], 0
    starts = matrix.indptr[:-1]
    values = np.insert(matrix.data, starts, labels)
    columns = np.insert(matrix.indices + 1 - first, starts, 0)
    bounds = matrix.indptr + np.arange(len(labels) + 1)
    return sparse.csr_matrix((values, columns, bounds), (len(labels), width))


def _training_indices(request: ReadRequest) -> range:
    """The indices of the training data's features, if it was read from this format too."""
    header = request.like.header if request.like and not request.legacy else ()
    if header[:2] not in (("label", "feature 0"), ("label", "feature 1")):
        return range(0)
    first = int(header[1][-1])
    return range(first, first + len(header) - 1)


def _parse(source: str, chunk: bytes, line: int) -> Any:
    from sklearn.datasets import load_svmlight_file

    try:
        return load_svmlight_file(io.BytesIO(chunk), zero_based=True)
    except (ValueError, OverflowError) as error:
        lines = chunk.splitlines(keepends=True)
        if len(lines) > 1:  # halve the chunk until the line at fault is left
            half = len(lines) // 2
            _parse(source, b"".join(lines[:half]), line)
            _parse(source, b"".join(lines[half:]), line + half)
        largest = max((int(index[:30]) for index in _INDEX.findall(chunk)), default=0)
        limits.check_size(source, features=largest)
        raise LcguiError(
            f"{source}, line {line}: expected a number for the label, then index:value pairs "
            f"with increasing indices ({str(error)[:100].rstrip('.')})."
        ) from error


FORMAT = Format("LIBSVM", recognises, read)
