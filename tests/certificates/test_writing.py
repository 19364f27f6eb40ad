"""Certificates as a user gets them, on the graphs that need each kind of witness."""

import json
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from typer.testing import CliRunner

import jhf_ref as jhf
from jhf_ref.certificates import elimination, matrices, squares
from jhf_ref.cli.main import app
from jhf_ref.trusted import check_certificate
from jhf_ref.trusted.check_certificate import check


def witness_of(report, verdict):
    text = report.certificate()
    assert report.verdict == verdict
    assert check(text.encode()).startswith(f"{verdict}: ")
    return json.loads(text)["witness"]


def path(n):
    W = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(n, n), format="csr")
    return W, np.r_[1, np.full(n - 2, np.nan), -1]


def plane(n):
    random = np.random.default_rng(0)
    X = random.random((n, 2))
    return X, np.r_[random.normal(size=10), np.full(n - 10, np.nan)]


@pytest.fixture
def in_float64_only(monkeypatch):
    """As on a graph that is too large for more digits."""
    monkeypatch.setattr(elimination, "_MAX_WORK", 0)


@pytest.mark.usefixtures("in_float64_only")
@pytest.mark.parametrize(
    ("graph", "gamma", "count"),
    [
        (lambda X: jhf.lazy_graph(path(len(X))[0]), 0, 0),  # dominant as it is
        (lambda X: path(len(X))[0], 4.1, 59 + 50),  # by γ: each edge, and each that touches U
        (lambda X: jhf.neighbor_graph(X, 5), 0, 60),  # a factor of W
        (lambda X: jhf.kernel_graph(X, 10, "gaussian"), 0.1, 120),  # W is singular to round-off.
    ],
)
def test_each_proof_of_definiteness(graph, gamma, count):
    X, y = plane(60)
    W = graph(X)
    report = jhf.verify(W, y, jhf.joint_harmonic(W, y, gamma).f, gamma)
    assert len(witness_of(report, "right")["squares"]) == count


@pytest.mark.usefixtures("in_float64_only")
@pytest.mark.parametrize("gamma", [0, 0.1])
def test_wrong_scores_need_no_factor(monkeypatch, gamma):
    X, y = plane(500)
    W = jhf.neighbor_graph(X, 5)
    f = jhf.joint_harmonic(W, y, gamma).f
    right = jhf.verify(W, y, f, gamma)
    f[300] += 1e-4
    wrong = jhf.verify(W, y, f, gamma)
    monkeypatch.setattr(matrices, "_MAX_FACTORING", 0)
    assert "multipliers" in witness_of(wrong, "wrong")
    with pytest.raises(jhf.NotCertifiedError, match="is definite, and no short enough factor"):
        right.certificate()


def test_a_factor_that_fills_in_is_refused_before_any_work_in_whole_numbers(monkeypatch):
    W = jhf.neighbor_graph(np.random.default_rng(0).random((3000, 10)), 8)
    _, y = plane(3000)
    report = jhf.verify(W, y, jhf.joint_harmonic(W, y, 0.1).f, 0.1)
    monkeypatch.setattr(check_certificate, "less_squares", lambda *_: pytest.fail("it was tried"))
    with pytest.raises(jhf.NotCertifiedError, match="its factor is too large"):
        report.certificate()


@pytest.mark.parametrize(("corner", "may"), [(4.1, True), (3.5, False), (-9, False)])
def test_floats_pass_over_a_rest_that_no_potential_makes_dominant(corner, may):
    assert squares._may_be_dominant(sparse.csr_array([[1, 2], [2, corner]], dtype=float)) is may


def test_the_hash_tells_apart_answers_that_round_to_the_same_floats():
    tiny = Fraction(1, 10**400)
    answers = [[1, middle, -1] for middle in (0, tiny, 2 * tiny)]
    answers += [np.array([1, 2**60 + odd, -1]) for odd in (0, 1)]
    reports = [jhf.verify(*path(3), answer, method="clamped") for answer in answers]
    assert len({report.input_hash for report in reports}) == len(answers)
    assert all(report.input_hash in check(report.certificate().encode()) for report in reports)


def test_classes_are_proved_where_the_scores_underflow():
    W, _ = path(400)
    labels = ["a", *[None] * 398, "b"]
    predicted = np.repeat(["a", "b"], 200)
    asked = {"method": "spreading", "alpha": 0.01}
    assert witness_of(jhf.verify_classes(W, labels, predicted, **asked), "right")["bits"] > 1074
    predicted[200] = "a"
    assert witness_of(jhf.verify_classes(W, labels, predicted, **asked), "wrong")["bits"] > 1074


