"""Softmax: a row of weights for each class, trained together."""

from lcgui.core.linear.declaration import LinearLearner


class Softmax(LinearLearner):
    title = "Softmax"
    about = "Softmax regression: a score for each class, turned into probabilities."
    menu_order = 30
    estimator = "SoftmaxClassifier"
    loss = "softmax"


LEARNER = Softmax()
