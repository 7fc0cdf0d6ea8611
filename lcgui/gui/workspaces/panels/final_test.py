"""The view of a final test's scores, and the dialog that shows it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from lcgui.core.base.words import counted
from lcgui.core.comparing.test_sets import FinalScore
from lcgui.core.data import scores
from lcgui.gui.widgets.basic import button, card, column, described, group, label, row, set_role
from lcgui.gui.widgets.confusion import ConfusionMatrix
from lcgui.gui.widgets.scrolling import scrolling_column
from lcgui.gui.widgets.table import TextTable
from lcgui.gui.widgets.theme import look

MOST_CLASSES_LISTED = 4
"""More are drawn as a matrix."""
_PART_WIDTH = 300
"""The width that each lower part asks for. The counts ask for more if the names are long."""


class FinalTestView(QWidget):
    def __init__(self, *beside: QWidget) -> None:
        """Build the view. The `beside` widgets go to the right of the confusion counts."""
        super().__init__()
        self.caption, self.remarks, self.caution_label = (label(wrap=True) for _ in range(3))
        self.baseline = label(role="muted", wrap=True)
        self.figures = {name: label(role="figure") for name in scores.ALL}
        self.intervals = {name: label(role="muted") for name in scores.ALL}
        tiles = [
            (card(label(scores.TITLES[name], "muted"), figure, self.intervals[name], spacing=0), 1)
            for name, figure in self.figures.items()
        ]
        self.confusion = TextTable("Confusion counts", "A row for each true class.")
        self.matrix = described(
            ConfusionMatrix(), "Confusion matrix", "Hover over a cell to read it."
        )
        self.matrix.setMinimumHeight(look.px(240))
        counts = scrolling_column(
            group(
                (self.confusion, 100),
                (self.matrix, 100),
                self.baseline,
                self.remarks,
                self.caution_label,
                None,
                spacing=8,
            )
        )
        self._lower = row(*((part, _PART_WIDTH) for part in (counts, *beside)), spacing=16)
        column(self.caption, row(*tiles), (self._lower, 1), on=self, spacing=10)

    def show_result(self, result: FinalScore, score: str | None = None) -> None:
        """Show a final test. `score` is the one that the user chose, if any."""
        evaluation = result.evaluation
        for name, figure in self.figures.items():
            figure.setText(scores.shown(result.scores[name]))
            self.intervals[name].setText(result.interval(name))
        self.caption.setText(
            f"{result.title} was trained on all {result.trained:,} training samples, and scored "
            f"on the {counted(len(evaluation.actual), 'sample')} of {result.test}. Each score "
            f"except accuracy is {'the ' * (evaluation.positive is None)}{evaluation.averaging}. "
            "The ranges are 95% intervals."
        )
        many = len(evaluation.shown_codes) > MOST_CLASSES_LISTED
        self.matrix.setVisible(many)
        self.confusion.setVisible(not many)
        self.matrix.show_counts(
            evaluation.confusion, evaluation.shown_codes.tolist(), evaluation.class_names
        )
        codes = [] if many else evaluation.shown_codes.tolist()
        names = [evaluation.class_names[code] for code in codes]
        self.confusion.show_rows(
            ("true class", *(f"predicted {name}" for name in names)),
            [
                (name, *(f"{count:,}" for count in evaluation.confusion[code, codes]))
                for code, name in zip(codes, names, strict=True)
            ],
            codes,
            user_names=names,
        )
        self.confusion.fit_height_to_rows()
        needed = self.confusion.printed().size[0] * 100 // look.px(100)
        self._lower.setStretch(0, min(max(needed, _PART_WIDTH), 3 * _PART_WIDTH))
        baseline = evaluation.baseline.text(score or evaluation.main_score)
        self.baseline.setText(f"Baseline: {baseline}.")
        remarks = (evaluation.neglected, result.message, *result.notes, *evaluation.notes[:3])
        self.remarks.setText(" ".join(filter(None, remarks)))
        has_warning = evaluation.neglected or result.status in ("unstable", "diverged")
        set_role(self.remarks, "warning" if has_warning else "muted")
        self.caution_label.setText(
            " ".join(result.cautions) or "This was the first time that the test set was scored."
        )
        set_role(self.caution_label, "warning" if result.cautions else "muted")


class FinalTestDialog(QDialog):
    def __init__(self, parent: QWidget, result: FinalScore) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("lcgui: final test")
        self.scores_view = FinalTestView()
        self.scores_view.show_result(result)
        close = button("Close", "Back to the window.", self.accept, "primary")
        kept = label("It stays in Compare, under Final test, with its curve and mistakes.", "muted")
        column((self.scores_view, 1), row((kept, 1), close), on=self, spacing=10, margin=16)
        self.resize(
            min(look.px(810), parent.width()), min(self.sizeHint().height(), parent.height())
        )
