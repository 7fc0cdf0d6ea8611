"""The names of the study's files, and how to find them."""

from pathlib import Path

from lcgui.core.formats import folders

TRAIN, FIRST_HALF, SECOND_HALF, TEST = FILES = (
    "all_train_data",
    "train_data_1",
    "train_data_2",
    "test_data",
)


def stem(name: str) -> str:
    return name.partition(".")[0].lower()


def child(folder: Path, name: str) -> Path | None:
    """Find a folder's entry of this name in any letter case, also with .txt or .gz added."""
    if (folder / name).exists():
        return folder / name
    endings = ("", ".txt", ".gz", ".txt.gz")
    wanted = [name + ending for ending in endings]
    entries = folders.entries(folder) if folder.is_dir() else []
    return next((path for path in entries if path.name.lower() in wanted), None)


def root(folder: Path) -> Path:
    """Return the folder that holds the study's data: this one, or the PR_dataset inside it."""
    inside = not any(child(folder, name) for name in ("train", TRAIN, FIRST_HALF))
    return (inside and child(folder, "pr_dataset")) or folder
