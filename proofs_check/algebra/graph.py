"""A graph of any size, in letters, and the axioms: all that a proof knows about graphs."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import NoReturn

from jhf_ref.arithmetic.interface import beside, inv, stack
from jhf_ref.paper import Graph
from proofs_check.algebra.letters import Expression, letter, symmetric_letter
from proofs_check.language.model import GraphModel
from proofs_check.language.statements import PD, PSD, Atom, Equal


class LetterModel(GraphModel[Expression]):
    """The paper's formulas on letters. G is any symmetric matrix, not just γI."""

    def arbitrary(self, name: str, rows: str, columns: str = "Y") -> Expression:
        return reduce(stack, [letter(f"any {name}_{row}", row, columns) for row in rows])

    def any_number(self, name: str, choices: Sequence[Fraction]) -> NoReturn:
        raise TypeError("letters stand for matrices, not for numbers")

    def directions(self, *rows: str) -> tuple[Expression, ...]:
        return tuple(self.arbitrary(f"d{i}", parts, "T") for i, parts in enumerate(rows))


def _symmetric(LL: Expression, LU: Expression, UU: Expression) -> Expression:
    return stack(beside(LL, LU), beside(LU.T, UU))


def _graph() -> Graph[Expression]:
    W_LL = symmetric_letter("W_LL", "L")
    W_LU = letter("W_LU", "L", "U")
    W_UU = symmetric_letter("W_UU", "U")
    D_LL = symmetric_letter("D_LL", "L")
    D_UU = symmetric_letter("D_UU", "U")
    D_tilde_LU = symmetric_letter("D̃_LU", "L")
    D_tilde_UL = symmetric_letter("D̃_UL", "U")
    # A generalized inverse is written as the inverse, so a proof that meets one must show that
    # the matrix is invertible, and then the two are the same.
    return Graph(
        W=_symmetric(W_LL, W_LU, W_UU),
        D=_symmetric(D_LL, 0 * W_LU, D_UU),
        D_tilde_LL=D_LL - D_tilde_LU,
        D_tilde_LU=D_tilde_LU,
        D_tilde_UL=D_tilde_UL,
        D_tilde_UU=D_UU - D_tilde_UL,
        D_tilde_LL_pinv=inv(D_LL - D_tilde_LU),
        D_tilde_LU_pinv=inv(D_tilde_LU),
        D_tilde_UL_pinv=inv(D_tilde_UL),
        ones=stack(letter("1_L", "L", "1"), letter("1_U", "U", "1")),
        Y_L=letter("Y_L", "L", "Y"),
        G=symmetric_letter("G", "U"),
    )


GRAPH = _graph()


def _axioms(g: Graph[Expression]) -> dict[str, list[Atom]]:
    """Stated on the graph's own letters, so that no formula under test can leak into them."""
    return {
        "degrees": [PD(g.D.LL), PD(g.D.UU)],
        "edge sum": [PSD(g.D - g.W), PSD(g.D_tilde_UU - g.W.UU)],
        "partial degrees": [PSD(g.D_tilde_UL)],
        "row sums": [
            Equal(g.D_tilde_LL @ g.ones.L, g.W.LL @ g.ones.L),
            Equal(g.D_tilde_LU @ g.ones.L, g.W.LU @ g.ones.U),
            Equal(g.D_tilde_UL @ g.ones.U, g.W.UL @ g.ones.L),
            Equal(g.D_tilde_UU @ g.ones.U, g.W.UU @ g.ones.U),
        ],
    }


AXIOMS = _axioms(GRAPH)
