"""The window that shows the manual: the pages of `docs/`, with no connection."""

from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from lcgui.core.base.resources import MANUAL
from lcgui.gui.widgets.basic import button, column, row
from lcgui.gui.widgets.theme import look

_STYLE = """
p, li {{ line-height: 20px; -qt-line-height-type: minimum; }}
li {{ margin-bottom: 4px; }}
h2, h3 {{ margin-top: 22px; }}
a {{ color: {0.accent}; }}
img {{ max-width: 100%; }}
pre {{ white-space: pre-wrap; }}
pre, th {{ background-color: {0.well}; }}
table {{ border-collapse: collapse; margin: 8px 0; }}
th, td {{ border: 1px solid {0.edge}; padding: 4px 8px; text-align: left; }}
"""


class Pages(QTextBrowser):
    """Shows Markdown files as HTML. Qt's own reader of Markdown cannot link to a heading."""

    def doSetSource(self, name: QUrl | str, type: Any = None) -> None:
        super().doSetSource(name, QTextDocument.ResourceType.HtmlResource)

    def loadResource(self, type: int, name: QUrl | str) -> Any:
        from markdown_it import MarkdownIt
        from mdit_py_plugins.anchors import anchors_plugin

        file = MANUAL / QUrl(name).path()
        if file.suffix == ".png":  # Qt would shrink it with no smoothing
            picture, ratio = QImage(file), self.devicePixelRatio()
            width = round(ratio * min(picture.width(), self.window().width() - 70))
            picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(ratio)
            return picture
        markdown = MarkdownIt().enable("table").use(anchors_plugin, max_level=3)
        page = markdown.render(file.read_text("utf-8")).replace("\n</code>", "</code>")
        return f"<style>{_STYLE.format(look.colours)}</style>{page}"


class ManualWindow(QDialog):
    """Stays open beside the main window, so that a reader can follow a guide."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("lcgui: manual")
        self.pages = pages = Pages(openExternalLinks=True, searchPaths=[str(MANUAL)])
        pages.setAccessibleName("Manual")
        pages.document().setDocumentMargin(18)
        look.changed.connect(pages.reload)
        back = button("Back", "Return to the page that you read before.", pages.backward)
        back.setEnabled(False)
        pages.backwardAvailable.connect(back.setEnabled)
        contents = button("Contents", "List all pages.", lambda: pages.setSource("index.md"))
        column(row(back, contents, None), pages, on=self, margin=8)
        self.resize(min(look.px(940), parent.width()), parent.height())


def show_page(parent: QWidget, page: str) -> None:
    """Show a page, such as "index.md". The manual has only one window."""
    manual = parent.findChild(ManualWindow) or ManualWindow(parent)
    manual.pages.setSource(page)
    manual.pages.setFocus()
    manual.show()
    manual.activateWindow()
