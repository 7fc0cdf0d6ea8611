"""Learning on a detection set: its crops stay with their photographs, and it sets a threshold."""

import numpy as np
from sklearn.metrics import f1_score

from lcgui.core import formats, project
from lcgui.core.base.tasks import finish
from lcgui.core.data import splits
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.detection import crops
from lcgui.core.detection.scoring import Curve
from lcgui.core.document import Document
from lcgui.core.formats.boxes import albums
from lcgui.core.project.migration import READING_2
from tests.detection_sets import write_set


def test_cut_and_added_crops_stay_with_their_photograph(tmp_path):
    folder = write_set(tmp_path / "set", "voc")
    document = Document.of(formats.load_dataset(folder))
    validating = document.data.photographs[document.problem().validation[0]]
    photographs, added = finish(albums.read(folder)).photographs, []
    for each in (x for x in photographs if x.sha256 == validating or x.part != "train"):
        added += crops.mirrored(document.data.images[0], 0, each, np.zeros(4))
    data = finish(crops.extended(document.data, added, frozenset(x.photograph for x in added)))
    extended = crops.with_extended_data(document, data)
    finish(project.save(project.Project(extended), tmp_path / "p.lcgui"))
    again = finish(project.load(tmp_path / "p.lcgui")).project.document
    assert again.data.identity == data.identity
    names = np.array([name.partition(" at ")[0] for name in data.files])
    pairs = [splits.holdout(each.ranks, 0.3) for each in (document, extended)]
    for train, scored in (*pairs, *splits.fold_pairs(data, np.arange(data.samples), 3, True, 0)):
        assert len(scored) and not set(names[train]) & set(names[scored])


def test_a_project_of_version_2_reads_annotated_pictures_whole(tmp_path):
    write_set(tmp_path, "roboflow", {"cats": range(2)})
    (tmp_path / "cats/labels.csv").write_text("file,class\n0.png,old\n1.png,young\n")
    data = finish(formats.read(tmp_path / "cats", ReadOptions(**READING_2)))
    assert data.classes == ["old", "young"]


def test_the_best_threshold_has_the_best_f1():
    random = np.random.default_rng(0)
    scores = np.sort(random.normal(size=200))[::-1] * 100
    right = random.normal(size=200) * 100 < scores
    curve = Curve(scores, right.cumsum(), int(right.sum()), 20)
    best = max(f1_score(right, scores >= each) for each in scores)
    assert f1_score(right, scores > curve.best_threshold) == best
