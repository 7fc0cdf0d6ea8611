import numpy as np
import pytest

from lcgui.core.data.dataset import Column, Dataset, Layout
from lcgui.core.data.examples import Recipe
from lcgui.core.data.positive import positive_class
from lcgui.core.document import Document, edits


def table(common, rare):
    classes = sorted([common, rare])
    codes = np.array([classes.index(common)] * 9 + [classes.index(rare)] * 3, np.int32)
    return Dataset(
        np.zeros((12, 2)), codes, classes, layout=Layout(columns=(Column("a"), Column("b")))
    )


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        (1, 0), (1, -1), (4, 0), ("Yes", "No"), ("TRUE", "FALSE"), ("Y", "N"), ("t", "f"),
        ("+", "-"), ("pos", "neg"), ("tested_positive", "tested_negative"), ("present", "absent"),
        ("spam", "not spam"), ("Fraud", "NonFraud"), ("recurrence-events", "no-recurrence-events"),
        ("ckd", "notckd"), ("Heart disease", "No disease"), ("crack", "none"), ("yes", "maybe"),
    ],
)  # fmt: skip
def test_names_decide_whichever_class_is_the_rarer(yes, no):
    for data in (table(yes, no), table(no, yes)):
        assert data.classes[positive_class(data)] == yes


@pytest.mark.parametrize(
    "names", [("good", "faulty"), (1, 2), ("M", "F"), ("x", "y"), ("north", "south"), (0.5, 1.5)]
)
def test_otherwise_it_is_the_rarer(names):
    for common, rare in (names, names[::-1]):
        data = table(common, rare)
        assert data.classes[positive_class(data)] == rare
        assert positive_class(data, data.classes.index(common)) == data.classes.index(common)


@pytest.mark.parametrize(
    "document", [Document.example(Recipe("moons")), Document.of(table("b", "a"))]
)
def test_adding_points_never_flips_it(document):
    positive = document.positive_class
    assert edits.add(document, np.ones((200, 2)), positive).positive_class == positive
    assert edits.add(document, np.ones((200, 2)), 1 - positive).positive_class == positive
