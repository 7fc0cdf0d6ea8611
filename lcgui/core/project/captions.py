"""The markup of a lesson's captions and of the report's text.

It has lines, *emphasis*, **strong**, `code` and $formulas$, and nothing else.
"""

import html
import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

MOST_LETTERS = 1000
_MARKUP_CHARACTERS = re.compile(r"[\\*_`$]")
_WIDEST, _TALLEST = 60, 8
"""The largest width and height of a formula, in multiples of the font size."""


class Formula(NamedTuple):
    svg: str
    width: float
    height: float
    depth: float
    """How far it reaches below the line of text."""
    latex: str


def is_plain(text: str) -> bool:
    return not _MARKUP_CHARACTERS.search(text)


def escaped(text: str) -> str:
    """Escape text so that a caption shows it as it is."""
    return _MARKUP_CHARACTERS.sub(r"\\\g<0>", text)


def as_html(
    text: str,
    size: float,
    colour: str,
    picture: Callable[[Formula], str],
    most_letters: int | None = MOST_LETTERS,
) -> str:
    """Convert a caption to HTML.

    `picture` gives the markup that shows a formula. A formula that cannot be typeset stays as
    typed.
    """
    parts = []
    for token in _parser().parseInline(text[:most_letters])[0].children or ():
        if token.type == "math_inline":
            formula = _typeset(token.content, size, colour)
            parts.append(picture(formula) if formula else html.escape(f"${token.content}$"))
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("<br>")
        elif token.type == "code_inline":
            parts.append(f"<code>{html.escape(token.content)}</code>")
        elif token.tag in ("em", "strong"):
            parts.append(f"<{'/' * (token.nesting < 0)}{token.tag}>")
        else:
            parts.append(html.escape(token.content))
    return "".join(parts)


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("zero").enable(["emphasis", "backticks", "escape", "newline"])
    return parser.use(dollarmath_plugin, allow_space=False, allow_digits=False)


def _typeset(latex: str, size: float, colour: str) -> Formula | None:
    import ziamath

    if len(latex) > MOST_LETTERS:
        return None
    ziamath.config.svg2 = False  # Qt draws no <symbol>
    try:
        formula = ziamath.Latex(latex, size=size, inline=True, color=colour)
        svg = formula.svgxml()
        _, top, width, height = map(float, svg.attrib["viewBox"].split())
        fits = 0 < width <= _WIDEST * size and 0 < height <= _TALLEST * size
        return Formula(formula.svg(), width, height, top + height, latex) if fits else None
    except Exception:  # the parser and the typesetter each have many errors of their own
        return None
