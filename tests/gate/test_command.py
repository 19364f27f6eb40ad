import json
import signal
import subprocess
import sys
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import io, sparse
from typer.testing import CliRunner

import jhf_ref as jhf
import proofs_check
from jhf_ref.experiments import datasets
from proofs_check.claims import CLAIMS
from proofs_check.cli import app
from proofs_check.results import RouteResult, Routes
from proofs_check.running import background, gate
from proofs_check.trials.sampling import pool

PATH = np.array([[1, 0.5, 0, 0], [0.5, 1, 0.25, 0], [0, 0.25, 1, 0.5], [0, 0, 0.5, 1]])
HUB = np.array([[1.0, 0, 1], [0, 1, 1], [1, 1, 1]])


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HYPOTHESIS_STORAGE_DIRECTORY", str(tmp_path / "hypothesis"))


def run(*arguments):
    return CliRunner().invoke(app, list(arguments))


def claims(*arguments, exit_code=0):
    outcome = run(*arguments, "--json", "report.json")
    assert outcome.exit_code == exit_code, outcome.output
    report = json.loads(Path("report.json").read_text(encoding="utf-8"))
    assert (report["format"], report["version"]) == (1, jhf.__version__)
    return {claim["id"]: claim for claim in report["claims"]}


def on_graph(W, labeled, *ids, **expected):
    np.save("graph.npy", W)
    return claims(*ids, "--graph", "graph.npy", "--labeled", labeled, **expected)


