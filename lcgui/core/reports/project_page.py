"""A whole project as one web page that needs no other file. Writing it never scores a test set."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.comparing import test_sets
from lcgui.core.data import scores
from lcgui.core.data.dataset import fingerprinting
from lcgui.core.explaining import leaks
from lcgui.core.features import image
from lcgui.core.project.contents import Project
from lcgui.core.project.report_draft import Addition
from lcgui.core.reports import current_detector, gaps, outline, pages
from lcgui.core.reports.commands import Commands, ProjectFile
from lcgui.core.reports.current_model import CurrentModel
from lcgui.core.reports.outline import Part
from lcgui.core.results.chosen_score import chosen_score
from lcgui.core.results.declaration import UNKNOWN_TEST, Result
from lcgui.core.results.detector_score import DetectorScoreRequest
from lcgui.core.results.final_test import FinalTestRequest


@dataclass(frozen=True, eq=False)
class _Section:
    part: Part
    value: Any = None
    """What its template shows."""
    cautions: tuple[str, ...] = ()
    repeats: tuple[tuple[str, str | None], ...] = ()
    """The name of each thing in it, and the command that repeats that, if any does."""
    failed: bool = False
    label: str = ""
    """For what the user added, a text such as "Figure 2"."""


def page(project: Project, file: ProjectFile | None = None) -> Task[str]:
    """Write the page. `file` is where the project is saved, for commands that need it."""
    document, data = project.document, project.document.data
    yield from fingerprinting(data)
    parts, sections, numbers = outline.parts(project), [], Counter[str]()
    content = _Content(project, file, parts)
    for part in parts:
        if part.shown and (part.template or part.section.text.strip()):
            numbers[part.kind] += 1
            section = yield from content.section(part)
            label = part.kind and f"{part.kind} {numbers[part.kind]}"
            sections.append(replace(section, label=label))
    results = [x for x in sections if isinstance(x.part.subject, Result) and x.part.template]
    finals = [
        result
        for result in project.results
        if isinstance(result.request, FinalTestRequest) and result.data.is_related(data.identity)
    ]
    current = [result for result in finals if result.data.samples == data.identity.samples]
    detectors = [
        x.value
        for x in sections
        if x.part.template in ("detector", DetectorScoreRequest.kind) and not x.cautions
    ]
    leak = (yield from leaks.leaking_columns(data)) if data.samples else ()
    test = (yield from test_sets.look_key(document)) if test_sets.has_test(document) else None
    return pages.render(
        "project.html",
        title=project.report.title.strip() or outline.usual_title(project),
        author=project.report.author.strip(),
        document=document,
        data=data,
        features=data.images is not None and image.feature(data.layout.kind).title,
        detects=outline.detects(project),
        leak=leak and leaks.sentence(leak),
        looks=None if test is None else project.looks.get(test, 0),
        sections=sections,
        tuning=[x.value for x in results if x.part.subject in _tuning(project)],
        score=chosen_score(project.results, data.identity) or scores.main_score(data.counts),
        headline=next((x for x in results if x.part.subject in current[-1:]), None),
        detector=next((score for score in reversed(detectors) if score.now), None),
        final_tests=len(finals),
        left_out=_left_out(project, parts),
        repeats=[x for each in sections if each.part.template != "study" for x in each.repeats],
        file=file and file.name,
    )


def write(path: str | Path, project: Project, file: ProjectFile | None = None) -> Task[None]:
    pages.save(path, (yield from page(project, file)))


def _tuning(project: Project) -> list[Result]:
    identity = project.document.data.identity
    related = (result for result in project.results if result.data.is_related(identity))
    return [result for result in related if not result.request.scores_test_set]


def _left_out(project: Project, parts: list[Part]) -> int:
    """Count the runs and results of other data that are left out without the user's say."""
    hidden = [x.subject for x in parts if not x.shown and x.section.shown is None]
    runs = outline.kept_runs(project, related=False) if "other_runs" in hidden else ()
    results = (each for each in hidden if isinstance(each, Result) and each.asked)
    return len(runs) + sum(not x.data.is_related(project.document.data.identity) for x in results)


class _Content:
    """Computes what each section shows. A failure stays within its section."""

    def __init__(self, project: Project, file: ProjectFile | None, parts: list[Part]) -> None:
        self._project, self._document, self._parts = project, project.document, parts
        self._commands, self._model = Commands(project, file), CurrentModel(project)

    def section(self, part: Part) -> Task[_Section]:
        try:
            if isinstance(part.subject, Result) and part.template:
                return (yield from self._of_result(part, part.subject))
            if isinstance(part.subject, Addition):
                remark = part.subject.remark(self._document.data)
                return _Section(part, cautions=(remark,) * bool(remark))
            value, repeats = yield from self._named(part.template)
        except LcguiError as error:
            return _Section(part, cautions=(str(error),), failed=True)
        return _Section(part, value, repeats=tuple(repeats))

    def _of_result(self, part: Part, result: Result) -> Task[_Section]:
        data, commands = self._document.data, self._commands
        cautions = [result.remark(data)]
        same_data = result.data.samples == data.identity.samples
        known = result.test not in ("", UNKNOWN_TEST)
        if same_data and known and not (yield from commands.has_test_of(result, self._document)):
            cautions.append("The test set has changed since it was scored, or cannot be read.")
        repeats = ((part.heading, (yield from commands.of_result(result))),)
        return _Section(part, result.value, tuple(filter(None, cautions)), repeats)

    def _named(self, name: str) -> Task[tuple[Any, list[tuple[str, str | None]]]]:
        project, document, commands = self._project, self._document, self._commands
        value: Any = None
        repeats = []
        if name == "data":
            value = yield from gaps.table(document.data)
        elif name in ("runs", "other_runs"):
            value = outline.kept_runs(project, related=name == "runs")
            for at, run in value.items():
                repeats.append((run.title(at), (yield from commands.of_kept(run))))
        elif name == "curves":
            value = yield from self._model.curves()
        elif name == "model":
            value = yield from self._model.validated()
            command = yield from commands.of_run(document, document.settings)
            repeats.append(("the current model", command))
        elif name == "columns":
            value = yield from self._model.importance()
        elif name == "detector":
            value = yield from current_detector.score(project, (yield from self._model.trained()))
        elif name == "detectors":
            value = [
                result.value
                for part in self._parts
                if isinstance(result := part.subject, Result)
                and part.template == DetectorScoreRequest.kind
                and (part.shown or result.data.is_related(document.data.identity))
            ]
        return value, repeats
