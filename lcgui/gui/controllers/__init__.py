"""One for each subject. They run the core's tasks on workers, and announce the results."""
