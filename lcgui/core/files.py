"""Writing files so that a crash, a full disk or Ctrl+C leaves the previous file whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from lcgui.core.errors import LcguiError


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """Open a scratch file that takes the place of `path` only if the block ends normally."""
    target = Path(path).resolve()
    scratch = target.parent / f".lcgui-{secrets.token_hex(6)}.part"
    try:
        try:
            with scratch.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise LcguiError(f"Cannot write {path}: {error.strerror or error}.") from error
