"""A lesson's questions, which ask for a number, a choice or a goal."""

import hashlib
import math
import secrets
from dataclasses import dataclass, field, replace
from typing import Literal

from lcgui.core.base import typed_numbers
from lcgui.core.base.errors import LcguiError
from lcgui.core.project.goals import Goal, Mark

MOST_CHOICES, MOST_POINTS = 12, 1000
_CELLS = 20
"""A tolerance is cut into this many cells. A number is hashed as the index of its cell."""


def new_id() -> str:
    return secrets.token_hex(6)


@dataclass(frozen=True)
class Question:
    kind: Literal["number", "choice", "goal"]
    answer: float | None = None
    """The right number, or the index of the right choice. A handout has none."""
    within: float = 0
    choices: tuple[str, ...] = ()
    goal: Goal | None = None
    checkable: bool = True
    """Whether students are told if they are right."""
    key: str = field(default_factory=new_id)
    """The question's id, which links answers to it even if its step is moved."""
    seals: tuple[str, ...] = ()
    """The hashes of the right answers, in a practice sheet."""
    shift: float = 0
    """Where the hashed cells start, so that the right ones end exactly at the tolerance."""
    choice_ids: tuple[str, ...] = ()
    """An id for each choice, which stays if it is moved or reworded. By default, its index."""
    points: float = 1

    def __post_init__(self) -> None:
        if self.kind == "choice" and not 2 <= len(self.choices) <= MOST_CHOICES:
            raise LcguiError(f"Give from 2 to {MOST_CHOICES} choices.")
        if self.kind == "choice" and self.answer not in (None, *range(len(self.choices))):
            raise LcguiError("Say which of the choices is right.")
        if not (math.isfinite((self.answer or 0) + self.shift) and 0 <= self.within < math.inf):
            raise LcguiError("The answer must be a number, and its tolerance 0 or more.")
        if not 0 <= self.points <= MOST_POINTS:
            raise LcguiError(f"A question has from 0 to {MOST_POINTS:,} points.")
        ids_fit = len(set(self.choice_ids)) == len(self.choice_ids) in (0, len(self.choices))
        if (self.kind == "goal") != (self.goal is not None) or not ids_fit:
            raise LcguiError("A question is damaged: its parts do not match.")

    @property
    def choices_by_id(self) -> dict[str, str]:
        ids = self.choice_ids or map(str, range(len(self.choices)))
        return dict(zip(ids, self.choices, strict=True))

    @property
    def can_be_marked(self) -> bool:
        return self.goal is not None or self.answer is not None or bool(self.seals)

    def handed_out(self, practice: bool) -> "Question":
        """Return the question with nothing of its answer or, for practice, with hashes of it."""
        if self.goal is not None:
            return self
        if practice and self.checkable:
            return self._sealed()
        return replace(self, answer=None, within=0, seals=(), shift=0, checkable=False)

    def mark(self, given: str, asked: "Question | None" = None) -> Mark:
        """Mark a number as it was typed, or the id of a choice.

        `asked` is the question as the student saw it, which may have been corrected since.
        """
        if not given.strip():
            return Mark(False, "no answer")
        if asked and asked.kind != self.kind:
            return Mark(False, "an answer to another kind of question")
        if self.kind == "choice":
            return self._mark_choice(given, asked or self)
        # If 3,072 could be either of two numbers, the student is taken to mean the right one.
        return Mark(any(map(self._accepts, typed_numbers.readings(given))), given)

    def _mark_choice(self, given: str, asked: "Question") -> Mark:
        if (text := asked.choices_by_id.get(given)) is None:
            return Mark(False, "no answer")
        now = self.choices_by_id.get(given)
        if now != text and text in self.choices:  # it has moved
            return Mark(self._accepts(self.choices.index(text)), text)
        # An index is an id only for as long as no choice is added or removed.
        ids_hold = bool(self.choice_ids) or len(self.choices) == len(asked.choices)
        is_reworded = ids_hold and now is not None and now not in asked.choices
        if now == text or is_reworded:
            return Mark(self._accepts(list(self.choices_by_id).index(given)), text)
        return Mark(False, f"{text} (no longer a choice)")

    def _accepts(self, number: float) -> bool:
        """Compare by hashes even in a draft, so that it can never disagree with its handout."""
        sealed = self._sealed()
        rounding = 1e-12 * max(abs(number), sealed.within)
        return any(sealed._hash(number + x) in sealed.seals for x in (-rounding, rounding))

    def _sealed(self) -> "Question":
        if self.answer is None:
            return self
        # With no tolerance, nine digits are compared. A finer one cannot be cut into cells.
        within = self.within if self.within > 1e-9 * abs(self.answer) else 0
        width = within / _CELLS
        centres = [self.answer + (cell + 0.5) * width for cell in range(-_CELLS, _CELLS)]
        shift = centres[0] % width if width else 0
        sealed = replace(self, answer=None, within=within, shift=shift)
        return replace(sealed, seals=tuple(sorted(set(map(sealed._hash, centres)))))

    def _hash(self, number: float) -> str:
        within = self.within
        cell = f"{(number - self.shift) / within * _CELLS:.0f}" if within else f"{number:.9g}"
        return hashlib.sha256(f"{self.key} {float(cell) + 0}".encode()).hexdigest()[:16]
