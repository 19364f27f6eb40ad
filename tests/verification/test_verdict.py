import json
import math
import re
import sys
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import linalg
from typer.testing import CliRunner

import jhf_ref as jhf
from jhf_ref.cli.main import app
from tests.verification.judging import as_if

# A path whose clamped fit falls by a half at each step, and an edge that no label reaches.
W = sparse.block_diag([np.eye(5, k=1) + np.eye(5, k=-1), np.ones((2, 2))], format="csr")
Y = [1, None, None, None, -1, None, None]
RIGHT = np.array([1, 0.5, 0, -0.5, -1, np.nan, np.nan])
WRONG = np.array([1, -0.25, 0.125, -0.5, -1, np.nan, np.nan])


def clamped(f, **options):
    return jhf.verify(W, Y, f, method="clamped", **options)


def test_a_wrong_answer_is_located():
    report = clamped(WRONG)
    assert not report
    assert report.error_lower < 0.75 < report.error_upper < report.error_lower + 1e-13
    assert [(m.vertex, m.given) for m in report.worst] == [(1, -0.25), (2, 0.125)]
    assert report.worst[0].true == pytest.approx(0.5)
    assert report.changed_classes == 1  # Vertex 2 is a tie.
    assert "f[1] is -0.25, and should be 0.5" in str(report)


@pytest.mark.parametrize(
    ("tolerance", "verdict"), [(0.7501, "right"), (0.75, "undecided"), (0.7499, "wrong")]
)
def test_the_tolerance_is_a_share_of_the_largest_label(tolerance, verdict):
    y = 8 * np.array(Y, dtype=float)
    report = jhf.verify(W, y, 8 * WRONG, method="clamped", tolerance=tolerance)
    assert (report.verdict, bool(report)) == (verdict, verdict == "right")


@pytest.mark.parametrize("bad", [math.nan, math.inf, None])
def test_only_what_the_labels_determine_is_graded(bad):
    assert clamped([*RIGHT[:5], Fraction(10**30, 3), bad])
    report = clamped([1, bad, *RIGHT[2:]])
    assert (report.verdict, report.error_lower) == ("wrong", math.inf)


def test_a_penalty_determines_the_fit_where_no_label_reaches():
    lazy = jhf.lazy_graph(W)
    with pytest.warns(jhf.UnreachableWarning):
        f = jhf.exact.joint_harmonic(lazy, Y, 1).f
    assert jhf.verify(lazy, Y, f, 1)
    silent = jhf.verify(lazy, [1, *Y[1:4], 0, *Y[5:]], [None] * 7, 1)
    assert (silent.verdict, silent.changed_classes) == ("wrong", 5)
    assert jhf.verify(lazy, Y, [*f[:5], None, None], 1)
    assert jhf.verify(lazy, Y, [*f[:5], 0, 0.5], 1).worst[0].vertex == 6


def test_an_answer_of_any_type_is_taken_at_its_exact_value():
    W, y = [[0, 1, 0], [1, 0, 2], [0, 2, 0]], [1, None, 0]
    single = jhf.verify(W, y, np.float32([1, 1 / 3, 0]), method="clamped")
    error = Fraction(float(np.float32(1 / 3))) - Fraction(1, 3)
    assert single.error_lower <= error <= single.error_upper < 1e-8
    assert jhf.verify(W, y, [1, Fraction(1, 3), 0], method="clamped").error_lower == 0


def test_the_class_of_several_responses_is_the_largest():
    y = np.column_stack([np.array(Y, dtype=float), -np.array(Y, dtype=float)]) / 2 + 0.5
    f = np.column_stack([WRONG, -WRONG]) / 2 + 0.5
    assert jhf.verify(W, y, f, method="clamped").changed_classes == 1
    assert jhf.verify(W, y[:, 0], f[:, 0], method="clamped").changed_classes == 1
    assert jhf.verify(W, [1, 2, *Y[2:]], WRONG, method="clamped").changed_classes is None


def test_past_every_proof_it_says_why_and_can_still_refute():
    weak = sparse.diags_array([[1e-200, 1, 3e-200]] * 2, offsets=[-1, 1])

    def verdict(middle):
        return jhf.verify(weak, [0, None, None, 1], [0, *middle, 1], method="clamped")

    with as_if("no digits"):
        assert verdict([0.75, 0.75])
    with as_if("no factorization"):
        unproved, outside, flux = verdict([0.75, 0.75]), verdict([0.75, 99]), verdict([0.5, 0.5])
    assert unproved.verdict == "undecided"
    assert "too weak for a residual to bound the error\nno closer bound: fill" in str(unproved)
    assert np.isnan(unproved.f[1:3]).all()
    assert "f[2] is 99, which the labels rule out" in str(outside)
    assert flux.verdict == "wrong"
    assert flux.error_lower == pytest.approx(0.125, rel=1e-5)


