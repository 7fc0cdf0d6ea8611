"""The hot loops, compiled by numba.

Importing numba takes half a second, so import these modules inside the function that needs them.
Kernels release the GIL and are shared among cores by `threads.run_blocks`: numba's own
`parallel=True` aborts the process when two threads call in at once.
"""

import os

JIT_DISABLED = "NUMBA_DISABLE_JIT is set, but lcgui needs numba's compiler. Unset it."


def jit_problem() -> str:
    """Return a message if the environment turns numba's compiler off. It does not import numba."""
    try:
        return JIT_DISABLED if int(os.environ.get("NUMBA_DISABLE_JIT", "0")) else ""
    except ValueError:  # numba also ignores a value that is not a whole number
        return ""
