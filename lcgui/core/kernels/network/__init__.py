"""Kernels of the neural network."""
