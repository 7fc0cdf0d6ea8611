"""Files and words on Windows and macOS. What this system cannot show is acted by stand-ins."""

import os
import stat
import sys
from pathlib import Path, PureWindowsPath

import psutil
import pytest

from lcgui.core.base import files, platforms
from lcgui.core.base.errors import LcguiError
from lcgui.core.comparing.test_sets import content_hash
from lcgui.core.project.links import Links, saved_path

windows_only = pytest.mark.skipif(sys.platform != "win32", reason="only Windows behaves so")


class Mapped(PureWindowsPath):
    """A path on a computer whose drive H: is a folder on a server."""

    def absolute(self):
        return self

    def resolve(self):
        return Mapped("//server/homes/ann", *self.parts[1:]) if self.drive == "H:" else self


@pytest.mark.parametrize("path", ["H:/data/t.csv", "C:/data/t.csv", "//server/homes/t.csv"])
def test_a_path_keeps_the_drive_that_it_was_given(path):
    assert files.resolved(Mapped(path)) == Mapped(path)


def test_data_on_a_mapped_drive_is_saved_by_its_letter(tmp_path):
    saved = saved_path(Mapped("H:/data/t.csv"), Mapped("C:/work"))
    assert saved == "H:/data/t.csv"
    assert Links(tmp_path / "p.lcgui", {}).place(saved).parts[-2:] == ("data", "t.csv")


@pytest.mark.parametrize("saved", ["//server/a/t.csv", r"\\server\a\t.csv", r"/\server\a\t.csv"])
def test_a_network_path_that_a_project_names_is_not_followed(tmp_path, saved):
    assert Links(tmp_path / "p.lcgui", {}).place(saved) is None


def write(path, meanwhile=lambda: None):
    with files.replacing(path) as file:
        file.write(b"new")
        meanwhile()


@pytest.fixture
def target(tmp_path, monkeypatch):
    monkeypatch.setattr(platforms, "WINDOWS", True)
    monkeypatch.setattr(files, "_SCAN_SECONDS", (0, 0))
    (tmp_path / "t.csv").write_bytes(b"old")
    return tmp_path / "t.csv"


def left(target):
    return {path.name: path.read_bytes() for path in target.parent.iterdir()}


@pytest.mark.parametrize("late", [False, True])
def test_a_read_only_target_leaves_no_scratch_file(target, late):
    if not late:
        target.chmod(stat.S_IREAD)
    with pytest.raises(LcguiError, match=r"t\.csv is read-only"):
        write(target, lambda: target.chmod(stat.S_IREAD))
    assert left(target) == {"t.csv": b"old"}


def test_a_scanner_is_waited_for(target, monkeypatch):
    refusals, replace = [PermissionError()] * 2, Path.replace

    def scanned(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(Path, "replace", scanned)
    write(target)
    assert left(target) == {"t.csv": b"new"}


@windows_only
def test_a_target_that_is_open_elsewhere_is_named_as_such(target):
    with target.open("rb"), pytest.raises(LcguiError, match="open in another program"):
        write(target)
    assert left(target) == {"t.csv": b"old"}


@windows_only
@pytest.mark.parametrize(("name", "cause"), [("nul", "device"), ("con", "device"), ("a?.csv", "")])
def test_a_name_that_windows_forbids_is_refused(target, name, cause):
    with pytest.raises(LcguiError, match=f"Cannot write.*{cause}"):
        write(target.with_name(name))
    assert left(target) == {"t.csv": b"old"}


def test_files_are_told_apart_on_a_drive_that_does_not_number_them(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "stat", lambda _: os.stat_result((0,) * 10))
    same = files.same(tmp_path / "a", tmp_path / "b" / ".." / "a")
    other = files.same(tmp_path / "a", tmp_path / "b")
    monkeypatch.undo()
    assert (same, other) == (True, False)


def test_a_folder_has_one_hash_on_every_system(tmp_path):
    for name in ("a.png", "B.png"):
        (tmp_path / name).write_bytes(b"1")
    (tmp_path / "listing").write_bytes(b"B.png 1\na.png 1")
    expected = content_hash((tmp_path / "listing").rename(tmp_path / ".listing"))
    (tmp_path / "Thumbs.db").write_bytes(b"left by Explorer")
    assert content_hash(tmp_path) == expected


def test_a_mac_says_cmd_for_keys_only(monkeypatch):
    monkeypatch.setattr(platforms, "MAC", True)
    text = "Ctrl+S, Ctrl+Shift+Z or Ctrl+click, on the classes Ctrl, Ctrl+ and Ctrl+Drug"
    assert platforms.key_names(text) == text.replace("Ctrl", "Cmd", 3)
    monkeypatch.setattr(platforms, "MAC", False)
    assert platforms.key_names(text) == text


@pytest.mark.parametrize(
    ("windows", "line"),
    [(False, "train 'my data.csv' 'R&D' k=1,3"), (True, 'train "my data.csv" "R&D" k=1,3')],
)
def test_commands_are_quoted_for_the_systems_shell(monkeypatch, windows, line):
    monkeypatch.setattr(platforms, "WINDOWS", windows)
    assert platforms.command_line(["train", "my data.csv", "R&D", "k=1,3"]) == line


@windows_only
def test_a_process_can_give_way():
    process = psutil.Process()
    usual = process.nice()
    platforms.lower_priority()
    lowered = process.nice()
    process.nice(usual)
    assert lowered == psutil.BELOW_NORMAL_PRIORITY_CLASS
