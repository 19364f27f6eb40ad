"""Every fit gives the true class, however small its scores."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.estimators import JointHarmonicClassifier
from jhf_ref.float64 import limits
from jhf_ref.float64.linalg import sparse_gth
from jhf_ref.float64.linalg.wide import Wide
from jhf_ref.float64.tails import leaky, sweep, windows
from tests.float64 import tridiagonal as true
from tests.float64.judging import outcome
from tests.float64.tridiagonal import ends, path, signs

FORMS = pytest.mark.parametrize(
    "form", [sparse.csr_array, lambda W: W.toarray()], ids=["csr", "dense"]
)


def uneven(n, decades, seed=0):
    return path(10 ** np.random.default_rng(seed).uniform(-decades, 0, n - 1))


def ladder(n):
    """Every other vertex is labeled 0, which drains the harmonic fit of the two ends."""
    W = sparse.csr_array(
        uneven(n, 1) + sparse.diags_array([0.1] * 2, offsets=[-2, 2], shape=(n, n))
    )
    y = np.where(np.arange(n) % 2, np.nan, 0)
    y[[0, -1]] = 1, -1
    return W, y


def assert_same_scores(f, expected):
    assert_array_equal(np.sign(f), signs(expected))
    floats = np.array(expected, dtype=float)
    in_range = abs(floats) > 1e-300
    assert_allclose(f[in_range], floats[in_range], rtol=1e-6)


@FORMS
@pytest.mark.parametrize(("decades", "gamma"), [(6, 1e-3), (0, 1e4), (30, 1), (1, 1e250)])
def test_the_joint_fit_and_its_predictions(form, decades, gamma):
    W, y = jhf.lazy_graph(uneven(400, decades)), ends(400)
    expected = true.joint(W, y, gamma)
    fit = jhf.joint_harmonic(form(W), y, gamma)
    assert_same_scores(fit.f, expected)
    assert_same_scores(fit.predict(form(W)), expected)
    assert_same_scores(
        jhf.joint_harmonic_path(form(W), y, gamma * 2.0 ** np.arange(12))[0].f, expected
    )


def test_tiny_scores_times_tiny_weights():
    W, y = jhf.lazy_graph(1e-290 * uneven(120, 10)).toarray(), ends(120)
    assert_same_scores(jhf.joint_harmonic(W, y, 1e-287).f, true.joint(W, y, 1e-287))


@pytest.mark.parametrize("large_tail", [0, 1], ids=["one window first", "small windows first"])
def test_tiny_scores_that_cross_very_weak_links_are_right_or_warned_of(monkeypatch, large_tail):
    monkeypatch.setattr(sweep, "_LARGE_TAIL", large_tail)
    warnings = 0
    for seed in (1, 7, 8, 27, 36, 80):
        W, y = jhf.lazy_graph(uneven(200, 280, seed)).toarray(), ends(200)
        fit, warned = outcome(jhf.joint_harmonic, W, y, 1e-240)
        warnings += warned
        if not warned:
            with true.MP.workdps(1000):
                assert_same_scores(fit.f, true.joint(W, y, 1e-240))
    assert warnings <= 1


@pytest.mark.parametrize("seed", [10, 57])
def test_a_harmonic_tail_that_crosses_very_weak_links(seed):
    W, y = uneven(120, 300, seed).toarray(), ends(120)
    y[5:-1:5] = 0
    with true.MP.workdps(1000):
        assert_same_scores(jhf.soft_harmonic(W, y, eta=1).f, true.soft(W, y, 1))


def test_a_factor_that_is_wrong_does_not_vouch_for_itself(monkeypatch):
    """As one with row swaps may be, across weak links: its residual is small beside strong rows."""
    exact = windows._inverse

    def wrong_on_the_scale(window):
        return lambda B: exact(window)(B) * np.r_[np.ones(B.shape[1] - 1), 1e-9]

    W, y = ladder(1500)
    monkeypatch.setattr(windows, "_inverse", wrong_on_the_scale)
    monkeypatch.setattr(windows, "_by_elimination", lambda *_: None)
    assert outcome(jhf.clamped_harmonic, W, y)[1]


def test_signs_that_alternate():
    W, y = sparse.csr_array(path(np.ones(599)) + 0.5 * sparse.eye_array(600)), ends(600, 1, -0.7)
    with pytest.warns(jhf.NotPsdWarning):
        f = jhf.joint_harmonic(W, y, 100).f
    assert_same_scores(f, true.joint(W, y, 100))
    assert np.count_nonzero(np.diff(np.sign(f))) > 100


@FORMS
@pytest.mark.parametrize(("decades", "alpha"), [(0, 0.2), (6, 0.2), (30, 0.999), (1, 1e-200)])
def test_spreading(form, decades, alpha):
    W, y = uneven(800, decades), ends(800, 1 / 3, -1 / 2)
    assert_same_scores(jhf.label_spreading(form(W), y, alpha).f, true.spreading(W, y, alpha))


@FORMS
def test_harmonic_fits_behind_labels_of_zero(form):
    W, y = ladder(1500)
    clamped = true.soft(W, y, 0)
    assert_same_scores(jhf.clamped_harmonic(form(W), y).f, clamped)
    assert_same_scores(jhf.soft_harmonic(form(W), y, eta=0.5).f, true.soft(W, y, 0.5))
    smoothed = true.soft(W, y, 0, true.smooth(W, clamped))
    assert_same_scores(jhf.semi_supervised_harmonic(form(W), y).f, smoothed)


@pytest.mark.parametrize("is_directed", [False, True])
@pytest.mark.parametrize("solver", ["iteration", "elimination"])
def test_each_solver_of_a_window(monkeypatch, solver, is_directed):
    if solver == "iteration":
        monkeypatch.setattr(limits, "APPROXIMATE_STEPS", 0)
        monkeypatch.setattr(windows, "_by_factor", None)
        monkeypatch.setattr(windows, "_by_elimination", None)
    else:
        monkeypatch.setattr(windows, "_ACCURATE", -1)
    W, y = ladder(1500)
    W = sparse.csr_array(W + is_directed * sparse.triu(W))
    assert_same_scores(jhf.clamped_harmonic(W, y).f, true.soft(W, y, 0))


def test_an_average_that_underflows():
    W = [[1e300, 0, 0], [0, 1e300, 1e-300], [0, 1e-300, 1e300]]
    assert np.sign(jhf.joint_harmonic(W, [1, -1, None], np.inf).f).tolist() == [1, -1, -1]
    assert np.sign(jhf.nadaraya_watson(W, [1, -1, 0]).f).tolist() == [1, -1, -1]


@pytest.mark.parametrize("weights", [(1, 1, 1), (1e-9, 1, 1e9)])
@pytest.mark.parametrize("size", [1, 1e-250])
def test_a_score_that_underflows_keeps_its_lead(weights, size):
    W, y = uneven(2000, 1), np.full((2000, 3), np.nan)
    y[[0, 900, 1999]] = np.diag(weights) * size
    columns = np.array([true.spreading(W, column, 0.2) for column in y.T])
    f = jhf.label_spreading(W, y, 0.2).f
    assert_array_equal(f.argmax(axis=1), columns.argmax(axis=0))
    assert (np.sort(f)[:, -1] > np.sort(f)[:, -2]).all()


@FORMS
@pytest.mark.parametrize("method", ["joint", "spreading"])
def test_held_out_scores(form, method):
    W, y = jhf.lazy_graph(uneven(700, 3)), np.full(700, np.nan)
    labeled, value = [0, 250, 480, 699], {"joint": 1e3, "spreading": 0.01}[method]
    y[labeled] = 1, -1, 1, -1
    grid = {"gammas" if method == "joint" else "alphas": [value]}
    table = jhf.cross_validate(form(W), y, folds=4, method=method, **grid)
    hiding = (np.where(np.arange(700) == i, np.nan, y) for i in labeled)
    fits = [getattr(true, method)(W, each, value) for each in hiding]
    assert_same_scores(table.predictions[0], [f[i] for f, i in zip(fits, labeled, strict=True)])


def test_a_large_label_costs_another_component_no_digits():
    W = sparse.block_diag([path(np.ones(2999)), [[1.0]]], format="csr")
    f = jhf.clamped_harmonic(W, np.r_[ends(3000, 1, 2), 1e30]).f
    assert_allclose(f, np.r_[np.linspace(1, 2, 3000), 1e30], rtol=1e-11)


def test_a_fit_without_tiny_scores_is_not_swept(monkeypatch):
    monkeypatch.setattr(leaky, "sweep", None)
    W, y = jhf.lazy_graph(uneven(1000, 1)), np.full(1000, np.nan)
    y[::10] = np.repeat([1, -1], 50)
    assert_allclose(jhf.joint_harmonic(W, y, 0.1).f, np.array(true.joint(W, y, 0.1), dtype=float))


def test_a_tail_that_cannot_be_solved_draws_a_warning(monkeypatch):
    monkeypatch.setattr(windows, "_inverse", lambda _: np.zeros_like)
    monkeypatch.setattr(windows, "_by_elimination", lambda *_: None)
    with pytest.warns(jhf.AccuracyWarning, match="wrong classes where the scores are tiny"):
        jhf.label_spreading(uneven(400, 0), ends(400), 0.02)


@pytest.mark.parametrize(("n", "drift"), [(200, 0.9999), (6002, 0.51), (40_000, 0.9)])
def test_a_directed_trap_is_halfway_by_symmetry(n, drift):
    forward = np.where(np.arange(n - 1) < n // 2, drift, 1 - drift)
    W = sparse.diags_array([forward[::-1], forward], offsets=[-1, 1], format="csr")
    assert jhf.clamped_harmonic(W, ends(n, 0, 1)).f[n // 2] == pytest.approx(0.5, abs=1e-11)


def test_the_default_classifier_splits_a_line_in_the_middle():
    x = np.linspace(0, 1, 20_000)
    model = JointHarmonicClassifier().fit(x[:, None], ends(20_000, 0, 1))
    assert_array_equal(model.transduction_, x > 0.5)
    new = [[0.2], [0.499], [0.501], [0.8]]
    assert model.predict(new).tolist() == [0, 0, 1, 1]
    assert np.sign(model.decision_function(new)).tolist() == [-1, -1, 1, 1]
    assert model.predict_proba(new).argmax(axis=1).tolist() == [0, 0, 1, 1]


def test_the_search_reads_held_out_classes_that_are_far_from_other_labels():
    x, y = np.linspace(0, 1, 20_000), np.full(20_000, np.nan)
    y[[0, 5000, 15_000, 19_999]] = 0, 0, 1, 1
    model = JointHarmonicClassifier().fit(x[:, None], y)
    assert model.cv_error_ == 0
    assert np.sign(model.loo_scores_).tolist() == [-1, -1, 1, 1]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["joint", "spreading"])
def test_a_million_vertices(method):
    W, y = jhf.lazy_graph(path(np.ones(10**6 - 1))), ends(10**6)
    fit = jhf.joint_harmonic(W, y, 1) if method == "joint" else jhf.label_spreading(W, y, 0.9)
    assert_array_equal(np.sign(fit.f), np.repeat([1, -1], 500_000))


@pytest.mark.parametrize("method", ["joint", "clamped", "soft", "semi_supervised", "supervised"])
def test_an_offset_in_the_labels_costs_no_digits(method):
    W, estimator = jhf.lazy_graph(uneven(200, 1)).toarray() + 1e-9, jhf.methods.estimator_of(method)
    plain, offset = (estimator.fit(jhf, W, start + ends(200, 0, 1)) for start in (0, 1e9))
    assert abs(offset.f - 1e9 - plain.f).max() <= np.spacing(1e9)
    assert jhf.verify(W, 1e9 + ends(200, 0, 1), offset.f, method=method)


@FORMS
@pytest.mark.parametrize(
    ("weights", "zeros", "gamma"),
    [
        ([1, 1, 1e-3, 1e-3], [], 0.1),
        ([0.1, 0.1, 1, 1], [16, 17], 1e-8),
        ([0.1, 1, 1, 0.1, 0.1], [14], 0.1),
    ],
)
def test_a_tail_that_the_last_bits_of_the_loops_decide_has_its_classes(form, weights, zeros, gamma):
    W = jhf.lazy_graph(sparse.csr_array(path(np.resize(weights, 319))), loops=1)
    y = ends(320)
    y[zeros] = 0
    fit = jhf.joint_harmonic(form(W), y, gamma)
    assert_array_equal(np.sign(fit.f), signs(true.joint(W, y, gamma)))


@FORMS
def test_loops_that_cancel_only_in_pairs(form):
    """The chances of staying are 1/4 and 3/4 by turns, but for round-off."""
    A = path(np.resize([1, 1, 1e-3, 1e-3], 319))
    W = sparse.csr_array(A + sparse.diags_array(A.sum(axis=1) * np.resize([1 / 3, 3], 320)))
    fit = jhf.joint_harmonic(form(W), ends(320), 2.0)
    assert_array_equal(np.sign(fit.f), signs(true.joint(W, ends(320), 2.0)))


def test_a_joint_fit_that_was_factored_whole_is_not_swept(monkeypatch):
    monkeypatch.setattr(leaky, "sweep", None)
    W, y = jhf.lazy_graph(uneven(1000, 1)), ends(1000)
    expected = np.array(true.joint(W, y, 0.01), dtype=float)
    fit = jhf.joint_harmonic(W, y, 0.01)
    assert fit.route == "joint/sparse_lu"
    assert np.abs(expected).min() < 1e-30
    assert_allclose(fit.f, expected, rtol=1e-7)


def test_a_gamma_that_leaves_the_weights_no_room_draws_a_warning():
    W = jhf.lazy_graph(path(np.array([1e-200, 1e-310, 1e-200, 1e-320, 1e-200, 1e-250])))
    with pytest.warns(jhf.AccuracyWarning, match="wrong classes where the scores are tiny"):
        jhf.joint_harmonic(W, ends(7), 1e300)


@pytest.mark.filterwarnings("ignore:.*wrong classes")
def test_a_saddle_whose_window_has_only_negative_weights():
    W, y = path(np.ones(4)) + sparse.eye_array(5), [1, -1, None, None, 2]
    expected = jhf.exact.joint_harmonic(W, y, allow_saddle=True).f.astype(float)
    assert_allclose(jhf.joint_harmonic(W, y, allow_saddle=True).f, expected, atol=1e-14)


def test_a_loop_that_is_nearly_the_whole_degree_beside_a_vertex_with_none():
    W, y = [[3, 1e-55, 0], [1e-55, 1, 1e-107], [0, 1e-107, 0]], [None, None, 1]
    expected = jhf.exact.joint_harmonic(W, y, 1).f.astype(float)
    assert expected[2] < 0
    assert_allclose(jhf.joint_harmonic(W, y, 1).f, expected, rtol=1e-9)


def test_an_elimination_that_meets_a_zero_pivot_gives_up():
    links = sparse.csr_array([[0, 1, -1], [1, 0, np.nan], [-1, np.nan, np.nan]])
    with np.errstate(all="ignore"):
        found = sparse_gth.solve(links, Wide.of(np.zeros((3, 2))), symmetric=True)
    assert found is None


@pytest.mark.parametrize("stored", [np.array, sparse.csr_array])
def test_a_class_whose_leading_term_cancels_is_not_given_in_silence(stored):
    W = [[1, 2, 0], [2, 1, 1], [0, 1, 1]]
    y = [None, None, 1]
    assert -1e-59 < jhf.exact.joint_harmonic(W, y, gamma=10**30).f[0] < 0
    with pytest.warns(jhf.AccuracyWarning, match="wrong classes"):
        jhf.joint_harmonic(stored(W), y, gamma=1e30, allow_saddle=True)


def test_a_tie_between_tiny_scores_is_no_lost_class():
    W = np.eye(5) + 0.6 * (np.eye(5, k=1) + np.eye(5, k=-1))
    f = jhf.joint_harmonic(W, [1, None, None, None, -1], gamma=1e30, allow_saddle=True).f
    assert abs(f[2]) < 1e-40


def test_a_term_that_underflows_beside_a_huge_gamma_is_not_dropped_in_silence():
    W = sparse.csr_array([[1, 0, 0], [0, 0, 1e-280], [0, 1e-280, 1e-200]])
    y = [2, -1, None]
    assert jhf.exact.joint_harmonic(W, y, gamma=1e300).f[1] > 0
    with pytest.warns(jhf.AccuracyWarning, match="wrong classes"):
        jhf.joint_harmonic(W, y, gamma=1e300, allow_saddle=True)


def test_nor_is_a_class_whose_response_cancels():
    W = [[0, 1e-50, 0, 0], [1e-50, 0, 1e-180, 0], [0, 1e-180, 0, 1e-110], [0, 0, 1e-110, 0]]
    y = [1, 1, None, None]
    assert jhf.exact.joint_harmonic(W, y, gamma=1).f[3] < 0
    with pytest.warns(jhf.AccuracyWarning, match="wrong classes"):
        jhf.joint_harmonic(W, y, gamma=1, allow_saddle=True)
