"""The Study page, which runs the pedestrian study and saves its report."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QGridLayout, QStackedWidget, QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.comparing.pedestrian_study import experiments, findings
from lcgui.core.comparing.pedestrian_study.study import Study
from lcgui.core.data import scores
from lcgui.core.learning.settings import PARAMS
from lcgui.core.reports import study_page
from lcgui.core.results.study import StudyRequest
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.writes import Writes
from lcgui.gui.widgets.basic import button, card, described, label, row, set_role
from lcgui.gui.widgets.files import choose_target
from lcgui.gui.widgets.plot import Line, Plot
from lcgui.gui.widgets.slider import NumberSlider
from lcgui.gui.widgets.table import TextTable
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.compare.page import score_range, series_colour
from lcgui.gui.workspaces.compare.results import JobPage

_SHOWN = ("precision", "recall", "f1")


class StudyPage(JobPage):
    file_name, kind = "study", StudyRequest

    def __init__(self, state: State, writes: Writes, scoring: Scoring) -> None:
        tip = "Run all six experiments. The last one scores the test set."
        super().__init__(state, writes, scoring, "Run the study", tip)
        self._settings = experiments.DEFAULTS
        self._saved: tuple[Study, Path] | None = None
        self.sliders = {
            name: NumberSlider(replace(PARAMS[name], automatic=False), titled=True)
            for name in ("step_size", "iterations", "lam")
        }
        for name, slider in self.sliders.items():
            slider.changed.connect(partial(self._set, name))
        self.standardise = described(
            QCheckBox("standardise"), "Standardise", PARAMS["standardize"].help
        )
        self.standardise.clicked.connect(lambda on: self._set("standardize", on))
        self.save = button(
            "Save report…", "Save all the tables and plots as one web page.", self._choose_report
        )
        self.browse = button("Open report", "Show the saved page in your browser.", self._browse)
        self.note = label(role="warning", wrap=True)
        self._controls = card(
            label("The pedestrian study", "title"),
            label(
                "Five experiments use 2-fold cross-validation. The sixth is a final test.",
                "muted",
                True,
            ),
            *self.sliders.values(),
            self.standardise,
            self._run_place,
            self.note,
            None,
            margin=12,
        )

        self.plots = [
            Plot(f"{number}. {experiment.title}", "F1, as the mean of the two folds.")
            for number, experiment in enumerate(experiments.experiments(self._settings), 1)
        ]
        self.final = TextTable(
            "Final test", "Each model at its best settings, scored on the test set."
        )
        self.verdict = label(wrap=True)
        heading = row(label("6. The final test", "strong"), None, self.save, self.browse)
        last = card(heading, self.final, self.verdict, None, spacing=4)
        self._results, self._figures = QWidget(), QStackedWidget()
        grid = QGridLayout(self._results)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(8)
        for place, panel in enumerate([*(card(plot) for plot in self.plots), last]):
            grid.addWidget(panel, *divmod(place, 3))
            grid.setRowStretch(place // 3, 1)
            grid.setColumnStretch(place % 3, 1)
        self._empty_card = card(self._empty_view)
        self._figures.addWidget(self._empty_card)
        self._figures.addWidget(self._results)
        row(self._controls, (self._figures, 1), on=self)

    def _set(self, name: str, value: object) -> None:
        self._settings = replace(self._settings, **{name: value})  # type: ignore[arg-type]
        self.refresh()

    def _request(self) -> StudyRequest:
        document = self._state.document
        if (classes := np.count_nonzero(document.data.counts)) != 2:
            raise LcguiError(f"The study needs two classes, and this data has {classes}.")
        settings = replace(self._settings, seed=document.settings.seed)
        return StudyRequest.of(document, settings, not document.data.ordered)

    def _restore_controls(self, result: Study) -> None:
        self._settings = result.settings

    def _show(self, note: str) -> None:
        result: Study | None = self.value
        for name, slider in self.sliders.items():
            slider.show_value(getattr(self._settings, name))
        self.standardise.setChecked(bool(self._settings.standardize))
        self._controls.setFixedWidth(look.px(220))
        self._controls.setVisible(not (self._state.presenting and result and not note))
        saved = self._saved is not None and self._saved[0] is result and self._saved[1].exists()
        self.save.setVisible(not saved)
        self.browse.setVisible(saved)
        self.note.setText(" ".join([note, *result.notes]).strip() if result else "")
        self.note.setVisible(bool(self.note.text()))
        self._figures.setCurrentWidget(self._results if result else self._empty_card)
        titles = [*(plot.title for plot in self.plots), "6. The best of each, on the test set"]
        self._show_empty(note or "\n".join(["The study has six experiments.\n", *titles]))
        if result:
            set_role(self.save, "" if note else "primary")
            self._show_results(result)
        elif self.job.busy:
            progress = self.job.activity.progress
            self.hint.setText(f"{progress.summary}\n\n{progress.what}")

    def _show_results(self, result: Study) -> None:
        for plot, experiment in zip(self.plots, result.experiments, strict=True):
            x, axis = np.array(experiment.values, float), PARAMS[experiment.axis]
            lines = [
                Line(
                    x,
                    np.array([cell.mean("f1") for cell in cells]),
                    series_colour(at),
                    name,
                    dashed=at == 1,  # series can coincide
                    dots=True,
                )
                for at, (name, cells) in enumerate(result.series(experiment).items())
            ]
            ends = score_range(np.concatenate([line.y for line in lines]))
            cells = (result.cells[trial] for trial in experiment.trials)
            flag = next((cell.remark for cell in cells if cell.remark), "")
            plot.describe(plot.title, axis.title, flag or "F1")
            plot.name_axes(axis.title, "F1, mean of the two folds")
            plot.set_axes((x[0], x[-1]), ends, whole_x=axis.type is int)
            plot.show_lines(lines)
        self.final.show_rows(
            ["", *(scores.TITLES[name] for name in _SHOWN)],
            [
                [
                    PARAMS["model"].choices[model],
                    *(scores.shown(chosen.evaluation.scores[name]) for name in _SHOWN),
                ]
                for model, chosen in result.chosen.items()
            ],
        )
        self.final.fit_height_to_rows()
        remarks = [chosen.remark for chosen in result.chosen.values() if chosen.remark]
        self.verdict.setText(
            remarks[0] if remarks else " ".join(findings.of_final_test(result)[:1:-1])
        )
        set_role(self.verdict, "warning" if remarks else "")

    def _choose_report(self) -> None:
        choose_target(self, "Save the report", "report", {"html": "Web page"}, self.write_report)

    def write_report(self, path: Path) -> None:
        if (result := self.result) is None:
            return

        def done(_: None) -> None:
            self._saved = result.value, path
            self._state.status_message.emit(f"Wrote {path}.")
            self.refresh()

        self._writes.start(
            path, partial(study_page.write, path, result, self._state.work.project), done
        )

    def _browse(self) -> None:
        if self._saved:
            QDesktopServices.openUrl(QUrl.fromLocalFile(self._saved[1]))
