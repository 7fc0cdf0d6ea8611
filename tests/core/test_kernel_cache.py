import errno
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import make_dataclass
from functools import partial
from pathlib import Path, PureWindowsPath

import numba
import numpy as np
import platformdirs
import pytest

from lcgui.core import precompile
from lcgui.core.base import clock
from lcgui.core.base.tasks import Progress, finish
from lcgui.core.kernels import cache
from lcgui.core.kernels.cache import Cache
from lcgui.core.kernels.vector import compiling
from lcgui.core.learning.curves import timed


@pytest.fixture
def root(tmp_path, monkeypatch):
    """The user's cache folder, which does not exist yet."""
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(compiling, "_CACHE", Cache())
    return tmp_path / "cache"


@pytest.fixture
def sources(tmp_path, monkeypatch):
    """A copy of the kernels' source, which the edition is now taken from."""
    copy = shutil.copytree(cache.SOURCES, tmp_path / "sources", copy_function=shutil.copy)
    monkeypatch.setattr(cache, "SOURCES", copy)
    return copy


def item(values, index):
    return values[index]


def compiles(dtype=float):
    """Whether a new program would have to compile a kernel. Either way, it must work."""
    kernel = compiling.kernel()(item)
    assert kernel(np.arange(5, dtype=dtype), 3) == 3
    return not kernel.stats.cache_hits


def test_each_form_of_a_kernel_is_compiled_once(root):
    assert [compiles(dtype) for dtype in (float, int, float, int)] == [True, True, False, False]
    assert len(list(root.glob("*/*.bin"))) == 2


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda old: old[:-9], lambda old: old[:999] + bytes(99) + old[1098:]],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_file_is_replaced(root, damage):
    compiles()
    (file,) = root.glob("*/*.bin")
    file.write_bytes(damage(file.read_bytes()))
    assert [compiles(), compiles()] == [True, False]


def test_a_compile_is_not_timed_as_training(root, monkeypatch):
    time, write = [0.0], compiling._CACHE.write
    monkeypatch.setattr(clock, "perf_counter", lambda: time[0])

    def slow_write(*entry):
        time[0] += 60
        write(*entry)

    def training():
        time[0] += 1
        yield Progress(0, 0)
        assert compiles()
        time[0] += 2
        return make_dataclass("Run", ["seconds"])(None)

    monkeypatch.setattr(compiling._CACHE, "write", slow_write)
    assert finish(timed(training())).seconds == pytest.approx(3)
    assert time == [63]


