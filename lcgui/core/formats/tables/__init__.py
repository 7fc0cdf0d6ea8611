"""Tables go one way: `reading` gives a `Table`, `choosing` a `Plan`, and `encoding` a data set."""
