import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import jhf_ref as jhf
from jhf_ref.experiments import datasets
from jhf_ref.experiments._methods import Methods, best, error_rate, folds, held_out_joint, hide
from jhf_ref.experiments.figures import difference, summarize
from jhf_ref.experiments.s3vm import s3vm
from tests.repeats import repeats


@pytest.fixture(scope="module")
def sample():
    data = datasets.ionosphere()
    return data.standardized()[:40], data.y[:40]


@pytest.fixture(scope="module")
def methods(sample):
    X, y = sample
    return Methods(X, y[:20], (10, 20), np.array([4.0, 1.0, 0.25]))


@pytest.mark.parametrize("bandwidth", [0.05, *repeats(8, 0.5)])
def test_shared_cross_validation_equals_certified_refits_even_where_f_is_tiny(sample, bandwidth):
    X, y = sample
    W, gammas = jhf.kernel_graph(X, bandwidth), np.array([1e-4, 1.0])
    shared = held_out_joint(W, hide(y, slice(15)), (10, 15), gammas)
    for size, fold in (10, folds(10)[1]), (15, folds(15)[4]):
        training = hide(y, np.setdiff1d(range(size), fold))
        for gamma, f in zip(gammas, shared[size], strict=True):
            refit = jhf.reference.joint_harmonic(W, training, gamma, digits=150).f
            assert_allclose(f[fold], refit[fold].astype(float), rtol=1e-8)


def test_the_s3vm_is_validated_on_labels_that_it_has_not_seen(sample, methods):
    X, y = sample
    grid = np.array([[0.1, 0.01], [10, 1]])
    for costs, f in zip(grid, methods._held_out_s3vm(10, grid), strict=True):
        refit = s3vm(X, hide(y, [0, 1, 3, 4, 5, 6, 8, 9]), *costs)(X)[0]
        assert_allclose(f[[2, 7]], refit[[2, 7]], atol=1e-6)


@pytest.mark.parametrize("method", ["joint", "clamped", "nadaraya_watson", "s3vm"])
def test_labels_of_a_larger_set_do_not_leak_into_a_smaller_one(methods, method):
    flipped = np.concatenate([methods.y[:10], -methods.y[10:]])
    other = Methods(methods.X, flipped, methods.sizes, methods.bandwidths)
    assert np.array_equal(getattr(methods, method)(10).f, getattr(other, method)(10).f)


@pytest.mark.parametrize("method", ["joint", "nadaraya_watson", "s3vm"])
def test_a_prediction_at_a_point_seen_is_its_fit(methods, method):
    tuned = getattr(methods, method)(20)
    assert_allclose(tuned.predict(methods.X), tuned.f, atol=1e-12)


@pytest.mark.parametrize("method", ["joint", "clamped"])
def test_a_cutoff_bars_the_narrow_bandwidths(methods, method):
    tune = getattr(methods, method)
    assert tune(20).settings["bandwidth"] < 2
    assert tune(20, narrowest=2).settings["bandwidth"] == 4


def test_an_undecided_prediction_is_half_an_error():
    f, y = np.array([1e-300, -2, 0, np.nan]), np.ones(4)
    assert (error_rate(f, y), error_rate(f, y, undecided=1)) == (0.5, 0.75)


def test_fewest_errors_win_then_least_squares_then_the_first():
    held_out = np.array([[[1, -0.01], [0.1, 0.1]], [[0.2, 0.2], [0.2, 0.2 + 1e-15]]])
    assert best(held_out, np.ones(2)) == (1, 0)


def test_standard_errors_count_repeats_and_differences_are_paired():
    rows = pd.DataFrame(
        {"data": "d", "method": method, "repeat": repeat, "labels": labels, "error": repeat + lag}
        for method, lag in (("a", 0), ("b", 0.25))
        for repeat in (0, 1)
        for labels in (10, 20)
    )
    assert summarize(rows, ["method"]).to_numpy().tolist() == [["a", 0.5, 0.5], ["b", 0.75, 0.5]]
    assert difference(rows, "a", "b").to_numpy().tolist() == [["d", -0.25, 0]]
