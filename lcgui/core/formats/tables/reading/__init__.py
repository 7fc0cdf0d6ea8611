"""Readers that turn a file into a `Table`: its cells, and what it declares of its columns."""
