"""Help shows the manual, and the manual names commands that the menus have."""

import re

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QMenu

from lcgui.core.base.resources import MANUAL
from lcgui.gui.application.manual import ManualWindow
from tests.gui_support import click, dialogs, press

PAGES = sorted(MANUAL.glob("*.md"))


@pytest.fixture
def pages(window):
    press(window, "F1")
    (manual,) = dialogs(window, ManualWindow)
    return manual.pages


def follow(pages, text):
    """Click on the link with this text."""
    cursor = pages.document().find(text, 0, QTextDocument.FindFlag.FindCaseSensitively)
    cursor.setPosition(cursor.selectionStart() + 2)
    pages.setTextCursor(cursor)
    click(pages.viewport(), pages.cursorRect().center().toTuple())


def test_links_lead_to_pages_and_to_their_headings(pages):
    follow(pages, "Compare models on pedestrian files")
    follow(pages, "six experiments")
    assert pages.toPlainText().startswith("Comparing models")
    heading = pages.document().find("The pedestrian study")
    assert pages.verticalScrollBar().value() > 0
    assert pages.viewport().rect().contains(pages.cursorRect(heading))
    pages.backward()
    assert pages.toPlainText().startswith("Compare models on pedestrian files")


def test_the_glossary_opens_in_the_same_window(window, pages):
    window.menus.commands["Glossary"].trigger()
    assert len(dialogs(window, ManualWindow)) == 1
    assert pages.toPlainText().startswith("Glossary")


def test_every_page_shows_its_tables_and_pictures_within_the_window(pages):
    for page in PAGES:
        pages.setSource(page.name)
        text, document = page.read_text("utf-8"), pages.document()
        assert document.toHtml().count("<thead") == text.count("\n| --- "), page.name
        assert document.size().width() <= pages.viewport().width(), page.name
        for name in re.findall(r"!\[.*\]\((.*)\)", text):
            assert document.resource(QTextDocument.ResourceType.ImageResource, QUrl(name)).width()


def test_the_menus_have_the_commands_that_the_manual_names(window):
    def plain(title):
        return title.replace("&", "").rstrip("…")

    offered = {
        f"{plain(menu.title())} > {plain(action.text())}"
        for menu in window.menus.findChildren(QMenu)
        for action in menu.actions()
    }
    text = " ".join(" ".join(page.read_text("utf-8") for page in PAGES).split())
    named = set(re.findall(r"\*\*(\w+ > [^*]+)\*\*", text))
    assert "File > Save" in named
    assert named <= offered
