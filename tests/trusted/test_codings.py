import numpy as np
import pytest

from jhf_ref.trusted.codings import codings_in, largest_coding
from tests.trusted.exact import column, connected_codings, quietly

pytestmark = quietly
TIE = 2.0**-50


def described(Y_L, decays=False):
    """The total, the level and the least tie of each coding, once it is seen to give the labels."""
    Y_L = np.array(Y_L, dtype=float).reshape(len(Y_L), -1)
    codings = connected_codings(Y_L, decays)
    for coding in codings:
        if coding.indicators is not None:
            assert coding.indicators.min() >= 0
            assert np.array_equal(coding.indicators @ coding.values, Y_L[:, coding.responses])
    return [(coding.total, coding.level, coding.least_tie) for coding in codings]


@pytest.mark.parametrize(
    ("Y_L", "expected"),
    [
        ([[1, 0, 0], [0, 1, 0]], [(0.5, 0, 2 * TIE)]),
        ([[1, -3], [-3, 1]], [(2, 0, 1.5 * TIE)]),
        ([[9, 8], [8, 9]], [(0.5, 0, 18 * TIE)]),
        ([[0, -1], [-1, 0], [0, 0]], [(None, 0, 2 * TIE)]),
        ([[1e308, -1e308], [-1e308, 1e308]], [(1e308, 0, 2 * TIE)]),
        ([[2, 0], [0, 3]], [(None, 0, TIE)]),
        ([[0.25, 0.75], [0.5, 0.5], [1, 0]], [(0.5, 0, TIE)]),
        ([-2, 2], [(1, 0, TIE)]),
        ([-2, 0, 2], [(None, 0, TIE)]),
        ([-1, -1, 2, 2, 3, 3], [(None, 0, TIE)]),
        ([[-2, -4], [2, 4]], [(1, 0, TIE), (2, 0, TIE)]),
        ([1, 5], [(1, 3, 2.5 * TIE)]),
        ([-3, 1], [(None, 0, TIE), (1, -1, 1.5 * TIE)]),
        ([[1, 1], [0, 1], [1, 0]], [(0.25, 0.5, 2 * TIE)] * 2),
    ],
)
def test_labels_that_code_classes(Y_L, expected):
    assert described(Y_L) == expected


@pytest.mark.parametrize(
    "Y_L",
    [
        [-1, 2, 3],
        [0, 1, 2],
        [-2, -1, 0],
        [[0, 0], [0, 0]],
        [[1, 2], [3, 0], [5, 4]],
        [[-1, 2], [3, -2], [-4, 5]],
    ],
)
def test_measurements_code_none(Y_L):
    assert described(Y_L) == []


def test_a_fit_that_decays_has_no_known_total():
    assert described([[1, 0], [0, 1]], decays=True) == [(None, 0, 2 * TIE)]
    assert described([-4, -2], decays=True) == [(0.375, -3, 4 * TIE)]
    assert connected_codings(column(0, 1), decays=True)[0].indicators is None


def test_an_answer_picks_its_largest_and_a_gap_rules_nothing_out():
    coding = largest_coding(np.eye(3), decays=False)
    picked = coding.picked(np.array([[0, 2, 1], [2, 2, 1], [np.nan, 3, 1]], dtype=object))
    assert picked.astype(int).tolist() == [[0, 1, 0], [1, 1, 0], [1, 1, 1]]
    (level,) = connected_codings(column(1, 5), decays=False)
    assert level.picked(column(2, 3, 4)).astype(int).tolist() == [[1, 0], [1, 1], [0, 1]]


def test_a_component_has_the_signs_that_it_would_have_alone():
    by_component = [[-1, 1], [7], [-2, 3, 4], [-5, 0, 6], [-8, -9], [-10, -10, 11, 11, 12, 12]]
    component = np.repeat(np.arange(6), [len(labels) for labels in by_component])
    (coding,) = codings_in(column(*np.concatenate(by_component)), False, component)
    assert coding.components.tolist() == [0, 3, 5]
    assert coding.total is None


def test_signs_that_are_codes_together_are_read_everywhere():
    (coding,) = codings_in(column(-1, 1), False, np.arange(2))
    assert coding.components is None
