import numpy as np
import pytest
from PIL import Image

from lcgui.core import formats
from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import UNLABELLED, Layout, ReadOptions
from lcgui.core.data.problem import Problem
from lcgui.core.formats.images import image_folder
from lcgui.core.formats.source import Source
from lcgui.core.learning.evaluation import evaluate, matched
from lcgui.core.learning.registry import refit
from lcgui.core.learning.settings import Settings

GREY = np.random.default_rng(0).integers(0, 256, (12, 8), np.uint8)


def put(root, *names, image=None, **options):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (image or Image.fromarray(GREY)).save(root / name, **options)


def read(path, like=None, labelled=True, **options):
    return finish(formats.read(path, ReadOptions(**options), like, labelled))


def test_every_kind_of_file_gives_the_same_picture(tmp_path):
    grey, deep = Image.fromarray(GREY), Image.fromarray(GREY.astype(np.uint16) * 257)
    exif = Image.Exif()
    exif[0x0112] = 6
    put(tmp_path, "a/plain.png", "a/plain.PGM", "a/plain.bmp", "a/deeper/plain.tif", "a/plain.gif")
    put(tmp_path, "a/16.png", "a/16.pgm", "a/16.tiff", image=deep)
    put(tmp_path, "a/float.tif", image=Image.fromarray(GREY / np.float32(255)))
    put(tmp_path, "b/turned.png", "b/turned.tif", image=grey.rotate(90, expand=True), exif=exif)
    put(tmp_path, "b/misnamed.jpg", format="PNG")
    for mode in ("RGB", "RGBA", "LA", "P"):
        put(tmp_path, f"b/{mode}.png", image=grey.convert(mode))
    data = read(tmp_path)
    assert data.counts.tolist() == [9, 7] and data.ordered
    np.testing.assert_array_equal(data.images, np.broadcast_to(GREY[..., None], (16, 12, 8, 3)))
    assert data.notes == ("The pictures are 8 x 12 pixels, in colour.",)


def test_what_is_transparent_is_white(tmp_path):
    put(tmp_path, "a/1.png", image=Image.new("RGBA", (4, 4)))
    put(tmp_path, "b/1.png", image=Image.new("P", (4, 4)), transparency=0)
    assert (read(tmp_path).X == 255).all()


def test_odd_sizes_follow_the_usual_one_and_large_pictures_shrink(tmp_path):
    put(tmp_path, "few/a/1.png", "few/a/2.png", "few/b/1.png")
    put(tmp_path, "few/b/big.jpg", "big/a/1.jpg", image=Image.new("L", (2000, 500), 77))
    data = read(tmp_path / "few")
    assert data.images.shape == (4, 12, 8, 1) and (data.images[3] == 77).all()
    assert "1 of 4 had another size" in data.notes[0]
    assert read(tmp_path / "big").layout.image_shape == (64, 256, 1)


def test_one_colour_picture_among_many_keeps_its_colour(tmp_path, monkeypatch):
    monkeypatch.setattr(image_folder, "_SAMPLED_FILES", 1)
    put(tmp_path, "a/1.png", "a/2.png")
    put(tmp_path, "b/1.png", image=Image.new("RGB", (8, 12), "red"))
    assert read(tmp_path).images[2, 0, 0].tolist() == [255, 0, 0]


def test_broken_and_stray_files_are_named_and_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "IMAGE_PIXELS", 1000)
    put(tmp_path, "a/2.png", "loose.png", ".cache/1.png", "__MACOSX/a/1.png")
    put(tmp_path, "b/2.png", image=Image.new("L", (8, 12), 9))
    put(tmp_path, "b/huge.png", image=Image.new("L", (40, 40)))
    (tmp_path / "a/1.png").write_bytes((tmp_path / "a/2.png").read_bytes()[:80])
    for name in ("b/1.jpg", "a/Thumbs.db", "a/._2.png", "a/notes.txt"):
        (tmp_path / name).touch()
    (tmp_path / "empty").mkdir()
    data = read(tmp_path)
    assert data.y.tolist() == ["a", "b"] and data.X[:, 0].tolist() == [GREY[0, 0], 9]
    notes = " ".join(data.notes)
    for words in ("3 broken", "1.png (it is damaged", "1.jpg (it is empty", "1,000 pixels"):
        assert words in notes
    assert all(name in notes for name in ("loose.png", "notes.txt", "empty"))


@pytest.mark.parametrize(
    ("train", "test"), [("train", "test"), ("Training", "TEST"), ("train", "val")]
)
def test_train_and_test_folders(tmp_path, train, test):
    top = tmp_path / "unzipped"
    put(top, f"{train}/Cat/1.png", f"{train}/Cat/2.png", f"{train}/dog/1.png", f"{test}/cat/1.png")
    for path in (tmp_path, top, top / train):
        assert read(path).y.tolist() == ["Cat", "Cat", "dog"]
        assert formats.find_test(path) == top / test
    assert read(top / test).classes == ["Cat"] and formats.find_test(top / test) is None


def test_a_class_may_be_called_train(tmp_path):
    put(tmp_path, "train/1.png", "car/1.png")
    assert read(tmp_path).classes == ["car", "train"] and formats.find_test(tmp_path) is None


@pytest.mark.parametrize(("yes", "no"), [("pos", "neg"), ("Pos", "neg"), ("POSITIVE", "negative")])
def test_pos_is_the_positive_class(tmp_path, yes, no):
    put(tmp_path, f"{yes}/1.png", f"{no}/1.png")
    data = read(tmp_path)
    assert data.classes[Problem.whole(data).positive] == yes.lower()


def test_numbers_are_in_their_natural_order(tmp_path):
    for number in (10, 2):
        put(tmp_path, f"2/{number}.png", f"10/{number}.png", image=Image.new("L", (4, 4), number))
    data = read(tmp_path)
    assert data.classes == [2, 10] and data.X[:, 0].tolist() == [2, 10, 2, 10]


def test_pictures_without_classes_serve_only_for_prediction(tmp_path):
    put(tmp_path, "flat/1.png", "flat/2.png", "split/train/1.png", "split/test/1.png")
    like = Layout("hog", image_shape=(32, 32, 3))
    for name, samples in (("flat", 2), ("split", 1), ("flat/1.png", 1)):
        data = read(tmp_path / name, like, labelled=False)
        assert data.X.shape == (samples, 324) and (data.codes == UNLABELLED).all()
        with pytest.raises(LcguiError, match="folder"):
            read(tmp_path / name)


def test_a_folder_of_only_broken_pictures_says_so(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/1.png").write_text("<html>")
    with pytest.raises(LcguiError, match=r"1\.png: it is empty or not a picture"):
        read(tmp_path)


def test_folders_of_text_are_left_to_other_formats(tmp_path):
    (tmp_path / "train/pos").mkdir(parents=True)
    (tmp_path / "train/pos/1.txt").write_text("1\n")
    assert not image_folder.FORMAT.recognises(Source(tmp_path))


def test_hog_and_logistic_defaults_on_the_pedestrians(public_data):
    folder = public_data / "pedestrians"
    train = read(folder, features="hog")
    test = read(formats.find_test(folder), train.layout)
    assert (train.counts.tolist(), test.counts.tolist()) == ([2335, 1466], [888, 516])
    run = finish(refit(train, Settings(model="logistic")))
    result = finish(evaluate(run.model, matched(test, train), positive=run.problem.positive))
    assert result.scores["f1"] == pytest.approx(0.921, abs=0.003)
