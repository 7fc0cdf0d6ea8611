"""Pictures as data: pixels and HOG, synthetic pedestrians, and disturbances."""
