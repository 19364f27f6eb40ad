"""The search must refute subtle false claims on any seed, and never a true one."""

import json
import os
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import jhf_ref as jhf
from proofs_check import PD, PSD, check, claim, unit_scale, w_is_psd
from proofs_check.counterexamples.search import CounterexampleSearch
from proofs_check.counterexamples.shrinking import shrunk
from proofs_check.language.case import ExactCase
from proofs_check.running.conjectures import prepared
from proofs_check.running.gate import _ROUNDS_FOR_A_CONJECTURE
from proofs_check.trials.subjects import SmallSubject
from tests.gate.false_claims import FALSE_CLAIMS, NORMALIZED, REGULARIZED, size
from tests.gate.graphs import GENERIC


def one_label(W):
    rows = tuple(tuple(map(Fraction, row)) for row in np.asarray(W, dtype=object))
    return ExactCase(rows, (Fraction(1), *[None] * (len(rows) - 1)), Fraction(0))


def two_clusters(size):
    return one_label(np.kron([[1, 0.375], [0.375, 1]], np.ones((size, size))))


def star(leaves, weight):
    W = np.eye(leaves + 1, dtype=object)
    W[0, 1:] = W[1:, 0] = weight
    return one_label(W)


SAVED = json.loads(Path(__file__).with_name("false_claims.json").read_text())
KNOWN = {id: ExactCase.from_json(json.dumps(case)) for id, case in SAVED.items()} | {
    "degrees-below-a-hundred": one_label(np.ones((101, 101))),
    "joint-laplacian-below-twenty": two_clusters(62),
    "degrees-are-alike": star(225, Fraction(1, 15)),
    "penalty-cancels": replace(two_clusters(31), gamma=Fraction(1)),
    "no-exact-zero": ExactCase.from_edges({"02": "1/3", "12": "2/3"}, [2, -1, None]),
    "columns-sum-to-four": star(25, Fraction(1, 5)),
    "columns-of-any-graph": star(40, 1),
    "walks-are-short": one_label(sum(np.eye(30, k=k) for k in (-1, 0, 1))),
    "no-faint-graph": star(1, Fraction(1, 10**16)),
    "trace-is-small": one_label(np.eye(31)),
    "signless-laplacian-is-definite": one_label([[0, 1], [1, 0]]),
    "degrees-are-one-at-least": one_label(np.eye(2) / 2),
    "weights-are-modest": one_label(np.eye(2) * 1e16),
    "degrees-are-not-tiny": one_label(np.eye(2) / 1e16),
    "loops-weigh-most": one_label([[1, 2000], [2000, 2000**2]]),
    "one-heavy-loop": one_label([[1, 0], [0, 10**10]]),
    "labels-touch-labels": one_label([[0, 1], [1, 1]]),
    "walks-mix": one_label([[0, 1], [1, 0]]),
    "a-window-of-scale": one_label([[0, 300.5], [300.5, 0]]),
}


@pytest.mark.slow
@pytest.mark.parametrize("id", FALSE_CLAIMS)
def test_each_claim_of_the_corpus_is_false(id):
    failure = SmallSubject(KNOWN[id]).failure(FALSE_CLAIMS[id])
    assert failure.detail == "it is false in exact arithmetic"


def normalized(false):
    """Far from unit scale many of these are plainly false, so this is the harder search."""
    return replace(false, assuming=[unit_scale, *false.assuming])


@pytest.mark.slow
@pytest.mark.parametrize(
    "false",
    [
        *(pytest.param(false, id=id) for id, false in FALSE_CLAIMS.items()),
        *(pytest.param(normalized(FALSE_CLAIMS[id]), id=f"{id}-normalized") for id in NORMALIZED),
    ],
)
def test_the_search_refutes_it(false, monkeypatch):
    monkeypatch.setattr(CounterexampleSearch, "_smaller", lambda _, failure: failure)
    for seed in range(int(os.environ.get("JHF_SEEDS", 1))):
        search = CounterexampleSearch(prepared(false), seed, 256)
        assert search.run(_ROUNDS_FOR_A_CONJECTURE).detail == "it is false in exact arithmetic"


def test_an_overshoot_is_found_and_another_implementation_confirms_it():
    report = check(FALSE_CLAIMS["twice-the-labels"], max_vertices=8)
    case = report.counterexamples["twice-the-labels"]
    W, y = np.array(case.W, dtype=float), np.array(case.y, dtype=float)
    assert np.linalg.eigvalsh(W)[0] > -1e-12
    assert abs(jhf.joint_harmonic(W, y, float(case.gamma)).f).max() > 2 * np.nanmax(abs(y))


@pytest.mark.parametrize(
    "formula",
    [
        lambda g: PD(g.H),  # singular to round-off at a tiny γ
        lambda g: PSD(Fraction(1, 4) * g.D - g.DeltaS),  # attained
        lambda g: size(g.f_infinity) <= size(g.Y_L),
        lambda g: all(x.denominator > 0 for x in g.S.fractions().flat),  # not for floats
    ],
)
@pytest.mark.parametrize("rounds", [0.3, pytest.param(1, marks=pytest.mark.slow)])
def test_rounding_refutes_nothing(formula, rounds):
    found = CounterexampleSearch(claim("true", assuming=REGULARIZED)(formula), 0, 20).run(rounds)
    assert found.passed
    assert found.instances > 20


@pytest.mark.parametrize("rounds", [0.2, pytest.param(1, marks=pytest.mark.slow)])
def test_a_seed_fixes_the_search(rounds):
    bound = prepared(claim("true", assuming=[w_is_psd])(lambda g: PSD(g.Delta - g.DeltaS)))
    searches = (CounterexampleSearch(bound, seed, 9) for seed in (0, 0, 1))
    first, again, other = (search.run(rounds).sizes for search in searches)
    assert first == again != other


def test_a_search_with_no_time_left_tries_only_the_witnesses():
    bound = prepared(claim("true")(lambda g: PSD(g.Delta)))
    hurried, short = (
        CounterexampleSearch(bound, 0, 9).run(*limits) for limits in [(30, 0), (0.2,)]
    )
    assert 0 < hurried.instances < short.instances


def test_shrinking_leaves_few_vertices_and_short_numbers():
    small = shrunk(GENERIC, lambda case: any(Fraction(1, 4) < w < 1 for r in case.W for w in r))
    assert small.n == 2
    assert max(w.denominator for row in small.W for w in row) <= 16
