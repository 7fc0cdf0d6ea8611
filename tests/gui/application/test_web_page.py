import base64
import io
import json
import re
import sys
from dataclasses import replace

import numpy as np
import pytest
import shiboken6
from PIL import Image
from PySide6.QtWidgets import QFileDialog
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from sklearn.neighbors import KNeighborsClassifier

from lcgui import cli
from lcgui.core import project
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from lcgui.core.document.view import View
from lcgui.core.learning import registry
from lcgui.core.project import Lesson, Project, Step
from lcgui.core.project.questions import Question
from lcgui.core.project.work import Work
from lcgui.core.reports import page_controls
from lcgui.core.reports.page_pictures import RATIO
from lcgui.core.reports.web_page import Page
from lcgui.gui.application import page_frames, page_writing
from lcgui.gui.application.page_dialog import PageDialog
from lcgui.gui.controllers.lessons import bundled_lessons
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.canvas import figures
from tests.browser import chromium
from tests.gui_support import choose, dialogs, pick_file, type_into

MARKUP = '</script><img src=x onerror="alert(1)">'
MOONS = Document.example(Recipe("moons", 80, 0.9), share=0.3).tuned(k=3)
KS = 1, 3, 9, 21


def frames_of(page):
    return json.loads(re.search('id="frames"[^>]*>(.*?)</script>', page.read_text("utf-8"))[1])


def plot(opened, folder, *options):
    finish(project.save(opened, folder / "in.lcgui"))
    words = ["plot", folder / "in.lcgui", "-o", folder / "page.html", *options]
    return cli.run(list(map(str, words)))


@pytest.fixture(scope="module")
def figure_page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figure")
    assert plot(Project(MOONS), folder, "--vary", "k=1,3,9,21", "--vary", "metric=l1,l2") == 0
    return folder / "page.html"


@pytest.fixture(scope="module")
def lesson_page(tmp_path_factory):
    named = replace(MOONS, data=replace(MOONS.data, classes=["A", MARKUP]))
    steps = (
        Step(
            named.tuned(model="logistic", iterations=3),
            View(controls=("play", "scores"), step=0),
            f"{MARKUP} The score is $w_1 x$.",
            "Press *Play*.",
            Question("number", 0.731415, within=0.00271828, key="key-of-question"),
        ),
        Step(
            MOONS,
            View(controls=()),
            "Which?",
            question=Question("choice", 1, choices=(MARKUP, "b")),
        ),
    )
    folder = tmp_path_factory.mktemp("lesson")
    assert plot(Project(MOONS, lesson=Lesson(MARKUP, steps), place=1), folder) == 0
    return folder / "page.html"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as started:
        yield started


def test_every_frame_has_the_scores_of_scikit_learn(figure_page):
    (frames,), problem = frames_of(figure_page), MOONS.problem()
    X, y = MOONS.data.X, MOONS.data.codes
    assert {tuple(x["labels"]) for x in frames} == {(str(k), p) for k in KS for p in ("L1", "L2")}
    for frame in frames:
        k, metric = frame["labels"]
        model = KNeighborsClassifier(int(k), metric=metric.lower())
        model.fit(X[problem.train], y[problem.train])
        for part, rows in (("training", problem.train), ("validation", problem.validation)):
            pair = y[rows], model.predict(X[rows])
            others = precision_recall_fscore_support(*pair, average="binary")[:3]
            shown = [
                frame["texts"][f"{part} {x}"] for x in ("accuracy", "precision", "recall", "f1")
            ]
            assert shown == [f"{x:.3f}" for x in (accuracy_score(*pair), *others)]


