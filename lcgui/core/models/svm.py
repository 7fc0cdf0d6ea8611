"""The linear support vector machine: the hinge loss, summed over the wrong classes."""

from lcgui.core.base.glossary import define
from lcgui.core.linear.declaration import LinearLearner


class SVM(LinearLearner):
    title = "SVM"
    about = define("SVM")
    menu_order = 40
    estimator = "SVMClassifier"
    loss = "hinge"
    smooth = False


LEARNER = SVM()
