"""The trusted checker. It replays steps, and keeps for each fact what that fact rests on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import matmul
from typing import TypeAlias

from jhf_ref.arithmetic.interface import stack
from proofs_check.algebra import steps
from proofs_check.algebra.graph import AXIOMS, GRAPH, Axioms, is_diagonal, row_sums
from proofs_check.algebra.letters import Expression, letter
from proofs_check.algebra.sequents import Fact, Sequent, facts, matrices, sequents
from proofs_check.language import statements as s

Grounds: TypeAlias = frozenset[str]  # names of rules, axioms and cited claims


class RejectedError(Exception):
    """A step does not follow, or a goal was not reached."""


@dataclass(frozen=True)
class Theorem:
    sequents: tuple[Sequent, ...]
    grounds: Grounds


def check(
    statement: s.Statement,
    certificate: Sequence[Sequence[steps.Step]],
    earlier: Mapping[str, Theorem],
    axioms: Axioms = AXIOMS,
) -> Theorem:
    """Accept the statement, given one list of steps for each of its sequents, or reject it."""
    to_prove = sequents(statement)
    _require(len(certificate) == len(to_prove), "a sequent has no steps of its own")
    grounds: Grounds = frozenset()
    for sequent, proof in zip(to_prove, certificate, strict=True):
        context = Context(dict.fromkeys(sequent.assumed, frozenset()), earlier, axioms)
        try:
            for step in proof:
                context.apply(step)
        except (TypeError, LookupError) as error:
            raise RejectedError(f"a step is malformed: {error}") from error
        grounds |= context.grounds(sequent.goals)
    return Theorem(tuple(to_prove), grounds)


@dataclass(frozen=True)
class Context:
    known: dict[Fact, Grounds]
    earlier: Mapping[str, Theorem]
    axioms: Axioms

    def knows(self, wanted: Iterable[Fact]) -> bool:
        return all(fact in self.known for fact in wanted)

    def grounds(self, wanted: Sequence[Fact]) -> Grounds:
        _require(self.knows(wanted), "a fact is used that has not been established")
        return frozenset().union(*(self.known[fact] for fact in wanted))

    def apply(self, step: steps.Step) -> None:
        match step:
            case steps.Axiom(name):
                self._learn(self.axioms[name], {name})
            case steps.Cite(claim):
                self._cite(claim)
            case steps.Ideal(target, terms):
                total = (0 * target).plus(a @ r @ b for a, r, b in terms)
                _require(total == target, "the terms do not add up to the target")
                zeros = (self._any_form(*_forms_of_zero(r)) for _, r, _ in terms)
                self._learn([s.Zero(target)], self._given(*zeros) | {"ideal"})
            case steps.Congruence(target, squares):
                self._learn([s.PSD(target)], self._sum_of_squares(target, squares) | {"congruence"})
            case steps.Vanishing(squares):
                first, _ = squares[0]
                grounds = self._sum_of_squares(0 * (first.T @ first), squares)
                self._learn([s.Zero(P @ T) for T, P in squares], grounds | {"vanishing"})
            case steps.LeftInverse(target, left):
                _require(target.rows == target.columns, "only a square matrix is invertible")
                grounds = self._given(s.Zero(left @ target - target.identity()))
                self._learn([s.Invertible(target)], grounds | {"invertibility"})
            case steps.Injective(target, fresh, proof):
                v = self._fresh(fresh, target)
                grounds = self._forces_zero(v, [target @ v], proof)
                self._learn([s.Invertible(target)], grounds | {"invertibility"})
            case steps.Naming(X):
                relations = [X @ X.inverse() - X.identity(), X.inverse() @ X - X.identity()]
                self._learn(map(s.Zero, relations), self._given(s.Invertible(X)) | {"naming"})
            case steps.Pencil(A, C, X):
                self._pencil(A, C, X)
            case steps.Scaling(x, P):
                self._learn([s.PSD(P.times(x))], self._given(s.PSD(x), s.PSD(P)) | {"scaling"})
            case steps.Products():
                self._products(step)
            case steps.Monotone(Z, N):
                _require(is_diagonal(Z + N), "Z may have a positive entry off its diagonal")
                grounds = self._given(s.PD(Z), s.Nonnegative(N))
                self._learn([s.Nonnegative(Z.inverse())], grounds | {"monotone"})
            case steps.Laplacian(N):
                self._laplacian(N)
            case steps.Traces(A, B):
                self._traces(A, B)
            case steps.Contraction(A, B, X):
                grounds = self._given(s.PD(B - A), s.PD(B + A), s.Equal(B @ X, A))
                self._learn([s.RadiusBelowOne(X)], grounds | {"contraction"})
            case steps.ShowPositive(condition, fresh, proof):
                v = self._fresh(fresh, condition.of, condition.form)
                grounds = self._given(s.PSD(condition.form))
                grounds |= self._forces_zero(v, _null_and_massless(condition, v), proof)
                self._learn([condition], grounds | {"reading of (8)"})
            case steps.UsePositive(condition, x):
                grounds = self._given(condition, *map(s.Zero, _null_and_massless(condition, x)))
                self._learn([s.Zero(x)], grounds | {"reading of (8)"})
            case _:
                raise RejectedError(f"{type(step).__name__} is not a step")

    def _cite(self, claim: str) -> None:
        _require(claim in self.earlier, f"{claim} has not been proved before this claim")
        for sequent in self.earlier[claim].sequents:
            if self.knows(sequent.assumed):
                grounds = self.grounds(sequent.assumed) | {claim}
                for goal in sequent.goals:
                    self.known.setdefault(goal, grounds)

    def _pencil(self, A: Expression, C: Expression, X: Expression) -> None:
        premises = s.PSD(A), s.PSD(C), s.Invertible(A + C), s.Zero((A + C) @ X - A)
        grounds = self._given(*premises) | {"pencil"}
        self._learn([s.SpectrumIn01(X)], grounds)
        if self.knows(facts(s.Invertible(C))):
            self._learn([s.RadiusBelowOne(X)], grounds | self._given(s.Invertible(C)))
        if s.RadiusBelowOne(X) in self.known:
            self._learn([s.Invertible(C)], grounds | self._given(s.RadiusBelowOne(X)))

    def _products(self, step: steps.Products) -> None:
        rest = step.target
        premises: list[s.Atom] = []
        for x, factors in step.terms:
            rest -= reduce(matmul, factors).times(x)
            premises.append(s.PSD(x))
            premises += [self._any_form(s.Nonnegative(A), s.Nonnegative(A.T)) for A in factors]
        grounds = self._given(s.Zero(rest), *premises)
        self._learn([s.Nonnegative(step.target)], grounds | {"products"})

    def _laplacian(self, N: Expression) -> None:
        grounds = self._given(s.Nonnegative(N)) | {"laplacian"}
        E = row_sums(N)
        sums_agree = s.Equal(E @ GRAPH.ones.part(N.rows), N @ GRAPH.ones.part(N.columns))
        self._learn([s.Nonnegative(E), s.PSD(E), sums_agree], grounds)
        if N == N.T:
            self._learn([s.PSD(E - N), s.PSD(E + N)], grounds)

    def _traces(self, A: Expression, B: Expression) -> None:
        trace = (A @ B).diagonal_sum()
        self._learn((s.Equal(trace, X.diagonal_sum()) for X in (B @ A, B.T @ A.T)), {"trace"})
        if self.knows(facts(s.Zero(A))):
            self._learn([s.Zero(trace)], self._given(s.Zero(A)) | {"trace"})
        for kind in (s.PSD, s.Nonnegative):
            if self.knows(facts(kind(A)) + facts(kind(B))):
                self._learn([s.PSD(trace)], self._given(kind(A), kind(B)) | {"trace"})

    def _sum_of_squares(self, target: Expression, squares: steps.Squares) -> Grounds:
        total = sum((T.T @ P @ T for T, P in squares), 0 * target)
        _require(bool(squares), "a sum of squares needs a square")
        return self._given(s.Zero(target - total), *(s.PSD(P) for _, P in squares))

    def _fresh(self, name: str, square: Expression, *others: Expression) -> Expression:
        """A vector that `square` can multiply, and of which nothing is known."""
        _require(square.rows == square.columns, "not a square matrix")
        v = fresh_vector(name, square.rows)
        mentioned = [square, *others, *(A for fact in self.known for A in matrices(fact))]
        taken = {symbol for A in mentioned for symbol in A.letters()}
        _require(taken.isdisjoint([*v.letters(), *v.T.letters()]), f"{name} is not fresh")
        return v

    def _forces_zero(
        self, v: Expression, supposed_zero: list[Expression], proof: Sequence[steps.Step]
    ) -> Grounds:
        inner = replace(self, known=dict(self.known))
        inner._learn(map(s.Zero, supposed_zero), frozenset())
        for step in proof:
            inner.apply(step)
        return inner._given(s.Zero(v))

    def _any_form(self, *forms: s.Atom) -> s.Atom:
        """A known one, if there is one. Each implies the first."""
        return next((atom for atom in forms if self.knows(facts(atom))), forms[0])

    def _given(self, *atoms: s.Atom) -> Grounds:
        return self.grounds([fact for atom in atoms for fact in facts(atom)])

    def _learn(self, atoms: Iterable[s.Atom], grounds: Iterable[str]) -> None:
        for atom in atoms:
            for fact in facts(atom):
                self.known.setdefault(fact, frozenset(grounds))


def fresh_vector(name: str, rows: str) -> Expression:
    return reduce(stack, [letter(f"fresh {name}", row, "1") for row in rows])


def _forms_of_zero(A: Expression) -> list[s.Atom]:
    """xI is zero if x is, even on a part that may be empty."""
    return [s.Zero(form) for form in (A, A.T, A.as_number()) if form is not None]


def _null_and_massless(condition: s.PositiveOnNullSpace, x: Expression) -> list[Expression]:
    return [condition.of @ x, x.T @ condition.form @ x]


def _require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise RejectedError(otherwise)
