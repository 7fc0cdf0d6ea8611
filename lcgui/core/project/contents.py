"""What a project holds."""

from dataclasses import dataclass, field

from lcgui.core.comparing.kept import Kept
from lcgui.core.document import Document
from lcgui.core.view import View

SUFFIX = ".lcgui"


@dataclass(frozen=True, eq=False)
class Step:
    """One step of a lesson: it sets up the window, says something, and asks for one action."""

    document: Document
    view: View
    say: str = ""
    ask: str = ""


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    steps: tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Project:
    document: Document
    view: View = field(default_factory=View)
    kept: tuple[Kept, ...] = ()
    test_looks: int = 0
    lesson: Lesson | None = None
