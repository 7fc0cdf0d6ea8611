import numpy as np
import pytest

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.formats import find_test, load_dataset, read
from lcgui.core.formats.pedestrians import file_names, halves, preparing

TRAIN = np.random.default_rng(0).random((23, 6)).round(4)
TEST = np.random.default_rng(1).random((5, 6)).round(4)
LABELS = np.array([1] * 11 + [0] * 12)
FIRST = [*range(6), *range(11, 17)]


@pytest.fixture
def folder(tmp_path):
    groups = {
        "train/pos": TRAIN[:11],
        "train/neg": TRAIN[11:],
        "test/pos": TEST[:2],
        "test/neg": TEST[2:],
    }
    for name, rows in groups.items():
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "Thumbs.db").write_bytes(b"\0\1")
        for number, row in enumerate(rows, 1):
            np.savetxt(tmp_path / name / f"{number}.txt", row, "%g", newline="\r\n")
    return tmp_path


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("prepared", [False, True])
def test_a_folder_opens_as_its_training_data(folder, prepared):
    if prepared:
        finish(preparing.prepare(folder))
    data = load_dataset(folder)
    np.testing.assert_array_equal(data.X, TRAIN)
    assert (data.layout.kind, data.y.tolist()) == ("study", LABELS.tolist())
    assert find_test(folder) == folder / ("test_data" if prepared else "test")
    np.testing.assert_array_equal(finish(read(find_test(folder), like=data.layout)).X, TEST)


def test_prepare_writes_the_four_files(folder):
    whole, first, second, test = map(np.loadtxt, finish(preparing.prepare(folder)))
    np.testing.assert_array_equal(whole, np.column_stack([LABELS, TRAIN]))
    np.testing.assert_array_equal(first, whole[FIRST])
    np.testing.assert_array_equal(second, np.delete(whole, FIRST, axis=0))
    np.testing.assert_array_equal(test, np.column_stack([[1, 1, 0, 0, 0], TEST]))
    assert find_test(folder / "train_data_1") == folder / "test_data"
    assert find_test(folder / "test_data") is None


def test_prepare_overwrites_only_when_asked(folder):
    (folder / "test_data").write_text("mine")
    with pytest.raises(preparing.FilesExistError) as caught:
        finish(preparing.prepare(folder))
    assert (caught.value.existing, files(folder)) == (
        [folder / "test_data"],
        {"test_data": b"mine"},
    )
    finish(preparing.prepare(folder, overwrite=True))
    assert sorted(files(folder)) == sorted(file_names.FILES)


@pytest.mark.parametrize(
    ("sample", "content", "message"),
    [
        ("train/pos/1.txt", "1\n2\n", r"1\.txt has 2 values, but the other samples have 6"),
        ("test/neg/3.txt", "", r"3\.txt has 0 values"),
        ("test/neg/2.txt", "1\n2\n\nthree\n4\n5\n6\n", r'2\.txt, line 4: "three" is not a number'),
    ],
)
def test_a_faulty_sample_is_named_and_nothing_is_written(folder, sample, content, message):
    (folder / sample).write_text(content)
    with pytest.raises(LcguiError, match=message):
        finish(preparing.prepare(folder))
    assert files(folder) == {}


def test_a_cancelled_prepare_leaves_nothing(folder):
    task = preparing.prepare(folder)
    next(task)
    task.close()
    assert files(folder) == {}


def test_existing_halves_are_used_as_they_are(folder):
    finish(preparing.prepare(folder))
    data = load_dataset(folder / "all_train_data")
    same, (first, _) = finish(halves.given_halves(data))
    assert (same, first.tolist(), halves.halves(data)[0].tolist()) == (data, FIRST, FIRST)
    lines = (folder / "all_train_data").read_text().splitlines(keepends=True)
    (folder / "train_data_1").write_text("".join(lines[::2]))
    (folder / "train_data_2").write_text("".join(lines[1::2]))
    given, (first, second) = finish(halves.given_halves(data))
    np.testing.assert_array_equal(given.X[first], TRAIN[::2])
    np.testing.assert_array_equal(given.y[second], LABELS[1::2])
    (folder / "all_train_data").unlink()
    np.testing.assert_array_equal(load_dataset(folder).X, given.X)


def test_the_label_is_first_even_if_the_last_feature_looks_like_classes(tmp_path):
    rows = np.zeros((8, 2331))
    rows[:4, 0] = rows[::2, -1] = 1
    np.savetxt(tmp_path / "renamed", rows, "%g")
    data = load_dataset(tmp_path / "renamed")
    assert (data.layout.kind, data.y.tolist()) == ("study", [1] * 4 + [0] * 4)


def test_the_pedestrian_features(pedestrian_files):
    data = load_dataset(pedestrian_files / "test_data")
    expected = np.loadtxt(pedestrian_files / "test_data")
    np.testing.assert_allclose(data.X, expected[:, 1:], rtol=1e-7)
    assert data.counts.tolist() == [888, 516]
