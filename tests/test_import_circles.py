"""The files of a folder do not import each other in a circle, so they can be read in order.

Imports inside functions and under TYPE_CHECKING count. A subfolder counts as one file.
"""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import lcgui


def imports_by_folder(root):
    """Return a graph for each folder, of the imports among its files and subfolders."""
    files = {
        path.relative_to(root.parent).with_suffix("").parts: path for path in root.rglob("*.py")
    }

    def resolve(*parts):
        return next((each for each in (parts, (*parts, "__init__")) if each in files), None)

    def imported(importer, node):
        if isinstance(node, ast.Import):
            return [resolve(*alias.name.split(".")) for alias in node.names]
        if isinstance(node, ast.ImportFrom):
            module = (*importer[: -node.level], *filter(None, (node.module or "").split(".")))
            return [resolve(*module, alias.name) or resolve(*module) for alias in node.names]
        return []

    graphs = defaultdict(lambda: defaultdict(set))
    for importer, path in files.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            for target in set(imported(importer, node)) - {None, importer}:
                depth = next(n for n, part in enumerate(importer) if part != target[n])
                graphs["/".join(importer[:depth])][importer[depth]].add(target[depth])
    return graphs


def circles(root):
    """Return one circle for each folder that has any."""
    found = {}
    for folder, graph in imports_by_folder(root).items():
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            found[folder] = " imports ".join(reversed(error.args[1]))
    return found


def test_no_folder_has_a_circle():
    assert circles(Path(lcgui.__file__).parent) == {}


@pytest.mark.parametrize(
    ("back", "expected"),
    [
        ("import os", set()),
        ("import top.a", {"top"}),
        ("def f():\n    from top import a", {"top"}),
        ("if TYPE_CHECKING:\n    from top.a import A", {"top"}),
        ("from ..a import A", {"top"}),
        ("from top.sub import name", {"top/sub"}),
    ],
)
def test_a_circle_is_found(back, expected, tmp_path):
    root = tmp_path / "top"
    (root / "sub").mkdir(parents=True)
    for name, text in {
        "a": "import top.sub",
        "sub/__init__": "from . import b",
        "sub/b": back,
    }.items():
        (root / f"{name}.py").write_text(text)
    assert circles(root).keys() == expected
