"""What any user would call wrong is wrong, and a sound answer is right."""

import json

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import linalg

import jhf_ref as jhf
from jhf_ref.verification.report import as_json
from tests.repeats import repeats


def path(n, loops=0.0):
    return sparse.diags_array([1.0, loops, 1.0], offsets=[-1, 0, 1], shape=(n, n), format="csr")


def ends(n, first, last):
    return np.r_[first, np.full(n - 2, np.nan), last]


def literal_joint(W, y, gamma, solve):
    S = sparse.diags_array(1 / W.sum(axis=1)) @ W
    K, U, Y = (W - W @ S).tocsr(), np.isnan(y), np.nan_to_num(y)
    Y[U] = solve((K[U][:, U] + gamma * sparse.eye_array(U.sum())).tocsc(), -(K @ Y)[U])
    return S @ Y


@pytest.fixture(scope="module")
def blobs():
    X = np.random.default_rng(0).normal(size=(2000, 2)) + np.repeat([[0, 0], [4, 0]], 1000, axis=0)
    W, y = jhf.neighbor_graph(X, 10), np.full(2000, np.nan)
    y[:3], y[1000:1003] = 1, -1
    return W, y, literal_joint(W, y, 100, linalg.spsolve)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda f: np.where(abs(f) < 4e-7, -f, f),
        lambda f: np.where(abs(f) < 1e-13, -f, f),
        lambda f: f.round(6),
        lambda f: f.round(9),
    ],
)
def test_a_changed_class_is_wrong_however_small_its_score(blobs, spoil):
    W, y, f = blobs
    report = jhf.verify(W, y, spoil(f), 100)
    assert (report.verdict, report.reason) == ("wrong", "classes")
    changed = np.count_nonzero(np.sign(spoil(f)) != np.sign(f))
    assert changed - 5 <= report.changed_classes <= changed
    assert str(report).startswith(f"wrong: the answer changes {report.changed_classes:,} predicted")
    assert all(np.sign(miss.given) != np.sign(f[miss.vertex]) for miss in report.worst)


def test_flipped_signs_far_below_round_off_are_no_noise():
    W, y = path(60, 3.0), ends(60, 1, -1)
    f = literal_joint(W, y, 5, linalg.spsolve)
    flipped = np.where(abs(f) < 1e-18, -f, f)
    assert abs(f).min() < 1e-20
    assert jhf.verify(W, y, flipped, 5).reason == "classes"


def test_one_option_judges_the_scores_alone(blobs):
    W, y, f = blobs
    report = jhf.verify(W, y, f.round(6), 100, scores_only=True)
    assert report.verdict == "right"
    assert report.changed_classes > 1000


@pytest.mark.parametrize(
    "coding",
    [
        lambda y: np.c_[y, -y],
        lambda y: np.c_[(y > 0) / 3, (y < 0) / 2] + 0 * y[:, None],
        *repeats(lambda y: np.c_[y > 0, y < 0] + 0 * y[:, None]),
        lambda y: np.c_[y, y * np.cos(np.arange(2000))],
    ],
)
def test_classes_are_found_in_any_coding(blobs, coding):
    W, y, _ = blobs
    f = np.column_stack([literal_joint(W, column, 100, linalg.spsolve) for column in coding(y).T])
    assert jhf.verify(W, coding(y), f, 100)
    assert jhf.verify(W, coding(y), f.round(7), 100).reason == "classes"


def test_an_answer_in_single_precision_is_right_while_it_keeps_its_signs():
    W, y = path(40, 3.0), ends(40, 1, -1)
    assert jhf.verify(W, y, literal_joint(W, y, 5, linalg.spsolve).astype(np.float32), 5)


