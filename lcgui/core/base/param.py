"""A value that the user can set: its slider, its option and its checks come from one `Param`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from lcgui.core.base.errors import LcguiError


@dataclass(frozen=True)
class Param:
    """One setting: its name, the values that it allows, and its slider's range."""

    title: str
    option: str
    help: str
    type: type
    choices: Mapping[str, str] = field(default_factory=dict)
    """The allowed values and their captions, if the setting is a choice."""
    slider: tuple[float, float] = (0, 0)
    """The slider's ends. A typed value may lie beyond them, within `least` and `most`."""
    log: bool = False
    least: float = 0
    most: float = math.inf
    automatic: bool = False
    """Whether None is allowed, and means that the value is derived from the data."""
    endless: bool = False
    """Whether None means instead that there is no limit. It is then the slider's last stop."""

    @property
    def unset(self) -> str:
        """The word for None."""
        return "auto" if self.automatic and not self.endless else "none"

    def checked(self, value: Any) -> Any:
        """Return the value as a plain Python one, or raise an error that says what is allowed."""
        if value is None and self.automatic:
            return None
        if self.choices:
            if isinstance(value, str) and value.lower() in self.choices:
                return value.lower()
            wanted = "one of " + ", ".join(self.choices)
        elif self.type is bool:
            if value in (True, False):
                return bool(value)
            wanted = "true or false"
        else:
            number = isinstance(value, Integral if self.type is int else Real)
            if number and value > (2**62 if self.type is int else 1e300):
                raise LcguiError(f"{self.title} is too large to work with.")
            if number and self.least <= value <= self.most:
                return self.type(value)
            wanted = "a whole number" if self.type is int else "a number"
            if self.most < math.inf:
                wanted += f" from {self.least:,} to {self.most:,}"
            else:
                wanted += " above 0" if 0 < self.least < 1 else f" of {self.least:,} or more"
        raise LcguiError(f"{self.title} must be {wanted}, not {value!r}.")

    def parse(self, text: str) -> Any:
        """Parse and check a value that the user typed."""
        word = text.strip().lower()
        try:
            value = _WORDS[word] if self.type is bool else self.type(word)
        except (KeyError, ValueError):
            value = None if word in ("auto", self.unset) and self.automatic else text
        return self.checked(value)


_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
