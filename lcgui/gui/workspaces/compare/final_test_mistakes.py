"""A final test's mistakes, and the dialog that says why the model made one."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from lcgui.core.base.tasks import Task
from lcgui.core.base.words import counted
from lcgui.core.comparing.worst_mistakes import Mistake
from lcgui.core.explaining.inspection import InspectedSample
from lcgui.core.explaining.reasons import reasons
from lcgui.core.results.declaration import Result
from lcgui.core.results.final_test import TestedModel
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import ElidedLabel, button, column, label, row
from lcgui.gui.widgets.gallery import Gallery, Tile, TileCaption
from lcgui.gui.widgets.table import TextTable
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.panels.mistakes_table import MistakesTable
from lcgui.gui.workspaces.panels.why_view import Reasons, WhyView


class MistakesView(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._explaining = state, state.new_activity()
        self._result: Result | None = None
        self._tested: TestedModel | None = None
        """The shown result's model, so that it is trained only once."""
        self.heading = ElidedLabel()
        self.table = MistakesTable("Test mistakes")
        tip = "The most confident mistakes on the test set. Click one to see why."
        self.gallery = Gallery("Test mistakes", tip, 124)
        self.table.opened.connect(self._explain)
        self.gallery.picked.connect(self._explain)
        self.why = button(
            "Why?",
            "Explain the selected mistake. The test set is not scored again.",
            lambda: self._explain(max(self.table.currentIndex().row(), 0)),
        )
        column(
            row((self.heading, 1), self.why), (self.table, 1), (self.gallery, 1), on=self, spacing=4
        )
        state.data_replaced.connect(self._forget_model)

    def _forget_model(self) -> None:
        self._explaining.cancel()
        self._tested = None

    def show_result(self, result: Result) -> None:
        if result is not self._result:
            self._forget_model()
        self._result, final = result, result.value
        names = final.evaluation.class_names
        pictured = [each for each in final.mistakes if each.pixels]
        shown = len(pictured or final.mistakes)
        text = f"{shown} of " * (shown < final.wrong) + counted(final.wrong, "mistake")
        self.heading.show_text(text + ", most confident first" * (final.wrong > 1), "muted")
        self.why.setVisible(bool(shown))
        self.table.setVisible(not pictured)
        self.gallery.setVisible(bool(pictured))
        self.table.show_mistakes(len(final.mistakes), final.mistakes.__getitem__, names)

        def tile(place: int) -> Tile:
            each = pictured[place]
            actual, called = names[each.actual], names[each.predicted]
            captions = (
                TileCaption(each.name.rpartition("/")[2], colour="muted"),
                TileCaption(f"is {actual}", each.actual),
                TileCaption(
                    f"predicted {called}", colour="warning", elide=Qt.TextElideMode.ElideRight
                ),
                TileCaption(each.confidence, colour="muted"),
            )
            tip = f"{each.name} is {actual}, but the model predicted {called}."
            return Tile(each.picture, captions, tip)

        self.gallery.show_tiles(len(pictured), tile)

    def _explain(self, place: int) -> None:
        result, document, known = self._result, self._state.document, self._tested
        assert result is not None
        mistake = result.value.mistakes[place]

        def work() -> Task[tuple[TestedModel, InspectedSample, Reasons]]:
            tested = known or (yield from TestedModel.of(result, document))
            subject = tested.sample(mistake)
            return tested, subject, (yield from reasons(tested.run.model, subject))

        self._explaining.start("Explaining the mistake", work, partial(self._show_why, mistake))

    def _show_why(
        self, mistake: Mistake, found: tuple[TestedModel, InspectedSample, Reasons]
    ) -> None:
        self._tested, subject, why = found
        WhyDialog(self.window(), mistake, subject, why).open()


class WhyDialog(QDialog):
    def __init__(
        self, parent: QWidget, mistake: Mistake, subject: InspectedSample, found: Reasons
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("lcgui: a mistake of the final test")
        self.view, self.values = WhyView(), TextTable("Values", "The values of this sample.")
        self.values.wrap_last_column()
        self.caption = label(wrap=True)
        close = button("Close", "Back to the window.", self.accept, "primary")
        parts = row((self.view, 5), (self.values, 2), spacing=16)
        column(self.caption, (parts, 1), row(None, close), on=self, margin=16)
        self.caption.setText(self.view.show_reasons(subject, found))
        self.values.show_rows(("column", "value"), list(mistake.values.items()))
        self.values.setVisible(bool(mistake.values))
        self.resize(min(look.px(960), parent.width()), min(look.px(520), parent.height()))
