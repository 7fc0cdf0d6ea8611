"""The guides' commands run, on the files that their steps make in the window."""

import csv
import shlex
import shutil
from pathlib import Path

import pytest

from lcgui.core.data.examples import Recipe
from tests.gui_support import pick_file
from tests.test_docs import ROOT, blocks


def commands_of(guide):
    lines = "".join(blocks(ROOT / "docs" / f"guide-{guide}.md", "sh")).splitlines()
    return [shlex.split(line.removeprefix("lcgui")) for line in lines]


def rows_of(name):
    return list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))


def test_exploring_boundaries(lcgui, window):
    start, *commands = commands_of("boundaries")
    assert start == []
    window.datasets.example(Recipe("moons"))
    window.menus.commands["Export points as CSV"].trigger()
    pick_file(window, Path("points.csv").resolve())
    printed = [lcgui(*words).out for words in commands]
    assert "accuracy" in printed[0].lower()
    assert Path("regions.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.usefixtures("raw_study", "home")
def test_comparing_models_on_pedestrian_files(lcgui):
    for words in commands_of("pedestrians"):
        lcgui(*words)
    assert sorted(page.name for page in Path().glob("*.html")) == ["leaderboard.html", "study.html"]
    assert len(rows_of("predictions.csv")) == 76


def test_giving_a_class(lcgui):
    (grade,) = commands_of("class")
    shutil.copy(ROOT / "tests/fixtures/homework-v2/draft.lcgui", ".")
    shutil.make_archive("hand-ins", "zip", ROOT / "tests/fixtures/homework-v2/hand-ins")
    lcgui(*grade)
    assert [row["mark"] for row in rows_of("marks.csv")] == ["1", "3"]
    lcgui(*grade, "--site", "canvas")
    assert [row["Sheet"] for row in rows_of("marks.csv")] == ["3", "1", "3"]  # first, the total
    assert "part of the input" in lcgui.error(*grade[:3], "-o", grade[2])
