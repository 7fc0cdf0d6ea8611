"""`lcgui.explore`: a program's arrays and its own model in the window."""

import gc
import itertools
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_moons
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import lcgui
from lcgui import exploring
from lcgui.core import project
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import folds
from lcgui.core.comparing.leaderboard.tuning import leaderboard
from lcgui.core.comparing.sweep import Sweep
from lcgui.core.data.grid import Grid
from lcgui.core.document import edits
from lcgui.core.document.opening import given_document
from lcgui.core.explaining.advice import for_rare_class
from lcgui.core.formats.arrays.in_memory import dataset_of
from lcgui.core.learning import registry
from lcgui.core.learning.external_client import ExternalLearner
from lcgui.core.learning.external_server import ModelServer
from lcgui.core.project import saved_models
from lcgui.core.project.work import Work
from lcgui.core.reports.script import script
from lcgui.gui.workspaces.canvas import frames
from lcgui.gui.workspaces.compare.threshold import ThresholdPanel
from lcgui.gui.workspaces.listing import WORKSPACES
from tests.gui_support import dialogs, press, shown_codes

X, Y = make_moons(60, noise=0.3, random_state=0)


class StudentsKNN:
    def __init__(self, k=1, order=2):
        self.k, self.order = k, order

    def fit(self, X, y):
        self.X, self.y = X, y

    def predict(self, X):
        nearest = np.linalg.norm(X[:, None] - self.X, self.order, axis=2).argmin(1)
        return self.y[nearest]


class Connection:
    """Both ends of the pipe, in one process."""

    def __init__(self):
        self.printed = []
        self.learner = ExternalLearner(ModelServer(StudentsKNN(), (), (), print).card, self.ask)

    def ask(self, request):
        return self.server.answer(request)

    def of(self, model, X=X, y=Y):
        data = dataset_of(X, y)
        self.server = ModelServer(
            model, data.classes, getattr(X, "columns", ()), self.printed.append
        )
        self.learner.card = self.server.card
        return given_document(data, self.learner.name, self.server.card.k)


@pytest.fixture
def connection():
    made = Connection()
    with made.learner.offered():
        yield made


def trained(document):
    return finish(registry.train(document.problem(), document.settings))


def show(window, document):
    window.state.begin(Work.given(project.Project(document)))
    window.wait_until_idle()
    return window.explore.renderer


@pytest.mark.parametrize("labels", [[0, 1], [1, -1], ["b", "a"], [7.0, 2.0], [True, False]])
def test_it_answers_as_the_model_itself_does(connection, labels):
    y, tree = np.array(labels)[Y], DecisionTreeClassifier(max_depth=2, random_state=0)
    document = connection.of(tree, y=y)
    run = trained(document)
    assert not hasattr(tree, "tree_")  # only copies are fitted
    tree.fit(X[run.problem.train], y[run.problem.train])
    codes, support = run.model.predict_with_support(X)
    assert np.array_equal(np.array(document.data.classes)[codes], tree.predict(X))
    assert np.array_equal(support, tree.predict_proba(X))
    grid = Grid((-2, 3, -2, 2), (45, 70))
    expected = run.model.predict(grid.points()).reshape(grid.shape)
    assert np.array_equal(finish(run.model.regions(grid)).codes, expected)


@pytest.mark.parametrize("labels", [[0, 1], [-1, 1], ["x", "y"]])
def test_it_gets_labels_of_the_kind_that_it_came_with(connection, labels):
    document = connection.of(StudentsKNN(), y=np.array(labels)[Y])
    document = edits.add(document, np.array([[9.0, 9.0]]), 2)
    model = trained(document).model
    ((theirs, _),) = connection.server._fitted.values()
    assert set(theirs.y.tolist()) == {*labels, "C" if labels[0] == "x" else 2}
    assert model.predict(np.array([[9.0, 9.0], X[0]])).tolist() == [2, Y[0]]


def test_a_pipeline_gets_its_columns_by_name_and_our_knn_its_k(connection):
    frame = pd.DataFrame(X, columns=["mass", "bill"])
    columns = make_column_transformer(("passthrough", ["bill"]))
    pipeline = make_pipeline(columns, KNeighborsClassifier(3))
    document = connection.of(pipeline, frame)
    run = trained(document)
    pipeline.fit(frame.iloc[run.problem.train], Y[run.problem.train])
    assert np.array_equal(run.model.predict(X), pipeline.predict(frame))
    assert document.held.k == 3


def test_every_page_opens_on_it_and_none_varies_it(connection, window):
    show(window, connection.of(DecisionTreeClassifier()))
    for name, workspace in WORKSPACES.items():
        for page in workspace.pages:
            where = "panel" if name == "explore" else "page"
            window.state.set_view(workspace=name, **{where: page})
            window.wait_until_idle()
    assert not dialogs(window)
    sweeps = [x.value for x in window.state.work.results if isinstance(x.value, Sweep)]
    assert all(cell.settings.model != connection.learner.name for x in sweeps for cell in x.cells)


