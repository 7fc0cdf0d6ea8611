"""A whole project as one web page that needs no other file. Writing it never scores a test set."""

from dataclasses import dataclass, replace
from pathlib import Path

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task, relay
from lcgui.core.comparing import test_sets, worst_mistakes
from lcgui.core.comparing.worst_mistakes import Mistake
from lcgui.core.data import scores
from lcgui.core.data.dataset import fingerprinting
from lcgui.core.document import Document
from lcgui.core.explaining import leaks
from lcgui.core.explaining.mistakes import find_mistakes
from lcgui.core.features import image
from lcgui.core.learning import registry
from lcgui.core.learning.evaluation import Evaluation
from lcgui.core.learning.run import Run
from lcgui.core.project.contents import Project
from lcgui.core.reports import pages
from lcgui.core.reports.commands import Commands, ProjectFile
from lcgui.core.results.chosen_score import chosen_score
from lcgui.core.results.declaration import UNKNOWN_TEST, Result
from lcgui.core.results.final_test import FinalTestRequest
from lcgui.core.results.kinds import KINDS


@dataclass(frozen=True, eq=False)
class _Validated:
    """The open model and its validation scores. The page shows them until there is a final test."""

    run: Run
    evaluation: Evaluation
    mistakes: list[Mistake]


@dataclass(frozen=True)
class _Section:
    result: Result
    command: str | None
    cautions: list[str]


def page(project: Project, file: ProjectFile | None = None) -> Task[str]:
    """Write the page. `file` is where the project is saved, for commands that need it.

    It has the runs and results of the open data and of its earlier states, and counts the others.
    """
    document, commands = project.document, Commands(project, file)
    data, validated, failure = document.data, None, ""
    yield from fingerprinting(data)
    reportable = [
        x for kind in KINDS if kind.in_report for x in project.results if type(x.request) is kind
    ]
    results = [result for result in reportable if result.data.is_related(data.identity)]
    runs = {
        at: run
        for at, run in enumerate(project.kept)
        if run.document.data.identity.is_related(data.identity)
    }
    sections = []
    for result in results:
        sections.append((yield from _section(result, document, commands)))
    repeats = [(x.result.title, x.command) for x in sections if not x.result.request.stands_alone]
    for at, run in runs.items():
        repeats.append((run.title(at), (yield from commands.of_kept(run))))
    finals = [each for each in sections if isinstance(each.result.request, FinalTestRequest)]
    current = [each for each in finals if each.result.data.samples == data.identity.samples]
    if not current:
        try:
            validated = yield from _validated(document)
            command = yield from commands.of_run(document, document.settings)
            repeats.append(("the current model", command))
        except LcguiError as error:
            failure = str(error)
    leak = (yield from leaks.leaking_columns(data)) if data.samples else ()
    test = (yield from test_sets.look_key(document)) if test_sets.has_test(document) else None
    return pages.render(
        "project.html",
        document=document,
        data=data,
        features=data.images is not None and image.feature(data.layout.kind).title,
        crop_scores=test_sets.CROP_SCORES if data.photographs else "",
        leak=leak and leaks.sentence(leak),
        looks=None if test is None else project.looks.get(test, 0),
        sections=sections,
        score=chosen_score(project.results, data.identity) or scores.main_score(data.counts),
        headline=current[-1] if current else None,
        final_tests=len(finals),
        left_out=sum(x.asked for x in reportable if x not in results)
        + len(project.kept)
        - len(runs),
        runs=runs,
        validated=validated,
        failure=failure,
        repeats=repeats,
        file=file and file.name,
    )


def write(path: str | Path, project: Project, file: ProjectFile | None = None) -> Task[None]:
    pages.save(path, (yield from page(project, file)))


def _section(result: Result, document: Document, commands: Commands) -> Task[_Section]:
    cautions = [result.remark(document.data)]
    same_data = result.data.samples == document.data.identity.samples
    known = result.test not in ("", UNKNOWN_TEST)
    if same_data and known and not (yield from commands.has_test_of(result, document)):
        cautions.append("The test set has changed since it was scored, or cannot be read.")
    return _Section(result, (yield from commands.of_result(result)), cautions)


def _validated(document: Document) -> Task[_Validated]:
    data, problem = document.data, document.problem()
    training = registry.train(problem, document.settings, curves=False)
    run = yield from relay(training, lambda progress: replace(progress, partial=None))
    rows = problem.validation if len(problem.validation) else problem.train
    found = yield from find_mistakes(run.model, data, rows)
    scored = replace(found.evaluation, positive=problem.positive)
    mistakes = []
    for index in found.places()[: pages.MOST_MISTAKES]:
        row = rows[index]
        name = data.sample_name(row)
        mistake = Mistake(name, int(scored.actual[index]), int(scored.predicted[index]))
        picture = None if data.images is None else data.images[row]
        mistakes.append(worst_mistakes.with_picture(mistake, picture))
    return _Validated(run, scored, mistakes)
