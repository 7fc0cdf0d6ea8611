"""What the column dialog lists, and the options that its ticks stand for."""

from hypothesis import given
from hypothesis import strategies as st

from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.formats import preview, read_text

TEXT = "id,a,b,c,d\n" + "".join(f"{at},{at % 2},{at % 3},{at % 4},{at % 5}\n" for at in range(30))
NAMES = st.sampled_from("abcd")


@given(st.sets(NAMES, max_size=2), NAMES, st.sets(NAMES | st.just("id"), min_size=2))
def test_the_ticked_columns_are_the_features(dropped, label, ticked):
    before = ReadOptions(drop=tuple(dropped))
    options = finish(preview(TEXT, before)).chosen(before, label, ticked)
    data = finish(read_text(TEXT, options))
    assert (data.layout.label, set(data.feature_names)) == (label, ticked - {label})


def test_numbers_count_among_the_values_of_a_column_that_also_has_words():
    tickets = [f"PC {at}" if at % 4 == 0 else str(31_000 + 7 * at) for at in range(200)]
    rows = (f"{at % 7}.5,{ticket},{at % 2}" for at, ticket in enumerate(tickets * 2))
    shown = finish(preview("\n".join(["fare,ticket,class", *rows])))
    assert shown.columns[1].values == '"PC 0" and 199 more'


def test_a_wide_table_lists_its_ends_and_the_likely_labels_first():
    shown = finish(preview("".join(f"{at % 2},{'0.5,' * 700}{at % 3}\n" for at in range(12))))
    assert list(shown.listed) == [*range(300), *range(402, 702)]
    assert shown.summary("Choose.").endswith(
        "702 columns. Choose. The first and last 300 are listed."
    )
    assert list(shown.label_choices.values())[1:3] == ["column 702 (may be the label)", "column 2"]
    assert (shown.label, [row[-1] for row in shown.first_rows[1][:4]]) == (None, list("0120"))


def test_missing_typed_dates_are_counted_once(tmp_path):
    import pandas as pd

    days = pd.to_datetime(["2024-01-05", None, "2024-03-09", "2024-04-01"])
    frame = pd.DataFrame({"day": days, "a": [1.5, 2, 3, 1], "label": list("pqpq")})
    frame.to_stata(tmp_path / "t.dta", write_index=False)
    day = finish(preview(tmp_path / "t.dta")).columns[0]
    assert (day.type, day.gaps) == ("date", 1)
