"""The parts of the download that need no build. `make check-bundle` tests a built one."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from lcgui.core.base import processes
from scripts.bundle import licences

LAUNCHER = Path(licences.__file__).with_name("launcher.py")


@pytest.mark.skipif(sys.platform != "linux", reason="the library path is Linux's")
def test_the_launcher_runs_a_child_and_gives_it_the_systems_libraries(tmp_path, monkeypatch):
    program = tmp_path / "lcgui"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{LAUNCHER}" "$@"\n')
    program.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(program))
    monkeypatch.setattr(processes, "BUNDLED", True)
    # As PyInstaller sets them.
    monkeypatch.setenv("QT_PLUGIN_PATH", "/bundle/plugins")
    monkeypatch.setenv(
        "LD_LIBRARY_PATH_ORIG", original := os.environ.get("LD_LIBRARY_PATH", "/own")
    )
    monkeypatch.setenv("LD_LIBRARY_PATH", f"/bundle:{original}")
    code = "import os, sys; print(sys.argv, *map(os.getenv, ['LD_LIBRARY_PATH', 'QT_PLUGIN_PATH']))"
    child = processes.start(code, "two words", 3, stdout=subprocess.PIPE)
    assert child.communicate()[0].decode() == f"['-c', 'two words', '3'] {original} None\n"


def test_a_bundle_has_the_licences_of_what_it_holds_and_no_others(tmp_path):
    licences.write(tmp_path / "licences", [Path(numba.__file__)])
    (folder,) = filter(Path.is_dir, (tmp_path / "licences").iterdir())
    assert folder.name == f"numba-{numba.__version__}"
    assert any(b"Redistribution and use" in file.read_bytes() for file in folder.rglob("LICENSE"))


def test_a_file_of_unknown_origin_stops_the_build(tmp_path):
    with pytest.raises(SystemExit, match=r"stray\.dll"):
        licences.write(tmp_path / "licences", [tmp_path / "stray.dll"])
