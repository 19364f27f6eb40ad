"""Untrusted: the moves that a proof script is written in. Each proposes steps to the checker."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeAlias

from jhf_ref.arithmetic.interface import inv
from proofs_check.algebra import spelling, steps
from proofs_check.algebra.budget import bounded, first
from proofs_check.algebra.checker import Context, fresh_vector
from proofs_check.algebra.graph import LetterModel
from proofs_check.algebra.letters import ONE, Expression, Factor, Scalar
from proofs_check.algebra.samples import Samples
from proofs_check.algebra.search import find_certificate
from proofs_check.algebra.sequents import Fact, Vanishes, facts, matrices
from proofs_check.language.statements import PSD, Atom, Invertible, PositiveOnNullSpace, Zero

Weight: TypeAlias = tuple[Expression, ...]  # numbers that are known to be nonnegative
Reach: TypeAlias = Callable[["Prover", Atom], None]  # the search for any goal
_OnVector: TypeAlias = Callable[["Prover", Expression], None]

_FEW_GRAPHS = 12
_WORK_FOR_A_GUESS = 10**6


class Prover:
    """Collects the steps of one sequent, trying each on a scratch context as it goes."""

    def __init__(self, context: Context, g: LetterModel, goals: tuple[Fact, ...] = ()) -> None:
        self._context = context
        self.assumptions = list(context.known)
        self.g = g
        self.goals = goals
        self.relevant = [g.W, g.D.inverse(), g.G]  # Each search may use their letters.
        self.hinted: list[Expression] = []  # factors of squares
        self.hinted_goals: list[Fact] = []  # what the hints need
        self.hinted_inverses: dict[Expression, Expression] = {}
        self._derived: set[Expression] = set()
        self.steps: list[steps.Step] = []

    @cached_property
    def samples(self) -> Samples:
        return Samples(self.g, self.assumed(Vanishes), _FEW_GRAPHS)

    def knows(self, *atoms: Atom) -> bool:
        return all(self._context.knows(facts(atom)) for atom in atoms)

    def known(self, kind: type[Fact]) -> list[Expression]:
        return [matrices(fact)[0] for fact in self._context.known if isinstance(fact, kind)]

    def assumed(self, kind: type[Fact]) -> list[Expression]:
        return [matrices(fact)[0] for fact in self.assumptions if isinstance(fact, kind)]

    def unscaled(self) -> list[Expression]:
        """The matrices known to be PSD, less the multiples that `scaled` has made of them."""
        multiples = {s.P.times(s.x) for s in self.steps if isinstance(s, steps.Scaling)}
        return [P for P in self.known(PSD) if P not in multiples]

    def wants(self, atom: Atom) -> bool:
        return any(fact in self.goals for fact in facts(atom))

    def finish(self) -> list[steps.Step]:
        """Search for the identities that are still open, and return the steps that are needed."""
        for goal in self.goals:
            if isinstance(goal, Vanishes):
                self.zero(goal.block)
        needed = self._context.grounds(self.goals)
        return [step for index, step in enumerate(self.steps) if self._mark(index) in needed]

    def take(self, step: steps.Step) -> None:
        """Each new fact is marked with its step, and the checker passes the marks on."""
        known = self._context.known
        before = len(known)
        self._context.apply(step)
        if before < len(known):
            for fact in list(known)[before:]:
                known[fact] |= {self._mark(len(self.steps))}
            self.steps.append(step)

    def _mark(self, index: int) -> str:
        return f"step {index} after {len(self.assumptions)} facts"

    def cite(self, *claims: str) -> None:
        """Cite these claims, or all, until nothing new follows. One citation may enable another."""
        before = -1
        while before < len(self._context.known):
            before = len(self._context.known)
            for claim in claims or self._context.earlier:
                self.take(steps.Cite(claim))

    def zero(self, target: Expression, *helpful: Expression) -> None:
        """Search with the relations among the letters of the target and of `helpful`."""
        for block in target.nonzero_blocks():
            if not self.knows(Zero(block)):
                self.take(find_certificate(block, self.relations(target, *helpful)))
                self._derived.add(block)

    def guess_zero(self, target: Expression, *helpful: Expression) -> None:
        """`zero`, where the samples cannot tell whether the search is hopeless."""
        with bounded(_WORK_FOR_A_GUESS):
            self.zero(target, *helpful)

    def psd(self, target: Expression, *squares: tuple[Expression, Expression]) -> None:
        """Show target = Σ TᵀPT over the pairs (T, P)."""
        if not self.knows(PSD(target)):
            self._identity(target - _sum(squares), target, *(P for _, P in squares))
            self.take(steps.Congruence(target, squares))

    def _identity(self, difference: Expression, *about: Expression) -> None:
        first(partial(self.zero, difference, *more) for more in ((), about))

    def scaled(self, P: Expression, weight: Weight) -> Expression:
        """Show that a PSD P is so too when multiplied by these numbers, and return the product."""
        x = ONE
        for factor in weight:
            self.take(steps.Scaling(factor, x))
            x = factor @ x
        self.take(steps.Scaling(x, P))
        return P.times(x)

    def vanish(self, *squares: tuple[Expression, Expression]) -> None:
        """Show Σ TᵀPT = 0, and so each PT = 0."""
        self.zero(-_sum(squares))
        self.take(steps.Vanishing(squares))

    def invertible(self, target: Expression, inverse: Expression) -> None:
        if not self.knows(Invertible(target)):
            self.zero(inverse @ target - target.identity())
            self.take(steps.LeftInverse(target, inverse))

    def definite(self, target: Expression, *squares: tuple[Expression, Expression]) -> None:
        """Show target = Σ TᵀPT, and that the invertible P among them leave it no null vector."""
        self.psd(target, *squares)

        def no_null_vector(inner: Prover, v: Expression) -> None:
            inner.vanish(*((T @ v, P) for T, P in squares))
            middles = [P for _, P in squares]
            letters = spelling.letters_of(*middles)
            canceling = [inv(A) for A in inner.known(Invertible) if _cancels(A, middles, letters)]
            helpful = [*canceling, *middles, *(T for T, _ in squares)]
            offers = inner.further_inverses(target)
            first(partial(inner.guess_zero, v, *helpful, *more) for more in offers)

        self.injective(target, no_null_vector)

    def injective(self, target: Expression, script: _OnVector) -> None:
        if not self.knows(Invertible(target)):
            name, proof = self._supposing(target.rows, lambda v: [target @ v], script)
            self.take(steps.Injective(target, name, proof))

    def positive(self, condition: PositiveOnNullSpace, script: _OnVector) -> None:
        form = condition.form
        of = condition.of
        name, proof = self._supposing(of.rows, lambda v: [of @ v, v.T @ form @ v], script)
        self.take(steps.ShowPositive(condition, name, proof))

    def pencil(self, A: Expression, C: Expression, X: Expression) -> None:
        self.zero((A + C) @ X - A)
        self.take(steps.Pencil(A, C, X))

    def _supposing(
        self, rows: str, zeros: Callable[[Expression], list[Expression]], script: _OnVector
    ) -> tuple[str, tuple[steps.Step, ...]]:
        """The name of a fresh vector v, and the script's steps if `zeros(v)` are zero."""
        name = f"v{len(self._context.known)}"
        v = fresh_vector(name, rows)
        supposed = {fact: frozenset[str]() for zero in zeros(v) for fact in facts(Zero(zero))}
        context = replace(self._context, known=self._context.known | supposed)
        inner = Prover(context, self.g, tuple(facts(Zero(v))))
        inner._derived = set(self._derived)
        inner.relevant = list(self.relevant)
        script(inner, v)
        return name, tuple(inner.finish())

    def relations(self, *about: Expression) -> list[Expression]:
        """The known zeros in the letters of `about`. More can lengthen a certificate 1000-fold."""
        relevant = spelling.letters_of(*about, *self.relevant)
        for X in self.known(Invertible):
            if relevant.intersection(_inverse_letters(X)) and steps.Naming(X) not in self.steps:
                relevant |= spelling.letters_of(inv(X))  # the other blocks of a whole inverse
                self.take(steps.Naming(X))
        for X in spelling.inverted_in(*about):
            relevant |= spelling.letters_of(inv(X))
        given = (block for block in self.known(Vanishes) if block not in self._derived)
        return [block for block in given if relevant.issuperset(block.letters())]

    def further_inverses(self, X: Expression) -> Iterator[list[Expression]]:
        """What to offer a search besides X: nothing, then each inverse. All would swamp it."""
        yield []
        letters = spelling.letters_of(X, *self.relevant)
        others = [inv(A) for A in self.known(Invertible) if not letters >= _inverse_letters(A)]
        numbers = [x for x in others if x.rows == "1" and letters & spelling.letters_of(x)]
        if numbers:
            yield numbers
        yield from ([A, *numbers] for A in others if A.as_number() is None)


def _inverse_letters(X: Expression) -> set[Factor | Scalar]:
    """Those that stand for the inverse itself."""
    return {x for word, _ in inv(X).terms for x in (*word.letters, *dict(word.scalars))}


def _cancels(A: Expression, middles: Sequence[Expression], letters: set[Factor | Scalar]) -> bool:
    """Whether A is one of these middles, or a factor of one, up to a number."""
    if A.as_number() is not None:
        return letters.issuperset(A.letters())
    return any({w.letters for w, _ in A.terms} == {w.letters for w, _ in P.terms} for P in middles)


def _sum(squares: steps.Squares) -> Expression:
    terms = [T.T @ P @ T for T, P in squares]
    return terms[0].plus(terms[1:])
