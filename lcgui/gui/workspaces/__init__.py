"""The workspaces, and the canvas and panels that they share."""
