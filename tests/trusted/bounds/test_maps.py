from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from jhf_ref.trusted.bounds.maps import Factors, Map, TwoStepMap
from jhf_ref.trusted.enclosure import Enclosure
from tests.trusted import exact
from tests.trusted.exact import U, column, encloses, fractions, problem_of, unproved

pytestmark = exact.quietly


@pytest.mark.parametrize("span", [0, 1020])
@pytest.mark.parametrize("blur", [0, 0.1])
def test_an_average_keeps_its_digits_at_any_scale(span, blur):
    for random in exact.seeds(4):
        W = exact.weights(random, 6, span, directed=True)
        middle = random.normal(size=(6, 2))
        x = Enclosure(middle, blur * np.abs(middle), random.integers(-3 * span - 1, 1, (6, 1)))
        found = Map.averaging(W)(x)
        end = (fractions(x.middle) + fractions(x.radius)) * exact.scales(x)
        assert encloses(found, exact.smoother(W) @ end)
        assert blur or (found.radius < 1e-11 * np.abs(found.middle).max(axis=1)[:, None]).all()


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize("is_radius", [False, True])
def test_an_entry_that_underflows_may_meet_a_large_value(sign, is_radius):
    values = column(0, sign * 1e300)
    x = Enclosure(0 * values, abs(values)) if is_radius else Enclosure(values, 0 * values)
    found = Map.averaging(np.ones((1, 2)))(x, np.array([[1100]]))
    assert encloses(found, fractions(values[1:]) / 2)


def test_a_product_that_underflows():
    x = Enclosure(column(1e-300), column(0))
    assert encloses(Map.averaging(np.ones((1, 1)))(x, np.array([[99]])), fractions(x.middle))


def test_a_row_that_reads_only_zeros_is_exactly_zero():
    x = Enclosure(column(0, 0, 1, 0), column(0, 0, 0, 0), np.array([[0], [9000], [-9000], [0]]))
    problem = problem_of(exact.path(4, loop=1), {0: 0, 1: 0, 2: 0})
    found = Map.labeled_averaging(problem)(x)
    assert found.is_zero.tolist() == [True, False, False, False]
    assert encloses(found, fractions(column(0, 2, 3, 6)) / 6 / 2**9000)
    assert found.middle[1:].min() > 0.1
    zero = Map.of(Factors.of(np.zeros(4)), sparse.csr_array(problem.W), Factors.of(np.ones(4)), 3)
    assert zero(x).is_zero.all()


def test_the_radius_counts_the_sum_in_each_entry_and_the_sum_of_the_product():
    x = Enclosure(np.ones((1000, 1)), np.zeros((1000, 1)), 0)
    W = np.vstack([np.ones(1000), np.eye(1, 1000)])
    found = Map.averaging(W)(x)
    assert found.radius[0] >= 2000 * U * found.middle[0]
    ones = Factors.of(np.ones(1000))
    for terms, row, due in [(1, 0, 1000), (1000, 1, 1000)]:
        found = Map.of(Factors.of(np.ones(2)), sparse.csr_array(W), ones, terms)(x)
        assert found.radius[row] >= due * U * found.middle[row]


def test_roots_of_odd_and_even_powers():
    root = Factors.of(np.array([4.0, 9, 2.0**-1074, 0])).root().reciprocal()
    assert np.ldexp(*root).tolist() == [1 / 2, 1 / 3, 2.0**537, 0]


@pytest.mark.parametrize("exponent", [-(2**62), 2**62])
def test_exponents_that_could_wrap_around_are_refused(exponent):
    average = Map.averaging(np.eye(2))
    wild = np.array([[0], [exponent]])
    with unproved():
        average(Enclosure(column(1, 1), column(0, 0), wild), 0 * wild)
    with unproved():
        average(Enclosure(column(1, 1), column(0, 0)), wild)


def test_a_sum_of_factors_at_any_scale():
    a = Factors(np.array([0.5, 0, 0.5, 0.5]), np.array([-9000, 9000, 9000, -1]))
    b = Factors(np.array([0.0, 0.5, 0.5, 0.5]), np.array([0, -9000, 8999, 9000]))
    total = a.plus(b)
    due = [
        fractions(x.mantissa) * [Fraction(2) ** int(e) for e in x.exponent] for x in (a, b, total)
    ]
    assert (abs(due[2] / (due[0] + due[1]) - 1) <= U).all()


def test_two_steps_add_their_radii_and_keep_exact_zeros():
    shift = Map.averaging(np.eye(4, k=-1) + np.diag([1.0, 0, 0, 0]))
    x = Enclosure(column(0, 1, 0, 0), column(0, 0.5, 0, 0))
    found = TwoStepMap(shift, shift, shift)(x, np.zeros((4, 1), int))
    assert found.is_zero.tolist() == [True, True, False, False]
    assert encloses(found, fractions(column(0, 0, 1.5, 1.5)))


def test_weighting_adds_the_errors():
    blurred = Map(sparse.eye_array(1, format="csr"), np.zeros(1, int), 0.1)
    found = blurred.weighted(np.array([0.5]), 0.1)(Enclosure(column(1), column(0)))
    assert encloses(found, fractions(column(0.599)))
