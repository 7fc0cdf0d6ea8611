"""Nearest class mean: a whole model in one file."""

from dataclasses import dataclass
from typing import Any, ClassVar

from lcgui.core.learning.declaration import Learner
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.params import Setting


@dataclass(frozen=True, eq=False)
class Means(Model):
    classes: Any
    means: Any
    preprocessor: Any

    def scores(self, X):
        return -((self.preprocessor.apply(X)[:, None] - self.means) ** 2).sum(2)

    def arrays(self):
        return {"classes": self.classes, "means": self.means} | self.preprocessor.arrays()


class Centroid(Learner):
    title = "Means"
    about = "The nearest class mean decides."
    own: ClassVar = {
        "shrink": Setting(
            "shrink", "--shrink", "How far each mean is drawn towards the origin.",
            float, default=0.0, slider=(0, 0.9), most=1,
        ),
    }  # fmt: skip

    def fit(self, problem, settings):
        import numpy as np

        from lcgui.core.base.tasks import finish
        from lcgui.core.features.preprocess import learn

        filling = finish(learn(problem.data.X, problem.train, standardize=False))
        X, codes = filling.apply(problem.data.X[problem.train]), problem.data.codes[problem.train]
        means = np.array([X[codes == code].mean(0) for code in problem.classes])
        return Means(problem.classes, means * (1 - settings.shrink), filling)

    def restore(self, arrays, settings):
        from lcgui.core.features.preprocess import Preprocessor, saved_array
        from lcgui.core.learning.checks import saved_classes

        classes, filling = saved_classes(arrays), Preprocessor.restore(arrays)
        return Means(classes, saved_array(arrays, "means", (len(classes), filling.terms)), filling)


LEARNER = Centroid()
