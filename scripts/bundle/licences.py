"""Gathers the licences of whatever a bundle holds. A file of unknown origin stops the build."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice|authors|^metadata$", re.IGNORECASE)


class Package(NamedTuple):
    name: str
    files: set[Path]
    licences: dict[str, Path]
    """Its licence files, by the relative paths of their copies."""


def write(folder: Path, bundled: Iterable[Path]) -> None:
    """Make a folder for each package that gave one of the `bundled` files."""
    shutil.copytree(Path(__file__).with_name("notices"), folder)
    left = set(bundled)
    for package in _packages(left):
        if left.isdisjoint(package.files):
            continue
        left -= package.files
        for name, file in package.licences.items():
            copy = folder / package.name / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    if left:
        sys.exit("The licences of these files are unknown:\n" + "\n".join(map(str, sorted(left))))


def _packages(left: set[Path]) -> Iterator[Package]:
    """Yield the installed packages. `left` has the files that none of them has claimed so far."""
    yield from map(_wheel, metadata.distributions())
    python = Path(sys.base_prefix)
    yield from map(_conda_package, python.glob("conda-meta/*.json"))
    library = Path(sysconfig.get_path("stdlib"))
    yield Package(
        f"python-{sys.version.split()[0]}",
        {file for file in left if file.is_relative_to(python) and not _is_debian_library(file)},
        {file.name: file for place in (python, library) for file in place.glob("LICENSE*.txt")},
    )
    yield from map(_debian_package, sorted(filter(_is_debian_library, left)))


def _wheel(wheel: metadata.Distribution) -> Package:
    files = {file: Path(str(file.locate())) for file in wheel.files or ()}
    licences = {
        # Without the first folder, whose long name could make the path too long for Windows.
        "/".join(file.parts[1:]): path
        for file, path in files.items()
        if _LICENCE_FILE.search("/".join(file.parts[1:])) and not file.suffix.startswith(".py")
    }
    return Package(f"{wheel.name}-{wheel.version}", set(files.values()), licences)


def _conda_package(record: Path) -> Package:
    about = json.loads(record.read_bytes())
    texts = Path(about["extracted_package_dir"], "info", "licenses")
    licences = {file.name: file for file in texts.rglob("*") if file.is_file()}
    files = {Path(sys.base_prefix, file) for file in about["files"]}
    return Package(f"{about['name']}-{about['version']}", files, licences)


def _is_debian_library(file: Path) -> bool:
    return file.parent.name.endswith("-linux-gnu") and "python" not in file.name


def _debian_package(library: Path) -> Package:
    owner = subprocess.check_output(["dpkg", "--search", f"*/{library.name}"], text=True)
    name = owner.partition(":")[0]
    notice = Path("/usr/share/doc", name, "copyright")
    # Debian keeps the usual licences in one place, and each package refers to them.
    shared = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text("utf-8"))
    return Package(name, {library}, {file.name: file for file in (notice, *map(Path, shared))})
