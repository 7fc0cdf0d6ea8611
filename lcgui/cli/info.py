"""`lcgui info`: what a data set holds, and how it was read."""

from argparse import Namespace
from typing import Any

from lcgui.cli import inputs
from lcgui.cli.output import print_json, print_table, say
from lcgui.core.data.dataset import Dataset


def _counts(data: Dataset) -> dict[str, Any]:
    classes = dict(zip(data.class_names, data.counts.tolist(), strict=True))
    return {"samples": data.samples, "features": data.features, "classes": classes}


def run(args: Namespace) -> None:
    data = inputs.read_data(args)
    parts, notes = {"samples": _counts(data)}, list(data.notes)
    if path := inputs.own_test(args.path):
        test = inputs.read_test(path, data)
        parts["test samples"] = _counts(test)
        notes += [f"Test set: {note}" for note in test.notes if note not in data.notes]
    if args.json:
        tested = {"test": parts["test samples"]} if path else {}
        print_json({**parts["samples"], **tested, "label": data.layout.label, "notes": notes})
        return
    sizes = f"{data.samples:,} samples, {data.features:,} features, {len(data.classes):,} classes"
    say(f"{data.name}: {sizes}", *notes)
    names = dict.fromkeys(name for part in parts.values() for name in part["classes"])
    print_table(
        ["class", *parts],
        (
            [name, *(f"{part['classes'].get(name, 0):,}" for part in parts.values())]
            for name in names
        ),
    )