def test_a_numbered_result_gets_each_kind_of_check(tmp_path, monkeypatch, library):
    monkeypatch.setattr(gate, "Library", lambda _: library)
    options = ["--markdown", "claims.md", "--junit", "junit.xml", "--errata", "errata.md"]
    found = claims("PROP-8", "joint-null-space", *options)
    assert [claim["verdict"] for claim in found.values()] == ["holds", "erratum"]
    proof, *trials, search = found["prop-8"]["checks"]
    assert found["prop-8"]["proved"]
    assert (search["kind"], search["passed"]) == ("search", True)
    assert (proof["kind"], proof["passed"], proof["cites"]) == ("proof", True, ["prop-7"])
    assert [(check["kind"], check["instances"]) for check in trials] == [
        ("exact", 100),
        ("high-precision", 11),
        ("float64", 102),  # with the two moons and the thyroid data
    ]
    assert [check["largest"] for check in trials] == [12, 7, 215]
    assert trials[-1]["largest_drawn"] == 64
    page = (tmp_path / "claims.md").read_text(encoding="utf-8")
    assert "```math\n\\mathrm{spec}(S) \\subset [0, 1]\n```" in page
    assert "- Proof: for all sizes; cites prop-7;" in page
    errata = (tmp_path / "errata.md").read_text(encoding="utf-8")
    assert "W = [[1, 1], [1, 1]]" in errata
    assert "did not establish prop-7, lemma-9" in errata
    suite = ElementTree.parse("junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "0")


def test_a_report_still_has_all_that_format_1_had():
    def keys(value, path=""):
        if isinstance(value, list):
            return {key for item in value for key in keys(item, f"{path}[]")}
        if isinstance(value, dict):
            return {key for name in value for key in keys(value[name], f"{path}.{name}")}
        return {(path, type(value))}

    saved = json.loads(Path(__file__).with_name("report-1.json").read_text(encoding="utf-8"))
    today = [
        *claims("prop-8", "--examples", "1", exit_code=1).values(),
        *on_graph(HUB, "0,1", "prop-8", exit_code=2).values(),
    ]
    assert keys(saved) <= keys({"format": 1, "claims": today})


def test_an_erratum_says_what_is_printed_what_is_right_and_whether_it_is_a_typo():
    found = on_graph(PATH, "0,3", "smoother-is-stochastic", "joint-null-space", "eq-4")
    typo, false = found["smoother-is-stochastic"]["erratum"], found["joint-null-space"]["erratum"]
    assert (typo["kind"], false["kind"]) == ("typo", "false-statement")
    assert false["printed"] == "N(ΔS) = N(Δ)."
    assert typo["corrected"] == "S has nonnegative entries and unit row sums."
    assert "erratum" not in found["eq-4"]
    table = run("--all", "--graph", "graph.npy", "--labeled", "0,3").stdout
    assert "Printed (false statement): N(ΔS) = N(Δ)." in table
    assert "Right: S has nonnegative entries" in table


def test_a_proof_names_what_it_assumes():
    text = str(proofs_check.proof("prop-7"))
    assert "It assumes: W is symmetric and nonnegative, with positive degrees." in text
    assert text.count("*Axiom*") == 1
    assert "*Axiom* (edge sum): Δ ⪰ 0." in text


def test_too_few_examples_are_undecided():
    found = claims("eq-4", "--examples", "5", "--junit", "junit.xml", exit_code=1)
    assert found["eq-4"]["verdict"] == "undecided"
    assert ElementTree.parse("junit.xml").find("testsuite").get("failures") == "1"


@pytest.mark.slow
def test_an_undecided_claims_replay_keeps_the_options():
    found = claims("eq-4", "--examples", "5", "--seed", "3", "--max-vertices", "5", exit_code=1)
    assert found["eq-4"]["replay"] == "proofs-check eq-4 --seed 3 --examples 5 --max-vertices 5"
    assert max(check.get("largest", 0) for check in found["eq-4"]["checks"]) <= 5


def test_a_small_graph_is_checked_exactly_and_in_float64():
    found = on_graph(PATH, "0, 3")
    assert found.keys() == CLAIMS.keys()
    assert [check["kind"] for check in found["theorem-21"]["checks"]] == ["exact", "float64"]
    assert found["eq-21"]["verdict"] == "holds"


def test_a_run_in_which_nothing_applies_does_not_pass():
    np.save("graph.npy", HUB)
    outcome = run("prop-8", "--graph", "graph.npy", "--labeled", "0,1", "--json", "report.json")
    assert outcome.exit_code == 2
    assert "nothing was checked" in outcome.stderr
    assert not json.loads(Path("report.json").read_text())["passed"]
    report = proofs_check.check("prop-8", W=HUB, labeled=[0, 1])
    assert not report
    assert "nothing was checked" in str(report)


def test_a_crash_is_no_verdict(monkeypatch):
    monkeypatch.setattr("proofs_check.running.gate.Gate.check", lambda *_: 1 / 0)
    assert run("prop-7").exit_code == 2


def test_a_missed_hypothesis_is_named():
    found = on_graph(HUB, "0,1", "prop-7", "prop-8")
    assert found["prop-7"]["verdict"] == "holds"
    assert found["prop-8"]["verdict"] == "not-applicable"
    assert found["prop-8"]["reasons"] == ["W is not PSD: its least eigenvalue is -0.4142"]  # 1 − √2


@pytest.mark.parametrize("n", [40, 420])
@pytest.mark.slow
def test_a_larger_graph_is_checked_in_float64(n):
    W = jhf.kernel_graph(np.random.default_rng(0).normal(size=(n, 3)), 0.5)
    found = on_graph(W, "0,1,2", "prop-11", "theorem-21", "remark-2")
    assert [claim["verdict"] for claim in found.values()] == ["holds", "holds", "not-applicable"]


def test_a_plain_ring_with_no_loops_is_decided():
    ring = np.roll(np.eye(20), 1, axis=0)
    found = on_graph(ring + ring.T, "0,1,7,12")
    assert found["smoother-mixture"]["verdict"] == "holds"
    assert "its diagonal has a 0" in found["theorem-21"]["reasons"][0]


@pytest.mark.slow
def test_the_protein_graph_is_not_psd(unshipped_data):
    found = on_graph(datasets.proteins().W.toarray(), "0,1", "prop-12", exit_code=2)
    assert found["prop-12"]["reasons"][0] == "W is not PSD: its least eigenvalue is -0.1094"


def test_sparse_files_give_the_same_report():
    expected = on_graph(PATH, "0,3", "lemma-17")
    io.mmwrite("graph.mtx", sparse.coo_array(PATH))
    sparse.save_npz("graph.npz", sparse.csr_array(PATH))
    for name in ("graph.mtx", "graph.npz"):
        assert claims("lemma-17", "--graph", name, "--labeled", "0,3") == expected


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("theorem-12", "no claim is named 'theorem-12'; did you mean prop-12?"),
        ("--graph graph.npy --labeled 0 1", "takes commas"),
        ("eq-24", "defines the joint objective"),
        ("--graph missing.npy --labeled 0", "missing.npy cannot be read"),
        ("--graph graph.npy", "go together"),
        ("--graph graph.npy --labeled 0,4", "0 to 3"),
        ("--graph graph.npy --labeled 0,0", "twice"),
        ("--graph graph.npy --labeled 0,1,2,3", "an unlabeled one"),
        ("--graph graph.npy --labeled ,", "a labeled vertex"),
        ("--graph graph.npy --labeled a", "is none"),
        ("--graph lopsided.npy --labeled 0", "symmetric"),
        ("--graph huge.npz --labeled 0", "2,000"),
        ("--graph graph.npy --labeled 0 --json graph.npy", "would replace"),
        ("--graph graph.npy --labeled 0 --json link.json", "would replace graph.npy"),
        ("routes --graph graph.npy --labeled 0", "no given graph"),
        ("--coq --graph graph.npy --labeled 0", "no given graph"),
        ("route", "did you mean routes?"),
        ("--json nowhere/report.json", "folder does not exist"),
        ("--case {}", "a case is JSON"),
        ('--case {"W":[[1e999]],"y":[1],"gamma":0}', "a case is JSON"),
    ],
)
def test_a_wrong_call_gets_one_line(arguments, cause):
    np.save("graph.npy", PATH)
    Path("link.json").hardlink_to("graph.npy")
    np.save("lopsided.npy", np.triu(PATH))
    sparse.save_npz("huge.npz", sparse.eye_array(2001, format="csr"))
    outcome = run(*arguments.split())
    (line,) = outcome.stderr.splitlines()
    assert outcome.exit_code == 2
    assert cause in line


