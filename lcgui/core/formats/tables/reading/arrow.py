"""Parquet and Feather, through Apache Arrow."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.formats import unpack
from lcgui.core.formats.declaration import Format, ReadRequest
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables.parts import Factorized
from lcgui.core.formats.tables.reading import typed
from lcgui.core.formats.tables.reading.typed import TypedColumn
from lcgui.core.formats.tables.table import Table

_BATCH_CELLS = 2_000_000


def _parquet(source: str, file: BinaryIO) -> tuple[Any, Iterator[Any]]:
    from pyarrow import parquet

    reader = parquet.ParquetFile(file, pre_buffer=False, page_checksum_verification=True)
    about = reader.metadata
    limits.check_size(source, about.num_rows, about.num_columns - 1)
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    limits.check_bytes(source, sum(group.total_byte_size for group in groups))
    chunks = (group.column(at) for group in groups for at in range(group.num_columns))
    limits.check_bytes(source, sum(chunk.num_values for chunk in chunks))  # lists hold many a row
    rows = max(_BATCH_CELLS // max(about.num_columns, 1), 2000)
    return reader.schema_arrow, reader.iter_batches(rows)


def _feather(source: str, file: BinaryIO) -> tuple[Any, Iterator[Any]]:
    from pyarrow import ipc

    reader = ipc.open_file(file)
    limits.check_size(source, reader.count_rows(), len(reader.schema) - 1)
    return reader.schema, map(reader.get_batch, range(reader.num_record_batches))


def _format(name: str, magic: bytes, open_batches: Any) -> Format[Table]:
    def read(source: Source, request: ReadRequest) -> Task[Table]:
        arrow = unpack.import_optional("pyarrow", source.name, name)
        with (yield from source.seekable()) as file, unpack.library_errors(source.name, name):
            schema, reader = open_batches(source.name, file)
            batches, size = [], 0
            for batch in reader:
                batch.validate(full=True)
                batches.append(batch)
                limits.check_bytes(source.name, size := size + batch.nbytes)
                yield Progress(0, 0, f"Reading {source.name}")
            table = arrow.Table.from_batches(batches, schema)
            return (yield from typed.table_of(source.name, _columns(source.name, table)))

    return Format(name, lambda source: source.head.startswith(magic) and b"\0" in source.head, read)


def _columns(source: str, table: Any) -> Iterator[tuple[str, TypedColumn | None]]:
    from pyarrow import types

    class_names = _class_names(table.schema)
    # Parquet gives back only text as categories, but pandas notes which columns were.
    written = (table.schema.pandas_metadata or {}).get("columns", ())
    categorical = {x["field_name"] for x in written if x["pandas_type"] == "categorical"}
    while any(map(types.is_struct, table.schema.types)):
        table = table.flatten()
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name in class_names and types.is_integer(column.type):
            codes = column.fill_null(-1).to_numpy()
            known = (codes >= 0) & (codes < len(class_names[name]))
            yield name, typed.of_categories(np.where(known, codes, -1), class_names[name])
        elif name in categorical:
            yield name, _typed(column.dictionary_encode())
        elif (matrix := _matrix(column)) is not None:
            limits.check_size(source, *matrix.shape)
            for number, values in enumerate(matrix.T, 1):
                yield f"{name} {number}", TypedColumn(values)
        elif (found := _typed(column)) and name.startswith("__index_level_"):  # pandas' row names
            yield name, found.ignored()
        else:
            yield name, found


def _class_names(schema: Any) -> dict[str, list[str]]:
    """The names that the `datasets` library records for the numbers in a column of labels."""
    about = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    features = about.get("info", {}).get("features", {}).items()
    return {
        name: list(map(str, feature["names"]))
        for name, feature in features
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and "names" in feature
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


PARQUET = _format("Parquet", b"PAR1", _parquet)
FEATHER = _format("Feather", b"ARROW1", _feather)
