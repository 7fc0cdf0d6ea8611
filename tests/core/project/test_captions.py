"""The markup of captions."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui.core.project import captions


def shown(text):
    return captions.as_html(text, 16, "#000", lambda formula: "[formula]")


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("*a*\n**b** `<c>`", "<em>a</em><br><strong>b</strong> <code>&lt;c&gt;</code>"),
        (r"so $\frac{a}{b}$ costs $5 or $6", "so [formula] costs $5 or $6"),
        (r"$\frac{$ $\hspace{9999em}x$", r"$\frac{$ $\hspace{9999em}x$"),
        ("<img src=x> [a](b) ![a](b) &amp;", "&lt;img src=x&gt; [a](b) ![a](b) &amp;amp;"),
    ],
)
def test_captions_have_emphasis_and_formulas_and_nothing_else(text, markup):
    assert shown(text) == markup


@given(st.text("ab*_`$\\^", max_size=12))
def test_an_old_plain_caption_reads_as_it_did(text):
    assert shown(captions.escaped(text)) == text
