"""Untrusted: a semidefinite program in floats, and a rational solution of it.

Each equation is Σ ⟨F, X⟩ = b over some blocks, with F and X symmetric and each X PSD. The least
weighted trace gives few squares, and so a solution on the boundary of the cone, which rounding
would leave. So the range of each X is rounded first. Within those ranges the solution is interior,
and its free entries can be rounded.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import clarabel
import numpy as np
from scipy import sparse
from scipy.linalg import qr, solve_triangular

from jhf_ref.validation import Array
from proofs_check.algebra.budget import NotFoundError, spend

Square: TypeAlias = tuple[Fraction, Array]  # c and v, for the term c·vvᵀ of X

_RANK = 1e-9  # A relative pivot below this is round-off,
_NEGLIGIBLE = 1e-6  # and the solver leaves about this much where the answer is 0.
_SLACK = 1e-9  # X may be this far outside the cone, so that the solver has an interior to work in.
_TOLERANCES = 1e-2, 1e-3, 1e-5  # of a range; the solver gives half of its digits there
_DENOMINATORS = 1, 2, 4, 12, 120, 10**4, 10**6


@dataclass(frozen=True)
class Block:
    forms: Array  # of shape (equations, m, m)
    costs: Array  # of X's diagonal

    def on(self, kept: Array) -> "Block":
        return Block(self.forms[:, kept][:, :, kept], self.costs[kept])

    def columns(self) -> Array:
        """The coefficients of X's entries on and below the diagonal, by rows."""
        i, j = np.tril_indices(len(self.costs))
        return np.asarray(self.forms[:, i, j] * np.where(i == j, 1, 2))


def rational_solutions(blocks: Sequence[Block], b: Array) -> Iterator[list[list[Square]]]:
    """Each X as a sum of squares with rational entries. They are right to round-off."""
    for supports, solution in _solutions(blocks, b):
        reduced = [block.on(kept) for block, kept in zip(blocks, supports, strict=True)]
        for tolerance in _TOLERANCES:
            try:
                found = _rounded(reduced, b, solution, tolerance)
            except NotFoundError:
                continue
            yield [
                [(c, np.eye(len(block.costs), dtype=object)[:, kept] @ v) for c, v in squares]
                for block, kept, squares in zip(blocks, supports, found, strict=True)
            ]
            break


def _solutions(blocks: Sequence[Block], b: Array) -> Iterator[tuple[list[Array], list[Array]]]:
    """The cheapest may be irrational. One of greatest rank has rational ones near it.

    Each comes with the rows of each X that it is confined to.
    """
    cheapest = _solution(blocks, b, is_priced=True)
    largest = max(X.max() for X in cheapest)
    used = [np.flatnonzero(X.diagonal() > _NEGLIGIBLE * largest) for X in cheapest]
    yield used, [X[np.ix_(kept, kept)] for X, kept in zip(cheapest, used, strict=True)]
    with suppress(NotFoundError):
        reduced = [block.on(kept) for block, kept in zip(blocks, used, strict=True)]
        yield used, _solution(reduced, b, is_priced=False)
    yield [np.arange(len(X)) for X in cheapest], _solution(blocks, b, is_priced=False)


def _echelon(A: Array, b: Array) -> tuple[Array, Array, Array]:
    """Pivot columns, and an equivalent system Rx = c that is the identity on them."""
    spend(A.size * min(A.shape) / 400)
    norms = np.linalg.norm(A, axis=0)
    norms[norms < _RANK * norms.max(initial=0)] = np.inf
    if not np.isfinite(norms).any() or not norms.all():
        raise NotFoundError("there is no square to try")
    Q, R, order = qr(A / norms, mode="economic", pivoting=True)
    rank = np.count_nonzero(abs(R.diagonal()) > _RANK)
    projected = Q[:, :rank].T @ b
    if np.linalg.norm(Q[:, :rank] @ projected - b) > 100 * _RANK * np.linalg.norm(b):
        raise NotFoundError("it is no combination of these products")
    pivots = order[:rank]
    solved = solve_triangular(R[:rank, :rank], np.c_[R[:rank, np.argsort(order)], projected])
    # The true relations among words are sparse, which is what makes the solver quick.
    solved[:, :-1][abs(solved[:, :-1]) < 100 * _RANK] = 0
    solved /= norms[pivots, None]
    return pivots, solved[:, :-1] * np.where(np.isfinite(norms), norms, 0), solved[:, -1]


