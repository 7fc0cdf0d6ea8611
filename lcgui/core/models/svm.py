"""The linear support vector machine: the hinge loss, summed over the wrong classes."""

from functools import partial

from lcgui.core import linear_training
from lcgui.core.linear import LinearModel
from lcgui.core.losses import HINGE

LEARNER = linear_training.learner(HINGE)
restore = partial(LinearModel.restore, HINGE)
