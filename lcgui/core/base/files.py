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

_LOCKED_BY_SECONDS = 10
"""The age by which a temporary file's writer has had time to lock it."""
_SCAN_SECONDS = (0.02, 0.1, 0.4)
"""How long to wait, on each retry, for a virus scanner or an indexer to close a file."""


class FileStamp(NamedTuple):
    """A file's size and time of modification, which change when it is written."""

    size: int
    modified: int


def file_stamp(path: Path) -> FileStamp | None:
    """Return a file's size and time of modification, or None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return FileStamp(status.st_size, status.st_mtime_ns)


def identity(path: Path) -> Hashable:
    """Return a value that is equal for all paths of one file.

    Paths cannot be compared directly: on macOS even resolved ones may differ in letter case.
    """
    with suppress(OSError):
        if (status := path.stat()).st_ino:  # some network and cloud drives number no files
            return status.st_dev, status.st_ino
    return Path(os.path.realpath(path))


def same(one: Path, other: Path) -> bool:
    return identity(one) == identity(other)


def resolved(path: Path) -> Path:
    """Resolve a path as `Path.resolve` does, but keep the letter of a mapped Windows drive."""
    real, drive = path.resolve(), path.absolute().drive
    if drive.endswith(":") and not real.drive.endswith(":"):
        top = type(path)(drive + "/")
        with suppress(ValueError):  # a link that leads off the drive
            return top / real.relative_to(top.resolve())
    return real


def cache_folder() -> Path:
    """Return the folder for whatever lcgui can download or compute again."""
    import platformdirs

    try:
        return platformdirs.user_cache_path("lcgui", appauthor=False)
    except RuntimeError:  # a user with no home, as in some containers
        return Path(os.devnull)


def state_folder() -> Path:
    """Return the folder for the log, the recovery copies and the counts of final tests."""
    import platformdirs

    try:
        return platformdirs.user_state_path("lcgui", appauthor=False)
    except RuntimeError:
        return Path(os.devnull)


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` only if the block ends normally."""
    try:
        check_replaceable(Path(path))
        target = Path(os.path.realpath(path))
        remove_abandoned_temporaries(target.parent)
        temporary = target.parent / f".lcgui-{secrets.token_hex(6)}.part"
        with ExitStack() as cleanup:
            cleanup.callback(temporary.unlink, missing_ok=True)
            with temporary.open("xb") as file:
                _lock_until(cleanup, file)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _put_in_place(temporary, target)
    except OSError as error:
        raise LcguiError(f"Cannot write {path}: {error.strerror or error}.") from error


def remove_abandoned_temporaries(folder: Path) -> None:
    """Delete the temporary files left by writers that were killed."""
    with suppress(OSError):
        for temporary in list(folder.glob(".lcgui-" + "[0-9a-f]" * 12 + ".part")):
            with suppress(OSError):
                if _is_abandoned(temporary):
                    temporary.unlink()


def check_replaceable(target: Path) -> None:
    if platforms.WINDOWS and os.path.abspath(target).startswith("\\\\.\\"):  # noqa: PTH100
        raise LcguiError(f"Cannot write {target}: Windows reserves that name for a device.")
    if not target.exists():
        return
    if not target.is_file():
        raise LcguiError(f"Cannot write {target}: it is a folder or a device, not a file.")
    if not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise LcguiError(f"{target.name} is read-only.")


def _put_in_place(temporary: Path, target: Path) -> None:
    """Rename the temporary file to the target.

    Windows cannot replace an open file, so there it retries. It does not copy the file mode there,
    since Windows cannot delete a read-only file.
    """
    if not platforms.WINDOWS:
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
        return
    for seconds in (0, *_SCAN_SECONDS):
        time.sleep(seconds)
        check_replaceable(target)
        with suppress(PermissionError):
            temporary.replace(target)
            return
    raise LcguiError(
        f"Cannot write {target}: it is open in another program, or you may not replace it."
    )


def _lock_until(end: ExitStack, file: BinaryIO) -> None:
    """Lock a file until `end` closes.

    Windows needs no lock, since an open file cannot be deleted there.
    """
    if sys.platform != "win32":
        import fcntl

        duplicate = os.dup(file.fileno())  # outlasts `file`, which is closed before it is renamed
        end.callback(os.close, duplicate)
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(duplicate, fcntl.LOCK_EX)


def _is_abandoned(temporary: Path) -> bool:
    """Whether a temporary file's writer has gone. Raises `OSError` if the file is in use."""
    status = temporary.stat()
    is_old = time.time() - status.st_mtime > _LOCKED_BY_SECONDS
    if sys.platform == "win32" or not temporary.is_file():
        return is_old
    import fcntl

    with temporary.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    return is_old or status.st_size > 0
