"""The Kept runs page: the table, and the selected runs side by side."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QLineEdit, QStackedWidget, QWidget

from lcgui.core.base.platforms import key_names
from lcgui.core.comparing import kept, run_comparison, test_sets
from lcgui.core.comparing.kept import KeptRun
from lcgui.core.comparing.run_comparison import RunComparison
from lcgui.core.data import scores
from lcgui.core.learning.registry import learner
from lcgui.core.results.final_test import final_test_of
from lcgui.gui.controllers.keeping import Keeping
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import ask, button, card, column, label, row, set_role
from lcgui.gui.widgets.empty_page import EmptyPage
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.compare.confusion import ConfusionPanel
from lcgui.gui.workspaces.compare.page import ComparePage, ExportTable
from lcgui.gui.workspaces.compare.run_curves import RunCurvesPanel
from lcgui.gui.workspaces.compare.runs_table import RunsTable
from lcgui.gui.workspaces.compare.threshold import ThresholdPanel

MOST_OVERLAID = 8
_ROWS_SHOWN = 6
_NO_RUNS = (
    "There are no kept runs yet.\n"
    "Keep one, change the model or its settings in Explore, and keep another to compare them."
)


class RunsPage(ComparePage):
    file_name = "runs"

    def __init__(self, state: State, writes: Writes, scoring: Scoring, keeping: Keeping) -> None:
        super().__init__(state, writes)
        self._listed: tuple[KeptRun, ...] = ()
        self._chosen: list[KeptRun] = []
        self._scoring = scoring
        self._comparison: Query[RunComparison] = Query(
            self, lambda error: self._set_verdict(str(error))
        )
        self.table = RunsTable()
        self.table.picked.connect(self._pick)
        self.table.opened.connect(self._restore)
        self.table.deleted.connect(self._ask_to_remove)
        self.table.renamed.connect(self._ask_for_name)
        self.rename = button("Rename…", "Give the selected run a name (F2).", self._ask_for_name)
        self.verdict = label(wrap=True)
        self.restore = button("Open in Explore", "Go back to the selected run.", self._restore)
        self.remove = button("Remove", "Take the selected runs off the list.", self._ask_to_remove)
        self.test = button(
            "Final test",
            "Train this model on all samples outside the test set. Then score the test set.",
            self._test,
        )
        self.curves = RunCurvesPanel()
        self.threshold = ThresholdPanel()
        self.confusion = ConfusionPanel()
        self.threshold.target.chosen.connect(self._show_chosen)
        self.threshold.moved.connect(self._show_confusion)
        self.threshold.adopted.connect(self._adopt)
        self._details, full = QWidget(), QWidget()
        row((self.curves, 1), (self.threshold, 1), (self.confusion, 1), on=self._details)
        policy = self._details.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._details.setSizePolicy(policy)
        self.baseline = label(role="muted", wrap=True)
        texts = column(self.verdict, self.baseline, spacing=0)
        actions = row((texts, 1), self.restore, self.rename, self.remove, self.test, spacing=6)
        column(card(self.table, actions, spacing=4, margin=8), (self._details, 1), on=full)

        tip = key_names("Add the model that Explore shows, with its scores (Ctrl+K).")
        self.keep = button("Keep the current run", tip, keeping.keep, "primary")
        self._stack = QStackedWidget()
        self._stack.addWidget(card(EmptyPage(_NO_RUNS, self.keep)))
        self._stack.addWidget(full)
        full.setMinimumHeight(400)
        column(self._stack, on=self)
        state.kept_changed.connect(self.refresh)
        state.results_changed.connect(self.refresh)

    @property
    def has_table(self) -> bool:
        return bool(self._state.kept)

    @property
    def _final_scores(self) -> list[test_sets.FinalScore | None]:
        return [final_test_of(run, self._state.work.results) for run in self._state.kept]

    def _table(self) -> Callable[[], ExportTable]:
        return partial(kept.table, self._state.kept, self._state.document, self._final_scores)

    def tables(self) -> Callable[[], list[ExportTable]] | None:
        """Return the table to copy, with only those exported columns that fit on a page."""
        if not self.has_table:
            return None
        header, rows = self._table()()
        wanted = {
            "run",
            "name",
            "model",
            "settings",
            "features",
            "accuracy",
            "F1",
            "AUC",
            "test F1",
        }
        filled = [at for at, x in enumerate(header) if x in wanted and any(row[at] for row in rows)]
        return lambda: [
            ([header[at] for at in filled], [[row[at] for at in filled] for row in rows])
        ]

    def _draw(self) -> None:
        runs = self._state.kept
        self._stack.setCurrentIndex(int(bool(runs)))
        self._chosen = run_comparison.selection(runs, self._listed, self._chosen)
        self._listed = runs
        chosen = [runs.index(run) for run in self._chosen]
        self.table.show_runs(runs, self._state.document, chosen, self._final_scores)
        rows = min(max(len(runs), 2), _ROWS_SHOWN // 2 if self._state.presenting else _ROWS_SHOWN)
        header = self.table.horizontalHeader().sizeHint().height()
        self.table.setFixedHeight(header + rows * look.px(24) + 3)
        self._show_chosen()

    def _pick(self) -> None:
        self._chosen = [self._listed[index] for index in self.table.chosen]
        self._show_chosen()

    def _show_chosen(self) -> None:
        chosen = self._chosen[:MOST_OVERLAID]
        self._details.setVisible(bool(chosen))
        for action in (self.restore, self.rename, self.remove):
            action.setVisible(bool(chosen))
        self.test.setVisible(bool(chosen) and test_sets.has_test(chosen[0].document))
        self.baseline.setText(self._baseline())
        if not chosen:
            self._comparison.clear()
            self._set_verdict("Select a run to see its curves.")
            return
        labels = {at: run.label(at) for at, run in enumerate(self._listed)}
        self.curves.labels = self.threshold.labels = labels
        self.curves.show_results({self._listed.index(run): run.result for run in chosen})
        target = self.threshold.target
        name, names = run_comparison.ranked_class(chosen[0].result.evaluation, target.value)
        self.threshold.part = "Validation" if chosen[0].result.held_out else "Training"
        self.threshold.target_name = name
        target.offer({name: name for name in names})
        target.show_value(name)
        target.setVisible(bool(names))
        settable = "threshold" in learner(chosen[0].document.settings.model).params
        self.threshold.adopt.setVisible(settable and not names)
        self._comparison.clear_unless((chosen, name))
        work = partial(run_comparison.side_by_side, chosen, name)
        self._comparison.ask((chosen, name), work, lambda _: self._show_comparison())
        self._show_comparison()

    def _baseline(self) -> str:
        if not self._chosen:
            return ""
        evaluation, data = self._chosen[0].result.evaluation, self._chosen[0].document.data
        baseline = evaluation.baseline.text(scores.main_score(data.counts))
        return f"Baseline: {baseline}. {evaluation.neglected or ''}"

    def _show_comparison(self) -> None:
        indices = [self._listed.index(run) for run in self._chosen]
        comparison = self._comparison.value
        self.threshold.show_rankings(
            dict(zip(indices, comparison.rankings if comparison else (), strict=False))
        )
        verdict = (
            comparison.verdict([self._listed[at].title(at) for at in indices]) if comparison else ""
        )
        self._set_verdict(verdict, "strong" if comparison and comparison.difference else "muted")

    def _set_verdict(self, text: str, role: str = "muted") -> None:
        self.verdict.setText(text)
        set_role(self.verdict, role)

    def _show_confusion(self) -> None:
        if not self._chosen:
            return
        evaluation, threshold = self._chosen[0].result.evaluation, self.threshold
        run_title = self._chosen[0].title(self._listed.index(self._chosen[0]))
        counts, codes = evaluation.confusion, evaluation.shown_codes.tolist()
        if threshold.ranking and threshold.is_moved:
            moved = run_comparison.confusion_at(evaluation, threshold.ranking, threshold.index)
            if moved is not None:
                counts, run_title = moved, f"{run_title}, at the threshold"
        self.confusion.show_counts(run_title, counts, codes, evaluation.class_names)

    def _restore(self) -> None:
        if not self._chosen:
            return
        self._state.restore(self._chosen[0].document)
        self._state.set_view(workspace="explore")

    def _ask_for_name(self) -> None:
        if self._chosen:
            run, box = self._chosen[0], QInputDialog(self)
            box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            box.setWindowTitle("lcgui")
            box.setLabelText(f"A name for run {self._listed.index(run) + 1}:")
            box.setTextValue(run.name)
            for field in box.findChildren(QLineEdit):
                field.setAccessibleName("Name of the run")
            box.textValueSelected.connect(partial(self._rename_run, run))
            box.open()

    def _rename_run(self, run: KeptRun, name: str) -> None:
        renamed = replace(run, name=" ".join(name.split()))
        if renamed.name != run.name:
            self._chosen = [renamed if each is run else each for each in self._chosen]
            self._listed = tuple(renamed if each is run else each for each in self._listed)
            self._state.set_kept(tuple(renamed if x is run else x for x in self._state.kept))

    def _adopt(self, threshold: float) -> None:
        self._state.restore(self._chosen[0].document.tuned(threshold=threshold))
        self._state.set_view(workspace="explore")

    def _ask_to_remove(self) -> None:
        if to_remove := list(self._chosen):
            numbers = ", ".join(str(at + 1) for at in sorted(map(self._listed.index, to_remove)))
            question = f"Remove run {numbers}? Undo does not bring runs back."
            ask(self, question, {"Remove": partial(self.remove_runs, to_remove), "Cancel": None})

    def remove_runs(self, to_remove: list[KeptRun]) -> None:
        self._state.set_kept(tuple(run for run in self._state.kept if run not in to_remove))

    def _test(self) -> None:
        if self._chosen:
            self._scoring.final_test(self._chosen[0].document)
