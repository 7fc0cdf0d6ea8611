"""Pictures of more than 8 bits."""

import struct

import numpy as np
import pytest
from PIL import Image

from lcgui.core.base.tasks import finish
from lcgui.core.formats import load_dataset, read

GREY = np.arange(256).reshape(16, 16)


def tiff(content, bits, sample_format=1, photometric=1):
    tags = {256: 16, 257: 16, 258: bits, 262: photometric, 273: 8, 279: len(content)}
    tags[339] = sample_format
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    start = b"II*\0" + struct.pack("<I", 8 + len(content))
    return start + content + struct.pack("<H", len(tags)) + entries + bytes(4)


def stored(values, dtype):
    return values.astype(dtype).tobytes()


def twelve(values):
    return bytes.fromhex("".join(f"{value:03x}" for value in values.ravel()))


FILES = {
    "12 bits": tiff(twelve(GREY * 16 + 8), 12),
    "12 bits in 16": tiff(stored(GREY * 16 + 8, "<u2"), 16),
    "12 bits in a PGM": b"P5 16 16 4095\n" + stored(np.rint(GREY * 4095 / 255), ">u2"),
    "16 bits": tiff(stored(GREY * 257, "<u2"), 16),
    "16 bits, signed": tiff(stored(GREY * 257 - 32768, "<i2"), 16, 2),
    "8 bits in 32": tiff(stored(GREY, "<i4"), 32, 2),
    "16 bits in 32": tiff(stored(GREY * 257, "<i4"), 32, 2),
    "32 bits": tiff(stored(GREY * 0x01010101, "<u4"), 32),
    "white is zero, 8 bits": tiff(stored(255 - GREY, "u1"), 8, 1, 0),
    "white is zero, 16 bits": tiff(stored((255 - GREY) * 257, "<u2"), 16, 1, 0),
    "white is zero, floats": tiff(stored(1 - GREY / 255, "<f4"), 32, 3, 0),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_depth_gives_the_same_picture(tmp_path, kind):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/1.tif").write_bytes(FILES[kind])
    np.testing.assert_array_equal(load_dataset(tmp_path).images[0, ..., 0], GREY)


def test_a_set_and_its_test_set_have_one_scale(tmp_path):
    for name, value in (("train/dark", 160), ("train/light", 4000), ("test/dark", 160)):
        (tmp_path / name).mkdir(parents=True)
        Image.fromarray(np.full((1, 1), value, np.uint16)).save(tmp_path / name / "1.png")
    data = load_dataset(tmp_path)
    assert data.X.ravel().tolist() == [10, 250] and "12 bits" in " ".join(data.notes)
    assert finish(read(tmp_path / "test", like=data.layout)).X.tolist() == [[10]]
    assert load_dataset(tmp_path, depth="16").X.ravel().tolist() == [0, 15]
