"""Projects and lessons: `.lcgui` files. The format is described in docs/projects.md."""

from lcgui.core.project.contents import SUFFIX, Lesson, Project, Step
from lcgui.core.project.reading import MovedDataError, Relink, load
from lcgui.core.project.writing import save

__all__ = ["SUFFIX", "Lesson", "MovedDataError", "Project", "Relink", "Step", "load", "save"]
