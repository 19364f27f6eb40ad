"""Factors of a sparse matrix, approximate or exact, with which to precondition an iteration."""

import math
from collections.abc import Iterator

import approx_chol
import numpy as np
from scipy import sparse
from scipy.sparse import linalg
from scipy.sparse.csgraph import minimum_spanning_tree

from jhf_ref.float64.linalg.arrays import largest
from jhf_ref.float64.linalg.krylov import Map
from jhf_ref.float64.rounding import EPSILON
from jhf_ref.threads import in_parallel
from jhf_ref.validation import Array, Weights

_FOREST_DEPTH = 8  # ancestors of a vertex, to which it passes its residual
_LEAST_PASSED = 1 / 16  # A smaller share of a residual saves less time than it takes.
_WEAK_LINK = 2.0**-46  # of the largest entry
_WIDEST_RANGE = 1e16  # of degrees, that one solve with the approximate factor can serve
_NEGLIGIBLE = 1e-3
_COLUMNS_AT_ONCE = 16  # With a hundred, SuperLU takes twice as long for each.
_KEPT_DIGITS = 1e-7  # a tenth of the lead that counts as a tie


def strongest_forest(edges: Weights, leak: Array) -> Map:
    """About M⁻¹, where M has −`edges` off its diagonal and its rows sum to `leak`.

    Uneven weights make the diagonal slow even on an expander, since vertices that are tied strongly
    move as one. M's diagonal with a maximum spanning forest has a factor LDLᵀ with no fill. Only
    the large entries of L⁻¹ are kept, so a solve is two sparse products, on any number of columns.
    """
    upper = sparse.triu(edges, 1, format="csr")
    upper.eliminate_zeros()
    forest = minimum_spanning_tree(-upper)
    diagonal = sparse.diags_array(edges.sum(axis=1) + leak)
    factor = _factor(diagonal + forest + forest.T, check_signs=True)
    identity = sparse.eye_array(len(leak), format="csr")
    to_parents = identity - factor.L
    inverse = identity
    for _ in range(_FOREST_DEPTH):
        inverse = identity + to_parents @ inverse
        inverse.data[inverse.data < _LEAST_PASSED] = 0
        inverse.eliminate_zeros()
    half = sparse.diags_array(factor.U.diagonal() ** -0.5, format="csr") @ inverse
    forward = half[factor.perm_c][:, factor.perm_c]
    backward = forward.T.tocsr()
    return lambda R: np.asarray(backward @ (forward @ R))


def approximate_cholesky(edges: Weights, leak: Array) -> Map:
    """The same, on a graph of any shape.

    Eliminating a vertex joins all its neighbors. This factorization keeps a random tree in place of
    that clique, so it stays sparse, and it is exact on a tree. The leak is passed as edges to one
    more vertex, held at 0, because on the diagonal a weak one would be rounded away.

    References
    ----------
    The package approx-chol (https://github.com/aai-institute/approx-chol), which implements Gao,
    Kyng and Spielman, "Robust and Practical Solution of Laplacian Equations by Approximate
    Elimination", arXiv:2303.00709.
    """
    ground = sparse.csr_array(leak[:, None])
    A = sparse.block_array([[edges, ground], [ground.T.tocsr(), sparse.csr_array((1, 1))]])
    unit = A.data.max() * 2.0**-400  # Products of two weights neither overflow nor soon underflow.
    A.data /= unit
    laplacian = sparse.diags_array(A.sum(axis=1), format="csr") - A
    config = approx_chol.Config(seed=0, backend=approx_chol.Backend.Approximate())
    factor = approx_chol.factorize(laplacian, config)
    diagonal = laplacian.diagonal()[:-1]
    is_graded = diagonal.max() > _WIDEST_RANGE * diagonal.min()

    def solve(R: Array) -> Array:
        X = np.zeros(R.shape, order="F")
        b, solved = np.empty((2, len(leak) + 1))
        for x, r in zip(X.T, np.divide(R.T, unit, order="C"), strict=True):
            for part in _exactly_summable(r, diagonal) if is_graded else [r]:
                b[:-1] = part
                b[-1] = -part.sum()
                factor.solve_into(b, solved)
                solved[:-1] -= solved[-1]
                x += solved[:-1]
        return X

    return solve


def _exactly_summable(r: Array, diagonal: Array) -> Iterator[Array]:
    """Parts of r, from the largest on, each on a grid so coarse that its sum is exact.

    The package spreads the rounding error of that sum over all vertices, which would swamp an
    outlier whose weights are smaller than the error.
    """
    negligible = _NEGLIGIBLE * largest(r / diagonal) * diagonal
    while (np.abs(r) > negligible).any():
        grid = np.ldexp(1.0, np.frexp(4 * np.abs(r).sum())[1])
        part = (grid + r) - grid
        yield part
        r = r - part


def keeps_digits(inverse_norm: float) -> bool:
    """Whether `sparse_lu` of an M-matrix leaves every entry of a solution its leading digits.

    Only its pivots come from subtractions. Their round-off acts as a leak of a few ε at each step
    of a walk, and a walk that ends in a normal float has under about 10³·`inverse_norm` steps.
    """
    return 1e3 * EPSILON * inverse_norm <= _KEPT_DIGITS


def sparse_lu(M: Weights, *, check_signs: bool = True) -> Map:
    """M⁻¹ by SuperLU, with pivots from the diagonal. `LinAlgError` unless they are all positive.

    Reading their signs copies the factor. An M-matrix has a pivot below 0 only if it is singular to
    round-off, so a caller that measures the norm of the inverse can do without.
    """
    factor = _factor(M, check_signs=check_signs)

    def solve(R: Array) -> Array:
        if R.ndim == 1 or R.shape[1] <= _COLUMNS_AT_ONCE:
            return np.asarray(factor.solve(R))
        blocks = np.array_split(R, math.ceil(R.shape[1] / _COLUMNS_AT_ONCE), axis=1)
        solved = in_parallel(factor.solve, blocks, 2 * blocks[0].size)
        return np.concatenate(solved, 1, np.empty(R.shape))

    return solve


def for_superlu(M: Weights) -> Weights:
    """M by columns. If it has weak links, its diagonal is raised by a few units in the last place.

    A cluster whose links are lost in its diagonal's rounding has a pivot of exactly 0. SuperLU goes
    on past one, and may then corrupt memory.
    """
    columns = sparse.csc_array(M)
    sizes = np.abs(columns.data)
    if sizes.min(where=sizes > 0, initial=math.inf) >= _WEAK_LINK * sizes.max(initial=0):
        return columns
    return sparse.csc_array(columns + sparse.diags_array(4 * EPSILON * np.abs(columns.diagonal())))


def _factor(M: Weights, *, check_signs: bool) -> linalg.SuperLU:
    columns = for_superlu(M)
    options = {"SymmetricMode": True}
    try:  # Narrow panels and no padding of supernodes take up to half the time on graphs.
        factor = linalg.splu(columns, "MMD_AT_PLUS_A", 0, relax=1, panel_size=4, options=options)
    except RuntimeError as singular:
        raise np.linalg.LinAlgError from singular
    has_zero_pivot = (factor.perm_r != factor.perm_c).any()
    if has_zero_pivot or (check_signs and not (factor.U.diagonal() > 0).all()):
        raise np.linalg.LinAlgError("a pivot is not positive")
    return factor
