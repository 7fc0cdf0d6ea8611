"""Parquet and Feather, through Apache Arrow."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, BinaryIO

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats import folders, unpack
from lcgui.core.formats.declaration import Format, ReadRequest
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables.parts import Factorized
from lcgui.core.formats.tables.reading import typed
from lcgui.core.formats.tables.reading.typed import TypedColumn
from lcgui.core.formats.tables.table import Table

_BATCH_CELLS = 2_000_000
_BATCH_BYTES = 100_000_000
_FEATHER_MAGIC = b"ARROW1"
_STREAM_START = re.compile(rb"\xff{4}...\0.\0\0\0", re.DOTALL)
_DATASET_ENTRY = re.compile(r"[^=]+=.*|(part[-.].*|[0-9a-f]{32}-\d+)\.parquet|_.*")
"""The names that pandas, Spark and Dask write into a folder that holds one table."""

Batches = tuple[Any, Iterable[Any]]
"""An Arrow schema, and the record batches that have it."""


def _check_parquet(source: str, files: Iterable[Any]) -> Task[int]:
    """Refuse Parquet files that unpack past a limit. Return how many rows to read at a time."""
    from pyarrow import parquet

    rows = size = 0
    step = _BATCH_CELLS
    for file in files:
        reader = parquet.ParquetFile(file, pre_buffer=False)
        about, schema = reader.metadata, list(reader.schema)
        limits.check_size(source, rows := rows + about.num_rows, len(schema) - 1)
        groups = [about.row_group(at) for at in range(about.num_row_groups)]
        texts, longest_row, listed = [], 1, 0
        for at, column in enumerate(schema):
            chunks = [group.column(at) for group in groups]
            stored = [chunk.total_uncompressed_size for chunk in chunks]
            # A run of equal values is stored once, so the stored size may be far too small.
            if column.max_repetition_level:
                listed += sum(chunk.num_values for chunk in chunks)
            if column.physical_type.endswith("BYTE_ARRAY"):
                texts.append(column.path)
                longest_row += max(stored, default=0)
            elif not column.max_repetition_level:
                size += sum(stored)
        limits.check_bytes(source, (size := size + 8 * listed) + longest_row - 1)
        if texts:  # its size is recorded nowhere, so measure it a few rows at a time
            few = max(_BATCH_BYTES // longest_row, 256)
            for batch in reader.iter_batches(few, columns=texts, use_threads=False):
                limits.check_bytes(source, size := size + batch.nbytes)
                yield Progress(0, 0, f"Reading {source}")
        by_lists = _BATCH_CELLS * about.num_rows // listed if listed else step
        step = min(step, max(_BATCH_CELLS // max(len(schema), 1), 2000), by_lists + 1)
    return step


def _parquet(source: Source, file: BinaryIO, old: bool) -> Task[Batches]:
    from pyarrow import parquet

    rows = yield from _check_parquet(source.name, [file])
    reader = parquet.ParquetFile(
        file,
        pre_buffer=False,
        page_checksum_verification=True,
        coerce_int96_timestamp_unit="ns" if old else "us",  # nanoseconds overflow after 2262
    )
    return reader.schema_arrow, reader.iter_batches(rows)


def _parquet_folder(source: Source) -> Task[Batches]:
    from pyarrow import dataset

    kind = dataset.ParquetFileFormat(coerce_int96_timestamp_unit="us")
    whole = dataset.dataset(source.path, format=kind, partitioning="hive")
    rows = yield from _check_parquet(source.name, whole.files)
    return whole.schema, whole.to_batches(batch_size=rows)


def _feather(source: Source, file: BinaryIO, old: bool) -> Task[Batches]:
    from pyarrow import ipc

    yield from ()
    if not source.head.startswith(_FEATHER_MAGIC):
        return (stream := ipc.open_stream(file)).schema, stream
    reader = ipc.open_file(file)
    limits.check_size(source.name, reader.count_rows(), len(reader.schema) - 1)
    return reader.schema, map(reader.get_batch, range(reader.num_record_batches))


def _format(
    name: str,
    recognises: Callable[[Source], bool],
    open_batches: Callable[[Source, BinaryIO, bool], Task[Batches]],
) -> Format[Table]:
    def read(source: Source, request: ReadRequest) -> Task[Table]:
        arrow = unpack.import_optional("pyarrow", source.name, name)
        old = request.options.rules == "old"
        with ExitStack() as opened, unpack.library_errors(source.name, name):
            if source.is_folder:
                schema, reader = yield from _parquet_folder(source)
            else:
                file = opened.enter_context((yield from source.seekable()))
                schema, reader = yield from open_batches(source, file, old)
            batches, size = [], 0
            for batch in reader:
                batch.validate(full=True)
                batches.append(batch)
                limits.check_bytes(source.name, size := size + batch.nbytes)
                yield Progress(0, 0, f"Reading {source.name}")
            table = arrow.Table.from_batches(batches, schema)
            if not old:
                _refuse_pictures(source.name, schema)
            return (yield from typed.table_of(source.name, _columns(source.name, table, old)))

    return Format(name, recognises, read)


def _refuse_pictures(source: str, schema: Any) -> None:
    """Say how to unpack a table of picture files and their labels, as `datasets` writes it."""
    kinds = {name: feature.get("_type") for name, feature in _described_features(schema).items()}
    named = {kind: name for name, kind in kinds.items()}
    if "Image" in named and "ClassLabel" in named and len(kinds) <= 3:  # the third is a file name
        label = named["ClassLabel"]
        raise LcguiError(
            f"{source} holds pictures. Write them into a folder for each class with this Python, "
            'and open the folder "pictures":\n'
            "import pandas, pathlib\n"
            f"for at, row in pandas.read_parquet({source!r}).iterrows():\n"
            f"    folder = pathlib.Path('pictures', str(row[{label!r}]))\n"
            "    folder.mkdir(parents=True, exist_ok=True)\n"
            f"    (folder / f'{{at}}.png').write_bytes(row[{named['Image']!r}]['bytes'])"
        )


def _columns(source: str, table: Any, old: bool) -> Iterator[tuple[str, TypedColumn | None]]:
    from pyarrow import types

    class_names, pandas = _class_names(table.schema), table.schema.pandas_metadata or {}
    # Parquet gives back only text as categories, but pandas notes which columns were.
    written = pandas.get("columns", ())
    categorical = {x["field_name"] for x in written if x["pandas_type"] == "categorical"}
    index = () if old else pandas.get("index_columns", ())
    while any(map(types.is_struct, table.schema.types)):
        table = table.flatten()
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name in class_names and types.is_integer(column.type):
            codes = column.fill_null(-1).to_numpy()
            known = (codes >= 0) & (codes < len(class_names[name]))
            yield name, typed.of_categories(np.where(known, codes, -1), class_names[name])
        elif name in categorical and name not in index:
            yield name, _typed(column.dictionary_encode())
        elif (matrix := _matrix(column)) is not None:
            limits.check_size(source, *matrix.shape)
            for number, values in enumerate(matrix.T, 1):
                yield f"{name} {number}", TypedColumn(values)
        elif (found := _typed(column)) and (name in index or name.startswith("__index_level_")):
            yield name, found.ignored()
        else:
            yield name, found


def _described_features(schema: Any) -> dict[str, dict]:
    """What the `datasets` library records about each column."""
    about = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    features = about.get("info", {}).get("features", {}).items()
    return {name: feature for name, feature in features if isinstance(feature, dict)}


def _class_names(schema: Any) -> dict[str, list[str]]:
    """The names that the `datasets` library records for the numbers in a column of labels."""
    return {
        name: list(map(str, feature["names"]))
        for name, feature in _described_features(schema).items()
        if feature.get("_type") == "ClassLabel" and "names" in feature
    }


def _matrix(column: Any) -> np.ndarray | None:
    """Return a column of equally long lists of numbers as a (rows, length) array, or else None."""
    from pyarrow import compute, types

    kind = column.type
    if not (types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind)):
        return None
    if not (types.is_floating(kind.value_type) or types.is_integer(kind.value_type)):
        return None
    lengths = compute.list_value_length(column).unique().to_pylist()
    if len(lengths) != 1 or not lengths[0]:
        return None
    return compute.list_flatten(column).to_numpy().reshape(len(column), -1)


def _typed(column: Any) -> TypedColumn | None:
    from pyarrow import types

    kind = column.type
    if types.is_dictionary(kind):
        return typed.of_categories(*_factorize(column))
    if types.is_boolean(kind):
        return typed.of_booleans(column.cast("int8").fill_null(-1).to_numpy())
    if types.is_decimal(kind) or types.is_null(kind):
        return TypedColumn(column.cast("float64").to_numpy())
    if types.is_time(kind):
        column = column.cast("time64[us]", safe=False).cast("int64").cast("duration[us]")
    if types.is_integer(kind) or types.is_floating(kind) or types.is_temporal(kind):
        return typed.of_array(column.to_numpy())
    if str(kind).removeprefix("large_").removesuffix("_view") in ("string", "binary"):
        try:
            texts = column.cast("large_string")  # some databases do not mark their text as such
        except ValueError:
            return None
        return typed.of_texts(Factorized(*_factorize(texts.dictionary_encode())))
    return None


def _factorize(column: Any) -> tuple[np.ndarray, list[str]]:
    whole = column.unify_dictionaries().combine_chunks()
    codes = whole.indices.cast("int32").fill_null(-1).to_numpy()
    return codes, list(map(typed.as_text, whole.dictionary.to_pylist()))


def _is_parquet(source: Source) -> bool:
    if not source.is_folder:
        return source.head.startswith(b"PAR1") and b"\0" in source.head
    names = [entry.name for entry in folders.entries(source.path)]
    one_table = all(map(_DATASET_ENTRY.fullmatch, names))
    return one_table and any(source.path.rglob("*.parquet"))


def _is_feather(source: Source) -> bool:
    head = source.head
    return (head.startswith(_FEATHER_MAGIC) and b"\0" in head) or bool(_STREAM_START.match(head))


PARQUET = _format("Parquet", _is_parquet, _parquet)
FEATHER = _format("Feather", _is_feather, _feather)
