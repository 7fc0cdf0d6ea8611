"""The hot loops, compiled by numba.

Importing numba takes half a second, so import these modules inside the function that needs them.
Kernels release the GIL and are shared among cores by `threads.run_blocks`: numba's own
`parallel=True` aborts the process when two threads call in at once.
"""
