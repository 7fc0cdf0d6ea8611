"""Takes the manual's screenshots from the real window: `make screenshots`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.real_window import Driver, screen
from lcgui.core import project
from lcgui.core.base.tasks import finish
from lcgui.core.data.examples import Recipe
from lcgui.core.document import FIRST_SETTINGS, Document
from lcgui.gui.controllers.lessons import bundled_lessons
from lcgui.gui.widgets.theme import look

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "screenshots"


def main() -> None:
    driver = Driver()
    window, state = driver.window, driver.state
    look.choose("light")
    window.resize(1280, 720)

    def example(recipe: Recipe, **settings: object) -> None:
        state.open(Document.example(recipe, replace(FIRST_SETTINGS, **settings)))
        driver.rest()

    def shoot(name: str) -> None:
        driver.rest()
        state.status_message.emit("")
        path = FOLDER / f"{name}.png"
        window.grab().save(str(path))
        with Image.open(path) as picture:
            picture.convert("RGB").save(path, optimize=True)

    example(Recipe("five", 220, 0.5, 3), k=9, metric="l1")
    driver.canvas.renderer.hover(np.array([0.3, -0.22]))
    shoot("explore")

    example(Recipe("spiral", 300, 0.5), model="softmax", degree=5, lam=1e-4)
    look.choose("dark")
    shoot("training")
    look.choose("light")

    example(Recipe("moons", 400, 1.0))
    for changes in ({}, {"model": "boosted"}, {"model": "logistic"}, {"degree": 5}):
        state.set_settings(**changes)
        driver.rest()
        window.keeping.keep()
        driver.rest()
    state.set_view(workspace="compare", page="runs")
    shoot("compare")

    window.datasets.bundled("pedestrians")
    driver.rest()
    window.datasets.switch_features("hog")
    state.set_view(workspace="inspect", page="templates")
    shoot("inspect")

    window.projects.begin(finish(project.load(bundled_lessons()["Softmax"])), {})
    driver.rest()
    state.set_presenting(True)
    window.showNormal()
    window.resize(1280, 720)
    shoot("lesson")
    driver.close()


if __name__ == "__main__":
    with screen():
        main()
