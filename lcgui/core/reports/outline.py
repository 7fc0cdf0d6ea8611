"""The report's sections in order: those that the project gives, merged with the user's draft."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lcgui.core.comparing import importance, single_run
from lcgui.core.comparing.kept import KeptRun
from lcgui.core.detection.detector import why_data_cannot_detect
from lcgui.core.learning import registry
from lcgui.core.project.contents import Project
from lcgui.core.project.report_draft import Addition, ReportDraft, Section, Subject, heading_of
from lcgui.core.results.declaration import Result
from lcgui.core.results.detector_score import DetectorScoreRequest
from lcgui.core.results.final_test import FinalTestRequest, final_test_of
from lcgui.core.results.importance import ImportanceRequest
from lcgui.core.results.kinds import KINDS

NAMED = {
    "introduction": ("Introduction", ""),
    "data": ("Data", "the samples, the classes, and how gaps were filled"),
    "crops": ("Added crops", "the photographs that crops were cut from"),
    "method": ("Method", "the scores, the splits and the test set"),
    "runs": ("Kept runs", "a table of the kept runs, and their curves"),
    "other_runs": ("Kept runs of other data", "a table of those runs, and their curves"),
    "curves": ("Training curves", "the curves of the current model"),
    "model": ("The current model", "its validation scores and its mistakes"),
    "columns": ("Which columns matter", "their permutation importance for the current model"),
    "detector": ("The detector", "its average precision, its curves and example boxes"),
    "detectors": ("Kept scores of detectors", "a table of the kept scores, and their curves"),
    "conclusion": ("Conclusion", ""),
    "commands": ("To repeat it", "the commands that give the report's numbers again"),
}
"""The heading of each section that is not one result, and what lcgui writes in it."""
_PATIENCE = 15
"""A section is left out at first if it takes over this many times as long as a quick job."""


@dataclass(frozen=True)
class Part:
    """A section, with what the project decides about it."""

    section: Section
    usual_heading: str
    usually_shown: bool = True
    template: str = ""
    """The template in `resources/report/sections` that follows the user's text, if any does."""

    @property
    def subject(self) -> Subject:
        return self.section.subject

    @property
    def heading(self) -> str:
        return self.section.heading.strip() or self.usual_heading

    @property
    def shown(self) -> bool:
        """Whether it is ticked. Unless the user has decided, a section with their words is."""
        section = self.section
        return self.usually_shown or section.has_words if section.shown is None else section.shown

    @property
    def kind(self) -> str:
        """Whether it is a "Figure" or a "Table" that the user added. Otherwise empty."""
        return self.subject.kind if isinstance(self.subject, Addition) else ""

    @property
    def can_be_deleted(self) -> bool:
        """Whether it is only the user's: they added it, or what it was about has gone."""
        is_standard = self.template or self.subject in ("introduction", "conclusion")
        return isinstance(self.subject, Addition) or not is_standard

    @property
    def about(self) -> str:
        """Tell the user what the section holds."""
        if self.kind:
            return f"Your text is the caption of this {self.kind.lower()}."
        if isinstance(self.subject, Result) and self.template:
            return f"After your text comes the {self.subject.title}."
        if self.template:
            return f"After your text, lcgui adds {NAMED[self.template][1]}."
        return "This section has only your text. While that is empty, it is left out."


def usual_title(project: Project) -> str:
    name = project.document.data.name
    return f"A detector trained on {name}" if detects(project) else f"Classifying {name}"


def detects(project: Project) -> bool:
    """Whether the open model is used as a detector."""
    data = project.document.data
    has_photographs = project.album or project.view.scenes or data.photographs
    return bool(has_photographs) and not why_data_cannot_detect(data)


def kept_runs(project: Project, related: bool = True) -> dict[int, KeptRun]:
    """Return the runs of the open data and of its earlier states, or the others, by index."""
    identity = project.document.data.identity
    return {
        at: run
        for at, run in enumerate(project.kept)
        if run.document.data.identity.is_related(identity) == related
    }


def parts(project: Project) -> list[Part]:
    """Return every section that the report can have, in order.

    One that the draft lacks goes after the section that it usually follows.
    """
    usual, listed = {part.subject: part for part in _usual_parts(project)}, []
    for section in project.report.sections:
        subject = section.subject
        if subject in usual:
            listed.append(replace(usual[subject], section=section))
        elif isinstance(subject, Addition):
            listed.append(Part(section, subject.name, template="addition" * bool(subject.kind)))
        elif section.has_words:  # they outlast what they were about
            gone = heading_of(subject) if isinstance(subject, Result) else None
            listed.append(Part(section, gone or NAMED.get(str(subject), ("Notes",))[0]))
    place = -1
    for subject, part in usual.items():
        subjects = [each.subject for each in listed]
        if subject in subjects:
            place = subjects.index(subject)
        else:
            listed.insert(place := place + 1, part)
    return listed


