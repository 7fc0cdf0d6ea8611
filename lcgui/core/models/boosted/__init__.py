"""AdaBoost of logistic models."""

from lcgui.core.models.boosted.training import LEARNER, restore

__all__ = ["LEARNER", "restore"]
