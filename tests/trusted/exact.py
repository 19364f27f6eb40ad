"""Small problems, and their answers in fractions, straight from the definitions.

The tests in this folder call one module of `jhf_ref.trusted` each, and no solver. They are quick,
because `python -m tests.mutation.run trusted` runs a file once for each mutant of its module.
"""

from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq, fmpq_mat
from scipy import sparse

from jhf_ref.arithmetic.rational import NOT_PSD, RationalMatrix, definiteness
from jhf_ref.problem import Problem
from jhf_ref.trusted import UnprovedError
from jhf_ref.trusted.codings import codings_in

U = Fraction(1, 2**53)  # the unit of round-off
LEAST = 5e-324
FORMS = [np.array, sparse.csr_array]
# The degrees are the squares of these, so that spreading has a rational answer.
ROOTS = np.array([1, 2, 3, 3])
SQUARES = np.array([[0.0, 1, 0, 0], [1, 1, 2, 0], [0, 2, 0, 7], [0, 0, 7, 2]])
# The callers of the kernel let an overflow pass, since it proves nothing.
quietly = pytest.mark.filterwarnings("ignore::RuntimeWarning")
fractions = np.frompyfunc(Fraction, 1, 1)


def unproved():
    return pytest.raises(UnprovedError)


def attempt(proof, *arguments):
    """Its result, or None if it gives up."""
    with suppress(UnprovedError):
        return proof(*arguments)
    return None


def column(*values):
    return np.array(values, dtype=float)[:, None]


def problem_of(W, labels, form=np.array):
    """`labels` maps each labeled vertex to its value or values."""
    W = np.array(W)
    W = W if W.dtype == object else W.astype(float)
    labeled = np.array(sorted(labels))
    Y_L = np.array([np.atleast_1d(labels[i]) for i in labeled], dtype=float)
    return Problem(form(W), labeled, Y_L, False, directed=not np.array_equal(W, W.T))


def weights(random, n, span=0, directed=False):
    """A connected graph with loops, whose weights are within 2^±span."""
    is_edge = (random.random((n, n)) < 0.4) | (np.abs(np.subtract.outer(range(n), range(n))) <= 1)
    W = np.ldexp(random.uniform(1, 2, (n, n)), random.integers(-span, span + 1, (n, n))) * is_edge
    return W if directed else np.triu(W) + np.triu(W, 1).T


def lazy(W):
    """With loops that make it diagonally dominant."""
    return W + np.diag(2 * W.sum(axis=1))


def path(n, loop=0.0):
    return loop * np.eye(n) + np.eye(n, k=1) + np.eye(n, k=-1)


def seeds(count):
    return map(np.random.default_rng, range(count))


def matrix(W):
    return fractions(W.toarray() if sparse.issparse(W) else W)


def identity(n):
    return np.eye(n, dtype=int).astype(object)


def laplacian(W):
    W = matrix(W)
    return np.diag(W.sum(axis=1)) - W


def smoother(W):
    W = matrix(W)
    return W / np.array([[total or 1] for total in W.sum(axis=1)])


def solve(A, B):
    A, B = (
        fmpq_mat([[fmpq(*Fraction(x).as_integer_ratio()) for x in row] for row in M])
        for M in (A, B)
    )
    return np.array([[Fraction(int(x.p), int(x.q)) for x in row] for row in A.solve(B).tolist()])


def labels_of(problem):
    return fractions(np.nan_to_num(problem.y))


def extension(problem, x=None, resistance=0, leak=0):
    """For A = Δ + leak·I, the f with (Af)_U = 0 and f_L + resistance·(Af)_L = x_L."""
    x = labels_of(problem) if x is None else x
    I = identity(problem.n)  # noqa: E741
    A = laplacian(problem.W) + Fraction(leak) * I
    on_L = problem.is_labeled[:, None]
    return solve(np.where(on_L, I + Fraction(resistance) * A, A), np.where(on_L, x, 0))


def spread(alpha, x):
    """Label spreading on `SQUARES`."""
    P = Fraction(alpha) * fractions(SQUARES) / np.outer(ROOTS, ROOTS)
    return solve(identity(4) - P, (1 - Fraction(alpha)) * x)


def energy(problem, gamma):
    """ΔS + γI, of which H is the block on U."""
    return laplacian(problem.W) @ smoother(problem.W) + Fraction(gamma) * identity(problem.n)


def joint(problem, gamma):
    """f and Y."""
    A = np.where(problem.is_labeled[:, None], identity(problem.n), energy(problem, gamma))
    Y = solve(A, labels_of(problem))
    return smoother(problem.W) @ Y, Y


def on_U(problem, A):
    return A[np.ix_(problem.unlabeled, problem.unlabeled)]


def is_semidefinite(A):
    axis = (("U", len(A)),)
    return definiteness(RationalMatrix.of(A, axis, axis)) != NOT_PSD


def is_floor(problem, floor):
    """Whether H ⪰ diag(b)."""
    H = on_U(problem, energy(problem, floor.gamma))
    return is_semidefinite(H - np.diag(fractions(floor.b[:, 0])))


def holds(ball, truth):
    """Whether a `Ball` with finite parts holds the truth."""
    high, low, radius = map(fractions, np.broadcast_arrays(ball.high, ball.low, ball.radius))
    return np.all(abs(high + low - truth) <= radius)


def scales(enclosure):
    exponents = np.broadcast_to(enclosure.exponent, (len(enclosure.middle), 1))
    return np.array([[Fraction(2) ** int(e)] for e in exponents.flat])


def encloses(enclosure, truth):
    """The same for an `Enclosure`."""
    errors = abs(fractions(enclosure.middle) - truth / scales(enclosure))
    return (errors <= fractions(enclosure.radius)).all()


def on_own_scales(values):
    """Floats near nonzero rows of fractions, and the column of their exponents."""
    sizes = abs(values).max(axis=1)
    exponent = np.array([[x.numerator.bit_length() - x.denominator.bit_length()] for x in sizes])
    units = np.array([[Fraction(2) ** int(e)] for e in exponent.flat])
    return (values / units).astype(float), exponent


def as_fraction(x):
    """An exact number of Arb's."""
    mantissa, exponent = x.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def arb_holds(values, truth, within=None):
    """Whether Arb's balls hold the truth, and have radii of at most `within`."""
    pairs = zip(values.flat, np.asarray(truth).flat, strict=True)
    is_held = all(abs(as_fraction(x.mid()) - due) <= as_fraction(x.rad()) for x, due in pairs)
    return is_held and (within is None or all(x.rad() <= within for x in values.flat))


def connected_codings(Y_L, decays):
    return codings_in(Y_L, decays, np.zeros(len(Y_L), dtype=int))
