"""A graph of any size, in letters, and the axioms: all that a proof knows about graphs."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any, TypeAlias, cast

from jhf_ref.arithmetic.interface import beside, inv, stack
from jhf_ref.paper import Graph, Paper
from proofs_check.algebra.letters import (
    Expression,
    Factor,
    Inverse,
    Letter,
    RowSums,
    Unknown,
    letter,
    scalar,
    single,
    symmetric_letter,
    transposed,
)
from proofs_check.language import symbols as kinds
from proofs_check.language.model import VECTOR_NAMES, SymbolicModel
from proofs_check.language.numbers import Number
from proofs_check.language.statements import PD, PSD, Atom, Equal, Nonnegative, Statement, Zero

Axioms: TypeAlias = dict[str, list[Atom]]


class LetterModel(SymbolicModel[Expression]):
    """The paper's formulas on letters, and a letter for each of one claim's symbols."""

    def __init__(self, graph: Graph[Expression], symbols: kinds.Symbols | None = None) -> None:
        super().__init__(graph)
        self.symbols = symbols or {}
        self.others: dict[Graph[Expression], Paper[Expression]] = {}  # what `replace` has made

    @property
    def gamma(self) -> Number:
        number = self.G.as_number()
        if number is None:
            raise TypeError("this penalty is any symmetric matrix, so it has no γ")
        return Number(number)

    def symbol(self, name: str, symbols: kinds.Symbols) -> Any:
        """A cited lemma has its own `symbols`, and is read with those of the claim."""
        match self.symbols[name]:
            case kinds.Real():
                return Number(scalar(Unknown(name)))
            case kinds.Vector(rows):
                return reduce(stack, [letter(f"{name}_{r}", r, "Y", "vector") for r in rows])
            case kinds.Weights():
                return _weights(name, "weights")
        return self._selection(name)

    def _selection(self, name: str) -> Expression:
        _, subset = kinds.subset_of(name, self.symbols)
        columns = letter(name, subset.part, kinds.column_part(name, self.symbols), "selection")
        return self.I.part(subset.part).T @ columns

    def axioms(self) -> Axioms:
        """Those of every graph, and those that say what kind of thing each symbol is."""
        signs: list[Atom] = [Nonnegative(GRAPH.W), Nonnegative(GRAPH.ones)]
        selections: list[Atom] = []
        for name, symbol in self.symbols.items():
            if isinstance(symbol, kinds.Weights | kinds.Subset | kinds.Rest):
                signs.append(Nonnegative(self.symbol(name, self.symbols)))
            if isinstance(symbol, kinds.Subset | kinds.Rest):
                selections += self._of_selection(name)
        return AXIOMS | {"signs": signs, "selection": selections}

    def _of_selection(self, name: str) -> list[Atom]:
        subset_name, subset = kinds.subset_of(name, self.symbols)
        E = self._selection(name).part(subset.part)
        atoms: list[Atom] = [Equal(E.T @ E, E.T.identity())]
        if isinstance(self.symbols[name], kinds.Vertex):
            atoms.append(Equal(E.T @ GRAPH.ones.part(subset.part), E.T.identity()))
        if name != subset_name:
            F = self._selection(subset_name).part(subset.part)
            D = GRAPH.D.block(subset.part, subset.part)
            atoms += [Zero(F.T @ E), Zero(F.T @ D @ E), Equal(E @ E.T + F @ F.T, E.identity())]
        return atoms

    def degrees(self, A: Expression) -> Expression:
        return row_sums(A)

    def _pseudoinverse(self, diagonal: Expression) -> Expression:
        return inv(diagonal)  # as in `_graph`

    def replace(self, **changes: Any) -> Paper[Expression]:
        other = super().replace(**changes)
        self.others[other.graph] = other
        return other

    def arbitrary(self, name: str, rows: str, columns: str = "Y") -> Expression:
        self._declare(name, rows, columns)
        return _free(f"any {name}", rows, columns)

    def directions(self, *rows: str) -> tuple[Expression, ...]:
        self._declare_directions(rows)
        names = (self._declare(f"d{i}", "a direction") for i in range(len(rows)))
        return tuple(
            _free(f"any {name}", parts, "T") for name, parts in zip(names, rows, strict=True)
        )

    def for_null_vectors(self, A: Expression, says: Callable[[Expression], Statement]) -> Statement:
        """A free letter will do for the quantifier, since `sequents` only ever concludes it."""
        _, body = self._bound(VECTOR_NAMES, lambda x: says(_free(f"any {x}′", A.columns, "Y")))
        return cast(Statement, body)

    def any_penalty(self) -> "LetterModel":
        if self.G.as_number() is not None:
            raise TypeError("this penalty is γI, and cannot stand for any matrix")
        return self


def _free(name: str, rows: str, columns: str) -> Expression:
    return reduce(stack, [letter(f"{name}_{row}", row, columns) for row in rows])


def _symmetric(LL: Expression, LU: Expression, UU: Expression) -> Expression:
    return stack(beside(LL, LU), beside(LU.T, UU))


def _weights(name: str, kind: str = "") -> Expression:
    LL = symmetric_letter(f"{name}_LL", "L", kind)
    UU = symmetric_letter(f"{name}_UU", "U", kind)
    return _symmetric(LL, letter(f"{name}_LU", "L", "U", kind), UU)


def _graph() -> Graph[Expression]:
    W = _weights("W")
    D_LL = symmetric_letter("D_LL", "L", "diagonal")
    D_UU = symmetric_letter("D_UU", "U", "diagonal")
    D_tilde_LU = symmetric_letter("D̃_LU", "L", "diagonal")
    D_tilde_UL = symmetric_letter("D̃_UL", "U", "diagonal")
    # A generalized inverse is written as the inverse, so a proof that meets one must show that
    # the matrix is invertible, and then the two are the same.
    return Graph(
        W=W,
        D=_symmetric(D_LL, 0 * W.LU, D_UU),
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


GRAPH = _graph()  # G is any symmetric matrix, which is all that the paper's results need.
GRAPH_AT_GAMMA = replace(GRAPH, G=GRAPH.G.identity().times(scalar(Unknown("gamma"))))
_DEGREES = {
    getattr(GRAPH.W, at): getattr(GRAPH, f"D_tilde_{at}") for at in ("LL", "LU", "UL", "UU")
}


def row_sums(A: Expression) -> Expression:
    """diag(A1), which is linear in A."""
    whole = A.identity()
    total = replace(0 * whole, inverted=A.inverted)
    for coefficient, word in A.summands():
        sums = word if is_diagonal(word) else _DEGREES.get(word, single(RowSums(word)))
        rows = whole.part(word.rows)
        total += rows.T @ sums.times(coefficient) @ rows
    return total


def is_diagonal(A: Expression) -> bool:
    """Whether its letters show that it is."""
    return all(_is_diagonal(word.letters) for word, _ in A.terms)


def _is_diagonal(letters: tuple[Factor, ...]) -> bool:
    match letters:
        case (Letter(kind="selection") as first, *inner, last) if last == transposed(first):
            return _is_diagonal(tuple(inner))
        case (Letter(kind="diagonal") | RowSums(), *rest):
            return _is_diagonal(tuple(rest))
        case (Inverse(of, row, column), *rest):
            return row == column and is_diagonal(of) and _is_diagonal(tuple(rest))
    return not letters


def _axioms(g: Graph[Expression]) -> Axioms:
    """Stated on the graph's own letters, so that no formula under test can leak into them."""
    return {
        "degrees": [PD(g.D), PD(g.D.LL), PD(g.D.UU)],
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
