"""Reading pictures and computing their features, beside the usual way to do each in Python."""

import gzip
import pickle
import struct
import tarfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.feature import hog as skimage_hog

from benchmarks.harness import Row, public_data, race, scratch
from lcgui.core import formats
from lcgui.core.base.tasks import finish
from lcgui.core.data import synthetic
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.features.image import hog, resnet


def _read(path: Path, features: str = "pixels") -> np.ndarray:
    return finish(formats.read(path, ReadOptions(features=features))).X


def _pillow(folder: Path, size: tuple[int, int] | None = None) -> np.ndarray:
    pictures = (Image.open(file).convert("RGB") for file in sorted(folder.glob("*/*")))
    return np.stack([np.asarray(each.resize(size) if size else each) for each in pictures])


def _skimage(pictures: np.ndarray) -> list[np.ndarray]:
    cell = hog.cell_size(*pictures.shape[1:3])
    greys = (np.asarray(Image.fromarray(picture).convert("L")) for picture in pictures)
    return [skimage_hog(grey, 9, (cell, cell), (2, 2)) for grey in greys]


def _photos(sample: np.ndarray) -> Path:
    folder = scratch() / "photos"
    for index, picture in enumerate(sample[:24]):
        file = folder / f"class {index % 2}" / f"{index}.jpg"
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(picture).resize((4000, 3000), Image.Resampling.BICUBIC).save(file)
    return folder


def _cifar(sample: np.ndarray) -> tuple[Path, Path]:
    """Make a folder and an archive of CIFAR-10's full size, by repeating the sample."""
    folder, archive = scratch() / "cifar-10-batches-py", scratch() / "cifar-10-python.tar.gz"
    if not archive.exists():
        folder.mkdir(exist_ok=True)
        rows = np.resize(sample.transpose(0, 3, 1, 2), (10_000, 3072))
        batch = pickle.dumps({b"data": rows, b"labels": list(range(10)) * 1000}, 4)
        for name in [f"data_batch_{number}" for number in range(1, 6)] + ["test_batch"]:
            (folder / name).write_bytes(batch)
        with tarfile.open(archive.with_suffix(".part"), "w:gz", compresslevel=1) as packed:
            packed.add(folder, folder.name)
        archive.with_suffix(".part").rename(archive)
    return folder, archive


def _unpickled(files: Iterator) -> np.ndarray:
    rows = np.concatenate([pickle.load(file)[b"data"] for file in files])
    return np.ascontiguousarray(rows.reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1))


def _untarred(archive: Path) -> np.ndarray:
    with tarfile.open(archive) as packed:
        return _unpickled(packed.extractfile(each) for each in packed if "data_" in each.name)


def _mnist(sample: np.ndarray) -> Path:
    path = scratch() / "train-images-idx3-ubyte.gz"
    if not path.exists():
        pictures = np.resize(sample[:, :28, :28, 0] & 0xC0, (60_000, 28, 28))
        labels = struct.pack(">2I", 0x0801, 60_000) + bytes(range(10)) * 6000
        path.with_name("train-labels-idx1-ubyte").write_bytes(labels)
        header = struct.pack(">4I", 0x0803, *pictures.shape)
        path.write_bytes(gzip.compress(header + pictures.tobytes(), 1))
    return path


def run() -> Iterator[Row]:
    yield Row("1,000 synthetic pedestrians", *race(lambda: finish(synthetic.pedestrians(1000, 0))))
    crops = public_data() / "pedestrians" / "test"
    sample = np.load(public_data() / "cifar10" / "train.npz")["X"]
    people, photos, mnist = _pillow(crops), _photos(sample), _mnist(sample)
    folder, archive = _cifar(sample)
    batches = sorted(folder.glob("data_*"))
    jobs = [
        ("HOG, 1,404 of 64 x 128", lambda: finish(hog.describe(people)),
         "scikit-image", lambda: _skimage(people)),
        ("HOG, 5,000 of 32 x 32", lambda: finish(hog.describe(sample)),
         "scikit-image", lambda: _skimage(sample)),
        ("Folder of 1,404 crops", lambda: _read(crops), "Pillow", lambda: _pillow(crops)),
        ("Folder of 1,404 crops, as HOG", lambda: _read(crops, "hog"),
         "Pillow, scikit-image", lambda: _skimage(_pillow(crops))),
        ("Folder of 24 photos of 12 MP", lambda: _read(photos),
         "Pillow", lambda: _pillow(photos, (147, 110))),
        ("CIFAR-10, full-size folder", lambda: _read(folder),
         "pickle", lambda: _unpickled(file.open("rb") for file in batches)),
        ("CIFAR-10, full-size archive", lambda: _read(archive),
         "tarfile, pickle", lambda: _untarred(archive)),
        ("IDX, 60,000 gzipped", lambda: _read(mnist),
         "gzip", lambda: gzip.decompress(mnist.read_bytes())),
    ]  # fmt: skip
    for job, ours, peer_name, peer in jobs:
        yield Row(job, *race(ours, peer, turns=2), peer_name)
    if resnet.FEATURE.ready:
        yield Row("ResNet, one crop", *race(lambda: resnet.row_of(people[0]), turns=20))
        yield Row("Folder of 1,404 crops, as ResNet, again", *race(lambda: _read(crops, "resnet")))
