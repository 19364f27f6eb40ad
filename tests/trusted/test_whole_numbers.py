from fractions import Fraction

import numpy as np
import pytest

from jhf_ref.trusted import whole_numbers
from jhf_ref.trusted.whole_numbers import WholeLaplacian, has_few_slices
from tests.trusted.exact import FORMS, fractions, laplacian, matrix, weights


def assert_exact(W, x):
    Delta = WholeLaplacian(W)
    unit = Fraction(2) ** Delta.exponent
    assert (Delta.degrees[:, 0] * unit == matrix(W).sum(axis=1)).all()
    assert (Delta.diagonal[:, 0] * unit == laplacian(W).diagonal()).all()
    assert (Delta @ x * unit == laplacian(W) @ x).all()


def long_integers(random, n):
    return random.integers(-(2**62), 2**62, (n, 2)).astype(object) ** np.array([1, 3], dtype=object)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("span", [0, 3, 1000])
def test_entry_by_entry(form, span, monkeypatch):
    monkeypatch.setattr(whole_numbers, "_ROWS_AT_ONCE", 2)
    random = np.random.default_rng(0)
    W = weights(random, 7, span, directed=True)
    W[3] = [0, 0, 0, 1e-310, 0, 0, 0] if span else 0
    assert_exact(form(W), long_integers(random, 7))


@pytest.mark.parametrize("scale", [1, 2.0**-1060, 1e300])
def test_by_slices(scale, monkeypatch):
    monkeypatch.setattr(whole_numbers, "_is_worth_slicing", lambda _: True)
    random = np.random.default_rng(0)
    assert_exact(weights(random, 7, 9, directed=True) * scale, long_integers(random, 7))


def test_full_slices_times_full_limbs_do_not_round():
    """Each sum of a row is just below 2⁵³."""
    n = 63
    random = np.random.default_rng(0)
    W = 1 - random.random((n, n)) * 2.0**-20
    x = 2**48 - 1 - random.integers(0, 9, (n, 1)).astype(object)
    Delta = WholeLaplacian(W)
    assert isinstance(Delta._edges, whole_numbers._Slices)
    due = fractions(W[:8]) * (x[:8] - x.T)
    assert ((Delta @ x)[:8, 0] * Fraction(2) ** Delta.exponent == due.sum(axis=1)).all()


def test_only_the_range_of_the_edges_decides_on_slices():
    W = np.ones((63, 63))
    W[0, 0] = 1e-100
    assert has_few_slices(W)
    W[0, 1] = 2.0**-110
    assert not has_few_slices(W)
    assert isinstance(WholeLaplacian(W)._edges, whole_numbers._Entries)
    assert not has_few_slices(W * 2.0**200)
    assert isinstance(WholeLaplacian(np.eye(63))._edges, whole_numbers._Entries)
