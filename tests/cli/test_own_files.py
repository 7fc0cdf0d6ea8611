"""No command replaces a file that it reads, or one that belongs to its data."""

import gzip
import os
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lcgui.core import formats, project
from lcgui.core.base.tasks import finish
from lcgui.core.document import Document
from lcgui.core.learning.settings import Settings

SOFT_LINKS = os.name != "nt"
"""Whether to test symbolic links. On Windows they need special rights, so hard links are used."""


def link(target, name):
    if SOFT_LINKS:
        Path(name).symlink_to(os.path.relpath(target, Path(name).parent))
    else:
        Path(name).hardlink_to(target)


@pytest.fixture
def files(lcgui, raw_study, moons):
    """Data of every kind that is spread over several files, with links to some of them."""
    for folder in ("set/train/a", "set/train/b", "set/test/a", "set/test/b", "flat", "away"):
        Path(folder).mkdir(parents=True)
        for number in range(4):
            Image.new("L", (8, 8), 200 * folder.endswith("b") + len(folder) * 4 + number).save(
                f"{folder}/{number}.png"
            )
    for folder in ("mnist", "cifar"):
        Path(folder).mkdir()
    for part in ("train", "t10k"):
        images = struct.pack(">4I", 0x803, 8, 4, 4) + bytes(range(128))
        Path(f"mnist/{part}-images-idx3-ubyte").write_bytes(images)
        labels = struct.pack(">2I", 0x801, 8) + bytes([0, 1] * 4)
        Path(f"mnist/{part}-labels-idx1-ubyte.gz").write_bytes(gzip.compress(labels))
    for name in ("data_batch_1.bin", "data_batch_2.bin", "test_batch.bin"):
        np.repeat(np.uint8([0, 1] * 4), 3073).tofile(f"cifar/{name}")
    Path("cifar/batches.meta.txt").write_text("cat\ndog\n")
    Path("PR_dataset/train/pos/more.csv").write_text("1\n2\n3\n")
    lcgui("prepare", "PR_dataset")
    lcgui("train", "set", "--k", 1, "--save", "m")
    link("mnist/train-labels-idx1-ubyte.gz", "soft")
    link("away/0.png", "flat/linked.png")
    if SOFT_LINKS:
        Path("flat/loop").symlink_to(".")
    os.link("set/train/a/1.png", "hard.csv")
    os.link("moons.csv", "twin.csv")


def test_no_input_is_replaced(lcgui, files):
    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before = contents()
    for command in (
        "train mnist/train-images-idx3-ubyte --save mnist/train-labels-idx1-ubyte.gz",
        "train mnist/train-labels-idx1-ubyte.gz --save mnist/train-images-idx3-ubyte",
        "train mnist/train-images-idx3-ubyte --save mnist/t10k-labels-idx1-ubyte.gz",
        "train mnist/train-images-idx3-ubyte --save soft",
        "train mnist --save cifar/../mnist/t10k-images-idx3-ubyte",
        "train moons.csv --test mnist/train-images-idx3-ubyte --save soft",
        "train cifar/data_batch_1.bin --save cifar/batches.meta.txt",
        "train cifar/data_batch_1.bin --save cifar/data_batch_2.bin",
        "train cifar --save cifar/test_batch.bin",
        "train set/train --save set/test/a/0.png",
        "predict m flat -o flat/0.png",
        "predict m flat -o away/0.png",
        "predict m flat -o m",
        "predict m set -o hard.csv",
        "sweep moons.csv --vary k=1,3 -o twin.csv",
        "sweep PR_dataset --vary k=1,3 -o PR_dataset/train/pos/more.csv",
        "plot set -o set/train/b/0.png",
        "report PR_dataset/all_train_data -o PR_dataset/train_data_2",
        "report PR_dataset/train -o PR_dataset/test_data",
    ):
        assert "part of the input" in lcgui.error(*command.split()), command
    assert contents() == before

    Path("PR_dataset/test_data").unlink()
    link("PR_dataset/train/pos/more.csv", "PR_dataset/test_data")
    assert "part of the input" in lcgui.error("prepare", "PR_dataset", "--overwrite")


def test_earlier_output_is_replaced_even_in_a_data_folder(lcgui, files, qapp):
    for command in (
        "train mnist/train-images-idx3-ubyte --k 1 --save mnist/model",
        "train set --k 1 --save set/train/model",
        "predict m away -o away/answers.csv",
        "sweep set --vary k=1,3 --folds 2 -o set/sweep.csv",
        "plot set --k 1 --size 200x200 -o set/regions.png",
        "plot mnist --k 1 --size 200x200 -o mnist/regions.svg",
        "prepare PR_dataset --overwrite",
    ):
        lcgui(*command.split())
        lcgui(*command.split())
    Path("set/regions.png").rename("away/regions.png")
    assert "part of the input" in lcgui.error("predict", "m", "away", "-o", "away/regions.png")


def test_a_projects_linked_data_is_not_replaced(lcgui, files):
    document = Document.of(formats.load_dataset(Path("set").absolute()), Settings())
    finish(project.save(project.Project(document), Path("p.lcgui")))
    assert "part of the input" in lcgui.error("plot", "p.lcgui", "-o", "set/train/a/0.png")
