"""A user's own claim gets the gate's trials and the proof search, and changes nothing of its."""

import json
import shlex
from fractions import Fraction
from functools import reduce
from operator import matmul

import numpy as np
import pytest
from typer.testing import CliRunner

import proofs_check
from jhf_ref.errors import InvalidInputError
from proofs_check import PD, PSD, Equal, Nonnegative, Zero, api, check, claim, w_is_psd
from proofs_check.claims import CLAIMS
from proofs_check.cli import app
from proofs_check.results import Check
from proofs_check.running import gate
from proofs_check.running.conjectures import prepared
from proofs_check.running.proving import check_proof
from tests.gate.false_claims import REGULARIZED
from tests.repeats import slow


@pytest.fixture(autouse=True)
def quick(monkeypatch, library):
    """The proofs are shared with other tests, and the real data have tests of their own."""
    monkeypatch.setattr(gate, "_ROUNDS_FOR_A_CONJECTURE", 0.5)
    monkeypatch.setattr(api, "_LIBRARY", library)
    monkeypatch.setattr(gate, "Library", lambda _: library)
    monkeypatch.setattr(gate, "check_real_data", lambda _: Check("", "passed"))


def mine(formula, *assuming):
    return claim("mine", assuming=assuming)(formula)


def test_a_true_claim_is_proved_and_is_not_registered():
    before = dict(CLAIMS)
    bound = mine(lambda g: PSD(g.Delta - g.DeltaS), w_is_psd)
    report = check(bound, max_vertices=7)
    assert (report.verdicts, report.proved) == ({"mine": "holds"}, {"mine": True})
    assert str(report).startswith("mine: holds, proved for all sizes")
    assert "*Congruence:*" in str(proofs_check.proof(bound))
    assert before == CLAIMS


def test_a_true_claim_with_no_proof_is_called_tested():
    report = check(mine(lambda g: Nonnegative(g.ones @ g.ones.T - g.S)), max_vertices=7)
    assert report
    assert report.proved == {"mine": False}
    assert "tested on 2 to 7 vertices and not proved" in str(report)
    assert report.open_goals["mine"].endswith("≥ 0")
    assert "tested on 2 to 7 vertices" in report._repr_markdown_()


def test_a_false_claim_gets_a_small_exact_counterexample():
    report = check(mine(lambda g: PSD(Fraction(1, 5) * g.D - g.DeltaS), w_is_psd))
    case = report.counterexamples["mine"]
    W = np.array(case.W, dtype=float)
    D = np.diag(W.sum(axis=1))
    assert not report
    assert (len(W), type(case.W[0][1])) == (2, Fraction)
    assert np.linalg.eigvalsh(D / 5 - (D - W) @ np.linalg.solve(D, W))[0] < -1e-6
    assert str(case) in str(report)


def test_a_claim_that_is_silent_on_gamma_is_tried_at_positive_gamma():
    report = check(mine(lambda g: Equal(g.H, g.DeltaS.UU)))
    assert report.counterexamples["mine"].gamma > 0


def test_a_claim_on_entries_is_tried_exactly():
    report = check(mine(lambda g: bool((g.S.fractions() <= 1).all())), max_vertices=9, examples=120)
    assert str(report).startswith(
        "mine: holds, tested on 2 to 9 vertices and not proved (exact 120, search "
    )


def test_hypotheses_that_nothing_meets_leave_it_undecided(monkeypatch):
    monkeypatch.setattr(gate, "_DRAWS_PER_EXAMPLE", 1)
    report = check(mine(lambda g: PD(g.Delta), lambda g: Zero(g.W)), max_vertices=7)
    assert report.verdicts == {"mine": "undecided"}


