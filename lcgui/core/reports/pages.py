"""Filling the templates in `resources/report`. Whatever goes into one is escaped."""

from pathlib import Path

from lcgui import __version__
from lcgui.core.base import files
from lcgui.core.base.resources import RESOURCES
from lcgui.core.base.words import counted, markup_bytes
from lcgui.core.data import scores
from lcgui.core.formats.table_text import cell_text
from lcgui.core.learning import settings_text
from lcgui.core.learning.settings import PARAMS
from lcgui.core.reports import charts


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
        "frame": charts,
        "main_score": scores.main_score,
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
