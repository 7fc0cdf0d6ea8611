"""Fills the templates in `resources/report`. Every value that goes into one is escaped."""

import base64
import io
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
from lcgui.core.formats.table_text import cell_text
from lcgui.core.learning import settings_text
from lcgui.core.learning.settings import PARAMS
from lcgui.core.reports import charts, report_tables

MOST_MISTAKES = 12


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
        "cell": cell_text,
    }
    environment.globals |= {
        "adjustable": experiments.ADJUSTABLE,
        "board_text": board,
        "findings": findings,
        "chart_layout": charts,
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
    return "data:image/png;base64," + base64.b64encode(content.getvalue()).decode()
