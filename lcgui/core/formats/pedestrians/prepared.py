"""One of the study's prepared files: delimited text with no header, and 1 or 0 first."""

from pathlib import Path

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.formats import folders
from lcgui.core.formats.declaration import Format, ReadRequest
from lcgui.core.formats.pedestrians import sample_files
from lcgui.core.formats.pedestrians.file_names import (
    FILES,
    FIRST_HALF,
    SECOND_HALF,
    TEST,
    TRAIN,
    child,
    stem,
)
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables.reading import delimited
from lcgui.core.formats.tables.table import Table

FEATURES = 2330


def recognises(source: Source) -> bool:
    """Whether a file's name or width suggests the study. `read` then checks its cells."""
    if source.is_file and stem(source.name) in FILES:
        return True
    lines = [line for line in source.first_text[:300_000].splitlines()[:50] if len(line) > FEATURES]
    return any(
        len(line.split(separator, FEATURES + 1)) == FEATURES + 1
        for line in lines
        for separator in (None, b",", b";", b"\t", b"|")
    )


def read(source: Source, request: ReadRequest) -> Task[Table]:
    table = yield from delimited.read(source, request)
    return sample_files.mark_as_study(table) if _is_study_table(table) else table


def _is_study_table(table: Table) -> bool:
    name = stem(table.source)
    # Other people call a file test_data.csv too, and put its label anywhere.
    named = name in FILES and (name != TEST or "." not in table.source)
    if table.schema.names is not None or not (named or table.width == FEATURES + 1):
        return False
    numeric = len(table.text_columns) * 20 < table.width or all(
        np.isnan(table.numbers(at)).mean() < 0.5 for at in table.text_columns
    )
    return numeric and bool(np.isin(table.numbers(0), (-1, 0, 1)).mean() > 0.5)


def find_test_in(folder: Path) -> Path | None:
    samples = child(folder, "test")
    return child(folder, TEST) or (samples if sample_files.is_set(samples) else None)


def test_set(source: Source) -> Path | None:
    training = stem(source.name) in (TRAIN, FIRST_HALF, SECOND_HALF)
    return find_test_in(source.path.parent) if training else None


def companions(source: Source) -> list[Path]:
    beside = folders.entries(source.path.parent) if stem(source.name) in FILES else []
    return [path for path in beside if stem(path.name) in FILES]


FORMAT = Format("the pedestrian study's prepared file", recognises, read, test_set, companions)
