"""Makes the manual's pictures and the README's GIF from the real window: `make screenshots`.

All of their data is synthetic. To make only some, name their functions as arguments.
"""

import sys
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageQt
from PySide6.QtCore import QPoint, QSize
from PySide6.QtWidgets import QWidget

from benchmarks.real_window import Driver, screen
from lcgui.core import project
from lcgui.core.base.tasks import finish
from lcgui.core.data.examples import Recipe
from lcgui.core.document import FIRST_SETTINGS, Document
from lcgui.core.project import grading
from lcgui.gui.application.marking import MarksDialog
from lcgui.gui.controllers.lessons import bundled_lessons
from lcgui.gui.widgets.theme import look, presenting_scale

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "screenshots"
SIZE, GIF_SIZE = (1366, 768), (1280, 700)
ARROW = np.array([(0, 0), (0, 22), (5, 17), (9, 26), (13, 24), (9, 16), (16, 16)])
"""The outline of the mouse pointer, which a picture of a window does not include."""
CLICKS = {
    "point": [(0.8, 0.3), (0.88, 0.2), (0.74, 0.17), (0.9, 0.36), (0.82, 0.1), (0.95, 0.12)],
    "validation": [(0.82, 0.21), (0.93, 0.27)],
}
"""For each tool, where the GIF adds points, as shares of the canvas's width and height."""


class Camera(Driver):
    def example(self, recipe: Recipe, **settings: object) -> None:
        self.state.open(Document.example(recipe, replace(FIRST_SETTINGS, **settings)))
        self.rest()

    def picture(self) -> Image.Image:
        self.rest()
        self.state.status_message.emit("")
        return ImageQt.fromqpixmap(self.window.grab()).convert("RGB")

    def shoot(self, name: str) -> None:
        self.picture().save(FOLDER / f"{name}.png", optimize=True)


def explore(camera: Camera) -> None:
    camera.canvas.renderer.hover(np.array([0.3, 0.05]))
    camera.shoot("explore")
    camera.canvas.renderer.hover(None)


def opening_gif(camera: Camera) -> None:
    """Add points, change k and the metric, and then train Softmax."""
    window, state, canvas = camera.window, camera.state, camera.canvas
    controls, toolbox = window.explore.controls.controls, window.explore.sidebar.toolbox
    frames, times = [], []

    def frame(milliseconds: int, widget: QWidget, x: float = 0.8, y: float = 0.7) -> None:
        picture = camera.picture()
        tip = widget.mapTo(window, QPoint(int(x * widget.width()), int(y * widget.height())))
        outline = (ARROW + tip.toTuple()).ravel().tolist()
        ImageDraw.Draw(picture).polygon(outline, "black", "white")
        frames.append(picture)
        times.append(milliseconds)

    window.resize(*GIF_SIZE)
    window.explore.first_steps.setMaximumHeight(0)
    camera.example(Recipe(count=90), k=1)
    state.pick_class(3)
    frame(900, canvas, *CLICKS["point"][0])
    for tool, places in CLICKS.items():
        toolbox.buttons[tool].click()
        for (x, y), event in product(places, ("ButtonPress", "ButtonRelease")):
            camera.mouse(canvas, event, x * canvas.width(), y * canvas.height())
            canvas.renderer.hover(None)
            if event == "ButtonRelease":
                frame(380, canvas, x, y)
    toolbox.buttons["point"].click()

    slider = controls["k"].slider
    for k in (1, 3, 5, 7, 9):
        state.set_settings(k=k)
        frame(550, slider, 0.06 + 0.88 * slider.value() / slider.maximum(), 0.5)
    for metric in ("l1", "l2"):
        controls["metric"].buttons[metric].click()
        frame(900, controls["metric"].buttons[metric])

    state.set_settings(model="softmax")
    camera.rest()
    window.playback.reset()
    frame(1100, controls["model"])
    for step in np.unique(np.geomspace(1, state.document.settings.iterations, 18).round()):
        window.playback.seek(int(step))
        frame(230, window.explore.playback_controls.play)
    times[-1] = 2200
    save_gif(frames, times, FOLDER / "lcgui.gif")
    window.resize(*SIZE)


def save_gif(frames: list[Image.Image], times: list[int], path: Path) -> None:
    """Give all frames one palette, so that the file holds only the pixels that change."""
    sample = Image.fromarray(np.vstack(frames[::4]))
    palette = sample.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    first.save(path, save_all=True, append_images=rest, duration=times, loop=0, optimize=True)


