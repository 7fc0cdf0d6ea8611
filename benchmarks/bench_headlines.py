"""The README's figures: kNN regions in 20 cases, and kNN on CIFAR-10."""

from collections.abc import Iterator

from benchmarks.bench_neighbours import cifar
from benchmarks.bench_regions import usual_cases
from benchmarks.harness import Row


def run() -> Iterator[Row]:
    yield from usual_cases()
    yield from cifar()
