"""Explaining a model's predictions, and the faults of a run."""
