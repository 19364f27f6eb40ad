"""The built-in cross-validation."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose

import jhf_ref as jhf
from jhf_ref.estimators import JointHarmonicClassifier, JointHarmonicRegressor
from jhf_ref.methods import METHODS, PARAMETERS
from jhf_ref.selection import search
from jhf_ref.selection.rough import RoughFits
from tests.estimators.support import blobs, graph, kernel, literal
from tests.repeats import repeats

GRID = {"bandwidth": [0.1, 0.5, 3], "n_neighbors": None, "standardize": False}
GRID |= dict.fromkeys(PARAMETERS, (0.01, 1)) | {"alpha": [0.1, 0.9]}
STAR = graph(7, [(0, leaf, 1) for leaf in range(1, 7)])  # not PSD
STAR_LABELS = [None, 0, 0, 1, 1, None, None]


def refits(X, y, results, folds, method, center):
    """Each setting's held-out fits, from one literal solve for each fold."""
    values = results[(METHODS[method].parameter or PARAMETERS["gamma"]).name]
    for bandwidth, gamma in zip(results["bandwidth"], values, strict=True):
        held_out = np.full(len(y), np.nan)
        for rows in folds:
            rest = y.copy()
            rest[rows] = np.nan
            offset = np.nanmean(rest) * center
            f, _ = literal(kernel(X, X, bandwidth), rest - offset, method, gamma)
            held_out[rows] = f[rows] + offset
        yield held_out


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("center", [True, False])
def test_squared_errors_are_those_of_refitting(method, center):
    X, _, y = blobs(labels=5, spread=0.7)
    y = 5 + y + X[:, 0]
    fit = JointHarmonicRegressor(method=method, center=center, **GRID).fit(X, y)
    results, folds = fit.cv_results_, [[i, i + 5] for i in range(5)]
    errors = [np.nanmean((f - y) ** 2) for f in refits(X, y, results, folds, method, center)]
    assert_allclose(results["error"], errors)
    assert fit.cv_error_ == pytest.approx(min(errors))
    for name in ("bandwidth", *PARAMETERS):
        best = results[name][np.argmin(errors)] if name in results else np.nan
        assert getattr(fit, f"{name}_") == (None if np.isnan(best) else best)


@pytest.mark.parametrize(
    "method",
    [name for name, m in METHODS.items() if not m.parameter or m.parameter.dimension is not None],
)
def test_the_choice_does_not_depend_on_the_unit_of_weight(method):
    X, _, y = blobs(labels=5, spread=0.7)
    regressor = JointHarmonicRegressor(method=method, kernel="precomputed")
    scores = [regressor.fit(unit * kernel(X, X, 0.4), y + X[:, 0]).scores_ for unit in (1, 1e-9)]
    assert_allclose(*scores)


@pytest.mark.parametrize("method", ["soft", *repeats("spreading")])
def test_eta_and_alpha_are_searched_in_part_on_a_long_table(method):
    name = METHODS[method].parameter.name
    X, _, y = blobs(size=260, labels=15, spread=0.6)
    y = np.sin(2 * X[:, 0]) + 0 * y
    walked = JointHarmonicRegressor(method=method).fit(X, y)
    whole = JointHarmonicRegressor(method=method, **{name: walked.cv_results_[name]}).fit(X, y)
    assert np.isnan(walked.cv_results_["error"]).any()
    assert walked.cv_error_ <= whole.cv_error_ + whole.cv_results_["standard_error"].min() / 4


def test_error_rates_are_those_of_refitting_on_stratified_folds():
    X, _, y = blobs(labels=10, spread=1.2)
    fit = JointHarmonicClassifier(**GRID).fit(X, y)
    results, signs = fit.cv_results_, 2 * y - 1
    folds = [[2 * i, 2 * i + 1, 2 * i + 10, 2 * i + 11] for i in range(5)]
    errors = [np.sum(f * signs < 0) / 20 for f in refits(X, signs, results, folds, "joint", False)]
    assert len(set(errors)) > 1
    assert_allclose(results["error"], errors)
    assert fit.cv_error_ <= min(errors) + np.sqrt(min(errors) * (1 - min(errors)) / 20)


