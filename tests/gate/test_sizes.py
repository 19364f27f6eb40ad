"""Claims that are true of small graphs, or of one value of a parameter, must not pass."""

from dataclasses import replace
from fractions import Fraction
from itertools import islice
from random import Random

import numpy as np
import pytest

from jhf_ref.strategies import FAMILIES, PSD_FAMILIES, families
from proofs_check.claims import CLAIMS
from proofs_check.claims.vocabulary import unit_scale
from proofs_check.language.claim import Claim
from proofs_check.language.statements import PSD
from proofs_check.running.gate import Gate
from proofs_check.trials import sampling
from proofs_check.trials.production import Production
from proofs_check.trials.sampling import sample
from proofs_check.trials.subjects import SmallSubject
from tests.gate.graphs import GENERIC

LOOPS_WEIGH_A_SEVENTH = Claim(
    "made-up",
    "",
    "S_ii ≥ 1/7",
    lambda g: bool(min(g.S.fractions().diagonal()) >= Fraction(1, 7)),
    [unit_scale],
    up_to="exact",
)


def test_a_claim_that_is_true_up_to_seven_vertices_is_refuted_on_eight():
    (check,) = Gate().check(LOOPS_WEIGH_A_SEVENTH).checks
    assert (check.status, check.largest) == ("failed", 8)
    assert max(map(sum, check.failing_case.W)) > 7


def test_the_limit_can_be_lowered(monkeypatch):
    monkeypatch.setattr("proofs_check.running.gate._ROUNDS_FOR_A_CONJECTURE", 0.5)
    result = Gate(max_vertices=7).check(LOOPS_WEIGH_A_SEVENTH)
    assert [(check.status, check.largest) for check in result.checks] == [("passed", 7)] * 2


@pytest.mark.slow
def test_a_claim_that_is_true_up_to_sixty_vertices_is_refuted_in_float64():
    claim = Claim("made-up", "", "", lambda g: PSD(60 * g.I - g.ones @ g.ones.T))
    exact, _, rounded = Gate().sample(claim)
    assert (exact.status, rounded.status, rounded.largest) == ("passed", "failed", 64)


@pytest.mark.slow
def test_the_limit_can_be_raised():
    sizes = [case.n for case in islice(sampling.pool(0, 80), 30)]
    assert (max(sizes), max(n for n in sizes if n <= 16)) == (80, 16)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("n", [20, pytest.param(70, marks=pytest.mark.slow)])
def test_a_large_graph_keeps_the_promises_of_its_family(family, n):
    W, y = families.drawn(Random(0), family, n)
    assert (W.astype(float) == W).all()
    assert (np.linalg.eigvalsh(W.astype(float))[0] > -1e-12) == (family in PSD_FAMILIES)
    assert 0 < list(y).count(None) < n


def test_the_extreme_graphs_are_positive_definite():
    for W, _ in families.extremes(Random(0), 64):
        assert (W.diagonal() == 1).all()
        assert np.linalg.eigvalsh(W.astype(float))[0] > 1e-4


@pytest.mark.parametrize("id", ["eq-19", "clamping-is-optimal"])
def test_eta_and_the_loss_are_drawn(id, monkeypatch):
    seen, sound = [], Production.boundary

    def watched(g, loss, eta):
        seen.append((loss.middle.tobytes(), eta))
        return sound(g, loss, eta)

    monkeypatch.setattr(Production, "boundary", watched)
    sample(CLAIMS[id], [replace(GENERIC, y=(None, k, None, -1, None)) for k in range(9)], 100)
    assert all(len(set(column)) > 3 for column in zip(*seen, strict=True))
    assert len(seen) == 9


@pytest.mark.parametrize("id", ["weak-strong-mixture", "weak-strong-signs"])
def test_epsilon_is_drawn(id):
    cases = [replace(GENERIC, y=(None, k, None, -1, None)) for k in range(9)]
    assert len({SmallSubject(case).case_for(CLAIMS[id]).values for case in cases}) > 3
