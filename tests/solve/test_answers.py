"""What `jhf solve` computes and reports."""

import csv
import re
import shlex
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from jhf_ref.estimators import JointHarmonicClassifier, JointHarmonicRegressor
from jhf_ref.experiments import datasets
from jhf_ref.methods import METHODS
from tests.estimators.support import blobs
from tests.repeats import repeats

PATH = "a,b,0.5\nb,c,0.5\nc,d,0.5\n"
EACH_METHOD = ["joint", *repeats(*(name for name in METHODS if name != "joint"))]


def as_table(X, y, ids=None):
    rows = zip(ids or range(len(y)), *X.T.tolist(), y.tolist(), strict=True)
    return "id,u,v,y\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def with_labels_hidden(rows, keep):
    """Write t.csv with y given in `keep` random rows, and return every row's y."""
    truth = np.array([row["y"] for row in rows])
    for i in np.random.default_rng(0).permutation(len(rows))[keep:]:
        rows[i]["y"] = ""
    with Path("t.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return truth


def assert_beats_the_larger_class(outcome, truth):
    hidden = np.array(outcome.column("labeled")) == "false"
    accuracy = np.mean((outcome.column("prediction") == truth)[hidden])
    assert accuracy > max(np.mean(truth[hidden] == label) for label in set(truth))


@pytest.mark.parametrize("name", ["thyroid", *repeats("ionosphere", "breast_cancer")])
def test_the_defaults_handle_a_bundled_table(solve, name):
    text = "diagnosis" if name == "thyroid" else "class"
    lines = files(datasets).joinpath(f"{name}.csv").read_text("utf-8").splitlines()
    truth = with_labels_hidden(list(csv.DictReader(lines)), keep=20)
    outcome = solve("t.csv --label y")
    assert f"left out for being text: '{text}'" in outcome.stderr
    assert_beats_the_larger_class(outcome, truth)
    assert outcome.stderr.count("warning") == 1


def test_the_defaults_handle_the_protein_files(solve, unshipped_data):
    nodes, edges = (unshipped_data / f"protein_{part}.csv" for part in ("nodes", "edges"))
    if not nodes.exists():
        pytest.skip("JHF_DATA holds no protein_nodes.csv")
    truth = with_labels_hidden(list(csv.DictReader(nodes.read_text("utf-8").splitlines())), 200)
    outcome = solve(f"t.csv --label y --no-weight --edges {shlex.quote(str(edges))}")
    assert_beats_the_larger_class(outcome, truth)
    for finding in ("1,548 edges", "W is not PSD", "hypothesis (8) fails"):
        assert finding in outcome.stderr


@pytest.mark.parametrize("method", EACH_METHOD)
def test_the_command_and_the_estimators_agree(solve, method):
    X, _, y = blobs(classes=3, spread=0.7)
    outcome = solve(f"t.csv --label y --method {method}", as_table(X, y))
    fit = JointHarmonicClassifier(method=method).fit(X, y)
    assert outcome.column("prediction") == list(map(str, fit.transduction_))
    assert_allclose(outcome.scores, fit.scores_.max(axis=1))
    assert f"cross-validated error: {fit.cv_error_:.3g} " in outcome.stderr
    outcome = solve(f"t.csv --label y --method {method}", as_table(X, y + X[:, 0]))
    fit = JointHarmonicRegressor(method=method).fit(X, y + X[:, 0])
    assert_allclose(np.array(outcome.column("prediction"), dtype=float), fit.transduction_)


@pytest.mark.parametrize("method", ["spreading", *repeats("joint", "soft")])
def test_the_reported_setting_reproduces_the_answer(solve, method):
    X, _, y = blobs(spread=0.7)
    searched = solve(f"t.csv --label y --method {method}", as_table(X, y))
    setting = re.search("fitted: (.*)", searched.stderr)[1]
    assert solve(f"t.csv --label y --folds 0 {setting}").stdout == searched.stdout


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        ("-1 1", "--method clamped", ["-1." + "0" * 40, "-0." + "3" * 40]),
        ("0.5 1.5", "--method clamped", ["0.5" + "0" * 39, "0.8" + "3" * 39]),
        ("-1 1", "--method supervised", ["-1." + "0" * 40] * 2),
        ("-1 1", "--method soft --eta 3", ["-0.5" + "0" * 39, "-0.1" + "6" * 38 + "7"]),
        ("-1 1", "--method semi_supervised", ["-0." + "7" * 39 + "8", "-0." + "259" * 13 + "3"]),
        ("-1 1", "--gamma inf", ["-0." + "6" * 39 + "7", "-0.25" + "0" * 38]),
    ],
)
def test_digits_are_those_of_the_exact_answer(solve, labels, options, expected):
    nodes = "id,y\na,{}\nb,\nc,\nd,{}\n".format(*labels.split())
    outcome = solve(f"t.csv --label y --edges e.csv --digits 40 {options}", nodes, PATH)
    assert outcome.column("score")[:2] == expected


