"""Writes a document's data, test set and folds as command-line arguments."""

from lcgui.core.base import files
from lcgui.core.base.words import escape_undecodable
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document
from lcgui.core.learning import params
from lcgui.core.learning.settings import PARAMS


def option(name: str, value: object) -> list[str]:
    text = escape_undecodable(str(value))
    return [f"--{name}={text}"] if text.startswith("-") else [f"--{name}", text]


def value_word(name: str, value: object) -> str:
    """Write one value of a setting as it is typed."""
    return PARAMS[name].unset if value is None else params.as_typed(value).lower()


def file_word(name: str) -> str:
    """Write a file's name so that neither the shell nor the parser takes it for something else."""
    return f"./{name}" if name.startswith(("-", "~")) else name


def reading(data: Dataset) -> list[str]:
    """Return the arguments that name the data's file and say how it is read.

    The file's folder is left out, since reports get shared.
    """
    assert data.path is not None
    words = [file_word(escape_undecodable(data.path.resolve().name))]
    for field, value in data.options.offered.chosen.items():
        name = field.replace("_", "-")
        text = ",".join(value) if isinstance(value, tuple) else value
        if field != "features":
            words += [f"--{name}"] if value is True else option(name, text)
    return words


def test_set(document: Document) -> list[str]:
    """Return the arguments that name the test set, relative to the folder that holds the data.

    If that folder has a different file of the same name, the path is given as test/NAME.
    """
    if document.test is None:
        return []
    test, source = document.test.resolve(), document.origin.path and document.origin.path.resolve()
    if source and test.is_relative_to(source):
        return option("test", test.relative_to(source.parent).as_posix())
    taken = (
        source and (beside := source.with_name(test.name)).exists() and not files.same(beside, test)
    )
    return option("test", f"test/{test.name}" if taken else test.name)


def fold_options(data: Dataset, count: int, shuffle: bool) -> list[str]:
    order = ["--shuffle" if shuffle else "--no-shuffle"]
    return ["--folds", str(count), *(order if shuffle == data.ordered else [])]
