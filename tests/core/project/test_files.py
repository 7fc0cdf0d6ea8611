"""Saving and opening projects: nothing changes, and nothing is lost."""

import dataclasses
import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcgui.core import load_bundled, load_dataset, project
from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import kept
from lcgui.core.data.examples import PRESETS, Recipe
from lcgui.core.document import Document, edits
from lcgui.core.document.view import View, Window
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings
from lcgui.core.project import Lesson, MovedDataError, Project, Relink, Step, schema
from lcgui.core.project.work import Work
from lcgui.core.reports import study_page
from lcgui.gui.controllers.lessons import bundled_lessons

FIXTURES = Path(__file__).parents[2] / "fixtures"


def same(a, b):
    if dataclasses.is_dataclass(a):
        names = (field.name for field in dataclasses.fields(a) if field.compare)
        return all(same(getattr(a, name), getattr(b, name)) for name in names)
    if isinstance(a, np.ndarray):
        return a.dtype == b.dtype and np.array_equal(a, b, equal_nan=True)
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, tuple | list):
        return len(a) == len(b) and all(map(same, a, b))
    return a == b


def load(path, relinks=None):
    return finish(project.load(path, relinks)).project


def save(contents, path):
    return finish(project.save(contents, path)).path


def reopened(contents, folder):
    return load(save(contents, folder / "p.lcgui"))


def kept_run(document):
    return finish(
        kept.keep(document, finish(registry.train(document.problem(), document.settings)))
    )


@given(
    st.sampled_from(list(PRESETS)),
    st.lists(
        st.tuples(st.floats(-1e12, 1e12), st.floats(-1, 1), st.integers(0, 11), st.booleans()),
        max_size=5,
    ),
    st.text(max_size=9),
    st.floats(0, 0.9),
    st.builds(
        Settings,
        k=st.integers(1, 99),
        lam=st.floats(0, 9),
        step_size=st.none() | st.floats(1e-9, 9),
    ),
)
def test_saving_then_opening_changes_nothing(tmp_path, name, points, text, share, chosen):
    document = Document.example(Recipe(name, 12), chosen, share=share, held=Settings("svm"))
    for x, y, code, validation in points:
        document = edits.add(document, np.array([[x, y]]), code, validation)
    document = replace(
        edits.rename(document, 0, f"<{text}"), start=(np.eye(2), np.ones(2)), positive=0
    )
    view = View("inspect", "gap", Window(1, 2, 3, 4, 5), probe=(0.1, 0.2), controls=("k",), step=3)
    document = edits.rotate(document.split().split(), 30)
    lesson = Lesson(text, (Step(document, view, text, text),) * 3)
    others = {2: Step(document.tuned(k=100), View())}
    contents = Project(document, view, (), (), {"hash": 4}, lesson, 1, others, (document,))
    assert same(reopened(contents, tmp_path), contents)


def test_an_empty_canvas_reopens(tmp_path):
    contents = Project(edits.clear(Document.example(Recipe())))
    assert same(reopened(contents, tmp_path), contents)


def test_kept_runs_come_back_and_stay_comparable(tmp_path):
    old, new = (
        Document.of(load_bundled("digits"), Settings("knn")),
        Document.example(Recipe("moons")),
    )
    runs = (
        kept_run(old),
        *(kept_run(new.tuned(model=model)) for model in ("knn", "svm", "boosted")),
    )
    back = reopened(Project(new, kept=runs), tmp_path)
    assert same(back.kept, runs)
    assert [run.comparable(back.document) for run in back.kept] == [False, True, True, True]


