"""Explanations, diagnoses, projections and scripts, against independent answers."""

import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from lcgui.core import load_bundled, load_dataset
from lcgui.core.base.tasks import finish
from lcgui.core.canvas.projection import project
from lcgui.core.data.examples import Recipe
from lcgui.core.data.scores import SCORES
from lcgui.core.document import FIRST_SETTINGS, Document, edits
from lcgui.core.explaining import leaks
from lcgui.core.explaining.advice import diagnose
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings
from lcgui.core.reports.script import script


def trained(document):
    return finish(registry.train(document.problem(), document.settings))


def example(recipe=None, share=0.2, **settings):
    return Document.example(recipe or Recipe(), replace(FIRST_SETTINGS, **settings), share=share)


def drawn(points, **settings):
    document = edits.clear(example(**settings))
    for x, y, code in points:
        document = edits.add(document, np.array([[x, y]], float), code)
    return document


def value(text):
    return float(text.replace("−", "-"))


def test_a_tied_vote_is_explained_as_predict_decides_it():
    model = trained(drawn([(2, 0, 0), (0, 1, 1), (5, 0, 0)], k=2)).model
    why = model.explain(np.zeros(2), ["cat", "dog"], 0)
    assert why.predicted == model.predict(np.zeros((1, 2)))[0] == 1
    assert "dog wins, because it has the nearest neighbour" in why.story
    assert why.tables[0].rows == [("dog", "1", "1.000"), ("cat", "2", "2.000")]
    assert why.neighbourhood.reach.tolist() == [2, 2]


@pytest.mark.parametrize("model", ["softmax", "svm", "logistic"])
def test_scores_are_worked_through(model):
    W, b, point = (
        np.array([[1.0, 2], [-1, 0.5], [0, -3]]),
        np.array([0.1, 0, -0.2]),
        np.array([0.5, -0.25]),
    )
    fitted = trained(replace(example(model=model), start=(W, b))).model_at(0)
    why = fitted.explain(point, ["A", "B", "C"], truth=1)
    scores = W @ point + b
    assert re.fullmatch(r"−1.0+×0.50+ \+\xa00.50+×\(−0.250*\) \+\xa00.0+", why.tables[0].rows[1][1])
    shown = np.array([[value(cell) for cell in row[1:]] for row in why.tables[1].rows])
    sigmoid = 1 / (1 + np.exp(-scores))
    last, loss = {
        "softmax": (
            np.exp(scores) / np.exp(scores).sum(),
            np.log(np.exp(scores).sum()) - scores[1],
        ),
        "svm": ([1.725, 0, 2.175], 3.9),
        "logistic": (
            sigmoid / sigmoid.sum(),
            -np.log([1 - sigmoid[0], sigmoid[1], 1 - sigmoid[2]]).sum(),
        ),
    }[model]
    assert np.allclose(shown[:, 0], scores, atol=0.006)
    assert np.allclose(shown[:, -1], last, atol=0.006)
    assert value(why.story.split()[-1].rstrip(".")) == pytest.approx(loss, abs=0.006)


def test_the_rounds_votes_add_up_to_the_prediction():
    model = trained(example(Recipe("moons"), model="boosted")).model
    for point in np.random.default_rng(0).uniform(-1, 1, (20, 2)):
        why = model.explain(point, ["A", "B"], 0)
        votes = {
            name: sum(value(row[2]) for row in why.tables[0].rows if row[0] == name)
            for name in "AB"
        }
        assert votes["AB"[why.predicted]] >= max(votes.values()) - 0.05


FAULTS = [
    ("diverged", example(model="softmax", step_size=100.0, lam=1.0)),
    ("unstable", example(Recipe("moons", 120, 0.9), model="logistic", step_size=100.0, lam=0.005)),
    ("unconverged", example(model="softmax", step_size=0.001, iterations=50)),
    ("overfit", example(Recipe("five", 400, 0.6), k=1)),
    (
        "overfit",
        example(
            Recipe("moons", 80, 1.0, 3), 0.5, model="logistic", solver="lbfgs", degree=8, lam=0
        ),
    ),
    ("one class", example(Recipe("imbalanced", 300), k=100)),
    ("one class", example(Recipe("imbalanced", 300), model="logistic", lam=3.0)),
]


@pytest.mark.parametrize(("fault", "document"), FAULTS)
def test_a_fault_is_named_and_its_remedy_fixes_it(fault, document):
    found = diagnose(trained(document))
    assert found.fault == fault
    assert len(found.sentence) <= 130
    assert len(found.remedy) <= 24
    after = diagnose(trained(document.tuned(**found.changes)))
    assert after is None or after.fault != fault


@pytest.mark.parametrize("count", range(1, leaks.MOST_TOGETHER + 1))
@pytest.mark.parametrize("letters", [10, 20, 200])
def test_long_column_names_leave_the_advice_on_a_leak_short(count, letters):
    sentence = leaks.sentence(tuple(str(at) * letters for at in range(count)))
    assert len(sentence) <= 170
    assert all(str(at) * 9 in sentence for at in range(count))


@pytest.mark.parametrize("model", ["knn", "logistic", "softmax", "svm", "boosted"])
@pytest.mark.parametrize("name", ["blobs", "moons", "outlier"])
def test_a_healthy_run_gets_no_diagnosis(model, name):
    assert diagnose(trained(example(Recipe(name, 400, 0.4), model=model, k=15))) is None


