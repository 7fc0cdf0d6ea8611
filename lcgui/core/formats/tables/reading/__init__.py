"""From a file to a `Table`: its cells, and what it declares of its columns."""
