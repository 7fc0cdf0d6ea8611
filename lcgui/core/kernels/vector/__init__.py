"""The layer that kernels are written on, and the only code that touches numba or LLVM."""

from lcgui.core.base import clock

with clock.stopped():
    import numba  # noqa: F401
