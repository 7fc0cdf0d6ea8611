"""A question that asks for a score within limits: what it holds fixed, and whether it is met."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data import scores
from lcgui.core.document import Document
from lcgui.core.document.view import View
from lcgui.core.learning import evaluation, registry, settings_text
from lcgui.core.learning.settings import PARAMS
from lcgui.core.linear import updates

_FEATURES = {"terms", "degree"}
_DATA_CONTROLS = {"examples", "share", "rotate"}


class Mark(NamedTuple):
    right: bool
    given: str = ""
    """The student's answer, or the score of their model, or why there is none."""


@dataclass(frozen=True)
class Goal:
    """A score to reach within limits, such as accuracy 0.9 with a degree of at most 3.

    In its methods, `step` is the lesson's document and `work` is the student's.
    """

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

    @property
    def fixed_controls(self) -> set[str]:
        """The names of the controls that would change what the goal holds fixed."""
        fixed = {"positive"} if self.any_model else {"positive", "model"}
        if not self.any_points:
            fixed |= _DATA_CONTROLS
        if self.most:
            fixed |= _FEATURES - self.most.keys()
        return fixed

    def broken_rule(self, step: Document, work: Document) -> str:
        """Say which of the things that the goal holds fixed has changed. Return "" if none has."""
        kind, used = registry.learner(work.settings.model), settings_text.in_use(work.settings)
        if not (self.any_model or work.settings.model == step.settings.model):
            return f"The model must be {settings_text.value_text('model', step.settings.model)}."
        if not kind.portable:
            return "The model must be one of lcgui's, because a hand-in holds no code."
        if not (self.any_points or _same_samples_and_split(step, work)):
            return "The data and its split must stay as the step gives them."
        if not self.most:
            return ""
        # The rest would get round a limit. For example, given r, one unit separates two rings.
        fixed = _FEATURES & used.keys() - self.most.keys()
        richer = any(used[name] != getattr(step.settings, name) for name in fixed)
        if richer or _image_feature(work) != _image_feature(step):
            return "The features must stay as the step gives them."
        if unused := self.most.keys() & kind.unused_params(work.settings):
            return f"The solver must be one that uses the {PARAMS[min(unused)].title}."
        # An iteration of SGD or of L-BFGS does far more than one of BGD.
        other_solver = work.settings.solver != step.settings.solver and not self.any_model
        if "iterations" in self.most and other_solver:
            return f"The solver must be {settings_text.value_text('solver', step.settings.solver)}."
        limits_training = self.most.keys() & {"iterations", "step_size"}
        if limits_training and step.start is None and work.start is not None:
            return "The weights must come from training, and not be set by hand."
        return ""

    def reached(self, step: Document, work: Document, view: View) -> Task[Mark]:
        """Train `work` again, and score its model at the iteration that `view` shows."""
        if broken := self.broken_rule(step, work) or self._broken_limit(work, view):
            return Mark(False, broken)
        problem = replace(work, positive=step.positive_class).problem()
        held_out = step.validates.any()
        if held_out and not len(problem.validation):
            return Mark(False, "No points are held out for validation.")
        run = yield from registry.train_to_end(problem, work.settings)
        model, batches = registry.model_at(run, view.step), updates.batches_of(run)
        if view.batch and batches and view.step is not None and view.step < run.steps[-1]:
            model = yield from updates.model_at(run, view.step, min(view.batch, batches - 1))
        rows = problem.validation if held_out else problem.train
        scored = yield from evaluation.evaluate(model, work.data, rows, problem.positive)
        value = scored.scores[self.score]
        # As it is shown: a student who reads 0.900 has reached 0.9.
        right = round(value, 3) >= self.least
        return Mark(right, f"{scores.TITLES[self.score]} {scores.shown(value)}")

    def _broken_limit(self, work: Document, view: View) -> str:
        kind, used = registry.learner(work.settings.model), settings_text.in_use(work.settings)
        if kind.axis and not kind.steps_are_settings and view.step is not None:
            shown = view.step + bool(view.batch)  # stopping early keeps within a limit too
            used[kind.axis.setting] = min(_size(used[kind.axis.setting]), shown)
        for name, most in self.most.items():
            if name in used and not _size(used[name]) <= most:
                return f"The setting “{PARAMS[name].title}” must be at most {most:g}."
        return ""


def _same_samples_and_split(step: Document, work: Document) -> bool:
    same = work.data is step.data or work.data.fingerprint == step.data.fingerprint
    return same and np.array_equal(work.validates, step.validates)


def _image_feature(document: Document) -> str:
    """Return `Identity.features`, without hashing the samples at each move of a drag."""
    return "" if document.data.images is None else document.data.layout.kind


def _size(value: object) -> float:
    if isinstance(value, int | float):
        return value
    return sum(map(int, re.findall(r"\d+", str(value)))) or math.inf
