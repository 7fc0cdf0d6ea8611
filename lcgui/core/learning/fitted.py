"""A fitted model, and the capabilities that some have. Importing this imports no NumPy."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self

from lcgui.core.learning.explanation import Explanation, ExplanationTable, Marks, number

if TYPE_CHECKING:
    import numpy as np

    from lcgui.core.base.tasks import Task
    from lcgui.core.data.grid import Bounds, Grid, Regions
    from lcgui.core.features.preprocess import Preprocessor

Measure = Literal["probability", "vote", "score"]


@dataclass(frozen=True)
class Cutoff:
    """A two-class model's threshold: the positive class, and the least support that predicts it."""

    place: int
    """The positive class's index in `Model.classes`."""
    level: float

    @property
    def tolerance(self) -> float:
        """The largest gap between two scores that give the same probability at this level."""
        return 1e-14 / max(self.level * (1 - self.level), 1e-300)

    @property
    def odds(self) -> tuple[float, float]:
        """The factors for the two classes' probabilities with which the larger product wins."""
        return (self.level, 1 - self.level) if self.place else (1 - self.level, self.level)

    def places(self, support: np.ndarray) -> np.ndarray:
        """Return the index of the class that wins, from the support for the positive one."""
        return ((support >= self.level) == bool(self.place)).astype("int16")


