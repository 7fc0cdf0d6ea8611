"""The sliders and switches of a web page: which a step gets, and the values that they offer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lcgui.core.canvas.projection import Plane
from lcgui.core.comparing import sweep
from lcgui.core.document import Document, edits, panels
from lcgui.core.document.view import View
from lcgui.core.features import terms
from lcgui.core.learning import settings_text
from lcgui.core.learning.registry import learner
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import PARAMS
from lcgui.core.linear.feature_space import terms_in_use
from lcgui.core.linear.updates import batches_of

MOST_VALUES = 30
MOST_STEP_FRAMES = 100
"""The most frames of a lesson's step. Its controls skip values to stay within this."""
_PLACES = 13
"""How many places of the probe, or how many samples, a control offers."""


@dataclass(frozen=True)
class Control:
    name: str
    """A setting, another name that `applied` knows, or "shift", which only its panel holds."""
    title: str
    labels: dict[Any, str]
    """The values in order, and their captions."""
    start: Any
    is_slider: bool = True

    @property
    def start_place(self) -> int:
        return list(self.labels).index(self.start)

    def thinned(self, most: int) -> "Control":
        """Keep at most so many values, evenly spaced, with both ends and the first one shown."""
        if len(self.labels) <= most:
            return self
        places = {*np.linspace(0, len(self.labels) - 1, most - 1).round(), self.start_place}
        kept = (item for place, item in enumerate(self.labels.items()) if place in places)
        return replace(self, labels=dict(kept))


def applied(document: Document, view: View, values: dict[str, Any]) -> tuple[Document, View]:
    """Return the document and the view that have these values of the controls."""
    tuned = document.tuned(**{name: value for name, value in values.items() if name in PARAMS})
    if tuned is not document and tuned.start is None:  # the window also goes to the run's end
        view = replace(view, step=None)
    document = tuned
    for name, value in values.items():
        if name == "play":
            view = replace(view, step=value[0], batch=value[1])
        elif name in vars(view):  # such as the probe
            view = replace(view, **{name: value})
        elif name == "rotate":
            document = edits.rotate(document, -value)
        elif name == "positive":
            document = replace(document, positive=value)
        elif name == "overlap":
            document = replace(document, search=replace(document.search, overlap=value))
    return document, view


def of_setting(name: str, values: Sequence[Any], document: Document) -> Control:
    """Make a setting's control. It starts at the document's value, if that is one of `values`."""
    labels = {value: settings_text.value_text(name, value) for value in values}
    now = getattr(document.settings, name)
    is_slider = PARAMS[name].type in (int, float, tuple)
    return Control(name, PARAMS[name].title, labels, now if now in labels else values[0], is_slider)


