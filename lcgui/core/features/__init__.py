"""Turning pictures into rows of features, and rows into the terms that a model sees."""
