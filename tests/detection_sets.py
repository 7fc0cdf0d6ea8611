"""Synthetic detection sets of rings and blocks, as files in the layouts that people have."""

import json

import numpy as np
from PIL import Image, ImageDraw

WIDTH, HEIGHT = 160, 96
PARTS = {"train": range(6), "valid": range(6, 8), "test": range(8, 11)}
LAYOUTS = "voc", "yolo", "yaml", "roboflow", "coco"


def scene(number):
    """Return a picture, and the kind and box of its two rings and one block."""
    random = np.random.default_rng(number)
    picture = Image.fromarray(random.normal(90, 10, (HEIGHT, WIDTH)).astype(np.uint8))
    draw, objects = ImageDraw.Draw(picture), []
    for column, kind in enumerate(random.permutation(["ring", "ring", "block"]).tolist()):
        x, y = int(53 * column + random.integers(4, 16)), int(random.integers(5, 60))
        width, height = (30, 30) if kind == "ring" else (14, 34)
        shape = draw.ellipse if kind == "ring" else draw.rectangle
        shape([x, y, x + width - 1, y + height - 1], outline=230, width=4)
        objects.append((kind, (x, y, x + width, y + height)))
    return picture, objects


def _voc(objects):
    return "<annotation>{}</annotation>".format(
        "".join(
            f"<object><name>{kind}</name><bndbox><xmin>{a + 1}</xmin><ymin>{b + 1}</ymin>"
            f"<xmax>{c}</xmax><ymax>{d}</ymax></bndbox></object>"
            for kind, (a, b, c, d) in objects
        )
    )


def _yolo(objects):
    return "".join(
        f"{int(kind == 'ring')} {(a + c) / 2 / WIDTH} {(b + d) / 2 / HEIGHT} "
        f"{(c - a) / WIDTH} {(d - b) / HEIGHT}\n"
        for kind, (a, b, c, d) in objects
    )


def _coco(numbers):
    annotations = [
        {"image_id": number, "category_id": int(kind == "ring"), "bbox": [a, b, c - a, d - b]}
        for number in numbers
        for kind, (a, b, c, d) in scene(number)[1]
    ]
    images = [{"id": number, "file_name": f"{number}.png"} for number in numbers]
    kinds = [{"id": 0, "name": "block"}, {"id": 1, "name": "ring"}]
    return json.dumps({"images": images, "annotations": annotations, "categories": kinds})


def write_set(top, layout, parts=PARTS):
    """Write the same scenes in one of `LAYOUTS`."""
    files = {}
    for at, (part, numbers) in enumerate(parts.items()):
        folder = {
            "voc": "JPEGImages",
            "yolo": f"{part}/images",
            "yaml": f"images/day{at}",
            "roboflow": part,
            "coco": "images",
        }[layout]
        for number in numbers:
            files[f"{folder}/{number}.png"], objects = scene(number)
            if layout == "voc":
                files[f"Annotations/{number}.xml"] = _voc(objects)
            elif layout in ("yolo", "yaml"):
                files[f"{folder.replace('images', 'labels')}/{number}.txt"] = _yolo(objects)
        if layout == "voc":
            files[f"ImageSets/Main/{part}.txt"] = "\n".join(map(str, numbers))
        elif layout in ("yolo", "yaml"):
            start = files.get("data.yaml", "names: [block, ring]\n")
            files["data.yaml"] = f"{start}{part.removesuffix('id')}: /content/rings/{folder}\n"
        elif layout == "roboflow":
            files[f"{part}/_annotations.coco.json"] = _coco(numbers)
        else:
            files[f"annotations/instances_{part}2017.json"] = _coco(numbers)
    for name, content in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(content) if isinstance(content, str) else content.save(top / name)
    return top
