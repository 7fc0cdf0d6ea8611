"""Formats that are recognised but not read, each with what to do about it."""

from collections.abc import Callable
from typing import NoReturn

from lcgui.core.base.errors import LcguiError
from lcgui.core.formats import unpack
from lcgui.core.formats.declaration import Format, Request
from lcgui.core.formats.source import Source


def _refused(name: str, recognises: Callable[[Source], bool], advice: str) -> Format[NoReturn]:
    def read(source: Source, request: Request) -> NoReturn:
        raise LcguiError(f"{source.name} is {name}. {advice}")

    return Format(name, recognises, read)


ZIP = _refused(
    "a zip archive",
    lambda source: source.head.startswith(unpack.ZIP),
    "Unpack it, and open what is inside.",
)