def test_the_list_names_every_claim():
    assert [line.split()[0] for line in run("--list").stdout.splitlines()] == list(CLAIMS)


@pytest.mark.slow
def test_the_graphs_depend_on_the_seed_alone(monkeypatch):
    script = (
        "from itertools import islice; from proofs_check.trials.sampling import pool;"
        "print(*(case.to_json() for case in islice(pool(0), 100)))"
    )
    monkeypatch.setenv("PYTHONHASHSEED", "12345")
    monkeypatch.setenv("CI", "true")
    elsewhere = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [case.to_json() for case in islice(pool(0), 100)] == elsewhere
    assert [case.to_json() for case in islice(pool(3), 10)] != elsewhere[:10]


def test_the_python_function_agrees_with_the_command():
    report = proofs_check.check("prop-7", "prop-8", W=HUB, labeled=[0, 1])
    assert report.passed
    assert report.verdicts == {"prop-7": "holds", "prop-8": "not-applicable"}
    assert "$$\n\\Delta \\succeq 0\n$$" in report._repr_markdown_()
    assert "*Pencil* of $W$ and $\\Delta$" in proofs_check.proof("prop-8").markdown
    with pytest.raises(jhf.InvalidInputError, match="tested, not proved"):
        proofs_check.proof("remark-2")


def test_the_scale_of_a_larger_graph_does_not_matter():
    W = jhf.kernel_graph(np.random.default_rng(0).normal(size=(20, 2)), 1)
    for scale in (1e-9, 1e9):
        assert on_graph(scale * W, "0,1", "prop-12")["prop-12"]["verdict"] == "holds"


