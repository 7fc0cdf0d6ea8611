"""The pedestrian study: its experiments, its findings and its report."""
