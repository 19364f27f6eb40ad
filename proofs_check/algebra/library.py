"""Prove claims in order: find a certificate, then have the checker and sympy each examine it."""

import contextvars
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from itertools import chain, starmap, takewhile
from typing import Any, TypeAlias

import sympy

from jhf_ref.paper import Graph
from proofs_check.algebra import budget, spelling, steps
from proofs_check.algebra.automatic import automatic
from proofs_check.algebra.checker import Context, RejectedError, Theorem, check
from proofs_check.algebra.graph import GRAPH, GRAPH_AT_GAMMA, LetterModel
from proofs_check.algebra.letters import Expression, Word
from proofs_check.algebra.prover import Prover
from proofs_check.algebra.scripts import SCRIPTS, Script
from proofs_check.algebra.sequents import Sequent, facts, sequents
from proofs_check.claims.lemmas import IN_COQ
from proofs_check.claims.standing import CITABLE_FROM_COQ
from proofs_check.language.claim import NUMBERED, Claim, Hint
from proofs_check.language.hints import Square
from proofs_check.language.statements import Invertible, Statement
from proofs_check.language.symbols import Real, scoped

Certificate: TypeAlias = list[list[steps.Step]]  # for each sequent
NO_PROOF = budget.NotFoundError, RejectedError, TypeError  # None of these refutes anything.
_MOST_SECONDS = 8  # for a user's claim, whose counted work mostly ends sooner
_LEMMAS = "eq-10", "eq-39", "lemma-20-radius"
# The last step of (31) leaves the calculus: from a bound that is proved for every G to a limit.
_READINGS = {"eq-31": frozenset({"passage to the limit"})}


@dataclass(frozen=True)
class Proof:
    theorem: Theorem
    cites: tuple[str, ...]
    trusts: tuple[str, ...]  # rules, axioms and named steps, those of the cited proofs included
    certificate: Certificate
    model: LetterModel
    earlier: Mapping[str, Theorem]  # what it could cite


class SecondOpinionError(Exception):
    """sympy rejects what the checker accepted."""


def find(
    statement: Statement,
    script: Script,
    earlier: Mapping[str, Theorem],
    g: LetterModel,
    hints: Sequence[Hint] = (),
) -> Certificate:
    """Steps for each sequent. Nothing is believed until `check` has replayed them."""
    certificate = []
    with budget.bounded(budget.MOST_WORK):
        for sequent in sequents(statement):
            context = Context(dict.fromkeys(sequent.assumed, frozenset()), earlier, g.axioms())
            prover = Prover(context, g, sequent.goals)
            for hint in hints:
                _give(prover, hint)
            prover.take(steps.Axiom("degrees"))
            script(prover, g)
            certificate.append(prover.finish())
    return certificate


def _give(p: Prover, hint: Hint) -> None:
    g = scoped(p.g, p.g.symbols)
    if isinstance(hint, Claim):
        p.hinted_goals += [
            fact for each in sequents(hint.with_hypotheses(p.g)) for fact in each.assumed
        ]
        return
    if isinstance(hint, Square):
        p.hinted.append(hint.factor(g))
        inverted = spelling.inverted_in(p.hinted[-1])
    else:
        X = hint.matrix(g)
        p.hinted_inverses[X] = hint.inverse(g)
        inverted = [*spelling.inverted_in(X, p.hinted_inverses[X]), X]
    p.hinted_goals += [fact for A in inverted for fact in facts(Invertible(A))]


