"""The sizes and accuracies at which the float64 path changes method, warns or refuses."""

from typing import Any

from scipy import sparse

from jhf_ref.problem import Problem
from jhf_ref.validation import refuse_past, vertex_count

EPSILON = 2.0**-52
SMALLEST_NORMAL = 2.0**-1022

WARN_PAST = 1e-8  # of the labels' scale

MAX_DENSE_VERTICES = 30_000
MAX_SPARSE_VERTICES = 50_000_000
MAX_SPARSE_ENTRIES = 1_000_000_000
MAX_QUANTITIES_VERTICES = 6_000
# Up to the first size a sparse graph is factored as a dense one, which settles definiteness.
# Up to the second, that is what happens when an iteration falls short.
SMALL_SPARSE_VERTICES = 2_000
RESCUED_SPARSE_VERTICES = 6_000
# Past that nothing else could solve the graph, so one iteration may read this many entries of W.
PATIENCE = 10**9


def good_enough(n: int) -> float:
    """The error estimate, for labels of unit size, that makes a slower method not worth trying."""
    return min(1e-9, n * 1e-12)


def refuse_if_too_large(W: Any) -> None:
    """Check the size of W before anything is copied."""
    n = vertex_count(W)
    if sparse.issparse(W):
        refuse_past(n, MAX_SPARSE_VERTICES, "vertices", "solve each component on its own")
        refuse_past(W.nnz, MAX_SPARSE_ENTRIES, "stored weights", "drop the weakest edges")
    else:
        refuse_past(n, MAX_DENSE_VERTICES, "vertices in a dense W", "pass a SciPy sparse matrix")


def checked_problem(W: Any, y: Any) -> Problem:
    """The validated input, dense if it is small."""
    refuse_if_too_large(W)
    problem = Problem.of(W, y)
    return problem.dense if problem.n <= SMALL_SPARSE_VERTICES else problem
