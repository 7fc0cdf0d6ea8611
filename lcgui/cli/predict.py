"""`lcgui predict`: a model's answer for each sample of new data."""

from argparse import Namespace
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from lcgui.cli import inputs
from lcgui.cli.output import escape_controls, nan_to_none, print_json, say, wait, warn
from lcgui.cli.results import scores_json
from lcgui.core import project
from lcgui.core.comparing.predictions import Predictions
from lcgui.core.document import Document
from lcgui.core.formats.export import write_table
from lcgui.core.project import applying, saved_models
from lcgui.core.project.work import Work

_MOST_SUPPORTS = 20_000_000
"""More than the window keeps, since these go into no project."""


def run(args: Namespace) -> None:
    inputs.check_output(args.output, args.path, args.saved)
    trainer, source = (_document(path, args.output) for path in (args.saved, args.path))
    saved = wait(applying.refit(trainer)) if trainer else saved_models.load(args.saved)
    if trainer and trainer.start is not None:
        warn("The model trained from zero, not from the weights that were set by hand.")
    about = saved.description
    data = wait(applying.data_of(source, about) if source else applying.read(args.path, about))
    if args.output and data.path:  # even an earlier figure is a sample
        name = args.output.resolve().name.lower()
        inputs.check_output(args.output, *(data.path / x for x in data.files if x.lower() == name))
    found = wait(applying.predict(saved, data, most=_MOST_SUPPORTS))
    if args.output:
        write_table(args.output, *found.table())
    if args.json:
        print_json(_json(found, about.classes) | {"files": data.files})
        return
    warn(*found.notes)
    if args.output:
        say(f"Wrote {found.samples:,} predictions to {args.output}.", found.summary)
        return
    _print(found)
    if found.evaluation:
        warn(found.summary)


def _document(path: Path, output: Path | None) -> Document | None:
    if not inputs.is_project(path) or saved_models.is_model(path):
        return None
    work = Work(wait(project.load(path.expanduser())).project)
    inputs.check_output(output, *work.inputs)
    return work.document


def _json(found: Predictions, classes: list) -> dict[str, Any]:
    result = {
        "predictions": [classes[code] for code in found.predicted.tolist()],
        "ids": found.ids(),
        "classes": [classes[code] for code in found.known],
        "measure": found.measure,
        "probabilities": None,
        "notes": found.notes,
    }
    if found.complete:
        key = "class_scores" if found.measure == "score" else "probabilities"
        # Tuples, since the cycle collector would go through a million lists again and again
        result[key] = list(zip(*found.support.T.tolist(), strict=True))
    if found.evaluation:  # an undefined score would have every row searched for NaN
        result["scores"] = nan_to_none(scores_json(found.evaluation))
    return result


def _print(found: Predictions) -> None:
    """Laid out by hand, since rich takes minutes over a million rows."""
    names = [escape_controls(name) for name in found.class_names]
    heading, firsts = escape_controls(found.id_name or "sample"), found.ids()
    if not "".join(firsts).isprintable():
        firsts = list(map(escape_controls, firsts))
    width = max(len(heading), max(map(len, firsts)))
    print(f"{heading:>{width}}  prediction")
    seconds = np.array(names, object)[found.predicted].tolist()
    print(
        "\n".join(map("  ".join, zip(map(str.rjust, firsts, repeat(width)), seconds, strict=True)))
    )
