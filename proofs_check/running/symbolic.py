"""The paper's formulas on a graph of a fixed size whose every weight and label is a symbol.

Each hypothesis but γ = 0 holds on an open set of weights. So an identity that a claim concludes
must hold between rational functions of the entries, and then it holds for all weights at once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq, fmpq_mpoly_ctx

from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.arithmetic.numeric import Numeric
from jhf_ref.paper import numeric_graph
from jhf_ref.problem import Problem
from jhf_ref.validation import Array
from proofs_check.claims.vocabulary import gamma_is_zero
from proofs_check.language.claim import Claim
from proofs_check.language.statements import PSD, And, Equal, Statement
from proofs_check.results import Check
from proofs_check.trials.judges import RefutedError, complaint
from proofs_check.trials.models import NumericModel

Operand: TypeAlias = "RationalFunction | Fraction | int"

# Sizes are (|L|, |U|).
_EDGE_SUM_SIZES = (1, 1), (1, 2), (2, 2), (3, 2), (3, 4)
_IDENTITY_SIZES = (1, 1), (1, 2), (2, 1), (2, 2)
# On four vertices each of these takes a second or more, so it stops at three.
_COSTLY = {"prop-12", "theorem-21", *(f"eq-{k}" for k in (26, 40, 44, 46, 48, 49, 50, 51))}


class RationalFunction:
    """top/bottom in lowest terms, by FLINT: sympy would spend minutes on the gcds."""

    def __init__(self, top: Any, bottom: Any) -> None:
        common = top.gcd(bottom) * bottom.leading_coefficient()
        self.top, self.bottom = top / common, bottom / common

    @classmethod
    def symbols(cls, names: Sequence[str]) -> list["RationalFunction"]:
        ring = fmpq_mpoly_ctx.get(tuple(names), "lex")
        return [cls(symbol, ring.constant(1)) for symbol in ring.gens()]

    def _parts(self, other: Operand) -> tuple[Any, Any]:
        if isinstance(other, RationalFunction):
            return other.top, other.bottom
        ring = self.top.context()
        return ring.constant(fmpq(other.numerator, other.denominator)), ring.constant(1)

    def __add__(self, other: Operand) -> "RationalFunction":
        top, bottom = self._parts(other)
        common = bottom.gcd(self.bottom)
        mine, theirs = self.bottom / common, bottom / common
        return RationalFunction(self.top * theirs + top * mine, mine * bottom)

    def __mul__(self, other: Operand) -> "RationalFunction":
        top, bottom = self._parts(other)
        first, second = RationalFunction(self.top, bottom), RationalFunction(top, self.bottom)
        return RationalFunction(first.top * second.top, first.bottom * second.bottom)

    __radd__, __rmul__ = __add__, __mul__

    def __rtruediv__(self, other: Fraction | int) -> "RationalFunction":
        if self.top.is_zero():
            raise ZeroDivisionError("division by the zero function")
        return RationalFunction(self.bottom, self.top) * other

    def __eq__(self, other: Any) -> bool:
        top, bottom = self._parts(other)
        return bool(self.top == top and self.bottom == bottom)


class SymbolicMatrix(Numeric):
    """Its entries are `Fraction`s, and symbols that can be added, multiplied and inverted."""

    @staticmethod
    def _converted(values: Array) -> Array:
        return values.astype(object)

    @staticmethod
    def _solution(A: Array, B: Array) -> Array:
        """Gauss-Jordan elimination."""
        rows = np.hstack([A, B])
        for k in range(len(A)):
            pivot = next((i for i in range(k, len(A)) if rows[i, k] != 0), None)
            if pivot is None:
                raise SingularError("the matrix is singular for all weights")
            rows[[k, pivot]] = rows[[pivot, k]]
            rows[k] *= Fraction(1) / rows[k, k]
            others = np.arange(len(A)) != k
            rows[others] += np.outer(-1 * rows[others, k], rows[k])
        return rows[:, len(A) :]


def check_symbolically(claim: Claim) -> list[Check]:
    """A check of Proposition 7, or of the identities in a numbered result or display; or none."""
    if claim.up_to == "exact" or not (claim.is_numbered or claim.displays):
        return []
    is_edge_sum = claim.id == "prop-7"
    has_penalty = claim.depends_on_gamma and gamma_is_zero not in claim.assuming
    tried: list[int] = []
    for size in _EDGE_SUM_SIZES if is_edge_sum else _IDENTITY_SIZES:
        if claim.id in _COSTLY and sum(size) > 3:
            break
        tried.append(sum(size))
        try:
            g = _model(*size, has_penalty)
            said = claim.conclusion(g)
            findings = [_is_edge_sum(said, g)] if is_edge_sum else list(_identities_hold(said))
            if not all(findings):
                raise RefutedError("it is false on symbolic entries")
        except Exception as error:
            detail = f"at |L| = {size[0]} and |U| = {size[1]}, {complaint(error)}"
            return [Check("symbolic", "failed", detail=detail, sizes=tried)]
        if not findings:
            return []
    return [Check("symbolic", "passed", len(tried), sizes=tried)]


def _identities_hold(statement: Statement) -> Iterator[bool]:
    """The truth of each identity that is concluded outright."""
    if isinstance(statement, Equal):
        yield bool((statement.left - statement.right).is_zero.all())
    elif isinstance(statement, And):
        for part in statement:
            yield from _identities_hold(part)


def _is_edge_sum(statement: Statement, g: NumericModel[SymbolicMatrix]) -> bool:
    """Whether it calls Σ W_ij(e_i − e_j)(e_i − e_j)ᵀ PSD, whose form is Σ W_ij(x_i − x_j)²."""
    W, e = g.W.entries, np.eye(len(g.W.entries), dtype=object)
    edges = combinations(range(len(W)), 2)
    total = sum(np.outer(e[i] - e[j], e[i] - e[j]) * W[i, j] for i, j in edges)
    return isinstance(statement, PSD) and bool((statement.matrix.entries == total).all())


@cache
def _model(labeled: int, unlabeled: int, has_penalty: bool) -> NumericModel[SymbolicMatrix]:
    n = labeled + unlabeled
    edges = list(combinations(range(n), 2))
    names = [*(f"w{i}_{j}" for i, j in edges), *(f"{x}{i}" for x in "dy" for i in range(n)), "g"]
    symbol = dict(zip(names, RationalFunction.symbols(names), strict=True))
    W = np.zeros((n, n), dtype=object)
    for i, j in edges:
        W[i, j] = W[j, i] = symbol[f"w{i}_{j}"]
    # The degrees are free in place of the loops, which is as general and keeps D⁻¹ short.
    for i in range(n):
        W[i, i] = symbol[f"d{i}"] + -1 * W[i].sum()
    Y_L = np.array([[symbol[f"y{i}"]] for i in range(labeled)])
    graph = numeric_graph(SymbolicMatrix, Problem(W, np.arange(labeled), Y_L, False))
    G = np.eye(unlabeled, dtype=object) * (symbol["g"] if has_penalty else 0)
    return NumericModel(replace(graph, G=SymbolicMatrix(G, graph.G.rows, graph.G.columns)))
