"""Bad input, untrusted text, signals and pipes."""

import csv
import errno
import io
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lcgui import __version__, cli
from lcgui.cli.arguments import parser
from lcgui.cli.output import is_closed_pipe
from lcgui.core.learning.settings import PARAMS

PROGRAM = [sys.executable, "-m", "lcgui"]
MANUAL = Path(__file__).parents[2] / "docs" / "command-line.md"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("info missing.csv", "missing.csv does not exist"),
        ("train", "PATH"),
        ("train moons.csv --k 0", "k must be"),
        ("train moons.csv --lambda nan", "lambda must be"),
        ("train moons.csv --model jungle", "one of knn"),
        ("train moons.csv --model network --solver lbfgs", "no L-BFGS"),
        ("train moons.csv --validation 1", "below 1"),
        ("train moons.csv --validation half", "not a number"),
        ("train moons.csv --validation 0.1 --test moons.csv", "not allowed"),
        ("train moons.csv --positive left", "down and up"),
        ("train moons.csv --label colour", "colour"),
        ("train moons.csv --save nowhere/m", "does not exist"),
        ("train moons.csv --save .", "folder"),
        ("train moons.csv --save ./moons.csv", "part of the input"),
        ("sweep moons.csv --vary width=1,2", "The names are"),
        ("sweep moons.csv --vary k=1 --vary k=2", "twice"),
        ("sweep moons.csv --vary k=1,2 --model svm", "changes nothing"),
        ("sweep moons.csv --vary k=1,2 --folds 1", "2 folds or more"),
        ("sweep moons.csv --vary k=1,2 -o moons.csv", "part of the input"),
        ("sweep moons.csv --vary step-size=1e9", "Every run"),
        ("predict moons.csv moons.csv", "not a model"),
        ("predict missing moons.csv", "Cannot read"),
        ("prepare .", "raw layout"),
        ("report moons.csv -o moons.csv", "part of the input"),
        ("plot moons.csv -o regions.bmp", ".png or .svg"),
        ("plot moons.csv -o regions.png --size 1x99999", "pixels"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(lcgui, moons, command, cause):
    before = moons.read_bytes()
    assert cause in lcgui.error(*command.split())
    assert list(Path().iterdir()) == [Path("moons.csv")]
    assert moons.read_bytes() == before


def test_a_test_file_of_another_width_gives_both_counts(lcgui):
    Path("a.txt").write_text("0.5 1.5 2.5 0\n1.5 0.5 3.5 1\n" * 4)
    Path("b.txt").write_text("0.5 1.5 2.5 3.5 4.5 0\n" * 2)
    assert re.search(r"5.*3", lcgui.error("train", "a.txt", "--test", "b.txt", "--label", "last"))


def test_names_stay_text_on_the_terminal_and_in_spreadsheets(lcgui):
    names = ["[bold]x[/nothing]", "\x1b[31mred", "=1+1"]
    rows = (f"{at}.5,{row}.5,{name}\n" for row in range(5) for at, name in enumerate(names))
    Path("odd.csv").write_text("a,b,class\n" + "".join(rows), "utf-8-sig")
    for command in ("info odd.csv", "train odd.csv --save m", "predict m odd.csv"):
        printed = lcgui(*command.split()).out
        assert "\x1b" not in printed
        assert names[0] in printed
    lcgui("predict", "m", "odd.csv", "-o", "out.csv")
    assert "'=1+1" in {row[1] for row in csv.reader(Path("out.csv").read_text().splitlines())}


def test_help_and_version_load_nothing_heavy(lcgui):
    assert lcgui("--version").out == f"lcgui {__version__}\n"
    assert all(command in lcgui("--help").out for command in cli.COMMANDS)
    assert all(param.option in lcgui("train", "--help").out for param in PARAMS.values())
    script = "import sys; from lcgui import cli; cli.run(['sweep', '-h']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1]
    assert not {"numpy", "rich", "PySide6"} & set(loaded.split())


def test_a_closed_pipe_gives_no_traceback(moons):
    command = [*PROGRAM, "info", moons]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == cli.PIPE_CLOSED


def test_on_windows_a_pipe_gets_utf8_and_closes_with_another_error(moons, monkeypatch):
    moons.write_text(moons.read_text().replace("up", "λ"), "utf-8")
    monkeypatch.setattr("lcgui.core.base.platforms.WINDOWS", True)
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    for name in ("stdout", "stderr"):
        monkeypatch.setattr(sys, name, io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert cli.run(["info", str(moons)]) == 0
    assert cli.run(["info", "λ.csv"]) == cli.BAD_INPUT
    assert all("λ".encode() in each.buffer.getvalue() for each in (sys.stdout, sys.stderr))
    assert is_closed_pipe(OSError(errno.EINVAL, "Invalid argument"))
    assert not is_closed_pipe(OSError(errno.EINVAL, "Invalid argument", "a?.csv"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("compiling", [False, True])
def test_ctrl_c_stops_and_leaves_no_file(moons, compiling, monkeypatch, tmp_path_factory):
    if compiling:
        monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path_factory.mktemp("empty_cache")))
    endless = ["--rounds", "10000", "--iterations", "1000000", "--solver", "sgd", "--k", "1"]
    command = [*PROGRAM, "train", moons, "--model", "boosted", *endless, "--save", "m"]
    with subprocess.Popen(
        command,
        cwd=moons.parent,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert b"no effect" in process.stderr.readline()  # the command is under way
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == cli.INTERRUPTED
        finally:
            process.kill()
        assert process.stderr.read() == b"lcgui: Interrupted.\n"
    assert list(moons.parent.iterdir()) == [moons]


def test_the_manuals_commands_parse():
    commands = re.findall(
        r"^lcgui ((?:{}) [^#\n]*)".format("|".join(cli.COMMANDS)), MANUAL.read_text("utf-8"), re.M
    )
    assert {parser().parse_args(shlex.split(each)).command for each in commands} == {*cli.COMMANDS}


def test_a_report_holds_no_control_character(lcgui, moons):
    moons.write_text(moons.read_text().replace("up", "u\x01p"), "utf-8-sig")
    lcgui("report", moons, "-o", "page.html")
    page = Path("page.html").read_text("utf-8")
    assert "u\ufffdp" in page
    assert "\x01" not in page
