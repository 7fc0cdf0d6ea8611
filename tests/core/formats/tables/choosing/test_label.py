"""The label is right or is asked for, on synthetic tables that invite a wrong guess."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.formats import AmbiguousLabelError, read_text

N = 120
VALUES = {
    "flag": [0, 1],
    "word": ["no", "yes"],
    "three": ["low", "mid", "high"],
    "five": range(1, 6),
    "years": range(20, 60),
    "real": np.linspace(0.01, 9, 5000).round(3),
}


def table(columns, header=True):
    random = np.random.default_rng(0)
    pairs = (column.split(":") for column in columns.split())
    frame = pd.DataFrame({name: random.choice(VALUES[kind], N) for name, kind in pairs})
    return frame.to_csv(index=False, header=header)


def outcome(text):
    try:
        return finish(read_text(text)).layout.label
    except AmbiguousLabelError as error:
        return error.candidates


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ("shopper_id:years region:three age:years spend:real bought:flag", "bought"),
        ("Gender:word Age:years Pay:real Purchased:flag", "Purchased"),
        ("survived:flag age:years class:three fare:real", ["survived", "class"]),
        ("hours:real rating:real quit:flag team:word band:three", ["quit", "band"]),
        ("age:years attrition:word pay:real years:five", "attrition"),
        ("age:years pulse:real weight:real unwell:flag", "unwell"),
        ("age:years default:word housing:word loan:word y:word", "y"),
        ("a:real offer:flag b:real card:flag", "card"),
        ("a:real offer:flag b:real card:three", ["card", "offer"]),
        ("a:real offer:flag b:real", "offer"),
        ("a:real age:years b:real", ["age"]),
        ("score:years a:real b:real", ["score"]),
        ("kind:three a:real card:flag", ["kind", "card"]),
        (
            "Type:three a:real Pump_failure:flag LKG:flag RND:flag",
            ["Pump_failure", "Type", "RND"],
        ),
        ("party:flag v1:word v2:word v3:word exports:word", ["exports", "party", "v3", "v2", "v1"]),
        ("a:flag b:flag c:flag d:flag rule:flag", "rule"),
        ("height:real weight:real sex:word", "sex"),
        ("x:five y:flag class:three", "class"),
    ],
)
def test_named_columns(columns, expected):
    assert outcome(table(columns)) == expected


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ("a:three b:real c:word d:flag", "column 4"),
        ("a:flag b:real c:real d:word", "column 4"),
        ("a:flag b:real c:real d:three", ["column 4", "column 1"]),
        ("a:flag b:flag c:flag d:flag e:flag", ["column 5", "column 1"]),
    ],
)
def test_columns_without_names(columns, expected):
    assert outcome(table(columns, header=False)) == expected


def test_remarks_beside_the_table_are_not_offered():
    rows = table("kind:word a:real b:real").splitlines()
    text = "\n".join(f"{row},,{'see' * (at % 40 == 5)}" for at, row in enumerate(rows))
    assert finish(read_text(text)).label_choices == ("kind",)


@settings(max_examples=30)
@given(st.permutations(["churn:flag", "plan:three", "sex:word", "fee:real", "extra:flag"]))
def test_no_order_of_the_columns_gives_a_wrong_label(columns):
    found = outcome(table(" ".join(columns)))
    assert found == "churn" or found[0] == "churn"


def test_the_choices_are_ranked_and_hold_the_label():
    text = table("sex:word fee:real plan:three churn:flag")
    assert finish(read_text(text)).label_choices == ("churn", "plan", "sex")
    wide = table(" ".join(f"v{at}:five" for at in range(300)))
    choices = finish(read_text(wide, ReadOptions("v150"))).label_choices
    assert (choices[0], len(choices)) == ("v150", 50)


def test_a_telling_name_is_found_in_the_middle_of_a_wide_table():
    columns = [f"v{at}:real" for at in range(300)]
    assert (
        outcome(table(" ".join([*columns[:150], "Diagnosis:flag", *columns[150:]]))) == "Diagnosis"
    )


def test_a_rare_class_is_seen_in_a_long_table():
    rows = "".join(f"{at / 7},{int(at == 4321)}\n" for at in range(9000))
    assert outcome(f"size,odd\n{rows}") == "odd"
