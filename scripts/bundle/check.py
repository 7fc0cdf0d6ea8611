"""Checks a bundle as a student meets it. Run it with `make check-bundle ZIP=dist/NAME.zip`.

The archive is unpacked into a read-only folder with a space in its name. It runs with no Python on
the path and an empty home, as `nobody` if this is root. A Windows bundle gets a new Wine system.
Its answers must be those of this checkout. Screenshots are left in build/.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np
import pandas as pd
from PIL import ImageGrab
from scipy.io import savemat
from sklearn.datasets import load_wine

CHECKOUT = Path(__file__).resolve().parents[2]
PATIENCE = 900
"""Seconds for any one step. Compiling under Wine is slow."""
TABLES = "wine.csv", "wine.xlsx", "wine.parquet", "wine.h5", "wine.mat", "cyrillic.csv"
MODELS = "softmax", "knn", "network", "tree", "forest", "gradient_boosting", "rbf_svm"
FORMULA = r"""
from lcgui.core.project.captions import as_html
print(as_html(r'$\sum_i e^{s_i}$', 12, 'black', lambda formula: formula.svg))
"""
CHILD_CALL = """
from lcgui.core.base import child_calls
print(sum(filter(None, child_calls.items(range, 10))))
"""
COMPILED = "from lcgui.core import precompile; print(not precompile.is_due())"

OFF_SCREEN = {"WINEQT_QPA_PLATFORM": "offscreen", "WINEQT_QPA_FONTDIR": "C:/windows/Fonts"}
"""Under Wine 8, a child process can draw only off screen. Wine drops the prefix of these names."""


class Bundle:
    def __init__(self, archive: Path, place: Path) -> None:
        self.name, self.place, self.home = archive.stem, place, place / "home"
        self.windows = "windows" in self.name
        self.user = "nobody" if os.geteuid() == 0 else None
        self.folder = place / "USB stick"
        subprocess.run(["unzip", "-q", archive, "-d", place], check=True)
        (place / self.name).rename(self.folder)
        assert not any(file.is_symlink() for file in self.folder.rglob("*")), "FAT has no links"
        subprocess.run(["chmod", "-R", "a-w", self.folder], check=True)
        (self.lesson,) = self.folder.glob("_internal/lcgui/resources/lessons/08*")
        place.chmod(0o755)
        self.home.mkdir()
        self.home.chmod(0o777)
        self.environment = {"HOME": self.home, "DISPLAY": os.environ["DISPLAY"], "LANG": "C.UTF-8"}
        self.environment["PATH"] = "/usr/bin:/bin" if self.windows else "/nowhere"
        shutil.copy(CHECKOUT / "scripts/wine.sh", place)

    def start(self, program: str, *words: object, **variables: str) -> subprocess.Popen[str]:
        command = [self.folder / program]
        if self.windows:  # Wine does not pass its own PATH on
            script = 'source "$0"; prepare_wine >/dev/null 2>&1; exec wine "$@"'
            command = ["bash", "-c", script, self.place / "wine.sh", f"{command[0]}.exe"]
        return subprocess.Popen(
            [*command, *map(str, words)],
            cwd=self.home,
            env=self.environment | variables,
            user=self.user,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, *words: object) -> str:
        return finish(self.start("lcgui", *words, **OFF_SCREEN))

    @contextmanager
    def window(self, file: Path, title: str) -> Iterator[str]:
        """Open a file in the window, and quit afterwards. Yields the window's id."""
        process = self.start("lcgui-window" if self.windows else "lcgui", file)
        try:
            yield (window := find_window(title))
            press(window, "ctrl+q")
            finish(process)
        finally:
            process.kill()
        for log in self.home.rglob("errors.log"):
            raise AssertionError(log.read_text("utf-8"))

    def photograph(self, what: str) -> None:
        time.sleep(5)
        ImageGrab.grab().save(CHECKOUT / "build" / f"{self.name}-{what}.png")

    def kernels(self) -> dict[Path, int]:
        return {file: file.stat().st_mtime_ns for file in self.home.rglob("*.nb[ic]")}


def finish(process: subprocess.Popen[str]) -> str:
    output, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0 and "Traceback" not in errors, (process.args, errors)
    return output


def find_window(title: str) -> str:
    search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", title]
    return subprocess.check_output(search, text=True, timeout=120).split()[0]


