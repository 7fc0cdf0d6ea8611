"""A format is one declaration and one row of the table."""

import ast
import graphlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from lcgui.core import formats
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, finish
from lcgui.core.formats import readers
from lcgui.core.formats.declaration import Format
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables.schema import DeclaredColumn, TableSchema
from lcgui.core.formats.tables.table import Table, parts_of

COLUMNS = {
    "grade": DeclaredColumn("category", "label", ("01", "1", "NA", "Low", "low")),
    "id": DeclaredColumn("number", "feature"),
    "size": DeclaredColumn("category", categories=("9", "10", "11")),
    "weight": DeclaredColumn(role="ignored"),
    "remark": DeclaredColumn("text"),
}
ROWS = [
    [grade, at, "10", 0.5, "ab"[at % 2]] for at, grade in enumerate(COLUMNS["grade"].categories)
]


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """Writes files of a toy format, whose reader lists what it is told."""

    def read(source, request):
        write.requests.append(request)
        rows = json.loads(source.first_text.removeprefix(b"TOY"))
        heading = TableSchema(list(COLUMNS), dict(enumerate(COLUMNS.values())))
        heading.layout_fields["decimal_commas"] = True
        numbered = ((row, at) for at, row in enumerate(rows, 1))
        parts = yield from parts_of(source.name, heading, numbered, 5, lambda: Progress(0, 0))
        return Table(source.name, heading, parts, "record")

    def write(rows, name="a.toy"):
        (tmp_path / name).write_text("TOY" + json.dumps(rows))
        return tmp_path / name

    write.requests = []
    declared = Format(
        "toy",
        lambda source: source.head.startswith(b"TOY"),
        read,
        lambda source: source.path.with_name("test.toy"),
        lambda source: [source.path.with_suffix(".key")],
    )
    monkeypatch.setattr(readers, "FORMATS", (declared, *readers.FORMATS))
    return write


def test_what_a_format_declares_is_not_guessed(toy):
    data = formats.load_dataset(toy(ROWS))
    assert data.y.tolist() == ["01", "1", "NA", "Low", "low"]
    assert data.feature_names == ["id", "size = 9", "size = 10", "size = 11"]
    assert data.X.tolist() == [[at, 0, 1, 0] for at in range(5)]
    with pytest.raises(LcguiError, match=r'record 1, column 2 .*"x" is not a number'):
        formats.load_dataset(toy([[row[0], "x", *row[2:]] for row in ROWS]))


def test_a_reader_is_told_how_the_training_set_was_read(toy):
    path, test = toy(ROWS), toy([["low", 7, "9", 1, "c"]], "test.toy")
    assert (formats.find_test(path), formats.companions(path)) == (test, [path.with_suffix(".key")])
    layout = formats.load_dataset(path).layout
    assert finish(formats.read(test, like=layout, labelled=False)).X.tolist() == [[7, 1, 0, 0]]
    first, second = toy.requests
    assert (first.like, second.like.decimal_commas, second.labelled) == (None, True, False)


@pytest.mark.parametrize("fields", [{"kind": "nominal"}, {"role": "class"}, {"categories": ("a",)}])
def test_an_unknown_declaration_is_an_error(fields):
    with pytest.raises(ValueError, match="DeclaredColumn"):
        DeclaredColumn(**fields)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "% notes\n@relation r\n", "ARFF"),
        ("a.csv", "1 1:0.5 3:2\n", "LIBSVM"),
        ("a.arff", "a,b\n1,2\n", "delimited text"),
        ("a", "1" + " 0.5" * 2330 + "\n", "the pedestrian study's prepared file"),
        ("a", "1" + " 0.5" * 2331 + "\n", "delimited text"),
    ],
    ids=range(5),
)
def test_text_is_recognised_by_its_content(tmp_path, name, content, expected):
    (tmp_path / name).write_text(content)
    assert readers.recognise(Source(tmp_path / name)).name == expected


def test_a_small_table_imports_nothing_heavy(tmp_path):
    (path := tmp_path / "a.csv").write_text("a,label\n1.5,x\n2.5,y\n")
    script = (
        "import sys; from lcgui.core import formats; formats.load_dataset(sys.argv[1]); "
        "print(*{'pandas', 'scipy', 'sklearn', 'numba'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", script, path]).strip()


def test_no_imports_go_in_a_circle():
    top = Path(formats.__file__).parents[3]
    files = {
        ".".join(path.relative_to(top).with_suffix("").parts).removesuffix(".__init__"): path
        for path in Path(formats.__file__).parent.rglob("*.py")
    }
    graph = {
        module: {
            whole if (whole := f"{node.module}.{each.name}") in files else node.module
            for node in ast.walk(ast.parse(path.read_text("utf-8")))
            if isinstance(node, ast.ImportFrom)
            for each in node.names
        }
        for module, path in files.items()
    }
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= set(files)
