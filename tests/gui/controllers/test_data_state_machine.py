"""A state machine over the window's controllers, in which jobs also end late and out of order.

Each row of each file has a unique number in the column n. The machine tracks those numbers, so it
does not depend on lcgui's own identities of data.
"""

import html
import itertools
import re
import shutil
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from PySide6.QtCore import QObject
from shiboken6 import delete

from lcgui.core import project
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import test_sets
from lcgui.core.data.examples import Recipe
from lcgui.core.reports import project_page
from lcgui.core.results.final_test import FinalTestRequest
from lcgui.core.results.sweep import SweepRequest
from lcgui.gui.controllers import jobs
from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.controllers.result_job import ResultJob
from tests.controlled_jobs import ControlledJobs

FOLDERS = st.sampled_from("ab")
SOON = st.booleans()
"""Whether the user acts again at once, while the jobs are still waiting."""


def rows_of(data):
    return data.X[:, 0].tolist()


def subject_of(document):
    """Return which file a document's rows came from, and its label."""
    data = document.data
    return None if document.recipe else (int(data.X[0, 0] // 1000), data.layout.label)


def on_table(machine):
    return machine.document.recipe is None


class DataMachine(RuleBasedStateMachine):
    def __init__(self, control):
        super().__init__()
        self.control, self.folder = control, Path(tempfile.mkdtemp())
        self.numbers = itertools.count(1000, 1000)
        for name in "ab":
            (self.folder / name).mkdir()
            self.rewrite_file(name)
        self.parent = QObject()
        self.window = Controllers(self.parent)
        self.state, self.datasets = self.window.state, self.window.datasets
        self.job = ResultJob(self.parent, self.state, self.window.scoring)
        self.path = self.folder / "work.lcgui"
        self.seen, self.tested = defaultdict(set), {}
        self.reported = None

    def teardown(self):
        jobs.stop_all()
        self.control.finish()
        delete(self.parent)
        shutil.rmtree(self.folder)

    @property
    def document(self):
        return self.state.document

    def finish_jobs(self, soon=False):
        if not soon:
            self.control.finish()

    def choose(self):
        self.seen[subject_of(self.document)].update(rows_of(self.document.data))

    @precondition(lambda self: self.control.moves)
    @rule(move=st.integers(0, 9))
    def a_job_moves(self, move):
        moves = self.control.moves
        moves[move % len(moves)]()

    # Files of one name

    @initialize()
    def start(self):
        self.open("a", False)

    @rule(name=FOLDERS)
    def rewrite_file(self, name):
        first = next(self.numbers)
        random = np.random.default_rng(first)
        rows = (
            f"{first + n * 1.5},{random.normal():.2f},{'pq'[n // 2 % 2]},{'xy'[n % 2]}\n"
            for n in random.permutation(40)
        )
        (self.folder / name / "train.csv").write_text("n,c,other,class\n" + "".join(rows))

    @rule(name=FOLDERS, soon=SOON)
    def open(self, name, soon):
        self.datasets.read(self.folder / name / "train.csv")
        self.finish_jobs(soon)

    @precondition(on_table)
    @rule(change=st.sampled_from(["label", "column", "nothing"]))
    def choose_columns(self, change):
        self.finish_jobs()
        before, label = self.document, self.document.data.layout.label
        if change == "column":
            self.datasets.leave_out("c")
        else:
            other = "other" if label == "class" else "class"
            self.datasets.relabel(label if change == "nothing" else other)
        self.finish_jobs()
        assert rows_of(self.document.data) == rows_of(before.data)
        assert change != "nothing" or self.document is before

    @rule()
    def choose_example(self):
        self.datasets.example(Recipe("moons", 20))
        assert self.state.work.target is None

    # Choices, and the test share

    @rule(k=st.integers(1, 5))
    def tune(self, k):
        if k != self.document.settings.k:
            self.choose()
        self.state.set_settings(k=k)

    @rule()
    def set_weights(self):
        self.state.edit(replace(self.document, start=(np.ones((1, 2)), np.zeros(1))))

    @rule(soon=SOON)
    def sweep(self, soon):
        self.choose()
        request = SweepRequest.of(self.document.tuned(model="knn"), {"k": (1, 3)}, "f1", 2, True)
        self.job.start("", "sweep", request)
        self.finish_jobs(soon)

    @rule(times=st.integers(1, 3), soon=SOON)
    def keep(self, times, soon):
        if self.window.training.busy or self.window.training.finished:
            self.choose()
        for _ in range(times):
            self.window.keeping.keep()
        self.finish_jobs(soon)

    @precondition(on_table)
    @rule(share=st.sampled_from([0, 0.2, 0.2, 0.3]), soon=SOON)
    def lock(self, share, soon):
        self.window.scoring.lock_away(share)
        self.finish_jobs(soon)

    @rule(undo=st.booleans())
    def undo_or_redo(self, undo):
        (self.state.undo if undo else self.state.redo)()

    @precondition(on_table)
    @rule()
    def final_test(self):
        self.finish_jobs()
        if on_table(self) and not self.document.locked:
            self.lock(0.2, False)
        if not self.document.locked:
            return
        subject, test = subject_of(self.document), finish(test_sets.load(self.document))
        self.window.scoring.final_test()
        self.finish_jobs()
        for result in self.state.results_of(FinalTestRequest)[len(self.tested) :]:
            self.tested[len(self.tested)] = subject
            assert result.value.seen == bool(self.seen[subject] & set(rows_of(test)))

    # Saving

    @rule(reopen=st.booleans())
    def save(self, reopen):
        self.finish_jobs()
        if self.state.work.target:
            saved = finish(project.load(self.path)).project.document
            assert saved.recipe or rows_of(saved.whole_data) == rows_of(self.document.whole_data)
        self.window.projects.save(self.path)
        self.finish_jobs()
        if reopen:
            self.window.projects.begin(finish(project.load(self.path)), {})

    @precondition(lambda self: self.path.exists())
    @rule()
    def export_onto_the_project(self):
        saved = self.path.read_bytes()
        self.window.writes.start(self.path, lambda: self.path.write_text("a report"))
        self.finish_jobs()
        assert self.path.read_bytes() == saved

    @precondition(lambda self: self.tested and self.reported is not self.document.data)
    @invariant()
    def the_report_has_no_final_test_of_other_data(self):
        self.reported = self.document.data
        page = html.unescape(finish(project_page.page(self.state.work.project)))
        own = list(self.tested.values()).count(subject_of(self.document))
        assert len(re.findall("<h2>Final test", page)) <= own
        if not own:
            assert "has a test" not in page

    @invariant()
    def no_run_is_kept_twice(self):
        for one, other in itertools.combinations(self.state.kept, 2):
            assert not one.document.same_run(other.document)
        assert len([x for x in self.state.activities if "kept" in x.pending_work]) <= 1


def test_results_stay_with_their_rows(qapp, home, monkeypatch):
    control = ControlledJobs(monkeypatch)
    options = settings(max_examples=60, stateful_step_count=30, phases=[Phase.generate])
    run_state_machine_as_test(lambda: DataMachine(control), settings=options)
