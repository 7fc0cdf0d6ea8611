"""The Explore workspace: edit data, pick a model, watch it."""
