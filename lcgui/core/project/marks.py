"""A class's marks, and the tables that hold them: our own, and those that course sites import."""

from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.words import counted, shortened
from lcgui.core.formats.export import write_table
from lcgui.core.project.contents import Student
from lcgui.core.project.goals import Mark
from lcgui.core.project.hand_ins import Account, Site

Table = tuple[list[str], list[list[Any]]]
_TABLE_STARTS = (b'"student","id",', b'"Student","ID",', b'"Identifier",', b'"file","mark",')


@dataclass(frozen=True)
class HandIn:
    file: str
    student: Student
    account: Account | None
    modified: tuple[int, ...]
    marks: dict[int, Mark] = field(default_factory=dict)
    """The marks, by the step's index in the lecturer's lesson."""
    sha256: str = ""
    unasked: tuple[int, ...] = ()
    """The steps that the student's handout lacks, or that have changed too much since."""
    fault: str = ""
    """Why it could not be marked."""
    notes: tuple[str, ...] = ()
    """What the lecturer should look at, such as another file with the same bytes."""

    @property
    def uploader(self) -> str:
        return "{1} ({0} {2})".format(*self.account) if self.account else ""

    @property
    def remarks(self) -> str:
        return " ".join((self.fault, *self.notes)).strip()


@dataclass(frozen=True)
class Marks:
    title: str
    points: dict[int, float]
    """The points of each question, by its step's index."""
    hand_ins: list[HandIn]
    """One for each student."""

    @property
    def out_of(self) -> float:
        return _tidy(sum(self.points.values()))

    def earned(self, hand_in: HandIn) -> list[float | None]:
        """Return the points that a hand-in gets for each question."""
        marks = ((hand_in.marks.get(at), points) for at, points in self.points.items())
        return [mark and _tidy(points * mark.right) for mark, points in marks]

    def total(self, hand_in: HandIn) -> float | None:
        return None if hand_in.fault else _tidy(sum(filter(None, self.earned(hand_in))))

    @property
    def summary(self) -> str:
        totals = [x for x in map(self.total, self.hand_ins) if x is not None]
        faults, noted = len(self.hand_ins) - len(totals), sum(bool(x.notes) for x in self.hand_ins)
        parts = [f"{counted(len(totals), 'student')} marked"]
        parts += [f"mean {fmean(totals):.1f} out of {self.out_of}"] if totals else []
        parts += [f"{faults:,} could not be marked"] * bool(faults)
        return ", ".join(parts + [f"{noted:,} with a note"] * bool(noted)) + "."

    @property
    def warnings(self) -> list[str]:
        """Name the questions that were added or changed after most students got their handout."""
        marked = [each for each in self.hand_ins if not each.fault]
        return [
            f"Step {place + 1} of your draft is not the step that most students were given, so "
            "they may get 0 for it. Mark with an earlier draft, or give the question 0 points."
            for place, points in self.points.items()
            if points and 2 * sum(place in each.unasked for each in marked) > len(marked)
        ]

    @property
    def site(self) -> Site | None:
        """The course site that the files came from."""
        return next((each.account.site for each in self.hand_ins if each.account), None)

    def table(self) -> Table:
        steps = [f"step {place + 1}" for place in self.points]
        header = ["student", "id", "mark", "out of", *steps, *(f"{step} given" for step in steps)]
        rows = []
        for each in self.hand_ins:
            given = [each.marks[at].given if each.marks else None for at in self.points]
            row = [each.student.name, each.student.id, self.total(each), self.out_of]
            rows.append(
                [
                    *row,
                    *self.earned(each),
                    *given,
                    each.file,
                    each.uploader,
                    each.fault,
                    " ".join(each.notes),
                ]
            )
        return [*header, "file", "uploaded by", "fault", "note"], rows

    def overview(self) -> tuple[list[str], list[list[str]]]:
        """Return a shorter table for a screen, with no answers."""
        has_site, steps = self.site is not None, [f"step {place + 1}" for place in self.points]
        rows = []
        for each in self.hand_ins:
            who = [each.student.name, each.student.id, *[_name(each)] * has_site]
            points = ["" if x is None else str(x) for x in (self.total(each), *self.earned(each))]
            rows.append([*who, *points, shortened(each.remarks, 50)])
        who = ["student", "id", *["uploaded by"] * has_site]
        return [*who, f"mark (out of {self.out_of})", *steps, "note"], rows

    def details(self, hand_in: HandIn) -> str:
        given = (f"Step {at + 1}: {shortened(x.given, 70)}" for at, x in hand_in.marks.items())
        return "\n".join(filter(None, (hand_in.file, "   ·   ".join(given), hand_in.remarks)))

    def write(self, path: Path, site: Site | None = None) -> None:
        """Write the full table, or a site's. That leaves out the students who have no mark."""
        if site is None:
            write_table(path, *self.table())
            return
        marked = [each for each in self.hand_ins if not each.fault]
        table = self._canvas_table(marked) if site == "Canvas" else self._moodle_table(marked)
        write_table(path, *table, for_excel=False)

    def _canvas_table(self, marked: list[HandIn]) -> Table:
        """Canvas finds a student by its own ID if there is one, and else by the SIS User ID."""
        rows: list[list[Any]] = [["Points Possible", "", "", "", "", self.out_of]]
        for each in marked:
            number = _number(each, "Canvas")
            ids = [number, "" if number else each.student.id]
            rows.append([_name(each), *ids, "", "", self.total(each)])
        return ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", self.title], rows

    def _moodle_table(self, marked: list[HandIn]) -> Table:
        """This is an assignment's grading worksheet, which knows students by their number alone."""
        if unknown := [each.file for each in marked if not _number(each, "Moodle")]:
            raise LcguiError(
                f"{unknown[0]} is not named as Moodle names its downloads, so a grading worksheet "
                "cannot hold its mark. Import the full table of marks into the gradebook instead."
            )
        rows = [
            [f"Participant {_number(each, 'Moodle')}", _name(each), self.total(each), ""]
            for each in marked
        ]
        return ["Identifier", "Full name", "Grade", "Last modified (grade)"], rows


def is_table_of_marks(content: bytes) -> bool:
    """Whether lcgui wrote a file as marks. An earlier one may lie among the hand-ins."""
    return content.removeprefix(b"\xef\xbb\xbf").startswith(_TABLE_STARTS)


def _name(hand_in: HandIn) -> str:
    return (hand_in.account or hand_in.student).name


def _number(hand_in: HandIn, site: Site) -> str:
    return hand_in.account.number if hand_in.account and hand_in.account.site == site else ""


def _tidy(points: float) -> float:
    """Give 3 for 3.0, and 0.3 for 0.1 + 0.2."""
    return round(points, 6) if round(points, 6) % 1 else round(points)