def test_no_threshold_is_offered_since_it_would_be_ignored(connection, window):
    show(window, connection.of(StudentsKNN(), y=(np.arange(60) % 10 == 0).astype(int)))
    assert for_rare_class(window.training.run) == []
    window.keeping.keep()
    window.wait_until_idle()
    window.state.set_view(workspace="compare", page="runs")
    window.wait_until_idle()
    panel = window.findChild(ThresholdPanel)
    assert panel.isVisible() and not panel.adopt.isVisible()


def test_copies_that_are_no_longer_shown_are_freed(connection):
    document = connection.of(StudentsKNN())
    for _ in range(5):
        trained(document)
        gc.collect(0)
    assert len(connection.server._fitted) == 1


def test_it_takes_its_place_on_the_leaderboard(connection, monkeypatch):
    parts = finish(folds.cross_validation(connection.of(StudentsKNN()).problem(), 3, True, 0))
    monkeypatch.setattr(registry, "learners", lambda: {connection.learner.name: connection.learner})
    best = finish(leaderboard(parts, "accuracy")).best
    right = []
    for train, held in parts.pairs:
        (theirs := StudentsKNN()).fit(X[train], Y[train])
        right.append((theirs.predict(X[held]) == Y[held]).mean())
    assert (best.title, best.mean("accuracy")) == ("Your model", pytest.approx(np.mean(right)))


def test_split_view_stripes_where_it_disagrees(connection, window):
    assert show(window, connection.of(StudentsKNN())).frame.disagreement == 0
    renderer = show(window, connection.of(StudentsKNN(order=1)))
    (ours, _), (theirs, _) = shown_codes(window, 0), shown_codes(window, 1)
    assert 0 < renderer.frame.disagreement == pytest.approx((ours != theirs).mean())
    assert not window.state.work.unsaved


def test_a_slow_picture_is_rough_at_first_and_ends_exact(connection, window, monkeypatch):
    scene = show(window, connection.of(StudentsKNN()).split()).scene
    monkeypatch.setattr(frames, "ROUGH_SECONDS", 0)
    reports = []
    exact = finish(frames.render(scene, on_screen=True), reports.append)
    rough = list(dict.fromkeys(x.partial for x in reports if x.partial))
    truth = exact.layers[0].drawn[1].codes
    wrong = [(x.layers[0].drawn[1].codes != truth).mean() for x in rough]
    assert all(x.rough for x in rough) and not exact.rough
    assert len(wrong) > 2 and all(a >= b > 0 for a, b in itertools.pairwise(wrong))
    assert not finish(frames.render(scene, rough[-1], on_screen=True)).rough


def broken(**methods):
    return type("Broken", (StudentsKNN,), methods)()


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (broken(fit=lambda *_: 1 / 0), "fit raised ZeroDivisionError: division by zero"),
        (broken(fit=lambda *_: exit(3)), "fit raised SystemExit"),
        (broken(predict=lambda *_: {}["k"]), "predict raised KeyError: 'k'"),
        (broken(predict=lambda *_: None), "a label for each row, not None"),
        (broken(predict=lambda _, X: X), r"a label for each row, not the shape \(48, 2\)"),
        (broken(predict=lambda _, X: X[:, 0] * 0 + 0.5), "gave 0.5, but .* labels 0, 1"),
        (broken(predict=lambda _, X: ["0"] * len(X)), "gave '0', but"),
        (broken(__deepcopy__=lambda *_: [].pop()), "deepcopy raised IndexError"),
    ],
)
def test_errors_name_their_cause(connection, model, message):
    with pytest.raises(LcguiError, match=message):
        trained(connection.of(model))


def test_errors_show_in_their_own_half_and_the_window_goes_on(connection, window):
    renderer = show(window, connection.of(broken(fit=lambda *_: 1 / 0)))
    assert "ZeroDivisionError" in window.training.hint and renderer.frame.layers[0].drawn
    press(window, "X")
    window.wait_until_idle()
    assert "ZeroDivisionError" in renderer.held_hint and renderer.frame.layers[1].drawn
    (printed,) = connection.printed
    assert "1 / 0" in printed and "host.py" not in printed

    def near_only(self, X):
        assert abs(X).max() < 2.5, "too far"
        return StudentsKNN.predict(self, X)

    renderer = show(window, connection.of(broken(predict=near_only)))
    assert renderer.frame.layers[0].drawn and "too far" in renderer.frame.layers[1].error
    assert not dialogs(window)


