"""What a workspace declares. The window's tabs, menu entries and shortcuts all come from it."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.widgets.basic import Segmented


class Tab(NamedTuple):
    title: str
    tip: str


@dataclass(frozen=True)
class WorkspaceSpec:
    title: str
    tip: str
    shortcut: str
    build: Callable[[Controllers], QWidget]
    """Builds the widget on first use.

    It imports the views only then, so the window starts sooner.
    """
    pages: Mapping[str, Tab] = field(default_factory=dict)
    """The pages' tabs, by the names that `View` saves."""


def tabs(name: str, pages: Mapping[str, Tab]) -> Segmented:
    titles = {key: page.title for key, page in pages.items()}
    return Segmented(name, titles, {key: page.tip for key, page in pages.items()})


def hide_tabs(bar: Segmented, hidden: Container[str]) -> None:
    """Hide the tabs of the pages that do not apply, and show the others."""
    for name, tab in bar.buttons.items():
        tab.setVisible(name not in hidden)
