"""Whole commands, from start to exit, beside scikit-learn scripts that do the same."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks.harness import Row, full_size_pedestrians, public_data, race, scratch

_LOGISTIC = """
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
model = make_pipeline(StandardScaler(), LogisticRegression(C=1000 / len(X), max_iter=800)).fit(X, y)
"""
_TABLE = """
import sys, pandas
table = pandas.read_csv(sys.argv[1], header=None)
X, y = table.iloc[:, :-1], table.iloc[:, -1]
"""
_WORDS = """
import sys, pandas
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
table = pandas.read_csv(sys.argv[1])
X = CountVectorizer(max_features=1000).fit_transform(table["message"])
LogisticRegression(max_iter=800).fit(X, table["label"])
"""
_SCORE = """
from sklearn.metrics import classification_report
print(classification_report(y_test, model.predict(X_test)))
"""
TRAIN = f"""{_TABLE}
from sklearn.model_selection import train_test_split
X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
{_LOGISTIC}{_SCORE}
import joblib
joblib.dump(model, sys.argv[2])
"""
PREDICT = f"""{_TABLE}
import joblib
print(joblib.load(sys.argv[2]).predict(X).tolist())
"""
SWEEP = f"""{_TABLE}
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
model = make_pipeline(StandardScaler(), KNeighborsClassifier())
grid = {{"kneighborsclassifier__n_neighbors": [1, 3, 5, 9, 15]}}
print(GridSearchCV(model, grid, cv=5, refit=False).fit(X, y).best_params_)
"""
PEDESTRIANS = f"""
import sys, pandas
options = dict(sep=" ", header=None, dtype="float32")
train, test = (pandas.read_csv(path, **options).values for path in sys.argv[1:])
X, y, X_test, y_test = train[:, 1:], train[:, 0], test[:, 1:], test[:, 0]
{_LOGISTIC}{_SCORE}
"""


def python(*words: object, **variables: str) -> None:
    command, environment = [sys.executable, *map(str, words)], os.environ | variables
    subprocess.run(command, check=True, capture_output=True, env=environment)


def peak_memory(*command: object) -> int:
    """Return a command's peak memory. It gets a run of its own, so that no timing is disturbed."""
    words, peak = [sys.executable, "-m", "lcgui", *map(str, command)], 0
    with psutil.Popen(words, stdout=subprocess.DEVNULL) as process, suppress(psutil.Error):
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    return peak


def beside(job: str, command: tuple, script: tuple, turns: int = 3) -> Row:
    ours, peer = partial(python, "-m", "lcgui", *command), partial(python, "-c", *script)
    times = race(ours, peer, turns=turns)
    return Row(job, *times, "scikit-learn script", memory=peak_memory(*command))


def first_train(path: Path, size: str, model: str) -> Row:
    """Time `lcgui train` with nothing compiled, beside the same command run again."""
    train = partial(python, "-m", "lcgui", "train", path, "--model", model)
    times = []
    for _ in range(2):
        with tempfile.TemporaryDirectory() as empty:
            job = partial(train, NUMBA_CACHE_DIR=empty)
            times.append(race(job, job, turns=1, warm=False))
    first, later = map(min, zip(*times, strict=True))
    return Row(f"First lcgui train, {model}, {size}", first, later, "a later one")


def word_counts(count: int = 50_000) -> Row:
    """Train on synthetic messages of 20 words. The classes differ in their rarer words."""
    random, path = np.random.default_rng(0), scratch() / "messages.csv"
    letters = random.choice(list("abcdefghijklmnopqrstuvwxyz"), (20_000, 6))
    words, labels = np.array(list(map("".join, letters))), np.arange(count) % 2
    ranks = random.zipf(1.2, (count, 20))
    texts = map(" ".join, words[(ranks + labels[:, None] * (ranks % 50 == 0)) % len(words)])
    path.write_text("message,label\n" + "".join(map("{},{}\n".format, texts, labels)), "utf-8")
    return beside(f"lcgui train, {count:,} messages", ("train", path), (_WORDS, path), turns=2)


def run() -> Iterator[Row]:
    os.environ["LCGUI_COUNTS"] = str(scratch() / "counts")
    yield Row("lcgui --help", *race(partial(python, "-m", "lcgui", "--help")))
    ours, theirs = scratch() / "saved.model", scratch() / "saved.joblib"
    for name, size in (("sonar.csv", "208 × 60"), ("mammography.csv", "11,183 × 6")):
        path = public_data() / "tables" / name
        yield beside(f"lcgui train, {size}", ("train", path, "--save", ours), (TRAIN, path, theirs))
        yield beside(f"lcgui predict, {size}", ("predict", ours, path), (PREDICT, path, theirs))
        sweep = ("sweep", path, "--vary", "k=1,3,5,9,15")
        yield beside(f"lcgui sweep of 5 k, {size}", sweep, (SWEEP, path))
        for model in ("logistic", "softmax", "svm", "knn", "boosted", "network"):
            yield first_train(path, size, model)
    yield word_counts()
    train, test = (full_size_pedestrians() / name for name in ("all_train_data", "test_data"))
    command = ("train", train, "--test", test)
    yield beside("lcgui train --test, 13,660 × 2,330", command, (PEDESTRIANS, train, test), turns=1)
