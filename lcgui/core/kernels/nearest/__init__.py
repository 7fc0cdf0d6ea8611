"""Kernels of kNN: distances, searches and regions."""
