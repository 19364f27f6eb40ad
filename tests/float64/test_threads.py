"""Work that is split among threads gives what it gives on one."""

import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from threadpoolctl import threadpool_info, threadpool_limits

import jhf_ref as jhf
from jhf_ref import threads
from jhf_ref.float64 import limits
from jhf_ref.threads import computed_once, in_parallel
from tests.benchmarks.sweep import graphs, plain

LARGE = threads.FEWEST_HELD


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


@pytest.fixture
def four_threads():
    with threadpool_limits(4):
        if blas_threads() != {4}:
            pytest.skip("this BLAS does not take four threads")
        yield


@pytest.fixture
def split_at_any_size(four_threads, monkeypatch):
    monkeypatch.setattr(threads, "FEWEST_HELD", 1)
    monkeypatch.setattr(limits, "COLUMN_BLOCK_ENTRIES", 1)
    monkeypatch.setattr(limits, "RESCUED_SPARSE_VERTICES", 0)
    monkeypatch.setattr(limits, "FOLD_ENTRIES", 0)


def test_pieces_run_at_once_and_blas_gets_its_threads_back(four_threads):
    meeting = threading.Barrier(4, timeout=30)

    def work(piece):
        meeting.wait()
        return piece, blas_threads(), np.geterr()["over"]

    with np.errstate(over="raise"):
        found = in_parallel(work, range(4), LARGE)
    assert found == [(piece, {1}, "raise") for piece in range(4)]
    assert blas_threads() == {4}


@pytest.mark.parametrize(("allowed", "held"), [(1, LARGE), (4, 10), (4, threads.MOST_HELD)])
def test_no_thread_starts_past_a_limit(four_threads, allowed, held):
    with threadpool_limits(allowed):
        found = in_parallel(lambda _: threading.get_ident(), range(8), held)
    assert set(found) == {threading.get_ident()}


def test_a_piece_is_not_split_again(four_threads):
    def work(_):
        inner = in_parallel(lambda _: threading.get_ident(), range(4), LARGE)
        return set(inner) == {threading.get_ident()}

    assert all(in_parallel(work, range(4), LARGE))


def test_the_first_exception_is_raised_and_nothing_is_left_held(four_threads):
    def work(piece):
        time.sleep(0.05 * (piece == 1))
        if piece:
            raise ValueError(piece)

    with pytest.raises(ValueError, match="1"):
        in_parallel(work, range(4), LARGE)
    assert blas_threads() == {4}
    assert threading.get_ident() not in in_parallel(lambda _: threading.get_ident(), [0, 1], LARGE)


def test_a_dear_property_is_computed_once(four_threads):
    calls = []

    class Owner:
        @computed_once
        def value(self):
            calls.append(time.sleep(0.05))
            return len(calls)

    owner = Owner()
    assert in_parallel(lambda _: owner.value, range(4), LARGE) == [1] * 4


@pytest.mark.parametrize("graph", [graphs.planar, graphs.power_law, graphs.thin])
@pytest.mark.parametrize(
    ("method", "fit"),
    [
        ("joint", jhf.joint_harmonic),
        ("soft", jhf.soft_harmonic),
        ("spreading", jhf.label_spreading),
    ],
)
def test_blocks_of_classes(split_at_any_size, graph, method, fit):
    W = graph(900)
    y = graphs.labels(900, 120, 40)
    f = fit(W, y, 0.5).f
    assert_allclose(f, plain.fit(plain.by_splu, method, 0.5, W, y), atol=1e-9)
    with threadpool_limits(1):
        assert_array_equal(f, fit(W, y, 0.5).f)
    parameter = {"joint": "gamma", "soft": "eta", "spreading": "alpha"}[method]
    assert jhf.verify(W, y, f, method=method, **{parameter: 0.5}).verdict == "right"
    f[500, 39] += 1e-5
    assert jhf.verify(W, y, f, method=method, **{parameter: 0.5}).verdict == "wrong"


def test_folds_are_marked_below_the_first_gamma_with_no_minimizer(split_at_any_size):
    W = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(400, 400), format="csr")
    y = np.where(np.arange(400) % 10 == 0, np.sin(np.arange(400)), np.nan)
    gammas = [1, 10, 0, 5]  # The least eigenvalue of ΔS on a path is near −4.
    found = jhf.cross_validate(W, y, gammas, folds=4)
    assert found.no_minimizer.tolist() == [True, False, True, False]
    hidden = y.copy()
    hidden[::40] = np.nan
    true = plain.fit(plain.by_splu, "joint", 5, W, hidden[:, None])[::40, 0]
    assert_allclose(found.predictions[3, ::4], true, atol=1e-9)


def test_strips_of_a_dense_graph(split_at_any_size, monkeypatch):
    monkeypatch.setattr(limits, "PRECONDITIONED_FROM", 100)
    monkeypatch.setattr(limits, "VERTICES_PER_STEP", 1)
    W = graphs.dense(700)
    y = graphs.labels(700, 20, 1)
    fit = jhf.joint_harmonic(W, y, 0.01)
    assert fit.route == "joint/preconditioned"
    assert_allclose(fit.f, plain.fit(plain.by_numpy, "joint", 0.01, W, y), atol=1e-9)
