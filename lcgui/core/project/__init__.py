"""Projects and lessons: what is open, what is unsaved, and `.lcgui` files (docs/projects.md)."""

from lcgui.core.project.contents import SUFFIX, Lesson, Project, Step, Stored, Student
from lcgui.core.project.links import MovedDataError, Relink
from lcgui.core.project.reading import load
from lcgui.core.project.writing import ChangedOnDiskError, save

__all__ = [
    "SUFFIX",
    "ChangedOnDiskError",
    "Lesson",
    "MovedDataError",
    "Project",
    "Relink",
    "Step",
    "Stored",
    "Student",
    "load",
    "save",
]
