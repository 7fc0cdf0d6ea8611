from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from tests.gui_support import click


def test_ticks_choose_the_terms_and_the_points_move(window):
    state, panel = window.state, window.explore.features

    def tick(*terms):
        for term in terms:
            click(panel.ticks[term], (8, panel.ticks[term].height() // 2))
            window.settle()

    state.open(Document.example(Recipe("circles")))
    state.look(panel="features")
    window.settle()
    assert "Logistic" in panel.story.text()
    assert not panel.plot.isVisible()
    state.tune(model="logistic")
    window.settle()
    tick("x2", "y2", "x", "y")
    assert window.training.run.settings.terms == "x2+y2"
    assert window.explore.controls.terms.text() == "features: x², y²"
    click(panel.again)
    assert (panel.plot.axis_names, panel.plot.lines) == (("x", "y"), [])
    panel.motion.setCurrentTime(panel.motion.duration())
    assert (panel.plot.axis_names, len(panel.plot.lines)) == (("x²", "y²"), 1)
    tick("x2", "y2")
    assert state.document.settings.terms == "y2"
    assert panel.ticks["y2"].isChecked()
