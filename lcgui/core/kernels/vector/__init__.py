"""The decorators and vector types that kernels are written with. Only this folder imports numba."""

from lcgui.core.base import clock
from lcgui.core.base.errors import LcguiError
from lcgui.core.kernels import JIT_DISABLED

with clock.stopped():
    import numba

if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
    raise LcguiError(JIT_DISABLED)
