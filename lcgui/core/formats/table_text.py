"""Formatting a table as Markdown or LaTeX, with the text of every cell escaped."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral, Real

from anyascii import anyascii

TableRows = Iterable[Sequence[object]]

_NUMBER = re.compile(r"[-+−]?[\d,.]+(e[-+]?\d+)?%?")
# GitHub's Markdown also makes links of bare addresses, and formulas of what stands between dollars.
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&$@]|:(?=\S)|(?<=www)\.", re.IGNORECASE)


def _greek_name(letter: str) -> str:
    return unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")


_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    # After the \\ that ends a row, [ and * would be read as its options.
    | {sign: f"{{{sign}}}" for sign in "[]*`"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"−": "$-$", "≤": r"$\le$", "≥": r"$\ge$", "≈": r"$\approx$", "≠": r"$\ne$"}
    | {"✗": r"$\times$", "✓": r"$\surd$", "○": r"$\circ$", "∞": r"$\infty$", "ᵀ": "$^T$"}
    | {"→": r"$\rightarrow$", "↑": r"$\uparrow$"}
    | {sign: f"$\\{_greek_name(sign)}$" for sign in "αβγδεζηθικλμνξπρστυφχψω"}
    | {sign: f"$\\{_greek_name(sign).title()}$" for sign in "ΓΔΘΛΞΠΣΦΨΩ"}
    | {sign: f"$^{plain}$" for sign, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-", strict=True)}
    | {sign: f"$_{digit}$" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")}
)
_BEYOND_LATEX = re.compile(r"[^ -~¡-ž–—‘’“”•…€]|[«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų]")
"""The characters that pdfLaTeX cannot print without a package."""


def cell_text(value: object) -> str:
    """Format a value on one line, with numbers rounded for reading. None and NaN are empty."""
    if isinstance(value, Real) and not isinstance(value, Integral):
        number = float(value)
        if math.isnan(number):
            return ""
        return f"{number:.3f}" if number == 0 or 0.01 <= abs(number) < 1e6 else f"{number:.3g}"
    words = "" if value is None else str(value)
    return " ".join(words.translate(dict.fromkeys([*range(32), 127], " ")).split())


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


def _latex_text(text: str) -> str:
    """Escape text for pdfLaTeX. What it cannot print is spelled in ASCII, as "zh" for "ж"."""

    def spelled(found: re.Match[str]) -> str:
        return found[0] if ord(found[0]) in _LATEX else anyascii(found[0])

    printable = _BEYOND_LATEX.sub(spelled, unicodedata.normalize("NFC", text))
    return re.sub("-(?=-)", "-{}", printable.translate(_LATEX))


def latex(header: Sequence[str], rows: TableRows) -> str:
    """Format a table as a `tabular` that needs no package."""
    cells, numeric = _escaped_cells(header, rows, _latex_text)
    head, *body = (" & ".join(row) + r" \\" for row in cells)
    begin = rf"\begin{{tabular}}{{{''.join('r' if right else 'l' for right in numeric)}}}"
    return "\n".join([begin, r"\hline", head, r"\hline", *body, r"\hline", "\\end{tabular}\n"])


MARKUPS = {"Markdown": markdown, "LaTeX": latex}
