"""The study's results in sentences. Every claim in them is worked out from the numbers."""

import numpy as np

from lcgui.core.comparing.cross_validation import Cell
from lcgui.core.comparing.pedestrian_study.experiments import Experiment
from lcgui.core.comparing.pedestrian_study.study import Study
from lcgui.core.data.scores import shown

MODEL_TITLES = {"logistic": "Logistic regression", "boosted": "AdaBoost"}
_PLACES = {"iterations": "{:,} iterations", "step_size": "step size {:g}", "rounds": "{} rounds"}


def _f1(cell: Cell) -> float:
    return float(np.nan_to_num(cell.mean("f1")))


def _consistency(better: Cell, worse: Cell) -> str:
    """Say whether a difference holds on both folds. Two folds are too few for an interval."""
    gaps = np.nan_to_num(better.values("f1")) - np.nan_to_num(worse.values("f1"))
    if gaps.min() <= 0:
        return "This is not true in both folds, so it could be chance."
    spread = max(np.ptp(np.nan_to_num(cell.values("f1"))) for cell in (better, worse))
    if gaps.mean() < spread:
        return f"This is true in both folds, but the folds differ by more ({spread:.3f})."
    return "This is true in both folds."


def of_experiment(study: Study, experiment: Experiment) -> list[str]:
    sentences, tops = [], {}
    for name, trials in experiment.series.items():
        place = "{:,} updates" if trials[0].updates else _PLACES[experiment.axis]
        cells = {
            place.format(value): study.cells[trial]
            for value, trial in zip(experiment.values, trials, strict=True)
            if not study.cells[trial].failed
        }
        if not cells:
            continue
        high = max(cells, key=lambda place: _f1(cells[place]))
        low = min(cells, key=lambda place: _f1(cells[place]))
        tops[name] = cells[high]
        best, worst = shown(_f1(cells[high])), shown(_f1(cells[low]))
        if best == worst:
            sentences.append(f"{name}: F1 is {best} at every value.")
            continue
        sentences.append(
            f"{name}: F1 is highest at {high} ({best}), and lowest at {low} ({worst})."
        )
        if len(experiment.series) == 1:
            gap = _f1(cells[high]) - _f1(cells[low])
            sentences.append(f"That is a gap of {gap:.3f}. {_consistency(cells[high], cells[low])}")
    if len(tops) > 1:
        first, second = sorted(tops, key=lambda name: -_f1(tops[name]))[:2]
        gap = _f1(tops[first]) - _f1(tops[second])
        if gap < 0.0005:
            sentences.append(f"At their best, “{first}” and “{second}” have the same F1.")
        else:
            lead = f"At their best, “{first}” beats “{second}” by {gap:.3f}."
            sentences.append(f"{lead} {_consistency(tops[first], tops[second])}")
    if updates := max(trial.updates for trial in experiment.trials):
        samples = study.folds.sizes[0][0]
        sentences.append(
            f"One pass over the training half is {samples:,} updates, so {updates:,} single "
            f"updates are {updates / samples:.2f} passes."
        )
    return sentences


def failures(study: Study, experiment: Experiment) -> list[str]:
    """Write a sentence for each way in which runs went wrong, with a count and a message."""
    cells = [study.cells[trial] for trial in experiment.trials]
    sentences = []
    for remark in ("unstable", "diverged", "failed"):
        if hit := [cell for cell in cells if cell.remark == remark]:
            count = f"{len(hit)} of {len(cells)} results {'is' if len(hit) == 1 else 'are'}"
            sentences.append(f"{count} marked {remark}. {hit[0].message}")
    return sentences


def of_final_test(study: Study) -> list[str]:
    sentences = []
    for name, title in MODEL_TITLES.items():
        if name not in study.chosen:
            sentences.append(f"{title} has no result, since all of its runs failed.")
            continue
        chosen = study.chosen[name]
        misses, false_alarms, hits = (chosen.counts[key] for key in ("FN", "FP", "TP"))
        sentences.append(
            f"{title} finds {hits:,} of the {hits + misses:,} positives, with {false_alarms:,} "
            f"false alarm{'s' * (false_alarms != 1)}. "
            f"Its F1 is {shown(chosen.evaluation.scores['f1'])} on the test set, "
            f"and was {shown(chosen.cell.mean('f1'))} in cross-validation. {chosen.remark}".strip()
        )
    evaluation = next(iter(study.chosen.values())).evaluation
    sentences.append(f"Baseline: {evaluation.baseline.text('f1')}.")
    if study.difference:
        sentences.append(study.difference.sentence("AdaBoost", "logistic regression"))
    return sentences
