"""Synthetic street scenes, drawn from the same parts as the synthetic pedestrians."""

from random import Random

import numpy as np
from PIL import Image, ImageDraw

from lcgui.core.data.synthetic import HEIGHT, WIDTH, Sketch

SIZE = 560, 340
_SLOTS = 6
_NOISE = 4


def street(seed: int) -> tuple[np.ndarray, list[tuple[float, ...]]]:
    """Draw a (height, width, 3) uint8 picture, and return it with the box of each person."""
    random, (width, height) = Random(f"scene {seed}"), SIZE
    uniform, scene = random.uniform, Sketch(random, SIZE)
    zoom, horizon = scene.image.width / width, uniform(150, 200)
    x = uniform(-40, 0)
    while x < width:
        top, wide, spacing = uniform(-20, 80), uniform(60, 150), uniform(18, 34)
        scene.box(x, top, wide, horizon - top, scene.colour(80, 210))
        pane = scene.colour(50, 230)
        for column, row in np.ndindex(
            int(wide // spacing), int((horizon - top) // (1.5 * spacing))
        ):
            at = x + (column + 0.25) * spacing, top + (1.5 * row + 0.4) * spacing
            scene.box(*at, spacing / 2, spacing * 0.8, pane)
        x += wide + uniform(0, 25)
    scene.box(0, horizon, width, height, scene.colour(110, 190, 10))
    for _ in range(14):
        start = uniform(0, width), uniform(horizon, height)
        scene.limb(*start, uniform(0, 6.3), uniform(10, 60), uniform(1, 4), scene.colour(40, 230))
    people, boxes = random.sample(range(_SLOTS), random.randint(1, 3)), []
    for slot in sorted(range(_SLOTS), key=people.__contains__):
        part, scale = Sketch(random), uniform(1.1, 2.1)
        part.image = Image.new("RGBA", part.image.size)
        part.draw = ImageDraw.Draw(part.image)
        if slot in people:
            part.person(WIDTH / 2, 96)
        else:
            part.lookalike(("tree", "post", "sign"))
        drawn = part.image.resize((round(WIDTH * scale * zoom), round(HEIGHT * scale * zoom)))
        x = ((slot + uniform(0.4, 0.6)) * width / _SLOTS - WIDTH * scale / 2) * zoom
        y = (horizon + 55 * scale - HEIGHT * 0.88 * scale) * zoom
        corner = round(x), round(y)
        scene.image.paste(drawn, corner, drawn)
        if slot in people:
            sides = np.add(drawn.getbbox() or 0, corner * 2) / zoom
            boxes.append(tuple(sides.tolist()))
    noise = _NOISE * np.random.default_rng(seed).standard_normal((height, width, 1), np.float32)
    picture = np.asarray(scene.image.reduce(round(zoom))) + noise
    return picture.clip(0, 255).astype(np.uint8), boxes
