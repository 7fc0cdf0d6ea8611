"""The Inspect workspace: why this prediction."""
