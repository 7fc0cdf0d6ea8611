"""A model or a solver is one file, and nothing outside `models` asks which one it has."""

import ast
import pkgutil
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import lcgui
from lcgui.core.base.errors import LcguiError
from lcgui.core.learning import registry, solvers
from lcgui.core.learning.declaration import Learner
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.linear.declaration import LinearLearner
from lcgui.core.linear.losses import LOSSES, Loss, loss_named

HERE, SOURCE = Path(__file__).parent, Path(lcgui.__file__).parent
DROP_IN = f"""
import sys
from lcgui.core import models
from lcgui.core.learning import solvers
models.__path__.append({str(HERE / "models")!r})
solvers.__path__.append({str(HERE / "solvers")!r})
"""
OVER_EVERY_MODEL = (
    "cli/test_commands.py",
    "core/comparing/test_sweep.py",
    "core/models/test_contract.py",
    "core/models/test_rare_classes.py",
    "core/project/test_saved_models.py",
    "declarations/test_declarations.py",
)
"""The files that have a test for each model."""


def with_toys(script):
    """Run a script as if the toys' two files lay in the package."""
    command = [sys.executable, "-c", DROP_IN + script]
    done = subprocess.run(command, capture_output=True, text=True, cwd=HERE.parents[1])
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pytest_with_toys(*arguments):
    arguments = ["-v", "-p", "no:cacheprovider", *map(str, arguments)]
    return with_toys(f"import pytest; sys.exit(pytest.main({arguments!r}))")


def test_dropped_in_files_work_everywhere():
    assert " passed" in pytest_with_toys(HERE / "with_toys.py")


def test_a_dropped_in_model_passes_the_tests_of_every_model():
    out = pytest_with_toys("-k", "centroid", *(HERE.parent / name for name in OVER_EVERY_MODEL))
    passed = [line for line in out.splitlines() if "PASSED" in line]
    assert all(any(name in line for line in passed) for name in OVER_EVERY_MODEL), out


def test_help_lists_them_without_numpy():
    out = with_toys("from lcgui import cli; cli.run(['train', '-h']); print(*sys.modules)")
    assert all(word in out for word in ("centroid", "--shrink", "|heavy_ball", "--inertia"))
    assert "numpy" not in out.splitlines()[-1].split()


def class_names(folder):
    """The classes of fitted model or of learner that a folder of the core defines."""
    found = set()
    for module in pkgutil.walk_packages([str(SOURCE / "core" / folder)], f"lcgui.core.{folder}."):
        for name, value in vars(import_module(module.name)).items():
            if isinstance(value, type) and value.__module__ == module.name:
                found |= {name} if issubclass(value, Model | Learner) else set()
    return found


def switches(source, classes):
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
                if classes.intersection(re.findall(r"\w+", ast.unparse(kinds))):
                    yield node.lineno


@pytest.mark.parametrize(
    "line", ["m == 'knn'", "m in ('svm', 'x')", "{'sgd': 1}", "isinstance(m, A | x.KnnModel)"]
)
def test_a_switch_is_noticed(line):
    assert list(switches(line, class_names("models"))) == [1]


def test_nothing_outside_models_asks_which_model_it_has():
    """The study is about two named models, and the migration about those of an old release."""
    parts = "models", "learning/solvers", "comparing/pedestrian_study", "project/migration.py"
    parts += ("data/synthetic.py",)  # its "tree" is one in a street
    exempt, kinds = [SOURCE / "core" / part for part in parts], class_names("models")
    linear = SOURCE / "core" / "linear"  # it may ask for its own classes
    assert not [
        f"{path}:{line}"
        for path in SOURCE.rglob("*.py")
        if not any(map(path.is_relative_to, exempt))
        for line in switches(
            path.read_text(encoding="utf-8"),
            kinds if path.is_relative_to(linear) else kinds | {"LinearModel"},
        )
    ]


def test_solvers_import_no_model():
    """They see an objective alone. The layers already keep them from the kinds of model."""
    learning = SOURCE / "core" / "learning"
    paths = [*learning.glob("solvers/*.py"), *learning.glob("descent/*.py")]
    imported = {
        f"{node.module}.{alias.name}".split(".")[3]
        for path in paths
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("lcgui.core.learning")
        for alias in node.names
    }
    assert imported == {"base_settings", "descent", "discovery", "params", "solvers"}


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
    assert bool(grid) == bool(kind.main_param)
    assert grid.keys() <= set(kind.params) <= PARAMS.keys()
    assert all(PARAMS[key].checked(value) == value for key in grid for value in grid[key])
    if kind.axis:
        assert kind.axis.setting in kind.params
    if kind.estimator:
        taken = getattr(core, kind.estimator)().get_params().keys() - {"random_state"}
        taken = {"balance" if name == "class_weight" else name for name in taken}
        assert taken - {"pos_label"} == set(kind.params) - {"seed"}
    if isinstance(kind, LinearLearner):
        assert kind.smooth == LOSSES[kind.loss].smooth
