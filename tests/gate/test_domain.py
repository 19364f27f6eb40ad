"""A claim has one domain, that of the proofs, and rounding takes nothing from a proof."""

from dataclasses import replace
from fractions import Fraction
from itertools import islice
from random import Random

import numpy as np
import pytest

from jhf_ref import float64
from jhf_ref.arithmetic.multiprecision import CONTEXT
from jhf_ref.problem import Problem
from proofs_check import (
    PD,
    PSD,
    And,
    Equal,
    Iff,
    Implies,
    Nonnegative,
    Zero,
    api,
    check,
    claim,
    gamma_is_positive,
    no_loops,
    unit_scale,
    w_is_psd,
)
from proofs_check.claims import CLAIMS
from proofs_check.counterexamples.domain import Domain, drawn
from proofs_check.running import gate, real_data
from proofs_check.running.conjectures import prepared
from proofs_check.running.given import GivenGraphGate
from proofs_check.trials import sampling
from proofs_check.trials.judges import InconclusiveError
from proofs_check.trials.subjects import LargeSubject, SmallSubject
from tests.gate.graphs import GENERIC


@pytest.fixture(autouse=True)
def quick(monkeypatch, library):
    monkeypatch.setattr(gate, "_ROUNDS_FOR_A_CONJECTURE", 0.5)
    monkeypatch.setattr(api, "_LIBRARY", library)
    monkeypatch.setattr(real_data, "real_subjects", dict)


def mine(formula, *assuming):
    return claim("mine", assuming=assuming)(formula)


def diagonal(g):
    return g.W.fractions().diagonal()


@pytest.mark.parametrize(
    "formula",
    [
        lambda g: PD(g.D + g.W),
        lambda g: PSD(g.D - g.I),
        lambda g: PSD(1000 * g.I - g.D),
        lambda g: PD(g.D_tilde_LL),
        lambda g: len(set(diagonal(g))) == 1,
    ],
)
def test_what_needs_the_normalization_fails_without_it(formula):
    assert gate.Gate(max_vertices=5).sample(prepared(mine(formula)))[0].status == "failed"
    assert check(mine(formula, unit_scale), max_vertices=5).verdicts == {"mine": "holds"}


@pytest.mark.parametrize("hypothesis", [no_loops, lambda g: not any(diagonal(g))])
def test_no_loops_can_be_met(hypothesis):
    true = mine(lambda g: g.S.fractions().trace() == 0, hypothesis)
    assert check(true, max_vertices=5).verdicts == {"mine": "holds"}
    false = mine(lambda g: PD(g.D + g.W), hypothesis)
    W = np.array(check(false, max_vertices=5).counterexamples["mine"].W, dtype=float)
    assert not W.diagonal().any()
    assert W.sum(axis=1).min() > 0
    assert np.linalg.eigvalsh(np.diag(W.sum(axis=1)) + W)[0] < 1e-12 * W.max()


def is_in_the_domain(W):
    return (W == W.T).all() and W.min() >= 0 and W.sum(axis=1).min() > 0


def test_each_trial_is_in_the_domain_and_exact_in_floats():
    for case in islice(sampling.pool(0, 20), 170):
        W = np.array(case.W, dtype=object)
        assert is_in_the_domain(W)
        assert (W.astype(float) == W).all()


@pytest.mark.parametrize("assuming", [[], [no_loops], [unit_scale]])
def test_each_step_of_the_search_is_in_the_domain(assuming):
    claim = mine(lambda g: PSD(g.Delta), *assuming)
    domain = Domain(claim, 6)
    random = Random(0)
    for _ in range(100):
        candidate = domain.nearest(domain.step(random, drawn(random, 4), may_reweight=True))
        W = np.array(candidate.exact.W, dtype=object)
        assert is_in_the_domain(W)
        assert np.allclose(W.astype(float), candidate.W, rtol=1e-14, atol=0)
        assert SmallSubject(candidate.exact).qualifies(claim)


