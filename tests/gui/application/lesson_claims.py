"""The claims that the lessons make in words, each with a check that it is true."""

import numpy as np
from PySide6.QtWidgets import QToolButton

from lcgui.core.base.tasks import finish
from lcgui.core.comparing.pedestrian_study import experiments, study
from lcgui.core.explaining.inspection import NeighbourFinder
from lcgui.core.explaining.semantic_gap import compare_disturbed
from lcgui.core.learning import registry
from lcgui.core.learning.run import TRAIN, VALIDATION
from lcgui.gui.workspaces.compare.four_ways import FourWaysPage
from lcgui.gui.workspaces.compare.sweep import SweepPage
from lcgui.gui.workspaces.inspect.gap import GapPanel
from lcgui.gui.workspaces.inspect.sample import SamplePanel


def rerun(window, **changes):
    document = window.state.document.tuned(**changes)
    return finish(registry.train(document.problem(), document.settings))


def final(window, name, part=TRAIN, **changes):
    return rerun(window, **changes).curves[name][-1, part]


def curve(window, name):
    return window.training.run.curves[name][:, TRAIN]


def emphasis(window):
    return window.explore.renderer.frame.layers[-1].emphasis


def at_probe(window, **changes):
    return rerun(window, **changes).model.predict(np.array([window.state.view.probe]))[0]


def has_peak(window):
    means = window.findChild(SweepPage).value.means
    return means.max() > max(means[0], means[-1]) + 0.04


def two_ways_promise_too_much(window):
    training, test, *fair = (
        x.promised - x.delivered for x in window.findChild(FourWaysPage).value.ways
    )
    return training > test > 0.05 and max(map(abs, fair)) < 0.01


def rises_and_falls_with_the_degree(window):
    line, best, *higher = (final(window, "accuracy", VALIDATION, degree=x) for x in range(1, 9))
    return line + 0.2 < best >= max(higher) and max(higher[2:]) < best - 0.1


def rings_the_support_vectors(window, count):
    rows = emphasis(window).support_vectors
    data, scores = window.state.document.data, window.training.model.scores
    leads = np.diff(scores(data.X))[:, 0] * (2 * data.codes - 1)
    return sorted(rows) == sorted(leads.argsort()[:count])


def plots_r(window):
    seen, X = window.explore.features.space.seen, window.state.document.data.X
    return seen.names[1] == "r" and np.allclose(seen.points[:, 1], np.hypot(*X.T))


def misses_the_person(window):
    panel = window.findChild(SamplePanel)
    return panel.summary.shows_values and panel.summary.captions[-1].text == "mistaken for other"


def shifted(window):
    """Return the original picture, its fully shifted copy, and the nearest other picture."""
    training, subject = window.training, window.findChild(GapPanel).picker.subject
    return finish(
        compare_disturbed(
            training.model, subject, {"shift": 40}, NeighbourFinder(training.problem, False)
        )
    )


def copy_is_farther(window):
    _, copy, other = shifted(window)
    return copy.l2 > other.l2


def shift_defeats_both(window):
    pixels, hog = (line.y for line in window.findChild(GapPanel).plot._lines)
    return hog[0] > pixels[0] + 0.2 and max(hog[-1], pixels[-1]) < 0.1


def grows_confident(window):
    X, probe = window.state.document.data.X, np.array([window.state.view.probe])
    unsure, sure = window.training.model, rerun(window, lam=0.001).model
    agree = np.mean(unsure.predict(X) == sure.predict(X))
    low, high = (model.predict_with_support(probe)[1].max() for model in (unsure, sure))
    return agree > 0.9 and low < 0.6 and high > 0.95


def bounces(window):
    surface = window.explore.surface.surface
    sides = np.sign(surface.paths["bgd"].points[-8:, 0] - surface.minimum[0])
    converges = final(window, "loss", step_size=10.0) < curve(window, "loss")[-1] - 0.02
    return (sides[1:] == -sides[:-1]).all() and converges


