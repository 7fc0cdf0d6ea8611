"""From a `Table` and its `Plan` to a data set."""
