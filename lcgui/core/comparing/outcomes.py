"""What the long jobs have found: leaderboards, sweeps, the four ways, studies and final tests."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from weakref import ref

from lcgui.core.comparing.four_ways import FourWays
from lcgui.core.comparing.leaderboard.board import Leaderboard
from lcgui.core.comparing.pedestrian_study.study import Study
from lcgui.core.comparing.predictions import OpenedModel, Predictions
from lcgui.core.comparing.sweep import Sweep
from lcgui.core.comparing.test_sets import FinalScore
from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset
from lcgui.core.learning import settings_text
from lcgui.core.learning.settings import PARAMS

Value = Leaderboard | Sweep | FourWays | Study | FinalScore | Predictions | OpenedModel


@dataclass(frozen=True, eq=False)
class Request:
    """What a job was asked."""

    data_name: str
    digest: str
    """Of all but the data that decides the answer."""
    data: "ref[Dataset] | None" = None
    """Weak, since a result needs none of the data, and must not keep it in memory or in a file."""

    @classmethod
    def of(cls, data: Dataset, *choices: object) -> "Request":
        return cls(data.name, hashlib.sha256(repr(choices).encode()).hexdigest()[:16], ref(data))

    def is_of(self, data: Dataset | None) -> bool:
        return data is not None and self.data is not None and self.data() is data

    def remark(self, data: Dataset) -> str:
        """Whose result this is, if it is not that data's."""
        if self.is_of(data):
            return ""
        earlier = "an earlier state of " * (self.data_name == data.name)
        return f"This is the result for {earlier}{self.data_name}."

    def same_as(self, other: "Request | None") -> bool:
        if other is None or other.data is None:
            return False
        return self.digest == other.digest and self.is_of(other.data())


@dataclass(frozen=True, eq=False)
class Outcome:
    request: Request
    value: Value
    asked: bool = True
    """False for a quick job that ran by itself. Its page can do it again, so it is not work."""
    source: Path | None = None
    """The model that was opened, or the data that was predicted."""

    @property
    def title(self) -> str:
        match value := self.value:
            case Leaderboard():
                what = f"leaderboard by {scores.TITLES[value.score]}"
            case Sweep():
                names = " and ".join(PARAMS[name].title for name in value.axes)
                model = settings_text.value_text("model", value.cells[0].settings.model)
                what = f"sweep of {names} for {model}"
            case Predictions():
                return f"predictions for {self.request.data_name}"
            case OpenedModel():
                return f"link to the model {self.request.data_name}"
            case FourWays():
                what = f"four ways to choose {PARAMS[value.name].title}"
            case Study():
                what = f"study at step size {value.settings.step_size:g}"
            case FinalScore():
                score = scores.main_score(value.evaluation.positive)
                figure = f"{scores.TITLES[score]} {scores.shown(value.evaluation.scores[score])}"
                model = settings_text.value_text("model", value.settings.model)
                what = (
                    f"final test of {model} ({', '.join(filter(None, (value.features, figure)))})"
                )
        return f"{what} on {self.request.data_name}"


def with_outcome(
    outcomes: tuple[Outcome, ...], new: Outcome, instead_of: Outcome | None = None
) -> tuple[Outcome, ...]:
    """A result that was asked for stays. One that ran by itself gives way to its page's next."""
    kind = type(new.value)
    stay = (old for old in outcomes if old.asked or not isinstance(old.value, kind))
    return (*(old for old in stay if old is not instead_of), new)