def test_a_full_disk_stops_nothing(root, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert [compiles(), compiles()] == [True, True]
    assert all(file.suffix == ".lock" for file in root.glob("*/*"))


def test_kernels_run_with_no_folder_to_write_in(root):
    root.write_text("in the way")
    assert [compiles(), compiles()] == [True, True]
    assert not precompile.is_due()


def test_kernels_run_for_a_user_with_no_home(root, monkeypatch):
    def homeless(*_, **__):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr(platformdirs, "user_cache_path", homeless)
    monkeypatch.setattr(compiling, "_CACHE", Cache())
    assert [compiles(), compiles(), precompile.is_due()] == [True, True, False]


def test_the_folder_may_be_deleted_at_any_time(root, monkeypatch):
    monkeypatch.setattr(precompile, "_parts", lambda: {"part": compiles})
    monkeypatch.setattr(precompile, "lower_priority", lambda: None)
    assert precompile.is_due()
    precompile.main()
    assert not precompile.is_due()
    shutil.rmtree(root)
    assert [compiles(), compiles(), precompile.is_due()] == [True, False, True]


def test_a_part_that_another_has_begun_is_left_to_it(root, monkeypatch):
    played = []
    parts = {name: partial(played.append, name) for name in "abc"}
    monkeypatch.setattr(precompile, "_parts", lambda: parts)
    monkeypatch.setattr(precompile, "lower_priority", lambda: None)
    with Cache().claim("b"):
        precompile.main()
    assert played == ["a", "c"] and precompile.is_due()
    precompile.main()
    assert played == ["a", "c", "b"] and not precompile.is_due()


def test_a_kernel_is_claimed_until_it_is_kept(root, monkeypatch):
    write, free = compiling._CACHE.write, []

    def watched_write(name, content):
        with Cache().claim(name, patience=0) as ours:
            free.append(ours)
        write(name, content)

    monkeypatch.setattr(compiling._CACHE, "write", watched_write)
    assert compiles() and free == [False]


def test_the_rehearsal_reaches_every_kernel():
    program = """
import sys
from lcgui.core import precompile
for play in precompile._parts().values():
    play()
for name, module in list(sys.modules.items()):
    for kernel in vars(module).values() if name.startswith("lcgui.core.kernels") else ():
        if hasattr(kernel, "overloads") and kernel.overloads:
            print(f"{kernel.__module__}:{kernel.__name__}")
"""
    reached = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    declared = {
        ".".join(("lcgui.core.kernels", *file.relative_to(cache.SOURCES).with_suffix("").parts))
        + f":{name}"
        for file in cache.SOURCES.rglob("*.py")
        for name in re.findall(r"^@kernel.*\ndef (\w+)", file.read_text("utf-8"), re.MULTILINE)
    }
    linear = "objective:gather", "losses:measure", "updates:move", "gradient_descent:shuffle"
    within_others = {f"lcgui.core.kernels.linear.{name}" for name in linear}
    assert declared - set(reached) <= within_others < declared


def test_bounds_checks_are_not_lost_to_the_cache(root, monkeypatch):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 0)
    compiles()
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    with pytest.raises(IndexError):
        compiling.kernel()(item)(np.arange(9.0)[:5], 6)


def test_paths_are_short_enough_for_windows(root):
    compiles()
    (file,) = root.glob("*/*.bin")
    usual = PureWindowsPath("C:/Users", "n" * 104, "AppData/Local/lcgui/Cache")
    assert len(str(usual / file.relative_to(root))) < 200


def test_the_edition_follows_the_content_alone(root, sources):
    before = compiling._CACHE
    assert Cache().folder == before.folder
    before.write("kernel", b"old")
    with (sources / "vector" / "compiling.py").open("a") as file:
        file.write("# an upgrade\n")
    assert Cache().read("kernel") is None
    before.write("kernel", b"mixed")
    assert before.read("kernel") == b"old"


def test_only_editions_long_out_of_use_are_cleared(root, sources):
    def install(number, days_ago):
        (sources / "version.py").write_text(str(number))
        edition = Cache()
        edition.write("kernel", b"code")
        os.utime(edition.folder, (time.time() - days_ago * 86400,) * 2)
        return edition.folder

    strangers = root / "lcgui-notes", root / "kernels_0123456789ab"
    for folder in strangers:
        folder.mkdir(parents=True)
        os.utime(folder, (0, 0))
    old = [install(number, 400 - number) for number in range(4)]
    assert all(folder.exists() for folder in old)
    (sources / "version.py").write_text("0")
    assert Cache().read("kernel") == b"code"  # which counts as a use
    recent = [install(number, 1) for number in range(4, 12)]
    assert set(root.iterdir()) == {*strangers, old[0], *recent}


def test_another_install_shares_kernels_and_the_users_own_stay_theirs(tmp_path):
    program = """
import numba, numpy
from lcgui.core.kernels.nearest.heap import settle
settle(numpy.zeros((1, 1)), numpy.zeros((1, 1), int))
numba.njit(cache=True)(lambda: 1)()
print(len(settle.stats.cache_hits))
"""
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    for hits, place in enumerate((tmp_path / "one", tmp_path / "two")):
        package = Path(sys.modules["lcgui"].__file__).parent
        shutil.copytree(package, place / "lcgui", ignore=shutil.ignore_patterns("__pycache__"))
        (place / "mine.py").write_text(program)
        output = subprocess.check_output([sys.executable, place / "mine.py"], env=environment)
        assert int(output) == hits or (sys.platform == "win32" and int(output))
        assert [file.parent for file in place.rglob("*.nbi")] == [place / "__pycache__"]
