"""The theme: light and dark colours, the font size, icons, and each class's colour and shape."""

import math
import threading
from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from string import Template

from PySide6.QtCore import QByteArray, QObject, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPalette, QPixmap, QPolygonF
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from lcgui.core.base.resources import RESOURCES


def presenting_scale(screen: QSize) -> float:
    """Return the scale for presenting, so that any projector shows about the same picture."""
    least = 1.2 if screen.width() >= 1024 else 1
    return round(max(min(screen.width() / 960, screen.height() / 540), least), 2)


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str
    well: str
    line: str
    edge: str
    ink: str
    muted: str
    faint: str
    accent: str
    tint: str
    warning: str
    caution: str
    classes: tuple[str, ...]
    """The class colours, after Okabe and Ito's and Tol's colour-blind-safe sets.

    They are deepened for projectors.
    """


LIGHT = Colours(
    "#f1f3f7", "#ffffff", "#e4e7ee", "#d8dce5", "#bcc3d0", "#1b2130", "#566074", "#a0a8b8",
    "#2b59d6", "#e3ebfe", "#a8480a", "#fdf0d5",
    ("#1473c4", "#e69500", "#009e73", "#cc5fa0", "#5b3fb8", "#d4430b", "#35b6e0", "#8f9a14",
     "#882255", "#6b7280"),
)  # fmt: skip
DARK = Colours(
    "#14171e", "#1e222c", "#2a2f3b", "#343a48", "#4a5264", "#e9ecf3", "#a3acbe", "#646d80",
    "#82a8ff", "#2a3859", "#f5b25c", "#3d321c",
    ("#3f9cf0", "#f5ac1e", "#1fc296", "#e884bf", "#9d86f5", "#f4683a", "#7fdcf7", "#c3ce3c",
     "#cf4d7e", "#a9b0bd"),
)  # fmt: skip


class Look(QObject):
    """The current theme. Widgets that paint themselves read it, and listen to `changed`."""

    changed = Signal()
    colours = LIGHT
    scale = 1.0
    """The factor for line widths and sizes: 1, or more while presenting."""
    choice = "system"
    _on_paper = False
    _applied: tuple[Colours, float] | None = None

    def choose(self, choice: str | None = None, scale: float | None = None) -> None:
        """Apply a theme, which is "light", "dark" or "system", and a scale."""
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        if self._applied is None:
            app.setStyle("Fusion")
            app.styleHints().colorSchemeChanged.connect(lambda _: self.choose())
        self.choice, self.scale = choice or self.choice, scale or self.scale
        system_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_dark if self.choice == "system" else self.choice == "dark"
        self.colours = DARK if dark and not self._on_paper else LIGHT
        if self._applied == (self.colours, self.scale):
            return
        self._applied = (self.colours, self.scale)
        font = app.font()
        font.setPixelSize(self.px(13))
        app.setFont(font)
        app.setPalette(_palette(self.colours))
        self.changed.emit()

    def use_paper_colours(self, on_paper: bool) -> None:
        """Use the light colours whatever the theme, or go back to the theme's own."""
        self._on_paper = on_paper
        self.choose()

    def px(self, size: float) -> int:
        return round(size * self.scale)

    def style_sheet(self) -> str:
        """Return the style sheet to set on a window.

        On the application it would take four times as long to apply.
        """
        radius = self.px(8)
        return Template((RESOURCES / "style.qss").read_text("utf-8")).substitute(
            asdict(self.colours), check=LIGHT.accent, icons=(RESOURCES / "icons").as_posix(),
            title=self.px(16), figure=self.px(24), small=self.px(11),
            box=self.px(14), round=self.px(14) // 2 + 1, handle=self.px(20), slider=2 * radius + 4,
            radius=radius, knob=2 * radius - 4, overhang=radius - 2,
        )  # fmt: skip


look = Look()


def _palette(colours: Colours) -> QPalette:
    palette = QPalette(QColor(colours.surface), QColor(colours.window))
    role = QPalette.ColorRole
    text = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (colours.ink, text),
        (colours.surface, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (colours.window, (role.AlternateBase,)),
        (colours.accent, (role.Highlight, role.Link, role.Accent)),
        (colours.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in text:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette


def rgb(colour: QColor | str) -> tuple[int, int, int]:
    colour = QColor(colour)
    return colour.red(), colour.green(), colour.blue()


def class_colour(code: int, colours: Colours | None = None) -> QColor:
    colours = colours or look.colours
    if code < len(colours.classes):
        return QColor(colours.classes[code])
    golden = (math.sqrt(5) - 1) / 2  # successive hues stay far apart
    lightness = (0.6 if colours is DARK else 0.38) + 0.06 * (code % 3)
    return QColor.fromHslF(code * golden % 1, 0.62, lightness)


# Corners, turn, outer radius and, for a star, inner radius. There are 11 shapes to 10 colours, so
# that the pairs do not repeat.
_SHAPES = (
    (0, 0, 1, 0), (3, 0, 1.38, 0), (4, 0.5, 1.24, 0), (4, 0, 1.3, 0), (3, 0.5, 1.38, 0),
    (5, 0, 1.45, 0.7), (4, 0, 1.45, 0.6), (5, 0, 1.16, 0), (4, 0.5, 1.45, 0.6), (3, 0.25, 1.38, 0),
    (6, 0, 1.1, 0),
)  # fmt: skip


class _PathCache(threading.local):
    """A cache of marker paths for each thread.

    Threads cannot share a path: drawing writes to it, and to every copy, without a lock.
    """

    def __init__(self) -> None:
        self.of_shape = cache(_path)


def class_shape(code: int) -> QPainterPath:
    """A class's marker, of about the area of a circle with radius 1."""
    return _paths.of_shape(code % len(_SHAPES))


def _path(shape: int) -> QPainterPath:
    corners, turn, outer, inner = _SHAPES[shape]
    path = QPainterPath()
    if not corners:
        path.addEllipse(QPointF(), outer, outer)
        return path
    radii = [outer, inner] * corners if inner else [outer] * corners
    angles = [math.tau * (index / len(radii) + turn / corners) for index in range(len(radii))]
    points = [
        QPointF(r * math.sin(a), -r * math.cos(a)) for r, a in zip(radii, angles, strict=True)
    ]
    path.addPolygon(QPolygonF(points))
    path.closeSubpath()
    return path


_paths = _PathCache()


def class_icon(code: int) -> QIcon:
    return _class_icon(code, look.colours)


@lru_cache(2048)
def _class_icon(code: int, colours: Colours) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(24, 24)
        painter.scale(16, 16)
        painter.fillPath(class_shape(code), class_colour(code, colours))
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


def icon(name: str) -> QIcon:
    """Return one of `resources/icons`, in the colour of text."""
    return _icon(name, look.colours.ink)


@cache
def _icon(name: str, ink: str) -> QIcon:
    source = (RESOURCES / "icons" / f"{name}.svg").read_bytes()
    renderer = QSvgRenderer(QByteArray(source.replace(b"currentColor", ink.encode())))
    result = QIcon()
    for size in (20, 28, 40, 56, 128):
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            renderer.render(painter)
        result.addPixmap(pixmap)
    return result
