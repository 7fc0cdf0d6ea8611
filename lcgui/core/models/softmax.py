"""Softmax: a row of weights for each class, trained together."""

from functools import partial

from lcgui.core.models.linear import training
from lcgui.core.models.linear.losses import SOFTMAX
from lcgui.core.models.linear.model import LinearModel

LEARNER = training.learner(SOFTMAX)
restore = partial(LinearModel.restore, SOFTMAX)
