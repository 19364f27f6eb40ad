"""The gate must fail on a wrong implementation, and must not pass on too little evidence."""

import json
import shlex
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from jhf_ref import float64
from jhf_ref.errors import NotUniqueError
from jhf_ref.paper import Paper
from jhf_ref.problem import Problem
from proofs_check.algebra import library
from proofs_check.algebra.scripts import SCRIPTS
from proofs_check.claims import CLAIMS
from proofs_check.claims.witnesses import ONE_EDGE
from proofs_check.cli import app
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Claim, Example, Hypothesis
from proofs_check.language.statements import PD, PSD, Iff, Implies, Zero
from proofs_check.results import Check, ClaimResult
from proofs_check.running import conjectures, real_data
from proofs_check.running.gate import Gate
from proofs_check.running.given import GivenGraphGate
from proofs_check.running.outcomes import check_on
from proofs_check.trials import sampling
from proofs_check.trials.sampling import failure_on, sample
from proofs_check.trials.subjects import LargeSubject
from tests.gate.graphs import GENERIC


@pytest.fixture(autouse=True)
def no_shared_models():
    sampling.subject.cache_clear()
    yield
    sampling.subject.cache_clear()


@pytest.fixture(scope="module")
def gate():
    return Gate(max_vertices=4)


def plant_in_float64(monkeypatch, change):
    sound = float64.joint_harmonic

    def planted(*arguments, **options):
        fit = sound(*arguments, **options)
        return replace(fit, f=change(fit.f))

    monkeypatch.setattr(float64, "joint_harmonic", planted)


def test_a_sign_error_in_the_formulas_fails_and_replays(monkeypatch, tmp_path):
    sound = Paper.supervised_part.func
    monkeypatch.setattr(Paper, "supervised_part", property(lambda g: -sound(g)))
    report = tmp_path / "report.json"
    run = CliRunner().invoke(app, ["theorem-21", "eq-4", "--fail-fast", "--json", str(report)])
    (claim,) = json.loads(report.read_text())["claims"]
    assert (run.exit_code, claim["verdict"]) == (1, "failed")
    assert f"replay: {claim['replay']}" in run.stdout
    assert "leaves 1 not checked" in run.stdout
    assert len(claim["checks"][0]["case"]["W"]) == 2

    replay = shlex.split(claim["replay"])[1:]
    assert CliRunner().invoke(app, replay).exit_code == 1
    monkeypatch.undo()
    assert CliRunner().invoke(app, replay).exit_code == 0


def test_a_wrong_formula_stops_a_full_run_before_any_proof(monkeypatch, tmp_path):
    sound = Paper.supervised_part.func
    monkeypatch.setattr(Paper, "supervised_part", property(lambda g: -sound(g)))
    ids = "prop-7", "theorem-21"
    monkeypatch.setattr(conjectures, "CLAIMS", {id: CLAIMS[id] for id in ids})
    monkeypatch.delattr(library, "find")
    report = tmp_path / "report.json"
    run = CliRunner().invoke(app, ["--json", str(report)])
    verdicts = [claim["verdict"] for claim in json.loads(report.read_text())["claims"]]
    assert (run.exit_code, verdicts) == (1, ["undecided", "failed"])
    assert run.stderr == "[1/2] theorem-21: failed\n"


def refuse(_):
    raise NotUniqueError("singular")


def crash(_):
    raise IndexError("out of range")


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (np.negative, "f is off by"),
        (lambda f: f * (1 + 1e-11), "f is off by"),
        (lambda f: f.astype(np.float32), "f is off by"),
        (lambda f: f * np.nan, "f is off by nan"),
        (lambda f: f[:-1], "shape"),
        (refuse, "refuses f"),
        (crash, "IndexError"),
    ],
)
def test_a_wrong_float64_fit_fails(monkeypatch, change, complaint):
    plant_in_float64(monkeypatch, change)
    assert failure_on(GENERIC, CLAIMS["theorem-21"], "exact") is None
    assert complaint in failure_on(GENERIC, CLAIMS["theorem-21"], "float64").detail


def test_a_sign_error_in_float64_fails_the_gate(monkeypatch, gate):
    plant_in_float64(monkeypatch, np.negative)
    checks = gate.sample(CLAIMS["lemma-17"])
    assert [check.status for check in checks] == ["passed", "passed", "failed"]


def test_an_error_that_shows_only_at_size_fails_on_a_large_graph(monkeypatch):
    points = np.random.default_rng(0).normal(size=(30, 2))
    y = np.r_[1, -1, 2, np.full(27, np.nan)]
    problem = Problem.of(float64.kernel_graph(points, 1.0), y)

    def status():
        subjects = LargeSubject.at_gammas(problem, [GENERIC.gamma])
        return check_on(CLAIMS["lemma-20"], "float64", subjects).status

    assert status() == "passed"
    plant_in_float64(monkeypatch, lambda f: f + 1e-9)
    assert status() == "failed"


