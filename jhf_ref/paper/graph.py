"""What the formulas are given: all that depends on single entries, and so cannot be a formula."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Generic

import numpy as np

from jhf_ref.arithmetic.interface import M
from jhf_ref.arithmetic.numeric import N
from jhf_ref.problem import Problem
from jhf_ref.validation import Array


@dataclass(frozen=True)
class Graph(Generic[M]):
    """A graph with its labeled vertices first, its degrees, its labels and a penalty on Y_U."""

    W: M
    D: M
    D_tilde_LL: M
    D_tilde_LU: M
    D_tilde_UL: M
    D_tilde_UU: M
    # Remark 4's generalized inverses: a zero degree stays zero.
    D_tilde_LL_pinv: M
    D_tilde_LU_pinv: M
    D_tilde_UL_pinv: M
    ones: M
    Y_L: M
    G: M  # γI in the paper; the formulas hold for any symmetric penalty


def numeric_graph(kind: type[N], problem: Problem, gamma: float | Fraction = 0) -> Graph[N]:
    """`problem` and a finite γ, in matrices of the given kind."""
    L = (("L", len(problem.labeled)),)
    U = (("U", len(problem.unlabeled)),)
    order = labeled_first(problem)
    W = kind.of(problem.dense.W[np.ix_(order, order)], L + U, L + U)
    D_tilde_LL = W.LL.row_sums()
    D_tilde_LU = W.LU.row_sums()
    D_tilde_UL = W.UL.row_sums()
    return Graph(
        W=W,
        D=W.row_sums(),
        D_tilde_LL=D_tilde_LL,
        D_tilde_LU=D_tilde_LU,
        D_tilde_UL=D_tilde_UL,
        D_tilde_UU=W.UU.row_sums(),
        D_tilde_LL_pinv=D_tilde_LL.diagonal_pseudoinverse(),
        D_tilde_LU_pinv=D_tilde_LU.diagonal_pseudoinverse(),
        D_tilde_UL_pinv=D_tilde_UL.diagonal_pseudoinverse(),
        ones=kind.of(np.ones((problem.n, 1), dtype=int), L + U, (("1", 1),)),
        Y_L=kind.of(problem.Y_L, L, (("Y", problem.Y_L.shape[1]),)),
        G=Fraction(gamma) * W.UU.identity(),
    )


def labeled_first(problem: Problem) -> Array:
    """The caller's vertices in the paper's order."""
    return np.concatenate([problem.labeled, problem.unlabeled])
