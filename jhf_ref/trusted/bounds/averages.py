"""Weighted averages, and the maximum principle, which says that a harmonic fit is one."""

import numpy as np
from scipy import sparse

from jhf_ref.problem import Problem
from jhf_ref.trusted import rows
from jhf_ref.trusted.balls import Ball
from jhf_ref.trusted.rounding import TINY, sum_error, up
from jhf_ref.trusted.tables import size
from jhf_ref.validation import Weights


def averages(weights: Weights, x: Ball, noise: float = 0.0) -> Ball:
    """Each row's average of x; 0 for a row with no weight.

    A first value a is corrected if its rounding may exceed the `noise`. For any a the average is
    a + Σw(x − a)/Σw, whose rounding an offset in x does not enlarge.
    """
    W = sparse.csr_array(weights)
    # With its largest weight near 1, a row cannot overflow.
    W = rows.shifted(W, -rows.top_exponents(W))
    lengths = rows.lengths(W)[:, None]
    totals = np.where(lengths, W.sum(axis=1)[:, None], 1)
    a = (W @ x.high) / totals
    largest = size(x.high)
    from_input = TINY * largest + x.widest  # The shifted weights may have underflowed.
    from_summing = sum_error(lengths) * largest
    if from_summing.max() <= noise:
        return Ball(a, 0.0, up(from_summing.max() + from_input))
    correction = np.empty_like(a)
    sizes = np.empty_like(a)
    for j, column in enumerate(x.high.T):
        terms = W.data * (column[W.indices] - rows.for_each_entry(W, a[:, j]))
        correction[:, j] = rows.with_entries(W, terms).sum(axis=1)
        sizes[:, j] = rows.with_entries(W, np.abs(terms)).sum(axis=1)
    from_rounding = sum_error(lengths) * sizes / totals
    return Ball(a) + Ball(correction / totals, 0.0, up(from_rounding + from_input))


def labeled_averages(problem: Problem, x: Ball, noise: float = 0.0) -> Ball:
    """The step `average`: over each vertex's labeled neighbors."""
    return averages(problem.W[:, problem.labeled], x[problem.labeled], noise)


def within_the_labels(problem: Problem) -> Ball:
    """The clamped fit is the labels on L, and lies between the least and the largest on U."""
    least = problem.Y_L.min(axis=0)
    largest = problem.Y_L.max(axis=0)
    middle = least / 2 + largest / 2
    radius = up(np.maximum(largest - middle, middle - least))
    on_L = problem.is_labeled[:, None]
    return Ball(np.where(on_L, problem.y, middle), 0.0, np.where(on_L, 0.0, radius))
