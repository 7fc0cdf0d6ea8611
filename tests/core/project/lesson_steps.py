"""Reading the steps of a bundled lesson, and training their models."""

from dataclasses import replace
from functools import cache

from lcgui.core.base.resources import RESOURCES
from lcgui.core.base.tasks import finish
from lcgui.core.document.view import View
from lcgui.core.learning import registry
from lcgui.core.learning.run import TRAIN
from lcgui.core.project.reading import load


@cache
def steps(title):
    (path,) = (RESOURCES / "lessons").glob(f"* {title}.lcgui")
    return finish(load(path)).project.lesson.steps


def documents(title):
    return [step.document for step in steps(title)]


def trained(document, **changes):
    document = document.tuned(**changes)
    return finish(registry.train(document.problem(), document.settings))


def accuracy(document, part=TRAIN, **changes):
    return trained(document, **changes).curves["accuracy"][-1, part]


def reached(step, **changes):
    work = replace(step.document, settings=replace(step.document.settings, **changes))
    return finish(step.question.goal.reached(step.document, work, View())).right
