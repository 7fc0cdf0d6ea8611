"""The glossary's format, and which words of a text count as its terms."""

import re

import pytest

from lcgui.core.base.glossary import define, entries, explained, terms_in
from lcgui.core.base.resources import MANUAL


def test_every_line_parses_and_no_term_is_defined_twice():
    page = (MANUAL / "glossary.md").read_text("utf-8")
    assert [term for term, _ in entries().values()] == re.findall(r"\*\*(.+?)\*\*", page)


def test_each_definition_is_one_short_sentence():
    for term, sentence in entries().values():
        assert sentence[0].isupper() and sentence.endswith("."), term
        assert not re.search(r"[.!?;] ", sentence) and len(sentence.split()) <= 26, term


def test_every_term_is_found_as_it_is_spelt():
    assert [terms_in(term) for term, _ in entries().values()] == [[key] for key in entries()]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Classes and 5 folds", ["class", "fold"]),
        ("Hinge loss, then the loss", ["hinge loss", "loss"]),
        ("1/(1+exp(−s))", ["exp"]),
        ("Step 2 of 5", []),
        ("Run sweep (Ctrl+K)", ["sweep"]),
        ("Turn it by 45 degrees in the split view", []),
        ("always “noise”: accuracy 0.5", ["accuracy"]),
        ('Left out "score"', []),
        ("labels.csv, crops/a, test_score", []),
        ("adam ap", []),
    ],
)
def test_only_real_terms_are_found(text, terms):
    assert terms_in(text) == terms


def test_a_tooltip_gives_each_definition_once():
    assert explained("lambda λ", "Tip.") == f"Tip.\nlambda: {define('lambda')}"
    assert explained("k", define("k")) == define("k")
    assert explained("loss of noise", names=("noise",)) == f"loss: {define('loss')}"
