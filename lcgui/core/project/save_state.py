"""Decides what is unsaved, and which file Save writes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from lcgui.core.base import files
from lcgui.core.base.words import counted
from lcgui.core.document import Document
from lcgui.core.document.view import View
from lcgui.core.project.contents import Project, Stored
from lcgui.core.project.report_draft import ReportDraft

_SCENE_CROP = r"Synthetic scene \d+ "
"""How a crop's name begins if it is from a synthetic scene. A file's name has a suffix."""


@dataclass(frozen=True, eq=False)
class _KnownFile:
    stored: Stored
    own: bool
    """Whether Save may write it. False for a handout, or a project opened without some data."""
    written: bool = False
    """Whether this window wrote it, and so may have work that is nowhere else."""
    intact: bool = True
    relinked: bool = False


class SaveState:
    """Records what each file held when this window read or wrote it.

    Work is anything that the user made and that no such file holds: points, class names, weights,
    kept runs, results that were asked for, the report, and lessons. In a file of the user's, every
    change is work. Trying settings on an example, on a data file or in a bundled lesson is not. Nor
    is doing what a bundled step asks: see `_as_instructed`.
    """

    def __init__(self) -> None:
        self._entries: dict[Path, _KnownFile] = {}
        self._given: list[Project] = []
        self._tracked_origins: set[object] = set()
        """The origins of saved or recovered documents. Every change to those counts as work."""
        self._discarded_origins: set[object] = set()
        """The origins of the documents that the user has agreed to lose."""

    def given(self, project: Project) -> None:
        """Record a project that came with lcgui, and so needs no saving."""
        self._given.append(project)

    def recovered(self, project: Project) -> None:
        self._tracked_origins |= _origins([*project.open.values(), *project.aside])

    def opened(self, stored: Stored, whole: bool = True, relinked: bool = False) -> None:
        self._add_file(
            _KnownFile(stored, whole and not stored.project.is_handout, relinked=relinked)
        )

    def wrote(self, stored: Stored) -> None:
        self._add_file(_KnownFile(stored, not stored.project.is_handout, written=True))

    def discard(self, document: Document) -> None:
        """Record that the user has agreed to lose a document, also from its file."""
        self._discarded_origins.add(document.origin)

    def verify(self) -> None:
        """Check the files that this window wrote.

        One that has changed or gone no longer saves work.
        """
        for path, entry in self._entries.items():
            if entry.written:
                intact = files.file_stamp(path) == entry.stored.file_stamp
                self._entries[path] = replace(entry, intact=intact)

    @property
    def paths(self) -> set[Path]:
        """The project files that this window has read or written. No export may replace one."""
        return set(self._entries)

    def target(self, project: Project) -> Stored | None:
        """Return the file that Save writes without asking.

        It is the latest file that holds an earlier state of the project.
        """
        entry = self._target(project)
        return entry.stored if entry else None

    def unsaved(self, project: Project) -> list[str]:
        """Describe the work that would be lost with the project."""
        target, safe = self._target(project), list(self._given)
        # Work counts as saved in the project's own file or in a handout, but not in an older copy.
        entries = [x for x in self._entries.values() if not (target and x.own and x is not target)]
        safe += [entry.stored.project for entry in entries if entry.intact]
        before = target.stored.project if target else None
        names, changes = [], project.changes
        saved_changes = before.changes if before else {}
        for place, document in project.open.items():
            changed = place in changes
            if target and target.intact:
                saved = [x for x in saved_changes.values() if _same_origin(x, document)]
                lost = not saved[0].same_as(document) if saved else changed
            else:
                lost = changed and self._is_work(document, safe)
            if lost:
                step = f"step {place + 1}: " if project.lesson else ""
                names.append(step + describe(document))
        if project.lesson and all(project.lesson is not other.lesson for other in safe):
            names.append(f"the lesson “{project.lesson.title}”")
        answered = _answers(project) or (before and _answers(before))
        if answered and all(_answers(project) != _answers(x) for x in safe if x.lesson):
            names.append("your answers")
        if runs := set(project.kept).difference(*(other.kept for other in safe)):
            names.append(counted(len(runs), "kept run"))
        results = {result for other in safe for result in other.results}
        names += [f"the {x.title}" for x in project.results if x.asked and x not in results]
        saved_work = {*before.kept, *(x for x in before.results if x.asked)} if before else set()
        if saved_work - {*project.kept, *project.results}:
            names.append("the removal of runs or results")
        reports = [ReportDraft(), *(other.report for other in safe)]
        if target and target.intact:
            reports = [target.stored.project.report]
        if project.report not in reports:
            names.append("your changes to the report")
        if target and target.relinked:
            names.append("where the data now is")
        return names

    def is_work(self, document: Document) -> bool:
        """Whether the document has work that would be lost if it left the screen."""
        entries = self._entries.values()
        safe = self._given + [entry.stored.project for entry in entries if entry.intact]
        return self._is_work(document, safe)

    def _is_work(self, document: Document, safe: list[Project]) -> bool:
        known = [other for project in safe for other in project.documents]
        if any(map(document.same_as, known)):
            return False
        if document.origin in self._tracked_origins:
            return True
        for project in self._given:
            for place, step in enumerate(project.lesson.steps if project.lesson else ()):
                if _as_instructed(project.open[place], step.view, document):
                    return False
        weights = {id(x) for other in known for x in (None, other.start, other.held_weights)}
        if {id(document.start), id(document.held_weights)} - weights - {id(None)}:
            return True
        return _made_here(document) and all(other.data is not document.data for other in known)

    def _add_file(self, entry: _KnownFile) -> None:
        path = entry.stored.path.resolve()
        self._entries.pop(path, None)
        self._entries[path] = entry
        if not (entry.written and entry.stored.project.is_handout):
            self._tracked_origins |= _origins(entry.stored.project.open.values())

    def _target(self, project: Project) -> _KnownFile | None:
        owned = (entry for entry in reversed(self._entries.values()) if entry.own)
        return next((x for x in owned if self._continues(x.stored.project, project)), None)

    def _continues(self, saved: Project, project: Project) -> bool:
        """Whether writing `project` over `saved` would lose nothing but what the user changed."""
        lesson = project.lesson
        if saved.lesson and not (lesson and lesson.origin is saved.lesson.origin):
            return False
        origins = _origins(project.open.values()) | self._discarded_origins
        return all(
            document.origin in origins or (lesson is not None and lesson.has(document))
            for document in saved.changes.values()
        )


def describe(document: Document) -> str:
    """Name the work in a document, for a question about losing it."""
    data = document.data
    if data.layout.kind == "drawn" and document.recipe is None:
        on = "" if data.name == "Drawing" else f" on {data.name}"
        return f"your drawing{on} ({counted(data.samples, 'point')})"
    if data.added:
        return f"{counted(len(data.added.crops), 'crop')} that you added to {data.name}"
    if _made_here(document) and not document.planar:
        return f"{data.name} ({counted(data.samples, 'row')})"
    return f"your changes to {data.name}"


def _answers(project: Project) -> set[tuple]:
    return {*project.answers.items(), *project.scrubbed.items()}


def _as_instructed(given: Document, view: View, document: Document) -> bool:
    """Whether a bundled step has only the changes that its view invites.

    With the Move tool, points and lines may be moved. With the synthetic scenes, crops of those
    may be added.
    """
    if not _same_origin(given, document) or document.labels is not None:
        return False
    if added := document.data.added:
        return view.scenes and all(re.match(_SCENE_CROP, crop.name) for crop in added.crops)
    return view.tool == "move" and given.data.codes is document.data.codes


def _made_here(document: Document) -> bool:
    """Whether no file or example could give this data again."""
    data = document.data
    own = document.recipe is None and data.path is None and data.bundled is None
    return document.labels is not None or bool(data.added) or (own and data.samples > 0)


def _same_origin(one: Document, other: Document) -> bool:
    return one.origin is other.origin


def _origins(documents: Iterable[Document]) -> set[object]:
    return {document.origin for document in documents}