def test_a_small_table_is_saved_inside_the_project(tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("size,colour,class\n1,red,a\n,blue,b\n3,red,a\n4,blue,b\n")
    contents = Project(Document.of(load_dataset(table)))
    table.unlink()
    assert same(reopened(contents, tmp_path), contents)


@pytest.fixture
def linked(tmp_path, monkeypatch):
    monkeypatch.setattr("lcgui.core.project.contents.MOST_HELD_VALUES", 0)
    folder = tmp_path / "work"
    (folder / "data").mkdir(parents=True)
    table = folder / "data" / "t.csv"
    table.write_text(
        "a,b,c,class\n" + "".join(f"{i * i},{i % 3},{i % 5},{'xy'[i % 2]}\n" for i in range(20))
    )
    document = Document.of(load_dataset(table), test=table.with_name("test.csv"))
    return save(Project(document), folder / "p.lcgui"), table


def test_large_data_is_linked_by_relative_path(linked, tmp_path):
    path, _ = linked
    assert json.loads(path.read_text())["data"][0]["path"] == "data/t.csv"
    moved = shutil.move(path.parent, tmp_path / "elsewhere")
    assert load(Path(moved) / "p.lcgui").document.data.samples == 20


def test_moved_or_changed_data_is_asked_for(linked, tmp_path):
    path, table = linked
    moved = table.rename(tmp_path / "renamed.csv")
    with pytest.raises(MovedDataError, match=r"t\.csv, which is no longer") as error:
        load(path)
    key = error.value.sha256
    document = load(path, {key: Relink(moved)}).document
    assert (document.data.samples, document.test) == (20, tmp_path / "test.csv")
    assert load(path, {key: Relink(None)}).document.recipe == Recipe()
    moved.write_text(moved.read_text() + "7,1,1,x\n")
    with pytest.raises(MovedDataError, match="has changed since"):
        load(path, {key: Relink(moved)})
    assert len(load(path, {key: Relink(moved, True)}).document.ranks) == 21


def test_going_without_some_data_keeps_all_that_does_not_need_it(linked, tmp_path):
    _, table = linked
    drawn, large = Document.example(Recipe()), Document.of(load_dataset(table))
    lesson = Lesson("", (Step(large, View()), Step(drawn, View()), Step(large, View())))
    mine = Step(edits.add(drawn, np.ones((1, 2)), 0), View())
    path = save(Project(large.tuned(k=2), lesson=lesson, place=2, others={1: mine}), tmp_path / "l")
    table.unlink()
    work = Work.opened(finish(project.load(path, {large.data.fingerprint: Relink(None)})), False)
    assert (len(work.lesson.steps), work.document.data.samples) == (1, 151)
    assert (work.target, work.name) == (None, "l (without some data)")


def test_runs_on_data_that_has_since_changed_stay_marked(linked, tmp_path):
    _, table = linked
    document = Document.of(load_dataset(table))
    path = save(Project(document, kept=(kept_run(document),)), tmp_path / "q.lcgui")
    table.write_text(table.read_text().replace("0,0,0,x", "0,0,0,y"))
    opened = reopened(load(path, {document.data.fingerprint: Relink(table, True)}), tmp_path)
    assert not opened.kept[0].comparable(opened.document)


def test_a_newer_version_is_refused_clearly(tmp_path):
    path = tmp_path / "p.lcgui"
    path.write_text(
        json.dumps({"format": schema.FORMAT, "version": 4, "document": "another shape"})
    )
    with pytest.raises(LcguiError, match="saved by a newer lcgui, in format 4"):
        load(path)


def test_there_is_a_fixture_of_every_version():
    assert all((FIXTURES / f"project-{n + 1}.lcgui").exists() for n in range(schema.VERSION))


def test_version_1_opens_whole():
    opened = load(FIXTURES / "project-1.lcgui")
    document = opened.document
    assert document.data.classes == ["cats", "B"]
    assert (document.data.samples, document.data.X[-1].tolist()) == (13, [0.25, -0.5])
    assert (document.validates[-1], document.share, document.positive) == (True, 0.3, 0)
    assert document.settings == Settings(
        "logistic", solver="sgd", step_size=0.05, iterations=5, seed=7
    )
    assert document.held == Settings("knn", k=3, metric="l1")
    assert [part.tolist() for part in document.start] == [[[1, -2]], [0.5]]
    assert opened.view == View(window=Window(0, 0, 3, 2), panel="why", probe=(0.1, 0.2), step=2)
    assert (list(opened.looks.values()), opened.lesson.title, opened.place) == ([2], "Two steps", 0)
    assert [(step.say, step.document.data.features) for step in opened.lesson.steps] == [
        ("One", 2),
        ("Two", 4),
    ]
    (run,) = opened.kept
    assert run.comparable(document)
    assert run.result.rankings[0].thresholds[1:].round(2).tolist() == [0.62, 0.55, 0.41, 0.1, 0.06]
    assert run.result.rankings[0].area("roc") == pytest.approx(5 / 6)
    assert np.allclose(
        run.result.curves["loss"][0], kept_run(run.document).result.curves["loss"][0]
    )


def test_version_2_opens_whole():
    opened = load(FIXTURES / "project-2.lcgui")
    document = opened.document
    assert (document.data.classes, document.labels, document.angle) == (
        ["cats", "B"],
        ("A", "B"),
        30,
    )
    assert (opened.place, list(opened.changes), opened.view.picked_class) == (1, [0, 1], 1)
    assert document.held_weights[0].tolist() == [[1, -2]]
    assert document.settings.init == "zero"
    assert opened.kept[0].comparable(document)
    sweep, ways, study, test = (result.value for result in opened.results)
    assert all(result.is_of(document.data) for result in opened.results)
    assert (sweep.axes, sweep.means.shape) == ({"k": (1, 3), "metric": ("l1", "l2")}, (2, 2))
    assert (ways.values, ways.ways[0].promised) == ((1, 5), 1)
    assert "had been scored 1 time before" in study_page.page(study)
    assert (test.trained, len(test.evaluation.actual)) == (30, 10)


def test_version_1_keeps_the_defaults_that_it_was_saved_under(tmp_path):
    rows = (f"{i},{i * 7 % 5 * 1e4},{'faulty' if i < 4 else 'good'}\n" for i in range(20))
    (tmp_path / "t.csv").write_text("age,pay,class\n" + "".join(rows))
    path = save(Project(Document.of(load_dataset(tmp_path / "t.csv"))), tmp_path / "p.lcgui")
    new = load(path).document
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 1}))
    old = reopened(load(path), tmp_path).document
    assert (new.positive_class, new.settings.standardize) == (0, None)
    assert (old.positive_class, old.settings.standardize) == (1, False)


