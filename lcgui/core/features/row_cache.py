"""A cache on disk for the rows of a slow feature, keyed by the content of each picture.

It raises no errors. What cannot be read counts as absent, and what cannot be written is dropped.
"""

import hashlib
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, suppress

import numpy as np

from lcgui.core.base import files
from lcgui.core.base.pacing import run_workers, slices
from lcgui.core.base.tasks import Progress, Task, relay

MOST_ROWS = 100_000
"""The size of the cache: about 400 MB, or all of CIFAR. The least recently used rows go first."""
_LOOKED_UP, _LOOKED_UP_BYTES, _STORED = 500, 8_000_000, 128
"""How much is looked up or stored at a time."""
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS rows (key BLOB PRIMARY KEY, day INTEGER, crc INTEGER, row BLOB);
CREATE INDEX IF NOT EXISTS by_day ON rows (day);
"""


def _today() -> int:
    return int(time.time() // 86400)


def _transact(work: Callable[[sqlite3.Connection], object]) -> None:
    path = files.cache_folder() / "features.sqlite"
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(path, timeout=1)) as store, store:
                store.executescript(_SCHEMA)
                work(store)
        except sqlite3.OperationalError:  # busy, full or read-only
            pass
        except sqlite3.DatabaseError:
            path.unlink()


def _look_up(keys: list[bytes], length: int) -> dict[bytes, np.ndarray]:
    found = {}

    def work(store: sqlite3.Connection) -> None:
        wanted = f"key IN ({', '.join('?' * len(keys))})"
        for key, crc, row in store.execute(f"SELECT key, crc, row FROM rows WHERE {wanted}", keys):
            if isinstance(row, bytes) and len(row) == 4 * length and zlib.crc32(row) == crc:
                found[key] = np.frombuffer(row, "<f4")
        store.execute(f"UPDATE rows SET day = ?1 WHERE day < ?1 AND {wanted}", [_today(), *keys])

    _transact(work)
    return found


def _store(keys: list[bytes], rows: np.ndarray) -> None:
    def work(store: sqlite3.Connection) -> None:
        for key, row in zip(keys, rows.astype("<f4"), strict=True):
            values = key, _today(), zlib.crc32(row), row.tobytes()
            store.execute("INSERT OR REPLACE INTO rows VALUES (?, ?, ?, ?)", values)
        store.execute(
            "DELETE FROM rows WHERE rowid IN (SELECT rowid FROM rows ORDER BY day, rowid "
            "LIMIT max(0, (SELECT count(*) FROM rows) - ?))",
            [MOST_ROWS],
        )

    _transact(work)


def described(
    images: np.ndarray,
    method: str,
    length: int,
    row_of: Callable[[np.ndarray], np.ndarray],
    what: str,
) -> Task[np.ndarray]:
    """Return (samples, length) float32 rows, and compute only those that are not in the cache.

    `method` names everything but the picture that a row depends on. A cancelled task keeps most of
    what it has computed.
    """
    out, prefix = np.empty((len(images), length), np.float32), f"{method} {images.shape[1:]}"
    keys: list[bytes] = []
    absent: list[int] = []
    for part in slices(len(images), min(_LOOKED_UP, _LOOKED_UP_BYTES // (images[:1].size or 1))):
        keys += [hashlib.sha256(prefix.encode() + x.tobytes()).digest() for x in images[part]]
        found = _look_up(keys[part], length)
        for index in range(part.start, part.stop):
            if keys[index] in found:
                out[index] = found[keys[index]]
            else:
                absent.append(index)
        yield Progress(len(keys) - len(absent), len(images), what)

    def work(indices: Iterator[int]) -> Iterator[float]:
        for index in indices:
            out[index] = row_of(images[index])
            yield 1

    def in_all(now: Progress) -> Progress:
        return Progress(done + now.done, len(images), what)

    for part in slices(len(absent), _STORED):
        done = len(images) - len(absent) + part.start
        yield Progress(done, len(images), what)
        yield from relay(run_workers(work, absent[part]), in_all)
        _store([keys[index] for index in absent[part]], out[absent[part]])
    return out
