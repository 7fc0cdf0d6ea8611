"""Text comes out as it was written, whatever its encoding."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lcgui.core.base.tasks import finish
from lcgui.core.formats import load_dataset, read_text
from lcgui.core.formats.source import encoding_of

LANGUAGES = {
    "cp1252": (["Größe", "Länge", "Klasse"], ["groß", "klein", "mäßig"]),
    "cp1251": (["длина", "ширина", "класс"], ["кошка", "птица", "собака"]),
    "shift_jis": (["長さ", "幅", "種類"], ["いぬ", "とり", "ねこ"]),
}


@pytest.mark.parametrize("rows", [6, 15_000])
@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("code_page", LANGUAGES)
def test_names_and_classes_keep_their_letters(tmp_path, code_page, encoding, rows):
    header, classes = LANGUAGES[code_page]
    lines = [
        ",".join(header),
        *(f"{at % 97}.5,{at % 89}.25,{classes[at % 3]}" for at in range(rows)),
    ]
    (tmp_path / "table").write_bytes("\r\n".join(lines).encode(encoding or code_page))
    data = load_dataset(tmp_path / "table")
    assert (data.feature_names, data.classes, data.samples) == (header[:2], classes, rows)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_an_accent_far_down_a_file(tmp_path, monkeypatch, encoding, end):
    monkeypatch.setattr("lcgui.core.formats.tables.reading.lines.CHUNK_BYTES", 300)
    mark = "\ufeff" if encoding.endswith("e") else ""
    text = end.join([f'{mark}"a","class"', *["1.5,tea"] * 200, "2.5,café", ""])
    (tmp_path / "drinks").write_bytes(text.encode(encoding))
    data = load_dataset(tmp_path / "drinks")
    assert (data.feature_names, data.classes, data.samples) == (["a"], ["café", "tea"], 201)


def test_an_accent_far_down_a_file_is_read(tmp_path):
    text = "a,class\n" + "1.5,tea\n" * 30_000 + "2.5,café\n"
    (tmp_path / "drinks").write_bytes(text.encode())
    assert load_dataset(tmp_path / "drinks").classes == ["café", "tea"]
    assert finish(read_text(text)).classes == ["café", "tea"]


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1, max_size=8))
@example("Δx 👨\u200b")
def test_utf8_is_not_taken_for_another_encoding(word):
    text = f"size,kind\n1.5,{word}\n"
    assert text.encode().decode(encoding_of(text.encode())) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "cp1251"])
@pytest.mark.parametrize("plain_rows", [0, 20_000, 45_000])
def test_letters_may_first_come_late_in_a_long_file(tmp_path, encoding, plain_rows):
    words = LANGUAGES.get(encoding, LANGUAGES["cp1251"])[1]
    labels = ["plain"] * plain_rows + words * 8000
    rows = (f"{at % 97}.5{'0' * 38},{label}" for at, label in enumerate(labels))
    (path := tmp_path / "late.csv").write_bytes("\r\n".join(["x,class", *rows]).encode(encoding))
    assert load_dataset(path).y.tolist() == labels


def test_so_they_may_in_json(tmp_path):
    labels = ["plain"] * 40_000 + ["Zürich"] * 2
    rows = (f'{{"x": {at % 97}.5, "class": "{label}"}}' for at, label in enumerate(labels))
    (path := tmp_path / "late.jsonl").write_text("\n".join(rows), "utf-8")
    assert load_dataset(path).y.tolist() == labels


def test_a_column_of_clashing_notations_is_left_out_by_one_of_its_cells():
    amounts = ["-4.5", *(f"({at}.25)" if at % 2 else f"{at}.5" for at in range(99))]
    rows = (f"{at % 7}.5,{amount},{'ab'[at % 3 > 0]}" for at, amount in enumerate(amounts))
    data = finish(read_text("\n".join(["x,v,class", *rows])))
    assert any('mixes numbers with text such as "(1.25)"' in note for note in data.notes)
