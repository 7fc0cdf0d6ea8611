"""What is particular to the network. `test_contract.py` has what it shares with other models."""

import json

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from lcgui import cli
from lcgui.core import LcguiError, NetworkClassifier, project
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import sweep
from lcgui.core.data.examples import Recipe
from lcgui.core.document import FIRST_SETTINGS, Document
from lcgui.core.explaining import units
from lcgui.core.learning import registry
from lcgui.core.learning.descent import checkpoints
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.reports.script import script

BOUNDS = (-1, 1, 1, -1)


def train(name="moons", seed=0, **options):
    settings = Settings("network", seed=seed, **options)
    return finish(registry.train(Document.example(Recipe(name), settings).problem(), settings))


@pytest.mark.parametrize("name", ["moons", "circles", "xor", "spiral"])
@pytest.mark.parametrize("seed", range(3))
def test_the_defaults_separate(name, seed):
    run = train(name, seed)
    assert run.settings.solver == "adam"
    assert run.curves["accuracy"][-1, 0] >= 0.97
    assert run.curves["accuracy"][-1, 1] >= 0.85


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_scikit_learn_predicts_alike_from_its_weights(activation):
    X, y = Recipe("spiral").points()
    X = X * (100, 0.1) + 7
    ours = NetworkClassifier((6, 4), activation, iterations=50).fit(X, y)
    theirs = MLPClassifier((6, 4), activation, max_iter=1).fit(X, y)
    theirs.coefs_, theirs.intercepts_ = ours.coefs_, ours.intercepts_
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("solver", registry.learner("network").solvers)
def test_a_replay_between_checkpoints_is_exact(solver, monkeypatch):
    monkeypatch.setattr(checkpoints, "POINT_BYTES", 4000)
    options = {"solver": solver, "hidden": (5, 3), "batch_size": 40}
    run, shorter = train(iterations=60, **options), train(iterations=37, **options)
    assert np.array_equal(run.model_at(37).point, shorter.model.point)
    assert run.curves["loss"][-1, 0] < run.curves["loss"][0, 0]


def test_picking_it_and_leaving_it():
    linear = Document.example(Recipe(), FIRST_SETTINGS).tuned(model="svm", step_size=30.0, lam=1.0)
    network = linear.tuned(model="network")
    assert (network.settings.solver, network.settings.step_size) == ("adam", None)
    assert network.settings.lam == 1e-3
    assert linear.tuned(model="network", solver="sgd").settings.solver == "sgd"
    assert network.tuned(step_size=0.003).tuned(model="knn").settings == FIRST_SETTINGS


@pytest.mark.parametrize("text", ["", "0", "2x", "1,1,1,1", "2000", "1.5", "many"])
def test_bad_layers_are_refused(text):
    with pytest.raises(LcguiError, match="1 to 3 layers of 1 to 1,024 units"):
        PARAMS["hidden"].parse(text)


def test_layers_are_spelt_for_an_option_and_for_a_sweep(tmp_path, capsys):
    assert PARAMS["hidden"].parse("16,8") == (16, 8)
    assert sweep.parse_values("hidden", "4, 16x8") == ((4,), (16, 8))
    np.savetxt(path := tmp_path / "xor.csv", np.column_stack(Recipe("xor").points()), "%g", ",")
    cli.run(["sweep", str(path), "--vary", "hidden=1,8x4", "--folds", "2", "--json"])
    assert json.loads(capsys.readouterr().out)["best"]["params"] == {"hidden": [8, 4]}


def test_a_script_and_a_project_give_it_back(tmp_path):
    settings = Settings("network", hidden=(6, 3), activation="tanh", seed=4, iterations=40)
    document = Document.example(Recipe("moons"), settings)
    run = finish(registry.train(document.problem(), settings))
    exec(finish(script(document, run, 25)), names := {})
    np.testing.assert_allclose(names["model"].model_.point, run.model_at(25).point)
    finish(project.save(project.Project(document), tmp_path / "n.lcgui"))
    assert finish(project.load(tmp_path / "n.lcgui")).project.document.settings == settings


def test_what_cannot_be_trained_is_refused():
    with pytest.raises(LcguiError, match="no L-BFGS"):
        train(solver="lbfgs")
    with pytest.raises(LcguiError, match="Use fewer units"):
        NetworkClassifier((1024,)).fit(np.eye(2, 100_000), [0, 1])


def test_a_point_is_worked_through():
    model, point = train(hidden=3, activation="tanh").model, np.array([0.3, -0.2])
    explanation = model.explain(point, ["a", "b"], 0)
    parts = [float(row[-1].split("= ")[-1].replace("−", "-")) for row in explanation.tables[0].rows]
    assert explanation.predicted == model.predict(point[None])[0]
    assert sum(parts) == pytest.approx(model.scores(point[None]).max(), abs=0.021)


def test_maps_and_lines_of_units():
    run = train(hidden=(40, 3), iterations=30)
    model = run.model
    layers = units.shown_layers(model, model, run.problem.data, BOUNDS)
    assert [each.weights.shape for each in layers] == [(2, 0), (16, 2), (3, 16), (2, 3)]
    assert layers[1].title == "16 of 40 units"
    np.testing.assert_allclose(layers[-1].maps.sum(0), 1)
    ends = units.line_of(model, 0, layers[1].units[0], BOUNDS).reshape(-1, 2)
    assert len(ends)
    np.testing.assert_allclose(model.sums(ends, 0)[:, layers[1].units[0]], 0, atol=1e-9)
    border = units.line_of(model, 2, 0, BOUNDS).reshape(-1, 2)
    np.testing.assert_allclose(model.predict_with_support(border)[1], 0.5, atol=0.02)
