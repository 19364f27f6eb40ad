"""Untrusted: the moves that a proof script is written in. Each proposes steps to the checker."""

from collections.abc import Callable
from typing import TypeAlias

from proofs_check.algebra import steps
from proofs_check.algebra.checker import Context
from proofs_check.algebra.graph import GRAPH
from proofs_check.algebra.letters import Expression, Inverse, letter
from proofs_check.algebra.search import find_certificate
from proofs_check.algebra.sequents import Fact, Vanishes, facts, matrices
from proofs_check.language.statements import PSD, Atom, Invertible, PositiveOnNullSpace, Zero

_OnVector: TypeAlias = Callable[["Prover", Expression], None]


class Prover:
    """Collects the steps of one sequent, trying each on a scratch context as it goes."""

    def __init__(self, context: Context, goals: tuple[Fact, ...] = ()) -> None:
        self._context = context
        self.goals = goals
        self.relevant = [GRAPH.W, GRAPH.D.inverse(), GRAPH.G]  # Each search may use their letters.
        self._derived: set[Expression] = set()
        self.steps: list[steps.Step] = []

    def knows(self, *atoms: Atom) -> bool:
        return all(self._context.knows(facts(atom)) for atom in atoms)

    def known(self, kind: type[Fact]) -> list[Expression]:
        return [matrices(fact)[0] for fact in self._context.known if isinstance(fact, kind)]

    def wants(self, atom: Atom) -> bool:
        return any(fact in self.goals for fact in facts(atom))

    def finish(self) -> list[steps.Step]:
        """Search for the identities that are still open, and return all the steps."""
        for goal in self.goals:
            if isinstance(goal, Vanishes):
                self.zero(goal.block)
        return self.steps

    def take(self, step: steps.Step) -> None:
        before = len(self._context.known)
        self._context.apply(step)
        if before < len(self._context.known):
            self.steps.append(step)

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
                self.take(find_certificate(block, self.relations(block, *helpful)))
                self._derived.add(block)

    def psd(self, target: Expression, *squares: tuple[Expression, Expression]) -> None:
        """Show target = Σ TᵀPT over the pairs (T, P)."""
        if not self.knows(PSD(target)):
            self.zero(target - _sum(squares))
            self.take(steps.Congruence(target, squares))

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
            invertible = [P.inverse() for _, P in squares if inner.knows(Invertible(P))]
            inner.zero(v, *invertible, *(T for T, _ in squares))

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
        self, part: str, zeros: Callable[[Expression], list[Expression]], script: _OnVector
    ) -> tuple[str, tuple[steps.Step, ...]]:
        """The name of a fresh vector v, and the script's steps if `zeros(v)` are zero."""
        name = f"v{len(self._context.known)}"
        v = letter(f"fresh {name}", part, "1")
        supposed = {fact: frozenset[str]() for zero in zeros(v) for fact in facts(Zero(zero))}
        inner = Prover(Context(self._context.known | supposed, self._context.earlier))
        inner._derived = set(self._derived)
        inner.relevant = list(self.relevant)
        script(inner, v)
        return name, tuple(inner.steps)

    def relations(self, *about: Expression) -> list[Expression]:
        """The known zeros in the letters of `about`. More can lengthen a certificate 1000-fold."""
        about += tuple(self.relevant)
        relevant = {x for A in about for side in (A, A.T) for x in side.letters()}
        for X in self.known(Invertible):
            if Inverse(X) in relevant and steps.Naming(X) not in self.steps:
                self.take(steps.Naming(X))
        given = (block for block in self.known(Vanishes) if block not in self._derived)
        return [block for block in given if relevant.issuperset(block.letters())]


def _sum(squares: steps.Squares) -> Expression:
    first, *rest = (T.T @ P @ T for T, P in squares)
    return sum(rest, first)
