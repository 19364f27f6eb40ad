"""The bounds always enclose the true error, whatever the float64 path proposes."""

import math
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import jhf_ref as jhf
from jhf_ref import oracle
from jhf_ref.float64.proposal import JointProposal, Proposal
from jhf_ref.methods import METHODS as RECORDS
from jhf_ref.trusted.bounds import chebyshev
from tests.float64.hard_graphs import cases, ordinary
from tests.float64.judging import outcome
from tests.repeats import examples, slow
from tests.verification.judging import SIZES, as_if, judge, true_error

METHODS = [name for name, method in RECORDS.items() if method.formula]


def lazy(n):
    W, y = ordinary(n)
    return jhf.lazy_graph(W, 2), y


@pytest.mark.parametrize("size", SIZES)
@examples(25)
@given(cases(most=7), st.sampled_from(["joint", "joint", *METHODS]), st.sampled_from([0, 1e-4]))
def test_on_hard_graphs(size, case, method, noise):
    judge(case.W, case.y, case.gamma, method, size, noise)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("method", "gamma"), [("joint", 0), ("joint", math.inf), *((m, 0.1) for m in METHODS)]
)
def test_on_an_ordinary_graph_they_are_tight_and_proved(size, method, gamma):
    W, y = lazy(8)
    report = judge(W, np.column_stack([y, 1e-9 * y**2, 0 * y]), gamma, method, size, 1e-3)
    assert report.error_upper - report.error_lower < 1e-12
    assert (report.verdict, report.chance_of_error) == ("wrong", 0)


@pytest.mark.parametrize("scale", [1e-310, 1e-150, 1e300])
def test_labels_of_any_size(scale):
    W, y = lazy(6)
    assert judge(W, y * scale, 0.5, "joint", "no digits").verdict == "right"


def test_a_graph_that_is_not_psd_is_tested_through_H():
    W, y = np.eye(9) + np.eye(9, k=1) + np.eye(9, k=-1), np.r_[1, np.full(7, np.nan), -1]
    dominant, tested = (judge(W, y, gamma, "joint", "no factorization") for gamma in (1.5, 1.3))
    assert (dominant.verdict, dominant.chance_of_error) == ("right", 0)
    assert (tested.verdict, tested.chance_of_error > 0) == ("right", True)


LIES = {
    "correction": lambda self, R, share: np.ones_like(R),
    "potential": lambda self: np.ones((len(self.Y), 1)),
    "least_eigenvalue": lambda self: 50.0,
    "least_walk_eigenvalue": lambda self: 0.9,
}


@pytest.mark.parametrize(
    ("lie", "off"),
    [
        (lie, off) if lie is None or off == 0.1 else slow(lie, off)
        for lie in (None, *LIES)
        for off in (1e-9, 0.1, math.nan)
    ],
)
@pytest.mark.parametrize("size", SIZES[1:])
@pytest.mark.parametrize("method", METHODS[:2])
def test_a_wrong_proposal_gives_no_wrong_bound(lie, size, method, off):
    sound = Proposal.__init__

    def wrong(self, *arguments):
        sound(self, *arguments)
        self.Y = self.Y + off

    # Weak labels make a constant the error that leaves the least residual.
    W, y = ordinary(7)
    W[np.ix_(~np.isnan(y), np.isnan(y))] *= 1e-4
    W = np.minimum(W, W.T)
    lies = {lie: LIES[lie]} if lie else {}
    proposal = JointProposal if method == "joint" else Proposal
    with patch.multiple(proposal, __init__=wrong, create=True, **lies):
        for graph in (W, jhf.lazy_graph(W, 2)):
            judge(graph, np.column_stack([y, 0 * y]), 0, method, size)


def test_a_large_graph_with_a_known_answer():
    n = 30_000
    W = sparse.diags_array([0.25, 1.0, 0.25], offsets=[-1, 0, 1], shape=(n + 1, n + 1))
    y = np.r_[0, np.full(n - 1, np.nan), n]
    assert jhf.verify(W, y, np.arange(n + 1), method="clamped").error_upper < 1e-10 * n


@pytest.mark.parametrize("gamma", [0, 0.1])
def test_definiteness_is_proved_outright_or_tested_and_never_assumed(gamma):
    W, y = ordinary(9, 3.0)
    assert judge(W, y, gamma, "joint", "sparse").chance_of_error == 0
    tested = judge(W, y, gamma, "joint", "no factorization")
    assert tested
    assert "shown by a random test; its chance of error is 2e-32" in str(tested)
    with patch.object(chebyshev, "exceeds", return_value=False):
        report = judge(W, y, gamma, "joint", "no factorization")
    assert (report.verdict, report.chance_of_error) == ("undecided", 0)
    assert "could not be proved far enough from singular" in str(report)


@pytest.mark.parametrize("size", SIZES[:2])
def test_on_the_hard_tier(size):
    verdicts = []
    for method in METHODS[:3]:
        for case in oracle.cases("hard"):
            if case.op != RECORDS[method].function or not case.expected:
                continue
            given, f = case.input, case.expected["f"].array()
            with as_if(size):
                report, _ = outcome(
                    jhf.verify, given.W, given.responses(), f, given.gamma or 0, method=method
                )
            if not isinstance(report, str):
                digits = np.ravel(np.array(case.expected["f"].digits, dtype=object))
                error = true_error(f, [each and Fraction(each) for each in digits])
                assert report.error_lower <= error <= report.error_upper
                verdicts.append(report.verdict)
    assert "right" in verdicts
    assert set(verdicts) <= ({"right"} if size == "small" else {"right", "undecided"})
