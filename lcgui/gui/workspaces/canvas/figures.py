"""Figures for print and for the web: PNG, SVG and animated GIF. None of it needs a display."""

import io
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin
from PySide6.QtCore import QBuffer, QRect, QSize
from PySide6.QtGui import QColor, QFont, QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.files import replacing
from lcgui.core.base.tasks import Progress, Task, finish
from lcgui.core.base.words import markup_bytes
from lcgui.core.canvas.projection import Plane, mistakes, project
from lcgui.core.canvas.resampling import resampled_models
from lcgui.core.document import Document, panels
from lcgui.core.document.view import View
from lcgui.core.learning import registry
from lcgui.core.learning.explanation import Explanation
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.run import Run
from lcgui.core.project.own_files import FIGURE_MARK
from lcgui.gui.widgets.printing import Figure
from lcgui.gui.widgets.theme import LIGHT, look
from lcgui.gui.workspaces.canvas.frames import MOST_PAINTED, render
from lcgui.gui.workspaces.canvas.legend import legend
from lcgui.gui.workspaces.canvas.painting import paint
from lcgui.gui.workspaces.canvas.scene import Scene

PRINT_PIXELS = 2400
"""The longer side of an exported picture: 8 inches at 300 dots an inch."""
MOST_VECTOR_POINTS = 20_000
GIF_PIXELS, GIF_FRAMES = 720, 60
SLIDE, SLIDE_PANEL, SLIDE_SCALE = (1280, 720), (520, 720), 1.4

Drawing = Callable[[QPainter], object]
Size = tuple[int, int]
PanelAt = Callable[[int, Progress], Task[tuple[QImage, Sequence[Explanation | None]]]]
"""A function that returns a panel's picture at a step, and the probe's explanations there."""


def print_ratio(size: Size) -> float:
    return max(PRINT_PIXELS / max(size), 2)


def is_svg(path: Path) -> bool:
    if path.suffix.lower() not in (".png", ".svg"):
        raise LcguiError(f"A figure is written as .png or .svg, and {path.name} is neither.")
    return path.suffix.lower() == ".svg"


def as_image(drawing: Drawing, size: Size, ratio: float, background: str) -> QImage:
    image = QImage(round(size[0] * ratio), round(size[1] * ratio), QImage.Format.Format_RGB32)
    image.fill(QColor(background))
    image.setDevicePixelRatio(ratio)
    with QPainter(image) as painter:
        drawing(painter)
    image.setDevicePixelRatio(1)
    return image


def as_svg(drawing: Drawing, size: Size, background: str, of_widget: bool = False) -> bytes:
    """Render a drawing as SVG.

    With `of_widget`, clipping is off, since Qt misplaces it, and the pixels of pictures stay
    square.
    """
    versions = QSvgGenerator.SvgVersion
    buffer, generator = (
        QBuffer(),
        QSvgGenerator(versions.SvgTiny12 if of_widget else versions.Svg11),
    )
    generator.setOutputDevice(buffer)
    generator.setSize(QSize(*size))
    generator.setViewBox(QRect(0, 0, *size))
    generator.setResolution(96)
    generator.setTitle("lcgui")
    generator.setDescription("")
    with QPainter(generator) as painter:
        painter.fillRect(QRect(0, 0, *size), QColor(background))
        drawing(painter)
    family = f'font-family="{QGuiApplication.font().family()}'
    svg = bytes(buffer.data().data()).decode().replace(family, family + ", sans-serif")
    if of_widget:
        svg = svg.replace("<image ", '<image style="image-rendering:pixelated" ')
    return markup_bytes(svg)


def picture_of(figure: Figure, svg: bool, wanted_ratio: float | None) -> QImage | bytes:
    """Draw a widget's figure with a margin, by default with enough pixels for print."""
    margin, background = look.px(14), look.colours.surface
    size = (figure.size[0] + 2 * margin, figure.size[1] + 2 * margin)
    ratio = 1 if svg else wanted_ratio or print_ratio(size)

    def draw(painter: QPainter) -> None:
        painter.translate(margin, margin)
        figure.draw(painter, ratio)

    if svg:
        return as_svg(draw, size, background, of_widget=not figure.clips)
    return as_image(draw, size, ratio, background)


def _to_pillow(image: QImage) -> Image.Image:
    size = (image.width(), image.height())
    return Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "BGRX")


def write(figure: QImage | bytes, path: Path) -> Path:
    with replacing(path) as file:
        if isinstance(figure, bytes):
            file.write(figure)
        else:  # Pillow releases the GIL while it compresses
            about = PngImagePlugin.PngInfo()
            about.add_text("Comment", FIGURE_MARK)
            _to_pillow(figure).save(file, "PNG", dpi=(300, 300), compress_level=3, pnginfo=about)
    return path


