"""Nothing in X or in a parameter is misread without a word."""

from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

from jhf_ref import InvalidInputError, JhfWarning
from jhf_ref.estimators import JointHarmonicClassifier, JointHarmonicRegressor
from jhf_ref.estimators._parameters import Parameters
from jhf_ref.methods import PARAMETERS

TRUTH = np.repeat([0, 1], 20)
X = 4 * TRUTH + np.tile(np.linspace(0, 1, 20), 2)
Y = np.where(np.arange(40) % 10 == 0, TRUTH, np.nan)
A = np.random.default_rng(0).uniform(1, 1000, 40).round(2)


def test_each_method_s_parameter_is_a_declared_field():
    is_tuned = {field.name for field in fields(Parameters) if field.default is None}
    assert is_tuned - {"bandwidth", "unlabeled"} == set(PARAMETERS)
    assert set(JointHarmonicRegressor().get_params()) == {
        "center",
        *JointHarmonicClassifier().get_params(),
    }


@pytest.mark.parametrize("form", [np.ma.array, list])
def test_a_masked_entry_is_refused_in_fit_and_in_predict(form):
    masked = form(np.ma.array(X, mask=np.arange(40) == 25)[:, None])
    with pytest.raises(InvalidInputError, match=r"X\[25, 0\] is masked"):
        JointHarmonicClassifier().fit(masked, Y)
    model = JointHarmonicClassifier().fit(form(np.ma.array(X[:, None], mask=False)), Y)
    with pytest.raises(InvalidInputError, match=r"X\[25, 0\] is masked"):
        model.predict(masked)


def test_a_masked_weight_is_refused():
    W = np.ma.masked_equal([[1, 9], [9, 1]], 9)
    with pytest.raises(InvalidInputError, match=r"X\[0, 1\] is masked"):
        JointHarmonicRegressor(kernel="precomputed").fit(W, [0, 1])


@pytest.mark.parametrize(
    "noise",
    [
        (A + 0.1) - A,
        (A + 0.1) - A - 0.1,
        100 * ((A + 0.1) - A),
        (1e6 * A + 0.1) - 1e6 * A,
        np.float32(A) * (1 / np.float32(A)),
        (np.float32(A) + np.float32(0.1)) - np.float32(A),
        (np.float32(10 * A) + np.float32(0.7)) - np.float32(10 * A),
    ],
)
def test_a_column_of_round_off_is_named_and_ignored(noise):
    with pytest.warns(JhfWarning, match="column 'net' of X .* round-off"):
        model = JointHarmonicClassifier().fit(pd.DataFrame({"x": X, "net": noise}), Y)
    assert model.transduction_.tolist() == TRUTH.tolist()


@pytest.mark.parametrize(
    "feature",
    [
        X * 1e-15,
        X + 1e12,
        np.float32(4e-7 + X * 1e-8),
        TRUTH * 1e-14,
        TRUTH + 2.0**40,
        np.float32(0.1 + X * 1e-5),
        1 + TRUTH * 5e-4,
        1 + X * 1e-8,
    ],
)
def test_a_feature_in_tiny_units_or_far_from_zero_is_kept(feature):
    model = JointHarmonicClassifier().fit(np.c_[np.ones(40), feature], Y)
    assert model.transduction_.tolist() == TRUTH.tolist()


@pytest.mark.parametrize("name", ["bandwidth", *PARAMETERS])
@pytest.mark.parametrize("value", [10**400, [0.5, 10**400]], ids=["one", "several"])
def test_a_parameter_beyond_float64_is_refused(name, value):
    with pytest.raises(InvalidInputError, match=f"{name}.* is beyond the range"):
        JointHarmonicClassifier(**{name: value}).fit(X[:, None], Y)
