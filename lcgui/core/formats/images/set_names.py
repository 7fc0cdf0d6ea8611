"""Telling a set's role, such as training or test, from the name of its folder or table."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal

SetRole = Literal["train", "test", "validation", "predict"]

_ROLES: dict[str, SetRole] = {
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
_WORD_BOUNDARY = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?i:(?<=[a-z]{3})(?<!data)(?=(?:set|data|images)))"
)

_PLAIN_ENDING = re.compile(r"[ _-]?(set|data|dataset|images)$")
PLAIN_TRAIN = ("train", "training")
PLAIN_TEST = ("test", "testing", "val", "valid", "validation")


def words(name: str) -> list[str]:
    """Split a name into lower-case words without digits.

    seg_test, SegTest and seg-test1 all give "seg" and "test".
    """
    return re.findall(r"[^\W\d_]+", _WORD_BOUNDARY.sub(" ", name).lower())


@lru_cache(maxsize=4096)
def role_in_name(name: str) -> SetRole | None:
    """Return the role that a name mentions, or None if it mentions none or several."""
    found = {_ROLES[word] for word in words(name) if word in _ROLES}
    return found.pop() if len(found) == 1 else None


def _other_words(name: str) -> list[str]:
    return [word for word in words(name) if word not in _ROLES and word not in _FILLERS]


def roles(siblings: Sequence[Path]) -> dict[Path, SetRole]:
    """Find the folders that are named for a set, and their roles.

    test_tube is not such a name, but cars_test beside cars_train is.
    """
    named = {each: role for each in siblings if (role := role_in_name(each.name))}
    return {
        each: role
        for each, role in named.items()
        if not _other_words(each.name)
        or any(
            named[other] != role and _other_words(other.name) == _other_words(each.name)
            for other in named
        )
    }


def is_generic(name: str) -> bool:
    """Whether a name, such as images or test1, says nothing of what the pictures show."""
    return bool(words(name)) and not _other_words(name)


def plain(name: str) -> str:
    """Return the name in lower case, without an ending such as "_set"."""
    return _PLAIN_ENDING.sub("", name.lower())


def by_plain_name(siblings: Sequence[Path]) -> dict[str, Path]:
    """Index folders by their names in lower case, and by their plain names.

    "train" finds train_set, and also seg_train beside seg_test.
    """
    names = [folder.name.lower() for folder in siblings]
    prefixes = {name[: name.find("_") + 1] for name in names}
    shared = prefixes.pop() if len(prefixes) == 1 < len(names) else ""
    bare = [plain(name.removeprefix(shared)) for name in names]
    return dict(zip(bare + names, [*siblings, *siblings], strict=True))
