from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from tests.gui_support import click


def test_ticks_choose_the_terms_and_the_points_move(window):
    state, panel = window.state, window.explore.features

    def tick(*terms):
        for term in terms:
            click(panel.check_boxes[term], (8, panel.check_boxes[term].height() // 2))
            window.wait_until_idle()

    state.open(Document.example(Recipe("circles")))
    state.set_view(panel="features")
    window.wait_until_idle()
    assert not panel.isVisible()
    state.set_settings(model="logistic")
    window.wait_until_idle()
    tick("x2", "y2", "x", "y")
    assert window.training.run.settings.terms == "x2+y2"
    assert window.explore.controls.controls["terms"].text() == "x², y²"
    click(panel.replay_button)
    assert (panel.plot.axis_names, panel.plot.lines) == (("x", "y"), [])
    panel.animation.setCurrentTime(panel.animation.duration())
    assert (panel.plot.axis_names, len(panel.plot.lines)) == (("x²", "y²"), 1)
    tick("x2", "y2")
    assert state.document.settings.terms == "y2"
    assert panel.check_boxes["y2"].isChecked()
