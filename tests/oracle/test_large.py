"""The large tier, graphs of the user's own, and fuzzing at size."""

import hashlib
import json
import re
import shlex
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from jhf_ref import oracle
from jhf_ref.methods import METHODS, Estimator
from jhf_ref.oracle import suite
from jhf_ref.oracle.grading.grade import STRICTEST, Standard, grade
from jhf_ref.oracle.large import graphs, tier, truth
from jhf_ref.oracle.options import Selection
from jhf_ref.oracle.programs import protocol
from jhf_ref.oracle.runs.causes import onsets
from jhf_ref.oracle.runs.fuzzing import Fuzzer
from jhf_ref.oracle.vectors.operations import FITS, Edges
from tests.oracle import sparse_solver as solvers
from tests.oracle.test_programs import ADAPTERS, PYTHON, SERVE

JOINT, CLAMPED = "joint_harmonic", "clamped_harmonic"
SOLVER = [sys.executable, solvers.__file__]
FORMATS = Path(__file__).parent / "formats"


@cache
def built(id):
    (entry,) = suite.Suite(Selection(patterns=[id])).chosen
    return entry.build()


def large(op, scenes="*"):
    patterns = [f"large/{op}/{scene}*" for scene in scenes.split()]
    return [built(entry.id) for entry in suite.Suite(Selection(patterns=patterns)).chosen]


def reply(solver, case, *, classes=False):
    given = case.input
    edges = given.edges or Edges.of(np.array(given.W))
    table = np.column_stack([edges.rows, edges.columns, edges.weights])
    with np.errstate(all="ignore"):
        f = solver(case.op, given.size, table, given.labeled, given.y, given.gamma or 0)
    result = {"classes": np.where(f < 0, -1, 1)} if classes else {"f": f}
    return protocol.reply_in({"id": case.id, "result": protocol.as_result(result)})


def test_a_seed_gives_the_same_graph_everywhere():
    # SplitMix64's first outputs from the state 0, less their last two bits.
    assert list(graphs.Stream(0).below(2**62, 2)) == [
        0xE220A8397B1DCDAF >> 2,
        0x6E789E6AA1B965F4 >> 2,
    ]
    # Known failures rest on these bits, so a change to a scene needs a new name.
    cases = large(CLAMPED, "dense-65 planar-1000 paths twin hubs")
    text = json.dumps([case.input.given() for case in cases])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "e22e30644a56d371"


def test_twins_differ_in_their_graphs_alone_and_come_in_a_row():
    ids = [entry.id for entry in suite.shipped("large")]
    for op in (JOINT, CLAMPED):
        first, second = large(op, "twin")
        assert ids.index(second.id) == ids.index(first.id) + 1
        a, b = first.input, second.input
        assert (a.n, len(a.edges), a.labeled, a.y) == (b.n, len(b.edges), b.labeled, b.y)
        assert (a.weights != b.weights).nnz > a.n


@pytest.mark.parametrize(("method", "gamma"), [("joint", 0), ("joint", 0.5), ("clamped", 0)])
def test_a_lifts_answer_agrees_with_the_proof(method, gamma):
    estimator = Estimator(METHODS[method], gamma)
    lift, (base, original) = tier.Seeded("", "", graphs.planar, 12, 3, copies=40, seed=3)._built
    exact, exact_radius, _ = truth.lifted(base, original, estimator)
    proved, proved_radius, _ = truth.proved(lift.problem(), estimator)
    assert abs(exact["f"] - proved["f"]).max() <= exact_radius + proved_radius.max() < 1e-11
    assert tier.conditions(base.problem(), estimator).max() == pytest.approx(
        tier.conditions(lift.problem(), estimator).max(), rel=1e-3
    )


def test_the_condition_is_the_longest_walk_to_a_label():
    # From the middle of a path of 20 steps, a fair walk takes 10² steps to reach an end.
    W = sparse.diags_array([np.ones(20)] * 2, offsets=[-1, 1], format="csr")
    path = tier.as_input(W, np.array([0, 20]), np.array([1.0, 2.0]), graphs.Stream(0))
    assert tier.conditions(path.problem(), Estimator(METHODS["clamped"])).max() == pytest.approx(
        100, rel=1e-3
    )


