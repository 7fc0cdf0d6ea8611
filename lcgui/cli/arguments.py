"""The commands and their options. A model's options come from `settings.PARAMS`."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NoReturn, get_args

from lcgui import __version__
from lcgui.core.base.errors import LcguiError
from lcgui.core.comparing.pedestrian_study import experiments
from lcgui.core.data import search
from lcgui.core.data.choices import NA, Boxes, Dates, Depth, Folders
from lcgui.core.features import image
from lcgui.core.learning.params import as_typed
from lcgui.core.learning.settings import PARAMS, Settings

COMMANDS = {
    "info": "count a data set's samples, features and classes",
    "train": "train a model and score it",
    "predict": "classify new data with a saved model, or with a project's",
    "sweep": "try the values of one or two parameters",
    "compare": "tune every model, rank them, and test the winner",
    "prepare": "turn the pedestrian study's raw folders into its four files",
    "report": "write a project up as a web page, or run the pedestrian study on some data",
    "plot": "draw the class regions to a PNG or SVG file",
    "grade": "mark a folder of hand-ins against a lesson",
    "detect": "find a picture model's positive class in photographs",
}
DEFAULT_FOLDS = 5
_METAVARS = {int: "N", str: "A+B", tuple: "N[,N]"}
_SIDES = range(100, 8001)
_ENCODING_HELP = "of a text file, such as cp1250 (default: worked out)"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LcguiError(f"{message.rstrip('.')}. See `{self.prog} --help`.")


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


def _data_options(command: argparse.ArgumentParser, positive: bool = True) -> None:
    command.add_argument("path", metavar="PATH", type=_path, help="a data file, folder or project")
    add = command.add_argument_group("data").add_argument
    add("--label", metavar="NAME|first|last", help="the column of classes (default: worked out)")
    for option, purpose in (("--drop", "to leave out"), ("--keep", "to use, though like an id")):
        add(
            option,
            metavar="NAMES",
            action="extend",
            default=[],
            type=lambda text: [name.strip() for name in text.split(",")],
            help=f"columns {purpose}, split by commas",
        )
    add("--features", choices=image.names(), default=argparse.SUPPRESS, help="what images become")
    add("--folders", choices=get_args(Folders), default="auto", help="which folders are classes")
    add("--boxes", choices=get_args(Boxes), default="auto", help="whether true boxes become crops")
    add("--depth", choices=get_args(Depth), default="auto", help="the bits of deep pictures")
    add("--dates", choices=get_args(Dates), default="auto", help="how 01/02/2024 is read")
    add("--na", choices=get_args(NA), default="auto", help="what the cell NA is")
    add("--split", metavar="NAME|none", help="the column marking test rows (default: worked out)")
    text = "rows with one value stay on one side of every split; none also parts copies"
    add("--group", metavar="COLUMN|none", help=f"{text} (default: worked out)")
    text = "earlier rows train and later rows are scored (default: worked out)"
    add("--time", metavar="COLUMN|none", help=text)
    add("--encoding", metavar="NAME", help=_ENCODING_HELP)
    add("--multiline", action="store_true", help="let quoted cells hold lines that look like rows")
    add(
        "--test-share",
        metavar="SHARE",
        type=_argument_type(_share),
        help="lock it away as the test set",
    )
    if positive:
        add("--positive", metavar="CLASS", help="of two classes (default: by name, or the rarer)")


def _model_options(
    command: argparse.ArgumentParser,
    names: Iterable[str] = PARAMS,
    defaults: Settings = Settings(),  # noqa: B008
) -> None:
    """Add the model's options. One that is not given stays out of the namespace."""
    group = command.add_argument_group("model")
    for name in names:
        param, default = PARAMS[name], getattr(defaults, name)
        details: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
        if param.type is not bool:
            metavar = "|".join(param.choices) or _METAVARS.get(param.type, "X")
            details = {"type": _argument_type(param.parse), "metavar": metavar}
        text = f"{param.help} (default: {param.unset if default is None else as_typed(default)})"
        group.add_argument(param.option, dest=name, default=argparse.SUPPRESS, help=text, **details)


def _search_options(command: argparse.ArgumentParser, names: Iterable[str]) -> None:
    """Add the options for searching photographs.

    Their names in the namespace have a prefix, since a model has a threshold of its own.
    """
    add = command.add_argument_group("photographs").add_argument
    suppressed: dict[str, Any] = {"default": argparse.SUPPRESS}
    for name in names:
        param = search.PARAMS[name]
        details = {**suppressed, "type": _argument_type(param.parse), "help": param.help}
        add(param.option, dest=f"search_{name}", metavar="XN"[param.type is int], **details)
    text = "Which kind of true box is the object, if there are several."
    add("--object", dest="search_sought", metavar="NAME", help=text, **suppressed)


def _shuffle_option(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--shuffle",
        action=argparse.BooleanOptionalAction,
        help="shuffle before splitting (default: yes, except image folders and the study's files)",
    )


