"""The linear support vector machine: the hinge loss, summed over the wrong classes."""

from lcgui.core.linear.declaration import LinearLearner


class SVM(LinearLearner):
    title = "SVM"
    about = "Linear support vector machine: the true class should win by a margin of 1."
    menu_order = 40
    estimator = "SVMClassifier"
    loss = "hinge"
    smooth = False


LEARNER = SVM()