@pytest.mark.parametrize(
    ("call", "refusal", "message"),
    [
        (lambda: clamped(RIGHT[1:4]), jhf.InvalidInputError, r"shaped like y, \(7,\)"),
        (lambda: clamped(RIGHT, tolerance=-1), jhf.InvalidInputError, "tolerance"),
        (lambda: clamped(RIGHT, tolerance=math.nan), jhf.InvalidInputError, "tolerance"),
        (lambda: clamped([Decimal("1e400")] * 7), jhf.InvalidInputError, "beyond the range"),
        (lambda: clamped(RIGHT, gamma=1), jhf.InvalidInputError, "only the joint"),
        (lambda: jhf.verify(W, Y, RIGHT, method="harmonic"), jhf.InvalidInputError, "method"),
        (lambda: jhf.verify([[]] * 10_001, Y, RIGHT), jhf.TooLargeError, "10,000"),
        (
            lambda: jhf.verify(sparse.coo_array((10**7 + 1,) * 2), Y, Y),
            jhf.TooLargeError,
            "10,000,000",
        ),
        (lambda: jhf.verify(W, Y, RIGHT), jhf.NoMinimizerError, "not positive semi"),
        (lambda: jhf.verify(np.ones((3, 3)), Y[:3], RIGHT[:3]), jhf.NotUniqueError, "duplicate"),
    ],
)
def test_refusals(call, refusal, message):
    with pytest.raises(refusal, match=message):
        call()


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sparse.save_npz("W.npz", W)
    np.savetxt("y.txt", np.array(Y, dtype=float))
    np.save("right.npy", RIGHT.astype(np.float32))
    np.savetxt("wrong.csv", WRONG)
    common = "verify --graph W.npz --labels y.txt --method clamped --answer"
    return lambda rest: CliRunner().invoke(app, f"{common} {rest}")


@pytest.mark.parametrize(
    ("rest", "status"), [("right.npy", 0), ("wrong.csv", 1), ("wrong.csv --tolerance 0.75", 3)]
)
def test_the_exit_status_and_the_json_give_the_verdict(command, rest, status):
    assert command(f"{rest} --json out.json").exit_code == status
    saved = json.loads(Path("out.json").read_text("utf-8"))
    assert saved["verdict"] == {0: "right", 1: "wrong", 3: "undecided"}[status]
    assert saved["error_lower"] <= 0.75 * bool(status) <= saved["error_upper"]


def test_the_json_keeps_every_key_of_format_1(command):
    command("wrong.csv --json out.json")
    saved = json.loads(Path("out.json").read_text("utf-8"))
    first = json.loads(Path(__file__).with_name("format-1.json").read_text("utf-8"))
    assert saved["worst"][0] == pytest.approx(first["worst"][0])
    for key in first.keys() - {"worst", "cause"}:
        assert saved[key] == pytest.approx(first[key])


def test_an_infinite_bound_is_valid_json(command):
    np.save("gap.npy", np.r_[np.nan, RIGHT[1:]])
    assert command("gap.npy --json out.json --plot out.png").exit_code == 1
    saved = json.loads(Path("out.json").read_text("utf-8"), parse_constant=pytest.fail)
    assert (saved["error_upper"], saved["worst"][0]["given"]) == (sys.float_info.max, None)
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_the_plot_shows_no_raw_tex(command):
    assert command("right.npy --plot out.svg").exit_code == 0
    texts = re.findall("<!-- (.*) -->", Path("out.svg").read_text("utf-8"))
    assert "absolute error" in texts
    assert not any("$" in text for text in texts)


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("missing.npy", "missing.npy"),
        ("right.npy --json y.txt", "y.txt"),
        ("right.npy --plot out.txt", "--plot must end in"),
        ("right.npy --method joint", "check --gamma"),
        ("right.npy --gamma -1", "gamma"),
    ],
)
def test_bad_input_is_one_line_and_status_2(command, rest, message):
    result = command(rest)
    assert (result.exit_code, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert message in line


def test_the_cause_of_a_wrong_answer_is_named():
    n = 500
    path = sparse.diags_array([1.0, 4.0, 1.0], offsets=[-1, 0, 1], shape=(n, n), format="csr")
    y = np.r_[1, np.full(n - 2, np.nan), -2]
    interior = (sparse.diags_array(path.sum(axis=1)) - path)[1:-1]
    early, _ = linalg.cg(interior[:, 1:-1], -interior @ np.nan_to_num(y), maxiter=100)
    report = jhf.verify(path, y, np.r_[1, early, -2], method="clamped")
    assert tuple(report.cause) == (report.cause.name, report.cause.explanation)
    assert report.cause.name == "stopped-early"
    assert report.cause.explanation in str(report)


@pytest.mark.parametrize("error", [100, 129])
@pytest.mark.parametrize("form", [list, np.array, lambda f: np.array([*np.array(f)], dtype=object)])
def test_integers_too_long_for_float64_are_not_rounded_unnoticed(error, form):
    report = jhf.verify([[1]], [2**60], form([2**60 + error]), method="clamped")
    assert report.error_lower <= error <= report.error_upper


def test_an_error_that_overflows_is_wrong():
    assert jhf.verify([[1]], [1e308], [-1e308], method="clamped").verdict == "wrong"


def test_what_is_only_singular_to_round_off_gets_a_verdict():
    W = np.ones((3, 3)) + np.diag([0, 2.0**-50, 2.0**-50])
    assert jhf.verify(W, [1, None, None], [1, 1, 1])
    assert jhf.verify(W, [0, None, None], [0, 0, 0])
