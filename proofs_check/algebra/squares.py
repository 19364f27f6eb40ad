"""Untrusted: show that X is PSD by finding X = Σ x·TᵀPT, where each P is known to be PSD.

The numbers x are products of those known to be nonnegative. The matrices T are combinations of
`words`, and a semidefinite program finds their coefficients, with the identity imposed on
`samples`. The words grow in stages, until the program is feasible or too large.
"""

from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from math import isclose
from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import nnls

from jhf_ref.arithmetic.interface import inv, stack
from jhf_ref.paper import schur
from proofs_check.algebra import relevance, semidefinite, spelling, words
from proofs_check.algebra.budget import MOST_WORK, NotFoundError, bounded, first, spend
from proofs_check.algebra.graph import is_diagonal
from proofs_check.algebra.letters import ONE, Expression, Unknown, scalar
from proofs_check.algebra.prover import Prover, Weight
from proofs_check.language.statements import PD, PSD

_MOST_WORDS = 24  # for one P
_MOST_UNKNOWNS = 1100  # in one program
_PROBES = 3  # vectors at which the identity is imposed on each graph


class _Stage(NamedTuple):
    """Which squares to try.

    With "whole", T has rows for all vertices. Otherwise it is put together from blocks, and with
    "inverted" each P is I or a matrix that X inverts.
    """

    kind: Literal["whole", "blocks", "inverted"]
    reach: int = 0  # how many matrices may be put in front of a first word
    most_factors: int = 1  # in a number x
    has_numbers: bool = False  # whether T may have a symbol as a factor


_FIRST = _Stage("whole"), _Stage("whole", reach=1)
_QUICK = (
    *_FIRST,
    _Stage("blocks"),
    _Stage("whole", most_factors=2),
    _Stage("blocks", most_factors=2),
    _Stage("whole", reach=2, has_numbers=True),
)
_ALL = (
    _Stage("inverted"),
    *_QUICK,
    _Stage("whole", reach=2, most_factors=2),
    _Stage("blocks", reach=1),
    _Stage("blocks", has_numbers=True),
    _Stage("whole", reach=3, most_factors=2),
    _Stage("inverted", reach=2, most_factors=2),
    _Stage("blocks", reach=2),
    _Stage("blocks", reach=1, most_factors=2),
    _Stage("blocks", most_factors=3),
    _Stage("blocks", reach=1, has_numbers=True),
)


@dataclass(frozen=True)
class Middle:
    """A matrix P, with the way to show that it is PSD if a square turns out to need it."""

    matrix: Expression
    show: Callable[[], object] = lambda: None


def show_psd(p: Prover, X: Expression, is_quick: bool = False) -> None:
    if not p.knows(PSD(X)):
        _Search(p, X, p.psd).run(is_quick)


def show_definite(p: Prover, X: Expression, is_quick: bool = False) -> None:
    """The squares lean on invertible P, so that they leave X no null vector."""
    if not p.knows(PD(X)):
        _Search(p, X, p.definite, is_strict=True).run(is_quick)


def middles(p: Prover, X: Expression) -> list[Middle]:
    """The PSD matrices in the letters of X and the graph, with their inverses and complements."""
    letters = relevance.letters(p, X)
    known = [P for P in p.unscaled() if P.as_number() is None and spelling.letters_of(P) <= letters]
    found = {P: Middle(P) for P in known}
    for P in known:
        if P.rows == "LU" and P.LU.terms and _holds_inverse(letters, P.UU):
            show = partial(p.psd, schur(P), (_extension(P), P))
            found.setdefault(schur(P), Middle(schur(P), show))
    for A in spelling.inverted_in(X):
        if A in known and p.knows(PD(A)) and not is_diagonal(A):
            found.setdefault(inv(A), Middle(inv(A), partial(p.psd, inv(A), (inv(A), A))))
    return list(found.values())


def _holds_inverse(letters: Set[object], A: Expression) -> bool:
    return A.as_number() is None and letters >= set(inv(A).letters())


def _extension(A: Expression) -> Expression:
    """The T for which TᵀAT is the Schur complement of A_UU."""
    return stack(A.LL.identity(), -inv(A.UU) @ A.UL)


@dataclass(frozen=True)
class _Family:
    """The squares x·TᵀPT with one x and one P."""

    weight: Weight
    x: Expression  # the product of the weight's factors
    middle: Middle
    basis: list[Expression]


