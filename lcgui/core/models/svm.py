"""The linear support vector machine: the hinge loss, summed over the wrong classes."""

from functools import partial

from lcgui.core.models.linear import training
from lcgui.core.models.linear.losses import HINGE
from lcgui.core.models.linear.model import LinearModel

LEARNER = training.learner(HINGE)
restore = partial(LinearModel.restore, HINGE)
