"""Compare's four pages, and the bar that turns between them."""

from importlib import import_module

from PySide6.QtWidgets import QStackedWidget, QWidget

from lcgui.core.phrases import counted
from lcgui.session import Session
from lcgui.state import State
from lcgui.views.compare.page import Page
from lcgui.widgets.basic import Segmented, button, column, label, row, set_role

_TITLES = {"runs": "Kept runs", "sweep": "Sweep", "four_ways": "Four ways", "study": "Study"}
_TIPS = {
    "runs": "The runs that you kept, side by side.",
    "sweep": "Try many values of one or two parameters.",
    "four_ways": "Four ways to choose a hyperparameter, and what each is worth.",
    "study": "The pedestrian study's six experiments, on any data with two classes.",
}


class CompareWorkspace(QWidget):
    def __init__(self, state: State, session: Session) -> None:
        super().__init__()
        self._state, self._session = state, session
        self._pages: dict[str, Page] = {}
        self._stack = QStackedWidget()
        self.tabs = Segmented("page", _TITLES, _TIPS)
        self.tabs.chosen.connect(lambda name: state.look(page=name))
        self.looks = label()
        self.export = button("Export CSV…", "Save this page's table.", lambda: self.page.export())
        column(row(self.tabs, None, self.looks, self.export), (self._stack, 1), on=self, spacing=6)
        state.view_changed.connect(self._switch)
        for signal in (state.changed, state.test_counted, state.presenting_changed):
            signal.connect(self._refresh)
        self._switch()

    @property
    def page(self) -> Page:
        return self._pages[self.tabs.value]

    def _build(self, name: str) -> Page:
        """Imported and built on first use, so that no one step holds up the window."""
        kind = getattr(
            import_module(f"{__package__}.{name}"), name.title().replace("_", "") + "Page"
        )
        return kind(self._state, self._session) if name == "runs" else kind(self._state)

    def _switch(self) -> None:
        """Only once the view has changed: by then every page has heard of any new data."""
        state = self._state
        # Inspect's pages share `View.page`, so a name that is not ours leaves ours as it was.
        name = state.view.page if state.view.page in _TITLES else self.tabs.value or "runs"
        self.tabs.show_value(name)
        if name not in self._pages:
            self._pages[name] = self._build(name)
            self._pages[name].shown.connect(self._offer_export)
            self._stack.addWidget(self.page)
        self._stack.setCurrentWidget(self.page)
        self._refresh()

    def _refresh(self) -> None:
        looks = self._state.test_looks
        self.looks.setText(f"Test set scored {counted(looks, 'time')}" if looks else "")
        set_role(self.looks, "warning" if looks > 1 else "muted")
        self._offer_export()

    def _offer_export(self) -> None:
        self.export.setEnabled(self.page.has_table)
        self.export.setVisible(not self._state.presenting)
