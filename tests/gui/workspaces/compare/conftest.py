import pytest
from PySide6.QtCore import Qt
from sklearn.datasets import make_moons


@pytest.fixture
def turn_to(window, qtbot):
    """Return a function that opens a page of Compare by clicking its tab."""

    def turn(name):
        window.state.set_view(workspace="compare")
        workspace = window.workspaces["compare"]
        qtbot.mouseClick(workspace.tabs.buttons[name], Qt.MouseButton.LeftButton)
        window.wait_until_idle()
        return workspace.page

    return turn


@pytest.fixture
def click(window, qtbot):
    def press(widget):
        assert widget.isVisible()
        assert widget.isEnabled()
        qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
        window.wait_until_idle()

    return press


@pytest.fixture
def moons(window, tmp_path):
    """Open two classes with awkward names, and their test set, under kNN."""
    for seed, name in enumerate(("train.csv", "test.csv")):
        X, y = make_moons(300, noise=0.2, random_state=seed)
        rows = (f"{a},{b},{('<b>low', '=high')[c]}\n" for (a, b), c in zip(X, y, strict=True))
        (tmp_path / name).write_text("a,b,class\n" + "".join(rows))
    window.datasets.read(tmp_path / "train.csv")
    window.wait_until_idle()
    window.state.set_settings(model="knn")
    window.datasets.attach_test(tmp_path / "test.csv")
    window.wait_until_idle()


@pytest.fixture
def keep(window):
    def kept(**settings):
        window.state.set_settings(**settings)
        window.wait_until_idle()
        window.keeping.keep()
        window.wait_until_idle()

    return kept
