"""The network's controls, and the picture of its units."""

import numpy as np
from PySide6.QtTest import QTest

from tests.gui_support import choose_model


def test_units_follow_the_controls_the_scrubber_and_the_pointer(window):
    explore, state = window.explore, window.state
    area = explore.network.area
    choose_model(explore.controls, "network")
    explore.controls.controls["hidden"].boxes[1].setValue(3)
    state.set_view(panel="weights")
    window.wait_until_idle()
    assert state.document.settings.hidden == (16, 3)
    assert area.isVisible() and not explore.weights.isVisible()
    assert [len(layer.units) for layer in area.layers] == [2, 16, 3, 3]
    assert explore.network.figure() is not None

    state.set_view(step=5)
    window.wait_until_idle()
    model = window.training.run.model_at(5)
    np.testing.assert_array_equal(area.layers[1].weights, model.layers()[0][0])

    QTest.mouseMove(area, area.diagram().rows[1].boxes[4].center().toPoint())
    window.wait_until_idle()
    assert explore.network.caption.text().startswith("h1.5 = max(0, ")
    assert len(explore.renderer.highlighted_line)
    np.testing.assert_allclose(
        model.sums(explore.renderer.highlighted_line[:, 0], 0)[:, 4], 0, atol=1e-9
    )

    choose_model(explore.controls, "softmax")
    window.wait_until_idle()
    assert explore.renderer.highlighted_line is None and explore.weights.isVisible()
    assert state.document.settings.solver == "bgd"
