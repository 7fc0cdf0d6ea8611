"""From a `Table` to a `Plan`: the label, and the role of every other column."""
