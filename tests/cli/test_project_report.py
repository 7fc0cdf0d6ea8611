"""A project's page, and that its commands give its numbers."""

import html
import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lcgui.core import formats, project
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import kept
from lcgui.core.comparing.pedestrian_study import experiments
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document, edits, locking
from lcgui.core.document.choices import Choices
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.reports import pages, project_page
from lcgui.core.reports.commands import ProjectFile
from lcgui.core.results.declaration import compute
from lcgui.core.results.final_test import FinalTestRequest
from lcgui.core.results.four_ways import FourWaysRequest
from lcgui.core.results.study import StudyRequest
from lcgui.core.results.sweep import SweepRequest

FIXTURES = Path(__file__).parents[1] / "fixtures"
HOSTILE = "<script>{{ 7 * 7 }}$(x)"


def final_test(document):
    return finish(compute(FinalTestRequest.of(document, Choices({})), document))


def swept(document, axes, count=3, shuffle=True):
    request = SweepRequest.of(document, axes, "f1", count if count > 1 else None, shuffle)
    return finish(compute(request, document))


def commands(page):
    return [shlex.split(html.unescape(x))[1:] for x in re.findall("<pre>(.*)</pre>", page)]


def written(lcgui, work):
    finish(project.save(work, Path("my work.lcgui")))
    lcgui("report", Path("my work.lcgui").resolve())
    return Path("report.html").read_text("utf-8")


@pytest.mark.parametrize("source", ["file", "file, seed changed since the split", "drawn"])
def test_the_commands_give_the_numbers_on_the_page(lcgui, moons, source):
    moons.write_text(moons.read_text().replace("up", HOSTILE))
    if source == "drawn":
        document = Document.example(Recipe("moons"))
    else:
        document = Document.of(finish(formats.read(moons)), Settings(seed=3))
        document = finish(locking.with_test_share(document, 0.25))
    document = replace(document, share=0.3).tuned(model="logistic", lam=0.02, solver="bgd")
    if "seed" in source:
        document = document.tuned(seed=5, balance=True, threshold=PARAMS["threshold"].parse("auto"))
    other = replace(document, positive=1 - document.positive_class).tuned(model="knn", k=3)
    sweeps = [
        swept(document, {"lam": [0.001, 1.0], "standardize": [True, False]}),
        swept(other, {"k": [1, 9]}, 4, False),
        swept(replace(other, share=0.4), {"metric": ["l1", "l2"]}, 1),
    ]
    ways = finish(compute(FourWaysRequest(other.settings, "k", (1, 5), None), other))
    finals = [final_test(other)] if document.locked else []
    runs = [replace(finish(kept.train_and_keep(each)), name=HOSTILE) for each in (document, other)]
    page = written(
        lcgui, project.Project(document, kept=(*runs,), results=(*sweeps, ways, *finals))
    )

    assert "<script" not in page
    assert html.escape(HOSTILE) in page
    assert moons.parent.name not in page
    found = commands(page)
    assert {words[1] for words in found} >= {"moons.csv" if source == "file" else "my work.lcgui"}
    answers = [lcgui.json(*words) for words in found]
    for each, answer in zip(sweeps, answers, strict=False):
        means = [row["mean"] for row in answer["results"]]
        assert means == pytest.approx(each.value.means.ravel().tolist())
        assert all(f"{mean:.3f}" in page for mean in means)
    scored = [run.result.evaluation for run in runs] + [x.value.evaluation for x in finals]
    scored += [] if finals else [runs[0].result.evaluation]
    for each, answer in zip(scored, answers[len(sweeps) :], strict=True):
        figures = answer.get("test") or answer["validation"]
        assert {name: figures[name] for name in each.scores} == pytest.approx(each.scores)
        assert f"{figures['f1']:.3f}" in page
    assert all(x.value.interval("f1") in page for x in finals)


def test_an_earlier_result_gets_no_command_and_one_on_other_data_is_left_out(moons):
    document, other = Document.of(finish(formats.read(moons))), Document.example(Recipe("moons"))
    earlier = edits.remove(document, np.arange(1))
    same_name = replace(other, data=replace(other.data, name=document.data.name))
    results = tuple(swept(each, {"k": [1, 3]}) for each in (earlier, same_name))
    page = finish(project_page.page(project.Project(document, results=results)))
    assert "1 run or result of other data" in page
    assert [words[0] for words in commands(page)] == ["train"]
    assert page.count("This is the result for") == 1
    assert f"This is the result for an earlier state of {document.data.name}." in page


