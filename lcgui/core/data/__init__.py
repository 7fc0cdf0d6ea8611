"""Data sets, splits, examples and scores."""
