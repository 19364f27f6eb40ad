"""Several responses and directed graphs: who gets those cases, and what they catch."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

import jhf_ref as jhf
from jhf_ref import oracle
from jhf_ref.oracle.grading.grade import Standard, grade
from jhf_ref.oracle.options import FEATURES, Selection
from jhf_ref.oracle.runs.causes import diagnose
from jhf_ref.oracle.suite import Suite, shipped
from jhf_ref.oracle.vectors.operations import OPERATIONS
from tests.oracle import corpus
from tests.oracle.bugs import given, sound, then, with_step
from tests.oracle.solvers import ConjugateGradients, on_reached, with_loops
from tests.oracle.test_classes import own_case
from tests.oracle.test_fuzzing import Fuzzer, InProcess
from tests.oracle.test_soundness import answer
from tests.verification.test_meaning import ends, literal_joint, path

JOINT, CLAMPED, SPREADING = "joint_harmonic", "clamped_harmonic", "label_spreading"
PATH, HELD_OUT = "joint_harmonic_path", "joint_harmonic_held_out"
PROGRAM = """
import json, sys
import numpy as np
sys.path.insert(0, sys.argv[1])
from solvers import Literal, on_reached
for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        reply = {"name": "mine"} | json.loads(sys.argv[2])
    else:
        given = {key: np.array(value) for key, value in request["input"].items()}
        exec(sys.argv[3])
        result = on_reached(getattr(Literal(), request["op"]))(**given)
        reply = {"id": request["id"], "result": {k: x.tolist() for k, x in result.items()}}
    print(json.dumps(reply).replace("NaN", "null"), flush=True)
