"""Logistic regression: one weight vector for two classes, one against the rest for more."""

from functools import partial

from lcgui.core.models.linear import training
from lcgui.core.models.linear.losses import LOGISTIC
from lcgui.core.models.linear.model import LinearModel

LEARNER = training.learner(LOGISTIC)
restore = partial(LinearModel.restore, LOGISTIC)
after_updates = partial(training.after_updates, LOGISTIC)
