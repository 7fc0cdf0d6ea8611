"""Speed and memory, each job beside its fastest peer. Run `python -m benchmarks`."""
