"""The image features. Each is one file here, named as `--features` names it, with a `FEATURE`."""

from __future__ import annotations

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from lcgui.core.base.errors import LcguiError
from lcgui.core.data.choices import DEFAULT_FEATURES

if TYPE_CHECKING:  # `lcgui --help` lists the names, and must not wait for NumPy
    from lcgui.core.features.declaration import ImageFeature


@cache
def names() -> tuple[str, ...]:
    """Return the features' names: the default first, and the others in alphabetical order."""
    found = (module.name for module in pkgutil.iter_modules(__path__))
    return tuple(sorted(found, key=lambda name: (name != DEFAULT_FEATURES, name)))


def feature(name: str) -> ImageFeature:
    if name not in names():
        raise LcguiError(f"There are no image features {name!r}; there are {', '.join(names())}.")
    return import_module(f"{__name__}.{name}").FEATURE
