"""Encoding a `Table` as a `Dataset`, according to its `Plan`."""
