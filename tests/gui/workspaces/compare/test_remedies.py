import numpy as np

from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document
from lcgui.core.learning.settings import Settings
from lcgui.gui.workspaces.panels.controls import ModelControls


def test_the_advice_offers_both_remedies_and_more_opens_to_show_them(window, click):
    codes = (np.arange(400) % 20 == 0).astype(np.int32)
    X = np.random.default_rng(0).normal(size=(400, 2)) + 0.4 * codes[:, None]
    advice, controls = window.explore.advice, window.explore.findChild(ModelControls)
    for remedy, name in ((advice.remedy, "balance"), (advice.other, "threshold")):
        window.state.open(Document.of(Dataset(X, codes, ["fine", "faulty"]), Settings()))
        window.wait_until_idle()
        controls.more.setChecked(False)
        assert not controls.controls[name].isVisible()
        click(remedy)
        window.wait_until_idle()
        assert controls.controls[name].isVisible()
        assert window.training.model.predict(X).sum() > 10


def test_a_dragged_threshold_is_adopted_with_one_click(moons, window, keep, turn_to, click):
    keep(model="logistic")
    threshold = turn_to("runs").threshold
    assert not threshold.adopt.isEnabled()
    threshold.move_to(4)
    shown = threshold.ranking.scores(4)["f1"]
    click(threshold.adopt)
    window.wait_until_idle()
    assert window.state.view.workspace == "explore"
    assert window.training.run.curves["f1"][-1, 1] == shown
