"""What users pass is taken exactly, or refused with the entry at fault."""

import math
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from numpy.testing import assert_array_equal
from scipy import sparse

from jhf_ref.errors import InvalidInputError, TooLargeError
from jhf_ref.validation import (
    as_fraction,
    check_singular_option,
    checked_gamma,
    checked_labels,
    checked_similarities,
    checked_weights,
    vertex_count,
)

LONG = 2**60 + 1
with mpmath.workprec(100):
    LONG_MPF = mpmath.mpf(LONG) / 2**70
    NEGATIVE_MPF = -LONG_MPF

as_dense_or_sparse = pytest.mark.parametrize("form", [np.array, sparse.coo_array])
on_both_paths = pytest.mark.parametrize("rational", [False, True])


def dense(W):
    return W.toarray() if sparse.issparse(W) else W


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (LONG, Fraction(LONG)),
        (np.int64(LONG), Fraction(LONG)),
        (np.uint64(2**64 - 1), Fraction(2**64 - 1)),
        (10**400, Fraction(10**400)),
        (LONG_MPF, Fraction(LONG, 2**70)),
        (sympy.Float(LONG, 40) / 2**70, Fraction(LONG, 2**70)),
        (sympy.Rational(1, 3), Fraction(1, 3)),
        (Decimal("0.1"), Fraction(1, 10)),
        (Decimal("1e-400"), Fraction(1, 10**400)),
        (Decimal("1." + "0" * 40 + "1"), 1 + Fraction(1, 10**41)),
        (0.1, Fraction(3602879701896397, 2**55)),
        (np.float32(0.1), Fraction(13421773, 2**27)),
        (1 + np.finfo(np.longdouble).eps, 1 + Fraction(1, 2 ** np.finfo(np.longdouble).nmant)),
        (np.True_, Fraction(1)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_rational_path_rounds_nothing_even_beside_floats(given, meant):
    taken = [
        checked_weights([[0.5, given], [given, 0.5]], rational=True)[0, 1],
        checked_labels([given, math.nan, 0.5], 3, rational=True)[1][0],
        checked_labels([given, None, 0.5], 3, rational=True)[1][0],
        checked_similarities([given, 0.5], 2, rational=True)[0],
        checked_gamma(given, rational=True),
    ]
    assert [(type(each), each) for each in taken] == [(Fraction, meant)] * len(taken)


def test_long_integers_survive_masks_and_sparse_matrices():
    y = np.ma.array([LONG, 0], mask=[False, True])
    assert checked_labels(y, 2, rational=True)[1].tolist() == [LONG]
    assert checked_weights(sparse.csr_array([[LONG]]), rational=True).tolist() == [[LONG]]


def test_a_negative_mpf_keeps_its_sign():
    assert as_fraction(NEGATIVE_MPF) == Fraction(-LONG, 2**70)


@pytest.mark.parametrize(
    "value", [Decimal("1e999999999"), Decimal("1e-100001"), mpmath.mpf("1e-100002")]
)
def test_an_exponent_too_long_to_write_out_is_refused(value):
    with pytest.raises(TooLargeError, match="exponent"):
        checked_labels([value], 1, rational=True)


@pytest.mark.parametrize(
    "value", [10**400, Fraction(1, 10**400), Decimal("1e-400"), mpmath.mpf("1e400")], ids=type
)
def test_float64_refuses_a_weight_that_it_would_lose(value):
    with pytest.raises(InvalidInputError, match=r"W\[0, 1\] is beyond the range of float64"):
        checked_weights([[0, value], [value, 1]])


@on_both_paths
@pytest.mark.parametrize(
    ("W", "message"),
    [
        ([[1, -0.5], [-0.5, 1]], r"W\[0, 1\] = (-0.5|-1/2) is negative"),
        ([[1, 0], [0, math.nan]], r"W\[1, 1\] = nan is not finite"),
        ([[1, 0], [math.inf, 1]], r"W\[1, 0\] = inf is not finite"),
        ([[-math.inf, 0], [0, 1]], r"W\[0, 0\] = -inf is not finite"),
        ([[1, 2], [3, 1]], r"not symmetric: W\[0, 1\] = 2(.0)? but W\[1, 0\] = 3"),
        ([[1, 1e-30], [0, 1]], "not symmetric"),
        ([[1, 0, 0], [0, 1, 0]], r"square matrix, not one of shape \(2, 3\)"),
        ([[1j]], "real number"),
    ],
)
@as_dense_or_sparse
def test_a_faulty_weight_is_named(W, message, form, rational):
    with pytest.raises(InvalidInputError, match=message):
        checked_weights(form(W), rational=rational)


@pytest.mark.parametrize(
    ("W", "message"),
    [
        ([[1, 0], [0]], "rows of W differ in length"),
        ([[1, "0"], ["0", 1]], r"W\[0, 1\] is '0', not a real number"),
        ([[1, None], [None, 1]], r"W\[0, 1\] = nan is not finite"),
        ([[Decimal("sNaN")]], "not finite"),
        (np.empty((0, 0)), "square"),
        ([1, 2], "square"),
    ],
)
def test_what_is_no_matrix_is_refused(W, message):
    with pytest.raises(InvalidInputError, match=message):
        checked_weights(W)


@pytest.mark.parametrize("W", [None, 3, np.float64(3)])
def test_what_has_no_rows_is_refused_before_it_is_read(W):
    with pytest.raises(InvalidInputError, match="square matrix"):
        vertex_count(W)


@as_dense_or_sparse
@pytest.mark.parametrize(("dtype", "gap"), [(np.float64, 2.0**-30), (np.float32, 2.0**-22)])
def test_round_off_in_the_given_precision_is_averaged_away(form, dtype, gap):
    W = np.array([[1, 0.5], [0.5 + gap, 1]], dtype=dtype)
    mean = 0.5 + gap / 2
    assert dense(checked_weights(form(W))).tolist() == [[1, mean], [mean, 1]]
    W[1, 0] = 0.5 + 256 * gap
    with pytest.raises(InvalidInputError, match="not symmetric"):
        checked_weights(form(W))


@as_dense_or_sparse
@pytest.mark.parametrize(("dtype", "weak"), [(np.float64, 2.0**-50), (np.float32, 7e-6)])
@pytest.mark.parametrize("back", [0, 0.999])
def test_a_strong_edge_excuses_no_asymmetry_in_a_weak_one(form, dtype, weak, back):
    W = np.array([[1, 1, weak], [1, 1, 0], [back * weak, 0, 1]], dtype=dtype)
    with pytest.raises(InvalidInputError, match="not symmetric"):
        checked_weights(form(W))


def test_a_float32_kernel_is_symmetric_to_round_off_down_to_its_subnormals():
    t = np.float32(np.random.default_rng(0).uniform(0, 100, (60, 60)))
    t = np.triu(t) + np.nextafter(np.triu(t, 1), np.triu(2 * t, 1)).T
    W = checked_weights(np.exp(-t))
    assert np.array_equal(W, W.T)


def test_asymmetry_is_found_far_from_the_diagonal():
    W = np.ones((600, 600))
    W[590, 270] += 2.0**-40
    averaged = checked_weights(W)
    assert averaged[270, 590] == averaged[590, 270] == 1 + 2.0**-41
    assert np.count_nonzero(averaged != 1) == 2
    assert W[270, 590] == 1
    W[590, 270] = 2
    with pytest.raises(InvalidInputError, match=r"W\[270, 590\] = 1.0 but W\[590, 270\] = 2.0"):
        checked_weights(W)


@as_dense_or_sparse
@on_both_paths
def test_only_a_vertex_of_degree_zero_gets_a_loop(form, rational):
    given = form([[0.0, 2, 0], [2, 0, 0], [0, 0, 0]])
    assert_array_equal(
        dense(checked_weights(given, rational=rational)), [[0, 2, 0], [2, 0, 0], [0, 0, 1]]
    )
    assert dense(given)[2, 2] == 0


def test_a_matrix_in_order_is_not_copied():
    W = np.eye(3)
    assert checked_weights(W) is W


def test_repeated_sparse_entries_add_up_and_stored_zeros_are_no_edges():
    given = sparse.csr_matrix(([1.0, 2.0, 0.0, 0.0], [0, 0, 1, 0], [0, 3, 4]), (2, 2))
    W = checked_weights(given)
    assert (W.nnz, W.toarray().tolist(), given.nnz) == (2, [[3, 0], [0, 1]], 4)


@pytest.mark.parametrize(
    "y",
    [
        [-1, None, 0],
        (-1, math.nan, 0),
        np.ma.array([-1, 7, 0], mask=[0, 1, 0]),
        [Decimal(-1), Decimal("NaN"), False],
        np.array([-1, np.nan, 0], dtype=np.float32),
    ],
)
@on_both_paths
def test_every_way_to_leave_a_vertex_unlabeled(y, rational):
    labeled, Y_L = checked_labels(y, 3, rational=rational)
    assert (labeled.tolist(), Y_L.tolist()) == ([0, 2], [-1, 0])


@on_both_paths
@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1], r"shape \(2,\) or \(2, k\), not \(1,\)"),
        ([[], []], "shape"),
        ([[[1]], [[1]]], "shape"),
        (1, "shape"),
        ([None, math.nan], "no label"),
        ([[1, 2], [3, None]], r"y\[1\] is partly missing"),
        ([None, math.inf], r"y\[1\] = inf is not finite"),
        (["oak", None], r"y\[0\] is 'oak', not a real number"),
    ],
)
def test_faulty_labels_are_named(y, message, rational):
    with pytest.raises(InvalidInputError, match=message):
        checked_labels(y, 2, rational=rational)


@on_both_paths
@pytest.mark.parametrize("gamma", [math.inf, mpmath.inf, sympy.oo, Decimal("Infinity")], ids=type)
def test_gamma_may_be_any_infinity(gamma, rational):
    assert checked_gamma(gamma, rational=rational) is math.inf


@pytest.mark.parametrize("gamma", [-1e-300, math.nan, None, [1], "1", -math.inf])
def test_a_faulty_gamma_is_refused(gamma):
    with pytest.raises(InvalidInputError, match="gamma"):
        checked_gamma(gamma)


def test_a_misspelled_option_is_refused():
    with pytest.raises(InvalidInputError, match="not 'limits'"):
        check_singular_option("limits")


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([1, 2, 3], "shape"),
        ([1, -2], r"\[0, 1\] = -2.0 is negative"),
        ([math.nan, 1], "not finite"),
    ],
)
def test_faulty_similarities_are_named(form, row, message):
    with pytest.raises(InvalidInputError, match=message):
        checked_similarities(form([row]), 2)
