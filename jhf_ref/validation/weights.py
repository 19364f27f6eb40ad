"""W, and the similarities of new cases: finite and nonnegative."""

from fractions import Fraction
from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.alignment import as_matrix
from jhf_ref.errors import InvalidInputError
from jhf_ref.validation.arrays import Array, entry_name, finite_array, real_array
from jhf_ref.validation.symmetry import Weights, averaged, is_symmetric

# A sum that should be 0 may come out as this share of its terms: some thousand roundings in
# float64, and eight in float32.
ZERO_ROUND_OFF = 2.0**-40
_FLOAT32_ZERO_ROUND_OFF = 2.0**-20
_WORTH_CLIPPING = 1e-6  # of the largest weight. A refusal of so small a one advises to clip it.


def checked_weights(W: Any, *, rational: bool = False, symmetric: bool = True) -> Weights:
    """W made exactly symmetric, with a unit loop on each vertex of degree zero.

    The caller's array is never written to, and is not copied when it is already in order.
    """
    W, given_type = _checked_square(W, rational)
    return _with_loops_if_isolated(averaged(W, given_type) if symmetric else W)


def checked_directed_weights(
    W: Any, *, rational: bool = False, keeps_sinks: bool = False
) -> tuple[Weights, bool]:
    """`checked_weights`, but no asymmetry is averaged or refused; and whether there is any.

    A sink has edges in, but none out. It gets a loop too, unless the caller `keeps_sinks`.
    """
    weights, _ = _checked_square(W, rational)
    weights = _with_loops_if_isolated(weights, keeps_sinks)
    return weights, not is_symmetric(weights)


def _checked_square(W: Any, rational: bool) -> tuple[Weights, np.dtype[Any]]:
    """W in the working type, and the type in which it was given."""
    W = as_matrix(W)
    if rational or not sparse.issparse(W):
        W = real_array(W.toarray() if sparse.issparse(W) else W, "W")
    if W.ndim != 2 or not 0 < W.shape[0] == W.shape[1]:
        raise InvalidInputError(f"W must be a square matrix, not one of shape {W.shape}")
    return checked_entries(W, "W", rational, is_graph=True), W.dtype


def checked_similarities(similarities: Any, n: int, *, rational: bool = False) -> Weights:
    """Remark 5's weights for one new case, shape (n,), or for m of them, (m, n)."""
    name = "similarities"
    is_sparse = sparse.issparse(similarities)
    given: Any = as_matrix(similarities) if is_sparse else real_array(similarities, name)
    if given.ndim not in (1, 2) or given.shape[-1] != n:
        raise InvalidInputError(f"{name} must have shape ({n},) or (m, {n}), not {given.shape}")
    if is_sparse and (given.ndim == 1 or rational):
        given = real_array(given.toarray(), name)
    return checked_entries(given, name, rational, is_graph=False)


def without_negative_round_off(A: Weights, *, is_graph: bool) -> Weights:
    """A dense or CSR array with 0 for each negative float that is round-off beside its row.

    In a graph it must be so at both ends, and then the reverse weight is 0 too if it is as small.
    """
    values = A.data if sparse.issparse(A) else A
    if A.dtype.kind != "f" or not values.size or not values.min() < 0:
        return A
    if A.ndim == 1:
        return without_negative_round_off(A[None], is_graph=False)[0]
    share = _FLOAT32_ZERO_ROUND_OFF if A.dtype == np.float32 else ZERO_ROUND_OFF
    peaks = A.max(axis=1).toarray().ravel() if sparse.issparse(A) else A.max(axis=1)
    i, j = (A < 0).nonzero()
    noise = share * (np.minimum(peaks[i], peaks[j]) if is_graph else peaks[i])
    is_noise = -A[i, j] <= noise
    if not is_noise.any():
        return A
    i = i[is_noise]
    j = j[is_noise]
    noise = noise[is_noise]
    A = A.copy()
    A[i, j] = 0
    if is_graph:
        reverse = A[j, i]
        is_noise = (reverse > 0) & (reverse <= noise)
        A[j[is_noise], i[is_noise]] = 0
    return A


def checked_entries(given: Weights, name: str, rational: bool, *, is_graph: bool) -> Weights:
    """The array in the working type, if all its entries are finite and nonnegative."""
    if sparse.issparse(given):
        return _checked_sparse_entries(given, name, is_graph=is_graph)
    given = without_negative_round_off(given, is_graph=is_graph)
    A = finite_array(given, name, rational=rational)
    if A.size and A.min() < 0:
        index = np.unravel_index((A < 0).argmax(), A.shape)
        raise _negative(entry_name(name, index), A[index], A)
    return A


def _checked_sparse_entries(given: Any, name: str, *, is_graph: bool) -> Weights:
    """A float64 matrix in canonical form, with no stored zero; a copy only if need be."""
    if given.dtype.kind not in "biuf":
        raise InvalidInputError(f"{name} must hold real numbers, not {given.dtype}")
    A = sparse.csr_array(given)
    # SciPy keeps the strided arrays that it is given, and its own graph routines refuse them.
    if not all(part.flags.c_contiguous for part in (A.data, A.indices, A.indptr)):
        A = A.copy()
    A = without_negative_round_off(A, is_graph=is_graph).astype(np.float64, copy=False)
    if not (A.has_canonical_format and A.data.all()):
        A = A.copy()
        A.sum_duplicates()
        A.eliminate_zeros()
    faulty = ~np.isfinite(A.data) | (A.data < 0)
    if not faulty.any():
        return A
    at = faulty.argmax()
    entry = entry_name(name, (A.tocoo().row[at], A.indices[at]))
    if not np.isfinite(A.data[at]):
        raise InvalidInputError(f"{entry} = {A.data[at]} is not finite")
    raise _negative(entry, A.data[at], A.data)


def _negative(entry: str, value: Any, values: Array) -> InvalidInputError:
    cause = f"{entry} = {value} is negative"
    if -values.min() * round(1 / _WORTH_CLIPPING) <= values.max():
        return InvalidInputError(cause, "if that is round-off, clip the weights at 0")
    return InvalidInputError(cause)


def _with_loops_if_isolated(W: Weights, keeps_sinks: bool = False) -> Weights:
    if sparse.issparse(W):
        isolated = np.flatnonzero(np.diff(W.indptr) == 0)
    else:
        isolated = np.array([i for i in np.flatnonzero(W.diagonal() == 0) if not W[i].any()], int)
    if keeps_sinks and isolated.size:
        isolated = isolated[(W[:, isolated] != 0).sum(axis=0) == 0]
    if not isolated.size:
        return W
    if sparse.issparse(W):
        loops = np.bincount(isolated, minlength=W.shape[0])
        return (W + sparse.diags_array(loops.astype(float))).tocsr()
    W = W.copy()
    W[isolated, isolated] = Fraction(1)
    return W
