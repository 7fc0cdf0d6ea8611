"""The framework that every kind of model builds on: declarations, settings, runs and solvers."""
