"""Finding the declarations in a folder, so that a new one needs only a new file."""

import pkgutil
from collections.abc import Mapping
from importlib import import_module
from typing import Any, TypeVar

from lcgui.core.base.errors import LcguiError

T = TypeVar("T")


def declared(package: str, attribute: str) -> dict[str, Any]:
    """Return each module's `attribute` by the module's name, sorted by `menu_order`."""
    found = {
        module.name: getattr(import_module(f"{package}.{module.name}"), attribute)
        for module in pkgutil.iter_modules(import_module(package).__path__)
    }
    return dict(sorted(found.items(), key=lambda item: (item[1].menu_order, item[0])))


def named(declarations: Mapping[str, T], name: str, kind: str) -> T:
    if name not in declarations:
        raise LcguiError(f"There is no {kind} {name!r}. Choose from {', '.join(declarations)}.")
    return declarations[name]
