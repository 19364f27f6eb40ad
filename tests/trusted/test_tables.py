import numpy as np
import pytest

from jhf_ref.trusted.tables import reducible, row_sizes, size


@pytest.mark.parametrize("k", [1, 3, 40])
@pytest.mark.parametrize("order", ["C", "F"])
def test_sizes_in_any_layout(k, order):
    table = np.asarray(np.random.default_rng(0).normal(size=(6, k)), order=order)
    due = [[max(map(abs, row))] for row in table.tolist()]
    assert reducible(table).tolist() == table.tolist()
    assert row_sizes(table).tolist() == due
    assert size(table) == size(-table) == max(due)[0]


def test_a_repeated_row_or_column():
    values = np.array([[1.0, -3.0]])
    assert row_sizes(np.broadcast_to(values, (2, 2))).tolist() == [[3], [3]]
    assert row_sizes(np.broadcast_to(values.T, (2, 2))).tolist() == [[1], [3]]


def test_what_is_no_number_has_no_size():
    table = np.array([[1, np.nan], [1, 2]])
    assert np.isnan(size(table))
    assert np.isnan(row_sizes(table)).tolist() == [[True], [False]]


def test_the_size_of_nothing_is_zero():
    assert size(np.zeros((3, 0))) == 0
