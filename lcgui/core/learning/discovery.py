"""Finding the declarations in a folder, so that adding one is adding a file."""

import pkgutil
from collections.abc import Mapping
from importlib import import_module
from typing import Any, TypeVar

from lcgui.core.base.errors import LcguiError

T = TypeVar("T")


def declared(package: str, attribute: str) -> dict[str, Any]:
    """Each module's `attribute` by the module's name, in the order of their `menu_order`."""
    found = {
        module.name: getattr(import_module(f"{package}.{module.name}"), attribute)
        for module in pkgutil.iter_modules(import_module(package).__path__)
    }
    return dict(sorted(found.items(), key=lambda item: (item[1].menu_order, item[0])))


def named(declarations: Mapping[str, T], name: str, kind: str) -> T:
    if name not in declarations:
        raise LcguiError(f"There is no {kind} {name!r}. Choose from {', '.join(declarations)}.")
    return declarations[name]
