"""The canvas's logic: edits, the view onto the plane, and what is drawn in it."""
