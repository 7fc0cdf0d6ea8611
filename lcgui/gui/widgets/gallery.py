"""A grid of captioned pictures. Only visible tiles are made, so it can hold a million."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QStyle, QStyledItemDelegate, QTableView

from lcgui.gui.widgets.basic import described, plain_tip
from lcgui.gui.widgets.printing import Figure, paragraph, stacked
from lcgui.gui.widgets.table import MOST_PRINTED, ItemRole, ModelIndex
from lcgui.gui.widgets.theme import class_icon, look

_PAD = 4
_MOST_UNSMOOTHED = 16
"""The longest short side, in pixels, at which a picture is enlarged without smoothing."""


@dataclass(frozen=True)
class TileCaption:
    text: str
    code: int | None = None
    """The class whose marker goes before the text."""
    colour: str = "ink"
    """The text's colour, as the name of a field of `theme.Colours`."""
    elide: Qt.TextElideMode = Qt.TextElideMode.ElideMiddle


@dataclass(frozen=True, eq=False)
class Tile:
    picture: np.ndarray | None
    """The picture, as (height, width, 1 or 3) uint8."""
    captions: tuple[TileCaption, ...]
    tip: str = ""
    marked: bool = False


def draw_picture(painter: QPainter, picture: np.ndarray, box: QRectF) -> None:
    """Draw a picture in the middle of a box, as large as fits."""
    picture = np.ascontiguousarray(picture)
    height, width, channels = picture.shape
    kind = QImage.Format.Format_Grayscale8 if channels == 1 else QImage.Format.Format_RGB888
    image = QImage(picture.data, width, height, width * channels, kind)
    zoom = min(box.width() / width, box.height() / height)
    target = QRectF(0, 0, round(width * zoom), round(height * zoom))
    target.moveCenter(box.center())
    pixels = (target.size() * painter.device().devicePixelRatio()).toSize()
    smooth = min(height, width) > _MOST_UNSMOOTHED
    mode = Qt.TransformationMode(smooth)
    painter.drawImage(target.toRect(), image.scaled(pixels, mode=mode))


