"""The benchmarks are too slow to run here. So check that what they name of ours exists."""

import ast
import inspect
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

FILES = sorted((Path(__file__).parents[1] / "benchmarks").glob("[a-z]*.py"))
OURS = ("lcgui", "benchmarks")


def our_imports(tree):
    """Also those inside functions."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith(OURS):
            for alias in node.names:
                yield alias.asname or alias.name, resolve_name(f"{node.module}.{alias.name}")
        elif isinstance(node, ast.Import):
            for alias in (alias for alias in node.names if alias.name.startswith(OURS)):
                import_module(alias.name)
                name = alias.name if alias.asname else alias.name.partition(".")[0]
                yield alias.asname or name, import_module(name)


def check(program):
    """Raise if an import, a module's attribute or a call's arguments do not fit."""
    tree = ast.parse(program)
    known = dict(our_imports(tree))

    def value(node):
        if isinstance(node, ast.Attribute):
            owner = value(node.value)
            return getattr(owner, node.attr) if inspect.ismodule(owner) else None
        return known.get(node.id) if isinstance(node, ast.Name) else None

    for node in ast.walk(tree):
        value(node)
        if isinstance(node, ast.Call) and callable(called := value(node.func)):
            given = [each for each in node.args if not isinstance(each, ast.Starred)]
            named = {each.arg: None for each in node.keywords if each.arg}
            whole = len(given) + len(named) == len(node.args) + len(node.keywords)
            with suppress(ValueError):  # a built-in has no signature
                signature = inspect.signature(called)
                (signature.bind if whole else signature.bind_partial)(*given, **named)


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_benchmark_and_the_programs_that_it_starts_name_what_exists(file):
    check(file.read_text("utf-8"))
    module = pytest.importorskip(f"benchmarks.{file.stem}", reason="it needs the extra `bench`")
    assert hasattr(module, "run") or not file.stem.startswith("bench_")
    for text in vars(module).values():
        if isinstance(text, str) and text.startswith("\n") and "import " in text:
            check(text)


@pytest.mark.parametrize(
    "program",
    [
        "def late():\n    from lcgui import application",
        "from lcgui.core.base import tasks\ntasks.finished",
        "from lcgui.core.models.knn.model import fit\nfit(X, y, k, metric)",
        "from benchmarks.harness import race\nrace(*jobs, rounds=2)",
    ],
)
def test_the_check_finds_faults(program):
    with pytest.raises((AttributeError, ImportError, TypeError)):
        check(program)