def canvas_figure(
    scene: Scene, svg: bool, probes: Sequence[Explanation | None] = (), caption: str = ""
) -> Task[QImage | bytes]:
    """Draw the canvas above its legend. In SVG the regions are a bitmap, and all else is shapes."""
    width, height = scene.size
    top = max(height - legend(scene, caption).size[1], height // 2)
    most = MOST_VECTOR_POINTS if svg else MOST_PAINTED
    frame = yield from render(replace(scene, size=(width, top)), most=most)
    # In a split view, each side may bring a line of its own.
    if (left := max(height - legend(scene, caption, frame).size[1], height // 2)) < top:
        top = left
        frame = yield from render(replace(scene, size=(width, top)), most=most)

    def drawing(painter: QPainter) -> None:
        font = QFont(painter.font())
        font.setPixelSize(round(13 * scene.scale))
        painter.setFont(font)
        paint(painter, frame.scene, frame, probes, exported=True)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(0, top)
        legend(scene, caption, frame).draw(painter, scene.ratio)

    if svg:
        return as_svg(drawing, scene.size, scene.colours.surface)
    return as_image(drawing, scene.size, scene.ratio, scene.colours.surface)


def write_animation(
    scene: Scene, run: Run, path: Path, panel_at: PanelAt | None = None
) -> Task[Path]:
    """Write a run as an animated GIF.

    More frames are taken near its start, where most happens. With a panel beside the canvas, the
    GIF has the size of a slide.
    """
    axis = registry.learner(run.settings.model).axis
    if axis is None:
        raise LcguiError("This model trains in one step, so there is no run to replay.")
    places = np.unique(np.round(np.linspace(0, 1, GIF_FRAMES) ** 2.5 * (len(run.steps) - 1)))
    steps = run.steps[places.astype(int)].tolist()
    scene = replace(
        scene, ratio=min(GIF_PIXELS / max(scene.size), 1), wrong=None, batch=None, resampled=()
    )
    if panel_at:
        size = SLIDE[0] - SLIDE_PANEL[0], SLIDE[1]
        scene = replace(scene, size=size, ratio=1, scale=SLIDE_SCALE)
    frames: list[Image.Image] = []
    for step in steps:
        shown = replace(scene, models=(*scene.models[:-1], run.model_at(step)))
        caption = f"{axis.label} {step:,}"
        progress = Progress(len(frames), len(steps) + 5, "Drawing the animation")
        panel, probes = (yield from panel_at(step, progress)) if panel_at else (None, ())
        probes = [*[None] * (len(scene.models) - 1), *probes]
        image = yield from canvas_figure(shown, False, probes, caption)
        assert isinstance(image, QImage)
        if panel is not None:
            image = image.copy(0, 0, *SLIDE)
            with QPainter(image) as painter:
                painter.drawImage(QRect(scene.size[0], 0, *SLIDE_PANEL), panel)
        frames.append(_to_pillow(image).quantize(255, Image.Quantize.FASTOCTREE))
        yield progress
    frame_ms = 100 if axis.gradual else 400
    content = io.BytesIO()
    durations = [frame_ms] * (len(frames) - 1) + [2000]
    frames[0].save(
        content,
        "GIF",
        save_all=True,
        append_images=frames[1:],
        duration=durations,
        loop=0,
        comment=FIGURE_MARK,
        optimize=False,
    )
    return write(content.getvalue(), path)


def _plot_task(document: Document, view: View, size: Size, path: Path) -> Task[Path]:
    svg, data = is_svg(path), document.data
    plane = (
        Plane.of_two_features(data) if document.planar else (yield from project(data, view.axes))
    )
    fitted: list[Model | None] = []
    resampled: list[tuple[Model, ...]] = []
    for settings in filter(None, (document.held, document.settings)):
        problem = (
            document if settings is document.settings else replace(document, start=None)
        ).problem()
        if not len(problem.train):
            fitted.append(None)
            continue
        run = yield from registry.train(problem, settings, curves=False)
        fitted.append(registry.model_at(run, view.step))
        if view.resamples and document.planar:
            resampled.append((yield from resampled_models(problem, settings, view.step)))
    wrong, probes = None, []
    if not document.planar and fitted[-1] is not None:
        wrong = yield from mistakes(fitted[-1], document)
    elif view.probe is not None:
        point = np.array(view.probe)
        probes = [model.explain(point, data.class_names, 0) if model else None for model in fitted]
    ratio = max(max(size) / 800, 1)  # text and markers grow with the picture
    logical = (round(size[0] / ratio), round(size[1] / ratio))
    window = view.window or plane.first_window()
    scene = Scene(
        document, plane, window, tuple(fitted), logical, ratio, LIGHT, 1, view.lines, 0, wrong,
        tree=panels.shown_tree(document, view), resampled=tuple(resampled),
    )  # fmt: skip
    figure = yield from canvas_figure(scene, svg, probes)
    return write(figure if isinstance(figure, bytes) else figure.copy(0, 0, *size), path)


def arguments_without_display() -> list[str]:
    """Return Qt's arguments for a process that draws, but shows nothing.

    Windows and macOS can always draw, and only their own platforms find their fonts.
    """
    return ["lcgui", *["-platform", "offscreen"] * (sys.platform not in ("win32", "darwin"))]


def write_figure(
    document: Document,
    path: Path,
    size: Size,
    view: View | None = None,
    report: Callable[[Progress], object] = lambda _: None,
) -> None:
    """Train, and draw the canvas as the window would, at `size` pixels: `lcgui plot`."""
    if QGuiApplication.instance() is None:
        QGuiApplication(arguments_without_display())
    finish(_plot_task(document, view or View(), size, path), report)
