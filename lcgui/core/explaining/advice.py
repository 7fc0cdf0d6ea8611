"""Choosing the most important advice on a finished run and its data."""

from dataclasses import replace

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.base.words import shortened
from lcgui.core.explaining import leaks
from lcgui.core.learning import diagnosis, registry, settings_text
from lcgui.core.learning.diagnosis import Diagnosis, Remedy
from lcgui.core.learning.evaluation import evaluate
from lcgui.core.learning.run import Run
from lcgui.core.linear.diagnosis import one_class_other_cause

_MOST_ROWS = 2000


def diagnose(run: Run) -> Diagnosis | None:
    """Return the worst fault, or None for a healthy run. The run must have its curves."""
    kind = registry.learner(run.settings.model)
    return kind.diagnose(run) if len(run.problem.classes) > 1 else None


def for_rare_class(run: Run) -> list[Remedy]:
    """List the remedies for a rare class that the run's kind of model offers."""
    return diagnosis.for_rare_class(run, registry.learner(run.settings.model).params)


def advise(run: Run) -> Task[Diagnosis | None]:
    """Return the most important diagnosis, if any. Columns that leak the label come first."""
    problem = run.problem
    if columns := (yield from leaks.leaking_columns(problem.data)):
        remedy = "Leave them out" if len(columns) > 1 else "Leave it out"
        return Diagnosis("leak", leaks.sentence(columns), remedy, drop=columns)
    held_out = problem.data.codes[problem.validation]
    if problem.data.groups and len(held_out) and not np.ptp(held_out):
        name, title = problem.data.class_names[held_out[0]], problem.data.groups.title
        return Diagnosis(
            "split",
            f"Split by {shortened(title, 24)}, all validation samples are of the class "
            f"{shortened(name, 24)}. Use more validation samples, or change “Split by”.",
        )
    found = diagnose(run)
    if found and found.fault == "one class" and "lam" in found.changes:
        return (yield from _lowering_lambda(run, found))
    if found or len(problem.classes) < 2:
        return found
    rows = problem.validation if len(problem.validation) else problem.train
    scored = yield from evaluate(run.model, problem.data, rows[:: len(rows) // _MOST_ROWS + 1])
    if not scored.neglected:
        return None
    return Diagnosis("neglect", scored.neglected).with_remedies(*for_rare_class(run))


def _lowering_lambda(run: Run, found: Diagnosis) -> Task[Diagnosis]:
    """Check the advice to lower lambda by trying it, and change the advice if that overfits.

    Otherwise the next advice would be to raise lambda again.
    """

    def overfits(lam: float) -> Task[bool]:
        trial = yield from registry.train(run.problem, replace(run.settings, lam=lam))
        return diagnosis.overfit(trial, -1) is not None

    tenth = float(f"{run.settings.lam / 10:.6g}")
    if (yield from overfits(tenth)):
        plain = diagnosis.one_class(run, -1)
        assert plain is not None
        return one_class_other_cause(run, plain)
    if (yield from overfits(found.changes["lam"])):
        return replace(found, changes={"lam": tenth})
    return found


def for_neglect(run: Run, neglected: str) -> str:
    """Add remedies, as command-line options, to the sentence on a rarely predicted class."""
    remedies = for_rare_class(run)
    options = [" ".join(settings_text.options(changes)) for _, changes in remedies]
    return f"{neglected} Try {' or '.join(options)}." if options else neglected
