"""What a folder's or a table's name says of the set that it holds."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal

Role = Literal["train", "test", "validation", "predict"]

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing"), "test"),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev", "eval"), "validation"),
    "evaluation": "validation",
    **dict.fromkeys(("pred", "predict", "prediction", "predictions"), "predict"),
    **dict.fromkeys(("unlabeled", "unlabelled"), "predict"),
}
_FILLERS = frozenset((
    "set", "data", "dataset", "images", "image", "imgs", "img", "pictures", "pics", "photos", "jpg",
    "jpeg", "png", "files", "part", "batch", "stg", "v", "final", "single", "all",
))  # fmt: skip
_GLUED = re.compile(r"(?<=[a-z])(?=[A-Z])|(?i:(?<=[a-z]{3})(?<!data)(?=(?:set|data|images)))")

_PLAIN_ENDING = re.compile(r"[ _-]?(set|data|dataset|images)$")
PLAIN_TRAIN = ("train", "training")
PLAIN_TEST = ("test", "testing", "val", "valid", "validation")


def words(name: str) -> list[str]:
    """In lower case and without digits: "seg" and "test" of seg_test, SegTest or seg-test1."""
    return re.findall(r"[^\W\d_]+", _GLUED.sub(" ", name).lower())


@lru_cache(maxsize=4096)
def mentioned(name: str) -> Role | None:
    """The one set that a name speaks of, whatever else it says."""
    found = {_ROLES[word] for word in words(name) if word in _ROLES}
    return found.pop() if len(found) == 1 else None


def _rest(name: str) -> list[str]:
    return [word for word in words(name) if word not in _ROLES and word not in _FILLERS]


def roles(siblings: Sequence[Path]) -> dict[Path, Role]:
    """The folders named for a set. test_tube is not, but cars_test beside cars_train is."""
    named = {each: role for each in siblings if (role := mentioned(each.name))}
    return {
        each: role
        for each, role in named.items()
        if not _rest(each.name)
        or any(named[other] != role and _rest(other.name) == _rest(each.name) for other in named)
    }


def is_container(name: str) -> bool:
    """Whether a name, such as images or test1, says nothing of what the pictures show."""
    return bool(words(name)) and not _rest(name)


def plain(name: str) -> str:
    """The name in lower case, with "train" for train_set."""
    return _PLAIN_ENDING.sub("", name.lower())


def by_plain_name(siblings: Sequence[Path]) -> dict[str, Path]:
    """By name in lower case, with "train" for train_set, or for seg_train beside seg_test."""
    names = [folder.name.lower() for folder in siblings]
    prefixes = {name[: name.find("_") + 1] for name in names}
    shared = prefixes.pop() if len(prefixes) == 1 < len(names) else ""
    bare = [plain(name.removeprefix(shared)) for name in names]
    return dict(zip(bare + names, [*siblings, *siblings], strict=True))
