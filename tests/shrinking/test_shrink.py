"""Solvers with planted bugs are shrunk, and their scripts are run as a maintainer would."""

import itertools
import subprocess
import sys
import time
from dataclasses import replace
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

import jhf_ref as jhf
from jhf_ref import oracle
from jhf_ref.oracle.vectors.cases import VectorFile
from jhf_ref.trusted.check_certificate import check


def sound(W, y):
    W = sparse.csr_array(W, dtype=float)
    U = np.isnan(y).reshape(len(y), -1)[:, 0]
    Delta = sparse.csr_array(sparse.diags_array(W.sum(axis=1)) - W)
    f = np.nan_to_num(y)
    f[U] = spsolve(Delta[U][:, U].tocsc(), W[U] @ f).reshape(f[U].shape)
    return f


def unweighted(W, y):
    return sound(W > 0, y)


def leaky(W, y):
    return 0.99 * sound(W, y)


def few_sweeps(W, y):
    f = np.nan_to_num(y)
    for _ in range(30):
        f = np.where(np.isnan(y), W @ f / W.sum(axis=1), y)
    return f


def mixes_responses(W, y):
    f = sound(W, y)
    return f.T.reshape(f.shape)


def plane(n, responses=None):
    random = np.random.default_rng(0)
    W = sparse.csr_array(jhf.neighbor_graph(random.random((n, 2)), 6, bandwidth=0.1))
    y = random.normal(size=(n, responses) if responses else n)
    y[8:] = np.nan
    return W, y


def shrunk(solver, W, y, **options):
    return jhf.shrink(solver, W, y, **{"method": "clamped", "progress": False} | options)


