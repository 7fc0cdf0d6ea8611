"""The study as one web page that needs no other file."""

import shlex
from pathlib import Path

from lcgui import __version__
from lcgui.core.base import files
from lcgui.core.base.resources import RESOURCES
from lcgui.core.base.words import markup_bytes
from lcgui.core.comparing.pedestrian_study import experiments, findings
from lcgui.core.comparing.pedestrian_study.study import Study
from lcgui.core.data import scores
from lcgui.core.models import settings_text
from lcgui.core.models.settings import PARAMS
from lcgui.core.reports import charts


def page(study: Study) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES / "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"score": scores.shown, "count": "{:,}".format}
    return environment.get_template("page.html").render(
        study=study,
        findings=findings,
        frame=charts,
        params=PARAMS,
        titles=scores.TITLES,
        value_text=settings_text.value_text,
        adjustable=experiments.ADJUSTABLE,
        command=command(study),
        version=__version__,
    )


def write(path: str | Path, study: Study) -> None:
    text = page(study)
    with files.replacing(path) as file:
        file.write(markup_bytes(text))


def command(study: Study) -> str | None:
    """What repeats the study from beside its data."""
    if not study.data.arguments:
        return None
    words = ["lcgui", "report", *study.data.arguments]
    words.append("--shuffle" if study.folds.shuffled else "--no-shuffle")
    values = {name: getattr(study.settings, name) for name in experiments.ADJUSTABLE}
    return shlex.join(words + settings_text.options(values))
