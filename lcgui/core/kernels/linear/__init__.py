"""Kernels of the linear models: terms, losses, solvers and regions."""
