"""Logistic regression: one weight vector for two classes, one against the rest for more."""

from lcgui.core.base.glossary import define
from lcgui.core.linear.declaration import LinearLearner


class Logistic(LinearLearner):
    title = "Logistic"
    about = define("logistic")
    menu_order = 20
    estimator = "LogisticClassifier"
    loss = "logistic"


LEARNER = Logistic()
