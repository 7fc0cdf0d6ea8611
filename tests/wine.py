"""What cannot run under Wine, where `make test-windows` runs the suite."""

import os
import sys

NO_DASK = sys.platform == "win32" and "WINEPREFIX" in os.environ
"""Dask never starts there: it waits for the coarse clock of a real Windows."""
