"""A whole project as one web page that needs no other file. Writing it never scores a test set."""

import base64
import io
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task, relay
from lcgui.core.comparing import test_sets, worst_mistakes
from lcgui.core.comparing.four_ways import WAYS, FourWays
from lcgui.core.comparing.leaderboard import board
from lcgui.core.comparing.pedestrian_study.study import Study
from lcgui.core.comparing.sweep import Sweep
from lcgui.core.comparing.test_sets import FinalScore
from lcgui.core.comparing.worst_mistakes import Mistake
from lcgui.core.document import Document
from lcgui.core.explaining import leaks
from lcgui.core.explaining.mistakes import find_mistakes
from lcgui.core.features import image
from lcgui.core.learning import registry
from lcgui.core.learning.evaluation import Evaluation
from lcgui.core.learning.run import Run
from lcgui.core.project.contents import Project
from lcgui.core.reports import pages, report_tables, study_page
from lcgui.core.reports.commands import Commands, ProjectFile

MOST_MISTAKES = 12
_KINDS = {
    "boards": board.Leaderboard, "sweeps": Sweep, "ways": FourWays, "finals": FinalScore,
    "studies": Study,
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class _Validated:
    """The open model, which stands in for a final test until there is one."""

    run: Run
    evaluation: Evaluation
    mistakes: list[Mistake]


def page(project: Project, file: ProjectFile | None = None) -> Task[str]:
    """`file` is where it is saved, for commands whose data is in no other file."""
    project = _of_open_data(project)
    document, commands = project.document, Commands(project, file)
    data, validated, failure = document.data, None, ""
    found = {
        name: [each for each in project.outcomes if isinstance(each.value, kind)]
        for name, kind in _KINDS.items()
    }
    repeats = []
    for outcome in (each for name in _KINDS if name != "studies" for each in found[name]):
        repeats.append((outcome.title, (yield from commands.of_outcome(outcome))))
    repeats += [(run.title(at), commands.of_kept(run)) for at, run in enumerate(project.kept)]
    if not any(outcome.request.is_of(data) for outcome in found["finals"]):
        try:
            validated = yield from _validated(document)
            repeats.append(("the present model", commands.of_run(document, document.settings)))
        except LcguiError as error:
            failure = str(error)
    leak = (yield from leaks.giveaway(data)) if data.samples else None
    test = (yield from test_sets.identity(document)) if test_sets.has_test(document) else None
    return pages.render(
        "project.html",
        **found,
        **study_page.HELPERS,
        document=document,
        data=data,
        features=data.images is not None and image.feature(data.layout.kind).title,
        leak=leak and leaks.sentence(leak),
        looks=None if test is None else project.looks.get(test, 0),
        runs=project.kept,
        validated=validated,
        failure=failure,
        repeats=repeats,
        file=file and file.name,
        board_text=board,
        morals=WAYS,
        report_tables=report_tables,
        study_command=study_page.command,
        picture_address=_address,
        most_mistakes=MOST_MISTAKES,
    )


def write(path: str | Path, project: Project, file: ProjectFile | None = None) -> Task[None]:
    pages.save(path, (yield from page(project, file)))


def _of_open_data(project: Project) -> Project:
    """Runs and results stay in the window when other data is opened, but are not of this work."""
    name = project.document.data.name
    return replace(
        project,
        kept=tuple(run for run in project.kept if run.document.data.name == name),
        outcomes=tuple(each for each in project.outcomes if each.request.data_name == name),
    )


def _validated(document: Document) -> Task[_Validated]:
    data, problem = document.data, document.problem()
    training = registry.train(problem, document.settings, curves=False)
    run = yield from relay(training, lambda progress: replace(progress, partial=None))
    rows = problem.validation if len(problem.validation) else problem.train
    found = yield from find_mistakes(run.model, data, rows)
    scored = replace(found.evaluation, positive=problem.positive, majority=problem.majority)
    mistakes = []
    for place in found.places()[:MOST_MISTAKES]:
        row = rows[place]
        name = data.sample_name(row)
        mistake = Mistake(name, int(scored.actual[place]), int(scored.predicted[place]))
        picture = None if data.images is None else data.images[row]
        mistakes.append(worst_mistakes.pictured(mistake, picture))
    return _Validated(run, scored, mistakes)


def _address(picture: np.ndarray) -> str:
    from lcgui.core.features.pictures import as_image

    content = io.BytesIO()
    as_image(picture).save(content, "PNG")
    return "data:image/png;base64," + base64.b64encode(content.getvalue()).decode()