class Model:
    """A fitted classifier. A subclass needs only `classes`, `scores` and `arrays`.

    It takes features as `Dataset.X` has them, with missing values, and predicts class codes. Its
    *support* for a class is a probability, a share of the vote or a score: see `measure`.
    """

    classes: np.ndarray
    """The codes that it can predict, in order."""
    cutoff: Cutoff | None = None
    """Its threshold, if any. This then decides in place of the highest support."""
    shaded = False
    """Whether its regions have a `certainty`. Those of a model with probabilities always do."""
    shade_title = ""
    """What that certainty is, if it is not the lead of the highest support."""

    def with_cutoff(self, cutoff: Cutoff | None) -> Self:
        if cutoff == self.cutoff:
            return self
        model = copy(self)
        object.__setattr__(model, "cutoff", cutoff)  # most models are frozen
        return model

    def apply_cutoff(self, codes: np.ndarray, support: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the codes that the cutoff gives, or `codes` if there is none; and the support."""
        if self.cutoff is not None:
            codes = self.classes[self.cutoff.places(support[:, self.cutoff.place])]
        return codes, support

    def scores(self, X: np.ndarray) -> np.ndarray:
        """Return (samples, len(classes)) scores. The highest wins, and a tie goes to the first."""
        raise NotImplementedError

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays that `Learner.restore` needs, besides the settings."""
        raise NotImplementedError

    @property
    def measure(self) -> Measure:
        """The kind of support that it gives a class."""
        return "score"

    @property
    def summary(self) -> str:
        """A sentence on what training made, if there is anything to say."""
        return ""

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return (samples,) predicted codes."""
        return self.predict_with_support(X)[0]

    def predict_with_support(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the predicted codes, and (samples, len(classes)) support for each class."""
        scores = self.scores(X)
        return self.apply_cutoff(self.classes[scores.argmax(1)], scores)

    def regions(self, grid: Grid, previous: tuple[Model, Regions] | None = None) -> Task[Regions]:
        """Predict at each pixel, for two features. What `previous` drew may be reused."""
        from lcgui.core.learning import chunked

        return chunked.regions(self, grid, self.measure == "probability")

    def marks(self, bounds: Bounds, tree: int | None) -> Marks:
        """Return what it draws over its regions within `bounds`, for two features.

        `tree` is the one that the user is looking at, if any.
        """
        return Marks()

    def section(self, origin: np.ndarray, basis: np.ndarray) -> Model | None:
        """Return a model of two features (u, v) that equals this one at `origin + (u, v) @ basis`.

        Return None if there is no such model to draw.
        """
        return None

    def explain(self, point: np.ndarray, names: list[str], truth: int) -> Explanation:
        """Explain the prediction at a point.

        `names` are the classes' names. A loss is given as if the point's class were `truth`.
        """
        (code,), (support,) = self.predict_with_support(point[None])
        winner, classes = int(code), self.classes.tolist()
        place = classes.index(winner)
        rows = [(names[code], number(value)) for code, value in zip(classes, support, strict=True)]
        table = ExplanationTable(("class", self.measure), rows, classes, (place,))
        summary = f"{names[winner]}, {self.measure} {number(support[place])}"
        story = self.explain_threshold(support, names)
        tie = ", as another class does" * int((support == support[place]).sum() > 1)
        story = story or f"{names[winner]} has the highest {self.measure}{tie}."
        return Explanation(point, winner, summary, story, (table,))

    def explain_threshold(self, support: np.ndarray, names: list[str]) -> str:
        """Say how the threshold decided, from one sample's support. Empty if there is none."""
        if (cutoff := self.cutoff) is None:
            return ""
        names, level = [names[code] for code in self.classes], cutoff.level
        value = float(support[cutoff.place])
        winner = names[int(cutoff.places(support[cutoff.place]))]
        reached = value >= level
        shown = (f"{value:.{digits}g}" for digits in range(3, 18))
        figure = next(text for text in shown if (float(text) >= level) == reached)
        comparison = f"{figure}, {'at least' if reached else 'below'} the threshold of {level}"
        comparison = comparison.replace(" -", " −").replace("-", "−", figure.startswith("-"))
        return f"The {self.measure} for {names[cutoff.place]} is {comparison}, so this is {winner}."


class Templated(Model):
    """A model with weights for each class, which can be shown as a picture or as bars."""

    preprocessor: Preprocessor
    template_remark = ""
    shaded = True

    def templates(self) -> tuple[list[int], np.ndarray]:
        """Return each row's class, and (rows, terms) weights."""
        raise NotImplementedError


class Additive(Model):
    """A model whose `scores` are a sum with one part for each term of its `preprocessor`."""

    preprocessor: Preprocessor

    def partial_scores(self, X: np.ndarray, features: np.ndarray) -> np.ndarray:
        """Return what some features add to the scores, up to a constant for each class.

        The terms must be the features themselves: see `Preprocessor.straight`.
        """
        raise NotImplementedError

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """Return (samples,) the codes that these `scores` predict."""
        raise NotImplementedError


class Editable(Templated, Additive):
    """A model whose `scores` are Wx + b. Training can go on from a W and b that are set by hand.

    Two classes may have a single row of scores, for the later class.
    """

    bias: np.ndarray
    """(rows,) b for the terms as the preprocessor gives them."""

    @property
    def coef(self) -> np.ndarray:
        """(rows, terms) W, in the units of the input."""
        raise NotImplementedError

    @property
    def intercept(self) -> np.ndarray:
        raise NotImplementedError

    @property
    def margin(self) -> float | None:
        """The lead over every other score from which a sample has zero loss, if there is one."""
        return None

    @property
    def row_codes(self) -> list[int]:
        """The class that each row of W scores."""
        return self.classes[-len(self.bias) :].tolist()

    def sample_losses(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Return (samples,) each sample's loss, or NaN if the model does not know its class."""
        raise NotImplementedError


class Layered(Model):
    """A model made of layers of units. Each unit weighs the outputs of the layer before."""

    preprocessor: Preprocessor

    @property
    def activation(self) -> str:
        raise NotImplementedError

    def layers(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return each layer's (units, inputs) weights and (units,) biases.

        The last gives the scores.
        """
        raise NotImplementedError

    def sums(self, X: np.ndarray, layer: int) -> np.ndarray:
        """Return (samples, units) Wx + b of one layer."""
        raise NotImplementedError

    def activate(self, sums: np.ndarray) -> np.ndarray:
        """Apply the hidden units' activation function to their sums."""
        raise NotImplementedError


def unit_name(layer: int, unit: int, hidden_layers: int) -> str:
    """Name a hidden unit, such as "h3" or, among several layers, "h2.3"."""
    return f"h{layer + 1}.{unit + 1}" if hidden_layers > 1 else f"h{unit + 1}"


class Reweighting(Model):
    """An ensemble that adds members one by one, each trained with new sample weights."""

    def sample_weights(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Return (samples,) the weights that the next member would be trained with."""
        raise NotImplementedError

    def newest(self) -> list[tuple[int, Editable]]:
        """Return the latest members, each with the class that it votes for."""
        raise NotImplementedError


class InstanceBased(Model):
    """A model that keeps its training samples, and can find those nearest to other samples."""

    rows: np.ndarray
    """Each training sample's row in the data."""

    def kneighbors(self, X: np.ndarray, k: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return (samples, k) distances, and indices of training rows, nearest first."""
        raise NotImplementedError
