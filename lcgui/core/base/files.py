"""Writing files so that a crash, a full disk or Ctrl+C leaves the previous file whole."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from lcgui.core.base import platforms
from lcgui.core.base.errors import LcguiError

_SETTLED_SECONDS = 10
"""By this age a scratch file's writer has had the time to lock it."""
_SCAN_SECONDS = (0.02, 0.1, 0.4)
"""The waits for a virus scanner or an indexer to let go of a file."""


class Edition(NamedTuple):
    """Tells whether a file has been written since it was last seen."""

    size: int
    modified: int


def edition(path: Path) -> Edition | None:
    """None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return Edition(status.st_size, status.st_mtime_ns)


def identity(path: Path) -> Hashable:
    """Equal for all names of a file. On macOS even a resolved path may differ in letter case."""
    with suppress(OSError):
        if (status := path.stat()).st_ino:  # some network and cloud drives number no files
            return status.st_dev, status.st_ino
    return Path(os.path.realpath(path))


def same(one: Path, other: Path) -> bool:
    return identity(one) == identity(other)


def resolved(path: Path) -> Path:
    """As `resolve`, but a mapped drive keeps its letter, and does not become a network path."""
    real, drive = path.resolve(), path.absolute().drive
    if drive.endswith(":") and not real.drive.endswith(":"):
        top = type(path)(drive + "/")
        with suppress(ValueError):  # a link that leads off the drive
            return top / real.relative_to(top.resolve())
    return real


def cache_folder() -> Path:
    """Where lcgui keeps what it can fetch or compute again."""
    import platformdirs

    try:
        return platformdirs.user_cache_path("lcgui", appauthor=False)
    except RuntimeError:  # a user with no home, as in some containers
        return Path(os.devnull)


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """Open a scratch file that takes the place of `path` only if the block ends normally."""
    try:
        check_replaceable(Path(path))
        target = Path(os.path.realpath(path))
        remove_scraps(target.parent)
        scratch = target.parent / f".lcgui-{secrets.token_hex(6)}.part"
        with ExitStack() as afterwards:
            afterwards.callback(scratch.unlink, missing_ok=True)
            with scratch.open("xb") as file:
                _lock_until(afterwards, file)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _put_in_place(scratch, target)
    except OSError as error:
        raise LcguiError(f"Cannot write {path}: {error.strerror or error}.") from error


def remove_scraps(folder: Path) -> None:
    """Delete the scratch files of writers that were killed."""
    with suppress(OSError):
        for scratch in list(folder.glob(".lcgui-" + "[0-9a-f]" * 12 + ".part")):
            with suppress(OSError):
                if _abandoned(scratch):
                    scratch.unlink()


def check_replaceable(target: Path) -> None:
    if platforms.WINDOWS and os.path.abspath(target).startswith("\\\\.\\"):  # noqa: PTH100
        raise LcguiError(f"Cannot write {target}: Windows keeps that name for a device.")
    if not target.exists():
        return
    if not target.is_file():
        raise LcguiError(f"Cannot write {target}: it is a folder or a device, and no file.")
    if not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise LcguiError(f"{target.name} is read-only.")


def _put_in_place(scratch: Path, target: Path) -> None:
    """Windows replaces no file that is open. Nor does it delete one that was made read-only."""
    if not platforms.WINDOWS:
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
        return
    for seconds in (0, *_SCAN_SECONDS):
        time.sleep(seconds)
        check_replaceable(target)
        with suppress(PermissionError):
            scratch.replace(target)
            return
    raise LcguiError(
        f"Cannot write {target}: it is open in another program, or you may not replace it."
    )


def _lock_until(end: ExitStack, file: BinaryIO) -> None:
    """Windows needs no lock: there an open file cannot be deleted."""
    if sys.platform != "win32":
        import fcntl

        twin = os.dup(file.fileno())  # outlasts `file`, which is closed before it is renamed
        end.callback(os.close, twin)
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(twin, fcntl.LOCK_EX)


def _abandoned(scratch: Path) -> bool:
    """An `OSError` means that it is in use."""
    status = scratch.stat()
    settled = time.time() - status.st_mtime > _SETTLED_SECONDS
    if sys.platform == "win32" or not scratch.is_file():
        return settled
    import fcntl

    with scratch.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    return settled or status.st_size > 0
