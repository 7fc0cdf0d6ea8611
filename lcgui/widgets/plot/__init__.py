"""A themed line plot."""

from lcgui.widgets.plot.marks import Dot, Dots, Line
from lcgui.widgets.plot.widget import Plot

__all__ = ["Dot", "Dots", "Line", "Plot"]
