"""A directed graph whose sinks are left as they are.

A sink has edges in, but none out. `Problem` gives it a unit loop, which no harmonic fit notices.
Spreading divides by column sums, which that loop would change.
"""

from dataclasses import fields
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.alignment import as_matrix
from jhf_ref.methods import Method
from jhf_ref.problem import Problem
from jhf_ref.validation import Weights


def as_read_by(method: Method, problem: Problem, given: Any) -> Problem:
    """`problem`, made from the `given` W, with the loops that the method is to read."""
    return with_sinks(problem, given) if method.sums_columns else problem


def with_sinks(problem: Problem, given: Any) -> Problem:
    """`problem`, less the loops that were added to the sinks of the `given` W."""
    if not problem.directed:
        return problem
    W = problem.W
    is_edge = W != 0
    is_sink = (is_edge.sum(axis=1) == 1) & is_edge.diagonal() & (is_edge.sum(axis=0) > 1)
    if is_sink.any():
        given = as_matrix(given)
        is_sink &= (given if sparse.issparse(given) else np.asarray(given)).diagonal() <= 0
        W = W - sparse.diags_array(1.0 * is_sink)
    return _WithSinks.like(problem, W)


class _WithSinks(Problem):
    """Its W may have empty rows."""

    @classmethod
    def like(cls, problem: Problem, W: Weights) -> Problem:
        values = {field.name: getattr(problem, field.name) for field in fields(problem)}
        return cls(**values | {"W": W})

    @cached_property
    def _without_unreachable(self) -> Problem:
        """A labeled vertex that loses all its edges gets no loop either."""
        kept = np.flatnonzero(~self.unreachable)
        labeled = np.searchsorted(kept, self.labeled)
        W = self.W[np.ix_(kept, kept)]
        return _WithSinks(W, labeled, self.Y_L, self.single_response, directed=True)
