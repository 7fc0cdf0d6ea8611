"""The layout of `--help`: each command's summary and example, and its groups of options."""

import argparse
import textwrap
from collections.abc import Mapping
from typing import Any, NamedTuple, NoReturn

from lcgui.core.base import glossary
from lcgui.core.base.errors import LcguiError
from lcgui.core.learning.params import as_typed
from lcgui.core.learning.registry import learners
from lcgui.core.learning.settings import PARAMS

_WIDTH = 78


class About(NamedTuple):
    """What the help says about a command before its options."""

    summary: str
    arguments: str
    """The arguments that it needs, for the usage line."""
    example: str


COMMANDS = {
    "info": About("Count the samples, features and classes in a data set.", "PATH", "wine.csv"),
    "train": About("Train a model and score it.", "PATH", "wine.csv --model knn --k 5"),
    "predict": About(
        "Predict the classes of new data with a saved model.",
        "MODEL PATH", "wine.model new_wines.csv -o predictions.csv",
    ),
    "sweep": About(
        "Try several values of one or two settings, to find the best.",
        "PATH --vary NAME=VALUES", "wine.csv --vary k=1,3,5",
    ),
    "compare": About(
        "Find each model's best settings, and rank the models.",
        "PATH", "wine.csv --test-share 0.2 -o report.html",
    ),
    "prepare": About(
        "Turn folders of pedestrian samples into four data files.", "FOLDER", "PR_dataset"
    ),
    "report": About(
        "Write a web page about a project, or with --photos about a detector. Given only data, run "
        "the pedestrian study: experiments with logistic regression and AdaBoost.",
        "PATH", "PR_dataset -o report.html",
    ),
    "plot": About(
        "Draw the regions in which a model predicts each class, as a picture or as a web page with "
        "sliders. A whole lesson can be a web page too.",
        "PATH -o FILE", "points.csv --model knn --k 7 -o regions.png",
    ),
    "grade": About(
        "Mark the students' answers to a lesson.",
        "DRAFT HAND_INS", "draft.lcgui hand-ins.zip -o marks.csv",
    ),
    "detect": About(
        "Find objects in photographs, with a model that was trained on pictures of them.",
        "MODEL PHOTOS", "people.model photos -o results",
    ),
}  # fmt: skip


class Parser(argparse.ArgumentParser):
    """A parser whose errors say where the help is."""

    def error(self, message: str) -> NoReturn:
        raise LcguiError(f"{message.rstrip('.')}. See `{self.prog} --help`.")


class Command(Parser):
    """One command's parser. Its help lists the groups in this order, without the empty ones."""

    def __init__(self, prog: str, about: About, **details: Any) -> None:
        summary = textwrap.fill(about.summary, _WIDTH)
        super().__init__(
            prog,
            usage=f"{prog} {about.arguments} [options]",
            description=f"{summary}\n\nexample:\n  {prog} {about.example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            add_help=False,
            allow_abbrev=False,
            **details,
        )
        self.arguments = self.add_argument_group("arguments")
        self.common = self.add_argument_group("common options")
        self.settings = self.add_argument_group("more model settings")
        self.splitting = self.add_argument_group("splitting and scoring the data")
        self.tables = self.add_argument_group("reading tables")
        self.pictures = self.add_argument_group("reading pictures")
        self.photographs = self.add_argument_group("finding objects in photographs")

    def define(self, heading: str, terms: Mapping[str, str]) -> None:
        """End the help with a list of an option's values, each defined by its glossary term."""
        lines = [
            textwrap.fill(
                glossary.define(term), _WIDTH,
                initial_indent=f"  {value:<11} ", subsequent_indent=" " * 14,
            )
            for value, term in terms.items()
            if term.lower() in glossary.entries()
        ]  # fmt: skip
        self.epilog = "\n".join([self.epilog or "", f"{heading}:", *lines, ""]).lstrip()


def setting_help(name: str, default: Any, name_models: bool) -> str:
    """Describe a setting and its default. With `name_models`, also say which models read it."""
    if name == "model":
        return (
            "The kind of model: see the list at the end. (default: logistic for two classes, and "
            "softmax for more. An option of one model only, such as --k, chooses that model.)"
        )
    param, text = PARAMS[name], PARAMS[name].help.replace("%", "%%")
    if name == "step_size" and default is not None:  # the pedestrian study refuses auto
        text = glossary.define("step size")
    users = [kind.title for kind in learners().values() if name in kind.params]
    others = [kind.title for kind in learners().values() if name not in kind.params]
    if name_models and others and name != "seed":  # the seed also decides the split
        lead, titles = min(("Only for", users), ("Not for", others), key=lambda x: len(x[1]))
        text += f" {lead} {', '.join(titles)}."
    if name == "standardize" and default is None:
        return f"{text} (default: usually yes, but the model and the data decide)"
    if isinstance(default, bool):
        default = "yes" if default else "no"
    return f"{text} (default: {param.unset if default is None else as_typed(default)})"
