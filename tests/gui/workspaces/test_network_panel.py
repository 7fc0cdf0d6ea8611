"""The network's controls, and the picture of its units."""

import numpy as np
from PySide6.QtTest import QTest

from tests.gui_support import click


def test_units_follow_the_controls_the_scrubber_and_the_pointer(window):
    explore, state = window.explore, window.state
    sheet = explore.units.sheet
    click(explore.controls.model.buttons["network"])
    explore.controls.controls["hidden"].boxes[1].setValue(3)
    state.look(panel="weights")
    window.settle()
    assert state.document.settings.hidden == (16, 3)
    assert sheet.isVisible() and not explore.weights.isVisible()
    assert [len(layer.units) for layer in sheet.layers] == [2, 16, 3, 3]
    assert explore.units.figure() is not None

    state.look(step=5)
    window.settle()
    model = window.training.run.model_at(5)
    np.testing.assert_array_equal(sheet.layers[1].weights, model.layers()[0][0])

    QTest.mouseMove(sheet, sheet.diagram().rows[1].boxes[4].center().toPoint())
    window.settle()
    assert explore.units.story.text().startswith("h1.5 = max(0, ")
    assert len(explore.stage.line)
    np.testing.assert_allclose(model.sums(explore.stage.line[:, 0], 0)[:, 4], 0, atol=1e-9)

    click(explore.controls.model.buttons["softmax"])
    window.settle()
    assert explore.stage.line is None and explore.weights.isVisible()
    assert state.document.settings.solver == "bgd"
