from fractions import Fraction

import numpy as np
import pytest

from jhf_ref.arithmetic.balls import balls
from jhf_ref.trusted.digits.basis import Basis
from tests.trusted.exact import arb_holds, unproved

# Vertices 0 and 1 are labeled, and 1, 2 and 3 are duplicates.
U = np.array([2, 3, 4, 5])
ORIGINALS = np.array([0, 1, 1, 1, 4, 5])


def basis_of(*sets):
    return Basis([np.array(members, dtype=int) for members in sets], U, ORIGINALS)


def test_the_share_of_a_labeled_duplicate_moves_to_the_unlabeled_ones():
    basis = basis_of([4], [1, 2, 3, 4], [5])
    B = np.array([[0, Fraction(3, 2), 0]] * 2 + [[1, 1, 0], [0, 0, 1]])
    assert arb_holds(basis.times(balls(np.eye(3))), B, 0)
    assert arb_holds(basis.transpose_times(balls(np.eye(4))), B.T, 0)


@pytest.mark.parametrize(
    "sets",
    [
        pytest.param(([4], [1, 2, 3, 4, 5]), id="too few to span"),
        pytest.param(([], [4], [1, 2, 3, 4, 5]), id="an empty set"),
        pytest.param(([4], [1, 2, 3], [5, 5]), id="a vertex twice"),
        pytest.param(([4], [1, 2, 3], [0, 5]), id="a labeled vertex"),
        pytest.param(([4], [1, 2, 3], [1, 2, 3, 4]), id="a vertex in no set"),
        pytest.param(([1, 2], [4], [1, 2, 3, 4, 5]), id="duplicates apart"),
        pytest.param(([4, 5], [1, 2, 3], [4]), id="a later set inside"),
        pytest.param(([5], [4, 5], [1, 2, 3, 4]), id="an overlap"),
    ],
)
def test_sets_that_break_a_hypothesis_are_refused(sets):
    with unproved():
        basis_of(*sets)
