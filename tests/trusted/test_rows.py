import numpy as np
from scipy import sparse

from jhf_ref.trusted import rows

W = sparse.csr_array([[9.0, 1, 0], [0, 0, 0], [0.25, 3, 2]])


def test_loops_are_not_stored_and_the_original_is_kept():
    edges = rows.without_loops(W)
    assert edges.toarray().tolist() == [[0, 1, 0], [0, 0, 0], [0.25, 3, 0]]
    assert rows.lengths(edges).tolist() == [1, 0, 2]
    assert W[0, 0] == 9


def test_each_row_is_brought_below_one():
    scaled = rows.shifted(W, -rows.top_exponents(W))
    assert np.array_equal(scaled.toarray(), W.toarray() / [[16], [1], [4]])
