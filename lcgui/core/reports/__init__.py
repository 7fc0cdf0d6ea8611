"""Pages and scripts to take away."""