def test_a_large_graph_is_judged_at_its_own_scale():
    W = 4 * np.eye(20) + np.eye(20, k=1) + np.eye(20, k=-1)  # The degrees are 5 and 6.
    assert check(mine(lambda g: PSD(2 * g.I - g.D)), W=W, labeled=[0]).verdicts["mine"] == "failed"
    assert check(mine(lambda g: PSD(g.D - 2 * g.I)), W=W, labeled=[0]).passed


def test_fifty_digits_refute_nothing_far_from_unit_scale():
    W = tuple(tuple(Fraction(10**40, 3) * w for w in row) for row in GENERIC.W)
    true = prepared(mine(lambda g: Zero(g.DeltaS @ g.ones)))
    result = GivenGraphGate.of_case(replace(GENERIC, W=W)).check(true)
    assert result.verdict == "holds"


@pytest.mark.parametrize("connective", [Implies, Iff])
def test_a_condition_that_holds_only_to_round_off_refutes_nothing(connective):
    W = 2.0**70 * (4 * np.eye(20) + np.eye(20, k=1) + np.eye(20, k=-1))  # Beside it, γ is lost.
    true = mine(lambda g: connective(Equal(g.H, g.DeltaS.UU), Zero(g.G)))
    assert check(true, W=W, labeled=[0]).verdicts == {"mine": "holds"}
    false = mine(lambda g: And(Equal(g.H, g.DeltaS.UU), Zero(g.G)))
    assert check(false, W=W, labeled=[0]).verdicts == {"mine": "failed"}


def commutes(g):
    return Equal(g.G @ g.DeltaS.UU, g.DeltaS.UU @ g.G)


def data_set(n):
    W = float64.kernel_graph(np.random.default_rng(0).normal(size=(n, 2)), 1.0)
    y = np.r_[1, -1, np.full(n - 2, np.nan)]
    return LargeSubject.at_gammas(Problem.of(W, y), [Fraction(1, 3)])


def test_round_off_leaves_a_proved_claim_decided_and_is_reported(monkeypatch):
    monkeypatch.setattr(real_data, "real_subjects", lambda: {"kernel": data_set(20)})
    proved = check(mine(lambda g: PSD(g.DeltaS), w_is_psd, commutes), max_vertices=5)
    assert (proved.verdicts, proved.proved) == ({"mine": "holds"}, {"mine": True})
    assert "float64 left out" in str(proved)
    tested = check(mine(lambda g: Nonnegative(g.ones @ g.ones.T - g.S), commutes), max_vertices=5)
    assert tested.verdicts == {"mine": "undecided"}


def test_a_proved_claim_fails_if_float64_disagrees_behind_a_hidden_trial(monkeypatch):
    sound = float64.joint_harmonic

    def wrong_on_one(W, *arguments, **options):
        fit = sound(W, *arguments, **options)
        return replace(fit, f=-fit.f) if len(W) == 21 else fit

    data = {"hidden": data_set(20), "wrong": data_set(21)}
    monkeypatch.setattr(real_data, "real_subjects", lambda: data)
    monkeypatch.setattr(float64, "joint_harmonic", wrong_on_one)
    true = mine(lambda g: Equal(g.f, g.S @ g.Y(g.Y_hat_U)), w_is_psd, gamma_is_positive)
    for subject in data["hidden"]:
        monkeypatch.setattr(subject, "trial", hide)
    report = check(true, max_vertices=5)
    assert report.verdicts == {"mine": "failed"}
    assert "on the wrong data" in str(report)


def hide(*_):
    raise InconclusiveError("round-off")


def test_a_stalled_eigenvalue_iteration_refutes_nothing(monkeypatch):
    def stall(_):
        raise RuntimeError("qr: failed to converge after 201 steps")

    monkeypatch.setattr(CONTEXT, "schur", stall)
    result = GivenGraphGate.of_case(GENERIC).check(CLAIMS["prop-8"])
    assert (result.verdict, result.left_out[0].kind) == ("holds", "high-precision")
