"""Marking a ZIP of 150 synthetic hand-ins, each with its own settings, on four kinds of data."""

import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, race
from lcgui.core import formats, project
from lcgui.core.base.resources import RESOURCES
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.document import Document
from lcgui.core.document.view import View
from lcgui.core.formats import bundled
from lcgui.core.learning.settings import Settings
from lcgui.core.project import Lesson, Project, Step, Student, grading
from lcgui.core.project.goals import Goal
from lcgui.core.project.questions import Question

STUDENTS = 150


def class_zip(lesson: Lesson, folder: Path) -> Path:
    """Write the hand-ins as Moodle names them."""
    random, handout = np.random.default_rng(0), Project.handout(lesson)
    with zipfile.ZipFile(path := folder / "hand-ins.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(STUDENTS):
            tried = {"k": random.integers(1, 40), "lam": 10 ** random.uniform(-4, 0), "hidden": 3}
            steps = [
                replace(step, document=step.document.tuned(**tried)) if step.goal else step
                for step in lesson.steps
            ]
            work = replace(
                handout, document=steps[0].document, place=0, others=dict(enumerate(steps[1:], 1)),
                student=Student(f"Student {number}", f"s{number:04}"),
            )  # fmt: skip
            saved = finish(project.save(work, folder / "work.lcgui")).path
            archive.write(saved, f"Student {number}_{number}_assignsubmission_file/work.lcgui")
    return path


def one_goal(document: Document) -> Lesson:
    return Lesson("Goal", (Step(document, View(), question=Question("goal", goal=Goal())),))


def lessons(folder: Path) -> Iterator[tuple[str, Lesson]]:
    (sheet,) = (RESOURCES / "lessons").glob("* Homework sheet.lcgui")
    yield "the Homework sheet", finish(project.load(sheet)).project.lesson
    crops = finish(bundled.load("pedestrians", ReadOptions(features="hog")))
    yield "a goal on the synthetic pedestrians, HOG", one_goal(Document.of(crops, Settings()))
    for rows, where in ((10_000, "inside each file"), (100_000, "linked")):
        X = np.random.default_rng(0).normal(size=(rows, 20)).round(4)
        header = ",".join([*(f"x{at}" for at in range(20)), "label"])
        table = np.c_[X, X[:, 0] + X[:, 1] ** 2 > 1]
        np.savetxt(path := folder / f"{rows}.csv", table, "%g", ",", header=header, comments="")
        data = finish(formats.read(path, ReadOptions()))
        yield f"a goal on {rows:,} × 20, {where}", one_goal(Document.of(data, Settings()))


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for title, lesson in lessons(Path(folder)):
            source = class_zip(lesson, Path(folder))

            def mark(lesson: Lesson = lesson, source: Path = source) -> None:
                marks = finish(grading.grade(lesson, source))
                assert [each.fault for each in marks.hand_ins] == [""] * STUDENTS

            yield Row(f"Mark {STUDENTS} hand-ins: {title}", *race(mark, turns=1, warm=False))