@dataclass
class _Search:
    p: Prover
    X: Expression
    conclude: Callable[..., None]  # from X and its squares
    is_strict: bool = False
    tried: list[object] = field(default_factory=list)

    def run(self, is_quick: bool) -> None:
        p = self.p
        X = self.X
        if X.rows != X.columns or not p.samples.may_vanish(X - X.T):
            raise NotFoundError("only a symmetric matrix is a sum of squares")
        if p.samples.is_faithful and p.samples.may_vanish(X):
            return self.conclude(X, (0 * X, X.identity()))
        for x in spelling.inverted_in(X):
            if x.as_number() is not None and p.knows(PD(x)):
                p.psd(inv(x), (inv(x), x))
        return first(self._attempts(_QUICK) if is_quick else self._all_attempts())

    def _all_attempts(self) -> Iterator[Callable[[], None]]:
        yield from self._attempts(_FIRST)
        for A in spelling.inverted_in(self.X):  # If it is PSD, it and its inverse are middles.
            with suppress(NotFoundError):
                show_psd(self.p, A, is_quick=True)
        yield from self._attempts(_ALL)

    def _attempts(self, stages: Sequence[_Stage]) -> Iterator[Callable[[], None]]:
        for stage in stages:
            families = self._families(stage)
            summary = [(each.weight, each.middle.matrix, each.basis) for each in families]
            if families and summary not in self.tried:
                self.tried.append(summary)
                yield partial(self._solve, families)

    def _words(self, stage: _Stage) -> list[Expression]:
        X = self.X
        hinted = [T for T in self.p.hinted if T.columns == X.columns]
        if stage.kind == "whole":
            found = self._whole_words(stage.reach)
        else:
            found = self._block_words(stage.reach, with_scalars=stage.kind == "blocks")
            hinted = [T.part(row) for T in hinted for row in T.rows]
        if stage.has_numbers:
            letters = sorted(relevance.letters(self.p, X), key=spelling.rank)
            found += [T.times(scalar(x)) for T in found for x in letters if isinstance(x, Unknown)]
        return list(dict.fromkeys([*hinted, *found]))

    def _whole_words(self, reach: int) -> list[Expression]:
        """Smoothers and whole inverses, times the vectors and extensions that X speaks of."""
        p = self.p
        X = self.X
        if X.columns == "LU" and not reach:
            return [p.g.I]
        letters = spelling.letters_of(X)
        starts = [p.g.I, p.g.I.L.T, p.g.I.U.T]
        for g in (p.g, *p.g.others.values()):
            joint = g.DeltaS + p.g.I.U.T @ g.G @ p.g.I.U
            wholes = g.Delta, g.W, g.DeltaS, joint
            starts += [_extension(A) for A in wholes if _holds_inverse(letters, A.UU)]
        ends = [T for T in words.quotients(X) if spelling.size(T)[:2] <= (1, 1)]
        found = [A @ T for A in starts for T in [X.identity(), *ends] if A.columns == T.rows]
        found = [*found, *relevance.whole_vectors(X)]
        steps = [
            *relevance.smoothers(self.p, X),
            *(inv(A) for A in spelling.inverted_in(X) if A.rows == "LU"),
        ]
        for _ in range(reach):
            found = words.extended(found, steps)
        return found

    def _block_words(self, reach: int, with_scalars: bool) -> list[Expression]:
        X = self.X
        found = words.quotients(X, with_scalars)
        for P in self.p.assumed(PSD):  # If a Schur complement is given, so is its elimination.
            if P.columns in X.columns and not all(map(is_diagonal, spelling.inverted_in(P))):
                found += [T @ X.identity().part(P.columns) for T in words.quotients(P)]
        smoothers = list(words.blocks_of(relevance.smoothers(self.p, X)))
        if reach >= 1:
            found = words.extended(found, [*smoothers, *relevance.selections(X)])
        if reach >= 2:
            inverted = [A for A in spelling.inverted_in(X) if not is_diagonal(A)]
            inverses = list(words.blocks_of(map(inv, inverted)))
            weights = list(words.blocks_of(g.W for g in relevance.graphs(self.p, X)))
            solves = [A @ W for A in inverses for W in weights if A.columns == W.rows]
            found = words.extended(
                found, [*inverses, *solves, *weights, *words.blocks_of(inverted)]
            )
        return found

    def _middles(self, stage: _Stage, candidates: list[Expression]) -> list[Middle]:
        """Less those that are sums of others, which would only make the program larger."""
        identities = dict.fromkeys(T.identity() for T in candidates)
        kept = [*middles(self.p, self.X), *map(Middle, identities)]
        if stage.kind == "whole":
            kept = [each for each in kept if each.matrix.rows in {T.rows for T in candidates}]
        if stage.kind == "inverted":
            own = [*spelling.inverted_in(self.X), *identities]
            return [each for each in kept if each.matrix in own]
        for each in reversed(kept):
            P = each.matrix
            others = [other.matrix for other in kept if other is not each]
            is_wanted = (self.is_strict or stage.kind == "whole") and self.p.knows(PD(P))
            is_block = any(A.rows == "LU" != P.rows and P in A.nonzero_blocks() for A in others)
            if not is_wanted and (is_block or self._is_sum(P, others)):
                kept.remove(each)
        return kept

    def _is_sum(self, P: Expression, others: list[Expression]) -> bool:
        padded = [_lift(P, A) @ A @ _lift(P, A).T for A in others if A.rows in P.rows]
        if not padded:
            return False
        target = self.p.samples(P).ravel()
        _, residual = nnls(np.transpose([self.p.samples(A).ravel() for A in padded]), target)
        return bool(residual < 1e-9 * np.linalg.norm(target))

    def _families(self, stage: _Stage) -> list[_Family]:
        p = self.p
        X = self.X
        candidates = self._words(stage)
        spend(300 * sum(len(T.terms) for T in candidates))
        if not candidates:
            return []
        every_middle = self._middles(stage, candidates)
        weights = relevance.weights(p, X, stage.most_factors)
        homogeneous = [X, *(each.matrix for each in every_middle), *weights.values()]
        degree = words.Grading([*homogeneous, *p.relations(X)])
        groups: dict[tuple[str, float], list[Expression]] = {}
        for T in candidates:
            groups.setdefault((T.rows, round(degree(T), 6)), []).append(T)
        places = {T: place for place, T in enumerate(candidates)}
        basis_of = cache(lambda key: words.independent(groups[key], p.samples, _MOST_WORDS))
        families = []
        for middle in every_middle:
            P = middle.matrix
            left = degree(X) - degree(P)
            for weight, x in weights.items():
                wanted = (left - degree(x)) / 2
                keys = (key for key in groups if isclose(key[1], wanted, abs_tol=1e-5))
                basis = [T for key in keys if key[0] in P.rows for T in basis_of(key)]
                basis.sort(key=places.__getitem__)
                if basis:
                    families.append(_Family(weight, x, middle, basis))
        return _affordable(families)

    def _solve(self, families: list[_Family]) -> None:
        p = self.p
        X = self.X
        probes = 1 if X.rows == "1" else _PROBES
        samples = p.samples.more(_unknowns(families) // probes + 8)
        spend(samples.count * sum(len(each.basis) for each in families) * 3)
        target = samples(X)
        v = np.random.default_rng(0).normal(size=(*target.shape[:2], probes))
        # No graph may outweigh the others.
        v /= np.sqrt(np.linalg.norm(target, axis=(1, 2), keepdims=True) + np.median(abs(target)))
        at_probes = {T: samples(T) @ v for T in {T for each in families for T in each.basis}}
        blocks = []
        for place, each in enumerate(families):
            P = each.middle.matrix
            lifted = np.stack([samples(_lift(P, T)) @ at_probes[T] for T in each.basis], axis=-1)
            factors = lifted.transpose(0, 2, 1, 3)  # graphs, probes, rows, words
            forms = factors.mT @ samples(P.times(each.x))[:, None] @ factors
            costs = [self._cost(T, each) * (1 + place / 256) for T in each.basis]  # with no ties
            blocks.append(semidefinite.Block(forms.reshape(-1, *forms.shape[2:]), np.array(costs)))
        b = (v * (target @ v)).sum(axis=1).ravel()
        solutions = semidefinite.rational_solutions(blocks, b)
        first(partial(self._conclude, families, solution) for solution in solutions)

    def _cost(self, T: Expression, family: _Family) -> float:
        """Short words are cheap. If X is to be definite, a definite P by itself is rewarded."""
        length = spelling.size(T)[0]
        is_definite = self.p.knows(*map(PD, (family.middle.matrix, *family.weight)))
        if self.is_strict and is_definite and not length:
            return -1
        return (1 + length) * (1 + len(family.weight) / 8) / (64 if self.is_strict else 1)

    def _conclude(self, families: list[_Family], solution: list[list[semidefinite.Square]]) -> None:
        p = self.p
        squares = []
        for each, terms in zip(families, solution, strict=True):
            P = each.middle.matrix
            for c, coefficients in terms:
                each.middle.show()
                parts = [a * _lift(P, T) @ T for a, T in zip(coefficients, each.basis, strict=True)]
                T, block = self._least(sum(parts[1:], parts[0]), P)
                squares.append((T, p.scaled(block, (*each.weight, c * ONE))))
        with bounded(MOST_WORK / 3):  # Other squares may have a shorter certificate.
            self.conclude(self.X, *squares)

    def _least(self, T: Expression, P: Expression) -> tuple[Expression, Expression]:
        """The same square on a block of P, if T is zero elsewhere and that is known to be PSD."""
        for row in P.rows:
            if T.part(row).terms == T.terms and self.p.knows(PSD(P.block(row, row))):
                return T.part(row), P.block(row, row)
        return T, P


def _lift(P: Expression, T: Expression) -> Expression:
    """What pads T with zeros to the rows of P."""
    return P.identity().part(T.rows).T


def _unknowns(families: Sequence[_Family]) -> int:
    return sum(len(each.basis) * (len(each.basis) + 1) // 2 for each in families)


def _affordable(families: list[_Family]) -> list[_Family]:
    """Each keeps its first words."""
    for most in range(_MOST_WORDS, 0, -1):
        cut = [replace(each, basis=each.basis[:most]) for each in families]
        if _unknowns(cut) <= _MOST_UNKNOWNS:
            return cut
    return []
