"""Compressed and zipped downloads."""

import bz2
import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.formats import load_dataset

X = np.random.default_rng(0).integers(10, 99, (12, 2))
Y = np.arange(12) % 2
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "kind": Y})


def assert_same(data, y=Y):
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), list(y))


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zip"])
def test_compressed_downloads(tmp_path, monkeypatch, suffix):
    path = tmp_path / f"table.csv.{suffix}"
    FRAME.to_csv(path, index=False)
    assert_same(load_dataset(path))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 90)
    with pytest.raises(LcguiError, match="unpacked; lcgui takes at most"):
        load_dataset(path)


@pytest.mark.parametrize("packing", [gzip, bz2, lzma])
def test_damaged_downloads(tmp_path, packing, damaged):
    for seed in range(30):
        content = damaged(packing.compress(FRAME.to_csv().encode()), seed)
        (tmp_path / "table").write_bytes(content)
        try:
            assert_same(load_dataset(tmp_path / "table"))
        except LcguiError as error:
            assert "table" in str(error)


def test_a_zip_of_several_files_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name in ("train.csv", "test.csv"):
            archive.writestr(name, FRAME.to_csv())
    with pytest.raises(LcguiError, match="Unpack it"):
        load_dataset(tmp_path / "all.zip")


def test_a_damaged_zip_of_one_table(tmp_path, damaged):
    FRAME.to_csv(
        path := tmp_path / "table.zip", compression={"method": "zip", "archive_name": "a.csv"}
    )
    whole = path.read_bytes()
    for seed in range(150):
        path.write_bytes(damaged(whole, seed))
        try:
            assert_same(load_dataset(path))
        except LcguiError as error:
            assert "table" in str(error)
