"""Scanning, suppressing, scoring and learning, against independent answers."""

import contextlib
import io
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from skimage.feature import hog

from lcgui.core import LogisticClassifier
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.search import Search
from lcgui.core.detection import boxes, crops, mining, placing, pyramid
from lcgui.core.detection.album_search import search_album
from lcgui.core.detection.boxes import Detections
from lcgui.core.detection.detector import scan
from lcgui.core.detection.scoring import Curve
from lcgui.core.document import Document, history, locking
from lcgui.core.formats.boxes import geometry
from lcgui.core.formats.boxes.albums import Album, Photograph, Truth
from lcgui.core.formats.boxes.reading import TrueBox
from lcgui.core.learning.settings import Settings


def random_boxes(random, count):
    corner = random.uniform(0, 60, (count, 2))
    return np.c_[corner, corner + random.uniform(10, 40, (count, 2))]


def test_each_window_scores_as_the_estimator_does(document, album, trained):
    detector = trained(replace(document, share=0))
    estimator = LogisticClassifier().fit(document.data.X, document.data.codes)
    scanned = finish(scan(detector, album.photographs[0], Search()))
    for level in (0, 5, len(scanned.maps) - 1):
        rows, columns = np.indices(scanned.maps[level].shape).reshape(2, -1)
        features = scanned.pyramid.features(level, rows, columns)
        wanted = estimator.decision_function(features)
        assert_allclose(scanned.maps[level].ravel(), wanted, atol=2e-3)


def test_a_window_has_the_features_and_the_pixels_of_its_place(album):
    photograph = album.photographs[0]
    levels = finish(pyramid.build(photograph, (128, 64, 3), 1))
    at = np.array([9]), np.array([20])
    left, top, right, bottom = levels.windows(0, *at)[0].astype(int)
    cut = photograph.source[top:bottom, left:right]
    assert_array_equal(levels.crop(levels.windows(0, *at)[0]), cut)
    wanted = hog(np.asarray(Image.fromarray(cut).convert("L")), 9, (8, 8), (2, 2))
    ours, theirs = (x.reshape(15, 7, 36)[1:-1, 1:-1] for x in (levels.features(0, *at), wanted))
    assert_allclose(ours, theirs, atol=1e-5)  # a crop has no gradient at its very edge
    outside = levels.crop(np.array([-24.0, -24, 40, 104]))
    assert_array_equal(
        outside, np.pad(photograph.source[:104, :40], [(24, 0)] * 2 + [(0, 0)], "edge")
    )


def test_scoring_a_level_in_bands_gives_the_same_scores(album, monkeypatch):
    levels = finish(pyramid.build(album.photographs[0], (128, 64, 3), 1))
    weights = np.random.default_rng(0).normal(size=3780)
    whole = levels.scores(0, weights)
    monkeypatch.setattr(pyramid, "_PRODUCTS", 1)
    assert_allclose(levels.scores(0, weights), whole, atol=1e-4)


@pytest.mark.parametrize("size", [(1, 1), (5, 300), (16, 80), (700, 3)])
@pytest.mark.parametrize("model", ["logistic", "knn"])
def test_a_tiny_photograph_gives_no_error(document, trained, size, model):
    photograph = Photograph("", size, np.zeros((size[1], size[0], 3), np.uint8))
    found = finish(scan(trained(document.tuned(model=model)), photograph, Search())).found(Search())
    assert len(found) == (size == (16, 80))


def test_a_search_that_would_not_fit_is_refused(document, album, trained):
    with pytest.raises(LcguiError, match="Raise the smallest size"):
        finish(scan(trained(document), album.photographs[0], Search(smallest=3)))


