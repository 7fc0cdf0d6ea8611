"""Choosing a table's label and the role of every other column. The result is a `Plan`."""
