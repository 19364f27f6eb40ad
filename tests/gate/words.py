"""Each word on one graph: its value, worked out by hand, and a near miss.

The trials and Coq must both accept the first and refute the second.
"""

from fractions import Fraction as F

from proofs_check.language.case import ExactCase
from proofs_check.language.statements import Equal, Not
from proofs_check.language.words import (
    column,
    component_count,
    components,
    entry,
    hadamard,
    has_unit_scale,
    is_shrunken,
    is_stochastic,
    literal,
    magnitudes,
    no_row_is_zero,
    null_projector,
    nullity,
    positive_part,
    rank,
    signs,
    within,
)

# The path 0 − 2 − 3, and the label 1 alone. Δ_UU is [[3/4, −1/4], [−1/4, 1/4]].
CASE = ExactCase.from_edges({"02": "1/2", "23": "1/4"}, [2, -1, None, None])


def has_value(matrix, right, wrong):
    return tuple(
        lambda g, rows=rows: Equal(matrix(g), literal(matrix(g), rows)) for rows in (right, wrong)
    )


def is_number(number, right, wrong):
    return tuple(lambda g, x=x: Equal(number(g), x) for x in (right, wrong))


def mixed(g):
    return literal(g.W.UU, [[-2, 0], [F(1, 2), 3]])


def labels(g, first, second):
    return literal(g.Y_L, [[first], [second]])


def is_heaviest_in_its_row(g, A):
    return g.for_each("U", lambda i: g.for_each("U", lambda j: entry(A, i, j) <= entry(A, i, i)))


def ends_its_columns(g, A, first, second):
    ends = literal(g.ones.U, [[first], [second]])
    return g.for_each("U", lambda j: Equal(entry(column(A, j), 1), entry(ends, j)))


WORDS = {
    "entry": is_number(lambda g: entry(mixed(g), 1, 0), F(1, 2), 0),
    "signs": has_value(lambda g: signs(mixed(g)), [[-1, 0], [1, 1]], [[-1, 1], [1, 1]]),
    "magnitudes": has_value(
        lambda g: magnitudes(mixed(g)), [[2, 0], [F(1, 2), 3]], [[-2, 0], [F(1, 2), 3]]
    ),
    "positive_part": has_value(
        lambda g: positive_part(mixed(g)), [[0, 0], [F(1, 2), 3]], [[2, 0], [F(1, 2), 3]]
    ),
    "hadamard": has_value(
        lambda g: hadamard(mixed(g), mixed(g)), [[4, 0], [F(1, 4), 9]], [[4, 0], [F(1, 2), 9]]
    ),
    "components": has_value(
        lambda g: components(g.W),
        [[1, 0, 1, 1], [0, 1, 0, 0], [1, 0, 1, 1], [1, 0, 1, 1]],
        [[1, 0, 1, 0], [0, 1, 0, 0], [1, 0, 1, 1], [0, 0, 1, 1]],
    ),
    "components, by an edge one way": has_value(
        lambda g: components(mixed(g)), [[1, 1], [1, 1]], [[1, 0], [1, 1]]
    ),
    "components, with no loop": has_value(
        lambda g: components(g.W.LL - g.I.LL), [[1, 0], [0, 1]], [[0, 0], [0, 0]]
    ),
    "component_count": is_number(lambda g: component_count(g.W), 2, 3),
    "rank": is_number(lambda g: rank(g.W.U), 2, 4),
    "nullity": is_number(lambda g: nullity(g.Delta.L), 3, 1),
    "null_projector": has_value(
        lambda g: null_projector(literal(g.W.UU, [[1, 2], [0, 0]])),
        [[F(4, 5), F(-2, 5)], [F(-2, 5), F(1, 5)]],
        [[0, 0], [0, 1]],
    ),
    "size_of": is_number(lambda g: g.size_of("LU") + g.size_of("U"), 6, 4),
    "sum_over": is_number(lambda g: g.sum_over("L", lambda i: entry(g.Y_L, i) ** 3), 7, 8),
    "for_each": (
        lambda g: is_heaviest_in_its_row(g, g.W.UU),
        lambda g: is_heaviest_in_its_row(g, mixed(g)),
    ),
    "column": (
        lambda g: ends_its_columns(g, mixed(g), F(1, 2), 3),
        lambda g: ends_its_columns(g, mixed(g), 0, 3),
    ),
    "Not": (lambda g: Not(Equal(g.W, g.D)), lambda g: Not(Equal(g.W, g.W.T))),
    "is_stochastic": (lambda g: is_stochastic(g.S.U), lambda g: is_stochastic(g.S.T)),
    "no_row_is_zero": (lambda g: no_row_is_zero(mixed(g)), lambda g: no_row_is_zero(g.W.UL)),
    "within": (
        lambda g: within(labels(g, -1, 0), g.Y_L),
        lambda g: within(labels(g, -2, 0), g.Y_L),
    ),
    "is_shrunken": (
        lambda g: is_shrunken(labels(g, 1, -1), g.Y_L),
        lambda g: is_shrunken(labels(g, 0, -1), g.Y_L),
    ),
    "has_unit_scale": (
        lambda g: has_unit_scale(g.W),
        lambda g: has_unit_scale(literal(g.W.UU, [[1, 2], [0, 1]])),
    ),
}
