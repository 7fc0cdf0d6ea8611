"""What once crashed the window, or buried it in error boxes."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QStackedWidget

from lcgui.core.document import Document
from lcgui.core.presets import Recipe
from lcgui.theme import class_shape


@pytest.mark.parametrize(
    ("workspace", "first", "second"),
    [("compare", "runs", "sweep"), ("inspect", "sample", "mistakes")],
)
def test_a_page_hears_of_new_data_before_it_is_shown(window, workspace, first, second):
    state, events = window.state, []
    for page in (second, first):
        state.look(workspace=workspace, page=page)
    window.settle()
    stack = window.workspaces[workspace].findChild(QStackedWidget)
    stack.currentChanged.connect(lambda _: events.append("shown"))
    state.changed.connect(lambda _: events.append("all have heard"))
    state.open(Document.example(Recipe(seed=5)), replace(state.view, page=second))
    assert events == ["all have heard", "shown"]


def test_threads_share_no_marker():
    with ThreadPoolExecutor(1) as pool:
        theirs = pool.submit(class_shape, 3).result()
    ours = class_shape(3)
    assert ours == theirs
    assert ours is not theirs
    assert ours is class_shape(3)
