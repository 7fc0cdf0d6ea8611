"""A project of a synthetic table, which the window saved in format 2 with every kind of result."""

import html
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from lcgui import cli
from lcgui.core import project
from lcgui.core.base.tasks import finish
from lcgui.core.document.choices import Choices
from lcgui.core.reports import project_page
from lcgui.core.results.declaration import compute
from lcgui.core.results.final_test import FinalTestRequest, final_test_of

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture(params=["version 2", "saved again", "version 3"])
def opened(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "results-v2", tmp_path / "work"))
    path = Path("plants.lcgui")
    if request.param == "saved again":
        finish(project.save(finish(project.load(path)).project, path))
    elif request.param == "version 3":
        shutil.copy(FIXTURES / "project-3.lcgui", path)
    return finish(project.load(path)).project


def test_every_result_comes_back_with_its_data(opened):
    data, asked = opened.document.data, [each for each in opened.results if each.asked]
    assert [(each.title, each.is_of(data)) for each in asked] == [
        ("four ways to choose k on plants.csv", False),
        ("leaderboard by F1 on plants.csv", False),
        ("sweep of k for kNN on plants.csv", True),
        ("leaderboard by F1 on plants.csv", True),
        ("final test of Logistic (F1 0.667) on plants.csv", True),
        ("link to the model plants.model", False),
        ("predictions for plants.csv", False),
    ]
    assert all("earlier state" in each.remark(data) for each in asked[:2])
    assert (asked[5].source.name, asked[6].value.samples) == ("plants.model", 60)
    assert [final_test_of(run, opened.results) for run in opened.kept] == [None, asked[4].value]


def test_its_late_lock_is_remembered_and_its_final_test_is_not_run_again(opened):
    request = FinalTestRequest.of(opened.document, Choices(opened.unseen))
    assert request.rows_seen
    assert finish(compute(request, opened.document, opened.results)) in opened.results


def test_its_report_is_whole_and_its_commands_give_its_numbers(opened, capsys, monkeypatch):
    page = html.unescape(finish(project_page.page(opened)))
    assert "has a test F1 of 0.667" in page and "of other data" not in page
    commands = [shlex.split(line)[1:] for line in re.findall("<pre>(.*)</pre>", page)]
    assert [words[0] for words in commands] == ["compare", "sweep", "sweep", *["train"] * 3]
    for words in commands:
        assert cli.run([*words, "--json"]) == 0
        given = json.loads(capsys.readouterr().out)
        scored = given.get("results") or [given.get("test") or given["validation"]]
        scored = [row for row in scored if row.get("model") != "baseline"]  # it has a new rule
        assert all(f"{row.get('mean', row.get('f1')):.3f}" in page for row in scored), words
