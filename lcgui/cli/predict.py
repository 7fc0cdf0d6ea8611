"""`lcgui predict`: predict the class of each sample of new data."""

from argparse import Namespace
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from lcgui.cli import inputs
from lcgui.cli.output import escape_controls, nan_to_none, print_json, say, wait, warn, warned
from lcgui.cli.results import scores_json
from lcgui.core import project
from lcgui.core.base.errors import LcguiError
from lcgui.core.comparing import submission, test_sets
from lcgui.core.comparing.predictions import Predictions
from lcgui.core.formats.export import write_table
from lcgui.core.project import applying, saved_models
from lcgui.core.project.work import Work

_MOST_SUPPORTS = 20_000_000
"""A higher limit than the window's, since these predictions are not saved in a project."""


def run(args: Namespace) -> None:
    submitting = args.submission or args.like or args.probabilities is not None
    if submitting and not args.output:
        raise LcguiError("A submission needs a file to go to. Add -o submission.csv.")
    like = args.like or (submission.find_sample(args.path) if submitting else None)
    inputs.check_output(args.output, args.path, args.saved, like)
    sample = wait(submission.read_sample(like))
    model_work, data_work = (_work(path, args.output) for path in (args.saved, args.path))
    model_document = model_work.document if model_work else None
    if args.every_row and not (
        model_work and applying.may_use_every_row(model_work.document, model_work.results)
    ):
        raise LcguiError("--every-row is for a project whose test share has had its final test.")
    refit = applying.refit_on_every_row if args.every_row else applying.refit
    saved = wait(refit(model_document)) if model_document else saved_models.load(args.saved)
    if model_document and model_document.start is not None:
        warn("Training did not start from the weights that you set by hand.")
    description = saved.description
    if args.encoding:
        description.layout = replace(description.layout, encoding=args.encoding)
    data = wait(
        applying.data_of(data_work.document, description)
        if data_work
        else applying.read(args.path, description)
    )
    if args.output and data.path:  # even a figure that lcgui wrote is a sample here
        name = args.output.resolve().name.lower()
        inputs.check_output(args.output, *(data.path / x for x in data.files if x.lower() == name))
    predictions = wait(applying.predict(saved, data, most=_MOST_SUPPORTS))
    scored = predictions.evaluation and not data_work
    if model_work and scored and test_sets.is_test_file(data.path, model_work.document):
        if args.every_row:
            warn(applying.TRAINING_DATA_NOTE)
        else:
            wait(
                test_sets.TestCounter().add_look(model_work.document, model_work.looks, predictions)
            )
            warn(applying.look_note(model_work.document))
    warn(*predictions.notes, *predictions.warnings)
    wrote = f"Wrote {predictions.samples:,} predictions to {args.output}."
    if submitting:
        wrote = submission.write(args.output, predictions, sample, args.probabilities)
    elif args.output:
        write_table(args.output, *predictions.table())
    if args.json:
        print_json(_json(predictions, description.classes) | {"files": data.files})
        return
    if args.output:
        say(wrote, predictions.summary)
        return
    _print(predictions)
    if predictions.evaluation:
        warn(predictions.summary)


def _work(path: Path, output: Path | None) -> Work | None:
    if not inputs.is_project(path) or saved_models.is_model(path):
        return None
    work = Work(wait(project.load(path.expanduser())).project)
    inputs.check_output(output, *work.inputs)
    return work


def _json(predictions: Predictions, classes: list) -> dict[str, Any]:
    result = {
        "predictions": [classes[code] for code in predictions.predicted.tolist()],
        "ids": predictions.ids(),
        "classes": [classes[code] for code in predictions.known],
        "measure": predictions.measure,
        "probabilities": None,
        "notes": predictions.notes + predictions.warnings,
        "warnings": warned,
    }
    if predictions.complete:
        key = "class_scores" if predictions.measure == "score" else "probabilities"
        # Tuples, since the cycle collector would go through a million lists again and again
        result[key] = list(zip(*predictions.support.T.tolist(), strict=True))
    if predictions.evaluation:  # replace NaN here, so that the rows need no search for it
        result["scores"] = nan_to_none(scores_json(predictions.evaluation))
    return result


def _print(predictions: Predictions) -> None:
    """Print the table without rich, which takes minutes over a million rows."""
    names = [escape_controls(name) for name in predictions.class_names]
    heading, ids = escape_controls(predictions.id_name or "sample"), predictions.ids()
    if not "".join(ids).isprintable():
        ids = list(map(escape_controls, ids))
    width = max(len(heading), max(map(len, ids)))
    print(f"{heading:>{width}}  prediction")
    labels = np.array(names, object)[predictions.predicted].tolist()
    print("\n".join(map("  ".join, zip(map(str.rjust, ids, repeat(width)), labels, strict=True))))