def test_an_iteration_that_never_reaches_the_middle_loses_its_classes():
    W, y = path(400, 3.0), ends(400, 1, -1)
    iterated = literal_joint(W, y, 5, lambda H, b: linalg.cg(H, b, rtol=1e-11)[0])
    report = jhf.verify(W, y, iterated, 5)
    lost = np.sign(iterated) != np.repeat([1, -1], 200)
    assert (report.verdict, report.scores_verdict) == ("wrong", "right")
    assert (report.changed_classes, report.undecided_classes) == (lost.sum(), 0)
    true = literal_joint(W, y, 5, linalg.spsolve)
    assert report.lost_below == pytest.approx(abs(true[lost]).max(), rel=1e-5)
    for words in ("the scores pass", "where the true scores are below", "scores_only=True"):
        assert words in str(report)
    assert jhf.verify(W, y, iterated, 5, scores_only=True)


@pytest.mark.parametrize("labels", [(1, -1), (0, 1)])
def test_a_vertex_on_the_boundary_is_a_tie(labels):
    f = np.linspace(*labels, 1001)
    for nudge in (-1e-7, 1e-7):
        report = jhf.verify(path(1001), ends(1001, *labels), f + nudge, method="clamped")
        assert (report.verdict, report.changed_classes, report.undecided_classes) == ("right", 0, 0)


def test_an_offset_does_not_inflate_the_scale():
    y, f = ends(13, 1_700_000_000, 1_700_001_200), 1_700_000_000 + 100.0 * np.arange(13)
    assert jhf.verify(path(13), y, f[::-1], method="clamped").verdict == "wrong"
    assert jhf.verify(path(13), y, f, method="clamped").allowed == pytest.approx(1.2e-3)


@pytest.mark.parametrize("method", ["joint", "clamped", "supervised", "soft", "semi_supervised"])
def test_a_rounded_answer_is_right_at_any_offset_and_tolerance(method):
    W, y = path(6, 3.0).toarray() + 0.1, ends(6, 1e15, 1e15 + 1)
    f = jhf.methods.estimator_of(method).fit(jhf.exact, W, y).f.astype(float)
    assert jhf.verify(W, y, f, method=method, tolerance=0)
    assert jhf.verify(W, y, f + 4, method=method).verdict == "wrong"


def test_each_response_has_its_own_scale():
    y, f = (
        np.c_[ends(5, 1e9, -1e9), ends(5, 0, 4)],
        np.c_[np.linspace(1e9, -1e9, 5), [0, 3, 3, 3, 4]],
    )
    report = jhf.verify(path(5), y, f, method="clamped")
    assert str(report).startswith("wrong: the largest error of response 1 is between 1.99 and 2.01")
    assert [each.allowed for each in report.responses] == pytest.approx([1e3, 4e-6])
    assert report.worst[0][:2] == (1, 1)


def test_the_report_says_what_was_not_graded():
    f = np.r_[1, 1, np.full(16, 1e9), -1, -1]
    report = jhf.verify(path(20, 1.0), ends(20, 1, -1), f, method="supervised")
    assert "graded: 4 of 20 entries" in str(report)
    assert "classes that could not be decided: 0" in str(report)
    saved = json.loads(as_json(report))
    assert (saved["graded"], saved["entries"], saved["undecided_classes"]) == (4, 20, 0)


def test_a_weak_one_way_edge_is_not_averaged_away():
    e, y = 7e-6, [1, 1, None, 0]
    W = np.float32([[0, 1, e, 0], [1, 0, 0, 0], [0, 0, 0, e], [0, 0, e, 0]])
    assert jhf.verify(W, y, [1, 1, 1 / 3, 0], method="clamped").verdict == "wrong"
    assert jhf.verify(W, y, [1, 1, 0, 0], method="clamped").directed
    with pytest.raises(jhf.InvalidInputError, match="not symmetric"):
        jhf.verify(W, y, [1, 1, 0, 0])


def test_single_precision_is_named_for_any_method():
    y = ends(7, 2019, 2020)
    single = jhf.exact.soft_harmonic(path(7), y).f.astype(np.float32) + np.float32(1e-4)
    assert jhf.verify(path(7), y, single, method="soft").cause[0] == "single-precision"


def test_tiny_weights_go_through_certified_digits():
    W = 1e-290 * (np.ones((3, 3)) + np.diag([0, 2.0**-40, 2.0**-40]))
    assert jhf.verify(W, [1, None, None], [1, 1, 1])