def test_certified_classes_agree_with_float64_and_an_unreachable_row_has_no_digits(solve):
    arguments = "t.csv --label y --edges e.csv --gamma 0.25"
    rough = solve(arguments, "id,y\na,p\nb,\nc,q\nd,r\ne,\n", PATH + "a,c,0.125\n")
    fine = solve(f"{arguments} --digits 20")
    assert_allclose(fine.scores, rough.scores)
    assert fine.column("prediction") == rough.column("prediction")
    assert fine.column("score")[4] == ""


def test_a_tie_is_reported_and_never_certified(solve):
    arguments = "t.csv --label y --edges e.csv"
    outcome = solve(arguments, "id,y\na,p\nb,\nc,q\n", "a,b,0.5\nb,c,0.5\n")
    assert "in 1 row the best class leads by less than the error estimate" in outcome.stderr
    assert "no class is certified" in solve(f"{arguments} --digits 30").stderr


def test_duplicate_rows_at_gamma_zero_are_named(solve):
    outcome = solve("t.csv --label y --dense --gamma 0", "x,y\n1,p\n2,\n2,\n4,q\n")
    assert re.search("vertices 1 and 2 .* larger gamma.*vertex 0 is", outcome.refusal(code=1))


def test_of_settings_within_noise_the_report_gives_the_least_error(solve):
    X, _, y = blobs(labels=5, spread=1.2)
    fit = JointHarmonicClassifier().fit(X, y)
    assert (least := fit.cv_results_["error"].min()) < fit.cv_error_
    assert f"the least error, {least:.3g}," in solve("t.csv --label y", as_table(X, y)).stderr


def test_explain_lists_the_cases_of_section_4_2(solve):
    moons, y, ids = datasets.two_moons(), np.full(206, np.nan), np.full(206, "label")
    y[moons.labeled], ids[moons.cases] = moons.y[moons.labeled], range(1, 201)
    options = "--method clamped --dense --no-standardize --bandwidth 0.075 --folds 0 --explain 38"
    report = solve(f"t.csv --label y {options}", as_table(moons.X, y, ids.tolist())).stderr
    cases = re.findall(r"^  .* '(\d+)'$", report, re.MULTILINE)
    assert list(map(int, cases)) == [72, 129, 84, 69, 74, 71, 36, 108, 20, 59]
    score, total = re.search(
        r"(?s)'38' is (\S+),.*over all cases it sums to (\S+)", report
    ).groups()
    assert float(score) == float(total) == pytest.approx(-0.42, abs=0.005)
    assert round(float(re.search(r"have (\S+)% of the weight", report)[1])) == 68


@pytest.mark.parametrize(
    ("options", "is_harmonic"),
    [("--gamma 0", True), ("--gamma 1", False), ("--method spreading --alpha 0.9", False)]
    + [(f"--method {name}", True) for name in ("soft --eta 1", "semi_supervised", "supervised")],
)
def test_explain_accounts_for_the_whole_score(solve, options, is_harmonic):
    X, _, y = blobs(classes=3, spread=0.7)
    outcome = solve(f"t.csv --label y {options} --folds 0 --explain 20", as_table(X, y))
    parts = re.findall(r"(?:over all cases it sums to|shrinkage adds) (\S+)", outcome.stderr)
    assert len(parts) == (1 if is_harmonic else 2)
    assert sum(map(float, parts)) == pytest.approx(outcome.scores[20], abs=2e-4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--edges e.csv --bandwidth 1", "--edges gives the graph"),
        ("--diagonal 2", "need --edges"),
        ("--method clamped --gamma 1", "has no --gamma"),
        ("--eta 1", "joint method has no --eta"),
        ("--method spreading --alpha 1", "alpha must be"),
        ("--method spreading --digits 5", "the spreading method has none"),
        ("--gamma -1", "gamma must be"),
        ("--bandwidth nan", "bandwidth must be"),
        ("--neighbors 30", "less than the 30 points"),
        ("--ignore w", "no columns are named 'w'"),
        ("--sheet trees", "is no workbook"),
        ("--id y", "is the label"),
        ("--explain 0", "is labeled"),
        ("--explain 99", "no rows have the id '99'"),
        ("--digits 10000", "past the limit"),
        ("--encoding klingon", "not a known encoding"),
    ],
)
def test_a_bad_option_gets_one_line_with_the_cause(solve, options, cause):
    X, _, y = blobs()
    assert cause in solve(f"t.csv --label y {options}", as_table(X, y)).refusal()


