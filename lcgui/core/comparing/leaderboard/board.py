"""A leaderboard, finished or so far. Plain values only, so that a project can save it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.comparing.folds import Protocol
from lcgui.core.comparing.sweep import Value
from lcgui.core.data import scores
from lcgui.core.features import image
from lcgui.core.learning import settings_text
from lcgui.core.learning.convergence import WORDS
from lcgui.core.learning.run import Status
from lcgui.core.learning.settings import PARAMS, Settings

BASELINE = "baseline"
SELECTION_BIAS_NOTE = (
    "The best model was chosen by these scores, so its score is a little too high. "
    "Use the test set to estimate its score on new data."
)
METHOD = (
    "A test on the folds' scores decides whether a gap could be chance (Nadeau and Bengio's "
    "corrected paired t-test, at the 5% level)."
)


@dataclass(frozen=True)
class Entry:
    """One row: a model on one kind of feature, at the best settings of its grid."""

    model: str
    """A declared model's name, or `BASELINE`."""
    features: str = ""
    """The name of the image feature. Empty unless the samples are pictures."""
    settings: Settings | None = None
    """The best settings. None for the baseline, and for a model that has no tuned score."""
    tuned: tuple[str, ...] = ()
    """The parameters that tuning set."""
    folds: scores.FoldScores = ()
    """The scores on each fold. Empty if it failed."""
    seconds: float = 0.0
    """The time for the whole grid, on all the folds."""
    status: Status = "converged"
    message: str = ""
    """Why it failed or did not converge; for the baseline, what it predicts."""
    skipped: bool = False
    """Whether it was not run, because it would take too long."""

    @property
    def model_title(self) -> str:
        return (
            "Baseline" if self.model == BASELINE else settings_text.value_text("model", self.model)
        )

    @property
    def features_title(self) -> str:
        known = self.features in image.names()
        return image.feature(self.features).title if known else self.features

    @property
    def title(self) -> str:
        return self.model_title + (f" on {self.features_title}" if self.features else "")

    @property
    def params(self) -> dict[str, Value]:
        """The values that tuning chose."""
        return {name: getattr(self.settings, name) for name in self.tuned} if self.settings else {}

    @property
    def choice(self) -> str:
        """The chosen settings in words or, if there are none, the message."""
        if self.settings is None:
            return self.message
        parts = [
            f"{PARAMS[x].title} {PARAMS[x].unset}" for x, y in self.params.items() if y is None
        ]
        parts.append(settings_text.summary(self.settings, PARAMS.keys() - set(self.tuned)))
        return ", ".join(filter(None, (*parts, WORDS[self.status] * (self.status != "converged"))))

    def values(self, score: str) -> np.ndarray:
        return scores.of_folds(self.folds, score)

    def mean(self, score: str) -> float:
        return float(self.values(score).mean()) if self.folds else math.nan

    def std(self, score: str) -> float:
        return float(self.values(score).std()) if self.folds else math.nan


