"""Synthetic street scenes, drawn from the same parts as the synthetic pedestrians."""

from random import Random

import numpy as np
from PIL import Image, ImageDraw

from lcgui.core.data.synthetic import HEIGHT, WIDTH, Sketch

SIZE = 560, 340
_PLACES = 6
_GRAIN = 4


def street(seed: int) -> tuple[np.ndarray, list[tuple[float, ...]]]:
    """A (height, width, 3) uint8 picture, and the box of each person in it."""
    random, (width, height) = Random(f"scene {seed}"), SIZE
    between, scene = random.uniform, Sketch(random, SIZE)
    zoom, horizon = scene.image.width / width, between(150, 200)
    x = between(-40, 0)
    while x < width:
        top, wide, pitch = between(-20, 80), between(60, 150), between(18, 34)
        scene.box(x, top, wide, horizon - top, scene.colour(80, 210))
        pane = scene.colour(50, 230)
        for column, row in np.ndindex(int(wide // pitch), int((horizon - top) // (1.5 * pitch))):
            at = x + (column + 0.25) * pitch, top + (1.5 * row + 0.4) * pitch
            scene.box(*at, pitch / 2, pitch * 0.8, pane)
        x += wide + between(0, 25)
    scene.box(0, horizon, width, height, scene.colour(110, 190, 10))
    for _ in range(14):
        start = between(0, width), between(horizon, height)
        scene.limb(*start, between(0, 6.3), between(10, 60), between(1, 4), scene.colour(40, 230))
    people, boxes = random.sample(range(_PLACES), random.randint(1, 3)), []
    for place in sorted(range(_PLACES), key=people.__contains__):
        part, scale = Sketch(random), between(1.1, 2.1)
        part.image = Image.new("RGBA", part.image.size)
        part.draw = ImageDraw.Draw(part.image)
        if place in people:
            part.person(WIDTH / 2, 96)
        else:
            part.lookalike(("tree", "post", "sign"))
        drawn = part.image.resize((round(WIDTH * scale * zoom), round(HEIGHT * scale * zoom)))
        x = ((place + between(0.4, 0.6)) * width / _PLACES - WIDTH * scale / 2) * zoom
        y = (horizon + 55 * scale - HEIGHT * 0.88 * scale) * zoom
        corner = round(x), round(y)
        scene.image.paste(drawn, corner, drawn)
        if place in people:
            sides = np.add(drawn.getbbox() or 0, corner * 2) / zoom
            boxes.append(tuple(sides.tolist()))
    grain = _GRAIN * np.random.default_rng(seed).standard_normal((height, width, 1), np.float32)
    picture = np.asarray(scene.image.reduce(round(zoom))) + grain
    return picture.clip(0, 255).astype(np.uint8), boxes
