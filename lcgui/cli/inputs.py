"""Builds a document from the parsed arguments, and from a data file or a project."""

import os
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from lcgui.cli.output import wait, warn
from lcgui.core import formats, project
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.files import check_replaceable
from lcgui.core.base.platforms import command_line
from lcgui.core.comparing import test_sets
from lcgui.core.data import splits
from lcgui.core.data.dataset import TYPE_OPTIONS, Dataset, ReadOptions
from lcgui.core.data.search import Search
from lcgui.core.document import Document, locking, opening
from lcgui.core.explaining import leaks
from lcgui.core.formats.boxes import detection_set
from lcgui.core.learning import registry, settings_text
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.project.own_files import own_test, refuse_input
from lcgui.core.reports.commands import ProjectFile


def read_options(args: Namespace) -> ReadOptions:
    """Build `ReadOptions`. Each field comes from the option of the same name."""
    given = {x.name: getattr(args, x.name) for x in fields(ReadOptions) if hasattr(args, x.name)}
    given |= {name: tuple(names) for name, names in given.items() if isinstance(names, list)}
    kind = getattr(args, "search_sought", None)
    return detection_set.with_defaults(args.path, ReadOptions(**given), given.get("features"), kind)


def is_project(path: Path) -> bool:
    return path.suffix.lower() == project.SUFFIX and not path.is_dir()


def read_document(
    args: Namespace, output: Path | None = None, varied: Iterable[str] = ()
) -> Document:
    """Read the document that a command works on. `output` is first checked against every input."""
    return read_project(args, output, varied).document


def read_project(
    args: Namespace, output: Path | None = None, varied: Iterable[str] = ()
) -> project.Project:
    """Read the project at PATH, or make one of the data there, and apply the options."""
    return read_with_file(args, output, varied)[0]


def read_with_file(
    args: Namespace, output: Path | None = None, varied: Iterable[str] = ()
) -> tuple[project.Project, ProjectFile | None]:
    """Do `read_project`. If PATH is a project, also return what it holds without the options."""
    check_output(output, args.path, getattr(args, "test", None))
    if is_project(args.path):
        opened = wait(project.load(args.path.expanduser())).project
        linked = {path for each in opened.documents for path in (each.origin.path, each.test)}
        check_output(output, *linked)
        document = _with_given_settings(_read_again(opened.document, args), args, varied)
    else:
        settings = settings_from(args, varied)
        _warn_of_unused(given_settings(args), settings, varied)
        data = wait(formats.read(args.path, read_options(args)))
        settings = opening.first_settings(data, **_implied_settings(args, varied))
        document = Document.of(data, settings, test=own_test(args.path, data.layout))
        opened = project.Project(document)
    file = ProjectFile(args.path.name, opened.document) if is_project(args.path) else None
    return replace(opened, document=with_split(document, args)), file


def _read_again(document: Document, args: Namespace) -> Document:
    """Read a project's data again, if any options for reading were given."""
    data, given = document.data, read_options(args).chosen
    given.pop("features", None)
    if given:
        option = next(iter(given)).replace("_", "-")
        if data.added:
            raise LcguiError(
                f"--{option} would read {data.name} again, and lose the added crops. Leave it out."
            )
        if data.path is None:
            raise LcguiError(f"--{option} needs a file to read, and {data.name} has none.")
        label = given.pop("label", data.layout.label)
        options = data.options.changed(label, given.pop("drop", ()))
        retyped = {*args.numbers, *args.categories, *args.text}
        for name in ("keep", *TYPE_OPTIONS.values()):
            earlier = (column for column in getattr(options, name) if column not in retyped)
            given[name] = (*earlier, *getattr(args, name))
        wait(opening.check_unchanged(document))
        again = wait(formats.read(data.path, replace(options, **given)))
        fresh = Document.of(again, document.settings, test=own_test(data.path, again.layout))
        document = wait(opening.reread(document, fresh))
    if data.images is not None and getattr(args, "features", data.layout.kind) != data.layout.kind:
        from lcgui.core.features import pictures

        featured = wait(pictures.with_features(document.data, args.features))
        document = opening.with_features(document, featured)
    return document


