import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lcgui

PACKAGE = Path(lcgui.__file__).parent
PARENT = """
import dataclasses, enum, sys
sys.path.insert(0, sys.argv[1])
import lcgui
del sys.path[0]
from lcgui.core.base import processes
sys.exit(processes.start(sys.argv[2], "two words", 3, stdout=sys.stdout).wait())
"""
CHILD = """
import dataclasses, enum, fractions, importlib.util, sys
from lcgui.core.base import errors
print([errors.__file__, importlib.util.find_spec("homework"), sys.argv[1:]])
"""


@pytest.mark.parametrize("working", ["copy", "elsewhere"])
def test_a_child_runs_the_parents_lcgui_and_nothing_that_lies_near(tmp_path, working):
    """The copy is not installed, and old backports lie beside it and in the working folder."""
    copy, working = tmp_path / "copy", tmp_path / working
    shutil.copytree(PACKAGE, copy / "lcgui", ignore=shutil.ignore_patterns("__pycache__"))
    working.mkdir(exist_ok=True)
    (working / "homework.py").touch()
    for folder in (copy, working):
        for name in ("dataclasses", "enum", "fractions"):
            (folder / f"{name}.py").write_text("raise SystemExit('a backport was imported')")
    # The parent ignores PYTHONPATH, which names another lcgui and the working folder.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(PACKAGE.parent), "", "."])}
    command = [sys.executable, "-I", "-c", PARENT, copy, CHILD]
    output = subprocess.check_output(command, cwd=working, env=environment, text=True)
    file, homework, arguments = ast.literal_eval(output)
    assert Path(file).samefile(copy / "lcgui/core/base/errors.py")
    assert (homework, arguments) == (None, ["two words", "3"])


def test_one_helper_starts_every_child():
    signs = "sys.executable", "Popen(", "QProcess", "subprocess.run", "multiprocessing"
    starters = [
        file.name
        for file in PACKAGE.rglob("*.py")
        if any(sign in file.read_text("utf-8") for sign in signs)
    ]
    assert starters == ["processes.py"]
