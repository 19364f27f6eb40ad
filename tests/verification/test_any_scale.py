"""A verdict decides every class, however small its score, and excuses none."""

import subprocess
import sys
import sysconfig
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.certify import scaled
from jhf_ref.certify.supersolutions import Supersolutions
from tests.float64 import tridiagonal as true
from tests.float64.test_tails import ladder, uneven
from tests.float64.tridiagonal import ends, path, signs
from tests.verification.judging import as_if


def as_floats(values):
    """With the least float of its sign for a value that underflows."""
    rounded = np.array(values, dtype=float)
    return np.where(rounded == 0, signs(values) * 5e-324, rounded)


def joint():
    W, y = jhf.lazy_graph(uneven(400, 6)), ends(400)
    return W, y, true.joint(W, y, 1), {"gamma": 1}


def alternating():
    W, y = sparse.csr_array(path(np.ones(699)) + 0.5 * sparse.eye_array(700)), ends(700, 1, -0.7)
    return W, y, true.joint(W, y, 100), {"gamma": 100}


def spreading():
    W, y = uneven(1000, 2), ends(1000, 1 / 3, -1 / 2)
    return W, y, true.spreading(W, y, 0.2), {"method": "spreading", "alpha": 0.2}


def spreading_from_zeros():
    W, y = uneven(1000, 2), np.nan_to_num(ends(1000))
    return W, y, true.spreading(W, y, 0.2), {"method": "spreading", "alpha": 0.2}


def clamped():
    W, y = ladder(2500)
    W = sparse.csr_array(W + sparse.triu(W))
    return W, y, true.soft(W, y, 0), {"method": "clamped"}


def soft():
    W, y = ladder(2500)
    return W, y, true.soft(W, y, 0.3), {"method": "soft", "eta": 0.3}


def semi_supervised():
    W, y = ladder(2500)
    f = true.soft(W, y, 0, true.smooth(W, true.soft(W, y, 0)))
    return W, y, f, {"method": "semi_supervised"}


@pytest.mark.parametrize(
    "case", [joint, alternating, spreading, spreading_from_zeros, clamped, soft, semi_supervised]
)
def test_the_truth_is_right_and_one_reversed_sign_is_wrong(case):
    W, y, expected, options = case()
    f = as_floats(expected)
    least = min((i for i, value in enumerate(expected) if value), key=lambda i: abs(expected[i]))
    assert abs(expected[least]) < true.MP.mpf("1e-330")
    with as_if("no digits"):
        assert jhf.verify(W, y, f, **options)
        f[least] *= -1
        report = jhf.verify(W, y, f, **options)
    assert (report.verdict, report.changed_classes, report.undecided_classes) == ("wrong", 1, 0)
    assert report.worst[0].vertex == least
    assert np.sign(report.worst[0].true) == -np.sign(f[least])


def test_a_score_that_underflows_to_zero_has_lost_its_class():
    W, y, expected, options = spreading()
    f = np.array(expected, dtype=float)
    assert jhf.verify(W, y, f, **options).changed_classes == np.count_nonzero(f == 0) > 0


def test_an_answer_in_a_longer_type_keeps_its_tiny_scores():
    W, y = jhf.lazy_graph(path(np.ones(19))), ends(20)
    f = jhf.exact.joint_harmonic(W, y, 1e100).f
    assert abs(f[9]) < Fraction(1, 10**400)
    assert jhf.verify(W, y, f, 1e100)


def test_a_class_past_the_limit_of_work_is_no_pass(monkeypatch):
    monkeypatch.setattr(scaled, "MAX_PRODUCTS", 5000)
    W, y, options = jhf.lazy_graph(uneven(60, 6), loops=1), ends(60), {"gamma": 1}
    expected = true.joint(W, y, 1)
    with as_if("no digits"):
        report = jhf.verify(W, y, as_floats(expected), **options)
    assert (report.verdict, report.scores_verdict) == ("undecided", "right")
    assert "classes could not be decided, although the scores pass" in str(report)
    assert jhf.verify(W, y, as_floats(expected), **options)  # A small graph has certified digits.