@pytest.mark.parametrize("overlap", [0, 0.3, 0.6, 1])
def test_suppression_equals_the_plain_rule(overlap):
    every = random_boxes(np.random.default_rng(1), 80)
    kept = []
    for box in every:
        sides = [np.minimum(box[2:], x[2:]) - np.maximum(box[:2], x[:2]) for x in kept]
        smaller = [min(np.prod(box[2:] - box[:2]), np.prod(x[2:] - x[:2])) for x in kept]
        if all(x.clip(0).prod() <= overlap * y for x, y in zip(sides, smaller, strict=True)):
            kept.append(box)
    found = Detections(every, -np.arange(80.0), every)
    assert_array_equal(boxes.suppressed(found, overlap).boxes, kept)


@pytest.mark.parametrize("seed", range(5))
def test_average_precision_equals_cocos(seed):
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    random, results, true, detections = np.random.default_rng(seed), [], [], []

    def entry(image, box, **more):
        bbox = [*box[:2], *(box[2:] - box[:2])]
        return {"image_id": image, "category_id": 1, "bbox": bbox, "area": 500, **more}

    for image in range(12):
        truth = random_boxes(random, random.integers(6))
        crowds = random.random(len(truth)) < 0.2
        found = np.r_[truth, truth, random_boxes(random, 5)]
        found = found + random.normal(0, 2, found.shape).clip(-4, 4)
        scores = np.sort(random.random(len(found)))[::-1]
        results.append((Detections(found, scores, found), Truth(truth, crowds, crowds)))
        true += [entry(image, x, iscrowd=int(y)) for x, y in zip(truth, crowds, strict=True)]
        detections += [entry(image, x, score=y) for x, y in zip(found, scores, strict=True)]
    with contextlib.redirect_stdout(io.StringIO()):
        coco = COCO()
        coco.dataset = {
            "info": {},
            "images": [{"id": image} for image in range(12)],
            "categories": [{"id": 1}],
            "annotations": [each | {"id": at} for at, each in enumerate(true, 1)],
        }
        coco.createIndex()
        evaluator = COCOeval(coco, coco.loadRes(detections), "bbox")
        evaluator.evaluate()
        evaluator.accumulate()
    curve = Curve.of(results)
    assert curve.average_precision == pytest.approx(
        evaluator.eval["precision"][0, :, 0, 0, -1].mean()
    )
    assert curve.miss_rate(100) == pytest.approx(1 - evaluator.eval["recall"][0, 0, 0, -1])


def test_the_placing_is_ridge_regression():
    from sklearn.linear_model import Ridge

    random = np.random.default_rng(0)
    X, places = random.normal(size=(60, 90)).astype(np.float32), random.random((60, 4))
    usual = np.array([0.2, 0.1, 0.8, 0.9])
    ours = placing.shifts_of(X, finish(placing.fit(X, places, usual))) + usual
    assert_allclose(ours, Ridge(100).fit(X, places).predict(X), atol=1e-4)


def test_learning_helps_and_its_photographs_are_not_scored(document, album, trained):
    learnt = finish(mining.learn(document, album, album.photographs[:4]))
    after = learnt.into(document)
    assert learnt.objects == sum(len(each.marked) for each in album.photographs[:4])
    assert_array_equal(after.problem().validation, document.problem().validation)
    result = finish(search_album(trained(after), album, Search(), "person"))
    assert result.curve.photographs == 4 and "trained on them: 4" in result.notes[0]
    rest = replace(album, photographs=album.photographs[4:])
    before = finish(search_album(trained(document), rest, Search(), "person"))
    assert result.curve.average_precision > 0.85 and result.curve.at(0)[1] < before.curve.at(0)[1]
    again = finish(mining.learn(after, album, album.photographs[:4]))
    assert again.objects == 0


