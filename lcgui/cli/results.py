"""Formats an evaluation as JSON, or prints it for people."""

from collections.abc import Sequence
from typing import Any

from lcgui.cli.output import print_table, say
from lcgui.core.comparing.test_sets import FinalScore
from lcgui.core.data import scores
from lcgui.core.learning.evaluation import Evaluation

_MOST_CONFUSION_COLUMNS = 12


def baseline_json(baseline: scores.Baseline, score: str) -> dict[str, Any]:
    return {"class": baseline.answer(score), **baseline.scores}


def scores_json(evaluation: Evaluation, score: str | None = None) -> dict[str, Any]:
    codes, names, positive = evaluation.shown_codes, evaluation.class_names, evaluation.positive
    return {
        **evaluation.scores,
        "confusion": evaluation.confusion[codes][:, codes].tolist(),
        "classes": [names[code] for code in codes],
        "positive": None if positive is None else names[positive],
        "samples": len(evaluation.actual),
        "per_class": {
            names[code]: {name: float(row[code]) for name, row in evaluation.per_class.items()}
            for code in codes
        },
        "baseline": baseline_json(evaluation.baseline, score or evaluation.main_score),
        "seconds": evaluation.seconds,
    }


def final_json(final: FinalScore, score: str) -> dict[str, Any]:
    return {**final.scores, **scores_json(final.evaluation, score), "intervals": final.intervals}


def final_lines(final: FinalScore, score: str) -> list[str]:
    """Return the lines that a final test adds to `print_scores`."""
    areas = (f"{scores.TITLES[x]} {scores.shown(final.scores[x])}" for x in scores.RANKING)
    interval = final.interval(score) or "none, because every resample has the same score"
    return [f"95% interval of {scores.TITLES[score]}: {interval}", ", ".join(areas)]


def print_scores(evaluation: Evaluation, where: str, score: str, remarks: Sequence[str]) -> None:
    values = evaluation.scores
    accuracy, *others = (f"{scores.TITLES[name]} {scores.shown(values[name])}" for name in values)
    say("", f"On {len(evaluation.actual):,} {where} samples: {accuracy}")
    say(f"{', '.join(others)} ({evaluation.averaging})".replace("precision", "Precision", 1))
    say(f"Baseline: {evaluation.baseline.text(score)}", *remarks)

    codes, names, counts = evaluation.shown_codes, evaluation.class_names, evaluation.confusion
    columns = codes if len(codes) <= _MOST_CONFUSION_COLUMNS else codes[:0]
    print_table(
        [
            "true class",
            *(scores.TITLES[name] for name in evaluation.per_class),
            *(f"predicted {names[code]}" for code in columns),
        ],
        (
            [
                names[code],
                *(scores.shown(row[code]) for row in evaluation.per_class.values()),
                *(f"{counts[code, column]:,}" for column in columns),
            ]
            for code in codes
        ),
    )
