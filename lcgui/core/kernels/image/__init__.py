"""Kernels that read or paint pictures."""