def test_weak_links_behind_labels_of_zero():
    W, y = ladder(60)
    W = W.tolil()
    W[28:32, 28:32] *= 1e30
    y[28:32] = np.nan
    f = as_floats(true.soft(W, y, 0))
    with as_if("no digits"):
        assert jhf.verify(W, y, f, method="clamped")
        f[29] *= -1
        assert jhf.verify(W, y, f, method="clamped").changed_classes == 1


@pytest.mark.parametrize(
    "options",
    [{"method": "clamped"}, {"gamma": 1}, {"gamma": np.inf}, {"method": "semi_supervised"}],
)
def test_a_score_that_is_exactly_zero_is_a_tie(options):
    W, y = jhf.lazy_graph(path(np.ones(9))), [1, None, -1, 0, 0, 0, 0, None, None, None]
    f = (
        jhf.methods.estimator_of(options.get("method", "joint"), **_own(options))
        .fit(jhf.exact, W, y)
        .f
    )
    assert not f[-1]
    for noise in (0, 1e-9, -1e-9):
        assert jhf.verify(W, y, [*f[:-1], noise], **options)


def _own(options):
    return {name: value for name, value in options.items() if name != "method"}


@pytest.mark.parametrize(
    ("values", "is_judged"),
    [
        ([1 / 3, -1 / 2], True),
        ([1, 0, -1], True),
        ([2, 1, -1, -2] * 2, True),
        ([0.3, 1.7, -0.4, -2.1], False),
    ],
)
def test_codes_are_read_by_their_sign_and_measurements_are_not(values, is_judged):
    W, y = uneven(100, 0), np.full(100, np.nan)
    y[: len(values)] = values
    f = np.array(true.spreading(W, y, 0.2), dtype=float)
    report = jhf.verify(W, y, np.where(abs(f) < 2e-7, -f, f), method="spreading", alpha=0.2)
    assert report.changed_classes == (np.count_nonzero(abs(f) < 2e-7) if is_judged else None)


def test_rows_of_zeros_do_not_hide_one_hot_classes():
    W, y = uneven(100, 0), np.zeros((100, 2))
    y[[0, -1]] = np.eye(2)
    f = np.array([true.spreading(W, column, 0.2) for column in y.T], dtype=float).T
    assert jhf.verify(W, y, f, method="spreading", alpha=0.2)
    assert jhf.verify(W, y, f.round(12), method="spreading", alpha=0.2).reason == "classes"


@pytest.mark.parametrize("large", [1e7, 1e300])
@pytest.mark.parametrize(("first", "last"), [(1, 2), (0, 0)])
def test_a_label_loosens_no_other_component(large, first, last):
    W = sparse.block_diag([path(np.ones(2999)), [[1.0]]], format="csr")
    y, f = np.r_[ends(3000, first, last), large], np.r_[np.linspace(first, last, 3000), large]
    assert jhf.verify(W, y, f * (1 + 1e-7), method="clamped")
    f[1500] += 1e-5
    report = jhf.verify(W, y, f, method="clamped")
    assert (report.verdict, report.allowed) == ("wrong", 1e-6)
    assert report.worst[0].vertex == 1500


FLUSHING = """
import ctypes, ctypes.util, jhf_ref as jhf
libm, environment = ctypes.CDLL(ctypes.util.find_library("m")), (ctypes.c_uint32 * 8)()
libm.fegetenv(environment)
environment[7] |= {bits}  # the SSE unit's control word
libm.fesetenv(environment)
for verdict, answer in ((jhf.verify, [0, 0.5, 1]), (jhf.verify_classes, [0, 0, 1])):
    try:
        verdict([[0, 1, 0], [1, 0, 1], [0, 1, 0]], [0, None, 1], answer, method="clamped")
    except jhf.NotCertifiedError as refusal:
        print(refusal)
"""


