"""The coordinates Y_U = Bz, from proposed sets of vertices: step 1 of docs/reference.md.

A cluster that hangs on by a weight of 1e-300 gives H an eigenvalue of that size, which no scaling
of single vertices removes. With the cluster's indicator as a column of the basis, scaling does.
"""

from collections import Counter
from fractions import Fraction

import numpy as np
from scipy import sparse

from jhf_ref.arithmetic.balls import balls
from jhf_ref.trusted import require, rows
from jhf_ref.validation import Array, Weights


class Basis:
    """The matrix C whose columns are the indicators of `sets`, and B = diag(ρ)·C on U.

    Vertices with the same entry of `originals` are duplicates. A set holds all duplicates of its
    members, even labeled ones. ρ moves the share of those onto the unlabeled ones, which ΔS cannot
    see: ΔS·B = ΔS·C. There are as many sets as classes of duplicates that meet U. So once BᵀHB is
    proved invertible, B's columns span the vectors on U that are equal on duplicates.
    """

    def __init__(self, sets: list[Array], U: Array, originals: Array) -> None:
        copies = Counter(originals.tolist())
        unlabeled_copies = Counter(originals[U].tolist())
        require(len(sets) == len(unlabeled_copies))
        self.sets = sets
        self.C_T = _indicators(sets, len(originals))
        _check_sets(self.C_T, originals, U)

        self.rho = np.full(len(originals), Fraction(1))
        for first, count in unlabeled_copies.items():
            if copies[first] > count:
                self.rho[originals == first] = Fraction(copies[first], count)
        self._rho_U = self.rho[U]
        self._C_U = self.C_T.T.tocsr()[U]
        self._C_U_T = self._C_U.T.tocsr()

    def times(self, z: Array) -> Array:
        """Bz, for balls."""
        return self._times_rho(_product(self._C_U, z))

    def transpose_times(self, x: Array) -> Array:
        """Bᵀx, for balls with a row for each unlabeled vertex."""
        return _product(self._C_U_T, self._times_rho(x))

    def _times_rho(self, x: Array) -> Array:
        changed = np.flatnonzero(self._rho_U != 1)
        product = x.copy()
        product[changed] *= balls(self._rho_U[changed, None])
        return product


def _indicators(sets: list[Array], n: int) -> Weights:
    """Cᵀ. A vertex that a set lists twice gets the entry 2."""
    owners = np.repeat(np.arange(len(sets)), [len(members) for members in sets])
    return sparse.csr_array((np.ones(len(owners)), (owners, np.concatenate(sets))), (len(sets), n))


def _check_sets(C_T: Weights, originals: Array, U: Array) -> None:
    sizes = rows.lengths(C_T)
    require(sizes.min() > 0)
    # The sets cover just the unlabeled vertices and their duplicates, and separate no duplicates.
    is_covered = np.bincount(C_T.indices, minlength=len(originals)) > 0
    require(np.array_equal(is_covered, np.isin(originals, originals[U])))
    require(not (C_T[:, originals] != C_T).nnz)
    # Each set is inside or apart from every later one. An entry of 2 fails on the diagonal.
    shared = (C_T @ C_T.T).tocoo()
    require((shared.data == sizes[np.minimum(shared.row, shared.col)]).all())


def _product(pattern: Weights, values: Array) -> Array:
    """A 0-1 CSR matrix with no empty row, times an object array."""
    return np.asarray(np.add.reduceat(values[pattern.indices], pattern.indptr[:-1]))
