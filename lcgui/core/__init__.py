"""All of lcgui's logic. It imports no Qt and prints nothing.

The public names load on first use, since scikit-learn and pandas take seconds to import.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "BoostedLogisticClassifier": "estimators",
    "KNNClassifier": "estimators",
    "LcguiError": "base.errors",
    "LogisticClassifier": "estimators",
    "NetworkClassifier": "estimators",
    "SVMClassifier": "estimators",
    "SoftmaxClassifier": "estimators",
    "decision_regions": "estimators",
    "load_bundled": "formats.bundled",
    "load_dataset": "formats",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
