"""What every layer needs: errors, limits, tasks, threads and files."""