def test_no_file_names_its_code_and_a_project_opens_without_it(tmp_path, window):
    connection, path = Connection(), tmp_path / "work.lcgui"
    with connection.learner.offered():
        document = connection.of(StudentsKNN())
        show(window, document)
        window.keeping.keep()
        window.wait_until_idle()
        window.projects.save(path)
        window.wait_until_idle()
        with pytest.raises(LcguiError, match="saves no code"):
            saved_models.save(tmp_path / "a.model", window.training.run)
        with pytest.raises(LcguiError, match="code"):
            finish(script(document, window.training.run, 1))
    assert not (tmp_path / "a.model").exists()
    assert not re.search("StudentsKNN|test_own_model", path.read_text("utf-8"))
    with Connection().learner.offered():  # another model is not taken for that one
        window.opening.open(path)
        window.wait_until_idle()
    assert "earlier model is not here" in window.training.hint
    assert np.array_equal(window.state.document.data.X, X) and len(window.state.kept) == 1
    for workspace in ("compare", "inspect", "detect", "explore"):
        window.state.set_view(workspace=workspace)
        window.wait_until_idle()
    window.state.set_settings(model="knn")
    window.wait_until_idle()
    assert window.training.finished and not dialogs(window)


def test_a_data_frame_keeps_its_names_and_gaps():
    frame = pd.DataFrame({"age": pd.array([3, None, 5], "Int64"), "tall": [True, False, True]})
    data = dataset_of(frame, pd.Series(["b", "a", "b"], name="kind", dtype="category"))
    assert np.array_equal(data.X, [[3, 1], [np.nan, 0], [5, 1]], equal_nan=True)
    assert (data.feature_names, data.layout.label) == (["age", "tall"], "kind")
    assert data.y.tolist() == ["b", "a", "b"]
    assert dataset_of(np.zeros((2, 3, 4), np.uint8), [[0], [1]]).X.shape == (2, 12)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X,), "both X and y"),
        ((X, "kind"), r"frame\['kind'\]"),
        ((X, Y[1:]), "60 samples, but y has 59"),
        ((X, np.eye(2)[Y]), "one label for each"),
        ((X, X[:, 0]), "measurements"),
        (([[1], [2]], ["a", None]), "missing label"),
        (([[1], [2]], [1, None]), "missing label"),
        (([[1], [2]], [1, np.nan]), "missing label"),
        (([[1], [np.inf]], [0, 1]), "infinite"),
        (([[1], [2, 3]], [0, 1]), "table of numbers"),
        ((pd.DataFrame({"a": ["p", "q"]}), [0, 1]), "get_dummies"),
        (([], []), "a row for each sample"),
        ((X, Y, StudentsKNN), r"StudentsKNN\(\), not its class"),
        ((X, Y, "knn"), "has no fit method"),
    ],
)
def test_bad_arguments_are_refused_before_a_window_opens(arguments, message):
    with pytest.raises(LcguiError, match=message):
        lcgui.explore(*arguments)


DRIVEN = """
import sys, lcgui; sys.path.append(lcgui.__path__[0] + "/..")
from PySide6.QtCore import QTimer
from lcgui.gui.application import startup, precompiling
from tests.gui_support import wait_until_idle
start, precompiling.DELAY_MS = startup.start, 10**8
def driven():
    app, window = start()
    def report():
        wait_until_idle(window)
        print("a stray line")
        print("differ:", window.explore.renderer.frame.disagreement, file=sys.stderr, flush=True)
        window.close()
    QTimer.singleShot(0, report)
    return app, window
startup.start = driven
import lcgui.exploring as e; e.show()
"""


def test_the_real_window_asks_the_caller_and_returns_when_closed(home, monkeypatch, capfd):
    class Counting(StudentsKNN):
        def fit(self, X, y):
            fitted.append(len(X))
            super().fit(X, y)

    fitted = []
    monkeypatch.setattr(exploring, "_PROGRAM", DRIVEN)
    assert lcgui.explore(X, Y, Counting()) is None
    assert fitted == [48]
    assert "differ: 0.0" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("model", "is_copied"),
    [(DecisionTreeClassifier(max_depth=3), True), (KNeighborsClassifier(), False)],
)
def test_regions_are_shaded_by_the_models_probabilities(connection, model, is_copied):
    labels = np.array(["s10", "s2"])[Y]  # which lcgui and NumPy sort differently
    document, grid = connection.of(model, y=labels), Grid((-2, 3, -2, 2), (30, 40))
    fitted = finish(registry.train(document.problem(), document.settings)).model
    predicted, support = fitted.predict_with_support(grid.points())
    if is_copied:
        connection.server = None  # the regions need no call of the model
    regions = finish(fitted.regions(grid))
    assert np.array_equal(regions.codes.ravel(), predicted)
    np.testing.assert_allclose(regions.certainty.ravel() / 255, 2 * support.max(1) - 1, atol=0.01)
