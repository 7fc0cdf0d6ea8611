"""The folders of shipped files: inside the package once installed, beside it in a checkout."""

import sys
from pathlib import Path

BUNDLED: bool = getattr(sys, "frozen", False)
"""Whether this is the download that `make bundle` builds, which has its own Python."""
_PACKAGE = Path(__file__).resolve().parents[2]
_ROOT = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
RESOURCES, MANUAL = _ROOT / "resources", _ROOT / "docs"