def test_what_float64_cannot_see_is_undecided_unless_rationals_or_a_proof_settle_it():
    def nearly_singular(n, id, exit_code=0):
        W = np.full((n, n), 1 - 2.0**-50) + 2.0**-50 * np.eye(n)
        return on_graph(W, "0,1", id, exit_code=exit_code)[id]

    small = nearly_singular(6, "lemma-17")
    assert small["checks"] == [{"kind": "exact", "passed": True, "instances": 1, "largest": 6}]
    large = nearly_singular(17, "lemma-17")
    assert [check["kind"] for check in large["checks"]] == ["proof"]
    for found in (small, large):
        assert [check["kind"] for check in found["left_out"]] == ["float64"]
    # Its only proof is in Coq, which this run has not asked.
    assert nearly_singular(17, "filtered-labels", exit_code=1)["verdict"] == "undecided"


@pytest.mark.parametrize(("status", "exit_code"), [("passed", 0), ("failed", 1), ("undecided", 1)])
def test_each_route_is_reported_and_must_pass(monkeypatch, status, exit_code):
    found = [RouteResult("a/b", "passed", 3, 900), RouteResult("c/d", status, 1, 5, "why")]
    monkeypatch.setattr(gate, "check_routes", lambda seed: Routes(found, seed, 0))
    outcome = run("routes", "--seed", "4", "--json", "report.json", "--junit", "junit.xml")
    assert outcome.exit_code == exit_code
    assert outcome.stdout.splitlines()[-1].startswith("2 float64 routes: passed")
    assert ("replay: proofs-check routes --seed 4" in outcome.stdout) == bool(exit_code)
    first, second = json.loads(Path("report.json").read_text())["routes"]
    assert (first["instances"], first["largest"], second["status"]) == (3, 900, status)
    suite = ElementTree.parse("junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", str(exit_code))
    assert proofs_check.check("routes").passed == (not exit_code)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("ending", ["SIGTERM", pytest.param("SIGINT", marks=pytest.mark.slow)])
def test_a_signal_leaves_a_log_and_reports(ending):
    command = [sys.executable, "-m", "proofs_check", "hinge-loss", "eq-4", "prop-12", "routes"]
    files = ["--json", "report.json", "--junit", "junit.xml"]
    with subprocess.Popen([*command, *files], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().startswith("[1/3] hinge-loss: erratum, tested")
        process.send_signal(getattr(signal, ending))
        assert process.wait() == 2
    report = json.loads(Path("report.json").read_text())
    first, _, last = report["claims"]
    assert (first["verdict"], last["verdict"], report["passed"]) == ("erratum", "undecided", False)
    assert report["routes"][0]["status"] == "undecided"
    assert ElementTree.parse("junit.xml").find("testsuite").get("failures") != "0"


def test_the_default_output_is_a_summary():
    np.save("graph.npy", PATH)
    lines = run("--graph", "graph.npy", "--labeled", "0,3").stdout.splitlines()
    assert len(lines) < 50
    assert ["theorem-21", "holds,", "tested"] in [line.split()[:3] for line in lines]


def test_a_default_run_includes_the_routes(monkeypatch):
    monkeypatch.setattr("proofs_check.running.conjectures.named", lambda ids: [])
    failed = Routes([RouteResult("a", "failed", 1, 5)], 0, 0)
    monkeypatch.setattr(gate, "check_routes", lambda _: failed)
    monkeypatch.setattr(background, "in_background", lambda _: nullcontext({}.get))
    assert run().exit_code == 1


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs a shell with ulimit")
def test_a_report_survives_a_closed_pipe_and_a_full_disk():
    np.save("graph.npy", PATH)
    command = f"{sys.executable} -m proofs_check eq-6 eq-49 --graph graph.npy --labeled 0 --json r"
    assert subprocess.run(["bash", "-c", f"set -o pipefail; {command} | true"]).returncode == 0
    earlier = Path("r").read_text()
    assert len(earlier) > 1024
    full = subprocess.run(["bash", "-c", f"ulimit -f 1; {command}"], capture_output=True)
    assert (full.returncode, Path("r").read_text()) == (2, earlier)