@dataclass(frozen=True, eq=False)
class Leaderboard:
    score: str
    folds: Protocol
    entries: tuple[Entry, ...]
    """The rows, in the order in which they were finished."""
    planned: int
    """How many rows it has when it is finished."""
    critical: float
    """The critical value of Student's t for these folds. A gap beyond it is not noise."""
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        """Check the rows, since they may come from a damaged project."""
        count = len(self.folds.sizes)
        rows_fit = all(
            len(entry.folds) in (0, count) and set(entry.tuned) <= PARAMS.keys()
            for entry in self.entries
        )
        folds_fit = count > 1 and min(map(min, self.folds.sizes)) > 0
        if not (rows_fit and folds_fit and self.score in scores.ALL):
            raise LcguiError("A leaderboard is damaged: its rows do not match its folds.")

    @cached_property
    def ranked(self) -> tuple[Entry, ...]:
        """The rows, best first.

        Ties go to the first to finish, and rows with no score come last.
        """

        def sort_key(entry: Entry) -> float:
            mean = entry.mean(self.score)
            return math.inf if math.isnan(mean) else -round(mean, 12)

        return tuple(sorted(self.entries, key=sort_key))

    @cached_property
    def best(self) -> Entry | None:
        """The highest row that has settings. It wins only if it beats the baseline."""
        scored = (entry for entry in self.ranked if not math.isnan(entry.mean(self.score)))
        return next((entry for entry in scored if entry.settings is not None), None)

    @cached_property
    def beats_baseline(self) -> bool | None:
        """Whether the best row leads the baseline beyond noise. None if that is unknown."""
        if self.best is None:
            return None
        return self.folds.beats_baseline(self.best.values(self.score), self.score)

    @property
    def winner(self) -> Entry | None:
        return None if self.beats_baseline is False else self.best

    def gap(self, entry: Entry) -> float:
        """Return a row's mean score minus the best row's."""
        return entry.mean(self.score) - self.best.mean(self.score) if self.best else math.nan

    def within_noise(self, entry: Entry) -> bool | None:
        """Whether chance can explain a row's gap. None if it has no gap.

        Folds share training rows, so the plain t-test is far too confident. Nadeau and Bengio
        (2003) widen its variance by the ratio of scored rows to training rows.
        """
        if self.best is None or math.isnan(self.gap(entry)):
            return None
        if entry.model == BASELINE and self.beats_baseline is not None and self.gap(entry) < 0:
            return not self.beats_baseline
        gaps = entry.values(self.score) - self.best.values(self.score)
        train, scored = np.sum(self.folds.sizes, 0)
        error = math.sqrt((1 / len(gaps) + scored / train) * gaps.var(ddof=1))
        return bool(abs(gaps.mean()) <= self.critical * error + 1e-12)

    def standing(self, entry: Entry, unclear: str = "could be chance") -> str:
        """Describe a row's gap to the best. `unclear` is for a gap that chance can explain."""
        if entry is self.best:
            return "best" if self.winner else "no winner"
        if (noise := self.within_noise(entry)) is None:
            return "" if entry.folds else "not run" if entry.skipped else "failed"
        return unclear if noise else "better" if self.gap(entry) > 0 else "worse"

    @property
    def heading(self) -> str:
        return f"{scores.TITLES[self.score]} by {self.folds.description}"

    @property
    def verdict(self) -> str:
        if (best := self.best) is None:
            failures = (x.message for x in self.entries if not x.folds)
            return next(failures, "No model has a score yet.")
        score = f"{best.mean(self.score):.3f} ± {best.std(self.score):.3f}"
        finished = len(self.entries) >= self.planned
        if self.winner is None:
            subject = "No model" + " so far" * (not finished)
            return self.folds.no_winner(subject, self.score, score)
        lead = "Best" if finished else f"Best so far ({len(self.entries)} of {self.planned} rows)"
        choice = f" ({best.choice})" if best.choice else ""
        return f"{lead}: {best.title}{choice}, with {scores.TITLES[self.score]} {score}."

    @property
    def shown_scores(self) -> tuple[str, ...]:
        """The scores that get a column. The one that ranks the rows is first."""
        return tuple(dict.fromkeys((self.score, "accuracy", "f1", *scores.RANKING)))

    def readable(self) -> tuple[list[str], list[list[str]]]:
        """Return a header and a row of text for each of `ranked`, for people to read."""
        first, *others = self.shown_scores
        header = ["model", "settings", *(scores.TITLES[name] for name in self.shown_scores)]
        header.insert(3, "gap to the best")
        rows = []
        for entry in self.ranked:
            gap, standing = self.gap(entry), self.standing(entry)
            if entry is not self.best and not math.isnan(gap):
                standing = f"{round(gap, 3) + 0.0:+.3f}, {standing}".replace("-", "−")
            spread = f"{scores.shown(entry.mean(first))} ± {scores.shown(entry.std(first))}"
            figures = [spread, *(scores.shown(entry.mean(name)) for name in others)]
            if not entry.folds:
                figures = [""] * len(figures)
            time = f"{entry.seconds:.{2 if entry.seconds < 10 else 0}f} s"
            rows.append([entry.title, entry.choice, figures[0], standing, *figures[1:], time])
        return [*header, "time"], rows

    def table(self) -> tuple[list[str], list[list[Any]]]:
        """Return a header and a row for each of `ranked`, for export."""
        title, others = scores.TITLES[self.score], [x for x in scores.ALL if x != self.score]
        header = ["model", "features", "settings", f"mean {title}", f"deviation of {title}"]
        header += ["gap to the best", "standing", *(scores.TITLES[name] for name in others)]
        return [*header, "seconds", "message"], [
            [
                entry.model_title,
                entry.features_title,
                settings_text.values_text(entry.params),
                entry.mean(self.score),
                entry.std(self.score),
                self.gap(entry),
                self.standing(entry, "within noise"),
                *map(entry.mean, others),
                entry.seconds,
                entry.message,
            ]
            for entry in self.ranked
        ]
