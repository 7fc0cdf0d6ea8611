"""With NUMBA_DISABLE_JIT, every way in gives one line that says what to do."""

import os
import subprocess
import sys

import pytest

import lcgui
from lcgui import cli, main
from lcgui.core.base.errors import LcguiError
from lcgui.core.kernels import JIT_DISABLED, jit_problem


@pytest.fixture
def disabled(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")


@pytest.mark.parametrize("value", ["0", "", "no"])
def test_other_values_leave_the_compiler_on(monkeypatch, value):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", value)
    assert not jit_problem()


def test_a_command(disabled, capsys):
    assert cli.run(["compare", "any.csv"]) == cli.BAD_INPUT
    assert capsys.readouterr().err == f"lcgui: {JIT_DISABLED}\n"
    assert cli.run(["--version"]) == 0


def test_the_window(disabled, capsys):
    assert main.window() == 2
    assert capsys.readouterr().err == f"lcgui: {JIT_DISABLED}\n"
    with pytest.raises(LcguiError, match="NUMBA_DISABLE_JIT"):
        lcgui.explore()


def test_an_estimator_each_time_that_it_is_fitted():
    program = """
from lcgui.core import SoftmaxClassifier
from lcgui.core.base.errors import LcguiError
for _ in range(2):
    try:
        SoftmaxClassifier().fit([[0, 0], [0, 1], [5, 5], [5, 6]], [0, 0, 1, 1])
    except LcguiError as error:
        print(error)
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert output.splitlines() == [JIT_DISABLED] * 2