def test_of_tied_settings_the_most_typical_wins():
    X, _, y = blobs()
    searched = JointHarmonicClassifier().fit(X, y)
    typical = JointHarmonicClassifier(cv=None).fit(X, y)
    assert not searched.cv_results_["error"].any()
    assert (searched.bandwidth_, searched.gamma_) == (typical.bandwidth_, 1)


@pytest.mark.parametrize(("name", "power"), [("exponential", 1), ("gaussian", 2)])
def test_the_bandwidths_follow_the_distances(name, power):
    X, _, y = blobs(spread=0.7)
    regressor = JointHarmonicRegressor(kernel=name, standardize=False, cv=None)
    small, large = (regressor.fit(unit * X, y).cv_results_["bandwidth"] for unit in (1, 1000))
    assert_allclose(large, small * 1000**power)


def test_a_gamma_with_no_minimizer_is_never_chosen():
    with pytest.warns(jhf.JhfWarning, match="alternate in sign"):
        fit = JointHarmonicClassifier(kernel="precomputed", loops=None).fit(STAR, STAR_LABELS)
    degrees, U = STAR.sum(axis=1), [0, 5, 6]
    K = (np.diag(degrees) - STAR) @ (STAR / degrees[:, None])
    threshold, results = -np.linalg.eigvalsh(K[np.ix_(U, U)])[0], fit.cv_results_
    assert fit.gamma_ > threshold > results["gamma"].min()
    assert np.isnan(results["error"][results["gamma"] < threshold]).all()


def test_a_grid_with_no_minimizer_is_refused_with_a_remedy():
    with pytest.raises(jhf.NoMinimizerError, match=r"PSD.*; give a larger gamma") as refusal:
        JointHarmonicClassifier(kernel="precomputed", loops=None, gamma=[0, 0.001]).fit(
            STAR, STAR_LABELS
        )
    assert "allow_saddle" not in str(refusal.value)


def test_a_search_does_not_hide_the_warnings_of_another_thread(monkeypatch):
    validated = search.validated

    def beside_another_fit(*arguments):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(jhf.clamped_harmonic, np.eye(2), [1, None]).result()
        return validated(*arguments)

    monkeypatch.setattr(search, "validated", beside_another_fit)
    X, _, y = blobs()
    with pytest.warns(jhf.UnreachableWarning, match="1 of 2 vertices"):
        JointHarmonicRegressor(**GRID).fit(X, y)


@pytest.mark.parametrize("kind", [JointHarmonicClassifier, JointHarmonicRegressor])
def test_a_long_table_is_searched_in_part_and_to_the_same_end(kind, capsys):
    X, _, y = blobs(size=260, labels=15, spread=0.6)
    y = y if kind is JointHarmonicClassifier else np.sin(2 * X[:, 0]) + 0 * y
    walked = kind(verbose=True).fit(X, y)
    whole = kind(gamma=np.unique(walked.cv_results_["gamma"])).fit(X, y)
    rough, exact = walked.cv_results_["error"], whole.cv_results_["error"]
    scored = ~np.isnan(rough)
    assert 4 < scored.sum() < 27
    assert capsys.readouterr().err.count("cross-validating") == scored.sum()
    assert_allclose(rough[scored], exact[scored], rtol=0.02)
    assert walked.cv_error_ <= whole.cv_error_ + whole.cv_results_["standard_error"].min() / 4


@pytest.mark.parametrize("gammas", [(1, 0.01), (0.01, 1)])
def test_rough_fits_keep_the_signs_of_tiny_scores(gammas):
    n = 120
    W, y = graph(n, [(i, i + 1, 1) for i in range(n - 1)], diagonal=4), np.full(n, np.nan)
    y[[0, 50, 119]] = 1, -1, -1
    fits = RoughFits(W, W.diagonal(), y[:, None], [np.array([0]), np.array([50])])
    for gamma in gammas:
        expected = [
            literal(W, np.where(np.arange(n) == row, np.nan, y), gamma=gamma)[0][row]
            for row in (0, 50)
        ]
        assert_allclose(fits.at(gamma).f[:, 0], expected, rtol=0.1)