def test_scores_that_swing_over_a_level_loss_are_not_called_converged():
    settings = {"model": "softmax", "solver": "sgd", "batch_size": 3, "penalty": "l1", "lam": 0.3}
    document = example(Recipe("moons"), 0.29, init="zero", **settings)
    run, ending = trained(document), registry.learner("softmax").ending
    found = diagnose(run)
    assert found.fault == "swinging"
    assert "near zero" in found.sentence
    assert "scores jump" in ending(run, run.settings)
    with_remedies = trained(document.tuned(**found.changes))
    assert "scores jump" not in ending(with_remedies, with_remedies.settings)


def test_unscaled_wine_is_told_to_standardise():
    settings = Settings("softmax", solver="bgd", step_size=0.01, standardize=False)
    found = diagnose(trained(Document.of(load_bundled("wine"), settings)))
    assert (found.fault, found.changes) == ("unscaled", {"standardize": True})


@pytest.mark.parametrize("step", [0.01, 0.1])
def test_unscaled_pedestrian_features_swing_and_the_product_says_why(pedestrian_files, step):
    settings = Settings("logistic", solver="bgd", step_size=step, standardize=False)
    document = Document.of(load_dataset(pedestrian_files / "all_train_data"), settings)
    run = trained(document)
    assert run.curves["loss"][-200:, 0].max() > 100
    assert "not falling steadily. The features have very different scales" in diagnose(run).sentence
    assert trained(document.tuned(**diagnose(run).changes)).curves["f1"][-1, 1] > 0.85


def test_the_projection_is_pca_and_its_regions_are_true_of_the_model():
    data = load_bundled("wine")
    plane = finish(project(data, None))
    expected = PCA(2).fit_transform(StandardScaler().fit_transform(data.X))
    assert np.allclose(np.abs(plane.points), np.abs(expected), atol=1e-3)
    model = trained(Document.of(data, Settings("softmax"))).model
    for each in (plane, finish(project(data, (3, 9)))):
        whole = model.predict(each.origin + each.points @ each.basis)
        assert np.array_equal(each.restrict(model).predict(each.points), whole)
    assert plane.restrict(trained(Document.of(data)).model) is None


def test_copied_scripts_reproduce_the_scores(tmp_path):
    table = tmp_path / "it's.csv"
    table.write_text(
        "a,b,kind\n"
        + "".join(f"{i % 7},{i * 3 % 11},{'pq'[i % 7 > 3 or i % 9 == 0]}\n" for i in range(60))
    )
    documents = [
        edits.rename(example(metric="l1"), 0, '"; raise SystemExit(3) #'),
        example(Recipe("moons"), model="logistic", solver="sgd", batch_size=4, degree=3, seed=5),
        replace(example(Recipe("circles"), model="boosted"), positive=0),
        example(Recipe("five"), 0, model="svm"),
        Document.of(load_bundled("iris"), Settings("softmax")),
        Document.of(load_dataset(table)),
        *(example(model=name, trees=8) for name in ("forest", "gradient_boosting")),
        *(example(model=name, balance=True) for name in ("tree", "rbf_svm", "naive_bayes")),
        example(Recipe("moons"), model="tree", threshold=0.2),
    ]
    scripts, expected = [], []
    for document in documents:
        run = trained(document)
        last, model = int(run.steps[-1]), document.settings.model
        step = {"knn": document.settings.k, "tree": last}.get(model, max(last // 2, 1))
        scripts.append(finish(script(document, run, step)))
        for part, name in enumerate(["training", "validation"][: 1 + bool(document.share)]):
            figures = (f"{score}={run.curves[score][run.at(step), part]:.3f}" for score in SCORES)
            expected.append(f"{name}: {' '.join(figures)}")
    result = subprocess.run(
        [sys.executable, "-"], input="\n".join(scripts), text=True, capture_output=True
    )
    assert result.stdout.splitlines() == expected, result.stderr
    assert not any("lcgui" in each for each in scripts[-6:-1])


@pytest.mark.parametrize("model", ["logistic", "softmax", "svm"])
@pytest.mark.parametrize("seed", [0, 5])
def test_a_script_starts_from_the_same_random_weights(model, seed):
    document = example(model=model, solver="bgd", init="random", seed=seed, iterations=20)
    run = trained(document)
    exec(finish(script(document, run, 2)), names := {})
    from_zero = trained(document.tuned(init="zero", iterations=2)).model
    expected = trained(document.tuned(iterations=2)).model
    assert not np.allclose(expected.coef, from_zero.coef)
    np.testing.assert_allclose(names["model"].coef_, expected.coef)


def test_a_script_never_scores_a_file_that_has_changed(tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("a,b,kind\n" + "".join(f"{i},{i % 3},{'pq'[i > 9]}\n" for i in range(20)))
    document = Document.of(load_dataset(table))
    before = finish(script(document, trained(document), 1))
    table.write_text(table.read_text().replace("3,0,p", "3,0,q"))
    with pytest.raises(AssertionError, match="The data changed"):
        exec(before, {})
    exec(finish(script(document, trained(document), 1)), names := {})
    assert (names["X"].tolist(), names["y"].tolist()) == (
        document.data.X.tolist(),
        document.data.codes.tolist(),
    )
