"""What the user has written and chosen for the report. `reports.outline` adds the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.words import counted
from lcgui.core.data.dataset import Dataset, Identity
from lcgui.core.formats.table_text import cell_text
from lcgui.core.results.declaration import Result

TextTable = tuple[tuple[str, ...], ...]
"""A header, and then the rows."""
_MOST_ROWS, _MOST_COLUMNS = 100, 40


def text_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> TextTable:
    """Format a table's cells. One that is too large for a report is cut, and says so."""
    lines = [list(map(cell_text, row[:_MOST_COLUMNS])) for row in (header, *rows[:_MOST_ROWS])]
    if len(rows) > _MOST_ROWS:
        lines.append([f"and {counted(len(rows) - _MOST_ROWS, 'more row')}"])
    if len(header) > _MOST_COLUMNS:
        lines[0].append(f"and {counted(len(header) - _MOST_COLUMNS, 'more column')}")
    width = max(map(len, lines))
    return tuple((*line, *[""] * (width - len(line))) for line in lines)


@dataclass(frozen=True, eq=False)
class Addition:
    """A figure or some tables that the user added. With neither, it is a section of only text."""

    name: str = "Notes"
    png: bytes = b""
    width: int = 0
    """The figure's width on the page, in pixels."""
    tables: tuple[TextTable, ...] = ()
    data: Identity | None = None
    """The data that was open when a figure or a table was added."""

    def __post_init__(self) -> None:
        if self.png and not (self.png.startswith(b"\x89PNG\r\n\x1a\n") and self.width > 0):
            raise LcguiError("The report is damaged: a figure is not a PNG picture.")
        if any(len(set(map(len, table))) != 1 for table in self.tables):
            raise LcguiError("The report is damaged: a table's rows differ in length.")

    def remark(self, data: Dataset) -> str:
        """Return a sentence if it is of other data than this, or else ""."""
        is_other = self.data is not None and not self.data.is_related(data.identity)
        return f"This {self.kind.lower()} is of other data than the rest of the report." * is_other

    @property
    def kind(self) -> str:
        """Whether it is a "Figure" or a "Table". Empty for a section of only text."""
        return "Figure" if self.png else "Table" if self.tables else ""


Subject = str | Result | Addition
"""What a section is about. A text names one of the sections that lcgui writes, such as "data"."""


def heading_of(result: Result) -> str:
    title = result.title
    return title[:1].upper() + title[1:]


@dataclass(frozen=True)
class Section:
    subject: Subject
    heading: str = ""
    """The user's heading, in place of the usual one."""
    text: str = ""
    """The user's text, in the markup of `captions`. For a figure or a table, it is the caption."""
    shown: bool | None = None
    """Whether it is in the report. None leaves that to lcgui."""

    @property
    def has_words(self) -> bool:
        return bool(self.heading.strip() or self.text.strip())


@dataclass(frozen=True)
class ReportDraft:
    title: str = ""
    author: str = ""
    sections: tuple[Section, ...] = ()
    """The sections in the user's order. Those that have appeared since the last edit are absent."""

    @property
    def needed_results(self) -> list[Result]:
        """The results that the user has ticked or written about."""
        chosen = (each.subject for each in self.sections if each.shown or each.has_words)
        return [subject for subject in chosen if isinstance(subject, Result)]

    def following(self, old: Result, new: Result) -> "ReportDraft":
        """Return the draft with the section of a result given to the result that replaces it."""
        moved = (replace(x, subject=new) if x.subject is old else x for x in self.sections)
        return replace(self, sections=tuple(moved))
