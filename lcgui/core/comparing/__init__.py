"""Choosing among models: kept runs, folds, sweeps, and whether a difference is noise."""