def press(window: str, key: str) -> None:
    subprocess.run(
        ["xdotool", "windowfocus", "--sync", window, "sleep", "1", "key", key], check=True
    )


@contextmanager
def step(name: str) -> Iterator[None]:
    began = time.monotonic()
    yield
    print(f"{time.monotonic() - began:6.1f} s  {name}", flush=True)


def write_tables(folder: Path) -> None:
    X, y = load_wine(return_X_y=True)
    table = pd.DataFrame(X).add_prefix("x").assign(label=y)
    table.to_csv(folder / "wine.csv", index=False)
    table.to_excel(folder / "wine.xlsx", index=False)
    table.to_parquet(folder / "wine.parquet")
    with h5py.File(folder / "wine.h5", "w") as file:
        file.update(X=X, y=y)
    savemat(folder / "wine.mat", {"X": X, "y": y})
    table["label"] = np.array(["красное вино", "белое вино", "розовое вино"])[y]
    table.to_csv(folder / "cyrillic.csv", index=False, encoding="cp1251")


def same_answer(bundle: Bundle, key: str, *words: str) -> None:
    here = [sys.executable, "-m", "lcgui", *words, "--json"]
    wanted = subprocess.run(here, cwd=bundle.home, capture_output=True, check=True).stdout
    given = bundle.run(*words, "--json")
    read = partial(json.loads, object_hook=lambda block: block | {"seconds": None})
    assert read(given)[key] == read(wanted)[key], (words, given, wanted)


def check_window(bundle: Bundle) -> None:
    with bundle.window(bundle.lesson, "^Softmax.*lcgui") as window:
        with step("the window compiles ahead, in child processes"):
            deadline = time.monotonic() + PATIENCE
            while "True" not in bundle.run("-c", COMPILED):
                assert time.monotonic() < deadline
                time.sleep(5)
        press(window, "Next")
        bundle.photograph("lesson")
        press(window, "F1")
        manual = find_window("lcgui: manual")
        bundle.photograph("manual")
        press(manual, "Escape")
    with step("a table in the window"), bundle.window(bundle.home / "wine.xlsx", "^wine.*lcgui"):
        bundle.photograph("table")


def check_commands(bundle: Bundle) -> None:
    for table in TABLES:
        with step(f"info {table}"):
            same_answer(bundle, "classes", "info", table)
    for model in MODELS:
        with step(f"train {model}"):
            same_answer(bundle, "validation", "train", "wine.csv", "--model", model)
    with step("compare, and its report"):
        bundle.run("compare", "wine.csv", "-o", "report.html")
        page = (bundle.home / "report.html").read_text("utf-8")
        assert "Random forest" in page and "<table" in page
    with step("a lesson as a web page"):
        bundle.run("plot", bundle.lesson, "-o", "lesson.html")
        assert "probabilities" in (bundle.home / "lesson.html").read_text("utf-8")
    with step("grade"):
        shutil.copytree(CHECKOUT / "tests/fixtures/homework-v2", bundle.home, dirs_exist_ok=True)
        bundle.home.chmod(0o777)
        same_answer(bundle, "marks", "grade", "draft.lcgui", "hand-ins")
    with step("a formula, and a call in a child process"):
        assert "<path" in bundle.run("-c", FORMULA)
        assert int(bundle.run("-c", CHILD_CALL)) == 45


def check_moving(bundle: Bundle) -> None:
    kernels = bundle.kernels()
    bundle.folder = bundle.folder.rename(bundle.place / "another stick")
    for file in bundle.folder.rglob("*"):  # as on FAT, in another time zone
        os.utime(file, (1e9, 1e9))
    with step("at another path, nothing compiles again"):
        with bundle.window(bundle.home / "wine.csv", "^wine.*lcgui"):
            bundle.run("train", "wine.csv", "--model", "softmax")
        assert kernels and bundle.kernels() == kernels


def main(archive: Path) -> None:
    (CHECKOUT / "build").mkdir(exist_ok=True)
    with TemporaryDirectory() as place:
        bundle = Bundle(archive, Path(place))
        write_tables(bundle.home)
        print(bundle.run("--version"), end="")
        check_window(bundle)
        check_commands(bundle)
        check_moving(bundle)
    print(f"{archive} works.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
