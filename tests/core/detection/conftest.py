import pytest

from lcgui.core.base.tasks import finish
from lcgui.core.data import scenes, synthetic
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.detection.detector import Detector
from lcgui.core.document import Document
from lcgui.core.features.pictures import dataset_from_images
from lcgui.core.formats.boxes.albums import Album, Photograph
from lcgui.core.formats.boxes.reading import TrueBox
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings


@pytest.fixture(scope="session")
def document():
    images, codes = finish(synthetic.pedestrians(160, 0))
    options = ReadOptions(features="hog")
    data = finish(dataset_from_images(images, codes, list(synthetic.CLASSES), options))
    return Document.of(data, Settings())


@pytest.fixture(scope="session")
def album():
    drawn = (scenes.street(seed) for seed in range(8))
    photographs = (
        Photograph(str(at), scenes.SIZE, picture, [TrueBox("person", box) for box in boxes])
        for at, (picture, boxes) in enumerate(drawn)
    )
    return Album("scenes", tuple(photographs))


@pytest.fixture(scope="session")
def trained():
    def detector(document):
        run = finish(registry.train(document.problem(), document.settings, curves=False))
        return finish(Detector.of(run.model, run.problem))

    return detector
