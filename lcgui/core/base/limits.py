"""The largest inputs that lcgui takes. Larger ones are refused before memory is allocated."""

import math

from lcgui.core.base.errors import LcguiError

SAMPLES = 10_000_000
FEATURES = 1_000_000
CLASSES = 1_000
DEGREE = 30
VALUES = 500_000_000
"""The limit on samples times features. Full CIFAR-10 has 184 million."""
SHEET_CELLS = 30_000_000
JSON_BYTES = 300_000_000
JSON_VALUES = 60_000_000
LINE_BYTES = 50_000_000
IMAGE_PIXELS = 100_000_000
UNPACKED_BYTES = 1_500_000_000
MODEL_BYTES = 3_000_000_000
"""The memory that one model may take, beside its data.

The terms of the largest data take two thirds of it.
"""
FIT_SECONDS = 3600
"""The longest estimated time of a fit by scikit-learn."""


def check_size(what: str, samples: int = 0, features: int = 0, classes: int = 0) -> None:
    """Refuse data that is too large. `what` names it, such as a file."""
    for count, most, noun in (
        (samples, SAMPLES, "samples"),
        (features, FEATURES, "features"),
        (classes, CLASSES, "classes"),
        (samples * features, VALUES, "values (samples times features)"),
    ):
        if count > most:
            raise LcguiError(f"{what} has {count:,} {noun}; lcgui takes at most {most:,}.")


def check_bytes(what: str, size: int) -> None:
    """Refuse a file, or an archive's contents, of more than `UNPACKED_BYTES`."""
    if size > UNPACKED_BYTES:
        most = f"{UNPACKED_BYTES / 1e9:g} GB"
        raise LcguiError(f"{what} holds more than {most} unpacked; lcgui takes at most {most}.")


def check_time(what: str, seconds: float, remedy: str) -> None:
    """Refuse a fit that is estimated to take more than `FIT_SECONDS`."""
    if seconds > FIT_SECONDS:
        raise LcguiError(
            f"{what} would take about {math.ceil(seconds / 3600):,} hours to train; lcgui takes "
            f"at most one. {remedy}"
        )


def check_memory(what: str, need: float, remedy: str) -> None:
    """Refuse a model that would take more than `MODEL_BYTES`."""
    if need > MODEL_BYTES:
        raise LcguiError(
            f"{what} needs {math.ceil(need / 1e8) / 10:,} GB of memory; lcgui gives a model at "
            f"most {MODEL_BYTES / 1e9:g} GB. {remedy}"
        )
