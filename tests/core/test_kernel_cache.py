import errno
import gc
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import make_dataclass
from functools import partial
from pathlib import Path, PureWindowsPath

import numpy as np
import platformdirs
import pytest
from numba.core import event

from lcgui.core import precompile
from lcgui.core.base import clock
from lcgui.core.base.tasks import Progress, finish
from lcgui.core.kernels import cache
from lcgui.core.kernels.cache import KernelCache
from lcgui.core.kernels.vector import compiling
from lcgui.core.learning.curves import timed

DAMAGES = {
    "empty": lambda _: b"",
    "cut short": lambda old: old[:-9],
    "overwritten": lambda old: old[:999] + bytes(99) + old[1098:],
}


@pytest.fixture
def root(tmp_path, monkeypatch):
    """The user's cache folder, which does not exist yet."""
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    for name in ("_CACHE", "_CACHING"):  # `restart` sets them, and this puts them back
        monkeypatch.setattr(compiling, name, None)
    monkeypatch.setattr(precompile, "lower_priority", lambda: None)
    return tmp_path / "cache"


@pytest.fixture
def sources(tmp_path, monkeypatch):
    """A copy of the kernels' source, which the hash is now taken from."""
    copy = shutil.copytree(cache.SOURCES, tmp_path / "sources", copy_function=shutil.copy)
    monkeypatch.setattr(cache, "SOURCES", copy)
    return copy


def item(values, index):
    return values[index]


def twice(values, index):
    return 2 * CALLEE(values, index)  # noqa: F821


def restart():
    """Return a kernel as a new program would have it."""
    compiling._CACHE = KernelCache()
    compiling._CACHING = compiling._CACHE.prepare()
    return compiling.kernel()(item)


def compiles(dtype=float, kernel=None):
    """Say whether a new program has to compile a kernel. Either way, it must work."""
    kernel = kernel or restart()
    assert kernel(np.arange(5, dtype=dtype), 3) == 3
    return not kernel.dispatcher.stats.cache_hits


def test_each_form_of_a_kernel_is_compiled_once(root):
    assert [compiles(dtype) for dtype in (float, int, float, int)] == [True, True, False, False]
    assert len(list(root.rglob("*.nbc"))) == 2 and gc.isenabled()


def test_the_users_folder_for_numba_is_the_parent(root, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "mine"))
    compiles()
    assert [folder.name for folder in (tmp_path / "mine").iterdir()] == [
        f"lcgui-{cache.kernels_hash()}"
    ]
    assert not root.exists()


@pytest.mark.parametrize("pattern", ["*.nbc", "*.nbi", "checksum"])
@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_file_is_replaced(root, damage, pattern):
    compiles()
    (file,) = root.rglob(pattern)
    file.write_bytes(DAMAGES[damage](file.read_bytes()))
    assert [compiles(), compiles()] == [True, False]


@pytest.mark.parametrize("damage", ["empty", "cut short"])
def test_a_file_may_be_damaged_while_the_program_runs(root, damage):
    compiles()
    kernel, (file,) = restart(), root.rglob("*.nbc")
    file.write_bytes(DAMAGES[damage](file.read_bytes()))
    assert [compiles(kernel=kernel), compiles()] == [True, False]


def test_saving_another_kernel_does_not_hide_damage(root):
    compiles()
    kernel, (file,) = restart(), root.rglob("*.nbc")
    file.write_bytes(DAMAGES["overwritten"](file.read_bytes()))
    assert [compiles(int, kernel), compiles(int), compiles()] == [True, False, True]


def test_a_compile_is_not_timed_as_training(root, monkeypatch):
    time = [0.0]
    monkeypatch.setattr(clock, "perf_counter", lambda: time[0])

    class SlowCompiler(event.Listener):
        def on_start(self, _):
            time[0] += 30

        on_end = on_start

    def training():
        time[0] += 1
        yield Progress(0, 0)
        with event.install_listener("numba:compile", SlowCompiler()):
            assert compiles()
        time[0] += 2
        return make_dataclass("Run", ["seconds"])(None)

    assert finish(timed(training())).seconds == pytest.approx(3)
    assert time == [63]