def test_one_search_finds_the_mistakes_of_every_k(window, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # the hidden window sets its own
    window.datasets.bundled("wine")
    window.wait_until_idle()
    document = window.state.document.tuned(model="knn", standardize=False)
    page = Page.of_figure(document, View(), {"k": (1, 7, 500), "metric": ("l1", "l2")})
    hidden = page_frames._HiddenWindow(page.steps[0], page.controls)
    for places in np.ndindex(3, 2):
        hidden.draw(places)
        model = hidden._training.model
        wrong = model.predict(document.data.X) != document.data.codes
        assert wrong.any()
        assert np.array_equal(hidden._mistakes(model), wrong)
    shiboken6.delete(hidden)


def test_a_dark_window_that_presents_writes_the_same_page(window, figure_page, tmp_path):
    window.state.begin(Work.given(Project(MOONS)))
    window.wait_until_idle()
    look.choose("dark", 1.5)
    window.menus.commands["Export as web page"].trigger()
    (dialog,) = dialogs(window, PageDialog)
    assert (dialog.first.name.value, dialog.second.name.value) == ("k", None)
    type_into(dialog.first.values, "1, many")
    assert "k must be a whole number" in dialog.note.text()
    choose(dialog.second.name, "metric")
    type_into(dialog.first.values, "1, 3, 9, 21")  # Enter exports
    pick_file(window, tmp_path / "page.html")
    window.wait_until_idle()
    assert (tmp_path / "page.html").read_bytes() == figure_page.read_bytes()


def test_cancelling_a_lessons_page_writes_nothing(window, tmp_path):
    command = window.menus.commands["Export lesson as web page"]
    assert not command.isEnabled()
    window.state.begin(Work.given(Project.handout(Lesson("One step", (Step(MOONS, View()),)))))
    window.wait_until_idle()
    command.trigger()
    (dialog,) = dialogs(window, QFileDialog)
    dialog.focusWidget().setText(str(tmp_path / "page.html"))
    dialog.accept()
    assert window.writes.busy()
    window.escape()
    window.wait_until_idle()
    assert window.status.text.text() == "Stopped writing page.html."
    assert not list(tmp_path.glob("*page*"))


def test_a_page_has_no_answer_key(lesson_page):
    page = lesson_page.read_text("utf-8")
    assert not re.search("731415|271828|key-of-question", page)
    assert page.count("Answering and handing in need") == 2
    assert MARKUP not in page


def test_a_figure_follows_touch_and_keys_in_a_browser(browser, figure_page, window):
    browser.open_in_frame(figure_page, 360, 640)
    browser.wait_for(".scores", "kNN (k = 3, L2)")
    browser.tap(".step")
    browser.wait_for(".scores", "kNN (k = 9, L2)")
    browser.value("[type=range]", "it.focus()")
    browser.press("ArrowRight")
    browser.wait_for(".scores", "kNN (k = 21, L2)")
    assert browser.value("[type=range]", "it.ariaValueText") == "21"

    # This frame lies on three others. Together they are the picture that the window would export.
    address = browser.value("canvas", "it.toDataURL()")
    shown = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")
    window.state.begin(Work.given(Project(MOONS.tuned(k=21))))
    window.wait_until_idle()
    scene = replace(window.explore.renderer.scene, size=page_frames.CANVAS, ratio=RATIO)
    drawn = Image.fromqimage(finish(figures.canvas_figure(scene, False)))
    assert np.abs(np.asarray(shown, int) - np.asarray(drawn, int)).max() <= 3

    browser.tap(".choice")
    browser.wait_for(".scores", "kNN (k = 21, L1)")
    assert browser.value("html", "it.scrollWidth") == 360


def test_a_lesson_plays_in_a_browser(browser, lesson_page):
    browser.open_in_frame(lesson_page, 1000, 800)
    browser.wait_for(".scores", "at iteration = 0")
    for selector in ("h1", "section p", "caption"):
        assert MARKUP in browser.value(selector, "it.innerText")
    assert browser.value(".formula", "[it.alt, it.naturalWidth > 0]") == ["w_1 x", True]
    browser.tap(".play")
    browser.wait_for("output", "3")
    browser.wait_for(".play", "Play")
    run = finish(
        registry.train(MOONS.problem(), MOONS.tuned(model="logistic", iterations=3).settings)
    )
    rows = run.problem.validation
    right = np.mean(run.model.predict(MOONS.data.X[rows]) == MOONS.data.codes[rows])
    browser.wait_for(".scores", f"validation accuracy {right:.3f}")
    browser.press("PageDown")
    browser.wait_for("nav", "Step 2 of 2")
    browser.wait_for(".caution", "This picture is fixed.")
    assert browser.value("li", "it.innerText") == MARKUP
    assert browser.sent("Runtime.exceptionThrown") == browser.sent("Log.entryAdded") == []
    asked = {each["request"]["url"] for each in browser.sent("Network.requestWillBeSent")}
    files = {url.rpartition("/")[2] for url in asked if not url.startswith("data:")}
    assert files == {"course.html", "page.html"}


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("L1 against L2", [["metric", "probe"], ["metric", "probe"], ["rotate"]]),
        ("Choosing k", [["k"], ["k"], ["k"]]),
        ("The gradient by hand", [[], ["play"], ["play"], ["play"]]),
        ("Precision, recall and imbalance", [["lam"], ["threshold"], ["balance"], ["positive"]]),
        ("Homework sheet", [[], [], ["terms"], ["k"], ["hidden", "lam"]]),
    ],
)
def test_a_step_gets_its_own_controls_and_starts_as_in_the_window(title, expected):
    names = []
    for step in finish(project.load(bundled_lessons()[title])).project.lesson.steps:
        run = finish(registry.train(step.document.problem(), step.document.settings))
        controls = page_controls.of_step(step.document, step.view, run)
        names.append([each.name for each in controls])
        assert np.prod([len(x.labels) for x in controls]) <= page_controls.MOST_STEP_FRAMES
        start = {each.name: each.start for each in controls}
        document, view = page_controls.applied(step.document, step.view, start)
        assert (document.settings, view) == (step.document.settings, step.view)
    assert names == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            ["--vary", "k=" + ",".join(map(str, range(1, 202))), "--vary", "metric=l1,l2"],
            "402 frames",
        ),
        (["--vary", "k=1", "--vary", "metric=l1", "--vary", "seed=1"], "one or two settings"),
        (["--vary", "lambda=1,2"], "changes nothing"),
        (["--vary", "k=1,2", "-o", "page.png"], "--vary is for a web page"),
        (["--size", "500"], "--size is for a picture"),
        (["--k", "5"], "steps have their own data and settings"),
    ],
)
def test_the_command_refuses(options, message, tmp_path, capsys):
    lesson = Lesson("One step", (Step(MOONS, View()),))
    assert plot(Project.handout(lesson), tmp_path, *options) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "page.html").exists()


def test_a_page_that_is_too_large_is_refused(monkeypatch, tmp_path):
    with pytest.raises(LcguiError, match="41 steps"):
        Page.of_lesson(Lesson("Long", (Step(MOONS, View()),) * 41))
    monkeypatch.setattr(page_writing, "MOST_BYTES", 1000)
    with pytest.raises(LcguiError, match="would be larger"):
        finish(page_writing.write_page(Page.of_figure(MOONS, View(), {"k": (1,)}), tmp_path / "p"))
    assert not (tmp_path / "p").exists()
