"""The pedestrian study: what it tries, running it, and its findings."""
