"""The commands and their options. A model's options come from `settings.PARAMS`."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, get_args

from lcgui import __version__
from lcgui.cli.help_text import COMMANDS, Command, Parser, setting_help
from lcgui.core.base.errors import LcguiError
from lcgui.core.comparing.pedestrian_study import experiments
from lcgui.core.data import search
from lcgui.core.data.choices import NA, Boxes, Dates, Depth, Folders, Pixels
from lcgui.core.features import image
from lcgui.core.learning.registry import learners
from lcgui.core.learning.settings import PARAMS, Settings

DEFAULT_FOLDS = 5
_METAVARS = {int: "N", str: "A+B", tuple: "N[,N]"}
_SIDES = range(100, 8001)
_AUTOMATIC = "(default: found automatically)"


def _argument_type(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """Wrap a parser so that argparse shows its error messages."""

    def convert(text: str) -> Any:
        try:
            return parse(text)
        except ValueError as error:
            cause = error if isinstance(error, LcguiError) else f"{text!r} is not a number"
            raise argparse.ArgumentTypeError(str(cause)) from error

    return convert


def _share(text: str) -> float:
    share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    if not 0 <= share < 1:
        raise LcguiError(f"The share must be at least 0 and below 1, not {text}.")
    return share


def _size(text: str) -> tuple[int, int]:
    width, cross, height = text.lower().partition("x")
    size = int(width), int(height if cross else width)
    if any(side not in _SIDES for side in size):
        raise LcguiError(f"Each side must be from {_SIDES[0]} to {_SIDES[-1]} pixels.")
    return size


def _path(text: str) -> Path:
    if not text or "\0" in text:
        raise argparse.ArgumentTypeError(f"{text!r} is not a file name")
    return Path(text)


_FILE: dict[str, Any] = {"metavar": "FILE", "type": _path}
_PATH: dict[str, Any] = {"metavar": "PATH", "type": _path}
_FOLDER: dict[str, Any] = {"metavar": "FOLDER", "type": _path}
_MODEL: dict[str, Any] = {"metavar": "MODEL", "type": _path}
_SHARE: dict[str, Any] = {"metavar": "SHARE", "type": _argument_type(_share)}
_NAMES: dict[str, Any] = {
    "metavar": "NAMES",
    "action": "extend",
    "default": [],
    "type": lambda text: [name.strip() for name in text.split(",")],
}


def _data_options(command: Command, positive: bool = True, shuffle: bool = True) -> None:
    command.arguments.add_argument("path", help="A data file, a folder or a project.", **_PATH)
    text = f"The column that holds each sample's class. {_AUTOMATIC}"
    command.common.add_argument("--label", metavar="NAME|first|last", help=text)

    add = command.splitting.add_argument
    text = "Lock away this share of the samples as the test set, such as 0.2 or 20%%."
    add("--test-share", help=text, **_SHARE)
    text = "The column that says which rows are for training and which for testing."
    add("--split", metavar="NAME|none", help=f"{text} {_AUTOMATIC}")
    text = (
        "Keep rows with the same value in this column, such as a patient's id, on the same side "
        "of every split. With none, even identical rows may be separated."
    )
    add("--group", metavar="COLUMN|none", help=f"{text} {_AUTOMATIC}")
    text = "Order the rows by this column. Train on the earlier rows, and score the later ones."
    add("--time", metavar="COLUMN|none", help=f"{text} {_AUTOMATIC}")
    if shuffle:
        text = (
            "Put the samples in random order before they are split. (default: yes, except for "
            "folders of pictures and the pedestrian study's files)"
        )
        add("--shuffle", action=argparse.BooleanOptionalAction, help=text)
    if positive:
        text = (
            "Of two classes, the one that you are looking for. Precision, recall and F1 are for "
            "this class. (default: a class named like yes or 1, otherwise the smaller class)"
        )
        add("--positive", metavar="CLASS", help=text)

    add = command.tables.add_argument
    add("--drop", help="Columns to leave out, separated by commas.", **_NAMES)
    add("--keep", help="Columns to use that would otherwise be left out, such as ids.", **_NAMES)
    add("--numbers", help="Columns to read as numbers. Any other cell is missing.", **_NAMES)
    add("--categories", help="Columns to read as categories, even if they hold numbers.", **_NAMES)
    add("--text", help="Columns to read as free text, which becomes word counts.", **_NAMES)
    text = "Whether 01/02/2024 has the day or the month first. With text, dates are read as words."
    add("--dates", choices=get_args(Dates), default="auto", help=text)
    text = "Whether NA in a column of text is a missing value, or a name such as North America."
    add("--na", choices=get_args(NA), default="auto", help=text)
    _encoding_option(command)
    text = "Let a cell in quotation marks run over several lines, even if they look like rows."
    add("--multiline", action="store_true", help=text)

    add = command.pictures.add_argument
    text = (
        "How a picture is turned into numbers: its pixel values, the directions of its edges "
        "(hog), or the output of a trained deep network (resnet)."
    )
    add("--features", choices=image.names(), default=argparse.SUPPRESS, help=text)
    text = "With classes, every folder is a class, even one with a name such as test."
    add("--folders", choices=get_args(Folders), default="auto", help=text)
    text = (
        "If the pictures come with boxes around the objects, the boxes are cut out and used as "
        "samples. With ignore, the whole pictures are used."
    )
    add("--boxes", choices=get_args(Boxes), default="auto", help=text)
    text = "With columns, a table with a column for each pixel is not read as pictures."
    add("--pixels", choices=get_args(Pixels), default="auto", help=text)
    text = "For 16-bit pictures: with 16, white is always 65,535. With auto, the values decide."
    add("--depth", choices=get_args(Depth), default="auto", help=text)


def _encoding_option(command: Command) -> None:
    text = f"The character encoding of a text file, such as utf-8 or cp1250. {_AUTOMATIC}"
    command.tables.add_argument("--encoding", metavar="NAME", help=text)


def _model_options(
    command: Command,
    names: Iterable[str] = PARAMS,
    defaults: Settings = Settings(),  # noqa: B008
) -> None:
    """Add the model's options. One that is not given stays out of the namespace."""
    main = {"model", *(name for kind in learners().values() for name in kind.main)}
    for name in names:
        param = PARAMS[name]
        details: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
        if param.type is not bool:
            metavar = "|".join(param.choices) or _METAVARS.get(param.type, "NUMBER")
            metavar = "NAME" if name == "model" else metavar
            details = {"type": _argument_type(param.parse), "metavar": metavar}
        group = command.common if name in main else command.settings
        text = setting_help(name, getattr(defaults, name), name_models="model" in names)
        group.add_argument(param.option, dest=name, default=argparse.SUPPRESS, help=text, **details)
    if "model" in names:
        command.define("models", PARAMS["model"].choices)
        command.define("solvers", PARAMS["solver"].choices)


