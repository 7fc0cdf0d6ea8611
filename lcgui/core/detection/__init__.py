"""Finding a two-class picture model's positive class in photographs."""
