from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import ctx, fmpq

from jhf_ref.arithmetic.balls import BallMatrix, QuickBallMatrix
from jhf_ref.arithmetic.interface import SingularError, inv
from jhf_ref.arithmetic.multiprecision import CONTEXT, MpMatrix
from jhf_ref.arithmetic.rational import RationalMatrix, definiteness

KINDS = [RationalMatrix, MpMatrix, BallMatrix, QuickBallMatrix]
HILBERT = [[Fraction(1, i + j + 1) for j in range(3)] for i in range(3)]
INVERSE = [[9, -36, 30], [-36, 192, -180], [30, -180, 180]]


def square(kind, rows):
    axis = (("L", 1), ("U", len(rows) - 1))
    return kind.of(np.array(rows, dtype=object), axis, axis)


def test_each_arithmetic_inverts_the_hilbert_matrix():
    assert inv(square(RationalMatrix, HILBERT)).fractions().tolist() == INVERSE
    with mpmath.workdps(5):  # the global precision must not matter
        error = inv(square(MpMatrix, HILBERT)).entries - INVERSE
    assert abs(error).max() < CONTEXT.mpf("1e-45")
    for kind in (BallMatrix, QuickBallMatrix):
        with ctx.workprec(200):
            balls = inv(square(kind, HILBERT)).entries
        for ball, entry in zip(balls.flat, np.ravel(INVERSE), strict=True):
            assert ball.contains(fmpq(int(entry)))
            assert ball.rad() < 1e-50


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [[[1, 2], [2, 4]], [[1, 0], [0, 0]], [[0, 1], [0, 1]]])
def test_a_singular_matrix_has_no_inverse(kind, rows):
    with pytest.raises(SingularError):
        inv(square(kind, rows))


def test_parts_must_match_even_when_their_sizes_do():
    A = square(RationalMatrix, [[1, 2], [3, 4]])
    for mismatch in (lambda: A.LU @ A.LU, lambda: A.LL + A.UU, lambda: A.L.above(A.L)):
        with pytest.raises(TypeError):
            mismatch()


@pytest.mark.parametrize("order", [4, 14])
@pytest.mark.parametrize("least", [1, Fraction(1, 10**300), 0, Fraction(-1, 10**300), -1])
def test_definiteness_follows_sylvesters_law(order, least):
    random = np.random.default_rng(order)
    T = (np.triu(random.integers(-3, 4, (order, order)), 1) + np.eye(order, dtype=int)).astype(
        object
    )
    for place in (0, order // 2, order - 1):
        middle = np.diag([least if i == place else 1 for i in range(order)]).astype(object)
        assert definiteness(square(RationalMatrix, T.T @ middle @ T)) == np.sign(least)
