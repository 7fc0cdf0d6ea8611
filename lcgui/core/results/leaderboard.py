"""The leaderboard as a kind of result."""

from dataclasses import dataclass, replace

from lcgui.core.base.tasks import Task
from lcgui.core.comparing import folds
from lcgui.core.comparing.leaderboard import tuning
from lcgui.core.comparing.leaderboard.board import Leaderboard
from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document, arguments
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.results.declaration import Command, Request


@dataclass(frozen=True)
class LeaderboardRequest(Request):
    kind, value_type, tries_all_features = "leaderboard", Leaderboard, True

    score: str
    positive: int | None
    seed: int
    shuffle: bool
    folds: int = 5
    models: tuple[str, ...] = ()
    """The models to try, in place of all."""
    only_features: str = ""
    """The one image feature to try, in place of all."""

    def run(self, document: Document, test: Dataset | None) -> Task[Leaderboard]:
        problem = replace(document, positive=self.positive).problem()
        splits = yield from folds.cross_validation(problem, self.folds, self.shuffle, self.seed)
        options = self.score, self.seed, self.models, not self.only_features
        return (yield from tuning.leaderboard(splits, *options))

    def title(self, value: Leaderboard, data_name: str) -> str:
        return f"leaderboard by {scores.TITLES[value.score]} on {data_name}"

    def command(self, document: Document, value: Leaderboard) -> Command | None:
        if value.best is None:
            return None
        words = [
            *arguments.fold_options(document.data, self.folds, self.shuffle),
            "--score",
            self.score,
        ]
        words += ["--features", self.only_features] * bool(self.only_features)
        words += ["--models", ",".join(self.models)] * bool(self.models)
        document, without = replace(document, positive=self.positive), PARAMS.keys() - {"seed"}
        return Command(
            "compare",
            document,
            Settings(seed=self.seed),
            words,
            without=without,
            shuffle=self.shuffle,
        )