class Library:
    """The proofs of some claims. Each may cite the numbered results and lemmas before it.

    A proof is searched for on the statements of those, and accepted once each that it cites has a
    proof of its own.
    """

    def __init__(self, claims: Iterable[Claim]) -> None:
        self._claims = {claim.id: claim for claim in claims}
        self._outcomes: dict[str, Proof | Exception] = {}

    def proof(self, id: str) -> Proof:
        """The proof, or one of `NO_PROOF`, or `SecondOpinionError`."""
        if id not in self._outcomes:
            claim = self._claims[id]
            g = LetterModel(GRAPH, claim.symbols)
            try:
                # In a context of its own, since it is kept whatever the deadline of its caller.
                prove = partial(self._prove, claim, g, SCRIPTS.get(id, automatic), self.citable(id))
                self._outcomes[id] = contextvars.Context().run(prove)
            except (*NO_PROOF, SecondOpinionError) as error:
                self._outcomes[id] = error
        outcome = self._outcomes[id]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    @budget.within(_MOST_SECONDS)
    def attempt(self, claim: Claim) -> Proof:
        """A proof of a user's claim, or one of `NO_PROOF`. It is not kept.

        It may cite the gate's results at each γ that it names, and the user's lemmas at its own.
        """
        if claim.up_to == "exact":
            raise budget.NotFoundError("it reads single entries in Python, which no proof can")
        g = LetterModel(GRAPH_AT_GAMMA, claim.symbols)
        sequents(claim.with_hypotheses(g))  # This reads each part, and so finds `g.others`.
        # A result holds for any G. It must not seem to vouch for the inverses within that G.
        penalties = (replace(graph.G, inverted=frozenset()) for graph in (g.graph, *g.others))
        graphs = [replace(g.graph, G=G) for G in dict.fromkeys(penalties)]
        ids = [*self.citable(claim.id), *CITABLE_FROM_COQ]
        earlier = {id: _on_graphs(self._claims[id], graphs) for id in ids}
        for id, lemma in IN_COQ.items():
            earlier[id] = _at_each_number(lemma, g)
        lemmas = {}
        for lemma in (hint for hint in claim.hints if isinstance(hint, Claim)):
            name = f"your {lemma.id}"  # It cannot pass for a rule, or for a result of the gate's.
            try:
                lemmas[name] = self.attempt(lemma)
            except NO_PROOF as error:
                raise UnprovedLemmaError(lemma) from error
            earlier[name] = Theorem(tuple(sequents(lemma.with_hypotheses(g))), frozenset())
        return self._prove(claim, g, automatic, earlier, lemmas)

    def citable(self, claim_id: str) -> dict[str, Theorem]:
        before = takewhile(lambda id: id != claim_id, self._claims)
        ids = (id for id in before if id in (*NUMBERED, *_LEMMAS))
        return {id: _on_graphs(self._claims[id], [GRAPH]) for id in ids}

    def _prove(
        self,
        claim: Claim,
        g: LetterModel,
        script: Script,
        earlier: Mapping[str, Theorem],
        lemmas: Mapping[str, Proof] | None = None,
    ) -> Proof:
        statement = claim.with_hypotheses(g)
        # A copy, so that a script cannot add to what the checker believes.
        certificate = find(statement, script, dict(earlier), g, claim.hints)
        theorem = check(statement, certificate, earlier, g.axioms())
        if not all(map(sympy_confirms, set(certificates(chain(*certificate))))):
            raise SecondOpinionError("sympy does not confirm a certificate")
        cites = [cited for cited in earlier if cited in theorem.grounds]
        trusts = set(theorem.grounds.difference(cites))
        trusts.update(_READINGS.get(claim.id, ()))
        for id in cites:
            if lemmas and id in lemmas:
                trusts.update(lemmas[id].trusts)
            elif id in (*CITABLE_FROM_COQ, *IN_COQ):
                trusts.add("Coq")
            else:
                trusts.update(self.proof(id).trusts)
        return Proof(theorem, tuple(cites), tuple(sorted(trusts)), certificate, g, earlier)


class UnprovedLemmaError(budget.NotFoundError):
    """A user's claim cites this lemma. The cause says why it has no proof."""

    def __init__(self, lemma: Claim) -> None:
        super().__init__(f"its lemma {lemma.id} is not proved")
        self.lemma = lemma


def _on_graphs(claim: Claim, graphs: Sequence[Graph[Expression]]) -> Theorem:
    return Theorem(tuple(each for graph in graphs for each in _stated(claim, graph)), frozenset())


def _at_each_number(lemma: Claim, g: LetterModel) -> Theorem:
    """A lemma about all real numbers, with each of the claim's own put in for its one symbol."""
    (name,) = lemma.symbols
    found = []
    for other in (other for other, symbol in g.symbols.items() if isinstance(symbol, Real)):
        instance = LetterModel(g.graph)
        vars(instance)[name] = g.symbol(other, g.symbols)
        found += sequents(replace(lemma, symbols={}).conclusion(instance))
    return Theorem(tuple(found), frozenset())


@lru_cache(maxsize=256)
def _stated(claim: Claim, graph: Graph[Expression]) -> list[Sequent]:
    return sequents(claim.with_hypotheses(LetterModel(graph)))


def certificates(proof: Iterable[steps.Step]) -> Iterator[steps.Ideal]:
    for step in proof:
        if isinstance(step, steps.Ideal):
            yield step
        elif isinstance(step, steps.Injective | steps.ShowPositive):
            yield from certificates(step.steps)


def sympy_confirms(certificate: steps.Ideal) -> bool:
    """It multiplies the certificate out again, and shares no arithmetic with the checker."""
    letter = cache(lambda _: sympy.Dummy(commutative=False))
    scalar = cache(lambda _: sympy.Dummy())

    def factors(word: Word) -> Iterator[Any]:
        yield from (scalar(x) ** power for x, power in word.scalars)
        yield from map(letter, word.letters)

    def converted(block: Expression) -> Any:
        terms = ((sympy.Rational(a), *factors(word)) for word, a in block.terms)
        return sympy.Add(*starmap(sympy.Mul, terms))

    total = sympy.Add(*(sympy.Mul(*map(converted, term)) for term in certificate.terms))
    needless = dict.fromkeys(["basic", "log", "power_base", "power_exp"], False)
    return bool(sympy.expand(total - converted(certificate.target), **needless) == 0)
