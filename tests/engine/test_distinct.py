from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from oddsmith.engine.distinct import distinct

SPANS = st.lists(
    st.sampled_from([0, 1, 3, 11, 17, 256, 300, 70_000, 2**31 - 1]), min_size=1, max_size=5
)


@given(SPANS, st.sampled_from([1, 7, 3001]), st.booleans())
def test_equal_rows_are_counted_as_a_counter_would(spans, n, weighted):
    random = np.random.default_rng(n)
    columns = [
        random.integers(-span // 3, -span // 3 + span, n, np.int32)
        if span
        else random.random(n) < 0.5
        for span in spans
    ]
    weights = random.integers(1, 9, n)
    expected = Counter()
    for row, weight in zip(zip(*columns, strict=True), weights, strict=True):
        expected[row] += weight if weighted else 1
    found, sums = distinct(columns, weights if weighted else None)
    assert list(zip(zip(*found, strict=True), sums, strict=True)) == sorted(expected.items())
    assert [column.dtype for column in found] == [column.dtype for column in columns]
