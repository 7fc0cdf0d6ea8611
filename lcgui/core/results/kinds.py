"""Every kind of result, in the order of the report's sections."""

from lcgui.core.results.declaration import Request
from lcgui.core.results.detector_score import DetectorScoreRequest
from lcgui.core.results.final_test import FinalTestRequest
from lcgui.core.results.four_ways import FourWaysRequest
from lcgui.core.results.importance import ImportanceRequest
from lcgui.core.results.leaderboard import LeaderboardRequest
from lcgui.core.results.learning_curve import LearningCurveRequest
from lcgui.core.results.predictions import OpenModelRequest, PredictionsRequest
from lcgui.core.results.study import StudyRequest
from lcgui.core.results.sweep import SweepRequest

KINDS: tuple[type[Request], ...] = (
    LeaderboardRequest,
    SweepRequest,
    LearningCurveRequest,
    FourWaysRequest,
    ImportanceRequest,
    FinalTestRequest,
    DetectorScoreRequest,
    StudyRequest,
    PredictionsRequest,
    OpenModelRequest,
)
