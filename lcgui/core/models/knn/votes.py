"""How neighbours vote: the most votes win, and a tie goes to the class with the nearest member.

`labels` is always (samples, k): the classes of each sample's neighbours, nearest first.
"""

import numpy as np

from lcgui.core.base.pacing import slices
from lcgui.core.base.threads import run_blocks

_BLOCK = 50_000
"""So many votes are counted at a time, within the cache."""


def tally(labels: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's winner, and its (samples, classes) votes."""
    samples = np.arange(len(labels))
    cells = labels + samples[:, None] * classes
    counts = np.bincount(cells.ravel(), minlength=len(labels) * classes)
    return labels[samples, counts[cells].argmax(1)], counts.reshape(-1, classes)


def winners(labels: np.ndarray, ks: np.ndarray) -> np.ndarray:
    """(len(ks), samples) the winner among the first k neighbours, for all of `ks` at once."""
    out = np.empty((len(labels), len(ks)), labels.dtype)
    parts = slices(len(labels), _BLOCK // labels.shape[1])

    def decide(block: int) -> None:
        some = labels[parts[block]]
        if len(ks) == 1:
            out[parts[block], 0], _ = tally(some[:, : ks[0]], int(some.max()) + 1)
        else:
            out[parts[block]] = _running_winners(some, ks)

    run_blocks(decide, len(parts))
    return out.T


def _running_winners(labels: np.ndarray, ks: np.ndarray) -> np.ndarray:
    samples, most = labels.shape
    starts = np.arange(samples)[:, None] * most
    # Sorted by class, each class's members form one stretch that starts with its nearest.
    ranks = np.argsort(labels, axis=1, kind="stable")
    cells = (ranks + starts).ravel()
    grouped = labels.ravel()[cells]
    opens = np.ones(len(cells), bool)
    opens[1:] = grouped[1:] != grouped[:-1]
    opens[::most] = True
    first = np.flatnonzero(opens)
    # One number orders the classes: by votes so far, and then by the rank of the nearest member.
    shift = most.bit_length()
    offsets = (first << shift) + ranks.ravel()[first]
    standing = np.empty(len(cells), np.int64)
    standing[cells] = (np.arange(len(cells)) << shift) - np.repeat(
        offsets, np.diff(first, append=len(cells))
    )
    best = np.maximum.accumulate(standing.reshape(samples, most), axis=1).take(ks - 1, axis=1)
    return labels.ravel()[(-best & ((1 << shift) - 1)) + starts]
