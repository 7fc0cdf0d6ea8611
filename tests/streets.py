"""Synthetic crops and annotated scenes, as files."""

from PIL import Image

from lcgui.core.base.tasks import finish
from lcgui.core.data import scenes, synthetic


def write_streets(top):
    """`crops` has two classes; `photos/a` and `photos/b` have three scenes each, with YOLO text."""
    for row, (picture, code) in enumerate(zip(*finish(synthetic.pedestrians(120, 0)), strict=True)):
        (folder := top / "crops" / ("neg", "pos")[code]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(folder / f"{row}.bmp")
    width, height = scenes.SIZE
    for seed in range(6):
        (folder := top / "photos" / "ab"[seed // 3]).mkdir(parents=True, exist_ok=True)
        picture, boxes = scenes.street(seed)
        Image.fromarray(picture).save(folder / f"{seed}.png", compress_level=0)
        lines = (
            f"0 {(a + c) / 2 / width} {(b + d) / 2 / height} {(c - a) / width} {(d - b) / height}\n"
            for a, b, c, d in boxes
        )
        (folder / f"{seed}.txt").write_text("".join(lines))
    return top
