"""k nearest neighbours, exactly."""

from lcgui.core.models.knn.model import LEARNER, restore

__all__ = ["LEARNER", "restore"]
