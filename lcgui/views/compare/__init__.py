"""The Compare workspace: kept runs, sweeps, the four ways to choose, and the pedestrian study."""
