"""The linear models and AdaBoost: losses, solvers, and the runs that they make."""