def _search_options(command: Command, names: Iterable[str]) -> None:
    """Add the options for searching photographs.

    Their names in the namespace have a prefix, since a model has a threshold of its own.
    """
    add = command.photographs.add_argument
    suppressed: dict[str, Any] = {"default": argparse.SUPPRESS}
    for name in names:
        param = search.PARAMS[name]
        details = {**suppressed, "type": _argument_type(param.parse), "help": param.help}
        metavar = _METAVARS.get(param.type, "NUMBER")
        add(param.option, dest=f"search_{name}", metavar=metavar, **details)
    text = "The kind of object to find, if the photographs come with boxes of several kinds."
    add("--object", dest="search_sought", metavar="NAME", help=text, **suppressed)


def _scoring_options(command: Command, or_validation: bool = False) -> None:
    text = (
        "The score that decides which is best: see the list at the end. (default: f1 for two "
        "classes, or for classes of very different sizes, and otherwise accuracy)"
    )
    names = "accuracy", "precision", "recall", "f1", "auc", "ap"
    command.common.add_argument("--score", type=str.lower, choices=names, help=text)
    command.define("scores", {name: name for name in names})
    add = command.common.add_mutually_exclusive_group().add_argument
    text = (
        "Cut the samples into N equal parts. Each part is scored after training on the others. "
        f"(default: {DEFAULT_FOLDS})"
    )
    add("--folds", metavar="N", type=_argument_type(int), help=text)
    if or_validation:
        add("--validation", help="Score on this share of the samples, in place of folds.", **_SHARE)


def _train_options(train: Command) -> None:
    _data_options(train)
    _model_options(train)
    add = train.common.add_mutually_exclusive_group().add_argument
    text = "Keep this share of the samples out of training, and score on them. (default: 0.2)"
    add("--validation", help=text, **_SHARE)
    add("--test", help="Train on all the samples, and score on this other data.", **_PATH)
    train.common.add_argument("--save", help="Save the trained model in this file.", **_MODEL)
    text = "Also measure how far the validation score falls when each column is shuffled."
    train.common.add_argument("--importance", action="store_true", help=text)
    text = (
        "Also learn from these photographs. They must come with boxes around the objects, or not "
        "show the object at all."
    )
    train.photographs.add_argument("--photos", help=text, **_FOLDER)
    _search_options(train, ("smallest", "width", "height"))


def _sweep_options(sweep: Command) -> None:
    add = sweep.common.add_argument
    text = "A setting and the values to try, such as k=1,3,5. Give it twice to vary two settings."
    add("--vary", metavar="NAME=VALUES", action="append", required=True, help=text)
    add("-o", "--output", help="Write the results to this CSV file.", **_FILE)
    _scoring_options(sweep, or_validation=True)
    _data_options(sweep)
    _model_options(sweep)


