"""Spells a document's data, test set and folds as the words of a command."""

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
    """Spell one value of a setting."""
    return PARAMS[name].unset if value is None else params.as_typed(value).lower()


def file_word(name: str) -> str:
    """Spell a file's name so that neither the shell nor the parser takes it for something else."""
    return f"./{name}" if name.startswith(("-", "~")) else name


def reading(data: Dataset) -> list[str]:
    """Name the data's file and how it is read. Its folder is left out, as reports get shared."""
    assert data.path is not None
    words = [file_word(escape_undecodable(data.path.resolve().name))]
    for field, value in data.options.offered.chosen.items():
        name = field.replace("_", "-")
        text = ",".join(value) if isinstance(value, tuple) else value
        if field != "features":
            words += [f"--{name}"] if value is True else option(name, text)
    return words


def test_set(document: Document) -> list[str]:
    """Name the test set's file, from the folder that holds the data.

    If another file of its name lies there, it is said to be in a folder named test.
    """
    if document.test is None:
        return []
    test, own = document.test.resolve(), document.origin.path and document.origin.path.resolve()
    if own and test.is_relative_to(own):
        return option("test", test.relative_to(own.parent).as_posix())
    taken = own and (beside := own.with_name(test.name)).exists() and not files.same(beside, test)
    return option("test", f"test/{test.name}" if taken else test.name)


def folding(data: Dataset, count: int, shuffle: bool) -> list[str]:
    order = ["--shuffle" if shuffle else "--no-shuffle"]
    return ["--folds", str(count), *(order if shuffle == data.ordered else [])]
