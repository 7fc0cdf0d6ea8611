"""From parsed arguments to data, settings and splits."""

import os
import shlex
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from lcgui.cli.output import wait, warn
from lcgui.core import formats, models
from lcgui.core.base.errors import LcguiError
from lcgui.core.data import splits
from lcgui.core.data.dataset import Dataset, Layout, ReadOptions
from lcgui.core.data.problem import Problem
from lcgui.core.explaining import leaks
from lcgui.core.models import settings_text
from lcgui.core.models.settings import PARAMS, Settings
from lcgui.core.project.own_files import refuse_input


def read_options(args: Namespace) -> ReadOptions:
    """Each field of `ReadOptions` comes from the option of its name."""
    given = {x.name: getattr(args, x.name) for x in fields(ReadOptions) if hasattr(args, x.name)}
    given |= {"drop": tuple(args.drop), "keep": tuple(args.keep)}
    return ReadOptions(**given)


def read_data(args: Namespace) -> Dataset:
    return wait(formats.read(args.path, read_options(args)))


def read_test(path: Path, data: Dataset) -> Dataset:
    return wait(formats.read(path, data.options, data.layout))


def own_test(path: Path, layout: Layout) -> Path | None:
    """The test set within a folder or an archive. One that only lies nearby is not assumed."""
    found = formats.find_test(path, layout)
    return found if found and found.is_relative_to(path.expanduser()) else None


def given_settings(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in PARAMS if hasattr(args, name)}


def settings_from(args: Namespace, varied: Iterable[str] = ()) -> Settings:
    """Without --model, the options tell which is meant: --k is kNN's, and --rounds AdaBoost's."""
    given = given_settings(args)
    named = {*given, *varied}
    owners = [name for name, kind in models.learners().items() if named & kind.own.keys()]
    settings = Settings(**({"model": owners[0]} if owners else {}) | given)
    if "model" not in varied:
        for name in given.keys() - {"model", "seed", *models.learner(settings.model).params}:
            model = settings_text.value_text("model", settings.model)
            warn(f"{PARAMS[name].option} has no effect on the model {model}.")
    return settings


def settings_for(data: Dataset, args: Namespace, settings: Settings) -> Settings:
    """If nothing named or implied a model, the usual one for this data."""
    left_open = not hasattr(args, "model") and settings.model == Settings().model
    return replace(settings, model=models.usual_model(data)) if left_open else settings


def leak_warning(data: Dataset) -> list[str]:
    column = wait(leaks.giveaway(data))
    if column is None:
        return []
    return [f"{leaks.sentence(column)} To leave it out: --drop {shlex.quote(column)}"]


def positive_code(data: Dataset, label: str | None) -> int | None:
    if label is None:
        return None
    if (count := int((data.counts > 0).sum())) != 2:
        raise LcguiError(f"--positive is for two classes, and {data.name} has {count}.")
    if label in data.class_names:
        return data.class_names.index(label)
    try:
        return data.classes.index(float(label))
    except ValueError:
        names = " and ".join(data.class_names)
        raise LcguiError(f"There is no class {label!r}: {data.name} has {names}.") from None


def split(data: Dataset, args: Namespace, seed: int) -> Problem:
    """The same stratified split as the window makes."""
    shuffle = not data.ordered if args.shuffle is None else args.shuffle
    share = splits.VALIDATION_SHARE if args.validation is None else args.validation
    train, validation = splits.holdout(splits.holdout_ranks(data.codes, seed, shuffle), share)
    return Problem(data, train, validation, positive_code(data, args.positive))


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Refuse, before the work, a file that cannot be written or that holds the input."""
    if output is None:
        return
    target = output.resolve()
    if target.is_dir() or not target.parent.is_dir():
        cause = "it is a folder" if target.is_dir() else "its folder does not exist"
        raise LcguiError(f"Cannot write {output}: {cause}.")
    if not os.access(target.parent, os.W_OK):
        raise LcguiError(f"Cannot write {output}: its folder is read-only.")
    if target.exists() and not target.is_file():
        raise LcguiError(f"Cannot write {output}: it is not an ordinary file.")
    refuse_input(output, filter(None, inputs))
