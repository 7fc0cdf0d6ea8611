"""The canvas: points over class regions."""
