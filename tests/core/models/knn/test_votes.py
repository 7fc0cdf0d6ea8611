from collections import Counter
from statistics import multimode

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from lcgui.core.models.knn import votes


@given(
    arrays(np.int16, array_shapes(min_dims=2, max_dims=2, max_side=33), elements=st.integers(0, 4)),
    st.sampled_from([2, 5]),
)
def test_every_k_agrees_with_counting_by_hand(labels, classes):
    labels = labels % classes
    ks = np.arange(1, labels.shape[1] + 1)
    # Among equal counts, `most_common` puts first the class that it met first.
    expected = [[Counter(row[:k]).most_common(1)[0][0] for row in labels] for k in ks]
    ties = np.zeros(len(ks), int)
    assert votes.winners(labels, ks, ties).tolist() == expected
    assert ties.tolist() == [sum(len(multimode(row[:k])) > 1 for row in labels) for k in ks]
    assert votes.winners(labels, ks[::-1]).tolist() == expected[::-1]
    assert votes.winners(labels, ks[:1]).tolist() == expected[:1]
    winners, counts = votes.count_votes(labels, 5)
    assert winners.tolist() == expected[-1]
    assert counts.tolist() == [[list(row).count(one) for one in range(5)] for row in labels]
