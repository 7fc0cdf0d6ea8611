"""The experiments of the pedestrian study.

It imports no NumPy, since `lcgui --help` shows its defaults.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from lcgui.core.learning.settings import Settings

DEFAULTS = Settings("logistic", solver="bgd", step_size=0.01, standardize=True)
ADJUSTABLE = ("step_size", "iterations", "lam", "standardize", "seed")
ITERATIONS = (200, 500, 800, 1000, 1500, 2000)
STEP_SIZES = (0.01, 0.05, 0.1)
ROUNDS = (10, 15, 20)


@dataclass(frozen=True)
class Trial:
    """One training run of the study."""

    settings: Settings
    updates: int = 0
    """The number of single-sample updates after which SGD stops. With 0, the iterations decide."""

    def passes(self, samples: int) -> float:
        """Return how many times training reads the data."""
        if self.updates:
            return self.updates / samples
        return self.settings.iterations * (
            self.settings.rounds if self.settings.model == "boosted" else 1
        )

    @property
    def title(self) -> str:
        settings = self.settings
        model = f"AdaBoost of {settings.rounds}" if settings.model == "boosted" else "Logistic"
        length = f"{settings.iterations:,} iterations"
        if self.updates:
            length = f"{self.updates:,} single-sample updates"
        solver = settings.solver.upper()
        return f"{model}, {solver}, step {settings.step_size:g}, {length}, λ {settings.lam:g}"


@dataclass(frozen=True, eq=False)
class Experiment:
    """Some series of trials that vary one parameter."""

    title: str
    setting: str
    """What is held fixed, as a sentence."""
    axis: str
    """The parameter that runs along each series."""
    values: tuple[Any, ...]
    series: Mapping[str, tuple[Trial, ...]]

    @property
    def trials(self) -> list[Trial]:
        return [trial for trials in self.series.values() for trial in trials]


def experiments(base: Settings) -> tuple[Experiment, ...]:
    """Return the five experiments that choose the settings. The final test follows them."""

    def along(axis: str, values: tuple, series: dict[str, Settings]) -> tuple[str, tuple, dict]:
        trials = {
            name: tuple(Trial(replace(settings, **{axis: value})) for value in values)
            for name, settings in series.items()
        }
        return axis, values, trials

    free, boosted = replace(base, lam=0), replace(base, model="boosted", rounds=ROUNDS[0])
    sgd = replace(free, solver="sgd", batch_size=1)
    solvers = along("iterations", ITERATIONS, {"BGD": free, "SGD, passes": sgd})
    solvers[2]["SGD, single updates"] = tuple(Trial(sgd, count) for count in ITERATIONS)
    step, lam = f"step size {base.step_size:g}", f"lambda {base.lam:g}"
    return (
        Experiment(
            "SGD against BGD",
            f"No regularisation, {step}. SGD is shown twice. In “passes”, an iteration uses all "
            "the training samples. In “single updates”, it uses one.",
            *solvers,
        ),
        Experiment(
            "Step size",
            f"BGD, {ITERATIONS[0]} iterations, {lam}.",
            *along("step_size", STEP_SIZES, {"BGD": replace(base, iterations=ITERATIONS[0])}),
        ),
        Experiment(
            "Regularisation",
            f"BGD, {step}. Compares lambda 0 with {lam}.",
            *along("iterations", ITERATIONS, {"Without L2": free, "With L2": base}),
        ),
        Experiment(
            "One model against AdaBoost",
            f"BGD, {step}, {lam}.",
            *along("iterations", ITERATIONS[:4], {"Logistic": base, "AdaBoost of 10": boosted}),
        ),
        Experiment(
            "Rounds of AdaBoost",
            f"BGD, {step}, {base.iterations:,} iterations, {lam}.",
            *along("rounds", ROUNDS, {"AdaBoost": boosted}),
        ),
    )
