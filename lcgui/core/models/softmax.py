"""Softmax: a row of weights for each class, trained together."""

from lcgui.core.base.glossary import define
from lcgui.core.linear.declaration import LinearLearner


class Softmax(LinearLearner):
    title = "Softmax"
    about = define("softmax")
    menu_order = 30
    estimator = "SoftmaxClassifier"
    loss = "softmax"


LEARNER = Softmax()
