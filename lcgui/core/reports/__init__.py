"""Reports as web pages, and Python scripts that repeat a run."""
