"""Each lemma is proved with no hint. Its twin is refuted, and gets no proof."""

import pytest

from proofs_check.algebra import budget
from proofs_check.algebra.checker import RejectedError, check
from proofs_check.algebra.library import NO_PROOF
from proofs_check.counterexamples.search import CounterexampleSearch
from proofs_check.reports.proof_steps import _uses
from proofs_check.running.conjectures import prepared
from proofs_check.running.gate import _ROUNDS_FOR_A_CONJECTURE, Gate
from proofs_check.trials.subjects import SmallSubject
from tests.proofs.lemmas import LEMMAS

ONLY_TESTED = {"degrees-of-freedom"}  # Its lower bound needs an eigenvector.
QUICK = {"smoothing", "resolvent", "zhou", "rayleigh", "adding-a-label", "trace-falls", "sandwich"}


def each(ids):
    marked = [pytest.param(id, marks=() if id in QUICK else pytest.mark.slow) for id in ids]
    return pytest.mark.parametrize("id", marked)


@each([id for id in LEMMAS if id not in ONLY_TESTED])
def test_it_is_proved_and_its_twin_is_not(library, monkeypatch, id):
    proof = library.attempt(prepared(LEMMAS[id].true))
    twin = prepared(LEMMAS[id].twin)
    g = proof.model
    with pytest.raises(RejectedError):
        check(twin.with_hypotheses(g), proof.certificate, proof.earlier, g.axioms())
    monkeypatch.setattr(budget, "MOST_WORK", 10**6)  # Giving up takes seconds otherwise.
    with pytest.raises(NO_PROOF):
        library.attempt(twin)


@each(LEMMAS)
def test_it_passes_its_trials_and_its_twin_is_refuted(id):
    true, twin = prepared(LEMMAS[id].true), prepared(LEMMAS[id].twin)
    assert "failed" not in {each.status for each in Gate(examples=10, max_vertices=5).sample(true)}
    case = CounterexampleSearch(twin, 0, 12).run(_ROUNDS_FOR_A_CONJECTURE).failing_case
    assert SmallSubject(case).failure(twin)
    assert not SmallSubject(case).failure(true)


@pytest.mark.parametrize("id", ["nine-tenths-walk", "green-by-entries", "hat-trace"])
def test_the_goals_rest_on_each_step_of_a_proof(library, id):
    proof = library.attempt(prepared(LEMMAS[id].true))
    ((sequent,), (steps,)) = proof.theorem.sequents, proof.certificate
    assert len(_uses(sequent, steps, proof)) == len(steps)
