"""Coq checks what is said of particular graphs, and rejects a witness that is wrong."""

import json
import re
from dataclasses import replace
from fractions import Fraction

import pytest

from proofs_check.claims import CLAIMS
from proofs_check.claims import vocabulary as v
from proofs_check.claims.witnesses import DUPLICATES, HUB, ONE_EDGE, STRAY_VERTEX
from proofs_check.coq import kernel, printing, witnesses
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Hypothesis
from proofs_check.language.statements import PD, PSD, Zero
from proofs_check.reports import records
from proofs_check.results import Audit, Check, Run
from proofs_check.running.examples import check_witnesses
from proofs_check.running.gate import Gate

PARTICULAR = [claim for claim in CLAIMS.values() if claim.formula is None]
ACCEPTED = Audit(Check("kernel", "passed"), "8.16.1", 0)
REJECTED = Audit(Check("kernel", "undecided"), "8.16.1", 0)


def with_erratum(id, **changes):
    return replace(CLAIMS[id], erratum=replace(CLAIMS[id].erratum, **changes))


def with_example(id, number, **changes):
    """The claim with just that example."""
    return replace(CLAIMS[id], examples=[replace(CLAIMS[id].examples[number - 1], **changes)])


def three_vertices(W_12):
    return ExactCase.from_edges({"02": "1/2", "12": W_12}, [0, 1, None])


def weak_and_strong(y, **edges):
    case = CLAIMS["weak-strong-signs"].erratum.counterexample
    weights = {f"{i}{j}": case.W[i][j] for i in range(5) for j in range(i)}
    changed = {pair[1:]: weight for pair, weight in edges.items()}
    return with_erratum(
        "weak-strong-signs", counterexample=ExactCase.from_edges(weights | changed, y)
    )


WRONG_ERRATA = {
    "both labels in one cluster": with_erratum(
        "weak-strong-signs",
        counterexample=ExactCase.from_edges({"01": "1/2", "02": "1/2"}, [1, -1, None]),
    ),
    "labels that are not ±1": weak_and_strong([1, -2, None, None, None]),
    "a cluster joined by a weight below ε": weak_and_strong([1, -1, None, None, None], W43="1/4"),
    "a true statement": with_erratum("supervised-laplacian", formula=lambda g: PSD(g.Delta)),
    "a graph on which it is true": with_erratum("joint-null-space", counterexample=ONE_EDGE),
    "a graph that misses a hypothesis": with_erratum("regularized-smoother-exists", lacks=()),
    # MathComp's inverse of the singular Δ_UU is Δ_UU, so the two sides do differ in Coq.
    "the inverse of a singular matrix": with_erratum(
        "supervised-laplacian",
        formula=lambda g: Zero(g.Delta.UU @ g.Delta.UU.inverse() - g.I.UU),
        counterexample=STRAY_VERTEX,
    ),
}
# The criterion speaks of a unit diagonal, and Γ_LL is the same for 2W as for W.
DOUBLED = ExactCase.of([[2, 0, 1], [0, 2, 1], [1, 1, 2]], [0, 1, None], 0)
# f̃_0 < 0 < f_0 at this γ, and f̃ has no tie.
OVERSHOOT_OF_SIGNS = ExactCase.from_edges({"02": "1/2", "12": "5/6"}, [-1, -100, None], "1/100")
WRONG_FOR_COQ = WRONG_ERRATA | {
    "a weight off by 10⁻⁹": with_example(
        "negative-weights", 1, case=three_vertices(str(Fraction(5, 6) + Fraction(1, 10**9)))
    ),
    "one wrong graph in a family": with_example(
        "negative-weights", 2, family=[three_vertices("1/2"), DOUBLED, three_vertices("1/3")]
    ),
    "weights that are no graph": with_example(
        "hinge-loss", 1, case=replace(DUPLICATES, W=((1, 1), (Fraction(1, 2), 1)))
    ),
    "signs that differ at the case's γ, but not in the limit": with_erratum(
        "sign-limit", counterexample=OVERSHOOT_OF_SIGNS
    ),
    "a graph off the paper's scale": with_erratum("supervised-laplacian", counterexample=DOUBLED),
}


@pytest.mark.parametrize("claim", WRONG_ERRATA.values(), ids=WRONG_ERRATA)
def test_exact_arithmetic_rejects_an_erratum_with(claim):
    assert check_witnesses(CLAIMS[claim.id]).passed
    assert check_witnesses(claim).status == "failed"


def test_the_limit_of_signs_is_refuted_of_f_at_every_gamma():
    (refuted,) = witnesses.witnesses(CLAIMS["sign-limit"], [])
    said = " ".join(refuted.statement.split())
    f = "S *m col_mx Y_L (- (invmx (UU DeltaS + (gamma1 *: 1%:M)) *m (UL DeltaS *m Y_L)))"
    assert "forall (gamma1 : R), 0 < gamma1 ->" in said
    assert f"~ (signs ({f}) = signs f_tilde)" in said