BUGS = [
    pytest.param(solvers.ShortIndices, "ring-135000", marks=pytest.mark.slow),
    pytest.param(solvers.OverflowingKey, "ring-135000", marks=pytest.mark.slow),
    (solvers.IterationCap, "paths"),
    (solvers.FiftyLargest, "hubs"),
    (solvers.WrongLastBlock, "twin-a"),
    (solvers.TwentyLabels, "twin-a"),
    (solvers.SortedEdges, "planar-1000"),
    (solvers.StaleGraph, "twin"),
]


@pytest.mark.filterwarnings("ignore:Matrix is exactly singular")
@pytest.mark.parametrize(("bug", "scenes"), BUGS)
def test_a_bug_that_needs_size_passes_small_cases_and_fails_large_under_each_standard(bug, scenes):
    solver = bug()
    for case in [x for x in oracle.cases(op=CLAMPED) if x.input.size <= 12][::4]:
        assert not grade(case, reply(solver, case)).fault
    for op in (JOINT, CLAMPED):
        pairs = [(case, reply(solver, case)) for case in large(op, scenes)[-2:]]
        for standard in (STRICTEST, Standard("float32"), Standard(tolerance=1e-4)):
            graded = [pair for pair in pairs if not standard.cannot_grade(pair[0])]
            assert any(grade(*pair, standard).fault for pair in graded), (op, standard)


@pytest.mark.slow
def test_sound_sparse_solvers_pass_with_room_to_spare():
    single = Standard("float32")
    slowest = re.compile("dense-(51|102)|joint_harmonic/planar-(33|70)000")
    further = re.compile("label_spreading|_path|_held_out")  # These are in test_features.py.
    entries = [x for x in suite.shipped("large") if not (x.features or further.search(x.id))]
    for case in (built(x.id) for x in entries if not slowest.search(x.id)):
        assert grade(case, reply(solvers.Iterative(), case)).ratio < 0.1, case
        if case.input.size < 10_000:
            assert grade(case, reply(solvers.Direct(), case)).ratio < 0.1, case
            assert not grade(case, reply(solvers.Direct(), case, classes=True)).fault, case
            if not single.cannot_grade(case):
                solver = solvers.SingleWithoutSwaps if "uneven" in case.id else solvers.Single
                assert grade(case, reply(solver(), case), single).ratio < 0.5, case


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bug", "sentence"),
    [
        (solvers.WrongLastBlock, "passes up to 1,024 vertices"),
        (solvers.TwentyLabels, "passes up to 20 labels"),
    ],
)
def test_the_size_at_which_a_bug_begins_is_named(bug, sentence):
    cases = large(CLAMPED, "dense planar-1000 twin hubs path-4000")
    found = onsets((case, bool(grade(case, reply(bug(), case)).fault)) for case in cases)
    assert [sentence in str(onset) for onset in found] == [True]


@pytest.mark.slow
def test_serve_and_the_sparse_adapter_pass(jhf_oracle):
    few = [f"--case=large/*/{scene}*" for scene in ("dense-6", "planar-1000", "hubs")]
    for program in (SERVE, [sys.executable, ADAPTERS / "sparse_adapter.py"]):
        run = jhf_oracle("check", *few, f"--case=core/{JOINT}/*", "--", *program)
        assert run.status == 0, run.output


def test_a_program_that_takes_no_edges_is_told_how_to(jhf_oracle):
    run = jhf_oracle("check", "--tier", "core", "--tier", "large", "--", *PYTHON)
    assert (run.status, 'Add "edges": true' in run.output) == (2, True)
    assert jhf_oracle("check", "--case", "large/*/dense-6*", "--", *PYTHON).status == 0
    assert jhf_oracle("fuzz", "--max-vertices", 5000, "--", *PYTHON).status == 2


def test_a_python_solver_gets_a_sparse_W():
    def average(W, labeled, y):
        assert isinstance(W, sparse.csr_array)
        return W[:, labeled] @ y / W[:, labeled].sum(axis=1)

    oracle.check(built("large/nadaraya_watson/planar-1000"), average)


@pytest.mark.slow
def test_the_timeout_grows_with_the_case(jhf_oracle):
    script = """echo '{"name": "deaf", "ops": ["nadaraya_watson"]}'; sleep 60"""
    options = ["--case", "large/nadaraya_watson/dense-512", "--timeout", 0.2]
    assert "no reply in 2.1 s" in jhf_oracle("check", *options, "--", "sh", "-c", script).output


