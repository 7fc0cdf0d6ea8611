"""Where compiled kernels are kept: a folder for each edition, in the user's cache.

It is only ever a help. What cannot be read counts as absent, and what cannot be written is dropped.
This file does not import numba.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.files import cache_folder, replacing

SOURCES = Path(__file__).resolve().parent
KEPT_EDITIONS, KEPT_DAYS = 4, 30
"""An edition goes once it has lain unused for so long, and so many others were used since."""
CLAIM_SECONDS = 5
"""How long to wait for a kernel that another process is compiling. It may have been suspended."""
_PREFIX, _DIGITS = "lcgui-", 12


def edition() -> str:
    """A hash of all the kernels' source, wherever and whenever it was installed.

    A compiled kernel holds the functions and constants of other files, so any change outdates it.
    """
    files = {file.relative_to(SOURCES).as_posix(): file for file in SOURCES.rglob("*.py")}
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(_seal(name, files[name].read_bytes()))
    return digest.hexdigest()[:_DIGITS]


def _root() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder())


def _seal(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + b"\0" + content).digest()


class Cache:
    """This edition's entries. Each is one file with a checksum, so reading needs no lock."""

    def __init__(self) -> None:
        self._edition = edition()
        self.folder = _root().absolute() / (_PREFIX + self._edition)
        with suppress(OSError):
            os.utime(self.folder)

    def read(self, name: str) -> bytes | None:
        try:
            stored = self._file(name).read_bytes()
        except OSError:
            return None
        seal, content = stored[:32], stored[32:]
        return content if seal == _seal(name, content) else None

    def write(self, name: str, content: bytes) -> None:
        with suppress(OSError, LcguiError):
            if edition() == self._edition:  # an upgrade under a running program mixes two
                self._make_folder()
                with replacing(self._file(name)) as file:
                    file.write(_seal(name, content) + content)

    @contextmanager
    def claim(self, name: str, patience: float = CLAIM_SECONDS) -> Iterator[bool]:
        """Keep other processes from making a missing entry too. False if one is still at it."""
        file, ours = self._file(name), True
        with ExitStack() as held:
            if not file.exists():
                from filelock import FileLock, Timeout

                try:
                    self._make_folder()
                    lock = FileLock(file.with_suffix(".lock"))
                    held.enter_context(lock.acquire(patience, poll_interval=0.01))
                except (OSError, NotImplementedError) as error:  # such as on a disk with no locks
                    ours = not isinstance(error, Timeout)
            yield ours

    def is_writable(self) -> bool:
        try:
            self._make_folder()
        except OSError:
            return False
        return os.access(self.folder, os.W_OK)

    def _file(self, name: str) -> Path:
        """Short whatever the name, since Windows allows a whole path 260 characters."""
        return self.folder / f"{_seal(name, b'').hex()[:20]}.bin"

    def _make_folder(self) -> None:
        """A new edition clears out the old ones."""
        if self.folder.is_dir():
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        editions = self.folder.parent.glob(_PREFIX + "[0-9a-f]" * _DIGITS)
        uses = sorted((folder.stat().st_mtime, folder) for folder in editions)
        for used, folder in uses[:-KEPT_EDITIONS]:
            if time.time() - used > KEPT_DAYS * 86400:
                shutil.rmtree(folder, ignore_errors=True)
