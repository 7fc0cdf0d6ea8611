"""The score that the user chose, which leads the report and the final test."""

from collections.abc import Sequence

from lcgui.core.data.dataset import Identity
from lcgui.core.results.declaration import Result
from lcgui.core.results.leaderboard import LeaderboardRequest
from lcgui.core.results.sweep import SweepRequest


def chosen_score(results: Sequence[Result], data: Identity) -> str | None:
    """Return the score of the last leaderboard or sweep that was asked for on this data, if any."""
    for result in reversed(results):
        ranks = isinstance(result.request, LeaderboardRequest | SweepRequest)
        if ranks and result.asked and result.data.is_related(data):
            return result.value.score
    return None
