"""Lists the files in a folder or a ZIP of hand-ins, and reads whose they are from their names."""

import io
import re
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal, NamedTuple

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.words import escape_undecodable
from lcgui.core.formats import folders
from lcgui.core.project.schema import MOST_BYTES

Site = Literal["Canvas", "Moodle"]
MOST_FILES, _MOST_OWN_FILES = 20_000, 1000
_SITE_NAMES: dict[Site, re.Pattern[str]] = {
    # Ann Lee_1234_assignsubmission_file/homework.lcgui, or the same with _ for the /
    "Moodle": re.compile(r"(?:^|/)([^/]+)_(\d+)_assignsubmission_"),
    # leeann_1234_567890_homework.lcgui, perhaps with LATE_ before the student's number
    "Canvas": re.compile(r"(?:^|/)([^\s/_A-Z]+)_(?:LATE_|late_)?(\d+)_(?:\d+_|text\.|link\.)"),
}
_UNREADABLE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)
"""What a damaged, encrypted or unusual ZIP raises."""


class Account(NamedTuple):
    """A student as a course site knows them. `number` is the site's own, not the student id."""

    site: Site
    name: str
    number: str


@dataclass(frozen=True)
class File:
    name: str
    """Its path within the folder or the ZIP."""
    size: int
    modified: tuple[int, ...]
    open: Callable[[], IO[Any]]
    path: Path | None = None
    """Where it is, unless it is in a ZIP."""
    account: Account | None = None

    def read(self) -> bytes:
        if self.size > MOST_BYTES:
            raise LcguiError("It is larger than a hand-in can be.")
        try:
            with self.open() as content:
                return content.read(self.size)
        except _UNREADABLE as error:
            raise LcguiError(f"It cannot be read: {error}.") from error


@contextmanager
def listed(source: Path) -> Iterator[list[File]]:
    """List the files by name. They can be read until the block ends."""
    if source.is_dir():
        yield _with_accounts(source, _in_folder(source))
        return
    try:
        archive = zipfile.ZipFile(source)
    except _UNREADABLE as error:
        raise LcguiError(f"{source} is neither a folder nor a ZIP file that opens.") from error
    with archive:
        yield _with_accounts(source, _in_archive(archive))


def unpacked(file: File) -> Iterator[File]:
    """Yield a file or, if a student put their work in a ZIP of their own, the files in that."""
    members = []
    if file.name.lower().endswith(".zip"):
        with suppress(LcguiError, *_UNREADABLE):  # it then gets a row as a file that is no hand-in
            archive = zipfile.ZipFile(io.BytesIO(file.read()))
            members = list(islice(_in_archive(archive), _MOST_OWN_FILES))
    for member in members:
        yield replace(member, name=f"{file.name}/{member.name}", account=file.account)
    if not members:
        yield file


def _in_folder(folder: Path) -> Iterator[File]:
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if _is_visible(name) and path.is_file():
            status, opener = path.stat(), partial(Path.open, path, "rb")
            modified = time.localtime(status.st_mtime)[:6]
            yield File(escape_undecodable(name), status.st_size, modified, opener, path)


def _in_archive(archive: zipfile.ZipFile) -> Iterator[File]:
    for entry in archive.infolist():
        if _is_visible(entry.filename) and not entry.is_dir():
            opener = partial(archive.open, entry)
            yield File(entry.filename, entry.file_size, entry.date_time, opener)


def _is_visible(name: str) -> bool:
    return all(map(folders.visible, PurePosixPath(name).parts))


def _with_accounts(source: Path, found: Iterator[File]) -> list[File]:
    files = list(islice(found, MOST_FILES + 1))
    if len(files) > MOST_FILES:
        raise LcguiError(f"{source.name} holds over {MOST_FILES:,} files, which is the limit.")
    files.sort(key=lambda file: folders.natural_key(file.name))
    accounts = [_account(file.name) for file in files]
    # Names such as hw_1_1234_ann look like Canvas's, but would give one student all the files.
    canvas = [each for each in accounts if each and each.site == "Canvas"]
    if len(canvas) > 2 and len(set(canvas)) == 1:
        return files
    return [replace(file, account=each) for file, each in zip(files, accounts, strict=True)]


def _account(name: str) -> Account | None:
    matches = ((site, pattern.search(name)) for site, pattern in _SITE_NAMES.items())
    return next((Account(site, *match.groups()) for site, match in matches if match), None)
