import re
import string

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lcgui.core.formats.table_text import latex, markdown

TABLE = ["model", "F1", "λ"], [["a|b & 5%", np.float64(0.92137), 1e-5], ["[x]\n_y", np.nan, 3]]


def test_markdown():
    assert markdown(*TABLE).splitlines() == [
        "| model | F1 | λ |",
        "| :--- | ---: | ---: |",
        r"| a\|b \& 5% | 0.921 | 1e-05 |",
        r"| \[x\] \_y |  | 3 |",
    ]


def test_latex():
    assert latex(*TABLE).splitlines() == [
        r"\begin{tabular}{lrr}",
        r"\hline",
        r"model & F1 & $\lambda$ \\",
        r"\hline",
        r"a\textbar{}b \& 5\% & 0.921 & 1e-05 \\",
        r"{[}x{]} \_y &  & 3 \\",
        r"\hline",
        r"\end{tabular}",
    ]


@settings(max_examples=60, derandomize=True)
@given(st.text(string.punctuation + "aw", min_size=1))
def test_text_stays_text(qapp, text):
    from PySide6.QtGui import QTextDocument

    page = QTextDocument()
    page.setMarkdown(markdown(["name", "n"], [[text, 1]]))
    assert page.toPlainText().split() == ["name", "n", text, "1"]
    cell = latex(["name"], [[text]]).splitlines()[4].removesuffix(r" \\")
    bare = re.sub(r"\\text[a-z]+\{\}|\\[&%$#_{}]|\{[][*`]?\}", "", cell)
    assert not set(bare) & set("\\&%$#_{}~^[*")