@pytest.fixture
def own(tmp_path):
    """Options for a path of three vertices, labeled 0 and 1 at its ends, and an unlabeled pair."""
    W = sparse.block_diag([[[3, 1, 0], [1, 6, 3], [0, 3, 4]], [[2, 1], [1, 2]]], dtype=float)
    sparse.save_npz(tmp_path / "W.npz", W)
    (tmp_path / "y.txt").write_text("0\nNA\n1\nNA\nNA\n")
    return ["--graph", "W.npz", "--labels", "y.txt"]


def test_an_own_graph_is_graded_and_saved(jhf_oracle, own, tmp_path):
    run = jhf_oracle(
        "check", *own, "--gamma", 0, "--gamma", 0.5, "--save", "mine.json", "--", *SERVE
    )
    assert (run.status, run.statuses) == (0, ["passed"] * (len(FITS) + 1))  # γ has two values.
    for path in (tmp_path / "mine.json", FORMATS / "vectors-1-edges.json"):
        (case,) = oracle.cases(path, op=CLAMPED)
        assert case.expected["f"].values == [0, pytest.approx(3 / 4), 1, None, None]
        assert case.input.weights.toarray()[1].tolist() == [1, 6, 3, 0, 0]


@pytest.mark.slow
def test_a_failure_on_an_own_graph_is_named_and_replayed(jhf_oracle, own, tmp_path):
    (tmp_path / "buggy.py").write_text(PYTHON[1].read_text().replace("(S @ Y)", "Y"))
    assert jhf_oracle("check", *own, "--gamma", 0.5, "--", *PYTHON).status == 0
    run = jhf_oracle("check", *own, "--gamma", 0.5, "--", sys.executable, "buggy.py")
    assert (run.status, "y-returned-for-f" in run.output) == (1, True)
    assert jhf_oracle(*shlex.split(run.report["cases"][0]["replay"])[2:]).statuses == ["failed"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda own: own[:2], "go together"),
        (lambda own: ["--gamma", 1], "go together"),
        (lambda own: [*own, "--gamma", -1], "gamma"),
        (lambda own: [*own, "--gamma", "inf"], "finite"),
        (lambda own: [*own, "--save", "y.txt"], "would replace"),
        (lambda own: ["--graph", "absent.npz", *own[2:]], "absent.npz"),
        (lambda own: ["--graph", "loopless.npy", *own[2:]], "has no answer to grade by"),
    ],
)
def test_a_bad_own_graph_is_exit_2(jhf_oracle, own, tmp_path, change, message):
    np.save(tmp_path / "loopless.npy", 1 - np.eye(5))
    run = jhf_oracle("check", *change(own), "--", *PYTHON)
    assert (run.status, message in run.output, "Traceback" in run.output) == (2, True, False)


@pytest.mark.parametrize("edge", [[0, 5, 1], [-1, 0, 1], [0.5, 0, 1], [0, 0, "1"], [0, 0], None])
def test_a_faulty_edge_is_refused(tmp_path, edge):
    file = json.loads((FORMATS / "vectors-1-edges.json").read_text())
    file["cases"][0]["input"]["edges"][0] = edge
    (tmp_path / "vectors").write_text(json.dumps(file))
    with pytest.raises(oracle.HarnessError, match="edge"):
        oracle.cases(tmp_path / "vectors")


class InProcess:
    abandoned = False

    def __init__(self, solver):
        self.answer, self.take_log = (lambda case: reply(solver, case)), str


def test_fuzzing_reaches_its_largest_size_and_shrinks_what_fails():
    fuzzer = Fuzzer(InProcess(solvers.Direct()), seed=1)
    assert (fuzzer.smallest_large_failure(JOINT, 4, 1100), fuzzer.largest) == (None, 1100)
    failure = Fuzzer(InProcess(solvers.WrongLastBlock()), 1).smallest_large_failure(
        CLAMPED, 4, 1100
    )
    assert failure.case.input.size == 1025


@pytest.mark.slow
def test_fuzz_saves_a_large_vector_that_check_replays(jhf_oracle):
    options = ["--op", JOINT, "--seed", 1, "--examples", 3, "--max-vertices", 3000]
    run = jhf_oracle("fuzz", *options, "--", *SOLVER, "WrongLastBlock")
    assert (run.status, "input: 1,025 vertices" in run.output) == (1, True)
    saved = ["--vectors", "fuzz-joint_harmonic-1.json", "--", *SOLVER]
    assert [jhf_oracle("check", *saved, name).status for name in ("WrongLastBlock", "Direct")] == [
        1,
        0,
    ]
