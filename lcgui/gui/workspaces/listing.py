"""The workspaces, in the order of their tabs, by the names that `View` saves."""

from lcgui.gui.workspaces import compare, detect, explore, inspect

WORKSPACES = {
    "explore": explore.WORKSPACE,
    "compare": compare.WORKSPACE,
    "inspect": inspect.WORKSPACE,
    "detect": detect.WORKSPACE,
}
