"""Prove claims in order: find a certificate, then have the checker and sympy each examine it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, starmap, takewhile
from typing import Any, TypeAlias

import sympy

from proofs_check.algebra import steps
from proofs_check.algebra.checker import Context, RejectedError, Theorem, check
from proofs_check.algebra.graph import GRAPH, LetterModel
from proofs_check.algebra.letters import Expression
from proofs_check.algebra.prover import Prover
from proofs_check.algebra.scripts import SCRIPTS, Script, automatic
from proofs_check.algebra.search import NotFoundError, bounded
from proofs_check.algebra.sequents import sequents
from proofs_check.language.claim import NUMBERED, Claim
from proofs_check.language.statements import Statement

Certificate: TypeAlias = list[list[steps.Step]]  # for each sequent
NO_PROOF = NotFoundError, RejectedError, TypeError  # None of these refutes anything.
_LEMMAS = "eq-10", "eq-39", "lemma-20-radius"
# The last step of (31) leaves the calculus: from a bound that is proved for every G to a limit.
_READINGS = {"eq-31": frozenset({"passage to the limit"})}


@dataclass(frozen=True)
class Proof:
    theorem: Theorem
    cites: tuple[str, ...]
    trusts: tuple[str, ...]  # rules, axioms and named steps, those of the cited proofs included
    certificate: Certificate


class SecondOpinionError(Exception):
    """sympy rejects what the checker accepted."""


@bounded()
def find(statement: Statement, script: Script, earlier: Mapping[str, Theorem]) -> Certificate:
    """Steps for each sequent. Nothing is believed until `check` has replayed them."""
    certificate = []
    for sequent in sequents(statement):
        context = Context(dict.fromkeys(sequent.assumed, frozenset()), earlier)
        prover = Prover(context, sequent.goals)
        prover.take(steps.Axiom("degrees"))
        script(prover, LetterModel(GRAPH))
        certificate.append(prover.finish())
    return certificate


class Library:
    """The proofs of some claims. Each may cite the numbered results and lemmas before it."""

    def __init__(self, claims: Iterable[Claim]) -> None:
        self._claims = {claim.id: claim for claim in claims}
        self._outcomes: dict[str, Proof | Exception] = {}

    def proof(self, id: str) -> Proof:
        """The proof, or one of `NO_PROOF`, or `SecondOpinionError`."""
        if id not in self._outcomes:
            try:
                self._outcomes[id] = self._prove(self._claims[id], SCRIPTS.get(id, automatic))
            except (*NO_PROOF, SecondOpinionError) as error:
                self._outcomes[id] = error
        outcome = self._outcomes[id]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def attempt(self, claim: Claim, checked_by_coq: Sequence[str] = ()) -> Proof | None:
        """A proof of a user's claim, if the search finds one. It is not kept."""
        if claim.up_to == "exact":  # The checker has no notion of a single entry.
            return None
        try:
            return self._prove(claim, automatic, checked_by_coq)
        except NO_PROOF:
            return None

    def citable(self, claim_id: str) -> dict[str, Theorem]:
        theorems = {}
        for id in takewhile(lambda id: id != claim_id, self._claims):
            if id in (*NUMBERED, *_LEMMAS):
                with suppress(*NO_PROOF, SecondOpinionError):
                    theorems[id] = self.proof(id).theorem
        return theorems

    def _prove(self, claim: Claim, script: Script, checked_by_coq: Sequence[str] = ()) -> Proof:
        statement = claim.with_hypotheses(LetterModel(GRAPH))
        earlier = self.citable(claim.id)
        for id in checked_by_coq:
            stated = self._claims[id].with_hypotheses(LetterModel(GRAPH))
            earlier[id] = Theorem(tuple(sequents(stated)), frozenset())
        # A copy, so that a script cannot add to what the checker believes.
        certificate = find(statement, script, dict(earlier))
        theorem = check(statement, certificate, earlier)
        if not all(map(sympy_confirms, set(certificates(chain(*certificate))))):
            raise SecondOpinionError("sympy does not confirm a certificate")
        cites = [cited for cited in earlier if cited in theorem.grounds]
        trusts = set(theorem.grounds.difference(cites))
        trusts.update(_READINGS.get(claim.id, ()))
        for id in cites:
            if id in checked_by_coq:
                trusts.add("Coq")
            else:
                trusts.update(self.proof(id).trusts)
        return Proof(theorem, tuple(cites), tuple(sorted(trusts)), certificate)


def certificates(proof: Iterable[steps.Step]) -> Iterator[steps.Ideal]:
    for step in proof:
        if isinstance(step, steps.Ideal):
            yield step
        elif isinstance(step, steps.Injective | steps.ShowPositive):
            yield from certificates(step.steps)


def sympy_confirms(certificate: steps.Ideal) -> bool:
    """It multiplies the certificate out again, and shares no arithmetic with the checker."""
    symbol = cache(lambda letter: sympy.Dummy(commutative=False))

    def converted(block: Expression) -> Any:
        terms = ((sympy.Rational(a), *map(symbol, word.letters)) for word, a in block.terms)
        return sympy.Add(*starmap(sympy.Mul, terms))

    total = sympy.Add(*(sympy.Mul(*map(converted, factors)) for factors in certificate.terms))
    return bool(sympy.expand(total - converted(certificate.target)) == 0)
