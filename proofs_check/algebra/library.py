"""Prove claims in order: find a certificate, then have the checker and sympy each examine it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

from proofs_check.algebra.checker import Context, RejectedError, Theorem, check
from proofs_check.algebra.graph import GRAPH, LetterModel
from proofs_check.algebra.prover import Prover
from proofs_check.algebra.scripts import SCRIPTS, Script, automatic
from proofs_check.algebra.search import NotFoundError, bounded
from proofs_check.algebra.second_opinion import certificates, sympy_confirms
from proofs_check.algebra.sequents import sequents
from proofs_check.algebra.steps import Axiom, Step
from proofs_check.language.claim import NUMBERED, Claim
from proofs_check.language.statements import Statement

NO_PROOF = NotFoundError, RejectedError, TypeError  # None of these refutes anything.
_LEMMAS = "eq-10", "eq-39", "lemma-20-radius"
# The last step of (31) leaves the calculus: from a bound that is proved for every G to a limit.
_READINGS = {"eq-31": frozenset({"passage to the limit"})}


@dataclass(frozen=True)
class Proof:
    cites: tuple[str, ...]
    trusts: tuple[str, ...]  # rules, axioms and named steps, those of the cited proofs included
    certificate: list[list[Step]]


class SecondOpinionError(Exception):
    """sympy rejects what the checker accepted."""


@bounded()
def find(statement: Statement, script: Script, earlier: Mapping[str, Theorem]) -> list[list[Step]]:
    """Steps for each sequent. Nothing is believed until `check` has replayed them."""
    certificate = []
    for sequent in sequents(statement):
        context = Context(dict.fromkeys(sequent.assumed, frozenset()), earlier)
        prover = Prover(context, sequent.goals)
        prover.take(Axiom("degrees"))
        script(prover, LetterModel(GRAPH))
        certificate.append(prover.finish())
    return certificate


class Library:
    """The proofs of some claims. Each may cite the numbered results and lemmas before it."""

    def __init__(self, claims: Iterable[Claim]) -> None:
        self.theorems: dict[str, Theorem] = {}
        self._claims = {claim.id: claim for claim in claims}
        self._proofs: dict[str, Proof] = {}
        self._errors: dict[str, Exception] = {}

    def proof(self, claim_id: str) -> Proof:
        """The proof, or one of `NO_PROOF`, or `SecondOpinionError`."""
        if claim_id not in self._proofs and claim_id not in self._errors:
            try:
                script = SCRIPTS.get(claim_id, automatic)
                theorem, proof = self._prove(self._claims[claim_id], script)
                self.theorems[claim_id], self._proofs[claim_id] = theorem, proof
            except (*NO_PROOF, SecondOpinionError) as error:
                self._errors[claim_id] = error
        if claim_id in self._errors:
            raise self._errors[claim_id]
        return self._proofs[claim_id]

    def attempt(self, claim: Claim, checked_by_coq: Sequence[str] = ()) -> Proof | None:
        """A proof of a user's claim, if the search finds one. It is not kept."""
        if claim.up_to == "exact":  # Letters have no entries.
            return None
        try:
            return self._prove(claim, automatic, checked_by_coq)[1]
        except NO_PROOF:
            return None

    def citable(self, claim_id: str) -> dict[str, Theorem]:
        earlier = takewhile(lambda id: id != claim_id, self._claims)
        ids = [id for id in earlier if id in (*NUMBERED, *_LEMMAS)]
        for id in ids:
            with suppress(*NO_PROOF, SecondOpinionError):
                self.proof(id)
        return {id: self.theorems[id] for id in ids if id in self.theorems}

    def _prove(
        self, claim: Claim, script: Script, checked_by_coq: Sequence[str] = ()
    ) -> tuple[Theorem, Proof]:
        statement = claim.with_hypotheses(LetterModel(GRAPH))
        earlier = self.citable(claim.id)
        for id in checked_by_coq:
            stated = self._claims[id].with_hypotheses(LetterModel(GRAPH))
            earlier[id] = Theorem(tuple(sequents(stated)), frozenset())
        # A copy, so that a script cannot add to what the checker believes.
        certificate = find(statement, script, dict(earlier))
        theorem = check(statement, certificate, earlier)
        if not all(sympy_confirms(c) for proof in certificate for c in certificates(proof)):
            raise SecondOpinionError("sympy does not confirm a certificate")
        cites = [cited for cited in earlier if cited in theorem.grounds]
        trusts = theorem.grounds.difference(cites).union(
            _READINGS.get(claim.id, ()),
            *(("Coq",) if id in checked_by_coq else self._proofs[id].trusts for id in cites),
        )
        return theorem, Proof(tuple(cites), tuple(sorted(trusts)), certificate)
