"""No work is lost, and no file is replaced unless the user meant it.

Whatever the user made is on screen, in a file that they chose, or was discarded after a question
that named it. Until then it is in the recovery copy.

Each thing that the state machine makes has a unique number. The test searches the real files for
it, so that it does not depend on the records in `SaveState`.
"""

import itertools
import re
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from lcgui.core import project
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing.kept import KeptRun, RunRecord
from lcgui.core.comparing.test_sets import FinalScore
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.examples import Recipe
from lcgui.core.document import DRAWN, Document, edits
from lcgui.core.learning.evaluation import Evaluation
from lcgui.core.learning.settings import Settings
from lcgui.core.project import ChangedOnDiskError, Project
from lcgui.core.project.work import Work
from lcgui.core.results.declaration import Result
from lcgui.core.results.final_test import FinalTestRequest

NAMES = st.sampled_from(["a.lcgui", "b.lcgui"])
CODES = np.array([0, 1], np.int32)
SCORED = Evaluation(CODES, CODES, CODES, ["A", "B"], 1, 0.0)


def marks(text):
    return set(re.findall(r"777\d\d\d", text))


def in_document(document):
    weights = [*(document.start or ()), *(document.held_weights or ())]
    return marks(repr([document.data.X.tolist(), document.data.classes, *map(list, weights)]))


def in_lesson(lesson):
    steps = lesson.steps if lesson else ()
    return set().union(*(marks(step.say) | in_document(step.document) for step in steps))


def in_project(contents):
    texts = [x.result.message for x in contents.kept] + [x.value.message for x in contents.results]
    return marks(repr(texts)).union(
        in_lesson(contents.lesson), *map(in_document, contents.documents)
    )


def in_file(path):
    found = re.findall(r"(?<![\d.])777\d\d\d\b", path.read_text()) if path.exists() else []
    return set(found)


class WorkMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.numbers = itertools.count(777_000)
        self.names = itertools.count()
        self.made = set()
        self.changeable = set()
        """What the user took back, or agreed to lose: Save may drop it from a file."""
        self.not_ours = set()
        """Handouts, and files that another program has written since this window saw them."""
        self.saving = None
        self.work = Work.given(Project(self.example()))

    def teardown(self):
        shutil.rmtree(self.folder)

    def mark(self):
        self.made.add(str(number := next(self.numbers)))
        return number

    def give_up(self, lost):
        self.made -= lost
        self.changeable |= lost

    def example(self):
        document = Document.example(Recipe(count=6))
        return replace(document, data=replace(document.data, name=f"data {next(self.names)}"))

    def in_files(self):
        return set().union(*map(in_file, self.folder.glob("[ab].lcgui")))

    def edit(self, document):
        self.give_up(in_document(self.work.document) - in_document(document) - self.elsewhere())
        self.work.record(document)

    def elsewhere(self):
        """Return the marks in all that is open, apart from the document on screen."""
        return in_project(replace(self.work.project, document=self.example()))

    # Making things

    @rule()
    def draw(self):
        self.work.record(edits.add(self.work.document, np.array([[self.mark(), 0.0]]), 0))

    @rule()
    def rename(self):
        self.edit(edits.rename(self.work.document, 0, f"class {self.mark()}"))

    @rule()
    def set_weights(self):
        self.edit(replace(self.work.document, start=(np.ones((1, 2)), np.array([self.mark()]))))

    @rule(k=st.integers(1, 3))
    def tune(self, k):
        tuned = self.work.document.tuned(k=k)  # kNN has no use for weights
        self.changeable |= in_document(self.work.document) - in_document(tuned)
        self.work.record(tuned)

    @rule()
    def keep_run(self):
        result = RunRecord(
            Settings(), CODES, {}, "converged", f"{self.mark()}", 0, SCORED, True, {}
        )
        self.work.kept += (KeptRun(self.work.document, result),)

    @rule()
    def final_test(self):
        result = FinalScore(Settings(), 2, "converged", f"{self.mark()}", SCORED, "test")
        data, request = self.work.document.data, FinalTestRequest(Settings(), 1)
        self.work.results += (Result(request, result, data.identity, data.name),)

    # Switching to other data

    @rule()
    def choose_example(self):
        self.work.record(self.example())

    @rule()
    def paste(self):
        X = np.array([[self.mark(), 0.0], [1, 1]])
        self.work.record(
            Document.of(Dataset(X, CODES, ["A", "B"], f"cells {X[0, 0] % 1e3}", DRAWN))
        )

    @rule()
    def clear(self):
        cleared = edits.clear(self.work.document)
        name = f"drawing {next(self.names)}"
        self.work.record(replace(cleared, data=replace(cleared.data, name=name, classes=["A"])))

    @precondition(lambda self: self.work.kept)
    @rule()
    def restore_run(self):
        document = self.work.restored(self.work.kept[0].document)
        (self.edit if document.data is self.work.document.data else self.work.record)(document)

    @precondition(lambda self: self.work.aside)
    @rule()
    def go_back(self):
        self.work.turn_to(self.work.aside[0])

    @rule(by=st.sampled_from([-1, -1, 1]))
    def undo_or_redo(self, by):
        before = self.work.document
        self.work.move_in_history(by)
        if self.work.document.origin is before.origin:
            assert self.work.document.data.name == before.data.name
            self.give_up(in_document(before) - in_document(self.work.document))

    @precondition(lambda self: self.work.kept)
    @rule()
    def remove_run(self):
        before = in_project(self.work.project)
        self.work.kept = self.work.kept[1:]
        self.give_up(before - in_project(self.work.project))

    # Lessons

    @rule()
    def write_caption(self):
        self.work.steps.begin_lesson()
        self.work.steps.revise_step(say=f"{self.work.steps.step.say} {self.mark()}")

    @precondition(lambda self: self.work.lesson)
    @rule()
    def capture(self):
        self.work.steps.capture()

    @precondition(lambda self: self.work.lesson)
    @rule()
    def recapture(self):
        old = self.work.steps.step.document
        self.work.recapture()
        if old.data.name == self.work.document.data.name:
            self.give_up(in_document(old) - in_document(self.work.document))
        else:
            self.changeable |= in_document(old)

    @precondition(lambda self: self.work.lesson)
    @rule(place=st.integers(0, 3))
    def turn(self, place):
        self.work.steps.go(place % len(self.work.lesson.steps))

    @precondition(lambda self: self.work.lesson)
    @rule(by=st.sampled_from([-1, 1]))
    def shift_step(self, by):
        self.work.steps.shift_step(by)

    @precondition(lambda self: self.work.lesson)
    @rule()
    def restart_step(self):
        self.changeable |= in_document(self.work.document)
        self.work.restart_step()

    @precondition(lambda self: self.work.lesson)
    @rule()
    def remove_step(self):
        before = in_project(self.work.project)
        self.work.remove_step()
        self.give_up(before - in_project(self.work.project))

    @precondition(lambda self: self.work.lesson and not self.saving)
    @rule()
    def close_lesson(self):
        before = in_project(self.work.project)
        self.work.save_state.verify()
        named = self.work.lost_with_lesson
        self.work.steps.close_lesson()
        if named:
            self.made -= before - in_project(self.work.project)

    # Files. A save takes time, in which anything else may happen.

    @precondition(lambda self: not self.saving and self.work.target)
    @rule()
    def save(self):
        target = self.work.target
        self.saving = self.work.project, target.path, target.file_stamp

    @precondition(lambda self: not self.saving)
    @rule(name=NAMES)
    def save_as(self, name):
        self.saving = self.work.project, self.folder / name, None

    @precondition(lambda self: not self.saving and self.work.lesson)
    @rule(name=NAMES)
    def hand_out(self, name):
        self.saving = Project.handout(self.work.lesson), self.folder / name, None

    @precondition(lambda self: self.saving)
    @rule(fails=st.sampled_from([False, False, False, True]))
    def end_save(self, fails):
        (contents, path, expected), self.saving = self.saving, None
        before = in_file(path)
        try:
            if fails:
                raise LcguiError("The disk is full.")
            self.work.save_state.wrote(finish(project.save(contents, path, expected)))
        except ChangedOnDiskError:
            assert path in self.not_ours
        except LcguiError:
            pass
        else:
            if expected is None:  # the file dialog asked about replacing it
                self.made -= before - in_project(self.work.project)
            else:
                assert path not in self.not_ours
                assert before - in_file(path) <= self.changeable
            (self.not_ours.add if contents.is_handout else self.not_ours.discard)(path)

    @rule(name=NAMES)
    def another_program_writes(self, name):
        path = self.folder / name
        self.made -= in_file(path)
        finish(
            project.save(Project(self.example()), path, unsaved=["x" * (next(self.numbers) % 999)])
        )
        self.not_ours.add(path)

    def leave(self):
        """Act as the window does before New, Open and Quit. Answer Discard to every question."""
        self.work.save_state.verify()
        if self.work.unsaved:
            self.made -= in_project(self.work.project)
        self.made -= set().union(*map(in_document, self.work.aside))

    @precondition(lambda self: not self.saving)
    @rule()
    def new(self):
        self.leave()
        self.work = Work.given(Project(self.example()))

    @precondition(lambda self: not self.saving)
    @rule(name=NAMES, whole=st.sampled_from([True, True, False]))
    def open(self, name, whole):
        if (path := self.folder / name).exists():
            stored = finish(project.load(path))
            assert in_project(stored.project) == in_file(path)
            self.leave()
            self.work = Work.opened(stored, whole)
            assert not self.work.unsaved
            ours = whole and not stored.project.is_handout
            assert (self.work.target is not None) == ours
            (self.not_ours.discard if ours else self.not_ours.add)(path)

    @rule()
    def crash(self):
        self.saving, recovery = None, self.work.recovery
        self.work = Work.given(Project(self.example()))
        if recovery:
            stored = finish(project.save(recovery[0], self.folder / "copy", unsaved=recovery[1]))
            self.work = Work.recovered(finish(project.load(stored.path)).project)

    @invariant()
    def nothing_is_lost(self):
        recovery = self.work.recovery
        assert self.made - self.in_files() <= (in_project(recovery[0]) if recovery else set())
        assert bool(recovery) == bool(self.work.unsaved or self.work.aside)


TestWork = WorkMachine.TestCase
TestWork.settings = settings(max_examples=250, stateful_step_count=40)