def test_version_1_tells_a_handout_from_work_on_a_lesson(tmp_path):
    def opened(document):
        steps = [{"document": {"settings": {"k": k}, "example": {}}} for k in (1, 2)]
        lesson = {"title": "", "steps": steps}
        file = {"format": schema.FORMAT, "version": 1, "lesson": lesson, "document": document}
        (tmp_path / "p.lcgui").write_text(json.dumps(file))
        contents = load(tmp_path / "p.lcgui")
        return contents.place, contents.document.settings.k

    assert opened(None) == opened({"settings": {"k": 1}, "example": {}}) == (None, 1)
    assert opened({"settings": {"k": 2}, "example": {}}) == (1, 2)
    assert opened({"settings": {"k": 9}, "example": {}}) == (0, 9)


@pytest.mark.parametrize("inside", ["", "data", "handed out"])
def test_data_that_is_handed_out_beside_a_project_is_found(linked, tmp_path, inside):
    _, table = linked
    shutil.copy(table, test := table.with_name("test.csv"))
    (tmp_path / "lessons").mkdir()
    path = save(Project(Document.of(load_dataset(table), test=test)), tmp_path / "lessons/l.lcgui")
    (student := tmp_path / "far" / "away" / inside).mkdir(parents=True)
    for file in (table, test):
        file.rename(student / file.name)
    path = path.rename(tmp_path / "far" / "away" / path.name)
    document = load(path).document
    assert (document.data.path, document.test) == (student / "t.csv", student / "test.csv")
    (student / "t.csv").write_text("a,b,c,class\n1,2,3,x\n3,1,5,y\n")
    with pytest.raises(MovedDataError, match="has changed since"):
        load(path)


def test_a_test_set_of_the_same_name_is_taken_only_if_it_is_the_same(tmp_path):
    (tmp_path / "data").mkdir()
    (test := tmp_path / "data" / "test.csv").write_text("1,2,a\n")
    path = save(Project(Document.example(Recipe(), test=test)), tmp_path / "p.lcgui")
    beside = test.rename(tmp_path / "test.csv")
    assert load(path).document.test == beside
    beside.write_text("1,3,a\n4,4,b\n")
    assert load(path).document.test == test