@pytest.mark.slow
@pytest.mark.skipif(sysconfig.get_platform() != "linux-x86_64", reason="sets x86's flags")
@pytest.mark.parametrize(
    ("bits", "words"), [(0x8000, "flush subnormal"), (0x40, "flush subnormal"), (0x4000, "nearest")]
)
def test_no_verdict_is_given_on_a_processor_that_has_left_the_model(bits, words):
    command = [sys.executable, "-c", FLUSHING.format(bits=bits)]
    assert subprocess.run(command, capture_output=True, text=True).stdout.count(words) == 2


@pytest.mark.parametrize("others", [[1e7], [1e7, -1e7], [0.3, -1.7, 2.9]])
def test_labels_in_another_component_hide_no_sign(others):
    chain = np.eye(200, k=1) + np.eye(200, k=-1)
    W = sparse.block_diag([chain, np.ones((len(others), len(others)))], format="csr")
    y = np.concatenate([ends(200), others])
    f = jhf.label_spreading(W, y, 0.2).f
    reversed_far_out = np.where(np.abs(f) < 1e-7, -f, f)
    assert jhf.verify(W, y, f, method="spreading", alpha=0.2).verdict == "right"
    report = jhf.verify(W, y, reversed_far_out, method="spreading", alpha=0.2)
    assert (report.reason, report.changed_classes) == ("classes", (reversed_far_out != f).sum())


def test_the_zeros_of_a_dense_graph_cost_no_work(monkeypatch):
    W, y, f, request = alternating()
    monkeypatch.setattr(scaled, "MAX_PRODUCTS", 10**7)
    with as_if("no digits"):
        assert jhf.verify(W.toarray(), y, as_floats(f), **request).verdict == "right"


def verdict_on_the_truth(case):
    W, y, f, request = case()
    with as_if("no digits"):
        return jhf.verify(W, y, as_floats(f), **request).verdict


def test_heavy_loops_need_no_lifting(monkeypatch):
    monkeypatch.setattr(scaled, "Lifting", None)
    assert verdict_on_the_truth(joint) == "right"


@pytest.mark.parametrize("case", [joint, spreading])
def test_a_decaying_fit_needs_no_solve_for_its_supersolution(case, monkeypatch):
    monkeypatch.setattr(Supersolutions, "solved", None)
    assert verdict_on_the_truth(case) == "right"


@pytest.mark.parametrize("case", [joint, spreading])
def test_a_guess_that_leaves_a_class_open_is_followed_by_a_solve(case, monkeypatch):
    def too_wide(self):
        found = self.solved()
        return replace(found, radius=found.radius + 2 * found.sizes)

    monkeypatch.setattr(Supersolutions, "guessed", too_wide)
    monkeypatch.setattr(scaled, "Lifting", None)
    assert verdict_on_the_truth(case) == "right"


@pytest.mark.parametrize("case", [joint, spreading, semi_supervised])
def test_the_answer_is_only_read(case):
    W, y, f, request = case()
    answer = as_floats(f)
    answer[[3, 5]] = np.nan, -np.inf
    answer.flags.writeable = False
    assert jhf.verify(W, y, answer, **request).verdict == "wrong"


def test_a_lost_sign_is_shown_beside_the_true_one():
    A = sparse.csr_array(path(np.resize([0.1, 1, 1, 0.1, 0.1], 59)))
    W, y = jhf.lazy_graph(A, loops=1), ends(60)
    y[14] = 0
    f = true.joint(W, y, 0.1)
    rounded = as_floats(f)
    report = jhf.verify(W, y, np.where(np.abs(rounded) < 1e-9, -rounded, rounded), 0.1)
    assert report.reason == "classes"
    assert np.array_equal(np.sign(report.f), signs(f))
