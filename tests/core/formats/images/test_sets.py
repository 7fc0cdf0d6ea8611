"""Which folders are sets, and which are classes."""

import pytest
from PIL import Image

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.formats import find_test, load_dataset, read
from lcgui.core.project.own_files import refuse_input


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


def make(root, *names, **tables):
    """Pictures of one pixel, each as bright as its place among the names."""
    for shade, name in enumerate(names):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (1, 1), shade).save(root / name, "PNG")
    for name, text in tables.items():
        (root / f"{name}.csv").write_text(text)


def pets(folder):
    return [f"{folder}/{pet}.{number}.png" for pet in ("cat", "dog") for number in (1, 2)]


PETS = ["cat", "cat", "dog", "dog"]


def scored_on(path, data):
    return finish(read(find_test(path), data.options, data.layout))


def to_predict(path, data):
    return finish(read(path, data.options, data.layout, labelled=False))


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("train", "test1"),
        ("train/train", "test1/test1"),
        ("Training", "TestSet"),
        ("seg_train", "seg_pred/seg_pred"),
        ("cars_train", "cars_test"),
        ("train_images", "test/images"),
        ("train", "test/unknown"),
    ],
)
def test_an_unlabelled_test_folder_is_for_predicting(tmp_path, train, test):
    make(tmp_path, *pets(train), f"{test}/1.png", f"{test}/2.png")
    data = load_dataset(tmp_path)
    assert data.y.tolist() == PETS and find_test(tmp_path) is None
    assert "for predicting" in " ".join(data.notes)
    new = to_predict(tmp_path, data)
    assert new.X.ravel().tolist() == [4, 5] and not new.classes


@pytest.mark.parametrize(
    "name", ["{}.{}.jpg", "{}_00{}.png", "{}{}.png", "{} ({}).png", "{}-{}.PNG", "{}__{}.png"]
)
def test_classes_from_names(tmp_path, name):
    names = [name.format(pet, n) for pet in ("big_cat", "dog") for n in (1, 2)]
    make(tmp_path, *(f"train/{each}" for each in names), f"test/{names[-1]}")
    for path in (tmp_path, tmp_path / "train"):
        data = load_dataset(path)
        assert data.y.tolist() == ["big_cat", "big_cat", "dog", "dog"]
        assert scored_on(path, data).y.tolist() == ["dog"]


@pytest.mark.parametrize(
    "names",
    [
        ["IMG_1.png", "IMG_2.png", "DSC_1.png", "DSC_2.png"],
        ["a1.png", "b2.png", "c3.png"],
        ["train/1.png", "test1/1.png"],
        ["train_images/a_1.png", "train_images/a_2.png", "val/b_1.png", "val/b_2.png"],
    ],
)
def test_no_classes_are_made_up(tmp_path, names):
    make(tmp_path, *names)
    with pytest.raises(LcguiError, match="have no classes"):
        load_dataset(tmp_path)


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["valid", "invalid"], ["invalid", "valid"]),
        (["test_tube", "bullet_train"], ["bullet_train", "test_tube"]),
        (["car", "train", "test"], ["car", "train"]),
        (["cat", "dog", "test1"], ["cat", "dog"]),
        (["part_1", "part_2"], ["part_1", "part_2"]),
        (["photos", "drawings"], ["drawings", "photos"]),
    ],
)
def test_which_folders_are_classes(tmp_path, names, classes):
    make(tmp_path, *(f"{name}/1.png" for name in names))
    assert load_dataset(tmp_path).classes == classes and find_test(tmp_path) is None
    assert load_dataset(tmp_path, folders="classes").classes == sorted(names)


@pytest.mark.parametrize(
    "table",
    [
        "file,label\n10.png,dog\n007.png,cat\n2.png,cat\n",
        "id;breed\n10;dog\n007;cat\n2;Cat\n99;cat\n",
        "10.png,dog\n007.png,cat\n2.png,cat\n",
        "label,path,size\ndog,images\\10.PNG,3.5\ncat,images/007.jpg,1.5\ncat,./images/2.png,2.5\n",
        "image,cat,dog\n10,0,1\n007,1,0\n2,1,0\n",
    ],
)
@pytest.mark.parametrize("folder", [".", "images", "train"])
def test_classes_from_a_table(tmp_path, folder, table):
    make(tmp_path, *(f"{folder}/{name}.png" for name in ("2", "007", "10")), answers=table)
    for path in (tmp_path, tmp_path / folder):
        data = load_dataset(path)
        assert (data.y.tolist(), data.X.ravel().tolist()) == (["cat", "cat", "dog"], [0, 1, 2])


@pytest.mark.parametrize("name", ["trainLabels", "labels"])
def test_the_training_table_does_not_label_test_pictures_of_the_same_names(tmp_path, name):
    tables = {name: "id,label\n1,cat\n2,dog\n", "sampleSubmission": "id,label\n1,cat\n2,cat\n"}
    make(tmp_path, "train/1.png", "train/2.png", "test/1.png", "test/2.png", **tables)
    data = load_dataset(tmp_path)
    assert data.y.tolist() == ["cat", "dog"] and find_test(tmp_path) is None
    assert not to_predict(tmp_path / "test", data).classes


def test_the_test_set_has_the_label_of_the_training_set(tmp_path):
    tables = {
        "train": "id,kind,mood\na,cat,calm\nb,dog,wild\n",
        "test": "id,mood,kind\nc,wild,cat\n",
    }
    make(tmp_path, "train/a.png", "train/b.png", "train/odd.png", "test/c.png", **tables)
    data = load_dataset(tmp_path, "mood")
    assert data.y.tolist() == ["calm", "wild"] and "with no class: odd.png" in " ".join(data.notes)
    assert scored_on(tmp_path, data).y.tolist() == ["wild"]
    (tmp_path / "test.csv").write_text("id,kind\nc,cat\n")
    assert find_test(tmp_path) is None


def test_a_picture_with_two_classes_is_an_error(tmp_path):
    make(tmp_path, "a.png", "b.png", labels="id,label\na,cat\nb,dog\na,dog\n")
    with pytest.raises(LcguiError, match=r"line 4.*second class"):
        load_dataset(tmp_path)


def test_a_table_of_labels_is_an_input_and_predictions_are_not(tmp_path):
    tables = {
        "kinds": "id,kind\na,cat\nb,dog\n",
        "out": "sample,prediction\na.png,dog\nb.png,cat\n",
    }
    make(tmp_path, "train/a.png", "train/b.png", **tables)
    for path in (tmp_path, tmp_path / "train"):
        assert load_dataset(path).y.tolist() == ["cat", "dog"]
        refuse_input(tmp_path / "out.csv", [path])
        with pytest.raises(LcguiError, match="part of the input"):
            refuse_input(tmp_path / "kinds.csv", [path])


@pytest.mark.parametrize("within", [".", "train"])
def test_the_class_train_may_have_files_with_several_names(tmp_path, within):
    make(tmp_path / within, *pets("train"), "bus/1.png", "car/1.png")
    assert load_dataset(tmp_path).classes == ["bus", "car", "train"]


def test_parts_of_a_download_beside_a_table(tmp_path):
    names = ("skin_images_part_1/a.png", "skin_images_part_2/b.png")
    make(tmp_path, *names, skin_metadata="image_id,dx\na,nv\nb,mel\n")
    assert load_dataset(tmp_path).y.tolist() == ["nv", "mel"]
