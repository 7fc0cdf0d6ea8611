"""The window. All of its logic is in `lcgui.core`."""