def test_one_gamma_would_not_refute_the_limit_of_signs():
    assert check_witnesses(with_erratum("sign-limit", counterexample=OVERSHOOT_OF_SIGNS)).passed


def test_every_example_and_erratum_has_its_theorem():
    stated = set(re.findall(r"Definition (\w+)", kernel.sources()["Witnesses.v"]))
    for claim in CLAIMS.values():
        found = witnesses.witnesses(claim, [])
        assert [each.about for each in found] == [*claim.examples, *filter(None, [claim.erratum])]
        assert {each.name for each in found} <= stated


def test_what_is_left_to_python_exists(monkeypatch):
    left = set(witnesses.ONLY_IN_PYTHON)
    monkeypatch.setattr(witnesses, "ONLY_IN_PYTHON", ())
    assert left <= set(re.findall(r"Definition (\w+)", kernel.sources()["Witnesses.v"]))


def test_a_family_is_stated_whole():
    _, criterion = witnesses.witnesses(CLAIMS["negative-weights"], [])
    assert len(set(re.findall(r"Case .*\)", criterion.statement))) == 7**3


def test_the_labeled_vertices_come_first():
    case = ExactCase.from_edges({"01": "1/2", "12": "1/3"}, [None, None, -1], "2")
    (example,) = witnesses.witnesses(with_example("eq-6", 1, case=case), [])[:1]
    W = "[:: [:: 1#1; 0#1; 1#3]; [:: 0#1; 1#1; 1#2]; [:: 1#3; 1#2; 1#1]]"
    assert f"Case {W} [:: -1#1] (2#1)" in example.statement


def test_the_statements_load_no_part_of_the_mechanism():
    loaded = re.findall(r"From JHF Require Import (.*)\.", kernel.sources()["Witnesses.v"])
    assert loaded == ["Cases Vocabulary Paper"]


@pytest.mark.parametrize("audit", [None, REJECTED, ACCEPTED])
@pytest.mark.parametrize("claim", PARTICULAR, ids=lambda claim: claim.id)
def test_a_particular_claim_is_proved_only_if_coq_accepts(claim, audit):
    assert Gate(audit=audit).check(claim).is_proved == (audit is ACCEPTED)


@pytest.mark.parametrize("audit", [None, REJECTED, ACCEPTED])
def test_a_report_says_whether_coq_checked_a_counterexample(audit):
    result = Gate(audit=audit).check(CLAIMS["hinge-loss"])
    (record,) = json.loads(records.as_json(Run([result], audit)))["claims"]
    assert record["erratum"]["checked_by_coq"] == (audit is ACCEPTED)
    assert ("hinge_loss_refuted" in record.get("coq_witnesses", [])) == (audit is ACCEPTED)


def refuted_by_computing(check):
    """The theorem whose verdict was computed, and was not `true`."""
    assert check.status == "undecided"
    return re.search(r'in (\w+): File "./Computed.v".*The term "erefl true"', check.detail)[1]


@pytest.mark.slow
def test_coq_accepts_the_claims_that_are_altered_below(verdict_of_coq):
    ids = {claim.id for claim in WRONG_FOR_COQ.values()}
    assert verdict_of_coq([CLAIMS[id] for id in sorted(ids)], [CLAIMS["prop-12"]]).passed


@pytest.mark.slow
@pytest.mark.parametrize("claim", WRONG_FOR_COQ.values(), ids=WRONG_FOR_COQ)
def test_coq_rejects(verdict_of_coq, claim):
    altered = "refuted" if claim.erratum != CLAIMS[claim.id].erratum else "example_1"
    name = refuted_by_computing(verdict_of_coq([claim]))
    assert name == f"{printing.coq_name(claim)}_{altered}_holds"


@pytest.mark.slow
def test_coq_rejects_a_hypothesis_that_is_not_needed(verdict_of_coq, monkeypatch):
    monkeypatch.setattr(witnesses, "needed_hypotheses", lambda _: [(v.w_is_psd, HUB)])
    needless = replace(CLAIMS["prop-7"], assuming=[v.w_is_psd])
    assert refuted_by_computing(verdict_of_coq([needless])) == "prop_7_needs_1_holds"


@pytest.mark.slow
def test_coq_rejects_hypotheses_that_no_graph_meets(verdict_of_coq):
    impossible = Hypothesis("Δ ≻ 0", lambda g: PD(g.Delta), "Δ is singular")
    vacuous = replace(CLAIMS["prop-7"], assuming=[impossible])
    assert refuted_by_computing(verdict_of_coq([], [vacuous])) == "prop_7_met"
