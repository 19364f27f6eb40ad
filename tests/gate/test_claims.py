"""Every claim on a few graphs. The gate itself draws hundreds; this is the quick version."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.paper import QUANTITY_NAMES, numeric_graph
from jhf_ref.strategies import FAMILIES, graphs
from proofs_check.claims import CLAIMS, DEFINITIONS
from proofs_check.counterexamples.needed import needed_hypotheses
from proofs_check.language.case import ExactCase
from proofs_check.running.examples import check_witnesses
from proofs_check.trials.sampling import GAMMAS, failure_on, qualifying
from tests.gate.graphs import GENERIC, SPARSE

GENERAL = [claim for claim in CLAIMS.values() if claim.formula]
NUMBERED = [claim for claim in GENERAL if claim.is_numbered]


def each(claims):
    return pytest.mark.parametrize("claim", claims, ids=lambda claim: claim.id)


@pytest.mark.parametrize(
    ("claim", "kind"),
    [
        pytest.param(claim, kind, id=f"{claim.id}-{kind}")
        for kind in ("exact", "float64", "high-precision")
        for claim in GENERAL
        if kind in claim.arithmetics
    ],
)
def test_claim_holds(claim, kind):
    subjects = qualifying(claim, GENERIC) + qualifying(claim, SPARSE)
    assert subjects
    for subject in subjects:
        subject.trial(claim.conclusion, kind)


@each([claim for claim in CLAIMS.values() if claim.erratum or claim.examples])
def test_witnesses_are_recomputed(claim):
    check = check_witnesses(claim)
    assert check.passed, check.detail
    assert check.instances > 0


@pytest.mark.parametrize(
    "claim",
    [
        pytest.param(c, id=c.id, marks=() if "theorem" in c.id else pytest.mark.slow)
        for c in NUMBERED
    ],
)
@settings(max_examples=10)
@given(graph=graphs(*FAMILIES, exact=True), gamma=st.sampled_from(GAMMAS))
def test_numbered_result_holds_on_drawn_graphs(claim, graph, gamma):
    case = ExactCase.of(graph.W, graph.y, gamma)
    assert failure_on(case, claim, "float64") is None


def test_results_7_to_21_are_claims_with_a_float64_check():
    assert sorted(int(claim.id.split("-")[1]) for claim in NUMBERED) == list(range(7, 22))
    assert all("float64" in claim.arithmetics for claim in NUMBERED)
    assert {f"remark-{number}" for number in range(1, 7)} <= CLAIMS.keys()


def test_each_display_is_checked_or_is_a_definition():
    checked = [number for claim in CLAIMS.values() for number in claim.displays]
    assert sorted([*checked, *DEFINITIONS]) == list(range(1, 52))


def test_the_float64_path_is_asked_for_every_quantity():
    read = set()
    for claim in GENERAL:
        for subject in qualifying(claim, GENERIC) if claim.up_to == "float64" else []:
            subject.trial(claim.conclusion, "float64")
            read |= subject.production._read.keys()
    assert set(QUANTITY_NAMES) - read == set()


# Where the paper assumes more than a result needs, no witness can exist; the claim keeps the
# paper's hypothesis all the same.
NOT_NEEDED = {"prop-10", "prop-16", "lemma-17", "theorem-18"}


@each(NUMBERED)
def test_each_needed_hypothesis_has_a_witness(claim):
    witnessed = {hypothesis.text for hypothesis, _ in needed_hypotheses(claim)}
    spare = {"W ⪰ 0"} if claim.id in NOT_NEEDED else set()
    assert witnessed == {hypothesis.text for hypothesis in claim.assuming} - spare


def test_a_graph_has_no_penalty_unless_given_one():
    assert numeric_graph(RationalMatrix, GENERIC.problem()).G.is_zero.all()


def test_a_case_survives_its_own_json():
    assert ExactCase.from_json(GENERIC.to_json()) == GENERIC
