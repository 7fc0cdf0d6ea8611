"""A model or a solver is one file, and nothing outside `models` asks which one it has."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import lcgui
from lcgui.core.base.errors import LcguiError
from lcgui.core.learning import registry, solvers
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.linear.losses import LOSSES, Loss, loss_named

HERE, SOURCE = Path(__file__).parent, Path(lcgui.__file__).parent
DROP_IN = f"""
import sys
from lcgui.core.learning import registry
from lcgui.core import models
from lcgui.core.learning import solvers
models.__path__.append({str(HERE / "models")!r})
solvers.__path__.append({str(HERE / "solvers")!r})
"""
FITTED = {"KnnModel", "LinearModel", "BoostedModel"}


def with_toys(script):
    """Run a script as if the toys' two files lay in the package."""
    command = [sys.executable, "-c", DROP_IN + script]
    done = subprocess.run(command, capture_output=True, text=True, cwd=HERE.parents[1])
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_dropped_in_files_work_everywhere():
    arguments = ["-q", "-p", "no:cacheprovider", str(HERE / "with_toys.py")]
    assert " passed" in with_toys(f"import pytest; sys.exit(pytest.main({arguments!r}))")


def test_help_lists_them_without_numpy():
    out = with_toys("from lcgui import cli; cli.run(['train', '-h']); print(*sys.modules)")
    assert all(word in out for word in ("|centroid", "--shrink", "|heavy_ball", "--inertia"))
    assert "numpy" not in out.splitlines()[-1].split()


def switches(source):
    """The lines that compare with, look up by or test for a particular model or solver."""
    names = {*registry.learners(), *solvers.solvers()}

    def named(*nodes):
        parts = [part for node in nodes for part in getattr(node, "elts", [node])]
        return [part for part in parts if isinstance(part, ast.Constant) and part.value in names]

    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Compare() if named(node.left, *node.comparators):
                yield node.lineno
            case ast.MatchValue() if named(node.value):
                yield node.lineno
            case ast.Dict() if named(*node.keys):
                yield node.lineno
            case ast.Call(func=ast.Name("isinstance"), args=[_, kinds]):
                if any(name in ast.unparse(kinds) for name in FITTED):
                    yield node.lineno


@pytest.mark.parametrize(
    "line", ["m == 'knn'", "m in ('svm', 'x')", "{'sgd': 1}", "isinstance(m, A | x.KnnModel)"]
)
def test_a_switch_is_noticed(line):
    assert list(switches(line)) == [1]


def test_nothing_outside_models_asks_which_model_it_has():
    """The study is about two named models, and the migration about those of an old release."""
    parts = "models", "linear", "learning", "comparing/pedestrian_study", "project/migration.py"
    exempt = [SOURCE / "core" / part for part in parts]
    assert not [
        f"{path}:{line}"
        for path in SOURCE.rglob("*.py")
        if not any(map(path.is_relative_to, exempt))
        for line in switches(path.read_text(encoding="utf-8"))
    ]


def test_solvers_import_no_model():
    for path in (SOURCE / "core" / "models" / "solvers").glob("*.py"):
        text = path.read_text(encoding="utf-8")
        assert not [name for name in ("linear", *registry.learners()) if f"models.{name}" in text]


@pytest.mark.parametrize(
    "ask",
    [
        registry.learner,
        solvers.solver,
        loss_named,
        Settings,
        lambda name: Settings(solver=name),
        lambda name: Loss(name, 99, 1.0),
    ],
)
def test_an_unknown_name_is_an_error(ask):
    with pytest.raises(LcguiError, match="declaration"):
        ask("declaration")


@pytest.mark.parametrize("name", registry.learners())
def test_a_declaration_agrees_with_itself(name):
    from lcgui import core
    from lcgui.core.data.examples import Recipe
    from lcgui.core.document import Document

    kind = registry.learner(name)
    grid = kind.grid(Document.example(Recipe(), Settings()).data)
    assert grid
    assert {*grid, kind.axis.setting} <= set(kind.params) <= PARAMS.keys()
    assert all(PARAMS[key].checked(value) == value for key in grid for value in grid[key])
    taken = getattr(core, kind.estimator)().get_params().keys() - {"random_state"}
    taken = {"balance" if name == "class_weight" else name for name in taken}
    assert taken - {"pos_label"} == set(kind.params) - {"seed"}
    if hasattr(kind, "loss"):
        assert kind.smooth == LOSSES[kind.loss].smooth