def sgd_is_noisy_and_sooner(window):
    surface = window.explore.surface.surface
    bgd, sgd = (surface.paths[name].until(3) - surface.minimum for name in ("bgd", "sgd"))
    length = np.linalg.norm(np.diff(sgd, axis=0), axis=1).sum()
    sooner = np.hypot(*sgd[-1]) < np.hypot(*bgd[-1]) / 2
    jitter = [rerun(window, batch_size=x).curves["loss"][-8:, TRAIN].std() for x in (1, 16)]
    return sooner and length > 3 * np.hypot(*sgd[0]) and jitter[0] > 5 * jitter[1]


def is_best_lambda(window):
    held_out = window.explore.lambda_panel.curve.curves["accuracy"][:, VALIDATION]
    return final(window, "accuracy", VALIDATION) == held_out.max() > held_out[-1] + 0.05


def trades_precision_for_recall(window):
    usual, recall = rerun(window, threshold=0.5).curves, curve(window, "recall")
    shown = window.explore.controls.controls["threshold"].isVisible()
    bare = not any(x.isVisible() for x in window.explore.controls.findChildren(QToolButton))
    lower = curve(window, "precision")[-1] < usual["precision"][-1, TRAIN] - 0.1
    return shown and bare and lower and recall.min() == recall.max() > usual["recall"][-1, TRAIN]


def error_mirrors_vote(window):
    return np.array_equal(curve(window, "error").argsort(), (-curve(window, "vote")).argsort())


def each_beats_bgd(window):
    result = finish(study.study(window.state.document.data, None, experiments.DEFAULTS))
    solvers, steps, _, boosting, _ = map(result.series, result.experiments)
    better = solvers["SGD, passes"][0], steps["BGD"][-1], boosting["AdaBoost of 10"][0]
    return min(cell.mean("f1") for cell in better) > solvers["BGD"][0].mean("f1") + 0.1


def sizes_show_the_bootstrap_sample(window):
    sizes, (repeats, *_) = emphasis(window).sizes, window.training.model.drawn
    order = repeats.argsort()
    grows = np.array_equal(np.sign(np.diff(sizes[order])), np.sign(np.diff(repeats[order])))
    return grows and repeats.min() == 0 and repeats.max() > 1


def rings_the_points_on_the_margins(window):
    scores = window.training.model.pair_scores(window.state.document.data.X, 0, 1)
    return sorted(emphasis(window).support_vectors) == np.flatnonzero(abs(scores) < 1.002).tolist()


def right_side_varies_less(window):
    left, right = (x.resampled.disputed.mean() for x in window.explore.renderer.frame.layers)
    return right < 0.8 * left


CLAIMS = {
    "have a region again": lambda w: curve(w, "recall")[w.training.run.at(5)] > 0.3,
    "the other class wins": lambda w: at_probe(w) != at_probe(w, metric="l2"),
    "score has a peak": has_peak,
    "promises too much": two_ways_promise_too_much,
    "this person is missed": misses_the_person,
    "nearer to the original than its copy": copy_is_farther,
    "also fails after a large shift": shift_defeats_both,
    "no longer found": lambda w: [x.prediction.predicted for x in shifted(w)[:2]] == [1, 0],
    "watch the loss fall": lambda w: w.explore.curves.top.isVisible() and final(w, "loss") < 0.5,
    "becomes more confident": grows_confident,
    "jumps from side to side": bounces,
    "near the star sooner": sgd_is_noisy_and_sooner,
    "Tick standardise": lambda w: final(w, "accuracy", VALIDATION, standardize=True) > 0.9,
    "watch the validation accuracy fall": rises_and_falls_with_the_degree,
    "the four ringed points": lambda w: rings_the_support_vectors(w, 4),
    "eight points are inside": lambda w: rings_the_support_vectors(w, 8),
    "has $r$ going up": plots_r,
    "at the top of the dashed curve": is_best_lambda,
    "finds some triangles": lambda w: final(w, "recall", lam=0.001) > 0.3,
    "raises recall and lowers precision": trades_precision_for_recall,
    "lower than for always predicting circle": lambda w: final(w, "accuracy") < 0.9,
    "one curve falls, the other rises": error_mirrors_vote,
    "each beat BGD": each_beats_bgd,
    "Larger points were picked more often": sizes_show_the_bootstrap_sample,
    "they lie on the margins": rings_the_points_on_the_margins,
    "disagree on fewer points": right_side_varies_less,
}
