"""The study as one web page that needs no other file."""

from pathlib import Path

from lcgui.core.base.platforms import command_line
from lcgui.core.comparing.pedestrian_study import experiments, findings
from lcgui.core.comparing.pedestrian_study.study import Study
from lcgui.core.learning import settings_text
from lcgui.core.reports import pages

HELPERS = {"findings": findings, "adjustable": experiments.ADJUSTABLE}
"""What the study's sections need, on any page."""


def page(study: Study) -> str:
    return pages.render("study.html", study=study, command=command(study), **HELPERS)


def write(path: str | Path, study: Study) -> None:
    pages.save(path, page(study))


def command(study: Study) -> str | None:
    """What repeats the study from beside its data."""
    if not study.data.arguments:
        return None
    words = ["lcgui", "report", *study.data.arguments]
    words.append("--shuffle" if study.folds.shuffled else "--no-shuffle")
    values = {name: getattr(study.settings, name) for name in experiments.ADJUSTABLE}
    return command_line(words + settings_text.options(values))
