from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier

from lcgui.core import formats, project
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import kept, run_comparison, test_sets
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.detection import crops
from lcgui.core.document import Document, edits, locking, opening
from lcgui.core.document.choices import Choices
from lcgui.core.features import pictures
from lcgui.core.formats.boxes import albums
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings
from lcgui.core.reports.script import script
from lcgui.core.results.declaration import compute
from lcgui.core.results.final_test import FinalTestRequest, final_test_of

KNN = Settings(model="knn", k=5, standardize=False)


def read(path, **options):
    return Document.of(finish(formats.read(path, ReadOptions(**options))), KNN)


def lock(document, share=0.2):
    return finish(locking.with_test_share(document, share))


def reopened(tmp_path, *parts, **others):
    finish(project.save(project.Project(*parts, **others), tmp_path / "p.lcgui"))
    return finish(project.load(tmp_path / "p.lcgui")).project


@pytest.fixture
def table(tmp_path):
    """The column n is the row's number over 1,000. The third row has no label."""
    noise = np.random.default_rng(0).normal(size=(201, 2))
    labels = ["yes" if n % 4 == 0 else "no" for n in range(201)]
    labels[2] = ""
    rows = (
        f"p{n},{n / 1000},{a + (label == 'yes'):.4f},{b:.4f},{label}\n"
        for n, ((a, b), label) in enumerate(zip(noise, labels, strict=True))
    )
    (tmp_path / "t.csv").write_text("id,n,a,b,class\n" + "".join(rows))
    return tmp_path / "t.csv"


@pytest.fixture
def folder(tmp_path):
    random = np.random.default_rng(0)
    for number in range(40):
        (within := tmp_path / "pictures" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(random.integers(0, 255, (96, 32), np.uint8)).save(within / f"{number}.png")
    return tmp_path / "pictures"


@pytest.mark.parametrize("share", [0.1, 0.25, 0.5])
def test_a_share_is_stratified_and_out_of_the_data(table, share):
    whole = read(table)
    document = lock(whole, share)
    test = finish(test_sets.load(document))
    assert abs(test.counts - share * whole.data.counts).max() <= 0.5
    assert sorted([*test.X[:, 0], *document.data.X[:, 0]]) == sorted(whole.data.X[:, 0])
    assert not np.shares_memory(document.data.X, whole.data.X)
    assert lock(document, 0).data is whole.data


def test_the_rows_and_their_looks_outlast_saving_and_other_columns(table, tmp_path):
    document = lock(read(table))
    rows, identity = finish(test_sets.load(document)).X[:, 0], finish(test_sets.look_key(document))
    fewer = finish(opening.reread(document, read(table, drop=("b",))))
    edited = edits.rename(edits.remove(fewer, np.arange(3)), 0, "never")
    for each in (document, fewer, edited):
        for state in (each, reopened(tmp_path, each).document):
            test = finish(test_sets.load(state))
            assert (test.X[:, 0].tolist(), test.classes) == (rows.tolist(), each.data.classes)
            assert np.array_equal(state.data.X, each.data.X)
            assert finish(test_sets.look_key(state)) == identity
    with pytest.raises(LcguiError, match="edited"):
        lock(edited, 0)


def test_the_final_test_equals_scikit_learns_and_names_its_mistakes(table):
    document = lock(read(table), 0.5)
    result, test = finish(test_sets.final_test(document)), finish(test_sets.load(document))
    model = KNeighborsClassifier(5).fit(document.data.X, document.data.codes)
    said, support = model.predict(test.X), model.predict_proba(test.X)[:, 1]
    assert result.scores["f1"] == pytest.approx(metrics.f1_score(test.codes, said))
    assert result.scores["auc"] == pytest.approx(metrics.roc_auc_score(test.codes, support))
    ap = metrics.average_precision_score(test.codes, support)
    assert result.scores["ap"] == pytest.approx(ap)
    wrong = {f"id p{round(1000 * n)}" for n in test.X[said != test.codes, 0]}
    assert {mistake.name for mistake in result.mistakes} == wrong
    draws = np.random.default_rng(1).integers(0, test.samples, (4000, test.samples))
    by_hand = np.percentile((said == test.codes)[draws].mean(1), [2.5, 97.5])
    assert result.intervals["accuracy"] == pytest.approx(by_hand, abs=0.015)


def final_test(document, earlier=()):
    return finish(compute(FinalTestRequest.of(document, Choices({})), document, earlier))


def test_a_saved_final_test_is_shown_again_and_not_run_again(table, tmp_path):
    document = lock(read(table))
    first = final_test(document)
    again = reopened(tmp_path, document, results=(first,))
    (stored,) = again.results
    assert stored.value.mistakes == first.value.mistakes
    assert stored.value.intervals == first.value.intervals
    assert final_test(again.document.tuned(lam=5.0), [stored]) is stored
    for other in (again.document.tuned(k=3), replace(again.document, positive=0)):
        assert final_test(other, [stored]) is not stored


def test_pixels_and_hog_share_their_locked_pictures_and_can_be_compared(folder, tmp_path):
    pixels = lock(read(folder, features="pixels"), 0.3)
    hog = opening.with_features(pixels, finish(pictures.with_features(pixels.data, "hog")))
    runs = tuple(finish(kept.train_and_keep(each)) for each in (pixels, hog))
    again = reopened(tmp_path, hog, kept=(replace(runs[0], name="raw"), runs[1]))
    assert [(run.name, run.features.lower()) for run in again.kept] == [
        ("raw", "pixels"),
        ("", "hog"),
    ]
    assert finish(run_comparison.side_by_side(again.kept, "a")).difference is not None
    test = finish(test_sets.load(again.document))
    assert (test.features, test.samples) == (hog.data.features, 12)
    assert not set(test.files) & set(again.document.data.files)
    result = final_test(again.document)
    assert result.value.mistakes[0].name in test.files
    assert result.value.mistakes[0].picture.shape == (64, 21, 1)
    assert [final_test_of(run, [result]) for run in again.kept] == [None, result.value]


def test_a_script_leaves_the_share_out(table):
    document, names = lock(read(table)), {}
    run = finish(registry.train(document.problem(), KNN))
    exec(finish(script(document, run, KNN.k)), names)
    assert np.array_equal(names["X"], document.data.X)


def test_other_columns_keep_the_split_whatever_the_seed(table):
    document = read(table).tuned(seed=5)
    fewer = finish(opening.reread(document, read(table, drop=("b",))))
    assert np.array_equal(fewer.validates, document.validates)


def test_only_the_first_pick_of_a_model_is_no_choice_also_after_reopening(table, tmp_path):
    document, choices = read(table), Choices({})
    choices.add_edit(document, document := document.tuned(model="svm"))
    assert not choices.saw_test_share(lock(document))
    choices = Choices(reopened(tmp_path, document, unseen=choices.unseen).unseen)
    choices.add_edit(document, document.tuned(model="logistic"))
    assert choices.saw_test_share(lock(document))


def test_data_with_added_crops_is_not_taken_for_its_file(tmp_path):
    images = np.random.default_rng(0).integers(255, size=(20, 16, 16), dtype=np.uint8)
    np.savez(tmp_path / "some.npz", images=images, labels=np.arange(20) % 2)
    data = read(tmp_path / "some.npz").data
    crop = crops.as_crop(data.images[0], 0, finish(albums.synthetic()).photographs[0], np.zeros(4))
    more = finish(crops.extended(data, [crop], frozenset()))
    assert [finish(opening.is_in_file(each)) for each in (data, more)] == [True, False]
