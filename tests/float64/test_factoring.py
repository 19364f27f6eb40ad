"""A sparse graph is factored where its fill is small, and nowhere else."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse.linalg import splu

import jhf_ref as jhf
from jhf_ref.float64 import limits
from jhf_ref.float64.linalg.fill import Fill
from jhf_ref.float64.linalg.preconditioners import sparse_lu, strongest_forest
from jhf_ref.float64.tails import sweep
from proofs_check.routes import graphs
from tests.float64 import tridiagonal as true
from tests.float64.test_tails import assert_same_scores, ladder


def expander_beside_a_path(random, n):
    W = sparse.block_diag([graphs.ladder(random, n // 2, 1), graphs.expander(random, n // 2)])
    return sparse.csr_array(W + sparse.eye_array(n, k=1) + sparse.eye_array(n, k=-1))


@pytest.mark.parametrize(
    "family",
    [
        graphs.plane,
        graphs.expander,
        expander_beside_a_path,
        lambda random, n: graphs.ladder(random, n, 3),
        lambda random, n: graphs.tangle(random, n, 200),
    ],
)
def test_the_predicted_fill_is_near_the_true_one(family):
    W = family(np.random.default_rng(0), 3_000)
    factor = splu(W.tocsc(), "MMD_AT_PLUS_A", 0, relax=1, options={"SymmetricMode": True})
    assert 1 / 3 < Fill.of(W).entries / factor.L.nnz < 5


@pytest.mark.parametrize("size", [2, 3, 5])
def test_a_cluster_behind_weak_links_leaves_superlu_no_pivot_of_zero(size):
    W = sparse.block_diag([np.ones((size, size))] * 20) + 1e-30 * sparse.eye_array(
        20 * size, k=size
    )
    W = sparse.csr_array(W + W.T)
    M = sparse.diags_array(W.sum(axis=1)) - W
    assert np.isfinite(sparse_lu(M[size:, size:])(np.ones(19 * size))).all()


def test_a_pair_with_many_common_neighbors_fills_one_entry():
    cliques = sparse.block_diag([np.ones((40, 40))] * 50, format="csr")
    assert 1 <= Fill.of(cliques, reach=2).entries / (50 * 40 * 41 / 2) < 5


def test_a_hub_that_the_sample_misses_joins_its_neighbors():
    W = sparse.eye_array(20_000, format="lil")
    W[0, 1:2_000:2] = W[1:2_000:2, 0] = 1
    assert Fill.of(W.tocsr(), reach=2).entries >= 1_000**2 / 2


@pytest.mark.parametrize(
    ("fit", "route"),
    [
        (jhf.clamped_harmonic, "clamped/sparse_lu"),
        (lambda W, y: jhf.joint_harmonic(W, y, 1e-3), "joint/sparse_lu"),
        (lambda W, y: jhf.label_spreading(W, y, 0.9), "spreading/sparse_lu"),
        (lambda W, y: jhf.clamped_harmonic(W + sparse.triu(W) / 8, y), "directed/lu"),
    ],
)
def test_many_classes_are_solved_in_blocks_by_one_factor(monkeypatch, fit, route):
    monkeypatch.setattr(limits, "COLUMN_BLOCK_ENTRIES", 1)
    W = graphs.ladder(np.random.default_rng(0), 600, 20, 2)
    y = np.full((600, 25), np.nan)
    y[::24] = np.eye(25)
    found, dense = fit(W, y), fit(W.toarray(), y)
    assert found.route == route
    assert np.abs(found.f - dense.f).max() - 1e-14 <= found.error_estimate < 1e-9


@pytest.mark.parametrize("size", [1, 2.0**-900, 2.0**900])
@pytest.mark.parametrize("fit", [jhf.clamped_harmonic, jhf.joint_harmonic])
def test_a_forest_serves_many_classes_on_an_uneven_expander(monkeypatch, fit, size):
    monkeypatch.setattr(limits, "APPROXIMATE_STEPS", 0)
    monkeypatch.setattr(limits, "JACOBI_TRIAL_STEPS", 10)
    W = graphs.expander(np.random.default_rng(0), 900, 2.5)
    y = np.full((900, 9), np.nan)
    y[::100] = np.eye(9)
    found, dense = fit(W * size, y), fit(W.toarray(), y)
    assert found.route.endswith("/forest")
    assert np.abs(found.f - dense.f).max() - 1e-13 <= found.error_estimate < 1e-10


def test_the_forest_of_a_shallow_tree_is_its_inverse():
    edges = sparse.csr_array(([3.0, 2, 5, 4], ([0, 0, 2, 2], [1, 2, 3, 4])), (5, 5))
    edges += edges.T
    leak = np.array([0.1, 0, 0.2, 0, 0.3])
    M = np.diag(edges.sum(axis=1) + leak) - edges
    assert_allclose(strongest_forest(edges, leak)(M), np.eye(5), atol=1e-13)


def test_an_expander_is_not_factored_for_many_classes():
    y = np.full((10_000, 20), np.nan)
    y[:200] = np.tile(np.eye(20), (10, 1))
    W = graphs.expander(np.random.default_rng(0), len(y))
    assert jhf.clamped_harmonic(W, y).route == "clamped/jacobi"
    assert jhf.label_spreading(W, y, 0.5).route == "spreading/cg"


@pytest.mark.parametrize("back", [0, 1])
def test_only_the_chain_of_a_directed_expander_is_factored(back):
    """A walk from the chain must pass its foot, so the fit is constant along it."""
    random = np.random.default_rng(0)
    W = graphs.chained(random, 20_000)
    W += sparse.diags_array(back * (np.arange(19_999) >= 17_999) * W.diagonal(-1), offsets=1)
    y = np.append(graphs.labels(random, 18_000, 200), np.full(2_000, np.nan))
    fit = jhf.clamped_harmonic(W, y)
    assert fit.route == "directed/partial_lu"
    assert np.ptp(fit.f[17_999:]) <= 2 * fit.error_estimate < 1e-8
    U = np.isnan(y)
    assert_allclose((W @ fit.f / W.sum(axis=1))[U], fit.f[U], rtol=0, atol=1e-12)


@pytest.mark.parametrize("is_directed", [False, True])
def test_a_factor_leaves_no_tail_above_underflow(monkeypatch, is_directed):
    monkeypatch.setattr(sweep, "solve_window", None)
    W, y = ladder(400)
    W = sparse.csr_array(W + is_directed * sparse.triu(W))
    f = jhf.clamped_harmonic(W, y).f
    assert_same_scores(f, true.soft(W, y, 0))
    assert np.abs(f[np.isnan(y)]).min() < 1e-50