def of_step(document: Document, view: View, run: Run) -> list[Control]:
    """Choose at most two controls for a lesson's step, from those that it shows in the window."""
    kind = learner(document.settings.model)
    named = [kind.main_param or "", "play"] if view.controls is None else list(view.controls)
    if kind.axis and "play" in named and (kind.steps_are_settings or kind.axis.setting in named):
        named[named.index("play")] = kind.axis.setting
    if view.workspace == "compare":
        return []
    offered = [_named(name, document, view, run) for name in dict.fromkeys(named)]
    controls = [each for each in offered if each and len(each.labels) > 1]
    controls = sorted(controls, key=lambda each: not each.is_slider)[:2]
    is_simple = math.prod(len(each.labels) for each in controls) <= 2
    if is_simple and (pointing := _in_place_of_pointing(document, view, run)):
        controls.append(pointing)
    if len(controls) < 2:
        return [each.thinned(MOST_VALUES) for each in controls]
    fewest = min(*(len(each.labels) for each in controls), math.isqrt(MOST_STEP_FRAMES))
    return [each.thinned(min(MOST_STEP_FRAMES // fewest, MOST_VALUES)) for each in controls]


def _named(name: str, document: Document, view: View, run: Run) -> Control | None:
    data, settings = document.data, document.settings
    if name == "play" and learner(settings.model).axis:
        return _play(view, run)
    if name == "rotate" and document.planar:
        angles = sorted({*range(0, 91, 5), round(-document.angle)})
        return Control(name, "rotate", {x: f"{x}°" for x in angles}, round(-document.angle))
    if name == "positive" and document.positive_class is not None:
        names = {code: data.class_names[code] for code in data.counts.nonzero()[0].tolist()}
        return Control(name, "positive class", names, document.positive_class, is_slider=False)
    if name == "search" and view.page == "suppression":
        shares = sorted({*(x / 10 for x in range(11)), document.search.overlap})
        return Control("overlap", "overlap", {x: f"{x:g}" for x in shares}, document.search.overlap)
    if name == "model" or name in settings_text.in_use(settings):
        if name == "standardize":
            document = document.tuned(standardize=run.settings.standardize)
        return of_setting(name, _values(name, document, run), document)
    return None


def _values(name: str, document: Document, run: Run) -> list[Any]:
    """Return a setting's own value, and round ones along its slider in the window."""
    param, data, now = PARAMS[name], document.data, getattr(document.settings, name)
    values = list(sweep.suggestions(name, data, document.settings.model))
    low, high = param.slider
    if param.slider_end:
        high = param.slider_end(len(run.problem.train), data.samples, data.features)
    if param.type is tuple:
        return sorted({(1,), (2,), (3,), *values, now}, key=lambda x: (len(x), x))
    if param.type is int:
        values = [x for x in (*range(1, 11), *values) if low <= x <= high]
    elif param.log:
        rounded = (float(f"{digit}e{power}") for power in range(-9, 9) for digit in (1, 2, 5))
        values = [x for x in rounded if low <= x <= high]
    if param.type not in (int, float):
        return list(dict.fromkeys([*values, now]))
    numbers = sorted({x for x in (*values, now) if isinstance(x, int | float)})
    words = [] if now in numbers else [now]
    return [*numbers, None] if param.endless else [*words, *numbers]


def _play(view: View, run: Run) -> Control:
    """Make the control along a run. It has more frames near the start, where most happens."""
    axis = learner(run.settings.model).axis
    assert axis is not None
    first, last = int(run.steps[0]), int(run.steps[-1])
    step = last if view.step is None else min(max(view.step, first), last)
    places: list[tuple[int, int | None]]
    if view.batch is not None and (batches := batches_of(run)):
        begin = step * batches + min(view.batch, batches - 1) * (step < last)
        end = min(begin + MOST_VALUES - 1, last * batches)
        places = [divmod(done, batches) for done in range(begin, end + 1)]
        start = places[0]
    else:
        spread = np.geomspace(1, len(run.steps), MOST_VALUES - 1).round().astype(int) - 1
        steps = run.steps if len(run.steps) <= MOST_VALUES else run.steps[spread]
        places, start = [(x, None) for x in sorted({*steps.tolist(), step})], (step, None)
    labels: dict[Any, str] = {place: step_text(*place) for place in places}
    if places[-1] == (last, None):  # with other settings, the run may be longer
        labels[None, None] = labels.pop(places[-1])
    return Control("play", axis.label, labels, start if start in labels else (None, None))


def step_text(step: int, batch: int | None) -> str:
    return f"{step:,}" + (f" + {batch:,} batch{'es' * (batch > 1)}" if batch else "")


def _in_place_of_pointing(document: Document, view: View, run: Run) -> Control | None:
    """Make a control for what the window offers in its pictures and panels, such as the probe."""
    data, settings = document.data, document.settings
    if (view.workspace, view.page) == ("inspect", "sample") and data.samples:
        # In this order, the first is the one that Inspect picks by itself.
        order = np.argsort(-(document.validates * len(data.classes) + data.codes), kind="stable")
        order = order[: document.validates.sum() or None]
        rows = order[:: math.ceil(len(order) / _PLACES)].tolist()
        labels = {row: str(data.sample_number(row)) for row in rows}
        return Control("sample", "sample", labels, rows[0])
    if (view.workspace, view.page) == ("inspect", "gap") and data.images is not None:
        return Control("shift", "shift", {x: f"{x}%" for x in range(0, 41, 2)}, 0)
    if view.workspace != "explore" or not document.planar:
        return None
    if view.panel == "features" and "features" in panels.applicable(document):
        used = set(terms_in_use(settings))
        changes = {terms.spelt(list(used)): ", ".join(terms.captions(terms_in_use(settings)))}
        for term, caption in zip(terms.TERMS, terms.captions(terms.TERMS), strict=True):
            if others := used ^ {term}:
                changes[terms.spelt(list(others))] = (
                    f"{'add' if term in others else 'drop'} {caption}"
                )
        return Control("terms", "features", changes, next(iter(changes)), is_slider=False)
    if view.probe is not None and view.tool == "probe":
        window, (x, y) = view.window or Plane.of_two_features(data).first_window(), view.probe
        across = window.x + window.width * np.linspace(-0.45, 0.45, _PLACES)
        digits = 2 - math.floor(math.log10(window.width))
        places = sorted({*across.round(digits).tolist(), x})
        return Control("probe", "probe", {(at, y): f"x = {at + 0:.6g}" for at in places}, (x, y))
    if panels.shown_tree(document, view) is not None and view.step is None:
        count = len(getattr(run.model, "trees", ()))
        numbers = {index: str(index + 1) for index in range(count)}
        return Control("tree", "tree", numbers, min(view.tree, count - 1)) if count > 1 else None
    return None
