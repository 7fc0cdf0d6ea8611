"""From pictures to rows, and from rows to what a model sees."""
