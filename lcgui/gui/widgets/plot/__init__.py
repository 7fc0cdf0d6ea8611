"""A themed line plot."""

from lcgui.gui.widgets.plot.marks import Dot, Dots, Line
from lcgui.gui.widgets.plot.widget import Plot

__all__ = ["Dot", "Dots", "Line", "Plot"]