def training(camera: Camera) -> None:
    camera.example(Recipe("moons"), model="softmax", degree=3)
    camera.shoot("training")
    camera.window.explore.controls.more.setChecked(False)


def pedestrians(camera: Camera) -> None:
    window, state = camera.window, camera.state
    window.datasets.bundled("pedestrians")
    camera.rest()
    window.datasets.switch_features("hog")
    state.set_view(workspace="inspect", page="templates")
    camera.shoot("inspect")
    state.set_view(workspace="compare", page="leaderboard")
    camera.rest()
    camera.press("Run leaderboard")
    camera.shoot("leaderboard")
    camera.press("Test the winner")
    camera.shoot("final-test")


def table(camera: Camera) -> None:
    """Show a synthetic table of loans, in Data table and in Importance."""
    import pandas as pd

    random, count = np.random.default_rng(0), 2000
    age, income = random.normal(42, 12, count).clip(18).round(), random.lognormal(3.4, 0.45, count)
    home = random.choice(["rents", "owns", "with parents", None], count, p=[0.45, 0.35, 0.15, 0.05])
    debts, amount = random.poisson(1.2, count), random.gamma(4, 3, count)
    risk = amount / 8 - income / 12 + 0.7 * debts - 1.2 * (home == "owns") - age / 50
    cells = {
        "loan id": np.arange(count) + 1,
        "age": np.where(random.random(count) < 0.12, np.nan, age),
        "income": income.round(1),
        "income tax": (income * random.normal(0.2, 0.015, count)).round(1),
        "home": home,
        "other debts": debts,
        "amount": amount.round(1),
        "label": np.where(risk + random.logistic(size=count) / 2 > -0.5, "unpaid", "repaid"),
    }
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(cells).to_csv(path := Path(folder, "synthetic loans.csv"), index=False)
        camera.window.datasets.read(path)
        camera.rest()
        camera.window.datasets.choose_columns()
        camera.shoot("data-table")
        camera.state.set_view(page="importance")
        camera.shoot("importance")
        camera.state.set_view(workspace="explore", page="")


def lesson(camera: Camera) -> None:
    window, state = camera.window, camera.state
    window.projects.begin(finish(project.load(bundled_lessons()["Choosing k"])), {})
    camera.rest()
    window.lessons.edit()
    camera.shoot("lesson-editor")
    window.lessons.edit(False)
    state.set_presenting(True)
    look.choose(scale=presenting_scale(QSize(*SIZE)))
    window.showNormal()
    window.resize(*SIZE)
    camera.shoot("lesson")


def marks(camera: Camera) -> None:
    """Mark a synthetic class, whose students have numbers for names."""
    window, random = camera.window, np.random.default_rng(0)
    window.state.set_presenting(False)
    stored = finish(project.load(bundled_lessons()["Homework sheet"]))
    window.projects.begin(stored, {})
    lesson = stored.project.lesson
    keys = [question.key for question in lesson.questions.values()]
    with tempfile.TemporaryDirectory() as folder:
        for number in range(1, 15):
            given = (["2.25", "9/4", "1.75"], ["0.35", "0,35", "-0.35"], ["2", "2", "1"])
            tried = {"k": random.choice([3, 21, 31]), "hidden": 3, "lam": random.choice([0.01, 1])}
            student = project.Student(f"Student {number}", f"27{number:04}")
            work = replace(
                stored.project, place=0, student=student,
                answers={key: str(random.choice(x)) for key, x in zip(keys, given, strict=False)},
                others={at: replace(x, document=x.document.tuned(**tried))
                        for at, x in enumerate(lesson.steps) if x.goal},
            )  # fmt: skip
            own = Path(folder, f"Student {number}_{number}_assignsubmission_file")
            own.mkdir()
            if number == 6:
                (own / "scan.pdf").touch()
            else:
                finish(project.save(work, own / "homework.lcgui"))
        found = finish(grading.grade(lesson, Path(folder)))
    dialog = MarksDialog(window, window.state, window.writes, found, Path(folder))
    dialog.open()
    camera.rest()
    dialog.grab().save(str(FOLDER / "marks.png"))
    dialog.close()


def main() -> None:
    camera = Camera()
    look.choose("light")
    camera.window.resize(*SIZE)
    for scene in (explore, opening_gif, training, table, pedestrians, lesson, marks):
        if scene.__name__ in sys.argv or len(sys.argv) == 1:
            scene(camera)
    camera.close()


if __name__ == "__main__":
    with screen():
        main()
