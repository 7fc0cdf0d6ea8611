"""Formatting a table as Markdown or LaTeX, with the text of every cell escaped."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral, Real

TableRows = Iterable[Sequence[object]]

_NUMBER = re.compile(r"[-+−]?[\d,.]+(e[-+]?\d+)?%?")
# GitHub's Markdown also makes links of bare addresses, and formulas of what stands between dollars.
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&$@]|:(?=\S)|(?<=www)\.", re.IGNORECASE)
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    # After the \\ that ends a row, [ and * would be read as its options.
    | {sign: f"{{{sign}}}" for sign in "[]*`"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    # pdfLaTeX stops at these, which lcgui's own tables use.
    | {"−": "$-$", "≤": r"$\le$", "≥": r"$\ge$", "≈": r"$\approx$", "Σ": r"$\Sigma$"}
    | {sign: f"$\\{unicodedata.name(sign).split()[-1].lower()}$" for sign in "αβγδεημσ"}
    | {"λ": r"$\lambda$"}
)


def cell_text(value: object) -> str:
    """Format a value on one line, with numbers rounded for reading. None and NaN are empty."""
    if isinstance(value, Real) and not isinstance(value, Integral):
        number = float(value)
        if math.isnan(number):
            return ""
        return f"{number:.3f}" if number == 0 or 0.01 <= abs(number) < 1e6 else f"{number:.3g}"
    words = "" if value is None else str(value)
    return " ".join(words.translate(dict.fromkeys(range(32), " ")).split())


def _escaped_cells(
    header: Sequence[str], rows: TableRows, escape: Callable[[str], str]
) -> tuple[list[list[str]], list[bool]]:
    """The escaped cells, header first, and for each column whether it holds only numbers."""
    texts = [list(map(cell_text, row)) for row in (header, *rows)]
    numeric = [
        all(_NUMBER.fullmatch(text) for text in column[1:] if text)
        for column in zip(*texts, strict=True)
    ]
    return [list(map(escape, row)) for row in texts], numeric


def markdown(header: Sequence[str], rows: TableRows) -> str:
    (head, *body), numeric = _escaped_cells(
        header, rows, lambda text: _MARKDOWN.sub(r"\\\g<0>", text)
    )
    rule = ["---:" if right else ":---" for right in numeric]
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *body))


def latex(header: Sequence[str], rows: TableRows) -> str:
    """Format a table as a `tabular` that needs no package."""
    cells, numeric = _escaped_cells(
        header, rows, lambda text: re.sub("-(?=-)", "-{}", text.translate(_LATEX))
    )
    head, *body = (" & ".join(row) + r" \\" for row in cells)
    begin = rf"\begin{{tabular}}{{{''.join('r' if right else 'l' for right in numeric)}}}"
    return "\n".join([begin, r"\hline", head, r"\hline", *body, r"\hline", "\\end{tabular}\n"])


MARKUPS = {"Markdown": markdown, "LaTeX": latex}
