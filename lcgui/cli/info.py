"""`lcgui info`: what a data set holds, and how it was read."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from lcgui.cli import inputs
from lcgui.cli.output import print_json, print_table, say, wait
from lcgui.core import formats
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document
from lcgui.core.project.own_files import own_test

_AT_EACH_END = 20


def _counts(data: Dataset) -> dict[str, Any]:
    classes = dict(zip(data.class_names, data.counts.tolist(), strict=True))
    return {"samples": data.samples, "features": data.features, "classes": classes}


def _print_columns(columns: Sequence[formats.ColumnRole]) -> None:
    def row(column: formats.ColumnRole) -> list[str]:
        role = "marks the test rows" if column.role == "split" else column.role
        return [column.name, role, column.type, column.values, f"{column.gaps:,}"]

    between = len(columns) - 2 * _AT_EACH_END
    rows = list(map(row, columns[:_AT_EACH_END] if between > 1 else columns))
    if between > 1:
        rows += [[f"({between:,} more)", "", "", "", ""], *map(row, columns[-_AT_EACH_END:])]
    print_table(["column", "role", "type", "values", "missing"], rows, left=4)


def run(args: Namespace) -> None:
    if inputs.is_project(args.path):
        document, preview = inputs.read_document(args), None
    else:
        data, preview = wait(formats.read_with_preview(args.path, inputs.read_options(args)))
        document = Document.of(data, test=own_test(args.path, data.layout))
        document = inputs.with_split(document, args)
    data, test = document.data, inputs.read_test(document)
    columns = list(preview.listed.values()) if preview else []
    parts, notes = {"samples": _counts(data)}, inputs.notes_on(data, test)
    if test:
        parts["test samples"] = _counts(test)
    if args.json:
        tested = {"test": parts["test samples"]} if test else {}
        about = {"label": data.layout.label, "notes": notes, "columns": list(map(asdict, columns))}
        print_json({**parts["samples"], **tested, **about})
        return
    sizes = f"{data.samples:,} samples, {data.features:,} features, {len(data.classes):,} classes"
    say(f"{data.name}: {sizes}", *notes)
    if preview:
        _print_columns(preview.columns)
    names = dict.fromkeys(name for part in parts.values() for name in part["classes"])
    print_table(
        ["class", *parts],
        (
            [name, *(f"{part['classes'].get(name, 0):,}" for part in parts.values())]
            for name in names
        ),
    )
