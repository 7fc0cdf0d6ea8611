"""The ways of descending an objective."""
