"""The sizes and accuracies at which the float64 path changes method, warns or refuses.

The gate has trials on both sides of each size at which the method changes.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from jhf_ref.alignment import is_stored_sparse
from jhf_ref.problem import Problem
from jhf_ref.threads import in_parallel
from jhf_ref.validation import Weights, asymmetry, checked_weights, refuse_past, vertex_count

_Block = TypeVar("_Block")
_Result = TypeVar("_Result")

WARN_PAST = 1e-8  # of the labels' scale

# Each of these has been run; docs/numerics.md has the times.
MAX_DENSE_VERTICES = 20_000
MAX_SPARSE_VERTICES = 10_000_000
MAX_SPARSE_ENTRIES = 90_000_000
MAX_POINTS = 3_000_000  # of a neighbor graph
MAX_LINKS = 30_000_000  # its points times their neighbors
MAX_QUANTITIES_VERTICES = 6_000

STRIP_ROWS = 256  # of a dense W, read at once
BLOCK_ROWS = 32  # of a dense W, gathered at once, so that they stay in cache
GTH_LEAF = 16  # the largest block that is eliminated row by row
TRIDIAGONAL_FROM = 10  # values of γ; the reduction costs about as many Cholesky factorizations
PRECONDITIONED_FROM = 1_500  # unlabeled vertices of a dense W; from here an iteration is quicker
VERTICES_PER_STEP = 20  # Forming and factoring a dense H takes a step of it for so many vertices.
RANKED_VERTICES = 1_000  # Up to here the rank of a singular H is found exactly.
CACHED_ENTRIES = 1 << 14  # of a sparse W, split at once for an accurate product
COLUMN_BLOCK_ENTRIES = 1 << 17  # of the responses that are solved at once, to stay in cache
MOST_BLOCK_ENTRIES = 1_000_000  # so that several blocks can be solved side by side
BLOCK_ARRAYS = 12  # that the solve of a block holds at once
HELD_PER_WEIGHT = 12  # floats that a sparse fit holds, with its factor
HELD_PER_SCORE = 4
FEW_COLUMNS = 5  # A product with no more is quicker for one at a time.
FOLD_ENTRIES = 500_000  # in the block of folds and responses that one iteration solves

SMALL_SPARSE_VERTICES = 300  # Up to here a dense factorization is quicker than any iteration.
FILLED_SHARE = 1 / 4  # So it is if a W stores this share of its entries,
FILLED_ENTRIES = 100_000  # and more than this many.
RESCUED_SPARSE_VERTICES = 6_000  # Up to here a graph that defeats the iteration is made dense.
# Past that nothing else could solve the graph, so one iteration may read this many entries of W.
PATIENCE = 10**9

# A rough solve that the diagonal finishes in this many steps makes a factor not worth building.
JACOBI_TRIAL_STEPS = 40
FOREST_TRIAL_STEPS = 14  # The same for a forest, which the approximate factor would otherwise beat.
THIN_ROWS = 5  # With no more entries a row, the factor is cheaper than that trial.
HUB_SHARE = 0.05  # of the vertices; one with more neighbors makes a factor slow to order
BLOCK_TRIAL_STEPS = 150  # Steps on all folds at once are cheaper, and a factor for each is dearer.
SWEEP_STEPS = 100  # A sweep takes about as long, and a third more for each column.
FACTOR_STEPS = 300  # The approximate factor takes a few dozen, or else an exact one is needed.
WIDEST_SEPARATOR = 10_000  # in vertices; past this a graph is not searched for a cheap factor
APPROXIMATE_STEPS = 150  # of the diagonal, take as long as the approximate factor or a solve by it
LONGEST_FACTORING = 3e10  # as `Fill.time` counts, where nothing else has solved the graph
MOST_FILL = 30_000_000  # entries that a sparse elimination may hold at once
MOST_FILL_MULTIPLE = 4  # A factor may hold a quarter of that for each solve, up to this multiple.
ITERATION_COST = 400  # of one solve, for each entry of W, if a decomposition costs n³


def step_limit(n: int, entries: int) -> int:
    """Enough steps to cross a planar graph of n vertices several times."""
    steps = 1000 + 10 * math.isqrt(n)
    return max(steps, PATIENCE // entries) if n > RESCUED_SPARSE_VERTICES else steps


def column_blocks(n: int, columns: int, *, least: int = 0) -> list[slice]:
    """The responses in blocks of about one width: a cache line, or `least`, if memory allows."""
    width = max(8, least, COLUMN_BLOCK_ENTRIES // n)
    count = min(columns, max(columns // width, math.ceil(n * columns / MOST_BLOCK_ENTRIES)))
    return [slice(j * columns // count, (j + 1) * columns // count) for j in range(count)]


def each_block(
    work: Callable[[_Block], _Result], blocks: Sequence[_Block], entries: int
) -> list[_Result]:
    """`work` on each block of responses, side by side. They have so many `entries` in all."""
    return in_parallel(work, blocks, BLOCK_ARRAYS * entries / len(blocks))


def good_enough(n: int) -> float:
    """The error estimate, for labels of unit size, that makes a slower method not worth trying."""
    return min(1e-9, n * 1e-12)


def refuse_if_too_large(W: Any, most_dense: int = MAX_DENSE_VERTICES) -> None:
    """Check the size of W before anything is copied."""
    n = vertex_count(W)
    if is_stored_sparse(W):
        instead = "take each component on its own"
        refuse_past(n, MAX_SPARSE_VERTICES, "vertices", instead)
        refuse_past(getattr(W, "nnz", 0), MAX_SPARSE_ENTRIES, "stored weights", instead)
    else:
        refuse_past(n, most_dense, "vertices in a dense W", "pass a SciPy sparse matrix")


def checked_problem(
    W: Any, y: Any, *, directed: bool = False, keeps_sinks: bool = False
) -> Problem:
    """The validated input of a fit."""
    refuse_if_too_large(W)
    problem = Problem.of(W, y, directed=directed, keeps_sinks=keeps_sinks)
    return dense_if_small(undirected_if_harmless(problem))


def undirected_if_harmless(problem: Problem) -> Problem:
    """The problem on (W + Wᵀ)/2, which has quicker solvers, if its clamped fit is as good."""
    if not (problem.directed and is_harmless(problem.W)):
        return problem
    W = checked_weights(problem.W)
    return replace(problem, W=W, directed=False, averaging=asymmetry(problem.W))


def is_harmless(W: Weights) -> bool:
    """Whether averaging W with its transpose moves no harmonic fit by more than a solver may.

    By the matrix-forest theorem, the weight of a label in a score is a ratio of two sums of
    products, each with one factor from every unlabeled row of W. Averaging changes row i by
    factors within 1 ± δᵢ/2, so to first order it changes each such weight by a share of at most
    Σδᵢ, which is `asymmetry`. That holds however small the weight is.
    """
    return asymmetry(W) <= good_enough(W.shape[0])


def dense_if_small(problem: Problem) -> Problem:
    """With a dense W if it is small, or as full as the edge list of a kernel is."""
    is_filled = problem.W.size > max(FILLED_SHARE * problem.n**2, FILLED_ENTRIES)
    return problem.dense if problem.n <= SMALL_SPARSE_VERTICES or is_filled else problem
