"""Reading tables in three steps.

`reading` gives a `Table`, `choosing` gives a `Plan` for its columns, and `encoding` gives a
`Dataset`.
"""