def test_mistaken_pictures_are_few_and_within_the_page(lcgui, tmp_path):
    random = np.random.default_rng(0)
    for number in range(160):
        folder = tmp_path / "pets" / ("train", "test")[number % 2] / ("cat", "dog")[number // 80]
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(random.integers(0, 255, (16, 16), np.uint8)).save(folder / f"{number}.png")
    data = finish(formats.read(tmp_path / "pets"))
    document = Document.of(data, test=formats.find_test(tmp_path / "pets"))
    final = final_test(document)
    page = written(lcgui, project.Project(document, results=(final,)))
    sources = re.findall(r'(?:src|href)="([^,"]*)', page)
    assert sources == ["data:image/png;base64"] * pages.MOST_MISTAKES
    assert final.value.mistakes[0].name in page
    assert tmp_path.name not in page
    (words,) = commands(page)
    assert lcgui.json(*words)["test"]["f1"] == pytest.approx(final.value.scores["f1"])


@pytest.mark.parametrize("path", ["moons.csv", "drawn.lcgui"])
def test_the_leaderboards_page_repeats_itself(lcgui, moons, path):
    drawn = Document.example(Recipe("moons")).tuned(model="svm", lam=5.0, threshold=0.9)
    finish(project.save(project.Project(drawn), Path("drawn.lcgui")))
    options = ["--folds", 2, "--seed", 4, "--models", "knn,logistic"]
    options += ["--test-share", 0.3] if path == "moons.csv" else ["--test", moons]
    if path != "moons.csv":
        moons.write_text("x,y,class\n0,0.4,A\n0.5,-0.4,B\n0.1,0,B\n-0.5,0.1,A\n0.3,0.1,B\n")
    first = lcgui.json("compare", path, *options, "-o", "board.html")
    page = Path("board.html").read_text("utf-8")
    board, final = (lcgui.json(*words) for words in commands(page))
    means = [{row["model"]: row["mean"] for row in each["results"]} for each in (first, board)]
    assert means[0] == means[1]
    assert all(f"{mean:.3f}" in page for mean in means[0].values())
    assert final["settings"].items() >= first["best"]["params"].items()
    assert final["test"]["confusion"] == first["test"]["confusion"]
    assert ("is this project" in page) == (path != "moons.csv")


@pytest.mark.parametrize(
    ("kept_settings", "open_settings"),
    [
        ({"model": "logistic", "threshold": 0.9}, {"model": "softmax", "threshold": 0.9}),
        ({"model": "logistic", "lam": 5.0}, {"model": "network", "lam": 5.0}),
        ({"model": "logistic", "degree": 3}, {"model": "logistic", "terms": ["x", "r"]}),
        ({"model": "logistic", "terms": ["x", "r"]}, {"model": "svm", "degree": 3}),
        ({"model": "logistic", "init": "random", "iterations": 2}, {"init": "zero"}),
        ({"model": "logistic", "init": "zero", "iterations": 2}, {"init": "random"}),
    ],
)
def test_a_command_gives_its_settings_whatever_the_project_has(lcgui, kept_settings, open_settings):
    document = Document.example(Recipe("moons"))
    run = finish(kept.train_and_keep(document.tuned(**kept_settings)))
    page = written(lcgui, project.Project(document.tuned(**open_settings), kept=(run,)))
    given = lcgui.json(*commands(page)[0])
    assert given["validation"]["f1"] == pytest.approx(run.result.scores["f1"], nan_ok=True)
    assert given["loss"] == pytest.approx(run.result.curves["loss"][-1, 0])


def test_a_command_on_a_data_file_starts_from_the_same_random_weights(lcgui, moons):
    settings = Settings("softmax", solver="bgd", iterations=2, init="random", seed=3)
    document = Document.of(finish(formats.read(moons)), settings)
    (words,) = commands(written(lcgui, project.Project(document)))
    assert words[:2] == ["train", "moons.csv"]
    loss = finish(kept.train_and_keep(document)).result.curves["loss"][-1, 0]
    assert lcgui.json(*words)["loss"] == pytest.approx(loss)
    assert lcgui.json(*words, "--init", "zero")["loss"] != pytest.approx(loss)


def test_data_that_only_its_project_can_read_is_never_named():
    opened = finish(project.load(FIXTURES / "pictures-v1" / "emnist.lcgui")).project
    runs = (finish(kept.train_and_keep(opened.document)),) * 2
    file = ProjectFile("emnist.lcgui", opened.document)
    page = finish(project_page.page(replace(opened, kept=runs), file))
    assert [words[1] for words in commands(page)] == ["emnist.lcgui"] * 3


def test_a_study_without_the_folders_test_set_gets_no_command(raw_study):
    document = Document.of(finish(formats.read(raw_study)))
    request = StudyRequest(replace(experiments.DEFAULTS, iterations=5), 1, False)
    for test, count in ((None, 0), (formats.find_test(raw_study), 1)):
        tested = replace(document, test=test)
        work = project.Project(tested, results=(finish(compute(request, tested)),))
        names = [words[0] for words in commands(finish(project_page.page(work)))]
        assert names.count("report") == count


@pytest.mark.parametrize(
    "command", [["train"], ["compare", "--models", "knn,logistic", "--folds", 2]]
)
def test_a_command_says_that_a_projects_choices_saw_its_test_share(lcgui, moons, command):
    document, choices = Document.of(finish(formats.read(moons))), Choices({})
    for late in (False, True):
        finish(project.save(project.Project(document, unseen=choices.unseen), Path("p.lcgui")))
        notes = lcgui.json(command[0], "p.lcgui", "--test-share", 0.2, *command[1:])["notes"]
        assert any("before they became the test set" in note for note in notes) == late
        choices.add(document)


def test_a_command_outlasts_a_later_change_of_the_projects_settings(lcgui):
    document = Document.example(Recipe("moons")).tuned(k=3)
    (words,) = commands(written(lcgui, project.Project(document)))
    before = lcgui.json(*words)["validation"]["confusion"]
    written(lcgui, project.Project(document.tuned(k=90, metric="l1")))
    assert lcgui.json(*words)["validation"]["confusion"] == before