def draw_caption(painter: QPainter, caption: TileCaption, box: QRect, centred: bool = True) -> None:
    metrics = painter.fontMetrics()
    marker = 0 if caption.code is None else metrics.height()
    text = metrics.elidedText(caption.text, caption.elide, box.width() - marker)
    spare = box.width() - marker - metrics.horizontalAdvance(text)
    box = box.adjusted(spare // 2 if centred else 0, 0, 2, 0)
    if caption.code is not None:
        class_icon(caption.code).paint(painter, box.x(), box.y(), marker - 2, box.height())
    painter.setPen(getattr(look.colours, caption.colour))
    flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip | Qt.TextFlag.TextSingleLine
    painter.drawText(box.adjusted(marker, 0, 0, 0), flags, text)


def _picture_box(tile: Tile, rect: QRect, line: int) -> QRectF:
    return QRectF(rect.adjusted(_PAD, _PAD, -_PAD, -_PAD - line * len(tile.captions)))


def _draw_tile(painter: QPainter, tile: Tile, rect: QRect) -> None:
    box, line = rect.adjusted(_PAD, _PAD, -_PAD, -_PAD), painter.fontMetrics().height()
    top = box.bottom() + 1 - line * len(tile.captions)
    if tile.picture is not None:
        draw_picture(painter, tile.picture, _picture_box(tile, rect, line))
    for number, caption in enumerate(tile.captions):
        draw_caption(painter, caption, QRect(box.x(), top + number * line, box.width(), line))


class _TileModel(QAbstractTableModel):
    count, columns = 0, 1
    tile: Callable[[int], Tile] | None = None

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return -(-self.count // self.columns)

    def columnCount(self, parent: ModelIndex | None = None) -> int:
        return self.columns

    def place(self, index: ModelIndex) -> int | None:
        place = index.row() * self.columns + index.column()
        return place if index.isValid() and place < self.count else None

    def at(self, index: ModelIndex) -> Tile | None:
        place = self.place(index)
        return None if place is None or self.tile is None else self.tile(place)

    def data(self, index: ModelIndex, role: int = 0) -> Any:
        if role not in (ItemRole.ToolTipRole, ItemRole.AccessibleTextRole) or not (
            tile := self.at(index)
        ):
            return None
        text = tile.tip or ", ".join(caption.text for caption in tile.captions)
        return plain_tip(text) if role == ItemRole.ToolTipRole else text


class _TileDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: ModelIndex) -> None:
        tiles = index.model()
        if not isinstance(tiles, _TileModel) or (tile := tiles.at(index)) is None:
            return
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        focused = bool(option.state & QStyle.StateFlag.State_HasFocus)
        if tile.marked or focused or tile.picture is None:
            edge = look.colours.accent if tile.marked else look.colours.faint
            outlined = tile.marked or focused
            painter.setPen(QPen(QColor(edge), 2) if outlined else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(look.colours.tint if tile.marked else look.colours.window))
            painter.drawRoundedRect(option.rect.adjusted(1, 1, -1, -1), 5, 5)
        _draw_tile(painter, tile, option.rect)
        painter.restore()


class Gallery(QTableView):
    """A grid of tiles that are sized so that all are visible.

    Tiles that would be narrower than `narrowest` scroll instead.
    """

    picked = Signal(int)
    """Sent with a tile's index when the user clicks it or presses Enter on it."""
    centred = False
    """Whether the tiles are centred vertically when they do not fill the height."""
    note = ""
    """The text below an exported figure, which says how to read the pictures."""

    def __init__(self, name: str, tip: str, narrowest: int, widest: int = 2000) -> None:
        super().__init__()
        described(self, name, tip)
        self._widths = narrowest, widest
        self._tiles = _TileModel(self)
        self.setModel(self._tiles)
        self.setItemDelegate(_TileDelegate(self))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
            header.setMinimumSectionSize(1)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.clicked.connect(self._pick)
        look.changed.connect(self._fit)

    @property
    def count(self) -> int:
        return self._tiles.count

    def tile(self, place: int) -> Tile:
        assert self._tiles.tile is not None
        return self._tiles.tile(place)

    def rect_of(self, place: int) -> QRect:
        """Return a tile's rectangle in the viewport."""
        return self.visualRect(self._index(place))

    def place_at(self, position: QPoint) -> int | None:
        return self._tiles.place(self.indexAt(position))

    def picture_box(self, place: int) -> QRectF:
        """Return the part of a tile in the middle of which its picture is drawn."""
        return _picture_box(self.tile(place), self.rect_of(place), self.fontMetrics().height())

    def show_tiles(self, count: int = 0, tile: Callable[[int], Tile] | None = None) -> None:
        """Show `count` tiles of one shape.

        `tile` makes one, and is called only for visible tiles.
        """
        self._tiles.tile = tile
        self._reshape(count, self._tiles.columns)
        self._fit()

    def figure(self) -> Figure | None:
        """Return the tiles as a figure with whole captions.

        If there are too many, it starts from the first visible row.
        """
        first = max(self.rowAt(0), 0) * self._tiles.columns if self.count > MOST_PRINTED else 0
        places = range(first, min(first + MOST_PRINTED, self.count))
        if not (tiles := [self.tile(place) for place in places]):
            return None
        font, metrics, picture = self.font(), self.fontMetrics(), tiles[0].picture
        texts = (metrics.horizontalAdvance(x.text) for tile in tiles for x in tile.captions)
        wide = min(max(max(texts, default=0) + look.px(28), look.px(96)), look.px(300))
        aspect = 0 if picture is None else picture.shape[0] / picture.shape[1]
        tall = int(min(wide * aspect, look.px(150))) + 2 * _PAD
        tall += metrics.height() * len(tiles[0].captions)
        across = max(look.px(1000) // wide, round(math.sqrt(len(tiles) * tall / wide)))
        rows = math.ceil(len(tiles) / across)
        columns = math.ceil(len(tiles) / rows)

        def draw(painter: QPainter, _: float) -> None:
            painter.setFont(font)
            for place, tile in enumerate(tiles):
                row, column = divmod(place, columns)
                _draw_tile(painter, tile, QRect(column * wide, row * tall, wide, tall))

        part = f": {first + 1:,} to {places.stop:,} of {self.count:,}" * (len(tiles) < self.count)
        heading = paragraph(self.accessibleName() + part, font, columns * wide, heading=True)
        note = paragraph(self.note, font, columns * wide)
        return stacked(heading, Figure((columns * wide, rows * tall), draw), note)

    def reveal(self, place: int) -> None:
        self.setCurrentIndex(self._index(place))
        self.scrollTo(self._index(place))
        self.viewport().update()

    def minimumSizeHint(self) -> QSize:
        return QSize(60, 40)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _index(self, place: int) -> ModelIndex:
        return self._tiles.index(*divmod(place, self._tiles.columns))

    def _pick(self, index: ModelIndex) -> None:
        if (place := self._tiles.place(index)) is not None:
            self.picked.emit(place)

    def _reshape(self, count: int, columns: int) -> None:
        tiles = self._tiles
        if (count, columns) != (tiles.count, tiles.columns):
            tiles.beginResetModel()
            tiles.count, tiles.columns = count, columns
            tiles.endResetModel()
        self.viewport().update()

    def _fit(self) -> None:
        if not self.count:
            return
        first = self.tile(0)
        # The scroll bar's room is always left, so that its coming and going changes nothing.
        width, height = max(self.width() - 14, 1), max(self.height() - 4, 1)
        text = self.fontMetrics().height() * len(first.captions) + 2 * _PAD
        narrowest, widest = map(look.px, self._widths)
        if first.picture is None:
            captions = (*first.captions, *self.tile(self.count - 1).captions)
            longest = max(self.fontMetrics().horizontalAdvance(each.text) for each in captions)
            needed = min(longest + look.px(24), look.px(200))
            columns, tall = max(width // max(narrowest, needed, look.px(80)), 1), text
            widest = width
        else:
            aspect = first.picture.shape[0] / first.picture.shape[1]
            if not first.captions:  # nothing but the picture needs the width
                narrowest = round(narrowest / min(max(aspect, 1), 1.4))
            most = max(width // narrowest, 1)

            def picture_height(columns: int) -> float:
                """Return the pictures' height at which every tile is visible."""
                across = min(width // columns, widest) - 2 * _PAD
                return min(across * aspect, height // math.ceil(self.count / columns) - text)

            columns = max(range(1, min(most, self.count) + 1), key=picture_height)
            smallest = min((narrowest - 2 * _PAD) * min(aspect, 1) * 0.8, height - text)
            if (size := picture_height(columns)) < smallest:
                columns = most
                size = min(
                    (width // most - 2 * _PAD) * min(aspect, 1.5 if first.captions else 2),
                    height - text,
                )
            tall = int(max(size, 8)) + text
        self._reshape(self.count, columns)
        self.horizontalHeader().setDefaultSectionSize(min(width // columns, widest))
        self.verticalHeader().setDefaultSectionSize(tall)
        self.verticalScrollBar().setSingleStep(max(tall // 3, 1))
        spare = max(height - tall * self._tiles.rowCount(), 0) // 2 if self.centred else 0
        if spare != self.viewportMargins().top():
            self.setViewportMargins(0, spare, 0, 0)
