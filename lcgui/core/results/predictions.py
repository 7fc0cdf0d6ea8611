"""Predictions for new data, and links to saved models, as kinds of result.

Their input is the file in `Result.source` and not the open data, so `project.applying` computes
them, and the report leaves them out.
"""

from dataclasses import dataclass

from lcgui.core.comparing.predictions import OpenedModel, Predictions
from lcgui.core.results.declaration import Request


@dataclass(frozen=True)
class PredictionsRequest(Request):
    kind, value_type, in_report = "predictions", Predictions, False

    def title(self, value: Predictions, data_name: str) -> str:
        return f"predictions for {data_name}"


@dataclass(frozen=True)
class OpenModelRequest(Request):
    kind, value_type, in_report = "model", OpenedModel, False

    def title(self, value: OpenedModel, data_name: str) -> str:
        return f"link to the model {data_name}"