def _output_option(command: argparse.ArgumentParser, text: str, **details: Any) -> None:
    command.add_argument("-o", "--output", metavar="FILE", type=_path, help=text, **details)


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="lcgui",
        usage="lcgui [PATH]\n       lcgui COMMAND ...",
        description="See how classifiers work. With no command, the window opens: on a data file, "
        "a folder or a project, if one is given.",
        epilog="`lcgui COMMAND --help` lists a command's options.",
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"lcgui {__version__}")
    subparsers = top.add_subparsers(dest="command", metavar="COMMAND", required=True, prog="lcgui")
    info, train, predict, sweep, compare, prepare, report, plot, grade, detect = commands = [
        subparsers.add_parser(name, help=text, description=text[0].upper() + text[1:] + ".",
                         allow_abbrev=False)
        for name, text in COMMANDS.items()
    ]  # fmt: skip
    for command in commands:
        command.add_argument("--json", action="store_true", help="print JSON and nothing else")

    _data_options(info, positive=False)

    share = {"metavar": "SHARE", "type": _argument_type(_share)}
    scoring = train.add_mutually_exclusive_group().add_argument
    scoring("--test", metavar="PATH", type=_path, help="train on all the data, and score on this")
    scoring("--validation", help="the share to hold out (default: 0.2)", **share)  # type: ignore[arg-type]
    train.add_argument("--save", metavar="MODEL", type=_path, help="write the model to a file")

    text = "learn too from these photographs: annotated ones, or ones without the object"
    train.add_argument("--photos", metavar="FOLDER", type=_path, help=text)
    _search_options(train, ("smallest", "width", "height"))

    detect.add_argument("saved", metavar="MODEL", type=_path, help="a saved model, or a project")
    detect.add_argument("path", metavar="PHOTOS", type=_path, help="a photograph, or a folder")
    detect.add_argument("--all", action="store_true", help="give weak boxes too")
    text = "write the boxes as CSV and COCO JSON, and the marked pictures"
    detect.add_argument("-o", "--output", metavar="FOLDER", type=_path, help=text)
    _search_options(detect, search.PARAMS)

    predict.add_argument("saved", metavar="MODEL", type=_path, help="a saved model, or a project")
    predict.add_argument("path", metavar="PATH", type=_path, help="the data, labelled or not")
    predict.add_argument("--encoding", metavar="NAME", help=_ENCODING_HELP)
    _output_option(predict, "write the predictions as CSV")

    sweep.add_argument(
        "--vary",
        metavar="NAME=V1,V2,...",
        action="append",
        required=True,
        help="a parameter and its values, such as k=1,3,5; give it once or twice",
    )
    splitting = sweep.add_mutually_exclusive_group().add_argument
    splitting("--folds", metavar="N", type=_argument_type(int), help=f"(default: {DEFAULT_FOLDS})")
    splitting("--validation", help="hold out this share, in place of folds", **share)  # type: ignore[arg-type]
    for command in (sweep, compare):
        command.add_argument(
            "--score",
            type=str.lower,
            choices=("accuracy", "precision", "recall", "f1", "auc", "ap"),
            help="(default: f1 for two classes or very uneven ones, otherwise accuracy)",
        )
    _output_option(sweep, "write the results as CSV")

    add = compare.add_argument
    add("--test", metavar="PATH", type=_path, help="refit the winner, and score it on this")
    add("--folds", metavar="N", type=_argument_type(int), help=f"(default: {DEFAULT_FOLDS})")
    add(
        "--no-yardsticks",
        dest="reference_models",
        action="store_false",
        help="only lcgui's own models",
    )
    _output_option(compare, "write a report (.html), or the table (.csv)")
    _shuffle_option(compare)
    _data_options(compare)
    _model_options(compare, ["seed"])

    prepare.add_argument("path", metavar="FOLDER", type=_path, help="holds train/ and test/")
    prepare.add_argument("--overwrite", action="store_true", help="replace files that exist")

    _output_option(report, "(default: report.html)", default=Path("report.html"))
    report.add_argument("--test", metavar="PATH", type=_path, help="(default: the folder's own)")

    grade.add_argument("lesson", metavar="LESSON", type=_path, help="the lecturer's own copy")
    grade.add_argument("folder", metavar="FOLDER", type=_path, help="holds the students' files")
    _output_option(grade, "write the marks as CSV")

    _output_option(plot, "a .png or .svg file", required=True)
    plot.add_argument(
        "--size", metavar="WxH", type=_argument_type(_size), default=(1600, 1200), help="in pixels"
    )

    for command in (train, sweep, report):
        _shuffle_option(command)
    for command in (train, sweep, report, plot):
        _data_options(command)
    for command in (train, sweep, plot):
        _model_options(command)
    _model_options(report, experiments.ADJUSTABLE, experiments.DEFAULTS)
    return top
