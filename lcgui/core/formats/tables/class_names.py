"""Converting labels to classes, and classes back to cells."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar
from urllib.parse import quote, unquote

import numpy as np

from lcgui.core.base.words import spelling_key
from lcgui.core.data.dataset import UNLABELLED, Dataset, ReadOptions
from lcgui.core.formats.declaration import Pictures
from lcgui.core.formats.tables import cells
from lcgui.core.formats.tables.parts import Factorized

Labelled = TypeVar("Labelled", Dataset, Pictures)

_split_at_numbers = re.compile(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)").split


def classes_of(values: Sequence[float | str]) -> tuple[list, np.ndarray]:
    """Return the sorted classes of some labels, and the code of each label.

    The classes are ints if every label is a whole number, else floats, else text.
    """
    labels: list
    if any(isinstance(value, str) for value in values):
        labels = [cells.to_text(x if isinstance(x, str) else float(x)) for x in values]
    elif all(float(value).is_integer() and abs(float(value)) < 2**63 for value in values):
        labels = [int(value) for value in values]
    else:
        labels = [float(value) for value in values]
    classes = sorted(set(labels), key=_class_order)
    index = {label: code for code, label in enumerate(classes)}
    return classes, np.array([index[label] for label in labels], np.int32)


def _class_order(label: float | str) -> tuple:
    """A sort key that compares the numbers within names by value, so that 2 comes before 10."""
    parts: list = _split_at_numbers(label) if isinstance(label, str) else []
    parts[1::2] = map(float, parts[1::2])
    return parts, label


def in_saved_order(data: Labelled, options: ReadOptions) -> Labelled:
    """For an old saved project or model, sort the classes as plain text, with 10 before 2."""
    if options.rules != "old":
        return data
    classes: list = sorted(data.classes)
    codes = np.array([*map(classes.index, data.classes), UNLABELLED], np.int32)
    return replace(data, classes=classes, codes=codes[data.codes])


def merge_spellings(column: Factorized) -> tuple[Factorized, list[str]]:
    """Give words that differ only in letter case their commonest spelling.

    Also returns the spellings that were changed.
    """
    keys = [spelling_key(x) if isinstance(x, str) else x for x in column.values]
    if len(set(keys)) == len(keys):
        return column, []
    usual: dict[float | str, float | str] = {}
    for code in np.argsort(-column.counts, kind="stable"):
        usual.setdefault(keys[code], column.values[code])
    values = [usual[key] for key in keys]
    changed = [old for old, new in zip(column.values, values, strict=True) if old != new]
    return column.renamed(values) if changed else column, changed


def clean_labels(column: Factorized) -> tuple[Factorized, list[str]]:
    """Remove text marks and final full stops from labels, and merge their spellings.

    Also returns the spellings that were merged.
    """
    values = column.values
    if all(isinstance(value, str) and value.startswith("'") for value in values):
        return column.renamed([unquote(value[1:]) for value in values]), []
    if all(isinstance(value, str) and value.endswith(".") and value[:-1] for value in values):
        column = column.renamed([value[:-1] for value in values])  # C4.5 ends each row so
    return merge_spellings(column)


def label_cells(names: Sequence[str]) -> list[str]:
    """Return cells that read back as exactly these class names, and never as formulas.

    If any name would be misread, all get a leading apostrophe, which marks text in a spreadsheet.
    """
    if all(
        name.isascii() and name.isdigit() and name == cells.to_text(float(name)) for name in names
    ):
        return list(names)
    plain = all(
        name[:1].isalpha() and name.isprintable() and name[-1] != "." and cells.parse(name) == name
        for name in names
    )
    if plain and len(set(map(spelling_key, names))) == len(names):
        return list(names)
    return [
        f"'{name}"
        if name.isprintable() and unquote(cells.clean(f"'{name}")) == f"'{name}"
        else f"'{quote(name, safe='')}"
        for name in names
    ]