def _solution(blocks: Sequence[Block], b: Array, is_priced: bool) -> list[Array]:
    _, R, c = _echelon(np.hstack([block.columns() for block in blocks]), b)
    orders = [len(block.costs) for block in blocks]
    spend(sum(m**4 for m in orders) * 2 + 30 * int(np.count_nonzero(R)))
    is_diagonal = np.concatenate([np.equal(*np.tril_indices(m)) for m in orders])
    costs = np.zeros(len(is_diagonal))
    if is_priced:
        costs[is_diagonal] = np.concatenate([block.costs for block in blocks])
    in_cones = sparse.diags(-np.where(is_diagonal, 1, np.sqrt(2)))
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.max_iter = 50
    settings.max_threads = 1
    found = clarabel.DefaultSolver(
        sparse.csc_matrix((len(costs), len(costs))),
        costs,
        sparse.vstack([sparse.csc_matrix(R), in_cones], format="csc"),
        np.concatenate([c, _SLACK * is_diagonal]),
        [clarabel.ZeroConeT(len(c)), *(clarabel.PSDTriangleConeT(m) for m in orders if m)],
        settings,
    ).solve()
    x = np.array(found.x)
    if "Infeasible" in str(found.status) or not abs(R @ x - c).max() < 1e-4 * abs(c).max():
        raise NotFoundError("it is no sum of these squares")
    return _matrices(x, orders)


def _matrices(x: Array, orders: Sequence[int]) -> list[Array]:
    matrices = []
    ends = np.cumsum([m * (m + 1) // 2 for m in orders])
    for m, entries in zip(orders, np.split(x, ends[:-1]), strict=True):
        X = np.zeros((m, m), x.dtype)
        i, j = np.tril_indices(m)
        X[i, j] = X[j, i] = entries
        matrices.append(X)
    return matrices


def _rounded(
    blocks: Sequence[Block], b: Array, solution: list[Array], tolerance: float
) -> list[list[Square]]:
    largest = max(X.max(initial=0) for X in solution)
    bases = [_range(X, tolerance * largest / 100, tolerance) for X in solution]
    faces = []
    start = []
    for block, X, basis in zip(blocks, solution, bases, strict=True):
        V = basis.astype(float)
        faces.append(Block(V.T @ block.forms @ V, np.ones(V.shape[1])))
        Y = np.linalg.pinv(V) @ X @ np.linalg.pinv(V).T
        start.append(Y[np.tril_indices(len(Y))])
    A = np.hstack([face.columns() for face in faces])
    pivots, R, c = _echelon(A, b)
    system = np.asarray(np.frompyfunc(_recognized, 1, 1)(np.c_[R, c]))
    for denominator in _DENOMINATORS:
        x = np.array([Fraction(each).limit_denominator(denominator) for each in np.hstack(start)])
        x[pivots] = 0
        x[pivots] = system[:, -1] - system[:, :-1] @ x
        squares = list(map(_squares, _matrices(x, [len(face.costs) for face in faces])))
        if all(weight > 0 for each in squares for weight, _ in each):
            return [[(w, V @ v) for w, v in each] for V, each in zip(bases, squares, strict=True)]
    raise NotFoundError("rounding leaves the cone")


def _recognized(x: float) -> Fraction | int:
    """The fraction that a float stands for. Any float is near one with a long denominator."""
    if not x:
        return 0
    spend(100)
    near = simplest(x, 1e-10)
    if abs(near - x) * near.denominator**2 > 1e-2:
        raise NotFoundError("the ranges were rounded wrongly")
    return near


def _range(X: Array, least: float, tolerance: float) -> Array:
    """A rational basis of the range, in echelon form with the earliest rows as pivots."""
    values, vectors = np.linalg.eigh(X)
    V = vectors[:, values > least]
    pivots: list[int] = []
    for i in range(len(V)):
        if np.linalg.matrix_rank(V[[*pivots, i]], tol=1e-2) > len(pivots):
            pivots.append(i)
    echelon = V @ np.linalg.pinv(V[pivots])
    return np.asarray(np.frompyfunc(lambda x: simplest(x, tolerance), 1, 1)(echelon))


def _squares(X: Array) -> list[Square]:
    """X = Σ c·vvᵀ in rationals, by elimination. If X is not PSD, some c is not positive."""
    squares = []
    for k in range(len(X)):
        if X[k].any():
            pivot = X[k, k]
            v = X[k] / (pivot or 1)
            squares.append((pivot, v))
            X = X - pivot * np.outer(v, v)
    return squares


def simplest(x: float, tolerance: float) -> Fraction:
    """A fraction with a small denominator that is this near."""
    nearby = (Fraction(x).limit_denominator(10**digits) for digits in range(13))
    return next(
        (each for each in nearby if abs(each - x) <= tolerance * max(1, abs(x))), Fraction(x)
    )
