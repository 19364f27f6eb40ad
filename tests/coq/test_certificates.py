"""Coq's checker accepts true certificates, the stored cases among them, and no false one."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import jhf_ref as jhf
from jhf_ref import oracle
from jhf_ref.certificates import Question, certificate_of
from jhf_ref.errors import InvalidInputError
from jhf_ref.problem import Problem
from proofs_check.cli import app
from proofs_check.coq import certificates, kernel
from tests.certificates.drawn import drawn_reports, tampered
from tests.trusted.corpus import FALSE, TRUE, document_of

pytestmark = pytest.mark.slow

MOST_VERTICES = 64
STORED_TOLERANCE = 2.0**-48  # of the labels' scale. A stored value is the true one, rounded.
# Duplicate vertices make H singular at γ = 0, and Proposition 12 inverts it.
SINGULAR = [f"refusal/joint_harmonic/duplicates{kind}/gamma-0" for kind in ("", "-in-kernel")]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    try:
        kernel.require_coq()
    except InvalidInputError as missing:
        pytest.skip(str(missing))
    return certificates.build(tmp_path_factory.mktemp("checker"))


def verdict(program, document):
    return certificates.accepted_verdict(program, json.dumps(document).encode())


def is_covered(document):
    is_finite = document["parameters"].get("gamma") != "inf"
    return document["method"] in ("clamped", "joint") and is_finite and not document["directed"]


def stored_cases():
    for tier in ("core", "hard", "refusal", "real"):
        for op in ("clamped_harmonic", "joint_harmonic"):
            for case in oracle.cases(tier, op=op, features=["responses"]):
                if case.expected and case.input.size <= MOST_VERTICES:
                    yield case


def claim_of(case):
    """The case's own numbers, with none of the library's reading of them."""
    W = np.array(case.input.arrays()["W"], dtype=float)
    W[np.diag_indices(len(W))] += ~W.any(axis=1)  # A vertex with no edge has a unit loop.
    labels = dict(zip(case.input.labeled, case.input.y, strict=True))
    is_joint = case.op == "joint_harmonic"
    return W, {
        "verdict": "right",
        "judged": "scores",
        "method": "joint" if is_joint else "clamped",
        "parameters": {"gamma": case.input.gamma} if is_joint else {},
        "tolerance": STORED_TOLERANCE,
        "edges": [[i, j, w] for (i, j), w in np.ndenumerate(W) if w and i <= j],
        "y": [labels.get(i) for i in range(len(W))],
        "answer": case.expected["f"].values,
    }


def test_the_stored_cases_hold_the_fits_that_the_theorems_are_about(program):
    accepted = 0
    left_out = []
    for case in stored_cases():
        W, claim = claim_of(case)
        if case.id in SINGULAR or (W != W.T).any():
            left_out.append(case.id)
            continue
        problem = Problem.of(W, case.input.responses())
        estimator = case.operation.estimator(case.input)
        answer = case.expected["f"].array().reshape(len(W), -1)
        question = Question(problem, estimator, STORED_TOLERANCE, "scores", answer)
        document = json.loads(certificate_of(question, "right", None)) | claim
        assert verdict(program, document) == "right", case.id
        accepted += 1
    assert accepted >= 259
    assert sorted(left_out) == sorted([*SINGULAR, "refusal/clamped_harmonic/asymmetric"])


@pytest.mark.parametrize("path", TRUE, ids=lambda path: path.stem)
def test_a_true_certificate_of_the_corpus_is_accepted_if_it_is_covered(program, path):
    document = document_of(path)
    if is_covered(document):
        assert verdict(program, document) == document["verdict"]
    else:
        with pytest.raises(certificates.NotCheckedError, match="breaks down"):
            verdict(program, document)


def test_no_false_certificate_of_the_corpus_is_accepted(program):
    covered = [path for path in FALSE if is_covered(document_of(path))]
    assert len(covered) > 20
    # These two claims are true, and Coq's checker gets more from their witnesses than Python's. It
    # raises a potential to 1, and equations with no solution show that no answer is right.
    assert [path.stem for path in covered if verdict(program, document_of(path))] == [
        "unproved-by-a-potential-with-one-zero",
        "unproved-by-equations-with-no-solution",
    ]


@pytest.mark.parametrize("method", ["clamped", "joint"])
def test_it_accepts_each_drawn_verdict_and_never_the_other(program, method):
    for report, opposite in drawn_reports(method, 60):
        document = json.loads(report.certificate())
        if is_covered(document):
            assert verdict(program, document) == report.verdict
            for false in tampered(document, json.loads(opposite.certificate())):
                assert verdict(program, false) is None


def test_it_takes_ten_thousand_vertices(program):
    random = np.random.default_rng(0)
    W = jhf.neighbor_graph(random.random((10_000, 2)), 5)
    y = np.r_[random.normal(size=20), np.full(9_980, np.nan)]
    report = jhf.verify(W, y, jhf.joint_harmonic(W, y, 0.1).f, 0.1)
    assert certificates.accepted_verdict(program, report.certificate().encode()) == "right"


def test_a_weaker_checker_breaks_the_proof(program, tmp_path):
    shutil.copytree(program.parent, tmp_path, dirs_exist_ok=True)
    texts = certificates.sources()
    texts["Checker.v"] = texts["Checker.v"].replace("(0 <? margin k) &&", "(0 <=? margin k) &&")
    check = kernel.compiled(tmp_path, {name: texts[name] for name in ("Checker.v", "Potentials.v")})
    assert "Potentials.v" in check.detail


@pytest.mark.parametrize(
    ("folder", "name", "status", "words"),
    [
        ("true", "joint-right", 0, "accepted by the checker that Coq"),
        ("false", "right-with-a-moved-score", 1, "rejected: the score of vertex"),
        ("true", "spreading-right", 2, "Coq's checker covers"),
        ("true", "missing", 2, "cannot be read"),
    ],
)
def test_the_command(program, monkeypatch, folder, name, status, words):
    monkeypatch.setattr(certificates, "build", lambda _: program)
    path = Path(TRUE[0].parents[1], folder, f"{name}.json")
    run = CliRunner().invoke(app, ["--coq", "--certificate", str(path)])
    assert run.exit_code == status
    assert words in run.output


def test_the_command_needs_coq_to_accept_too(program, monkeypatch):
    monkeypatch.setattr(certificates, "build", lambda _: Path(shutil.which("false")))
    covered = next(path for path in TRUE if is_covered(document_of(path)))
    run = CliRunner().invoke(app, ["--coq", "--certificate", str(covered)])
    assert run.exit_code == 1
    assert "Coq's checker does not accept" in run.output


def test_each_file_gets_its_own_line_whatever_came_before(program, monkeypatch, tmp_path):
    monkeypatch.setattr(certificates, "build", lambda _: program)
    true = TRUE[0].with_name("joint-right.json")
    (tmp_path / "wide.json").write_text(true.read_text("utf-8"), "utf-16")
    (tmp_path / "marked.json").write_text(true.read_text("utf-8"), "utf-8-sig")
    paths = [tmp_path / f"{name}.json" for name in ("missing", "wide", "marked")]
    paths += [true.with_name("spreading-right.json"), true]
    shown = []
    assert certificates.check_files(paths, None, shown.append) == 2
    starts = [line.partition(":")[0] for line in shown]
    assert starts == ["not checked", "rejected", "right", "not checked", "right"]