"""


def program(op, features=None, change=""):
    hello = json.dumps({"ops": [op], "features": features})
    return ["--", sys.executable, "-c", PROGRAM, Path(__file__).parent, hello, change]


def test_a_program_with_no_features_gets_the_requests_that_it_got_before_there_were_any(jhf_oracle):
    """The digest is that of the last release without them."""
    later = (SPREADING, PATH, HELD_OUT, "soft_harmonic_predict", "semi_supervised_harmonic_predict")
    ops = [word for op in OPERATIONS if op not in later for word in ("--op", op)]
    run = jhf_oracle("requests", "--tier", "core", "--tier", "hard", "--tier", "refusal", *ops)
    assert hashlib.sha256(run.output.encode()).hexdigest()[:16] == "bd314b3bf83cba06"


def test_the_transposed_graph_passes_only_while_the_run_says_that_it_is_untested(jhf_oracle):
    transposed = "given['W'] = given['W'].T"
    run = jhf_oracle("check", *program(CLAMPED, None, transposed))
    assert (run.status, run.report["untested"]["features"]) == (0, ["responses", "directed"])
    assert "Features not tested: responses, directed." in run.output
    assert "Tiers not tested: hard, refusal, real, large." in run.output
    run = jhf_oracle("check", *program(CLAMPED, ["directed"], transposed))
    assert (run.status, run.report["untested"]["features"]) == (1, ["responses"])
    assert [found["slip"] for found in run.report["diagnoses"]] == ["transposed-graph"]


@pytest.mark.parametrize("declared", [["response"], "responses", {"simd": True}])
def test_an_unknown_feature_is_reported_and_a_required_one_is_missed(jhf_oracle, declared):
    one_case = ["--case", "core/clamped_harmonic/path"]
    run = jhf_oracle("check", *one_case, *program(CLAMPED, declared))
    assert (run.status, len(run.report["warnings"])) == (0, 1)
    run = jhf_oracle("check", "--feature", "responses", *one_case, *program(CLAMPED, declared))
    assert (run.status, "the feature responses was asked for" in run.output) == (2, True)


def test_a_case_that_needs_a_feature_is_not_skipped_when_it_is_named(jhf_oracle):
    named = ["--case", "core/clamped_harmonic/directed"]
    run = jhf_oracle("check", *named, *program(CLAMPED))
    assert (run.status, "feature directed not declared" in run.output) == (2, True)
    assert jhf_oracle("requests", *named).status == 2
    assert jhf_oracle("requests", *named, "--feature", "directed").output.count("\n") == 2


@pytest.mark.parametrize("features", ["responses", ["colors"]])
def test_bad_features_are_refused_in_python(features):
    with pytest.raises(oracle.HarnessError, match="feature"):
        oracle.cases(features=features)


def one_stopping_rule(self, A, B):
    """Conjugate gradients on all columns as one long vector."""
    k = B.size // len(B)
    return self.iterate(np.kron(A, np.eye(k)), B.ravel()).reshape(B.shape)


def over_the_norms(self, A, B):
    norms = np.linalg.norm(B, axis=0)
    return np.linalg.solve(A, B / norms) * norms


def clipped_steps(W, labeled, y, alpha):
    N = W / np.sqrt(np.outer(W.sum(axis=0), W.sum(axis=0)))
    f = Y = np.eye(len(W))[:, labeled] @ y
    for _ in range(4000):
        f = (alpha * N @ f + (1 - alpha) * Y).clip(min(y.min(), 0), y.max())
    return {"f": f}


def by_row_sums(W, labeled, y, alpha):
    W = with_loops(W)
    root = np.sqrt(W.sum(axis=1).clip(1e-300))
    A = np.eye(len(W)) - alpha * W / np.outer(root, root)
    return np.linalg.solve(A, (1 - alpha) * np.eye(len(W))[:, labeled] @ y)


def zeroed_not_hidden(W, labeled, y, gammas, folds):
    f = np.full((len(gammas), *y.shape), np.nan)
    for hidden in (np.isin(labeled, fold) for fold in folds):
        fits = sound.joint_harmonic_path(gammas, W=W, labeled=labeled, y=(y.T * ~hidden).T)["f"]
        f[:, hidden] = np.array(fits)[:, labeled[hidden]]
    return f


def from_the_labels(similarities, **given):
    f = sound.soft_harmonic(**given)["f"]
    f[given["labeled"]] = given["y"]
    return sound.smoother(similarities) @ f


# fmt: off
BUGS = {
    "f by columns": (then(lambda f, **_: f.T.reshape(f.shape)), JOINT, "column-major"),
    "y by columns": (given(y=lambda y, **_: y.T.reshape(y.shape)), JOINT, "column-major"),
    "one stopping rule": (
        with_step(base=ConjugateGradients, solve=one_stopping_rule, tolerance=1e-14), JOINT, ...),
    "0/0 in a column": (with_step(solve=over_the_norms), JOINT, ...),
    "noise in a column": (then(lambda f, **_: f + 1e-17 * abs(f).max()), JOINT, ...),
    "symmetrized": (given(CLAMPED, W=lambda W, **_: W + W.T), CLAMPED, "symmetrized-graph"),
    "row sums": (by_row_sums, SPREADING, ...),
    "1 − α": (given(SPREADING, alpha=lambda alpha, **_: 0.999 - alpha), SPREADING, "alpha-changed"),
    "no 1 − α": (then(lambda f, alpha, **_: f / (1 - alpha), SPREADING), SPREADING, "scaled"),
    "sorted γ": (given(PATH, gammas=lambda gammas, **_: np.sort(gammas)), PATH, "grid-reordered"),
    "γ doubled": (given(PATH, gammas=lambda gammas, **_: 2 * gammas), PATH, "gamma-scaled"),
    "labels zeroed": (zeroed_not_hidden, HELD_OUT, ...),
    "one out at a time": (given(HELD_OUT, folds=lambda labeled, **_: labeled[:, None]), HELD_OUT,
                          ...),
    "y for f_L": (from_the_labels, "soft_harmonic_predict", ...),
}
# fmt: on


@pytest.mark.parametrize("name", BUGS)
def test_a_planted_bug_fails_under_every_standard_and_is_named(name):
    solver, op, cause = BUGS[name]
    cases = [x for x in oracle.cases(op=op, features=FEATURES) if x.input.size <= 16]
    pairs = [(case, answer(on_reached(solver), case)) for case in cases]
    for standard in (Standard(), Standard("float32"), Standard(tolerance=1e-4)):
        graded = [pair for pair in pairs if not standard.cannot_grade(pair[0])]
        assert any(grade(*pair, standard).fault for pair in graded), standard
    if cause is not ...:
        wrong = [pair for pair in pairs if grade(*pair).fault]
        assert [found.slip for found in diagnose(wrong[:: 1 + len(wrong) // 9])] == [cause]


def test_clipping_fails_on_a_hub_in_scores_and_in_classes():
    def classify(labels, **given):
        return clipped_steps(y=np.eye(2)[labels], **given)["f"].argmax(axis=1)

    for op, solver, message in (
        (SPREADING, clipped_steps, "Likely cause: The scores are clipped"),
        (f"{SPREADING}_classes", classify, "of 31 classes are wrong"),
    ):
        case = next(x for x in oracle.cases(op=op, features=FEATURES) if "hub/alpha-0.99" in x.id)
        with pytest.raises(AssertionError, match=message):
            oracle.check(case, solver)


@pytest.mark.parametrize("name", ["f by columns", "symmetrized"])
def test_fuzzing_uses_the_features_that_are_declared(name):
    solver, op, _ = BUGS[name]
    assert Fuzzer(InProcess(solver), 1).smallest_failure(op, 5) is None
    assert Fuzzer(InProcess(solver), 1, features=FEATURES).smallest_failure(op, 20)


@pytest.mark.parametrize("shape", [(7,), (3, 7), (7, 2), (1, 7, 3)])
def test_an_answer_of_another_shape_fails(shape):
    (case,) = (x.build() for x in shipped("core") if x.id == "core/clamped_harmonic/columns")
    with pytest.raises(AssertionError, match=r"wrong shape: .*, not 7 rows of 3"):
        oracle.check(case, lambda **_: np.ones(shape))


def by_sparse_lu(case):
    """The case's output from SciPy's direct solver, one fit at a time."""
    fits = []
    for each in case.input.each_fit():
        estimator = case.operation.estimator(each)
        y = each.responses()
        W, columns = sparse.csr_array(each.weights), y.reshape(len(y), -1)
        f = corpus.fit(W, columns, method=estimator.method.name, **estimator.keywords)
        fits.append(f.reshape(y.shape))
    return case.input.gathered(fits) if case.input.gammas else fits[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "entry", [x for x in shipped("large") if x.features or x.op in (SPREADING, PATH, HELD_OUT)]
)
def test_our_float64_path_and_a_sparse_factor_pass_the_large_cases(entry):
    case = entry.build()
    assert case.features == list(entry.features)
    oracle.check(case, lambda **_: case.operation.evaluate(jhf, case.input))
    oracle.check(case, lambda **_: by_sparse_lu(case))


@pytest.mark.parametrize("low", [0, -1])
def test_on_your_own_graph_the_largest_column_is_the_class(tmp_path, low):
    W, y = path(90, 3.0), np.full((90, 3), np.nan)
    y[[0, 45, 89]] = np.where(np.eye(3), 1, low)
    f = np.column_stack([literal_joint(W, column, 5, spsolve) for column in y.T])
    scores, classes = (
        own_case(tmp_path, W, y, end, "responses") for end in ("gamma-5", "gamma-5/classes")
    )
    swapped = np.where(abs(f).max(axis=1, keepdims=True) < 1e-12, f[:, ::-1], f)
    changed = jhf.verify(W, y, swapped, 5).changed_classes
    oracle.check(classes, lambda **_: f)
    oracle.check(scores, lambda **_: swapped)
    with pytest.raises(AssertionError, match=f": {changed} of 90 classes are changed"):
        oracle.check(classes, lambda **_: swapped)


def test_on_your_own_graph_signs_are_read_in_each_component(tmp_path):
    """The labels of the second are measurements, so its signs are no classes."""
    W = sparse.block_diag([path(60, 3.0), path(200, 3.0)], format="csr")
    y = np.r_[ends(60, 1, -1), 0.3, -0.7, 1.1, -1.9, 0.6, np.full(195, np.nan)]
    f = literal_joint(W, y, 5, spsolve)
    case = own_case(tmp_path, W, y, "gamma-5/classes")
    for part, verdict in ((np.arange(260) >= 60, "right"), (np.arange(260) < 60, "wrong")):
        flipped = np.where(part & (abs(f) < 1e-12), -f, f)
        assert jhf.verify(W, y, flipped, 5).verdict == verdict
        assert (grade(case, answer(lambda f=flipped, **_: f, case)).fault is None) == (
            verdict == "right"
        )


@pytest.fixture
def directed_files(tmp_path):
    """A ring with a chord, and a vertex that has no edge out."""
    edges = "0,1,1\n1,2,2\n2,3,1\n3,0,3\n1,3,0.5\n2,4,1\n"
    (tmp_path / "edges.csv").write_text("source,target,weight\n" + edges)
    (tmp_path / "y.csv").write_text("id,y\n0,1\n4,-2\n")
    return ["--graph", "edges.csv", "--labels", "y.csv", "--directed"]


@pytest.mark.parametrize("op", [CLAMPED, SPREADING])
def test_your_own_directed_graph(jhf_oracle, directed_files, op):
    options = [*directed_files, "--alpha", "0.3", "--alpha", "0.95"]
    run = jhf_oracle("check", *options, *program(op, ["directed"]))
    assert (run.status, run.statuses.count("passed")) == (0, 4 if op == SPREADING else 2)
    run = jhf_oracle("check", *options, *program(op, ["directed"], "given['W'][1, 3] = 1"))
    assert run.status == 1
    assert "--directed" in next(x["replay"] for x in run.report["cases"] if x["replay"])
    run = jhf_oracle("check", *options, *program(op))
    assert (run.status, "feature directed not declared" in run.output) == (2, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--gamma", "1"], "takes no directed graph"), (["--alpha", "1"], "alpha must be")],
)
def test_a_parameter_that_cannot_be_used_is_refused(jhf_oracle, directed_files, options, message):
    run = jhf_oracle("requests", *directed_files, *options)
    assert (run.status, message in run.output) == (2, True)


def test_a_parameter_that_no_graded_operation_takes_is_reported(jhf_oracle, directed_files):
    for op, count in ((CLAMPED, 1), (SPREADING, 0)):
        run = jhf_oracle("check", *directed_files, "--alpha", "0.3", *program(op, ["directed"]))
        assert (run.status, run.output.count("--alpha had no effect")) == (0, count)


def test_tiers_with_no_case_for_a_declared_operation_are_not_blamed_on_its_name(jhf_oracle):
    run = jhf_oracle("check", "--tier", "refusal", "--tier", "real", *program("soft_harmonic"))
    assert (run.status, "the operations are" in run.output) == (2, False)
    assert "soft_harmonic, for which the chosen vectors have no case" in run.output


def test_an_asymmetric_matrix_is_directed_but_for_round_off(tmp_path):
    np.save(tmp_path / "y.npy", [1, np.nan, -1])
    for weight, features in ((1 + 2.0**-52, []), (2, ["directed"])):
        np.save(tmp_path / "W.npy", [[1, 1, 0], [1, 1, weight], [0, 1, 1]])
        entries = Suite(Selection(graph=tmp_path / "W.npy", labels=tmp_path / "y.npy")).chosen
        assert {tuple(entry.features) for entry in entries} == {tuple(features)}


@pytest.mark.parametrize("op", [CLAMPED, f"{CLAMPED}_classes"])
def test_a_failure_is_shrunk_to_a_script_that_runs_the_program(jhf_oracle, tmp_path, op):
    options = ["--case", f"core/{op}/planar-277", "--shrink", "small.py"]
    run = jhf_oracle("check", *options, *program(op, None, "given['W'] = np.sign(given['W'])"))
    assert (run.status, "small.py has core/" in run.output) == (1, True)
    script = subprocess.run([sys.executable, "small.py"], capture_output=True, text=True)
    assert script.stderr.endswith("AssertionError\n")
    mended = (tmp_path / "small.py").read_text().replace("np.sign(", "(")
    assert subprocess.run([sys.executable, "-c", mended], capture_output=True).returncode == 0