@pytest.mark.skipif(sys.platform != "linux", reason="only there may a name be any bytes")
@pytest.mark.parametrize("most", [0, 1000], ids=["linked", "held"])
def test_names_that_are_not_utf8_are_saved(tmp_path, monkeypatch, most):
    monkeypatch.setattr("lcgui.core.project.contents.MOST_HELD_VALUES", most)
    (folder := tmp_path / os.fsdecode(b"\xe9t\xe9")).mkdir()
    (table := folder / os.fsdecode(b"caf\xe9.csv")).write_text("a,b,class\n1,2,x\n5,1,y\n")
    back = reopened(Project(Document.of(load_dataset(table), test=table)), tmp_path).document
    assert (back.data.path, back.test, back.data.name) == (table, table, "caf\\xe9.csv")


def test_a_file_that_is_read_only_or_has_changed_is_left_alone(tmp_path):
    contents = Project(Document.example(Recipe()))
    stored = finish(project.save(contents, path := tmp_path / "p.lcgui"))
    path.write_text("another's")
    with pytest.raises(project.ChangedOnDiskError):
        finish(project.save(contents, path, stored.file_stamp))
    path.chmod(0o444)
    with pytest.raises(LcguiError, match="read-only"):
        save(contents, path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("another's", [path])


def test_a_write_under_way_is_not_removed_as_abandoned(tmp_path):
    with files.replacing(tmp_path / "slow") as slow:
        slow.write(b"x" * 100_000)
        save(Project(Document.example(Recipe())), tmp_path / "p.lcgui")
    assert (tmp_path / "slow").stat().st_size == 100_000


_INTERRUPTED = """
import os, resource, signal, sys
from pathlib import Path
from lcgui.core import project
from lcgui.core.document import Document
from lcgui.core.base.errors import LcguiError
from lcgui.core.data.examples import Recipe
from lcgui.core.base.tasks import finish

contents = project.Project(Document.example(Recipe(count=5000)))
sys.dont_write_bytecode = True
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
try:
    finish(project.save(contents, Path(sys.argv[1])))
except LcguiError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a limit on file size")
@pytest.mark.parametrize("killed", [True, False], ids=["killed in mid-save", "full disk"])
def test_a_failed_save_leaves_the_previous_file_whole(tmp_path, killed):
    path = save(Project(Document.example(Recipe())), tmp_path / "p.lcgui")
    before = path.read_bytes()
    command = [sys.executable, "-c", _INTERRUPTED, path, "SIG_DFL" if killed else "SIG_IGN"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert path.read_bytes() == before
    if killed:
        assert (result.returncode, len(list(tmp_path.iterdir()))) == (-signal.SIGXFSZ, 2)
        load(path)
    else:
        assert result.stdout.startswith(f"Cannot write {path}")
    assert list(tmp_path.iterdir()) == [path]


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 2)):
            yield from places(value[key], (*path, key))


ODD = [
    None,
    True,
    -1,
    0,
    1,
    99,
    2**31,
    10**30,
    1e308,
    0.5,
    "",
    "x",
    "\0",
    "//host/share",
    [],
    [0],
    [[]],
    {},
]


@settings(max_examples=600)
@given(
    st.data(),
    st.sampled_from([*sorted(FIXTURES.glob("project-*")), bundled_lessons()["L1 against L2"]]),
)
def test_a_damaged_project_or_lesson_raises_only_our_error(tmp_path, data, source):
    content = json.loads(source.read_bytes())
    *parents, last = data.draw(st.sampled_from(list(places(content))[1:]))
    target = content
    for key in parents:
        target = target[key]
    target[last] = data.draw(st.sampled_from(ODD))
    text = json.dumps(content).encode()
    cut = data.draw(st.none() | st.integers(0, len(text)))
    path = tmp_path / "p.lcgui"
    path.write_bytes(
        text if cut is None else text[:cut] + data.draw(st.binary(max_size=2)) + text[cut + 1 :]
    )
    try:
        work = Work.opened(finish(project.load(path)))
        assert not work.unsaved
        assert all(each.title for each in work.results)
        assert all(each.value.table() for each in work.results if each.request.kind != "model")
        document = work.document
        run = finish(registry.train(document.problem(), replace(document.settings, iterations=2)))
    except LcguiError as error:
        assert str(error)
    else:
        assert len(run.model.predict(document.data.X)) == len(document.ranks)
