"""Dates, codes, NA, ids, stray quotes and split columns, through the slow and fast parsers."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.formats import find_test, load_dataset, preview, read, read_text, read_with_preview
from lcgui.core.formats.tables import dates

EPOCH = datetime(1970, 1, 1)


@pytest.fixture(params=[1 << 20, 150], ids=["whole", "in chunks"])
def saved(request, tmp_path, monkeypatch):
    monkeypatch.setattr("lcgui.core.formats.tables.reading.lines.CHUNK_BYTES", request.param)

    def save(name="t.csv", **columns):
        count = len(next(iter(columns.values())))
        columns.setdefault("a", [at / 8 for at in range(count)])
        columns.setdefault("label", [at % 2 for at in range(count)])
        rows = [columns, *zip(*columns.values(), strict=True)]
        (tmp_path / name).write_text(
            "".join(",".join(map(str, row)) + "\n" for row in rows), "utf-8"
        )
        return tmp_path / name

    return save


@given(
    st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%d.%m.%y", "%d-%b-%y", "%B %d, %Y"]),
    st.sampled_from(["", " %H:%M", " %H:%M:%S", "T%H:%M:%SZ", " %I:%M %p"]),
)
def test_dates_agree_with_strptime(moment, day, clock):
    text = moment.strftime(day + clock)
    expected = (datetime.strptime(text, day + clock) - EPOCH) / timedelta(1)
    assert dates.days(text, True) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("text", ["1.2.10", "10-19", "2020-02-30", "25:00", "3 of 2020", "a:b"])
def test_what_is_no_date(text):
    assert np.isnan(dates.days(text, True))


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["1970-01-02", "1970-02-01", "", "-"], [1, 31, np.nan, np.nan]),
        (["01/02/1970", "13/02/1970"], [31, 43]),
        (["01/02/1970", "02/13/1970"], [1, 43]),
        (["01.02.1970", "02.02.1970"], [31, 32]),
        (["06:00", "6:00 PM", "1970-01-02T02:00+02:00"], [0.25, 0.75, 1]),
    ],
)
def test_a_date_is_one_number(saved, cells, days):
    np.testing.assert_array_equal(load_dataset(saved(day=cells * 6)).X[:, 0], days * 6)


def test_the_order_of_day_and_month_is_never_guessed(saved):
    path = saved(day=["01/02/1970", "03/02/1970"] * 6)
    assert 'line 2, "01/02/1970" could have its day or its month' in load_dataset(path).notes[1]
    assert load_dataset(path).feature_names == ["a"]
    assert load_dataset(path, dates="month-first").X[:2, 0].tolist() == [1, 60]
    assert load_dataset(path, dates="text").features == 3
    like = load_dataset(saved("train.csv", day=["13/02/1970", "01/01/1970"])).layout
    assert finish(read(path, like=like)).X[:2, 0].tolist() == [31, 33]
    with pytest.raises(LcguiError, match=r'line 2.*"02/13/1970" is not a day-first date'):
        finish(read(saved(day=["02/13/1970"]), like=like))


def test_codes_that_start_as_numbers_are_left_out(saved):
    data = load_dataset(saved(berth=[*range(3, 103), *"ABCA" * 5]))
    assert (data.samples, data.layout.left_out) == (120, ("berth",))
    assert "holds codes" in data.notes[1]
    with pytest.raises(LcguiError, match='"B" is not a number'):
        load_dataset(saved(size=[*range(3, 103), "B", "O"]))


def test_na_is_a_name_beside_such_names(saved):
    regions = ["EU"] * 40 + ["NA"] * 80 + ["AS"] * 40
    path = saved(
        size=["NA", 2.5] * 80, home=regions, answer=["NO", "YES", "NA", "NO"] * 40, label=regions
    )
    data = load_dataset(path, keep="home")
    assert dict(zip(data.classes, data.counts, strict=True)) == {"AS": 40, "EU": 40, "NA": 80}
    assert [x.categories for x in data.layout.columns[:3]] == [
        None,
        ("AS", "EU", "NA"),
        ("NO", "YES"),
    ]
    assert load_dataset(path, keep="home", na="missing").samples == 80
    assert load_dataset(path, keep="home", na="name").layout.columns[2].categories == (
        "NA",
        "NO",
        "YES",
    )
    only = saved(size=["NA"], home=["NA"], answer=["NA"], label=["NA"])
    test = finish(read(only, like=data.layout))
    np.testing.assert_array_equal(test.X, [[np.nan, 1, 0, 0, 1, 0, 0, 1, 0]])
    assert test.classes == ["NA"]


@pytest.mark.parametrize("between", [0, 19])
def test_an_unmatched_quote_joins_no_rows(saved, between):
    path = saved(note=[*["plain"] * 10, '"tall', *["plain"] * between, 'wide"', *["plain"] * 9])
    with pytest.raises(LcguiError, match=f"line 12: a quotation mark .* line {13 + between},"):
        load_dataset(path)
    assert load_dataset(path, multiline=True).samples == 20


def test_a_cell_may_hold_lines_of_prose(saved):
    assert load_dataset(saved(note=['"one, two, three\nfour, five"', "plain"] * 5)).samples == 10


@pytest.mark.parametrize(
    ("name", "train", "test"),
    [
        ("is_train", 1, 0),
        ("IsTest", False, True),
        ("set", "Train", "test"),
        ("part", "train", "val"),
    ],
)
def test_a_column_marks_the_test_rows(saved, name, train, test):
    path = saved(**{name: [train, train, test] * 10})
    data = load_dataset(path)
    assert data.X[:, 0].tolist() == [at / 8 for at in range(30) if at % 3 < 2]
    assert (data.features, find_test(path), find_test(path, data.layout)) == (1, path, path)
    assert finish(read(path, like=data.layout)).X[:, 0].tolist() == [
        at / 8 for at in range(2, 30, 3)
    ]
    assert finish(read(path, like=data.layout, labelled=False)).samples == 30
    assert load_dataset(path, split="none").samples == 30
    assert finish(read_text(path.read_text())).X.shape == (30, 1)


@pytest.mark.parametrize(("name", "cells"), [("test", [1, 0]), ("by", ["train", "bus"])])
def test_other_columns_mark_nothing(saved, name, cells):
    path = saved(**{name: cells * 10})
    assert (load_dataset(path).samples, find_test(path)) == (20, None)


def test_test_rows_with_no_labels_are_no_test_set(saved):
    path = saved(is_train=[1] * 10 + [0] * 5, label=[0, 1] * 5 + [""] * 5)
    assert (load_dataset(path).X.shape, find_test(path)) == ((10, 1), None)


def test_ids_stay_as_they_are_written(saved):
    like = load_dataset(saved(id=range(100, 120))).layout
    written = ["007", "12345678901234567891", "", "1.10"] * 8
    ids = finish(read(saved("new.csv", id=written), like=like, labelled=False)).ids
    assert (ids.name, list(ids.values)) == ("id", written)


def test_the_summary_of_each_column(saved):
    path = saved(
        id=range(6),
        day=["2020-01-01", "2020-03-01 12:30", ""] * 2,
        hue=["red", "red", "blue", "red", "", "blue"],
        who=list("uvwxyz"),
        is_train=[1, 1, 1, 1, 0, 0],
        a=[1.5, "-", 3, 0.25, "NA", 2],
    )
    assert finish(preview(path)).total_rows == 4  # the window's preview has no test row
    _, whole = finish(read_with_preview(path, ReadOptions()))
    found = [(x.role, x.type, x.values, x.gaps) for x in whole.columns]
    assert found == [
        ("left out", "number", "0 to 5", 0),
        ("feature", "date", "2020-01-01 to 2020-03-01 12:30", 2),
        ("feature", "categories", "red (3), blue (2)", 1),
        ("left out", "text", '"u" and 5 more', 0),
        ("split", "categories", "1 (4), 0 (2)", 0),
        ("feature", "number", "0.25 to 3", 2),
        ("label", "categories", "0 (3), 1 (3)", 0),
    ]


@given(
    st.lists(st.datetimes(datetime(1000, 1, 1), datetime(2999, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(["%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%fZ"]),
    st.sampled_from([[], ["2021-02-29 10:00:00"], ["2021-02-28 10:60"], ["2021-02-28 10:00+01"]]),
)
def test_time_stamps_read_at_once_are_those_read_singly(moments, form, odd):
    texts = [moment.strftime(form) for moment in moments] + odd
    np.testing.assert_array_equal(dates.all_days(texts, True), [dates.days(x, True) for x in texts])


@pytest.mark.parametrize("length", [7, 8, 15, 16, 17, 24, 63, 64, 300])
def test_words_that_differ_only_in_their_last_letter_stay_apart(saved, length):
    words = ["a"] * 250 + ["é" * (length // 2) + "x" * (length % 2) + end for end in "yz"] * 5
    data = load_dataset(saved(kind=words))
    assert data.layout.columns[0].categories == tuple(sorted(set(words)))
    assert data.X[:, :3].sum(axis=0).tolist() == [250, 5, 5]


def test_a_word_that_recurs_far_apart_is_one_class(saved, monkeypatch):
    monkeypatch.setattr("lcgui.core.formats.tables.table._PART_CELLS", 7)
    labels = [f"kind {at * at % 23}" for at in range(120)]
    assert load_dataset(saved(label=labels), "label").y.tolist() == labels


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["(1.09)", "2.5", "", "-"], [-1.09, 2.5, np.nan, np.nan]),
        (["1.09-", "2", "0", "3-"], [-1.09, 2, 0, -3]),
        (['"($1,200)"', "$(5)", "$40", "7"], [-1200, -5, 40, 7]),
    ],
)
def test_negatives_as_accounts_write_them(saved, cells, numbers):
    data = load_dataset(saved(profit=cells * 6))
    np.testing.assert_array_equal(data.X[:, 0], numbers * 6)
    test = finish(read(saved("test.csv", profit=["(3)", "(4)"]), like=data.layout))
    assert test.X[:, 0].tolist() == [-3, -4]


@pytest.mark.parametrize(
    ("cells", "negatives"),
    [(["1", "2", "2-"], "auto"), (["(1)", "(2)"], "auto"), (["(1.5)", "2"], "text")],
)
def test_what_is_no_negative(saved, cells, negatives):
    data = finish(read(saved(grade=cells * 6), ReadOptions(negatives=negatives)))
    assert data.layout.columns[0].categories == tuple(sorted(cells))
