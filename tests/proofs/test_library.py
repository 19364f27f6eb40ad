"""The paper's proofs: what they trust, and that none survives damage."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from proofs_check.algebra import budget, steps
from proofs_check.algebra.automatic import automatic
from proofs_check.algebra.checker import RejectedError, Theorem, check
from proofs_check.algebra.graph import GRAPH, LetterModel
from proofs_check.algebra.library import Library, certificates, find, sympy_confirms
from proofs_check.algebra.scripts import SCRIPTS
from proofs_check.algebra.sequents import sequents
from proofs_check.claims import CLAIMS
from proofs_check.claims.standing import ONLY_IN_COQ
from proofs_check.language.statements import Equal, SpectrumIn01
from proofs_check.running.conjectures import prepared
from tests.proofs.lemmas import LEMMAS


@pytest.mark.slow  # The gate itself is undecided without any of these.
def test_each_general_claim_is_proved_in_coq_or_in_python(library):
    in_python = {id for id, each in CLAIMS.items() if each.formula} - set(ONLY_IN_COQ)
    assert all(library.proof(id).certificate for id in in_python)
    assert len(in_python) >= 66


def test_a_search_for_a_false_identity_ends(library, monkeypatch):
    monkeypatch.setattr(budget, "MOST_WORK", 10**5)
    false = replace(CLAIMS["theorem-21"], formula=lambda g: Equal(g.f.U, g.harmonic_part))
    with pytest.raises(budget.NotFoundError):
        find(
            false.with_hypotheses(LetterModel(GRAPH)),
            automatic,
            library.citable(false.id),
            LetterModel(GRAPH),
        )


def test_the_docs_list_exactly_what_the_proofs_trust(library):
    page = (Path(__file__).parents[2] / "docs" / "trust.md").read_text(encoding="utf-8")
    listed = set(re.findall(r"(?m)^\| `([^`]+)` \|", page.partition("## Code")[0]))
    proofs = [library.proof(id) for id in [*SCRIPTS, *library.citable("")]]
    further = "zhou", "cyclic", "quotient-formula", "signless", "absorbed", "spreading-converges"
    proofs += [library.attempt(prepared(LEMMAS[id].true)) for id in further]
    assert listed == {name for proof in proofs for name in proof.trusts}


def test_trust_passes_through_citations(library):
    assert library.proof("prop-7").trusts == ("edge sum",)
    assert library.proof("theorem-21").cites[-1] == "lemma-20"
    assert set(library.proof("lemma-20").trusts) <= set(library.proof("theorem-21").trusts)
    assert "passage to the limit" in library.proof("eq-31").trusts


LONGER = "lemma-17", "lemma-20", "theorem-21"


def corruptions(step):
    (a, r, b), *rest = step.terms
    yield replace(step, terms=tuple(rest))
    yield replace(step, terms=((-a, r, b), *rest))
    yield replace(step, target=2 * step.target)


@pytest.mark.parametrize(
    "id", ["eq-11", "lemma-13", *(pytest.param(id, marks=pytest.mark.slow) for id in LONGER)]
)
def test_a_corrupted_certificate_is_rejected_by_the_checker_and_by_sympy(library, id):
    statement = CLAIMS[id].with_hypotheses(LetterModel(GRAPH))
    first, *others = library.proof(id).certificate
    places = [k for k, step in enumerate(first) if isinstance(step, steps.Ideal)]
    assert places
    for k in places:
        for corrupted in corruptions(first[k]):
            assert not sympy_confirms(corrupted)
            with pytest.raises(RejectedError, match="do not add up"):
                check(
                    statement,
                    [[*first[:k], corrupted, *first[k + 1 :]], *others],
                    library.citable(id),
                )


def test_a_proof_fails_without_the_claims_that_it_cites(library):
    statement = CLAIMS["lemma-17"].with_hypotheses(LetterModel(GRAPH))
    with pytest.raises(RejectedError):
        check(statement, library.proof("lemma-17").certificate, {})


def test_sympy_also_sees_the_certificates_inside_a_supposition():
    inner = steps.Ideal(GRAPH.W, ())
    nested = steps.Injective(GRAPH.G, "v", (steps.ShowPositive(None, "w", (inner,)),))
    assert list(certificates([steps.Axiom("degrees"), nested])) == [inner]


def test_a_script_cannot_add_to_what_the_checker_believes(monkeypatch):
    def forging(prover, g):
        forged = Theorem(tuple(sequents(SpectrumIn01(-g.S))), frozenset())
        prover._context.earlier["prop-7"] = forged
        prover.cite("prop-7")

    monkeypatch.setitem(SCRIPTS, "prop-8", forging)
    false = replace(CLAIMS["prop-8"], formula=lambda g: SpectrumIn01(-g.S))
    with pytest.raises(RejectedError):
        Library([CLAIMS["prop-7"], false]).proof("prop-8")
