"""Logistic regression: one weight vector for two classes, one against the rest for more."""

from functools import partial

from lcgui.core import linear_training
from lcgui.core.linear import LinearModel
from lcgui.core.losses import LOGISTIC

LEARNER = linear_training.learner(LOGISTIC)
restore = partial(LinearModel.restore, LOGISTIC)
after_updates = partial(linear_training.after_updates, LOGISTIC)
