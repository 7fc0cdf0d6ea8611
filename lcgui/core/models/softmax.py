"""Softmax: a row of weights for each class, trained together."""

from functools import partial

from lcgui.core.linear import training
from lcgui.core.linear.losses import SOFTMAX
from lcgui.core.linear.model import LinearModel

LEARNER = training.learner(SOFTMAX)
restore = partial(LinearModel.restore, SOFTMAX)
