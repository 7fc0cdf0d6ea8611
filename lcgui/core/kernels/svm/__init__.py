"""Kernels for the SVM with an RBF kernel."""
