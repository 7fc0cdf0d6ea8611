"""Reusable controls, which know nothing of the state."""
