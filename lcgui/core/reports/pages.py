"""Fills the templates in `resources/report`. Every value that goes into one is escaped."""

import base64
import io
import re
from pathlib import Path

import numpy as np

from lcgui import __version__
from lcgui.core.base import files
from lcgui.core.base.resources import RESOURCES
from lcgui.core.base.words import counted, markup_bytes
from lcgui.core.comparing.four_ways import WAYS
from lcgui.core.comparing.leaderboard import board
from lcgui.core.comparing.pedestrian_study import experiments, findings
from lcgui.core.data import scores
from lcgui.core.detection import kept_score
from lcgui.core.learning import settings_text
from lcgui.core.learning.settings import PARAMS
from lcgui.core.project import captions
from lcgui.core.reports import charts, curve_charts, report_tables

MOST_MISTAKES = 12
_FONT_SIZE = 16


def render(template: str, **values: object) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES / "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "score": scores.shown,
        "count": "{:,}".format,
        "counted": counted,
        "paragraphs": _paragraphs,
        "embedded": _embedded,
    }
    environment.globals |= {
        "adjustable": experiments.ADJUSTABLE,
        "board_text": board,
        "findings": findings,
        "chart_layout": charts,
        "curve_charts": curve_charts,
        "comparison_note": kept_score.comparison_note,
        "way_remarks": WAYS,
        "most_mistakes": MOST_MISTAKES,
        "data_url": _data_url,
        "report_tables": report_tables,
        "params": PARAMS,
        "titles": scores.TITLES,
        "value_text": settings_text.value_text,
        "settings_title": settings_text.title,
        "version": __version__,
    }
    return environment.get_template(template).render(values)


def save(path: str | Path, page: str) -> None:
    with files.replacing(path) as file:
        file.write(markup_bytes(page))


def _data_url(picture: np.ndarray) -> str:
    from lcgui.core.features.pictures import as_image

    content = io.BytesIO()
    as_image(picture).save(content, "PNG")
    return _embedded(content.getvalue())


def _embedded(content: bytes, kind: str = "png") -> str:
    """Return a picture's data URL. In an <img>, a browser runs no script, whatever the content."""
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _paragraphs(text: str) -> list[str]:
    """Convert the user's text to HTML, a paragraph at a time. `captions` escapes all of it."""
    from markupsafe import Markup, escape

    def picture(formula: captions.Formula) -> str:
        height, depth = formula.height / _FONT_SIZE, formula.depth / _FONT_SIZE
        return (
            f'<img class="formula" alt="{escape(formula.latex)}"'
            f' src="{_embedded(formula.svg.encode(), "svg+xml")}"'
            f' style="height: {height:.3f}em; vertical-align: {-depth:.3f}em">'
        )

    return [
        Markup(captions.as_html(each, 1.1 * _FONT_SIZE, "#1b2130", picture, most_letters=None))
        for each in re.split(r"\n\s*\n", text.strip())
        if each
    ]
