"""The kinds of model. Each is a file or a folder here, named as in `Settings.model`.

Declarations import NumPy only when they are used, so that `lcgui --help` is quick.
"""