def _with_given_settings(document: Document, args: Namespace, varied: Iterable[str]) -> Document:
    """Apply the options for settings to a project's document.

    It keeps its model, unless another is named or the varied parameter belongs to another.
    """
    given, models = given_settings(args), _models_with(varied)
    if models and document.settings.model not in models:
        given = {"model": models[0]} | given
    document = document.tuned(**given)
    _warn_of_unused(given, document.settings, varied)
    return document


def with_split(document: Document, args: Namespace) -> Document:
    """Apply the options for the split, the test set and the positive class."""
    given = {name: value for name, value in vars(args).items() if value is not None}
    if "test" in given and given.get("test_share"):
        raise LcguiError("Give --test or --test-share, not both.")
    if "positive" in given:
        document = replace(document, positive=positive_code(document.data, args.positive))
    if "test_share" in given:
        document = wait(locking.with_test_share(document, args.test_share, given.get("shuffle")))
    if "shuffle" in given:
        ranks = splits.ranks_of(document.data, document.settings.seed, args.shuffle)
        document = replace(document, ranks=ranks)
    share, test = given.get("validation", document.share), given.get("test", document.test)
    return replace(document, share=share, test=test)


def shuffles(args: Namespace, data: Dataset) -> bool:
    return not data.ordered if args.shuffle is None else args.shuffle


def read_test(document: Document) -> Dataset | None:
    return wait(test_sets.load(document)) if test_sets.has_test(document) else None


def notes_on(data: Dataset, test: Dataset | None) -> list[str]:
    further = (note for note in (test.notes if test else ()) if note not in data.notes)
    return [*data.notes, *(f"Test set: {note}" for note in further)]


def search_from(args: Namespace, search: Search) -> Search:
    given = {x.name: f"search_{x.name}" for x in fields(Search)}
    return replace(search, **{x: getattr(args, key) for x, key in given.items() if key in args})


def given_settings(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in PARAMS if hasattr(args, name)}


def settings_from(args: Namespace, varied: Iterable[str] = ()) -> Settings:
    """Build the settings from the options, so that they can be checked before the data is read."""
    return Settings(**_implied_settings(args, varied))


def _implied_settings(args: Namespace, varied: Iterable[str]) -> dict[str, Any]:
    """Return the settings that the options give.

    Without --model, the other options imply the model: --k means kNN, and --rounds AdaBoost.
    """
    given = given_settings(args)
    models = _models_with({*given, *varied})
    return ({"model": models[0]} if models else {}) | given


def _models_with(names: Iterable[str]) -> list[str]:
    """Return the models that have one of these parameters as their own."""
    return [name for name, kind in registry.learners().items() if set(names) & kind.own.keys()]


def _warn_of_unused(given: Iterable[str], settings: Settings, varied: Iterable[str]) -> None:
    if "model" not in varied:
        for name in set(given) - {"model", "seed", *registry.learner(settings.model).params}:
            model = settings_text.value_text("model", settings.model)
            warn(f"{PARAMS[name].option} has no effect on the model {model}.")


def leak_warning(data: Dataset) -> list[str]:
    if not (columns := wait(leaks.leaking_columns(data))):
        return []
    which, names = "them" if len(columns) > 1 else "it", command_line([",".join(columns)])
    return [f"{leaks.sentence(columns)} To leave {which} out: --drop {names}"]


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


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Refuse an output file that cannot be written or that holds the input, before any work."""
    if output is None:
        return
    target = output.resolve()
    if target.is_dir() or not target.parent.is_dir():
        cause = "it is a folder" if target.is_dir() else "its folder does not exist"
        raise LcguiError(f"Cannot write {output}: {cause}.")
    if not os.access(target.parent, os.W_OK):
        raise LcguiError(f"Cannot write {output}: its folder is read-only.")
    refuse_input(output, filter(None, inputs))
    check_replaceable(output)
