import numpy as np
import pytest
from scipy import linalg
from typer.testing import CliRunner

import jhf_ref as jhf
from jhf_ref.cli.main import app


def path(n):
    """Uneven weights on a path, labels at its ends, and the fit: linear in the resistance."""
    weights = np.random.default_rng(0).uniform(0.5, 1.5, n - 1)
    W = np.diag(weights, 1) + np.diag(weights, -1)
    resistance = np.append(0, np.cumsum(1 / weights))
    return W, np.r_[0, np.full(n - 2, np.nan), 1], resistance / resistance[-1]


def in_float32(W):
    W = W.astype(np.float32)
    Delta = np.diag(W.sum(axis=1)) - W
    return np.r_[0, linalg.solve(Delta[1:-1, 1:-1], W[1:-1, -1]), 1]


def verdict(W, y, f, **options):
    return jhf.verify(W, y, f, method="clamped", **options).verdict


def test_a_sound_solver_in_float32_is_right_only_in_float32():
    W, y, _ = path(100)
    assert verdict(W, y, in_float32(W)) == "wrong"
    assert verdict(W, y, in_float32(W), precision="float32") == "right"


@pytest.mark.parametrize(("n", "error"), [(5, 1e-5), (20, 1e-4), (1000, 1.1e-4)])
def test_an_error_past_the_round_off_or_past_the_cap_is_wrong(n, error):
    W, y, f = path(n)
    assert verdict(W, y, f + error, precision="float32") == "wrong"
    assert verdict(W, y, f + error, precision="float32", tolerance=2 * error) == "right"


@pytest.mark.parametrize(
    "options",
    [{"gamma": 0.1}, {"gamma": np.inf}, {"method": "spreading", "alpha": 0.9}, {"method": "soft"}],
)
def test_every_method_takes_it(options):
    W, y, f = path(6)
    assert not jhf.verify(jhf.lazy_graph(W), y, 2 - f, precision="float32", **options)


def test_a_slow_component_excuses_no_error_in_another():
    W, y, f = path(301)
    W = linalg.block_diag(W, np.ones((3, 3)))
    y = np.r_[y, 1, np.nan, -1]
    assert verdict(W, y, np.r_[f, 1, 0, -1].astype(np.float32), precision="float32") == "right"
    assert verdict(W, y, np.r_[f, 1, 1e-5, -1], precision="float32") == "wrong"


def test_a_slow_graph_does_not_excuse_a_changed_label():
    W, y, f = path(301)
    f[-1] = 0.9998
    assert verdict(W, y, f, precision="float32") == "wrong"


@pytest.mark.parametrize("offset", [30, 293.1, -1000.1])
def test_the_fit_rounded_to_float32_is_right_beside_an_offset(offset):
    W, y, f = path(9)
    rounded = (3 * f + offset).astype(np.float32)
    assert verdict(W, 3 * y + offset, rounded, precision="float32") == "right"
    assert verdict(W, 3 * y + offset, rounded + 1e-3, precision="float32") == "wrong"


def test_the_offset_of_one_response_excuses_no_error_in_another():
    W, y, f = path(5)
    answer = np.column_stack([f + 293, f + 2e-5])
    assert verdict(W, np.column_stack([y + 293, y]), answer, precision="float32") == "wrong"


def test_a_near_tie_of_classes_is_a_tie_in_float32():
    W = [[0, 1, 0], [1, 0, 1 + 1e-7], [0, 1 + 1e-7, 0]]
    asked = W, ["a", None, "b"], ["a", "a", "b"]
    assert not jhf.verify_classes(*asked, method="clamped", tolerance=0)
    assert jhf.verify_classes(*asked, method="clamped", tolerance=0, precision="float32")


def test_another_precision_is_refused():
    with pytest.raises(jhf.InvalidInputError, match="float64 or float32, not 'float16'"):
        verdict(*path(3), precision="float16")


def test_the_command_takes_it(tmp_path):
    W, y, _ = path(100)
    arguments = ["verify", "--method", "clamped"]
    for flag, values in {"graph": W, "labels": y, "answer": in_float32(W)}.items():
        np.save(tmp_path / flag, values)
        arguments += [f"--{flag}", str(tmp_path / f"{flag}.npy")]
    assert CliRunner().invoke(app, arguments).exit_code == 1
    assert CliRunner().invoke(app, [*arguments, "--precision", "float32"]).exit_code == 0
