"""The kinds of result that a project keeps. Each file declares one, and `kinds.py` lists them."""
