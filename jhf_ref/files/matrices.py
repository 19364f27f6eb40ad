"""W from a matrix file, and the options that apply to a matrix however it was read."""

from pathlib import Path

import numpy as np
from scipy import sparse

from jhf_ref.console.wording import Say, counted
from jhf_ref.errors import InvalidInputError
from jhf_ref.files.accounting import Kind, Unused, settle
from jhf_ref.files.arrays import MAX_STORED_ENTRIES, SizeLimits, read_array
from jhf_ref.files.comments import declarations
from jhf_ref.files.options import DEFAULTS, Combination, FileOptions
from jhf_ref.validation import Weights, checked_weights, is_symmetric
from jhf_ref.validation.symmetry import AsymmetryError, TriangleError
from jhf_ref.validation.weights import checked_entries

_AS_DIRECTED = "--directed with the clamped method, which alone takes a directed graph"


def read_matrix(
    path: Path,
    max_vertices: int,
    options: FileOptions = DEFAULTS,
    say: Say = lambda line: None,
    max_dense: int = MAX_STORED_ENTRIES,
) -> Weights:
    """A square matrix, whose entries are not yet checked. `max_dense` counts entries."""
    if options.weight or options.no_weight or options.ends:
        raise InvalidInputError("--ends and --[no-]weight are for an edge list, not a matrix")
    limits = SizeLimits(max_vertices, max_dense)
    W, comments = read_array(path, limits, add_repeats=options.repeats == "sum")
    if W.ndim == 2 and options.two_mode:
        B = sparse.csr_array(W, dtype=float)
        W = sparse.block_array([[None, B], [B.T, None]], format="csr")
        limits.check_sparse(W.shape, W.nnz)
        say(f"{path}: its {counted(B.shape[0])} are the first vertices, and its columns the rest")
    if W.ndim != 2 or not 0 < W.shape[0] == W.shape[1]:
        cause = f"{path}: the matrix must be square, not of shape {W.shape}"
        if W.ndim == 2 and W.size:
            raise InvalidInputError(cause, "give --two-mode if it joins two kinds of vertex")
        raise InvalidInputError(cause)
    two_modes = declarations(comments).two_modes
    if two_modes and not is_symmetric(W):
        settle(path, [Unused(Kind.TWO_MODES, two_modes)], options, say)
    if options.symmetrize:
        # The maximum would hide a negative weight.
        W = checked_entries(W, str(path), rational=False, is_graph=True)
        W = symmetrized(W, options.symmetrize)
        say(f"{path}: each weight is the {options.symmetrize} of its two directions")
    entries = W.count_nonzero() if sparse.issparse(W) else np.count_nonzero(W)
    say(f"{path}: a matrix on {W.shape[0]:,} vertices, with {counted(entries, 'nonzero weight')}")
    return W


def symmetrized(W: Weights, how: Combination) -> Weights:
    """Each weight combined with its reverse, which may be 0. A loop stays as it is."""
    is_sparse = sparse.issparse(W)
    if how == "max":
        return W.maximum(W.T).tocsr() if is_sparse else np.maximum(W, W.T)
    if how == "mean":
        return W / 2 + W.T / 2
    loops = sparse.diags_array(W.diagonal()) if is_sparse else np.diag(W.diagonal())
    return W + (W - loops).T


def checked(W: Weights, path: Path, *, symmetric: bool = True) -> Weights:
    """`checked_weights`, with the file's name in a refusal, and options for its remedies."""
    try:
        return checked_weights(W, symmetric=symmetric)
    except InvalidInputError as refusal:
        raise under_name(refusal, path) from None


def under_name(refusal: InvalidInputError, path: Path) -> InvalidInputError:
    """The library's refusal of a W that was read from `path`, as a command words it."""
    remedies = refusal.remedies
    if isinstance(refusal, TriangleError):
        remedies = ("give --symmetrize max if it lists each edge once", _AS_DIRECTED)
    elif isinstance(refusal, AsymmetryError):
        another = "--symmetrize mean, max or sum, each of which is another graph with another fit"
        remedies = (f"give {_AS_DIRECTED}", another)
    return InvalidInputError(f"{path}: {refusal.cause} (counting from 0)", *remedies)