def _usual_parts(project: Project) -> Iterator[Part]:
    document, data = project.document, project.document.data
    results = [
        result
        for kind in KINDS
        for result in project.results
        if kind.in_report and type(result.request) is kind
        if result.asked or kind is not ImportanceRequest  # "columns" shows the automatic one
    ]

    def of_kind(kind: type) -> list[Result]:
        return [result for result in results if isinstance(result.request, kind)]

    def named(name: str, applies: object = True, shown: object = True) -> list[Part]:
        heading, content = NAMED[name]
        return [Part(Section(name), heading, bool(shown), content and name)] * bool(applies)

    def is_quick(runs: float) -> bool:
        return bool(data.samples) and single_run.is_quick(data, document.settings, runs / _PATIENCE)

    def listed(some: Sequence[Result]) -> Iterator[Part]:
        for result in some:
            related = result.data.is_related(data.identity)
            yield Part(Section(result), _heading(result, project), related, result.request.kind)

    tests, ranked = of_kind(FinalTestRequest), of_kind(ImportanceRequest)
    scores = of_kind(DetectorScoreRequest)
    last = [result for result in results if result.request.stands_alone]
    tested = any(result.data.samples == data.identity.samples for result in tests)
    yield from named("introduction") + named("data") + named("crops", data.added) + named("method")
    related = [result for result in scores if result.data.is_related(data.identity)]
    present = [x for x in related if x.answers(DetectorScoreRequest.of(document), data)]
    yield from named("detector", detects(project), not present)
    in_full = present or related[-1:] * (not detects(project))
    for part in listed(scores):
        yield replace(part, usually_shown=part.subject in in_full)
    yield from named("detectors", scores, len(related) > 1 or related != in_full)
    yield from listed([x for x in results if x not in (*tests, *ranked, *scores, *last)])
    yield from named("runs", kept_runs(project))
    yield from named("other_runs", kept_runs(project, related=False), shown=False)
    has_curves = data.samples and registry.learner(document.settings.model).axis
    is_known = any(run.is_of(document) for run in project.kept)
    yield from named("curves", has_curves, is_known or is_quick(1))
    yield from named("model", shown=not tested)
    has_columns = data.layout.kind == "table" and importance.applies(data)
    request = ImportanceRequest.of(document)
    known = [result for result in project.results if result.answers(request, data)]
    is_cheap = known or is_quick(importance.cost_in_runs(data))
    is_listed = any(result in ranked for result in known)
    yield from named(
        "columns", has_columns, is_cheap and not is_listed and document.validates.any()
    )
    yield from (replace(part, usually_shown=part.subject in known) for part in listed(ranked))
    yield from listed(tests)
    yield from named("conclusion") + named("commands")
    yield from listed(last)


def _heading(result: Result, project: Project) -> str:
    if isinstance(result.request, FinalTestRequest):
        for run in project.kept:
            if run.name and final_test_of(run, [result]):
                return f"Final test of “{run.name}” on {result.data_name}"
    return heading_of(result)


# Edits. Each returns a draft that lists every section, so that their order stays as it was shown.


def changed(project: Project, subject: Subject, **changes: Any) -> ReportDraft:
    """Change some fields of a subject's `Section`."""
    sections = _sections(project)
    if subject in sections:
        sections[subject] = replace(sections[subject], **changes)
    return replace(project.report, sections=tuple(sections.values()))


def moved(project: Project, subject: Subject, by: int) -> ReportDraft:
    sections = _sections(project)
    order = list(sections.values())
    if subject in sections:
        at = list(sections).index(subject)
        order.insert(max(at + by, 0), order.pop(at))
    return replace(project.report, sections=tuple(order))


def added(project: Project, section: Section, after: Subject | None = None) -> ReportDraft:
    """Add a section after another, or else before the conclusion."""
    sections = _sections(project)
    order, subjects = list(sections.values()), list(sections)
    at = subjects.index(after) + 1 if after in sections else subjects.index("conclusion")
    return replace(project.report, sections=(*order[:at], section, *order[at:]))


def removed(project: Project, subject: Subject) -> ReportDraft:
    others = (x for x in _sections(project).values() if x.subject != subject)
    return replace(project.report, sections=tuple(others))


def _sections(project: Project) -> dict[Subject, Section]:
    return {part.subject: part.section for part in parts(project)}