@pytest.mark.parametrize(
    ("name", "id"),
    [
        *(("f", "lemma-20"), ("Y_hat_U", "eq-31"), ("f_infinity", "eq-31")),
        *(("f_clamped", "remark-4"), ("f_tilde", "remark-4"), ("objective", "prop-12")),
    ],
)
def test_a_wrong_quantity_fails_though_the_estimators_are_right(monkeypatch, name, id):
    class Planted(float64.Quantities):
        def __getattribute__(self, read):
            found = super().__getattribute__(read)
            if read != name:
                return found
            return (lambda *point: -found(*point)) if callable(found) else -found

    monkeypatch.setattr(float64, "quantities", lambda W, y, gamma: Planted(Problem.of(W, y), gamma))
    assert f"{name} is off by" in failure_on(GENERIC, CLAIMS[id], "float64").detail


def test_the_default_call_is_checked(monkeypatch):
    sound = float64.joint_harmonic

    def planted(W, y, gamma, **options):
        return sound(W, y if options else -y, gamma, **options)

    monkeypatch.setattr(float64, "joint_harmonic", planted)
    assert "f is off by" in failure_on(GENERIC, CLAIMS["lemma-20"], "float64").detail


def test_bad_conditioning_does_not_excuse_a_silent_error(monkeypatch):
    weak = ExactCase.from_edges(
        {"01": "1/4", "12": f"1/{10**20}", "23": "1/4"}, [1, None, None, None]
    )
    plant_in_float64(monkeypatch, lambda f: f + 1000)
    assert "error estimate allows" in failure_on(weak, CLAIMS["theorem-18"], "float64").detail


def test_a_side_that_float64_cannot_see_does_not_count_as_false():
    W = np.eye(20) + np.diag([0.25] * 10 + [1e-20] + [0.25] * 8, 1)
    false = Claim("made-up", "", "", lambda g: Iff(PD(g.Delta.UU), PD(g.D_tilde_UL)))
    on_path = GivenGraphGate.of_weights(np.maximum(W, W.T), [0, 3], seed=0)
    assert on_path.check(false).verdict == "undecided"


def test_a_wrong_kernel_fails_on_the_real_data(monkeypatch, gate):
    monkeypatch.setattr(real_data, "real_subjects", real_data.real_subjects.__wrapped__)
    monkeypatch.setattr(float64, "kernel_graph", lambda X, bandwidth: np.eye(len(X)))
    assert "kernel_graph is not" in gate.check(CLAIMS["prop-7"]).problems[0].detail


def test_a_numbered_result_needs_the_real_data(monkeypatch, gate):
    monkeypatch.setattr(real_data, "real_subjects", lambda: {"thyroid": []})
    assert gate.check(CLAIMS["prop-7"]).verdict == "undecided"


def made_up(formula, *assuming):
    return Claim("made-up", "", "", formula, assuming, up_to="exact")


FEW = [replace(GENERIC, y=(None, k, None, -1, None)) for k in range(2, 102)]


def test_a_hundred_graphs_pass_and_ninety_nine_do_not():
    claim = made_up(lambda g: PSD(g.Delta))
    assert sample(claim, FEW, 100) == [Check("exact", "passed", 100)]
    assert sample(claim, FEW, 100)[0].largest == 5
    assert sample(claim, FEW[:99], 100)[0].status == "undecided"
    assert sample(claim, FEW, 99)[0].status == "undecided"


def test_graphs_that_miss_a_hypothesis_do_not_count():
    never = Hypothesis("W = 0", lambda g: Zero(g.W), "")
    (check,) = sample(made_up(lambda g: PSD(g.Delta), never), FEW, 100)
    assert (check.status, check.instances) == ("undecided", 0)


@pytest.mark.parametrize(
    "formula",
    [
        lambda g: Iff(PSD(g.Delta), PD(g.D)),
        lambda g: Iff(Zero(g.W), Zero(g.D)),
        lambda g: Implies(Zero(g.W), Zero(g.D)),
    ],
    ids=["always true", "always false", "vacuous"],
)
def test_a_condition_that_never_turns_is_undecided(formula):
    assert sample(made_up(formula), FEW, 100)[0].status == "undecided"


def test_at_most_half_the_graphs_may_have_a_scalar_block():
    scalars = [ExactCase.from_edges({"01": "1/2"}, [k, None]) for k in range(100)]
    (check,) = sample(made_up(lambda g: PSD(g.Delta)), scalars, 100)
    assert (check.status, check.instances) == ("undecided", 50)


def test_a_proof_that_is_not_found_is_undecided(monkeypatch):
    monkeypatch.setitem(SCRIPTS, "prop-7", lambda prover, model: None)
    result = Gate(max_vertices=4).check(replace(CLAIMS["prop-7"], up_to="exact"))
    assert result.verdict == "undecided"
    assert "no certificate found" in result.proof.detail


def test_a_certificate_that_sympy_rejects_fails(monkeypatch):
    monkeypatch.setattr(library, "sympy_confirms", lambda certificate: False)
    assert Gate(max_vertices=4).check(replace(CLAIMS["prop-8"], up_to="exact")).verdict == "failed"


def test_an_erratum_whose_counterexample_refutes_nothing_fails(gate):
    claim = CLAIMS["joint-null-space"]
    harmless = replace(claim, erratum=replace(claim.erratum, counterexample=ONE_EDGE))
    assert gate.check(harmless).verdict == "failed"


def test_a_false_example_fails(gate):
    example = Example("", ONE_EDGE, lambda g: PD(g.Delta))
    assert gate.check(Claim("made-up", "", "", None, examples=[example])).verdict == "failed"


def test_no_check_is_no_pass():
    assert ClaimResult(CLAIMS["prop-7"], []).verdict == "undecided"
