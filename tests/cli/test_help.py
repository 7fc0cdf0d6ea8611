"""The order and the layout of `--help`."""

import re
import shlex

import pytest

from lcgui.cli.arguments import parser
from lcgui.cli.help_text import COMMANDS
from lcgui.core.learning.settings import PARAMS


@pytest.fixture
def help_of(lcgui, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    return lambda *command: lcgui(*command, "--help").out


def groups(text):
    """Return the text under each heading, in order."""
    _, *parts = re.split(r"^(\w[\w ]+):$", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def test_train_lists_the_common_options_first(help_of):
    found = groups(help_of("train"))
    assert list(found) == [
        "example", "arguments", "common options", "more model settings",
        "splitting and scoring the data", "reading tables", "reading pictures",
        "finding objects in photographs", "models", "solvers",
    ]  # fmt: skip
    common = re.findall(r"^  (--[\w-]+)", found["common options"], re.MULTILINE)
    assert common[:4] == ["--label", "--model", "--k", "--metric"]
    assert {"--step-size", "--iterations", "--lambda", "--test", "--save"} < set(common)
    assert not {"--solver", "--encoding", "--photos"} & set(common)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_starts_with_a_valid_example_and_fits_80_columns(help_of, command):
    text = help_of(command)
    assert list(groups(text))[:3] == ["example", "arguments", "common options"]
    assert parser().parse_args(shlex.split(groups(text)["example"])[1:]).command == command
    assert max(map(len, (text + help_of()).splitlines())) <= 80


def test_every_model_solver_and_score_is_defined(help_of):
    found = groups(help_of("sweep"))

    def defined(heading):
        return set(re.findall(r"^  (\w+) +[A-Z]", found[heading], re.MULTILINE))

    assert defined("models") == set(PARAMS["model"].choices)
    assert defined("solvers") == set(PARAMS["solver"].choices) - {"auto"}
    assert defined("scores") == {"accuracy", "precision", "recall", "f1", "auc", "ap"}


def test_an_unknown_option_points_to_the_commands_own_help(lcgui):
    assert "`lcgui train --help`" in lcgui.error("train", "wine.csv", "--nothing")