def run(script, folder):
    """Where importing this package fails."""
    (folder / "jhf_ref.py").write_text("raise SystemExit('the script imports jhf_ref')")
    (folder / "bug.py").write_text(script, encoding="utf-8")
    command = [sys.executable, "bug.py"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("solver", [unweighted, leaky, few_sweeps])
def test_a_bug_that_needs_no_size_ends_under_ten_vertices_with_its_cause(solver):
    W, y = plane(400)
    first = jhf.verify(W, y, solver(W, y), method="clamped")
    small = shrunk(solver, W, y)
    again = jhf.verify(small.W, small.y, solver(small.W, small.y), method="clamped")
    assert len(small.y) < 10
    assert small.is_minimal
    assert again.verdict == "wrong"
    assert again.cause == first.cause or first.cause is None
    assert small.exact.astype(float) == pytest.approx(sound(small.W, small.y))
    assert check(small.report.certificate().encode()).startswith("wrong")


def test_labels_that_lie_far_apart_are_drawn_together():
    weights = np.random.default_rng(0).uniform(1, 2, 499)
    W = sparse.diags_array([weights, weights], offsets=[-1, 1], format="csr")
    small = shrunk(unweighted, W, np.r_[0.3, np.full(498, np.nan), -1.7])
    assert small.vertices[[0, 2]].tolist() == [0, 499]
    assert all(x.denominator < 10 for x in small.exact)


def test_responses_are_dropped_down_to_those_that_the_bug_needs():
    assert shrunk(mixes_responses, *plane(60, responses=5)).y.shape[1] == 2
    assert shrunk(leaky, *plane(60, responses=5)).y.shape[1] == 1


def test_a_bug_that_needs_size_keeps_just_that_size():
    def solver(W, y):
        return leaky(W, y) if len(y) > 13 else sound(W, y)

    assert len(shrunk(solver, *plane(100)).y) == 14


def test_the_search_does_not_slip_to_another_bug_or_to_a_crash():
    def solver(W, y):
        if len(y) == 3:
            raise ZeroDivisionError
        return few_sweeps(W, y) if len(y) > 5 else np.full(len(y), np.nan)

    small = shrunk(solver, *plane(100))
    assert len(small.y) > 5
    assert small.report.cause.name == "stopped-early"


@pytest.mark.parametrize(
    "form",
    [sparse.csc_matrix, lambda W: W.toarray().astype("float32"), nx.from_scipy_sparse_array],
)
def test_the_solver_gets_w_in_the_callers_form_and_so_does_the_script(form, tmp_path):
    def solver(W, y):
        return [0.0] * len(y)

    W, y = plane(30)
    given = form(W)
    small = shrunk(solver, given, y)
    assert type(small.W) is type(given)
    assert getattr(small.W, "dtype", None) == getattr(given, "dtype", None)
    script = small.script("def solver(W, y):\n    raise SystemExit(type(W).__name__)")
    assert run(script, tmp_path).stderr.strip() == type(given).__name__


def test_a_solver_that_writes_to_its_arguments_harms_nothing():
    def solver(W, y):
        W.data[:] = 1
        y[:] = sound(W, y)
        return y

    W, y = plane(30)
    small = shrunk(solver, W, y)
    assert (W != plane(30)[0]).nnz == 0
    assert np.isnan(small.y).any()
    assert len(set(small.W.data)) > 1


def test_the_script_fails_with_the_bug_and_passes_without_it(tmp_path):
    factor = 0.5

    def solver(W, y):
        U = np.isnan(y)
        f = np.nan_to_num(y)
        Delta = np.diag(W.sum(axis=1)) - W
        f[U] = factor * np.linalg.solve(Delta[U][:, U], W[U] @ f)
        return f

    W, y = plane(50)
    script = str(shrunk(solver, W.toarray(), y))
    assert "Fraction(" in script
    assert len(script.splitlines()) < 45
    assert "AssertionError" in run(script, tmp_path).stderr
    assert run(script.replace("factor = 0.5", "factor = 1"), tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("dtype", "offset", "tolerance"), [("f2", 0, 1e-6), ("f4", 1e4, 1e-6), ("f4", 0, 1e-9)]
)
def test_the_script_sees_an_error_that_the_answers_type_cannot_hold(
    dtype, offset, tolerance, tmp_path
):
    def solver(W, y):
        return sound(W, y).astype(dtype)

    W, y = plane(12)
    script = str(shrunk(solver, W, y + offset, tolerance=tolerance))
    assert "AssertionError" in run(script, tmp_path).stderr
    assert run(script.replace(repr(dtype), "np.longdouble"), tmp_path).returncode == 0


def test_the_script_writes_out_the_helpers_in_the_solvers_own_module(tmp_path):
    script = str(shrunk(leaky, *plane(20)))
    assert "def sound(W, y):" in script
    assert __name__ not in script
    assert "from scipy.sparse.linalg import spsolve" in script
    assert "AssertionError" in run(script, tmp_path).stderr


def test_a_solver_with_no_source_leaves_a_place_for_it():
    table = np.zeros(50)
    assert "solver = ..." in str(shrunk(lambda W, y: table[: len(y)], *plane(50)))


def test_classes_are_shrunk_by_name(tmp_path):
    def solver(G, y):
        nx.set_node_attributes(G, {i: name for i, name in enumerate(y) if name}, "label")
        return nx.node_classification.harmonic_function(G, max_iter=2)

    small = shrunk(solver, nx.path_graph(40), {0: "a\n", 39: "nan"}, classes=True)
    assert len(small.y) < 10
    assert set(small.y) <= {None, "a\n", "nan"}
    assert "AssertionError" in run(str(small), tmp_path).stderr
    assert run(str(small).replace("max_iter=2", "max_iter=999"), tmp_path).returncode == 0
    assert small.case().op == "clamped_harmonic_classes"


@pytest.mark.parametrize(
    "asked", [{"method": "joint", "gamma": 0.5}, {"method": "spreading", "alpha": 0.5}]
)
def test_other_methods_get_their_own_exact_answer(asked):
    small = shrunk(lambda W, y: np.nan_to_num(y), [[1, 1], [1, 1]], [1, None], **asked)
    assert isinstance(small.exact[0], Fraction if asked["method"] == "joint" else float)
    assert jhf.verify(small.W, small.y, small.exact, **asked)


def test_a_joint_solver_is_never_blamed_on_a_graph_that_has_stopped_being_psd():
    def solver(W, y):
        return jhf.joint_harmonic(W - np.diag(W.diagonal()), y, 10).f

    W, y = plane(12)
    small = shrunk(solver, W.toarray(), y, method="joint", gamma=10)
    assert len(small.y) == 2
    assert small.W[0, 0] * small.W[1, 1] >= small.W[0, 1] ** 2


def test_the_saved_case_fails_the_bug_and_passes_a_sound_solver(tmp_path):
    def for_the_oracle(solver):
        def adapted(W, labeled, y):
            labels = np.full(len(W), np.nan)
            labels[labeled] = y
            return solver(W, labels)

        return adapted

    shrunk(unweighted, *plane(50)).save_case(tmp_path / "case.json")
    (case,) = VectorFile.read(tmp_path / "case.json").cases
    oracle.check(case, for_the_oracle(sound))
    with pytest.raises(AssertionError):
        oracle.check(case, for_the_oracle(unweighted))


def test_the_time_limit_keeps_the_best_so_far_and_progress_is_shown(monkeypatch, capsys):
    clock = itertools.count()
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))
    small = shrunk(leaky, *plane(200), time_limit=12, progress=True)
    assert not small.is_minimal
    assert small.report.verdict == "wrong"
    assert 2 < len(small.y) < 200
    lines = capsys.readouterr().err.splitlines()
    assert "vertices and" in lines[0]
    assert lines[-1].startswith("the time limit has stopped the search")


def test_a_right_answer_is_refused():
    with pytest.raises(jhf.InvalidInputError, match="no failure to shrink; the verdict is right"):
        shrunk(sound, *plane(20))


def test_a_script_that_can_name_no_entry_never_passes():
    small = jhf.shrink(lambda W, y: [0, 0], [[1, 1], [1, 1]], [1, None], method="clamped")
    vague = replace(small, report=replace(small.report, worst=()))
    script = vague.script("def solver(W, y): return [0, 0]")
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.returncode == 1
    assert "no single entry" in ran.stderr