def test_spreading_on_a_large_directed_graph_with_sinks():
    random = np.random.default_rng(0)
    W = sparse.random_array((400, 400), density=0.006, rng=random, format="csr")
    _, y = plane(400)
    f = np.nan_to_num(y)
    assert witness_of(jhf.verify(W, y, f, method="spreading", alpha=0.5), "wrong")
    sums = W.sum(axis=0)
    is_isolated = sums + W.sum(axis=1) == 0
    scale = np.where(sums > 0, sums, 1) ** -0.5
    N = W.toarray() * np.outer(scale, scale) + np.diag(is_isolated)
    f = np.linalg.solve(np.eye(400) - N / 2, f / 2)
    assert witness_of(jhf.verify(W, y, f, method="spreading", alpha=0.5), "right")


def weakly_linked():
    """Two cliques between the labels, at 1/3 and 2/3, on links that float64 cannot see."""
    W = sparse.block_diag([[[0]], np.ones((5, 5)), np.ones((5, 5)), [[0]]]).toarray()
    for i in (0, 5, 10):
        W[i, i + 1] = W[i + 1, i] = 1e-100
    return W, np.r_[0, np.full(10, np.nan), 1], np.repeat([0, 1 / 3, 2 / 3, 1], [1, 5, 5, 1])


def test_weak_links_are_solved_in_more_digits():
    assert witness_of(jhf.verify(*weakly_linked(), method="clamped"), "right")["bits"] > 332


@pytest.mark.usefixtures("in_float64_only")
def test_a_flow_out_of_a_cluster_is_wrong_with_no_solve():
    W, y, f = weakly_linked()
    with pytest.raises(jhf.NotCertifiedError, match="more digits than float64"):
        jhf.verify(W, y, f, method="clamped").certificate()
    f[1:6] = 0.3
    multipliers = witness_of(jhf.verify(W, y, f, method="clamped"), "wrong")["multipliers"]
    assert "".join(multipliers) == "011111000000"


def test_an_answer_of_any_type_is_held_exactly():
    answer = [np.float32(1), Fraction(1, 3), np.longdouble(-1) / 3, -1]
    saved = json.loads(jhf.verify(*path(4), answer, method="clamped").certificate())["answer"]
    assert [check_certificate.score(x) for x in saved] == [
        Fraction(*x.as_integer_ratio()) for x in answer
    ]


def test_class_names_stay_text():
    labels = {0: 'a"\n', 2: "é"}
    report = jhf.verify_classes(nx.path_graph(3), labels, ["é"] * 3, method="clamped")
    saved = json.loads(report.certificate())
    assert (saved["classes"], saved["y"], saved["answer"]) == (['a"\n', "é"], [0, None, 1], [1] * 3)


def test_a_later_change_to_the_input_is_never_certified(tmp_path):
    W, y = path(400)
    f = np.linspace(1, -1, 400)
    report = jhf.verify(W, y, f, method="clamped")
    f[:] = 0
    assert json.loads(report.certificate())["answer"][0] == 1
    W.data *= 2
    with pytest.raises(jhf.NotCertifiedError, match="W has changed"):
        report.save_certificate(tmp_path / "proof.json")
    assert list(tmp_path.iterdir()) == []


def test_an_undecided_verdict_has_none():
    report = jhf.verify([[1, 1], [1, 1]], [1, None], [1, 1.5], method="clamped", tolerance=0.5)
    with pytest.raises(jhf.NotCertifiedError, match="the verdict is undecided"):
        report.certificate()


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    W, y = path(5)
    sparse.save_npz("W.npz", W)
    np.save("y.npy", y)
    np.save("f.npy", np.nan_to_num(y))
    files = ["--graph", "W.npz", "--labels", "y.npy", "--answer", "f.npy"]
    asked = ["--method", "soft", "--eta", "0.5", "--tolerance", "0.001"]
    return lambda *more: CliRunner().invoke(app, ["verify", *files, *asked, *more])


def test_the_command_writes_one_and_every_report_names_its_terms(command, tmp_path):
    run = command("--certificate", "proof.json", "--json", "report.json")
    assert run.exit_code == 1
    saved = json.loads((tmp_path / "report.json").read_bytes())
    assert (saved["method"], saved["parameters"], saved["tolerance"]) == (
        "soft",
        {"eta": 0.5},
        1e-3,
    )
    terms = "method soft, eta 0.5, tolerance 0.001"
    assert f"{terms}, input sha256 {saved['input_hash'][:16]}\n" in run.stdout
    line = check((tmp_path / "proof.json").read_bytes())
    assert line.startswith("wrong: ")
    assert terms in line
    assert saved["input_hash"] in line


def test_the_command_says_why_there_is_none_and_keeps_the_verdict(command, tmp_path, monkeypatch):
    monkeypatch.setattr(check_certificate, "MAX_VALUES", 8)
    run = command("--certificate", "proof.json", "--json", "report.json")
    assert run.exit_code == 1
    assert "proof.json is not written; there is no certificate: W has 4 edges" in run.stderr
    assert [file.name for file in tmp_path.glob("*.json")] == ["report.json"]


def test_the_command_does_not_write_over_its_input(command):
    run = command("--certificate", "f.npy")
    assert run.exit_code == 2
    assert "would replace" in run.stderr