def test_explain_gives_each_labels_weight_in_a_spread_score(solve):
    options = "--edges e.csv --diagonal 0 --method spreading --alpha 0.5 --explain b"
    report = solve(f"t.csv --label y {options}", "id,y\na,p\nb,\nc,q\n", "a,b,9\nb,c,16\n").stderr
    # On a star the hub's score is α/(1 + α) times the sum of √(w/d)·y.
    assert re.findall(r"(?m)^ +(\S+) +(\S+) +'(.)'$", report) == [
        ("0.2667", "1", "c"),
        ("0.2000", "-1", "a"),
    ]


def contradicted(outcome):
    return re.findall(r"id (.+) is labeled (.+), and the others predict (.+)", outcome.stderr)


def test_contradicted_classes_are_listed_worst_first_and_as_text(solve):
    # The others' scores at c and d are 1 and 3/4. f is a tie, g is alone, and h a class's only one.
    table = "id,y\na,p\nb,p\nd,q\n\x1b[2Jc,q\ne,q\ne2,q\nf,p\ng,q\nh,r\n"
    edges = "a,b,99\na,\x1b[2Jc,1\nb,d,3\nd,e,1\ne,e2,99\nf,a,1\nf,e,1\nh,a,1\n"
    options = "t.csv --label y --edges e.csv --method clamped"
    outcome = solve(options, table, edges)
    assert contradicted(outcome) == [(r"'\x1b[2Jc'", "'q'", "'p'"), ("'d'", "'q'", "'p'")]
    assert "contradict: 2 of 8 checked" in outcome.stderr
    assert "contradict" not in solve(f"{options} --folds 0").stderr


@pytest.mark.parametrize("method", EACH_METHOD)
def test_an_outlying_response_is_listed_first(solve, method):
    X, _, y = blobs(size=30, labels=25, spread=0.7)
    y = 100 + X[:, 0] + 0 * y
    assert not contradicted(solve(f"t.csv --label y --method {method}", as_table(X, 0 * y + 0.1)))
    y[7] = 90
    outcome = solve(f"t.csv --label y --method {method}", as_table(X, y))
    name, given, predicted = contradicted(outcome)[0]
    assert (name, given, float(predicted)) == ("'7'", "90", pytest.approx(100, abs=2))


def test_the_command_and_the_library_take_the_same_settings(solve):
    X, _, y = blobs(spread=0.7)
    options = "--neighbors 25 --folds 2 --method nadaraya_watson"
    outcome = solve(f"t.csv --label y {options}", as_table(X, y))
    assert "25 neighbors" in outcome.stderr
    assert "in 2 folds" in outcome.stderr
    fit = JointHarmonicClassifier(n_neighbors=25, cv=2, method="nadaraya_watson").fit(X, y)
    assert_allclose(outcome.scores, fit.scores_)
    assert "must be one of" in solve("t.csv --label y --method harmonic").refusal()


def test_too_many_neighbors_are_refused_before_any_search(solve):
    table = "x,y\n1,p\n2,q\n" + "3,\n" * 19_998
    assert "past the limit of 707" in solve("t.csv --label y --neighbors 19000", table).refusal()


NEW_METHODS = """
from dataclasses import replace
from jhf_ref.methods import METHODS, PARAMETERS

soft = METHODS["soft"]
PARAMETERS["edge_cost"] = replace(soft.parameter, name="edge_cost")
METHODS["new"] = replace(soft, name="new", function="new", parameter=PARAMETERS["edge_cost"])
METHODS["same"] = replace(soft, name="same", function="same")

from jhf_ref import float64
float64.new = lambda W, y, edge_cost: float64.soft_harmonic(W, y, edge_cost)

from jhf_ref.cli.main import app
app()
"""


@pytest.mark.slow
def test_a_new_records_parameter_is_a_flag_of_each_command(tmp_path):
    def jhf(line):
        command = [sys.executable, "-c", NEW_METHODS, *line.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    # With η = 2, the soft fit on this path is 2, 3/2, 1.
    texts = {"y": "id,y\na,3\nb,\nc,0\n", "g": "a,b\nb,c\n", "f": "id,f\na,2\nb,1.5\nc,1\n"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    solved = jhf("solve y --label y --task regression --edges g --method new --edge-cost 2")
    scores = [float(row["score"]) for row in csv.DictReader(solved.stdout.splitlines())]
    assert scores == pytest.approx([2, 1.5, 1])
    assert "fitted: --method new --edge-cost 2.0" in solved.stderr
    assert jhf("verify --graph g --labels y --answer f --method new --edge-cost 2").returncode == 0
