"""See how classifiers work. The library is `lcgui.core`."""

__version__ = "0.1.0"
