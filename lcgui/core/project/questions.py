"""A lesson's questions, which ask for a number, a choice or a goal, and their marking."""

import hashlib
import math
import re
import secrets
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data import scores
from lcgui.core.document import Document
from lcgui.core.learning import evaluation, registry, settings_text
from lcgui.core.learning.settings import PARAMS

MOST_CHOICES = 12
_STEPS_PER_TOLERANCE = 20
"""How finely a handout's number is rounded before it is hashed, in steps per tolerance."""


class Mark(NamedTuple):
    right: bool
    why: str = ""


@dataclass(frozen=True)
class Goal:
    """A score to reach within limits, such as accuracy 0.9 with a degree of at most 3."""

    score: str = "accuracy"
    least: float = 0.9
    most: dict[str, float] = field(default_factory=dict)
    """Upper limits on settings. A limit on a list of layers applies to their total units."""
    any_model: bool = False
    any_points: bool = False
    """Whether the points and the split may differ from the step's."""

    def __post_init__(self) -> None:
        known = self.score in scores.SCORES and self.most.keys() <= PARAMS.keys()
        if not (known and 0 <= self.least <= 1):
            raise LcguiError("A goal needs one of the scores, from 0 to 1, and known settings.")

    def text(self, step: Document) -> str:
        part = "validation" if step.validates.any() else "training"
        terms = [f"{PARAMS[name].title} ≤ {most:g}" for name, most in self.most.items()]
        if not self.any_model:
            terms.insert(0, settings_text.value_text("model", step.settings.model))
        by = f", with {' and '.join(terms)}" if terms else ""
        return f"Goal: {part} {scores.TITLES[self.score]} ≥ {self.least:g}{by}."

    def reached(self, step: Document, work: Document, shown: int | None) -> Task[Mark]:
        """Train `work` again, and check the goal on its model at the iteration `shown`."""
        if broken := self._broken_rule(step, work):
            return Mark(False, broken)
        problem, held_out = (
            replace(work, positive=step.positive_class).problem(),
            step.validates.any(),
        )
        if held_out and not len(problem.validation):
            return Mark(False, "No points are held out for validation.")
        run = yield from registry.train_to_end(problem, work.settings)
        model = run.model
        if shown is not None and not registry.learner(work.settings.model).steps_are_settings:
            model = run.model_at(int(np.clip(shown, run.steps[0], run.steps[-1])))
        rows = problem.validation if held_out else problem.train
        scored = yield from evaluation.evaluate(model, work.data, rows, problem.positive)
        value = scored.scores[self.score]
        # As it is shown: a student who reads 0.900 has reached 0.9.
        return Mark(
            round(value, 3) >= self.least, f"{scores.TITLES[self.score]} {scores.shown(value)}"
        )

    def _broken_rule(self, step: Document, work: Document) -> str:
        if not (self.any_model or work.settings.model == step.settings.model):
            return f"The model must be {settings_text.value_text('model', step.settings.model)}."
        same = work.data.fingerprint == step.data.fingerprint
        if not (self.any_points or (same and np.array_equal(work.validates, step.validates))):
            return "The data and its split must stay. Undo, or start the step again."
        used = settings_text.in_use(work.settings)
        for name, most in self.most.items():
            if name in used and not _size(used[name]) <= most:
                return f"{PARAMS[name].title} must be at most {most:g}."
        # Richer features would get round a limit: given r, one unit parts two rings.
        fixed = {"terms", "degree"} & used.keys() if self.most else set()
        if any(used[name] != getattr(step.settings, name) for name in fixed - self.most.keys()):
            return "The features must stay as the step gives them."
        return ""


def _size(value: object) -> float:
    if isinstance(value, int | float):
        return value
    return sum(map(int, re.findall(r"\d+", str(value)))) or math.inf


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
    key: str = field(default_factory=lambda: secrets.token_hex(6))
    """The question's id, which links answers to it even if its step is moved."""
    seals: tuple[str, ...] = ()
    """The hashes of the right answers, in a handout that students can check."""

    def __post_init__(self) -> None:
        if self.kind == "choice" and not 2 <= len(self.choices) <= MOST_CHOICES:
            raise LcguiError(f"Give from 2 to {MOST_CHOICES} choices, one on each line.")
        if self.kind == "choice" and self.answer not in (None, *range(len(self.choices))):
            raise LcguiError("Say which of the choices is right.")
        if not (math.isfinite(self.answer or 0) and 0 <= self.within < math.inf):
            raise LcguiError("The answer must be a number, and its tolerance 0 or more.")
        if (self.kind == "goal") != (self.goal is not None):
            raise LcguiError("A question is damaged: its kind and its goal do not match.")

    @property
    def can_be_marked(self) -> bool:
        return self.goal is not None or self.answer is not None or bool(self.seals)

    def sealed(self) -> "Question":
        """Return the question for a handout, with hashes in place of its answer.

        If students cannot check it, it has no hashes either.
        """
        if self.answer is None:
            return self
        steps = _STEPS_PER_TOLERANCE if self.within else 0
        near = (
            self.answer + self.within * part / _STEPS_PER_TOLERANCE
            for part in range(-steps, steps + 1)
        )
        seals = sorted({self._hash(number) for number in near}) if self.checkable else []
        return replace(self, answer=None, seals=tuple(seals))

    def mark(self, given: str) -> Mark:
        """Mark an answer to a number or a choice. For a choice, `given` is its index."""
        if not given.strip():
            return Mark(False, "no answer")
        if (number := parse_number(given)) is None:
            return Mark(False, "not a number")
        if self.answer is None:
            return Mark(self._hash(number) in self.seals)
        rounding = 1e-9 * max(abs(self.answer), self.within)
        return Mark(abs(number - self.answer) <= self.within + rounding)

    def given_text(self, given: str) -> str:
        """Return an answer for display: a choice's text, or the number as it was typed."""
        return {str(at): text for at, text in enumerate(self.choices)}.get(given, given)

    def _hash(self, number: float) -> str:
        rounded = (
            f"{number / self.within * _STEPS_PER_TOLERANCE:.0f}" if self.within else f"{number:.9g}"
        )
        return hashlib.sha256(f"{self.key} {float(rounded) + 0}".encode()).hexdigest()[:16]


def parse_number(text: str) -> float | None:
    """Parse a number as students type it: 0.85, 0,85, 85% or 17/20. None if it is not one."""
    text = text.strip().replace("−", "-").replace(",", ".")
    top, _, bottom = (f"{text[:-1]}/100" if text.endswith("%") else text).partition("/")
    try:
        number = float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        return None
    return number if math.isfinite(number) else None
