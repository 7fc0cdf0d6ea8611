"""Softmax: a row of weights for each class, trained together."""

from functools import partial

from lcgui.core import linear_training
from lcgui.core.linear import LinearModel
from lcgui.core.losses import SOFTMAX

LEARNER = linear_training.learner(SOFTMAX)
restore = partial(LinearModel.restore, SOFTMAX)
