"""The four ways to choose a setting, as a kind of result. No command repeats it."""

from dataclasses import dataclass, replace

from lcgui.core.base.tasks import Task
from lcgui.core.comparing import four_ways, sweep
from lcgui.core.comparing.four_ways import FourWays
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.results.declaration import Request


@dataclass(frozen=True)
class FourWaysRequest(Request):
    kind, value_type = "four_ways", FourWays

    settings: Settings | None
    """The settings, with the first of the values. None if a project of version 2 saved it."""
    name: str
    values: tuple[int | float, ...]
    positive: int | None

    def run(self, document: Document, test: Dataset | None) -> Task[FourWays]:
        assert self.settings is not None
        problem = replace(document, positive=self.positive).problem()
        return four_ways.four_ways(problem, self.settings, self.name, self.values)

    def is_quick(self, data: Dataset) -> bool:
        assert self.settings is not None
        tried = sweep.candidates(self.settings, {self.name: self.values})
        return sweep.is_quick(data, tried, four_ways.PARTS * len(four_ways.held_out_parts(data)))

    def title(self, value: FourWays, data_name: str) -> str:
        return f"four ways to choose {PARAMS[value.name].title} on {data_name}"
