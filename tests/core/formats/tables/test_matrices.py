"""Parts that keep a file's matrix answer as a plain part with the same numbers does."""

import numpy as np
import pytest
from scipy import sparse

from lcgui.core.formats.tables.matrices import LabelledPart, SparsePart
from lcgui.core.formats.tables.parts import Part


def answers(part, rows, columns):
    found = [
        *part.min_max(),
        part.count_non_numbers(),
        part.block(rows, columns),
        *map(part.column, columns),
    ]
    for first, last, wanted in [(0, part.width, None), (1, part.width - 1, rows)]:
        out = np.full((len(part.lines if wanted is None else wanted), last - first), 7.0)
        found += [part.copy(first, wanted, out), out]
    return found


@pytest.mark.parametrize("seed", range(12))
def test_they_agree_with_a_plain_part(seed):
    random = np.random.default_rng(seed)
    shape = random.integers(1, 6), random.integers(3, 50)
    numbers = random.choice([0, 0, -2, 0.5, 3, np.nan], shape)
    lines = np.arange(len(numbers))
    rows, columns = lines[::2], np.array([shape[1] - 1, 0, 1])
    expected = answers(Part(numbers, lines), rows, columns)
    for part in (
        SparsePart(sparse.csr_matrix(numbers), lines),
        LabelledPart(numbers[:, :-1].astype(np.float16), lines, labels=numbers[:, -1]),
    ):
        np.testing.assert_equal(answers(part, rows, columns), expected)