def _compare_options(compare: Command) -> None:
    add = compare.common.add_argument
    text = "Train the best model on all the samples, and score it on this other data."
    add("--test", help=text, **_PATH)
    add("-o", "--output", help="Write a report (.html) or the table (.csv).", **_FILE)
    _scoring_options(compare)
    _data_options(compare)
    _model_options(compare, ["seed"])
    names = _argument_type(lambda text: [PARAMS["model"].parse(x) for x in text.split(",")])
    text = "The models to try, separated by commas: see the list at the end. (default: all)"
    add("--models", help=text, metavar="NAMES", action="extend", default=[], type=names)
    compare.define("models", PARAMS["model"].choices)


def parser() -> argparse.ArgumentParser:
    top = Parser(
        prog="lcgui",
        usage="lcgui [PATH]\n       lcgui COMMAND ...",
        description="See how classifiers work. With no command, lcgui opens its window. PATH is a "
        "data file, a folder or a project to open in it.",
        epilog="`lcgui COMMAND --help` shows an example and the command's options.",
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"lcgui {__version__}")
    subparsers = top.add_subparsers(
        title="commands", dest="command", metavar="COMMAND", required=True, prog="lcgui",
        parser_class=Command,
    )  # fmt: skip
    info, train, predict, sweep, compare, prepare, report, plot, grade, detect = commands = [
        subparsers.add_parser(name, help=about.summary, about=about)
        for name, about in COMMANDS.items()
    ]

    _data_options(info, positive=False, shuffle=False)
    _train_options(train)
    _sweep_options(sweep)
    _compare_options(compare)

    for command in (predict, detect):
        text = "A model that was saved by `lcgui train --save`, or a project."
        command.arguments.add_argument("saved", help=text, **_MODEL)

    text = "The new data. If it has labels, the predictions are scored too."
    predict.arguments.add_argument("path", help=text, **_PATH)
    text = "Write the predictions to this CSV file."
    predict.common.add_argument("-o", "--output", help=text, **_FILE)
    add = predict.common.add_argument
    text = "Write only each sample's id and its label, as a competition wants them."
    add("--submission", action="store_true", help=text)
    text = "The sample submission to follow. (default: sample_submission.csv beside the data)"
    add("--like", help=text, **_FILE)
    text = "In a submission, give probabilities in place of labels. (default: as the sample does)"
    add("--probabilities", action=argparse.BooleanOptionalAction, help=text)
    text = "Train a project's model on its locked rows too. This needs a final test first."
    add("--every-row", action="store_true", help=text)
    _encoding_option(predict)

    text = "A photograph, or a folder of them."
    detect.arguments.add_argument("path", metavar="PHOTOS", type=_path, help=text)
    add = detect.common.add_argument
    text = "Write the boxes (as CSV and COCO JSON) and the marked pictures into this folder."
    add("-o", "--output", help=text, **_FOLDER)
    add("--all", action="store_true", help="Also list the boxes that score below the threshold.")
    _search_options(detect, search.PARAMS)

    text = "The folder that holds train/pos, train/neg, test/pos and test/neg."
    prepare.arguments.add_argument("path", help=text, **_FOLDER)
    text = "Replace the four files if they exist."
    prepare.common.add_argument("--overwrite", action="store_true", help=text)

    add = report.common.add_argument
    text = "The web page to write. (default: report.html)"
    add("-o", "--output", help=text, default=Path("report.html"), **_FILE)
    add("--test", help="The test set. (default: the one that comes with the data)", **_PATH)
    text = (
        "Learn from two thirds of these photographs, and report the detector's score on the rest."
    )
    add("--photos", help=text, **_FOLDER)
    _data_options(report)
    _model_options(report, experiments.ADJUSTABLE, experiments.DEFAULTS)

    add = plot.common.add_argument
    text = "The picture (.png or .svg) or the web page (.html) to write."
    add("-o", "--output", help=text, required=True, **_FILE)
    text = "The picture's size in pixels. (default: 1600x1200)"
    add("--size", metavar="WIDTHxHEIGHT", type=_argument_type(_size), help=text)
    text = (
        "For a web page: a setting and the values of its slider, such as k=1,3,5. Give it twice "
        "to vary two settings. Without it, a lesson's page has all of its steps."
    )
    add("--vary", metavar="NAME=VALUES", action="append", default=[], help=text)
    _data_options(plot, shuffle=False)
    _model_options(plot)

    add = grade.arguments.add_argument
    text = "The lecturer's copy of the lesson, which has the answers."
    add("lesson", metavar="DRAFT", type=_path, help=text)
    text = "The folder of the students' files, or the ZIP that Moodle or Canvas gives."
    add("folder", metavar="HAND_INS", type=_path, help=text)
    add = grade.common.add_argument
    add("-o", "--output", help="Write the marks to this CSV file.", **_FILE)
    text = "Write the file in the form that this course site imports."
    add("--site", choices=("moodle", "canvas"), type=str.lower, help=text)

    for command in commands:
        add = command.common.add_argument
        add("--json", action="store_true", help="Print the result as JSON, for other programs.")
        add("-h", "--help", action="help", help="Show this help.")
    return top
