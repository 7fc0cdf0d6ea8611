"""Results belong to the data that they were computed on, and nothing overwrites a project."""

import html
import json
import re
import shlex
import shutil
import threading

import numpy as np
import pytest
from PIL import Image

from lcgui import cli
from lcgui.core.base.tasks import Progress
from lcgui.core.data import dataset
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.learning import registry
from lcgui.gui.workspaces.explore.split_by import SplitBy
from lcgui.gui.workspaces.explore.weights import WeightsPanel
from lcgui.gui.workspaces.inspect.sample import SamplePanel
from tests.gui_support import answer, dialogs, pick_file, press
from tests.streets import write_streets

LATE = "before they became the test set"


def write_table(path, seed, rows=120):
    random = np.random.default_rng(seed)
    codes = random.integers(0, 2, rows)
    X = random.normal(size=(rows, 3)) + codes[:, None]
    lines = (
        f"{a:.3f},{b:.3f},{c:.3f},{'pq'[int(a > b)]},{('no', 'yes')[code]}\n"
        for (a, b, c), code in zip(X, codes, strict=True)
    )
    path.parent.mkdir(exist_ok=True)
    path.write_text("a,b,c,other,class\n" + "".join(lines))
    return path


def write_pictures(folder, seed):
    random = np.random.default_rng(seed)
    for number in range(30):
        (within := folder / "xy"[number % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(random.integers(0, 255, (8, 8), np.uint8)).save(within / f"{number}.bmp")
    return folder


class User:
    def __init__(self, window, folder, capsys):
        self.window, self.state, self.folder, self.capsys = window, window.state, folder, capsys

    def do(self, action, *arguments, **options):
        action(*arguments, **options)
        self.window.wait_until_idle()

    def open(self, path):
        self.do(self.window.opening.open, path)

    def lock(self):
        self.do(self.window.scoring.lock_away)

    def page(self, name):
        self.do(self.state.set_view, workspace="compare", page=name)
        return self.window.workspaces["compare"].page

    def run(self, name):
        self.do(self.page(name).start)
        self.do(self.state.set_view, workspace="explore")

    def final_test(self):
        self.page("test")
        self.do(self.window.scoring.final_test)
        return self.page("test").value

    def save(self):
        self.do(self.window.projects.save, path := self.folder / "work.lcgui")
        return path

    def reopen(self):
        path = self.save()
        self.do(self.window.opening.new)
        self.open(path)

    def report(self):
        self.do(self.window.exporting.write_report, self.folder / "report.html")
        return html.unescape((self.folder / "report.html").read_text("utf-8"))

    def check_commands(self):
        """Run each command of the report, and find every score that it gives on the page."""
        self.save()
        page = self.report()
        commands = [shlex.split(line)[1:] for line in re.findall("<pre>(.*)</pre>", page)]
        for words in commands:
            self.capsys.readouterr()
            assert cli.run([*words, "--json"]) == 0
            given = json.loads(self.capsys.readouterr().out)
            if "results" in given:
                figures = [row["mean"] for row in given["results"]]
            elif words[0] == "report":
                figures = [each["f1"] for each in given["test"].values()]
            else:
                scored = given.get("test") or given["validation"]
                figures = [scored[name] for name in ("accuracy", "precision", "recall", "f1")]
            assert [x for x in figures if x is not None and f"{x:.3f}" not in page] == [], words
        return commands


@pytest.fixture
def user(window, tmp_path, capsys, monkeypatch):
    """A `User` of the window.

    It also checks that the GUI thread never hashes data that could be large.
    """
    hashing, waits = dataset.fingerprinting, []

    def watched(data):
        on_gui_thread = threading.current_thread() is threading.main_thread()
        if on_gui_thread and data not in dataset._fingerprints and data.features > 2:
            waits.append(data.name)
        return hashing(data)

    def run_command(words):
        with monkeypatch.context() as patch:
            patch.setattr(dataset, "fingerprinting", hashing)
            return run(words)

    run = cli.run
    monkeypatch.setattr(dataset, "fingerprinting", watched)
    monkeypatch.setattr(cli, "run", run_command)
    monkeypatch.chdir(tmp_path)
    for kind in registry.learners().values():
        monkeypatch.setattr(type(kind), "grid", lambda *_: {})
    yield User(window, tmp_path, capsys)
    assert not waits


@pytest.mark.parametrize("other", ["file", "folder", "label"])
def test_other_data_of_the_same_name_gets_neither_results_nor_cautions(user, tmp_path, other):
    write, name = (write_pictures, "train") if other == "folder" else (write_table, "train.csv")
    user.open(write(tmp_path / "a" / name, 0))
    user.run("sweep" if other == "folder" else "leaderboard")
    user.lock()
    assert LATE in user.final_test().caution
    assert "has a test" in user.report()
    if other == "label":
        user.do(user.window.scoring.lock_away, 0)
        user.do(user.window.datasets.relabel, "other")
    else:
        user.open(write(tmp_path / "b" / name, 1))
    page = user.report()
    assert "2 runs or results of other data" in page
    assert not re.search("has a test|<h2>(Leaderboard|Sweep|Final test)", page)
    assert f"other data, also named {name}" in user.page("test").note.text()
    user.lock()
    assert user.final_test().caution == ""


def test_results_follow_linked_data_to_its_new_name(user, tmp_path, monkeypatch):
    monkeypatch.setattr("lcgui.core.project.contents.MOST_HELD_VALUES", 0)
    user.open(table := write_table(tmp_path / "train.csv", 0))
    user.lock()
    user.run("sweep")
    f1 = user.final_test().scores["f1"]
    path = user.save()
    user.do(user.window.opening.new)
    table.rename(tmp_path / "renamed.csv")
    user.open(path)
    answer(user.window, "Find the file…")
    pick_file(user.window, tmp_path / "renamed.csv")
    page = user.report()
    assert f"has a test F1 of {f1:.3f}" in page and "<h2>Sweep" in page
    assert "This is the result for" not in page
    assert {words[1] for words in user.check_commands()} == {"renamed.csv"}


@pytest.mark.parametrize("change", ["sorted", "replaced"])
@pytest.mark.parametrize("way", ["leave out", "relabel", "command"])
def test_a_changed_file_never_replaces_the_table_that_a_project_holds(user, tmp_path, change, way):
    user.open(table := write_table(tmp_path / "train.csv", 0))
    user.lock()
    header, *rows = table.read_text().splitlines(keepends=True)
    if change == "sorted":
        table.write_text(header + "".join(sorted(rows)))
    else:
        write_table(table, 1)
    user.reopen()
    document, datasets = user.state.document, user.window.datasets
    if way == "command":
        assert cli.run(["train", "work.lcgui", "--drop", "c"]) == 2
        assert "train.csv has changed" in user.capsys.readouterr().err
        return
    actions = {
        "leave out": lambda: datasets.leave_out("c"),
        "relabel": lambda: datasets.relabel("other"),
    }
    user.do(actions[way])
    assert user.state.document is document
    assert "train.csv has changed" in answer(user.window, "Open it as new data")
    assert (user.state.work.target, user.state.document.locked) == (None, None)
    user.do(user.state.undo)
    assert user.state.work.target.path.name == "work.lcgui"


def test_a_file_that_was_only_saved_again_still_gives_its_columns(user, tmp_path):
    user.open(table := write_table(tmp_path / "train.csv", 0))
    user.lock()
    rows = user.state.document.locked.key.rows
    table.write_text(table.read_text().replace(",", ";"))
    user.reopen()
    user.do(user.window.datasets.leave_out, "c")
    assert "c" not in user.state.document.data.feature_names
    assert user.state.document.locked.key.rows.tolist() == rows.tolist()


def lock_undo_compare_redo(user):
    user.lock()
    user.do(user.state.undo)
    user.run("leaderboard")
    user.do(user.state.redo)


def lock_while_comparing(user):
    user.page("leaderboard").start()
    user.lock()


def try_several_k(user):
    for k in (3, 9, 15):
        user.do(user.state.set_settings, model="knn", k=k)
    user.lock()


def try_models_then_reopen(user):
    for model in ("knn", "svm"):
        user.do(user.state.set_settings, model=model)
    user.reopen()
    user.lock()


def compare_then_drop_a_column(user):
    user.run("four_ways")
    user.do(user.window.datasets.leave_out, "c")
    user.reopen()
    user.lock()


def choose_then_lock_more(user):
    user.lock()
    user.do(user.state.set_settings, model="knn", k=3)
    user.do(user.window.scoring.lock_away, 0.3)


def choose_then_sort_the_file(user):
    user.do(user.state.set_settings, model="knn", k=3)
    header, *rows = (table := user.folder / "train.csv").read_text().splitlines(keepends=True)
    table.write_text(header + "".join(sorted(rows)))
    user.open(table)
    user.lock()


def only_glance_at_a_sweep(user):
    assert user.page("sweep").value
    user.lock()


def pick_a_model_first(user):
    user.do(user.state.set_settings, model="knn")
    user.lock()


def lock_first(user):
    user.lock()
    user.run("leaderboard")
    user.do(user.state.set_settings, model="knn", k=3)
    user.do(user.state.undo)
    user.reopen()
    user.do(user.window.scoring.lock_away, 0.1)


@pytest.mark.parametrize(
    ("steps", "late"),
    [
        (lock_undo_compare_redo, True),
        (lock_while_comparing, True),
        (try_several_k, True),
        (try_models_then_reopen, True),
        (compare_then_drop_a_column, True),
        (choose_then_lock_more, True),
        (choose_then_sort_the_file, True),
        (only_glance_at_a_sweep, False),
        (pick_a_model_first, False),
        (lock_first, False),
    ],
)
def test_a_final_test_says_whether_a_choice_saw_its_rows(user, tmp_path, steps, late):
    user.open(write_table(tmp_path / "train.csv", 0))
    steps(user)
    assert (LATE in user.final_test().caution) == late


def test_every_command_gives_its_numbers_also_after_the_files_change(user, tmp_path):
    write_table(tmp_path / "test.csv", 1)
    user.open(write_table(tmp_path / "train.csv", 0, rows=60))
    user.do(user.window.keeping.keep)
    for name in ("leaderboard", "sweep", "study"):
        user.run(name)
    user.final_test()
    assert [words[:2] for words in user.check_commands()] == [
        [name, "train.csv"] for name in ("compare", "sweep", "train", "train", "report")
    ]
    write_table(tmp_path / "test.csv", 2)
    assert [words[0] for words in user.check_commands()] == ["compare", "sweep", "train"]
    assert user.report().count("The test set has changed") == 3
    write_table(tmp_path / "train.csv", 3, rows=60)
    assert [words[1] for words in user.check_commands()] == ["work.lcgui"] * 3


def test_pictures_tested_as_other_features_keep_their_command(user, tmp_path):
    user.open(write_streets(tmp_path) / "crops")
    user.lock()
    user.do(user.window.datasets.switch_features, "hog")
    user.final_test()
    user.do(user.window.datasets.switch_features, "pixels")
    assert "on HOG has a test F1" in user.report()
    (words,) = user.check_commands()
    assert words[words.index("--features") + 1] == "hog"


def test_learning_from_photographs_keeps_its_commands_and_its_earlier_curve(user, tmp_path):
    window = user.window
    user.open(write_streets(tmp_path) / "crops")
    user.do(window.datasets.switch_features, "hog")
    user.do(user.state.set_settings, model="logistic", iterations=40)
    user.do(window.keeping.keep)
    user.do(window.photographs.open, tmp_path / "photos/b")
    user.do(user.state.set_view, page="score")
    before = window.detecting.score.value.curve
    user.do(window.photographs.open, tmp_path / "photos/a")
    user.do(window.crop_adding.learn, window.photographs.album.photographs)
    user.do(window.photographs.open, tmp_path / "photos/b")
    for _ in range(2):
        assert window.detecting.earlier_curve.scores == pytest.approx(before.scores, abs=1e-5)
        assert "Before learning" in window.workspaces["detect"].score.caption.text()
        user.reopen()
    assert [words[1] for words in user.check_commands()] == ["crops", "work.lcgui"]
    shutil.rmtree(tmp_path / "crops" / "neg")
    assert "<pre>" not in user.report()


def test_choosing_the_same_example_starts_an_untitled_project(user):
    window, examples = user.window, user.window.explore.sidebar.examples
    user.do(window.menus.commands["Moons"].trigger)
    user.do(examples.count.changed.emit, 40)
    path = user.save()
    saved = path.read_bytes()
    user.do(examples.noise.changed.emit, 0.5)
    assert user.state.work.target.path == path
    user.do(window.menus.commands["Moons"].trigger)
    user.do(press, window, "Ctrl+S")
    assert dialogs(window) and path.read_bytes() == saved


def test_choosing_the_same_label_again_changes_nothing(user, tmp_path):
    (tmp_path / "t.csv").write_text(
        "a,b,class\n" + "".join(f"{n / 3},{n % 7},{'xy'[n % 2]}\n" for n in range(30))
    )
    user.open(tmp_path / "t.csv")
    user.do(user.state.set_settings, model="logistic")
    user.do(user.state.set_view, panel="weights")
    weights = user.window.findChild(WeightsPanel)
    user.do(weights.table.typed.emit, 0, 1, "2.5")
    document = user.state.document
    assert document.start[0][0, 0] == pytest.approx(2.5)
    user.do(user.window.datasets.relabel, "class")
    assert user.state.document is document
    user.do(user.window.datasets.leave_out, "b")
    assert user.state.work.aside == [document]


def test_holding_the_key_to_keep_a_run_trains_and_keeps_it_once(user, monkeypatch):
    kind, started, may_end = type(registry.learner("network")), [], threading.Event()
    train = kind.train

    def slow(self, problem, settings, curves=True):
        started.extend([settings.iterations] * curves)
        while not may_end.wait(0.001):
            yield Progress(0, 1)
        return (yield from train(self, problem, settings, curves))

    monkeypatch.setattr(kind, "train", slow)
    for iterations in (5, 6, 7):
        user.state.set_settings(model="network", iterations=iterations)
        for _ in range(27):
            press(user.window, "Ctrl+K")
    assert len(user.state.activities) == 1
    user.do(may_end.set)
    for _ in range(27):
        user.do(press, user.window, "Ctrl+K")
    assert [run.result.settings.iterations for run in user.state.kept] == [5, 6, 7]
    assert max(map(started.count, started)) <= 2  # Explore's run, and the one to keep


@pytest.mark.parametrize("export", ["write_report", "write_points"])
def test_no_export_replaces_the_open_project(user, export):
    path = user.save()
    saved = path.read_bytes()
    user.do(getattr(user.window.exporting, export), path)
    assert "work.lcgui is your project" in answer(user.window, "OK")
    assert path.read_bytes() == saved


def test_a_changed_file_with_an_unclear_label_can_be_opened_again(user, tmp_path):
    for first in (0, 1):
        rows = (f"{n % 2} {n * 3 + first}.5 {n % 5}.25 {n % 3}\n" for n in range(40))
        (tmp_path / "unclear.txt").write_text("".join(rows))
        user.open(tmp_path / "unclear.txt")
        (dialog,) = dialogs(user.window)
        dialog.columns.label.setCurrentIndex(0)
        user.do(dialog.accept)
        assert not dialogs(user.window)
        assert user.state.document.data.X[0, 0] == first + 0.5


def test_cancelling_one_run_that_is_being_kept_leaves_the_next(user):
    for k in (3, 5):
        user.state.set_settings(k=k)
        user.window.keeping.keep()
    user.do(user.state.activities[0].cancel)
    assert [run.result.settings.k for run in user.state.kept] == [5]


def test_a_study_is_not_current_once_another_test_set_is_chosen(user, tmp_path):
    user.open(write_table(tmp_path / "some.csv", 0, rows=40))
    user.run("study")
    user.do(user.window.datasets.attach_test, write_table(tmp_path / "other.csv", 1))
    assert "earlier settings" in user.page("study").note.text()


def test_looks_at_a_share_count_together_whichever_columns_were_read(user, tmp_path):
    table = write_table(tmp_path / "train.csv", 0)
    for looks, drop in enumerate([("c",), (), ("a",)]):
        user.do(user.window.datasets.read, table, ReadOptions(drop=drop))
        user.lock()
        assert user.final_test().earlier_looks == looks


def test_a_moved_table_stays_open_and_says_why_it_has_no_columns_to_choose(user, tmp_path):
    user.open(table := write_table(tmp_path / "train.csv", 0))
    table.unlink()
    user.do(user.window.datasets.choose_columns)
    page = user.window.workspaces["inspect"].data_table
    assert "Your table is still open" in page.error.text() and page.columns.selected


def test_inspect_numbers_samples_as_the_file_does(user, tmp_path):
    user.open(write_table(tmp_path / "train.csv", 0))
    user.lock()
    user.do(user.state.set_view, workspace="inspect", sample=0)
    box, data = user.window.findChild(SamplePanel).number, user.state.document.data
    for row in [*range(1, 15), *range(13, -1, -1)]:
        user.do(box.stepBy, row - user.state.view.sample)
        assert (user.state.view.sample, box.value()) == (row, data.places[row] + 1)
    assert data.places[14] > 14


def test_split_by_changes_every_split_and_is_saved_and_reported(user, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write_table(tmp_path / "visits.csv", 0)
    header, *rows = path.read_text().splitlines()
    rows = [f"P{at // 4},{2000 + at % 12},{row}" for at, row in enumerate(rows)]
    path.write_text("\n".join([f"patient_id,year,{header}", *rows]))
    user.open(path)
    user.lock()
    user.run("leaderboard")
    control = user.window.findChild(SplitBy).choice
    assert control.currentText() == "auto: patient_id"
    assert set(np.bincount(user.state.document.locked.key.rows // 4)) == {0, 4}

    control.setCurrentText("time: year")
    user.do(control.activated.emit, control.currentIndex())
    user.reopen()
    document = user.state.document
    assert control.currentText() == "time: year"
    assert set(document.locked.key.rows % 12) == {10, 11}
    assert set(document.data.places[document.validates] % 12) == {8, 9}
    assert not user.state.work.results[0].is_of(document.data)
    assert LATE in user.final_test().caution
    assert all("--time" in words for words in user.check_commands())
    assert 'Split by "year": earlier samples train' in user.report()
