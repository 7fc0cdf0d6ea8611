"""Writing files so that a crash, a full disk or Ctrl+C leaves the previous file whole."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from lcgui.core.base.errors import LcguiError

_SETTLED_SECONDS = 10
"""By this age a scratch file's writer has had the time to lock it."""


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
        target = Path(os.path.realpath(path))
        _check_replaceable(target)
        remove_scraps(target.parent)
        scratch = target.parent / f".lcgui-{secrets.token_hex(6)}.part"
        with ExitStack() as afterwards:
            afterwards.callback(scratch.unlink, missing_ok=True)
            with scratch.open("xb") as file:
                _lock_until(afterwards, file)
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except OSError as error:
        raise LcguiError(f"Cannot write {path}: {error.strerror or error}.") from error


def remove_scraps(folder: Path) -> None:
    """Delete the scratch files of writers that were killed."""
    with suppress(OSError):
        for scratch in list(folder.glob(".lcgui-" + "[0-9a-f]" * 12 + ".part")):
            with suppress(OSError):
                if _abandoned(scratch):
                    scratch.unlink()


def _check_replaceable(target: Path) -> None:
    if not target.exists():
        return
    if not target.is_file():
        raise LcguiError(f"Cannot write {target}: it is a folder or a device, and no file.")
    if not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise LcguiError(f"{target.name} is read-only.")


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
