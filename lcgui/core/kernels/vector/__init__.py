"""The layer that kernels are written on, and the only code that touches numba or LLVM."""
