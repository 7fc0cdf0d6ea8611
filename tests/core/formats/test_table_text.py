import re
import shutil
import string
import subprocess

import numpy as np
import pytest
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


def test_latex_spells_out_what_pdflatex_cannot_print():
    head = latex(["θ x⁴", "✗", "été", "кошка", "％"], []).splitlines()[2]
    assert head == r"$\theta$ x$^4$ & $\times$ & été & koshka & \% \\"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdfLaTeX is not installed")
def test_any_character_compiles(tmp_path):
    text = "".join(map(chr, [*range(0x2800), *range(0x4E00, 0x4E40), *range(0x1F600, 0x1F640)]))
    tables = (latex([text[at : at + 16]], [[text[at]]]) for at in range(0, len(text), 16))
    page = [r"\documentclass{article}\begin{document}", *tables, r"\end{document}"]
    (tmp_path / "page.tex").write_text("\n\n".join(page), "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-500:]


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
