"""The result of Final test."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from lcgui.core import scores, settings_text
from lcgui.core.evaluation import FinalTest
from lcgui.core.words import counted
from lcgui.theme import look
from lcgui.widgets.basic import button, card, column, label, row
from lcgui.widgets.table import TextTable

MOST_CLASSES_SHOWN = 40


class FinalTestDialog(QDialog):
    def __init__(self, parent: QWidget, result: FinalTest, looks: int) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("lcgui: final test")
        run, evaluation = result.run, result.evaluation
        self.figures = {
            name: label(scores.shown(evaluation.scores[name]), "figure") for name in scores.SCORES
        }
        tiles = [
            (card(label(scores.TITLES[name], "muted"), figure, spacing=0), 1)
            for name, figure in self.figures.items()
        ]
        story = (
            f"{settings_text.title(run.settings)}, refitted on all {len(run.problem.train):,} "
            f"training samples and scored on {len(evaluation.actual):,} test samples. "
            f"Precision, recall and F1 are {evaluation.averaging}."
        )
        codes = evaluation.involved[:MOST_CLASSES_SHOWN].tolist()
        names = [evaluation.class_names[code] for code in codes]
        self.confusion = TextTable("Confusion counts", "A row for each true class.")
        self.confusion.show_rows(
            ("true class", *(f"called {name}" for name in names)),
            [
                (name, *(f"{count:,}" for count in evaluation.confusion[code, codes]))
                for code, name in zip(codes, names, strict=True)
            ],
            codes,
        )
        self.confusion.hug_rows()
        remarks = [run.message, *evaluation.notes[:3]]
        tally = f"The test set has been scored {counted(looks, 'time')}."
        if looks > 1:
            tally += " Settings that are chosen by it will promise too much."
        close = button("Close", "Back to the window.", self.accept, "primary")
        column(
            label(story, wrap=True),
            row(*tiles),
            (self.confusion, 1),
            label(
                " ".join(remarks),
                "warning" if run.status in ("unstable", "diverged") else "muted",
                wrap=True,
            ),
            row((label(tally, "warning" if looks > 1 else "muted", wrap=True), 1), close),
            on=self,
            spacing=10,
            margin=16,
        )
        self.setMinimumWidth(look.px(580))
