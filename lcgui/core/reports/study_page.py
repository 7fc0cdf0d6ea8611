"""The study as one web page that needs no other file."""

from pathlib import Path

from lcgui.core.base.tasks import Task
from lcgui.core.comparing.pedestrian_study.study import Study
from lcgui.core.project.contents import Project
from lcgui.core.reports import pages
from lcgui.core.reports.commands import Commands
from lcgui.core.results.declaration import Result


def page(study: Study, command: str | None = None) -> str:
    return pages.render("study.html", study=study, command=command)


def write(path: str | Path, result: Result, project: Project) -> Task[None]:
    pages.save(path, page(result.value, (yield from Commands(project).of_result(result))))
