"""The terms that can be chosen for data of two features. The setting's text is such as "x2+y2"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from lcgui.core.base.errors import LcguiError

if TYPE_CHECKING:
    import numpy as np

_CAPTIONS = {
    "x": "{0}", "y": "{1}", "x2": "{0}²", "y2": "{1}²", "xy": "{0}·{1}",
    "r": "r", "theta": "θ", "sinx": "sin {0}", "siny": "sin {1}",
}  # fmt: skip
TERMS = tuple(_CAPTIONS)
POWERS = {"x": (1, 0), "y": (0, 1), "x2": (2, 0), "y2": (0, 2), "xy": (1, 1)}
"""The powers of x and y in each term that is a product."""
CURVED = tuple(term for term in TERMS if term not in POWERS)
PLAIN_FEATURES = "x+y"
"""The text that chooses no terms: the features are used as they are, however many."""
_SPELLINGS = str.maketrans({"²": "2", "θ": "theta"} | dict.fromkeys(" ^*·()", ""))


def spelt(value: Any) -> str:
    """Return the setting's text, from a list of terms or a text with + or commas between them."""
    if value is None:
        return PLAIN_FEATURES
    given = re.split("[+,]", value) if isinstance(value, str) else value
    listed = isinstance(given, list | tuple)
    words = {str(word).lower().translate(_SPELLINGS) for word in given} if listed else set()
    if not words or not words <= set(TERMS):
        raise LcguiError(f"terms must be some of {', '.join(TERMS)}, joined by +, not {value!r}.")
    return "+".join(term for term in TERMS if term in words)


def chosen_in(text: str) -> tuple[str, ...]:
    """Return the terms in the setting's text, or none if the features stay as they are."""
    return () if text == PLAIN_FEATURES else tuple(text.split("+"))


def captions(terms: Sequence[str], feature_names: Sequence[str] = "xy") -> list[str]:
    return [_CAPTIONS[term].format(*feature_names) for term in terms]


def computed(terms: Sequence[str], X: np.ndarray, fill: np.ndarray) -> np.ndarray:
    """Compute (samples, terms) from (samples, 2), whose missing values are filled first."""
    import numpy as np

    x, y = np.ascontiguousarray(np.where(np.isnan(X), fill, X).T) + 0.0  # -0 would turn θ round
    if np.isinf(X).any():
        raise LcguiError("A sample has a value that is infinite.")
    curved = {
        "r": lambda: np.hypot(x, y),
        "theta": lambda: np.arctan2(y, x),
        "sinx": lambda: np.sin(x),
        "siny": lambda: np.sin(y),
    }
    with np.errstate(over="ignore"):
        return np.column_stack(
            [curved[t]() if t in curved else x ** POWERS[t][0] * y ** POWERS[t][1] for t in terms]
        )
