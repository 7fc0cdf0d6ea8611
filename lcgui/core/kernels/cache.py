"""The folder in which numba caches the compiled kernels. This file does not import numba.

numba notices a change only in a kernel's own file, and not in the files that it calls. So the
folder is named by a hash of them all. numba also runs whatever it finds there, so the folder has a
checksum, and is emptied when that does not match.
"""

import hashlib
import os
import shutil
import sys
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from lcgui.core.base.files import cache_folder
from lcgui.core.base.resources import BUNDLED

SOURCES = Path(__file__).resolve().parent
KEPT_FOLDERS, KEPT_DAYS = 4, 30
"""A folder is deleted once it is unused for so many days, and so many others were used since."""
LOCK_SECONDS = 5
"""How long to wait for another process to save a kernel. It may have been suspended."""
_PREFIX, _DIGITS = "lcgui-", 12
_LIBRARIES = "numba", "llvmlite", "numpy"
_SETTINGS = "NUMBA_BOUNDSCHECK", "NUMBA_OPT", "NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES"


def kernels_hash() -> str:
    """Hash the kernels' source, and the installation and settings that compile it."""
    settings = [os.environ.get(name) for name in _SETTINGS]
    digest = hashlib.sha256(ascii([sys.version, _installation(), settings]).encode())
    for file in sorted(SOURCES.rglob("*.py")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:_DIGITS]


def _installation() -> list[object]:
    if BUNDLED:  # its path and its file times change with the disk that it is on
        from importlib.metadata import version

        return [*map(version, _LIBRARIES)]
    # File times stand in for the libraries' versions, which are slow to look up here.
    specs = map(find_spec, _LIBRARIES)
    return [SOURCES, *(Path(spec.origin).stat().st_mtime for spec in specs if spec and spec.origin)]


class KernelCache:
    """The cache folder of the installed kernels. A fault of the disk raises no error here."""

    def __init__(self) -> None:
        parent = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder())
        self.folder = parent.absolute() / (_PREFIX + kernels_hash())
        self._checksum_file = self.folder / "checksum"

    def prepare(self) -> bool:
        """Make the folder, or empty it if it is damaged. Return whether it can be used."""
        try:
            if not self.folder.is_dir():
                self.folder.mkdir(parents=True, exist_ok=True)
                self._delete_old_folders()
            os.utime(self.folder)
            if not self._is_intact():
                with self.lock("saving", LOCK_SECONDS):
                    self._empty_if_damaged()
        except OSError:
            return False
        return self.is_writable()

    def is_writable(self) -> bool:
        """Say whether a folder can be made here, as numba needs to."""
        probe = self.folder / uuid.uuid4().hex
        try:
            probe.mkdir(parents=True)
            probe.rmdir()
        except OSError:
            return False
        return True

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Let numba save a kernel, and then renew the checksum.

        One process saves at a time, since two could give one file name to different code.
        """
        with self.lock("saving", LOCK_SECONDS):
            with suppress(OSError):
                self._empty_if_damaged()
            yield
            with suppress(OSError):
                self._checksum_file.write_bytes(self._checksum())

    @contextmanager
    def lock(self, name: str, seconds: float) -> Iterator[bool]:
        """Hold a lock among processes. Yields False if another still has it after `seconds`."""
        from filelock import FileLock, Timeout

        with ExitStack() as stack:
            try:
                lock = FileLock(self.folder / f"{name}.lock")
                stack.enter_context(lock.acquire(seconds, poll_interval=0.01))
                free = True
            except (OSError, NotImplementedError) as error:  # such as on a disk with no locks
                free = not isinstance(error, Timeout)
            yield free

    def is_done(self, step: str) -> bool:
        """Say whether the kernels of a step of `precompile` are here."""
        return (self.folder / f"{step}.done").exists()

    def mark_done(self, step: str) -> None:
        with suppress(OSError):
            (self.folder / f"{step}.done").touch()

    def _compiled_files(self) -> list[Path]:
        return sorted(self.folder.glob("*/*.nb[ic]"))

    def _checksum(self) -> bytes:
        """Sum the compiled files, and the source, which an upgrade may change while lcgui runs."""
        total = zlib.crc32(kernels_hash().encode())
        for file in self._compiled_files():
            total = zlib.crc32(file.name.encode() + file.read_bytes(), total)
        return b"%08x" % total

    def _is_intact(self) -> bool:
        try:
            return self._checksum_file.read_bytes() == self._checksum()
        except OSError:
            return False

    def _empty_if_damaged(self) -> None:
        if not self._is_intact():
            for file in [*self.folder.glob("*.done"), *self._compiled_files()]:
                file.unlink(missing_ok=True)
            self._checksum_file.write_bytes(self._checksum())

    def _delete_old_folders(self) -> None:
        with suppress(OSError):
            folders = self.folder.parent.glob(_PREFIX + "[0-9a-f]" * _DIGITS)
            uses = sorted((folder.stat().st_mtime, folder) for folder in folders)
            for used, folder in uses[:-KEPT_FOLDERS]:
                if time.time() - used > KEPT_DAYS * 86400:
                    shutil.rmtree(folder, ignore_errors=True)
