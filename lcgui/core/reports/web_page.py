"""A figure or a lesson as one web page, whose controls move through frames that are drawn ahead.

`gui/application/page_frames.py` draws the frames. The page's script only chooses which to show.
"""

import base64
import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.resources import RESOURCES
from lcgui.core.comparing import sweep
from lcgui.core.data import scores
from lcgui.core.document import Document
from lcgui.core.document.view import View
from lcgui.core.explaining import phrases
from lcgui.core.learning import settings_text
from lcgui.core.learning.registry import learner
from lcgui.core.learning.run import TRAIN, VALIDATION, Run
from lcgui.core.project import Lesson, Step
from lcgui.core.reports import pages
from lcgui.core.reports.page_controls import Control, of_setting
from lcgui.core.reports.page_pictures import Picture, base_of

MOST_FRAMES, MOST_STEPS, MOST_BYTES = 400, 40, 50_000_000


@dataclass(frozen=True)
class Page:
    """What a page is to show."""

    title: str
    steps: tuple[Step, ...]
    controls: tuple[Control, ...] | None = None
    """The controls that the user chose. With None, each step gets those that suit it."""

    def __post_init__(self) -> None:
        if len(self.steps) > MOST_STEPS:
            raise LcguiError(
                f"The lesson has {len(self.steps):,} steps, and a web page takes at most "
                f"{MOST_STEPS}. Cut it into shorter lessons."
            )
        if not all(step.document.portable for step in self.steps):
            raise LcguiError("A web page cannot show a model from your own program.")

    @classmethod
    def of_lesson(cls, lesson: Lesson) -> "Page":
        return cls(lesson.title, tuple(map(_with_limited_setting, lesson.steps)))

    @classmethod
    def of_figure(cls, document: Document, view: View, axes: sweep.Axes) -> "Page":
        """Show the canvas and the open panel, or Inspect's open page, for each value in `axes`."""
        check_axes(axes)
        if axes:
            sweep.candidates(document.settings, axes)  # refuses a setting that changes nothing
        if "threshold" in axes and document.positive_class is None:
            raise LcguiError("A threshold is only for two classes. Vary another setting.")
        if document.validates.all():
            raise LcguiError("There are no training samples, so there is nothing to show.")
        inspects = view.workspace == "inspect" and view.page not in ("data", "predictions")
        if axes and document.start is None:
            view = replace(view, step=None, batch=None)
        view = replace(view, workspace="inspect" if inspects else "explore", controls=None)
        controls = tuple(of_setting(name, values, document) for name, values in axes.items())
        return cls(document.data.name, (Step(document, view),), controls or None)


def _with_limited_setting(step: Step) -> Step:
    """If a step names no controls, offer the setting that its goal limits, and the main one."""
    if step.view.controls is not None or not (step.goal and step.goal.most):
        return step
    main = learner(step.document.settings.model).main_param or "play"
    return replace(
        step, view=replace(step.view, controls=(*step.goal.most, main, "loss", "scores"))
    )


def check_axes(axes: sweep.Axes) -> None:
    if len(axes) > 2:
        raise LcguiError(f"A web page varies one or two settings, not {len(axes)}.")
    if (count := math.prod(map(len, axes.values()))) > MOST_FRAMES:
        raise LcguiError(
            f"These values need {count:,} frames, and a web page takes at most {MOST_FRAMES}. "
            "Give fewer values."
        )


@dataclass(frozen=True)
class Frame:
    """What a step shows for one value of each control."""

    places: tuple[int, ...]
    labels: tuple[str, ...]
    texts: dict[str, str]
    """The model's name and its scores, by their names in the template."""
    pictures: Sequence[Picture] = ()


@dataclass(frozen=True)
class DrawnStep:
    controls: tuple[Control, ...]
    frames: list[Frame] = field(default_factory=list)


def texts(
    document: Document, run: Run | None, step: int | None, batch: int | None
) -> dict[str, str]:
    """Name the model, and give the scores that the window gives at a step."""
    kind, side = learner(document.settings.model), "Right side: " * (document.held is not None)
    found = {"model": side + settings_text.title(document.settings)}
    if run is None or step is None or (index := run.at(step)) is None:
        return found
    ended = kind.steps_are_settings or step >= run.steps[-1]
    if kind.axis and not ended:
        found["model"] += f", at {kind.axis.label} = {step:,}"
    failed = run.status in ("unstable", "diverged")
    parts = (
        "before this iteration, " * bool(batch) + phrases.score_summary(run, step),
        phrases.tie_summary(run, step),
        kind.ending(run, document.settings) if ended or failed else "",
    )
    positive, names = run.problem.positive, document.data.class_names
    of = "are means over the classes" if positive is None else f"are for class {names[positive]}"
    found |= {"summary": " · ".join(filter(None, parts)), "of": f"Precision, recall and F1 {of}."}
    for part, column in (("training", TRAIN), ("validation", VALIDATION)):
        if column == TRAIN or len(run.problem.validation):
            for name in scores.SCORES:
                found[f"{part} {name}"] = scores.shown(run.curves[name][index, column])
    return found


def html(page: Page, drawn: Sequence[DrawnStep]) -> str:
    """Fill the template. Of a question, it gets only what students read."""
    files: dict[bytes, int] = {}
    frames = [
        [
            {
                "places": ",".join(map(str, frame.places)),
                "labels": frame.labels,
                "texts": frame.texts,
                "pictures": [files.setdefault(x.webp, len(files)) for x in frame.pictures],
                "base": base_of(number) if number else None,
            }
            for number, frame in enumerate(each.frames)
        ]
        for each in drawn
    ]
    steps = [
        {
            "say": step.say,
            "ask": step.ask,
            "has_question": step.question is not None,
            "choices": step.question.choices if step.question else (),
            "goal": step.goal.text(step.document) if step.goal else "",
            "workspace": step.view.workspace,
            "has_table": step.view.controls is None or "scores" in step.view.controls,
            "controls": each.controls,
            "fullest": max(each.frames, key=lambda x: (len(x.pictures), len(x.texts))),
        }
        for step, each in zip(page.steps, drawn, strict=True)
    ]
    script = (RESOURCES / "report" / "web_page.js").read_text("utf-8")
    return pages.render(
        "web_page.html",
        title=page.title,
        steps=steps,
        score_names=scores.SCORES,
        frames=frames,
        files=[base64.b64encode(file).decode() for file in files],
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
