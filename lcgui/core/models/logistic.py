"""Logistic regression: one weight vector for two classes, one against the rest for more."""

from lcgui.core.linear.declaration import LinearLearner


class Logistic(LinearLearner):
    title = "Logistic"
    about = "Logistic regression: one line for two classes, one against the rest for more."
    menu_order = 20
    estimator = "LogisticClassifier"
    loss = "logistic"


LEARNER = Logistic()
