"""A detector's kept score as a kind of result.

Its input is an album of photographs as well as the data, so Detect computes it, and not `run`.
"""

from dataclasses import dataclass
from typing import Self

from lcgui.core.data.search import Search
from lcgui.core.detection.kept_score import DetectorScore
from lcgui.core.document import Document
from lcgui.core.learning.settings import Settings
from lcgui.core.results.declaration import Request


@dataclass(frozen=True)
class DetectorScoreRequest(Request):
    kind, value_type = "detector_score", DetectorScore

    settings: Settings
    search: Search
    positive: int | None
    validation_rows: str
    """The document's `validation_hash`."""
    step: int | None = None
    """The step of training at which the model was scored, if that was not the last."""

    @classmethod
    def of(cls, document: Document, step: int | None = None) -> Self:
        fields = document.settings, document.search, document.positive_class
        return cls(*fields, document.validation_hash, step)

    def title(self, value: DetectorScore, data_name: str) -> str:
        return f"score of “{value.name}” on {value.album}"
