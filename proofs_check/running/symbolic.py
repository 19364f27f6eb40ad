"""The paper's formulas on a graph of a fixed size whose every weight and label is a symbol.

Each hypothesis but γ = 0 holds on an open set of weights. So an identity that a claim concludes
must hold between rational functions of the entries, and then it holds for all weights at once.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np

from jhf_ref.paper import numeric_graph
from jhf_ref.problem import Problem
from proofs_check.claims.vocabulary import gamma_is_zero
from proofs_check.language.claim import Claim
from proofs_check.language.statements import PSD, And, Equal, Statement
from proofs_check.results import Check
from proofs_check.trials.judges import RefutedError, complaint
from proofs_check.trials.models import NumericModel
from proofs_check.trials.rational_functions import RationalFunction, SymbolicMatrix
from proofs_check.trials.values import Point

# Sizes are (|L|, |U|).
_EDGE_SUM_SIZES = (1, 1), (1, 2), (2, 2), (3, 2), (3, 4)
_IDENTITY_SIZES = (1, 1), (1, 2), (2, 1), (2, 2)
_ETA = Fraction(5, 8)  # in (19); the entries are symbols, so no value can be drawn from them
# On four vertices each of these takes a second or more, so it stops at three.
_COSTLY = {"prop-12", "theorem-21", *(f"eq-{k}" for k in (26, 40, 44, 46, 48, 49, 50, 51))}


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
    W = g.W.entries
    e = np.eye(len(g.W.entries), dtype=object)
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
    problem = Problem(W, np.arange(labeled), Y_L, False)
    graph = numeric_graph(SymbolicMatrix, problem)
    G = np.eye(unlabeled, dtype=object) * (symbol["g"] if has_penalty else 0)
    graph = replace(graph, G=SymbolicMatrix(G, graph.G.rows, graph.G.columns))
    return NumericModel(graph, Point(problem, Fraction(0), {"eta": _ETA}))