@pytest.mark.parametrize(
    ("formula", "assuming", "is_proved"),
    [
        (lambda g: PSD(Fraction(1, 4) * g.D - g.DeltaS), [], True),
        (lambda g: PSD(Fraction(249, 1000) * g.D - g.DeltaS), [], False),
        slow(lambda g: PSD(2 * g.DeltaS - g.Delta), [lambda g: PSD(2 * g.W - g.D)], True),
        slow(lambda g: PSD(2 * g.DeltaS - g.Delta), [w_is_psd], False),
        (lambda g: PD(g.H), [w_is_psd, proofs_check.gamma_is_positive], True),
        (lambda g: PD(g.H), [w_is_psd], False),
        (lambda g: PSD(g.G.inverse() - g.H.inverse()), REGULARIZED, True),
        slow(lambda g: PSD(g.H.inverse() - g.G.inverse()), REGULARIZED, False),
        slow(lambda g: PSD(g.H.inverse() - g.C_gamma), REGULARIZED, True),
        slow(lambda g: proofs_check.SpectrumIn01(g.H.inverse() @ g.G), REGULARIZED, True),
        (lambda g: PSD(reduce(matmul, [g.S] * 40)), [], False),  # too long to write out
        (lambda g: Zero(g.DeltaS @ g.ones), [], True),
        (lambda g: Zero((g.Delta @ g.f_clamped).U), [proofs_check.labels_reach_all], True),
        (lambda g: Zero((g.Delta @ g.f_clamped).U), [], False),
    ],
)
def test_the_search_proves_the_true_and_not_the_false(library, formula, assuming, is_proved):
    assert check_proof(prepared(mine(formula, *assuming)), library).passed == is_proved


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: claim("prop-7")(lambda g: PD(g.Delta)), InvalidInputError, "another name"),
        (lambda: claim(lambda g: PSD(g.W)), InvalidInputError, "needs a name"),
        (lambda: lambda g: PSD(g.W), InvalidInputError, "neither an id"),
        (lambda: mine(lambda g: PSD(g.W), "W is PSD"), InvalidInputError, "a function"),
        (lambda: mine(lambda g: g.W == g.W.T), InvalidInputError, "write Equal"),
        (lambda: mine(lambda g: PD(g.Delta) and PSD(g.D)), InvalidInputError, "with And"),
        (lambda: mine(lambda g: g.S.trace() >= 1), InvalidInputError, r"proofs_check.trace"),
        (lambda: mine(lambda g: PSD(g.eta * g.D)), InvalidInputError, "give a Fraction"),
        (lambda: mine(lambda g: PSD(g.Detla)), AttributeError, "Detla"),
        (lambda: mine(lambda g: g.Delta), TypeError, "not a statement"),
    ],
)
def test_a_slip_in_the_claim_is_an_error_and_no_verdict(make, error, words):
    with pytest.raises(error, match=words):
        check(make())


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (lambda g: PSD(g.W.LL + g.W.UU), "shapes L × L and U × U, which do not match"),
        (lambda g: PSD(g.Delta + g.G), "add or compare .* and U × U"),
        (lambda g: Zero(g.W.LU @ g.W.LU), "multiply .* L × U and L × U"),
        (lambda g: proofs_check.Invertible(g.W.LU), "Invertible needs a square matrix"),
        (lambda g: proofs_check.SpectrumIn01(g.S.UL), "not one of shape U × L"),
        (lambda g: Zero(g.W.LU.inverse()), "an inverse needs a square"),
        (lambda g: proofs_check.trace(g.W.LU) >= 0, "a trace needs a square"),
        (lambda g: PSD(g.G.LL), "U has no part L"),
        (lambda g: PSD(g.W + 1), "multiply I by a number"),
        (lambda g: proofs_check.Equal(g.Delta @ g.ones, 0), "write Zero"),
        (lambda g: PSD(g.replace(gamma=1).replace(W=2 * g.W).H), "in one g.replace"),
        (lambda g: g.replace(gamma=1).gamma >= 0, "only g has it"),
    ],
)
def test_a_formula_whose_shapes_do_not_fit_is_refused(formula, words):
    with pytest.raises(InvalidInputError, match=words):
        check(mine(formula))


def test_what_coq_has_checked_can_be_cited(library):
    gain = mine(lambda g: PSD(g.Delta_star_LL - g.Delta_tilde_LL), proofs_check.labels_reach_all)
    assert "Coq" in library.attempt(gain).trusts


@pytest.mark.parametrize(
    "formula",
    [
        lambda g: PD(g.H) if g.gamma > 0 else PSD(g.H),
        lambda g: g.gamma == 0 or PD(g.H),
        lambda g: PSD(g.H - min(g.gamma, 1) * g.I.UU),
        lambda g: g.gamma.denominator >= 1 and 0 <= g.gamma < 3,
    ],
)
def test_a_claim_may_branch_on_gamma(formula):
    assert check(mine(formula, w_is_psd), W=[[2, 1], [1, 2]], labeled=[0]).passed


def test_gamma_is_a_number():
    report = check(mine(lambda g: PSD(g.I.UU - g.gamma * g.I.UU)), max_vertices=4)
    assert report.counterexamples["mine"].gamma > 1


FILE = """
from proofs_check import PD, PSD, claim

@claim("false")
def bound(g):
    return PD(g.Delta)

@claim("true")
def bound(g):
    return PSD(g.Delta)
"""


def test_the_command_runs_the_claims_in_a_file(tmp_path):
    file, report = tmp_path / "my claims.py", tmp_path / "report.json"
    file.write_text(FILE)
    outcome = CliRunner().invoke(app, [str(file), "--max-vertices", "7", "--json", str(report)])
    false, true = json.loads(report.read_text())["claims"]
    assert (outcome.exit_code, false["verdict"], true["proved"]) == (1, "failed", True)
    assert CliRunner().invoke(app, shlex.split(false["replay"])[1:]).exit_code == 1


@pytest.mark.parametrize("text", ["", "raise SystemExit(0)", "1 / 0", "def"])
def test_a_file_that_gives_no_claim_gives_no_verdict(tmp_path, text):
    (tmp_path / "claims.py").write_text(text)
    assert CliRunner().invoke(app, [str(tmp_path / "claims.py")]).exit_code == 2


@pytest.mark.parametrize("asks", [lambda g: g.W == g.I, lambda g: g.W != g.I, lambda g: g.G])
def test_a_claim_cannot_branch_on_a_matrix(asks):
    @claim("branching")
    def branching(g):
        """Δ ⪰ 0 or −Δ ⪰ 0, depending on what Python would decide without looking."""
        return PSD(-g.Delta if asks(g) else g.Delta)

    with pytest.raises(InvalidInputError, match="cannot be compared"):
        check(branching)
