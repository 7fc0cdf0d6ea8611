"""Which folders are sets, and which are classes."""

import pytest
from PIL import Image

from lcgui.core.base.tasks import finish
from lcgui.core.formats import find_test, load_dataset, read


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("training_set", "test_set"),
        ("Train Data", "Validation Data"),
        ("seg_train/seg_train", "seg_test/seg_test"),
        ("train/train", "test/test"),
    ],
)
def test_sets_of_pictures_are_not_taken_for_classes(tmp_path, train, test):
    for shade, part in enumerate((train, test)):
        for name in ("cat", "dog"):
            (tmp_path / part / name).mkdir(parents=True)
            Image.new("L", (1, 1), shade).save(tmp_path / part / name / "1.png")
    data = load_dataset(tmp_path)
    tests = finish(read(find_test(tmp_path), like=data.layout))
    assert data.classes == tests.classes == ["cat", "dog"]
    assert (data.X.tolist(), tests.X.tolist()) == ([[0], [0]], [[1], [1]])
