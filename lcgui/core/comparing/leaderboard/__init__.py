"""Finds the best model: all are tuned on the same folds, beside a baseline."""
