"""A code page is guessed once for a training file, is named in the notes, and can be given."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui.core import load_dataset, project
from lcgui.core.base.tasks import finish
from lcgui.core.document import Document
from lcgui.core.formats import read

FRENCH = "price £;area m²;label", ["hiver", "été"]
POLISH = "długość;szerokość;label", ["jaźń", "żółć"]


def write(path, words, encoding, rows=40):
    header, classes = words
    lines = (f"{at % 2}.{at % 7};{at % 5}.25;{classes[at % 2]}" for at in range(rows))
    path.write_bytes("\r\n".join([header, *lines]).encode(encoding))
    return path


def test_plus_signs_are_not_utf7(tmp_path):
    data = load_dataset(write(tmp_path / "t", ("a;b;label", ["PBS+BSA", "control"]), "ascii", 8))
    assert (data.classes, len(data.notes)) == (["PBS+BSA", "control"], 1)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_a_test_file_is_in_unicode_or_in_the_training_code_page(lcgui, tmp_path, encoding):
    train = write(tmp_path / "train.csv", FRENCH, "cp1252", 200)
    test = write(tmp_path / "test.csv", FRENCH, encoding, 10)
    printed = lcgui("train", train, "--test", test, "--save", "m.model")
    assert (printed.out + printed.err).count("Guessed that the encoding is Windows-1252") == 1
    assert lcgui.json("predict", "m.model", test)["predictions"] == FRENCH[1] * 5


@given(
    st.text("éüñ£²€ßÅ’ab", min_size=1, max_size=6).map(lambda word: f"x{word}x"),
    st.sampled_from(["cp1252", "utf-8"]),
    st.integers(1, 6),
)
def test_any_short_test_file_keeps_its_letters(tmp_path, word, encoding, rows):
    train = load_dataset(write(tmp_path / "train", FRENCH, "cp1252"), encoding="cp1252")
    test = write(tmp_path / "test", (FRENCH[0], [word, word]), encoding, rows)
    assert finish(read(test, train.options, train.layout)).classes == [word]


def test_a_utf8_test_file_beside_a_plain_training_file(tmp_path):
    train = load_dataset(write(tmp_path / "train", ("a;b;label", ["tea", "milk"]), "ascii"))
    test = write(tmp_path / "test", ("a;b;label", ["tea", "café"]), "utf-8")
    assert finish(read(test, train.options, train.layout)).classes == ["café", "tea"]


def test_a_given_encoding_is_used_and_saved(lcgui, tmp_path, monkeypatch):
    path = write(tmp_path / "t.csv", POLISH, "cp1250")
    data = load_dataset(path, encoding="cp1250")
    assert (data.classes, len(data.notes)) == (POLISH[1], 1)
    monkeypatch.setattr("lcgui.core.project.contents.MOST_HELD_VALUES", 0)
    finish(project.save(project.Project(Document.of(data)), tmp_path / "p.lcgui"))
    assert finish(project.load(tmp_path / "p.lcgui")).project.document.data.classes == POLISH[1]
    lcgui("train", path, "--encoding", "cp1250", "--save", "m.model")
    assert lcgui.json("predict", "m.model", path)["predictions"] == POLISH[1] * 20
    other = write(tmp_path / "dos.csv", POLISH, "cp852", 2)
    assert lcgui.json("predict", "m.model", other, "--encoding=cp852")["predictions"] == POLISH[1]


@pytest.mark.parametrize(
    ("name", "message"),
    [("klingon", "no encoding"), ("base64", "no encoding"), ("utf-8", "with --encoding")],
)
def test_a_wrong_encoding_is_refused(lcgui, tmp_path, name, message):
    path = write(tmp_path / "t.csv", POLISH, "cp1250")
    assert message in lcgui.error("info", path, "--encoding", name)
