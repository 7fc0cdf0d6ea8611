"""Opening tables: every format beside its usual reader, on usual and odd shapes."""

import csv
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import scipy.io
import scipy.io.arff
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.linear_model import LogisticRegression

from benchmarks.harness import Row, full_size_pedestrians, race, scratch
from lcgui.core.base.tasks import finish
from lcgui.core.document import Document
from lcgui.core.formats import load_dataset
from lcgui.core.formats.export import write_table
from lcgui.core.learning.settings import Settings
from lcgui.core.project import applying

_PEAK = """
import sys, threading, time, psutil
from lcgui.core import load_dataset
reader = threading.Thread(target=load_dataset, args=sys.argv[1:])
reader.start()
peak = 0
while reader.is_alive():
    peak = max(peak, psutil.Process().memory_info().rss)
    time.sleep(0.002)
print(peak)
"""


def _frame(rows: int, features: int, words: bool = False) -> pd.DataFrame:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, features)).round(5)).add_prefix("f")
    label = random.choice(["setosa", "virginica"], rows) if words else random.integers(3, size=rows)
    return pd.concat([frame, pd.Series(label, name="label")], axis=1)


def _mixed(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    frame = _frame(rows, 6, words=True)
    for at in range(8):
        frame.insert(at, f"t{at}", random.choice([*(f"kind {n}" for n in range(7)), "?"], rows))
    return frame


def _gapped(rows: int) -> pd.DataFrame:
    frame = _frame(rows, 10, words=True)
    gaps = np.random.default_rng(1).random(frame.shape) < 0.05
    gaps[:, -1] = False
    return frame.mask(gaps)


def _stamped(rows: int) -> pd.DataFrame:
    frame = _frame(rows, 3)
    frame.insert(0, "when", np.random.default_rng(1).integers(10**9, size=rows).astype("M8[s]"))
    return frame


def _with_dates(path: Path) -> tuple:
    frame = pd.read_csv(path, parse_dates=["when"])
    frame["when"] = frame["when"].astype("int64")
    return _with_pandas(path, lambda _: frame)


def _csv(frame: Callable[[], pd.DataFrame], **options: object) -> Callable[[Path], None]:
    return lambda path: frame().to_csv(path, index=False, **options)


def _write_arff(path: Path) -> None:
    frame = _frame(50_000, 20)
    names = "".join(f"@attribute {name} numeric\n" for name in frame.columns[:-1])
    rows = frame.to_csv(index=False, header=False)
    path.write_text(f"@relation r\n{names}@attribute label {{0,1,2}}\n@data\n{rows}")


def _write_orange(path: Path) -> None:
    names, rows = _frame(200_000, 10, words=True).to_csv(sep="\t", index=False).split("\n", 1)
    path.write_text("\n".join([names, "c\t" * 10 + "d", "\t" * 10 + "class", rows]))


def _arrays(rows: int, features: int) -> dict[str, np.ndarray]:
    values = _frame(rows, features).to_numpy()
    return {"X": np.ascontiguousarray(values[:, :-1]), "y": values[:, -1]}


def _write_libsvm(path: Path) -> None:
    X, y = _arrays(30_000, 120).values()
    dump_svmlight_file(X * (X > 1), y, str(path), zero_based=False)


def _write_hdf5(path: Path) -> None:
    with h5py.File(path, "w") as file:
        file.update(_arrays(20_000, 500))


def _with_h5py(path: Path) -> list[np.ndarray]:
    with h5py.File(path) as file:
        return [file["X"][()], file["y"][()]]


def _with_pandas(path: Path, read: Callable = pd.read_csv, **options: object) -> tuple:
    """Build what lcgui builds: a matrix of samples with text encoded, and the labels' codes."""
    frame = read(path, **options)
    labels = pd.factorize(frame.pop("label"), sort=True)
    return np.ascontiguousarray(pd.get_dummies(frame).to_numpy(float)), labels


def _beside_pandas(
    title: str, rows: int, kind: str, writing: dict | None = None, **reading: object
) -> tuple:
    return (
        f"{title}, {rows:,} x 10, text labels",
        f"table.{title.lower().replace(' ', '')}",
        lambda path: getattr(_frame(rows, 10, True), f"to_{kind}")(path, **(writing or {})),
        _PANDAS[0],
        partial(_with_pandas, read=getattr(pd, f"read_{kind}"), **reading),
    )


_PANDAS = "pandas, to X and y", _with_pandas
_EUROPEAN = {"sep": ";", "decimal": ","}
_JOBS = [
    ("CSV, 1,000 x 10", "small.csv", _csv(lambda: _frame(1000, 10)), *_PANDAS),
    ("CSV, 10,000 x 10", "usual.csv", _csv(lambda: _frame(10_000, 10, True)), *_PANDAS),
    ("CSV, 1,000,000 x 10", "tall.csv", _csv(lambda: _frame(1_000_000, 10)), *_PANDAS),
    (
        "CSV, 1,000,000 x 10, text labels",
        "tall2.csv",
        _csv(lambda: _frame(10**6, 10, True)),
        *_PANDAS,
    ),
    (
        "CSV, 100 x 50,000, text labels",
        "wide.csv",
        _csv(lambda: _frame(100, 50_000, True)),
        *_PANDAS,
    ),
    ("CSV, 1,000,000 x 10, gaps", "gaps.csv", _csv(lambda: _gapped(10**6)), *_PANDAS),
    (
        "CSV, 1,000,000 x 10, quotes",
        "quotes.csv",
        _csv(lambda: _frame(10**6, 10, True), quoting=csv.QUOTE_NONNUMERIC),
        *_PANDAS,
    ),
    (
        "CSV, 1,000,000 x 10, CRLF",
        "crlf.csv",
        _csv(lambda: _frame(10**6, 10, True), lineterminator="\r\n"),
        *_PANDAS,
    ),
    (
        "CSV, 1,000,000 x 4, time stamps",
        "stamps.csv",
        _csv(lambda: _stamped(10**6)),
        _PANDAS[0],
        _with_dates,
    ),
    ("CSV, 300,000 x 14, 8 of text", "mixed.csv", _csv(lambda: _mixed(300_000)), *_PANDAS),
    ("Gzipped CSV, 200,000 x 10", "tall.csv.gz", _csv(lambda: _frame(200_000, 10)), *_PANDAS),
    (
        "CSV, 1,000,000 x 10, decimal commas",
        "commas2.csv",
        _csv(lambda: _frame(10**6, 10), **_EUROPEAN),
        _PANDAS[0],
        partial(_with_pandas, **_EUROPEAN),
    ),
    (
        "Orange, 200,000 x 10",
        "table.tab",
        _write_orange,
        _PANDAS[0],
        partial(_with_pandas, sep="\t", skiprows=[1, 2]),
    ),
    (
        "Workbook, 20,000 x 10",
        "book.xlsx",
        lambda path: _frame(20_000, 10).to_excel(path, index=False),
        "pandas.read_excel (calamine)",
        partial(pd.read_excel, engine="calamine"),
    ),
    ("ARFF, 50,000 x 20", "table.arff", _write_arff, "scipy loadarff", scipy.io.arff.loadarff),
    (
        "LIBSVM, 30,000 x 120",
        "table.svm",
        _write_libsvm,
        "load_svmlight_file, dense",
        lambda path: load_svmlight_file(path)[0].toarray(),
    ),
    (
        "MATLAB, 20,000 x 500",
        "arrays.mat",
        lambda path: scipy.io.savemat(path, _arrays(20_000, 500), do_compression=True),
        "scipy loadmat",
        scipy.io.loadmat,
    ),
    (
        "NumPy, 20,000 x 500",
        "arrays.npz",
        lambda path: np.savez(path, **_arrays(20_000, 500)),
        "numpy.load",
        lambda path: dict(np.load(path)),
    ),
    ("HDF5, 20,000 x 500", "arrays.h5", _write_hdf5, "h5py", _with_h5py),
    _beside_pandas("Parquet", 1_000_000, "parquet"),
    _beside_pandas("Feather", 1_000_000, "feather"),
    _beside_pandas("Stata", 200_000, "stata", {"write_index": False}),
    _beside_pandas("JSON", 100_000, "json", {"orient": "records"}),
    _beside_pandas("JSON Lines", 100_000, "json", {"orient": "records", "lines": True}, lines=True),
]


def _predicting() -> Row:
    """Time predicting from a file with ids to a CSV file, as `lcgui predict -o` does."""
    path, output = scratch() / "formats-ids.csv", scratch() / "formats-predictions.csv"
    frame = _frame(300_000, 10, words=True).rename_axis("id")
    frame[:2000].to_csv(path)
    document = Document.of(load_dataset(path))
    saved = finish(applying.refit(replace(document, settings=Settings(model="logistic"))))
    peer = LogisticRegression().fit(frame[:2000].iloc[:, :-1], frame["label"][:2000])
    frame.to_csv(path)

    def ours() -> None:
        data = finish(applying.read(path, saved.description))
        write_table(output, *finish(applying.predict(saved, data)).table())

    def theirs() -> None:
        rows = pd.read_csv(path)
        support = peer.predict_proba(rows.iloc[:, 1:-1])
        found = rows[["id", "label"]].assign(prediction=peer.classes_[support.argmax(axis=1)])
        found.join(pd.DataFrame(support)).to_csv(output)

    return Row("Predict 300,000 x 10 to CSV", *race(ours, theirs), "pandas, scikit-learn")


def run() -> Iterator[Row]:
    for job, name, write, peer_name, peer in _JOBS:
        path = scratch() / f"formats-{name}"
        if not path.exists():
            write(unfinished := path.with_name(f"unfinished-{name}"))
            unfinished.rename(path)
        ours, theirs = race(partial(load_dataset, path), partial(peer, path))
        yield Row(f"Open {job}", ours, theirs, peer_name)
    yield _predicting()
    path = full_size_pedestrians() / "all_train_data"
    ours, theirs = race(
        partial(load_dataset, path), partial(pd.read_csv, path, sep=" ", header=None)
    )
    peak = subprocess.run([sys.executable, "-c", _PEAK, path], capture_output=True, check=True)
    yield Row(
        "Open the pedestrian file, 13,660 x 2,330",
        ours,
        theirs,
        "pandas.read_csv",
        memory=int(peak.stdout),
    )
