"""The words that make a command read some data again, from the folder that holds it."""

from pathlib import Path

from lcgui.core.base.words import legible
from lcgui.core.data.dataset import Dataset


def option(name: str, value: object) -> list[str]:
    text = legible(str(value))
    return [f"--{name}={text}"] if text.startswith("-") else [f"--{name}", text]


def reading(data: Dataset) -> list[str]:
    """Empty if no file holds it all. Only that file's name is given, as reports get shared."""
    if data.path is None or data.added:
        return []
    name, chosen = legible(data.path.resolve().name), data.options.chosen
    words = [f"./{name}" if name.startswith(("-", "~")) else name]
    chosen.pop("features", None)
    if data.images is not None:
        chosen["features"] = data.options.features
    for field, value in chosen.items():
        name = field.replace("_", "-")
        text = ",".join(value) if isinstance(value, tuple) else value
        words += [f"--{name}"] if value is True else option(name, text)
    return words


def testing(data: Dataset, test: Path) -> list[str]:
    """A test set that is not within the data is taken to lie beside it."""
    test, own = test.resolve(), data.path and data.path.resolve()
    if own and test.is_relative_to(own):
        return option("test", test.relative_to(own.parent).as_posix())
    return option("test", f"test/{test.name}" if own and own.name == test.name else test.name)
