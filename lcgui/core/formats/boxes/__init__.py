"""Photographs, and the files that say where the objects in them are."""
