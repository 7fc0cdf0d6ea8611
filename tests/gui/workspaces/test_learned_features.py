"""The window asks before it downloads, and shows the features side by side."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from lcgui.core import project
from lcgui.core.base.tasks import finish
from tests.gui_support import answer, click, dialogs, drop, pick_file


@pytest.fixture
def inspect(hub, window, tmp_path):
    codes = np.arange(40) % 2
    images = np.random.default_rng(0).integers(0, 150, (40, 32, 16, 3)).astype(np.uint8)
    images[codes == 1, :, 4:9] += 100
    np.savez(tmp_path / "bars.npz", X=images, y=codes)
    drop(window, tmp_path / "bars.npz")
    window.state.set_settings(model="knn", k=1)
    window.state.set_view(workspace="inspect")
    window.wait_until_idle()
    return window.workspaces["inspect"]


def push(window, button):
    click(button)
    window.wait_until_idle()


def test_the_switch_and_a_project_ask_first(hub, window, inspect, tmp_path):
    push(window, inspect.features.buttons["resnet"])
    assert f"download of {hub.weights.megabytes}" in answer(window, "Cancel")
    assert (hub.requests, inspect.features.value) == (0, "pixels")

    (tmp_path / "model.safetensors").write_bytes(hub.content)
    push(window, inspect.features.buttons["resnet"])
    answer(window, "Choose a folder…")
    pick_file(window, tmp_path)
    data = window.state.document.data
    assert (hub.requests, inspect.features.value, data.features) == (0, "resnet", 13)

    finish(project.save(project.Project(window.state.document), tmp_path / "p.lcgui"))
    hub.weights.kept.unlink()
    drop(window, tmp_path / "p.lcgui")
    answer(window, f"Download {hub.weights.megabytes}")
    assert hub.requests == 1 and not dialogs(window)
    assert window.state.document.data is not data
    np.testing.assert_array_equal(window.state.document.data.X, data.X)


def test_the_pages_leave_resnet_out_until_it_is_added(hub, window, inspect):
    push(window, inspect.neighbours.compare)
    page = inspect.feature_comparison
    assert page.columns["hog"].feature_view and not page.columns["resnet"].isVisible()
    push(window, page.slow.buttons["resnet"])
    answer(window, f"Download {hub.weights.megabytes}")
    problem, row = window.training.problem, inspect.picker.subject.row
    for column in page.columns.values():
        space, nearest = column.feature_view.space, column.feature_view.nearest
        data = space.problem.data
        order = problem.train[cdist(data.X, data.X[problem.train]).argsort(1)]
        assert nearest.tolist() == order[row, : max(len(nearest), 2)].tolist()
        assert space.agreement == (data.codes[order[:, 0]] == data.codes)[problem.validation].mean()
        np.testing.assert_allclose(column.feature_view.point, space.plane.points[row], atol=1e-6)

    push(window, inspect.tabs.buttons["gap"])
    gap = inspect.gap
    assert [line.name for line in gap.plot.lines] == ["pixels", "HOG"]
    push(window, gap.slow.buttons["resnet"])
    assert [line.name for line in gap.plot.lines] == ["pixels", "HOG", "ResNet"]
    assert gap.plot.title.startswith("F1 of 1")
    push(window, gap.score.buttons["recall"])
    assert gap.plot.title.startswith("Recall of 1")
    assert (hub.requests, window.state.document.data.layout.kind) == (1, "pixels")