@pytest.mark.parametrize(
    ("afters", "kept"), [([0.5], True), ([0.4, 0.7], True), ([0.4, 0.5, 0.55], False)]
)
def test_with_nothing_held_out_each_third_is_tried_in_turn(
    document, album, monkeypatch, afters, kept
):
    learnt, checked = [], []

    def mine(document, photographs, kind):
        learnt.append(set(photographs))
        yield from ()
        return mining.MiningResult(document.data, len(photographs), True, 0, ())

    def compared(before, after, photographs, kind):
        checked.append(set(photographs))
        yield from ()
        return mining.Check(len(photographs), 0.5, afters[len(checked) - 1])

    monkeypatch.setattr(mining, "mine", mine)
    monkeypatch.setattr(mining, "_compared", compared)
    result, every = finish(mining.learn(document, album, album.photographs)), set(album.photographs)
    assert learnt == [every - third for third in checked] + [every] * kept
    assert len(checked) == len(afters) and (result.into(document) is not document) == kept


def test_nothing_is_particular_to_people(trained):
    """Grey, wide crops of a ring, which sits off their centre."""
    from lcgui.core.data.dataset import ReadOptions
    from lcgui.core.features.pictures import dataset_from_images

    random = np.random.default_rng(0)

    def picture(height, width, *rings):
        out, (y, x) = random.normal(100, 12, (height, width)), np.mgrid[:height, :width]
        for across, down, radius in rings:
            out[abs(np.hypot(x - across, y - down) - 0.85 * radius) < 0.15 * radius] = 220
        return out.astype(np.uint8)

    codes = np.arange(60) % 2
    rings = [[(20 + random.normal(), 16 + random.normal(), 13)] * code for code in codes]
    images = np.array([picture(32, 48, *each) for each in rings])
    data = finish(dataset_from_images(images, codes, ["no", "yes"], ReadOptions(features="hog")))
    photographs = []
    for x, y, r in random.uniform((40, 40, 14), (120, 70, 30), (12, 3)):
        marked = [TrueBox("ring", (x - r, y - r, x + r, y + r))]
        photographs.append(
            Photograph("", (160, 110), picture(110, 160, (x, y, r))[..., None], marked)
        )
    album, document = Album("rings", tuple(photographs)), Document.of(data, Settings())
    detector = trained(finish(mining.learn(document, album, photographs[:8])).into(document))
    assert_allclose(detector.place(Search()) * [48, 32, 48, 32], [7, 3, 33, 29], atol=3)
    assert finish(search_album(detector, album, Search(), "yes")).curve.average_precision == 1


@pytest.mark.parametrize("model", ["knn", "boosted"])
def test_a_model_that_cannot_slide_rescores(document, album, trained, model):
    detector = trained(document.tuned(model=model, rounds=2, iterations=20))
    scanned = finish(scan(detector, album.photographs[0], Search()))
    assert len(scanned.boxes) == 40 and (np.diff(scanned.boxes.scores) <= 0).all()
    truth = album.photographs[0].truth("person")[0]
    assert geometry.overlaps(scanned.found(Search()).boxes[:1], truth).max() > 0.5


def test_either_class_may_be_the_object(document, album, trained):
    one, other = (trained(replace(document.tuned(model="softmax"), positive=x)) for x in (0, 1))
    assert_array_equal(one.template, -other.template)


def test_clicks_share_memory_and_leave_earlier_steps_whole(document, album, trained):
    scanned = finish(scan(trained(document), album.photographs[0], Search()))
    steps, sets = history.History(document), [document.data]
    for box in scanned.boxes.boxes[:5]:
        sets.append(finish(crops.with_false_alarm(sets[-1], scanned, box)))
        steps.push(crops.with_extended_data(steps.current, sets[-1]))
    assert steps._size() < 20_000
    third = sets[3].images.copy(), sets[3].X.copy()
    box = album.photographs[0].truth("person")[0][0]
    branch = finish(crops.with_missed(sets[2], scanned, box, Search()))
    assert branch.codes[-3:].tolist() == [0, 1, 1]
    assert_array_equal(sets[3].images, third[0])
    assert_array_equal(sets[3].X, third[1])
    with pytest.raises(LcguiError, match="Crops have been added"):
        finish(locking.with_test_share(steps.current, 0.2))
