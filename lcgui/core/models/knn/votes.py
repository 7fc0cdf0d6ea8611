"""How neighbours vote: the most votes win, and a tie goes to the class with the nearest member.

`labels` is always (samples, k): the classes of each sample's neighbours, nearest first.
"""

import numpy as np

from lcgui.core.base.pacing import slices
from lcgui.core.base.threads import run_blocks

_BLOCK = 50_000
"""How many votes are counted at a time, so that they stay in cache."""


def count_votes(labels: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each sample's winner, and its (samples, classes) votes."""
    samples = np.arange(len(labels))
    cells = labels + samples[:, None] * classes
    counts = np.bincount(cells.ravel(), minlength=len(labels) * classes)
    return labels[samples, counts[cells].argmax(1)], counts.reshape(-1, classes)


def winners(labels: np.ndarray, ks: np.ndarray, ties: np.ndarray | None = None) -> np.ndarray:
    """Return (len(ks), samples) the winner among the first k neighbours, for all of `ks` at once.

    The number of tied votes at each k is added to `ties`.
    """
    out = np.empty((len(labels), len(ks)), labels.dtype)
    parts = slices(len(labels), _BLOCK // labels.shape[1])
    tied = np.zeros((len(parts), len(ks)), np.int64)

    def decide(block: int) -> None:
        some = labels[parts[block]]
        if len(ks) == 1 and ties is None:
            out[parts[block], 0], _ = count_votes(some[:, : ks[0]], int(some.max()) + 1)
        else:
            running = _running_pair if some.max() < 2 else _running_winners
            out[parts[block]], level = running(some, ks)
            tied[block] = np.count_nonzero(level, axis=0)

    run_blocks(decide, len(parts))
    if ties is not None:
        ties += tied.sum(0)
    return out.T


def _running_pair(labels: np.ndarray, ks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compute `_running_winners` for two classes, which need no sorting."""
    lead = 2 * labels.cumsum(1).take(ks - 1, axis=1) - ks
    return lead + labels[:, :1] > 0, lead == 0


def _running_winners(labels: np.ndarray, ks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (samples, len(ks)) the winners, and whether each vote was tied."""
    samples, most = labels.shape
    starts = np.arange(samples)[:, None] * most
    # Sorted by class, each class's members form one group that starts with its nearest.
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
    sort_keys = np.empty(len(cells), np.int64)
    sort_keys[cells] = (np.arange(len(cells)) << shift) - np.repeat(
        offsets, np.diff(first, append=len(cells))
    )
    table = sort_keys.reshape(samples, most)
    best, rank = np.maximum.accumulate(table, axis=1), (1 << shift) - 1
    # A vote that draws level with the leader's makes a tie, which lasts until the lead grows.
    votes, lead = (table + rank) >> shift, (best + rank) >> shift
    level = np.full_like(lead, -1)
    np.copyto(level[:, 1:], votes[:, 1:], where=votes[:, 1:] == lead[:, :-1])
    tied = np.maximum.accumulate(level, axis=1) == lead
    return labels.ravel()[(-best.take(ks - 1, axis=1) & rank) + starts], tied.take(ks - 1, axis=1)
