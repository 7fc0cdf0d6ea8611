"""A known format that is not read is named, with the way to convert it."""

import gzip
import io
import pickle
import zipfile
from pathlib import Path

import pytest

from lcgui.core.base.errors import LcguiError
from lcgui.core.formats import load_dataset

FIXTURES = Path(__file__).parents[2] / "fixtures"


def zipped(*names):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "")
    return content.getvalue()


CONTENTS = {
    "saved lcgui model.*lcgui predict": (FIXTURES / "model-v1/knn.model").read_bytes(),
    "lcgui project": (FIXTURES / "project-1.lcgui").read_bytes(),
    "RData.*write.csv": gzip.compress(b"RDX3\nX\n\0\0\0\3"),
    "RDS.*readRDS": gzip.compress(b"X\n\0\0\0\3\0\4"),
    "SPSS.*CSV": b"$FL2@(#) IBM SPSS STATISTICS",
    "SAS.*read_sas": bytes(12) + b"\xc2\xea\x81\x60\xb3\x14",
    "pickle.*to_csv": pickle.dumps({"a": 1}),
    "PyTorch": zipped("archive/data.pkl", "archive/version"),
    "SQLite.*-csv": b"SQLite format 3\0",
    "PDF": b"%PDF-1.7\n",
    "Word": zipped("[Content_Types].xml", "word/document.xml"),
    "Numbers.*export": zipped("Index/Document.iwa", "preview.jpg"),
    "Jupyter": b'{\n "cells": [\n  {\n   "cell_type": "code"}]}',
    "web page.*Raw": b"\n<!DOCTYPE html>",
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\n",
}


@pytest.mark.parametrize("message", CONTENTS)
def test_it_is_named_whatever_its_extension(tmp_path, message):
    (path := tmp_path / "data.csv").write_bytes(CONTENTS[message])
    with pytest.raises(LcguiError, match=rf"data\.csv is .*{message}"):
        load_dataset(path)


@pytest.mark.parametrize("name", ["PAR1", "X", "RDX2", "CDF", "[a]", "{a}"])
def test_a_header_may_begin_as_a_format_does(tmp_path, name):
    (path := tmp_path / "data.csv").write_text(f"{name},label\n0.5,a\n1.5,b\n")
    assert load_dataset(path).feature_names == [name]
