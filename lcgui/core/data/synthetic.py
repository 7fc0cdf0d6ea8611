"""Synthetic pedestrians: drawn figures in drawn streets, and streets with no one in the middle."""

import math
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from lcgui.core.base.tasks import Progress, Task

CLASSES = ("other", "person")
HEIGHT, WIDTH = 128, 64

Colour = tuple[int, int, int]
_ZOOM = 2
"""How many times larger pictures are drawn before they are reduced, for smooth edges."""
_NOISE = 4
_SKINS = ((236, 196, 164), (214, 164, 126), (166, 114, 80), (104, 70, 50))
_PERSON_SHARE = 0.4
_LOOKALIKES = ("tree", "post", "sign", "passer-by", "nothing")


class Sketch:
    """A picture being drawn, with coordinates in final pixels."""

    def __init__(self, random: Random, size: tuple[int, int] = (WIDTH, HEIGHT)) -> None:
        self.random, self.uniform = random, random.uniform
        self.image = Image.new("RGB", (size[0] * _ZOOM, size[1] * _ZOOM), self.colour(110, 220))
        self.draw = ImageDraw.Draw(self.image)

    def colour(self, darkest: float, lightest: float, tint: float = 18) -> Colour:
        grey = self.uniform(darkest, lightest)
        red, green, blue = (int(grey + self.uniform(-tint, tint)) for _ in range(3))
        return max(red, 0), max(green, 0), max(blue, 0)

    def box(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        self.draw.rectangle([side * _ZOOM for side in (x, y, x + width, y + height)], colour)

    def oval(self, x: float, y: float, across: float, down: float, colour: Colour) -> None:
        corners = (x - across, y - down, x + across, y + down)
        self.draw.ellipse([side * _ZOOM for side in corners], colour)

    def limb(
        self, x: float, y: float, angle: float, length: float, width: float, colour: Colour
    ) -> tuple[float, float]:
        """Draw a rounded stroke at an angle from straight down, and return where it ends."""
        end_x, end_y = x + length * math.sin(angle), y + length * math.cos(angle)
        self.draw.line([at * _ZOOM for at in (x, y, end_x, end_y)], colour, round(width * _ZOOM))
        self.oval(end_x, end_y, width / 2, width / 2, colour)
        return end_x, end_y

    def street(self) -> None:
        uniform = self.uniform
        horizon = uniform(55, 110)
        for _ in range(self.random.randrange(3)):
            x, top, width = uniform(-30, 50), uniform(-20, 45), uniform(25, 60)
            self.box(x, top, width, horizon - top, self.colour(80, 210))
            pane, spacing = self.colour(50, 230), uniform(11, 20)
            for column in range(int(width // spacing)):
                for row in range(min(int((horizon - top) // (1.5 * spacing)), 3)):
                    at = x + (column + 0.25) * spacing, top + (1.5 * row + 0.4) * spacing
                    self.box(*at, spacing / 2, spacing * 0.8, pane)
        self.box(0, horizon, WIDTH, HEIGHT, self.colour(90, 190, 10))
        for _ in range(self.random.randrange(2, 9)):
            x, y, colour = uniform(0, WIDTH), uniform(0, HEIGHT), self.colour(40, 230, 30)
            if self.random.random() < 0.4:
                self.oval(x, y, uniform(2, 11), uniform(2, 11), colour)
            else:
                self.limb(x, y, uniform(0, 2 * math.pi), uniform(10, 50), uniform(1, 4), colour)

    def lookalike(self, kinds: tuple[str, ...] = _LOOKALIKES) -> None:
        """Draw something upright that is not a pedestrian in the middle of the picture."""
        uniform, dark = self.uniform, self.colour(20, 130, 25)
        x, foot = uniform(20, 44), uniform(100, 124)
        kind = self.random.choice(kinds)
        if kind == "tree":
            _, top = self.limb(x, foot, math.pi + uniform(-0.1, 0.1), 65, uniform(5, 12), dark)
            for _ in range(6):
                leaves = self.random.randint(30, 90), self.random.randint(80, 150), 50
                self.oval(x + uniform(-16, 16), top + uniform(-25, 10), 13, uniform(8, 14), leaves)
        elif kind == "post":
            _, top = self.limb(x, foot, math.pi, uniform(60, 100), uniform(3, 18), dark)
            self.oval(x, top - 5, uniform(4, 9), uniform(5, 9), self.colour(30, 220))
        elif kind == "sign":
            half, top = uniform(7, 16), uniform(20, 50)
            for side in (-0.6, 0.6):
                self.limb(x + side * half, 60, side * uniform(0, 0.3), foot - 60, 4, dark)
            self.box(x - half, top, 2 * half, 75 - top, self.colour(30, 180, 50))
        elif kind == "passer-by":
            self.person(self.random.choice([2, 62]) + uniform(-8, 8), uniform(30, 95))

    def person(self, x: float, height: float) -> None:
        uniform, unit = self.uniform, height / 96
        top, build = 64 - height / 2 + uniform(-3, 3), uniform(0.85, 1.2) * unit
        skin, hair = self.random.choice(_SKINS), self.colour(15, 90, 10)
        shirt, trousers = self.colour(25, 190, 55), self.colour(15, 130, 22)
        shoulder, hip, stride = top + 20 * unit, top + 51 * unit, uniform(0.02, 0.3)
        for side in (-1, 1):
            swing = side * stride + uniform(-0.06, 0.06)
            knee = self.limb(x + side * 4 * build, hip, swing, 22 * unit, 9 * build, trousers)
            ankle = self.limb(*knee, swing * uniform(0, 1), 20 * unit, 7 * build, trousers)
            self.oval(ankle[0] + side * unit, ankle[1] + 2 * unit, 5 * unit, 2.5 * unit, hair)
        self.limb(x, top + 10 * unit, 0, 7 * unit, 5 * unit, skin)
        self.box(x - 9 * build, shoulder, 18 * build, hip - shoulder + 2 * unit, shirt)
        self.oval(x, shoulder + 2 * unit, 13 * build, 5.5 * unit, shirt)
        for side in (-1, 1):
            start, swing = (x + side * 10.5 * build, shoulder + 2 * unit), side * uniform(0, 0.3)
            elbow = self.limb(*start, swing, 16 * unit, 6 * build, shirt)
            sleeve = self.random.choice([shirt, shirt, skin])
            hand = self.limb(*elbow, side * uniform(-0.5, 0.2), 14 * unit, 5 * build, sleeve)
            self.oval(hand[0], hand[1] + 2 * unit, 2.3 * unit, 2.8 * unit, skin)
        self.oval(x, top + 6.5 * unit, 6.3 * unit, 7 * unit, hair)
        self.oval(x + uniform(-1.5, 1.5) * unit, top + 9 * unit, 4.8 * unit, 5.6 * unit, skin)

    def foreground(self) -> None:
        """Draw a box that may hide a part of what stands behind it."""
        uniform = self.uniform
        x, y = uniform(-25, 55), uniform(60, 115)
        self.box(x, y, uniform(15, 45), uniform(10, 50), self.colour(40, 210, 35))


def pedestrians(count: int, seed: int) -> Task[tuple[np.ndarray, np.ndarray]]:
    """Draw (count, 128, 64, 3) uint8 pictures, and return them with their codes in `CLASSES`."""
    random = Random(seed)
    codes = np.array([random.random() < _PERSON_SHARE for _ in range(count)], np.int32)
    images = np.empty((count, HEIGHT, WIDTH, 3), np.uint8)
    noise = np.random.default_rng(seed).standard_normal((16 * HEIGHT, WIDTH, 1), np.float32)
    grain = (_NOISE * noise).repeat(3, axis=2)
    for row, code in enumerate(codes):
        sketch = Sketch(random)
        sketch.street()
        if code:
            sketch.person(WIDTH / 2 + random.gauss(0, 2.5), random.uniform(84, 104))
        else:
            sketch.lookalike()
        if random.random() < 0.35:
            sketch.foreground()
        start, light = random.randrange(len(grain) - HEIGHT), random.uniform(0.7, 1.1)
        lit = np.asarray(sketch.image.reduce(_ZOOM)) * np.float32(light)
        images[row] = (lit + grain[start : start + HEIGHT]).clip(0, 255)
        if row % 32 == 31:
            yield Progress(row, count, "Drawing synthetic pedestrians")
    return images, codes
