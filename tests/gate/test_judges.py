"""Each judge, on matrices whose answers are known by construction."""

from fractions import Fraction

import numpy as np
import pytest
from flint import ctx

from jhf_ref.arithmetic.balls import BallMatrix
from jhf_ref.arithmetic.multiprecision import MpMatrix
from jhf_ref.arithmetic.rational import RationalMatrix
from proofs_check.language.statements import (
    PD,
    PSD,
    And,
    Either,
    Equal,
    Iff,
    Implies,
    Invertible,
    PositiveOnNullSpace,
    RadiusBelowOne,
    SpectrumIn01,
)
from proofs_check.trials.float_balls import FloatBalls, balls
from proofs_check.trials.judges import (
    FIFTY_DIGITS,
    FLOAT64,
    Evaluation,
    InconclusiveError,
    ball_finding,
    decide_exactly,
)

TINY, H = Fraction(1, 10**80), Fraction(1, 2)
IDENTITY, ONES = [[1, 0], [0, 1]], [[1, 1], [1, 1]]

# Rounded arithmetic must get these right.
CLEAR = [
    (Equal, [IDENTITY, [[1, 0], [H, 1]]], False),
    (PSD, [[[2, 1], [1, 2]]], True),
    (PSD, [[[1, 2], [2, 1]]], False),
    (PSD, [[[0, 1], [1, 0]]], False),
    (PSD, [[[2, 1], [0, 2]]], False),  # not symmetric
    (PD, [[[2, 1], [1, 2]]], True),
    (PD, [[[1, 0], [0, -1]]], False),
    (PD, [[[2, 1], [0, 2]]], False),
    (Invertible, [[[0, 1], [1, 0]]], True),
    (SpectrumIn01, [[[H, 5], [0, H / 2]]], True),
    (SpectrumIn01, [[[H, H / 2], [-H / 2, H]]], False),  # complex
    (SpectrumIn01, [[[H, 0], [0, -H]]], False),
    (SpectrumIn01, [[[H, 0], [0, 2]]], False),
    (RadiusBelowOne, [[[-H, 9], [0, H]]], True),
    (RadiusBelowOne, [[[0, 2], [-1, 0]]], False),
    (RadiusBelowOne, [[[-2, 0], [0, H / 2]]], False),
    (PositiveOnNullSpace, [[[1, 0], [0, 0]], ONES], True),
    (PositiveOnNullSpace, [[[0, 0], [0, 0]], IDENTITY], True),
    (PositiveOnNullSpace, [[[0, 1], [1, 0]], ONES], False),
]
# Only exact arithmetic can decide these, and rounded arithmetic must not pretend to.
BORDERLINE = [
    (Equal, [IDENTITY, [[1, 0], [0, 1 + TINY]]], False),
    (Equal, [ONES, ONES], True),
    (PSD, [ONES], True),
    (PSD, [[[1, 1], [1, 1 - TINY]]], False),
    (PD, [ONES], False),
    (PD, [[[1, 1], [1, 1 + TINY]]], True),
    (Invertible, [ONES], False),
    (SpectrumIn01, [IDENTITY], True),
    (SpectrumIn01, [[[1, 0], [0, 0]]], True),
    (SpectrumIn01, [[[1 + TINY, 0], [0, H]]], False),
    (SpectrumIn01, [[[-TINY, 0], [0, H]]], False),
    (RadiusBelowOne, [[[0, 1], [-1, 0]]], False),
    (RadiusBelowOne, [[[TINY - 1, 0], [0, H]]], True),
    (PositiveOnNullSpace, [ONES, ONES], False),
]


def atom_of(kind, relation, matrices):
    axis = (("L", 2),)
    return relation(*(kind.of(np.array(A, dtype=object), axis, axis) for A in matrices))


@pytest.mark.parametrize(("relation", "matrices", "truth"), CLEAR + BORDERLINE)
def test_the_exact_judge_is_right(relation, matrices, truth):
    assert decide_exactly(atom_of(RationalMatrix, relation, matrices)) is truth


@pytest.mark.parametrize(("kind", "judge"), [(FloatBalls, FLOAT64), (MpMatrix, FIFTY_DIGITS)])
def test_a_rounded_judge_is_right_or_says_that_it_cannot_tell(kind, judge):
    for relation, matrices, truth in CLEAR:
        assert judge.finding(atom_of(kind, relation, matrices)) is truth, (relation, matrices)
    for relation, matrices, _ in BORDERLINE:
        assert judge.finding(atom_of(kind, relation, matrices)) is None, (relation, matrices)


def test_balls_decide_hypotheses_given_enough_bits():
    for relation, matrices, truth in CLEAR + BORDERLINE:
        is_symmetric = np.array_equal(matrices[0], np.transpose(matrices[0]))
        if relation in (Equal, PSD, PD, Invertible) and is_symmetric:
            with ctx.workprec(400):
                assert ball_finding(atom_of(BallMatrix, relation, matrices)) is truth, matrices


def test_a_ball_around_zero_is_not_proved_invertible():
    axis = (("U", 1),)
    third = BallMatrix.of(np.array([[Fraction(1, 3)]]), axis, axis)
    assert ball_finding(Invertible(3 * third - third.identity())) is None


@pytest.mark.parametrize("relation", [PD, Invertible])
@pytest.mark.parametrize("degree", [TINY, 0])
def test_float64_tells_a_tiny_degree_from_none(relation, degree):
    atom = atom_of(FloatBalls, relation, [[[1, 0], [0, degree]]])
    assert FLOAT64.finding(atom) is bool(degree)


def test_agreement_within_a_wide_error_bound_is_not_agreement():
    axis = (("L", 2),)
    vague = FloatBalls(balls(np.eye(2), 1e-3), axis, axis)
    with pytest.raises(InconclusiveError):
        FLOAT64.finding(Equal(vague, vague))


@pytest.mark.parametrize("a", [True, False])
@pytest.mark.parametrize("b", [True, False])
def test_connectives(a, b):
    holds = Evaluation(decide_exactly).holds
    assert holds(And(a, b)) == (a and b)
    assert holds(Either(a, b)) == (a or b)
    assert holds(Implies(a, lambda: b)) == (b or not a)
    assert holds(Iff(a, a, b)) == holds(Iff(a, b, a)) == (a == b)


@pytest.mark.parametrize("junk", [None, 1, [True], np.array([True])])
def test_a_truthy_object_is_not_a_statement(junk):
    with pytest.raises(TypeError):
        Evaluation(decide_exactly).holds(junk)