def full_disk(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_stops_neither_a_kernel_nor_one_that_it_calls(root, monkeypatch):
    monkeypatch.setitem(globals(), "CALLEE", restart())
    monkeypatch.setattr(os, "replace", full_disk)
    assert compiling.kernel()(twice)(np.arange(5), 3) == 6
    assert [compiles(), compiles()] == [True, True]
    assert not list(root.glob("*/*/*"))


def test_numba_falls_back_on_no_folder_of_its_own(root):
    """There a kernel would outlive a change to the files that it calls."""
    restart()
    shutil.rmtree(root)
    root.write_text("in the way")
    assert compiling.kernel()(item).dispatcher.stats.cache_path is None


def test_kernels_run_with_no_folder_to_write_in(root):
    root.write_text("in the way")
    assert [compiles(), compiles(), precompile.is_due()] == [True, True, False]


def test_kernels_run_for_a_user_with_no_home(root, monkeypatch):
    def homeless(*_, **__):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr(platformdirs, "user_cache_path", homeless)
    assert [compiles(), compiles(), precompile.is_due()] == [True, True, False]


def test_the_folder_may_be_deleted_at_any_time(root):
    kernel = restart()
    shutil.rmtree(root)
    assert [compiles(kernel=kernel), compiles()] == [True, False]


def test_compiling_ahead_is_due_again_after_damage(root, monkeypatch):
    monkeypatch.setattr(precompile, "_steps", lambda: {"step": compiles})
    assert precompile.is_due()
    precompile.main()
    assert not precompile.is_due()
    next(root.rglob("*.nbc")).unlink()
    assert precompile.is_due()


def test_a_step_that_another_has_begun_is_left_to_it(root, monkeypatch):
    done = []
    steps = {name: partial(done.append, name) for name in "abc"}
    monkeypatch.setattr(precompile, "_steps", lambda: steps)
    with KernelCache().lock("b", 0):
        precompile.main()
    assert done == ["a", "c"] and precompile.is_due()
    precompile.main()
    assert done == ["a", "c", "b"] and not precompile.is_due()


def test_one_process_saves_at_a_time(root, monkeypatch):
    replace, free = os.replace, []

    def watched_replace(*names):
        with KernelCache().lock("saving", 0) as is_free:
            free.append(is_free)
        replace(*names)

    monkeypatch.setattr(os, "replace", watched_replace)
    assert compiles() and free == [False, False]
    with KernelCache().lock("saving", 0) as is_free:
        assert is_free


def test_compiling_ahead_reaches_every_kernel():
    program = """
from lcgui.core import precompile
from lcgui.core.kernels.vector import compiling
for run in precompile._steps().values():
    run()
for dispatcher in compiling._DISPATCHERS:
    if dispatcher.signatures:
        print(f"{dispatcher.__module__}:{dispatcher.__name__}")
"""
    reached = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    declared = {
        ".".join(("lcgui.core.kernels", *file.relative_to(cache.SOURCES).with_suffix("").parts))
        + f":{name}"
        for file in cache.SOURCES.rglob("*.py")
        for name in re.findall(r"^@kernel.*\ndef (\w+)", file.read_text("utf-8"), re.MULTILINE)
    }
    linear = "objective:_gather", "objective:multiply", "updates:move", "gradient_descent:shuffle"
    within_others = {f"lcgui.core.kernels.linear.{name}" for name in linear}
    assert declared - set(reached) <= within_others < declared
    assert "lcgui.core.kernels.linear.losses:_measure" in reached


def test_bounds_checks_are_not_lost_to_the_cache(root, monkeypatch):
    monkeypatch.delenv("NUMBA_BOUNDSCHECK", raising=False)
    unchecked = KernelCache().folder
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "1")
    assert KernelCache().folder != unchecked


def test_paths_are_short_enough_for_windows(root):
    compiles()
    (file,) = root.rglob("*.nbc")
    usual = PureWindowsPath("C:/Users", "n" * 64, "AppData/Local/lcgui/Cache")
    longest = "gradient_descent.stochastic_descent-100.py311.10.nbc.tmp." + "0" * 16
    assert len(str(usual / file.parent.relative_to(root) / longest)) < 260


def test_a_change_to_any_file_outdates_the_kernels(root, sources):
    file = sources / "vector" / "rows.py"
    before = file.read_bytes()
    assert compiles()
    file.write_bytes(before + b"# an upgrade\n")
    assert compiles()
    file.write_bytes(before)
    assert not compiles()


def test_a_bundle_keeps_its_folder_when_it_moves(root, sources, monkeypatch):
    def moves():
        before = KernelCache().folder
        monkeypatch.setattr(cache, "SOURCES", cache.SOURCES.rename(f"{cache.SOURCES} again"))
        return KernelCache().folder != before

    assert moves()
    monkeypatch.setattr(cache, "BUNDLED", True)
    assert not moves()


def test_an_upgrade_under_a_running_program_leaves_nothing_mixed(root, sources):
    file, kernel = sources / "vector" / "rows.py", restart()
    before = file.read_bytes()
    file.write_bytes(before + b"# an upgrade\n")
    assert compiles(kernel=kernel)
    file.write_bytes(before)
    assert compiles()


def test_only_folders_long_out_of_use_are_deleted(root, sources):
    def install(number, days_ago):
        (sources / "version.py").write_text(str(number))
        installed = KernelCache()
        assert installed.prepare()
        os.utime(installed.folder, (time.time() - days_ago * 86400,) * 2)
        return installed.folder

    strangers = root / "lcgui-notes", root / "kernels_0123456789ab"
    for folder in strangers:
        folder.mkdir(parents=True)
        os.utime(folder, (0, 0))
    old = [install(number, 400 - number) for number in range(4)]
    assert all(folder.exists() for folder in old)
    (sources / "version.py").write_text("0")
    KernelCache().prepare()  # which counts as a use
    recent = [install(number, 1) for number in range(4, 12)]
    assert set(root.iterdir()) == {*strangers, old[0], *recent}


def test_nothing_is_written_in_the_install_and_the_users_own_cache_stays_theirs(tmp_path):
    program = """
import numba, numpy
from lcgui.core.kernels.nearest.heap import sort_heaps
sort_heaps(numpy.zeros((1, 1)), numpy.zeros((1, 1), int))
numba.njit(cache=True)(lambda: 1)()
print(len(sort_heaps.dispatcher.stats.cache_hits))
"""
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    package, place = Path(sys.modules["lcgui"].__file__).parent, tmp_path / "install"
    shutil.copytree(package, place / "lcgui", ignore=shutil.ignore_patterns("__pycache__"))
    (place / "mine.py").write_text(program)
    for hits in (0, 1):
        command = [sys.executable, "-B", place / "mine.py"]
        assert int(subprocess.check_output(command, env=environment)) == hits
    assert [file.parent for file in place.rglob("*.nbi")] == [place / "__pycache__"]
    assert not list((place / "lcgui").rglob("__pycache__"))
