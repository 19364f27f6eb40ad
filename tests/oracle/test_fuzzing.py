"""The fuzzer passes sound programs, and finds, shrinks and saves what others get wrong."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis.errors import Flaky

from jhf_ref import oracle
from jhf_ref.methods import PARAMETERS
from jhf_ref.oracle.generate.cases import UnfairCaseError, case_of
from jhf_ref.oracle.options import FEATURES
from jhf_ref.oracle.programs import protocol, server
from jhf_ref.oracle.runs import in_process
from jhf_ref.oracle.runs.fuzzing import Fuzzer
from jhf_ref.oracle.vectors.operations import FITS, OPERATIONS
from tests.oracle.bugs import BUGS, given, joint, then
from tests.oracle.solvers import Literal
from tests.repeats import slow

ADAPTER = Path(__file__).parents[2] / "docs/adapters/adapter.py"
JOINT = "joint_harmonic"


class InProcess:
    """Stands in for a running program, and keeps the cases that it was sent."""

    abandoned = False

    def __init__(self, solver):
        self.solver, self.cases = solver, []

    def answer(self, case):
        self.cases.append(case)
        return in_process.answer_of(self.solver, case)

    def take_log(self):
        return ""


def fuzzed(solver, op=JOINT, *, seed=1, examples=20):
    program = InProcess(solver)
    return Fuzzer(program, seed).smallest_failure(op, examples), program.cases


@pytest.mark.parametrize(
    ("op", "examples"),
    # Four examples of the soft fit include one that is unfair, and must be passed over.
    [(op, 2) for op in OPERATIONS]
    + [(op, 4) if op == "soft_harmonic" else slow(op, 4) for op in OPERATIONS],
)
def test_a_sound_solver_passes(op, examples):
    failure, cases = fuzzed(getattr(Literal(), op), op, examples=examples)
    assert failure is None
    assert len(cases) >= examples


class OwnServer:
    """`jhf oracle serve`, spoken to in the protocol's lines but with no process."""

    abandoned = False

    def answer(self, case):
        request = protocol.request(case, protocol.Hello(name="", ops=[], edges=True, dense=True))
        (reply,) = server.serve([request.encode()])
        return protocol.reply_in(json.loads(reply))

    def take_log(self):
        return ""


@pytest.mark.slow
@pytest.mark.parametrize("op", OPERATIONS)
def test_our_own_server_passes_with_any_seed(op):
    for seed in range(12):
        assert Fuzzer(OwnServer(), seed, features=FEATURES).smallest_failure(op, 10) is None
        if op in FITS:
            assert Fuzzer(OwnServer(), seed).smallest_large_failure(op, 2, 40) is None


@pytest.mark.parametrize("op", [op for op in OPERATIONS if "labeled" in OPERATIONS[op].inputs])
def test_a_drawn_graph_with_no_label_is_passed_over(op):
    given = {"W": np.eye(2), "labeled": [], "y": [], "similarities": [[1, 1]]}
    given |= {"gammas": [1], "folds": []}
    given |= {name: parameter.grid[0] for name, parameter in PARAMETERS.items()}
    with pytest.raises(UnfairCaseError):
        case_of("fuzz", op, "no-label", "", **given)


def test_a_search_that_a_passing_fault_cuts_short_is_no_pass():
    faults = [MemoryError()]

    def solver(**arguments):
        if len(program.cases) > 2 and faults:
            raise faults.pop()
        return joint(**arguments)

    program = InProcess(solver)
    with pytest.raises(Flaky):
        Fuzzer(program, 1).smallest_failure(JOINT, 20)


def test_the_seed_decides_the_cases():
    first, again, other = (fuzzed(joint, seed=seed, examples=3)[1] for seed in (1, 1, 2))
    assert first == again
    assert [case.input for case in first] != [case.input for case in other]


def test_each_invariance_changes_the_input_and_keeps_the_answer():
    cases = fuzzed(joint, examples=4)[1]
    start = max(i for i, case in enumerate(cases[:-4]) if "fresh graph" in case.catches)
    family = cases[start : start + 5]
    assert len({case.input.model_dump_json() for case in family}) == 5
    f, reordered, negated, scaled, extended = (case.expected["f"].array() for case in family)
    assert sorted(reordered) == sorted(f)
    assert list(negated) == list(-f)
    assert scaled == pytest.approx(f, abs=1e-10)  # the products are rounded
    assert list(extended[:-2]) == list(f)


@pytest.mark.parametrize(
    ("solver", "vertices", "found"),
    [
        slow(given(gamma=lambda gamma, **_: 2 * gamma), 2, "on a fresh graph"),
        (given(W=lambda W, **_: np.minimum(W, 1)), 2, "after scaling W and γ together"),
        slow(BUGS["W read as float32"].solver, 2, "after scaling W and γ together"),
        slow(then(lambda f, **_: abs(f)), 2, "after negating the labels"),
        (then(lambda f, **_: f + (len(f) > 3)), 4, "Found by fuzzing"),
    ],
)
def test_a_failure_is_shrunk_to_the_smallest_graph(solver, vertices, found):
    failure, _ = fuzzed(solver)
    assert failure.case.input.size == vertices
    assert found in failure.case.catches


def test_a_failure_that_does_not_repeat_still_counts():
    calls = iter(range(10**6))
    failure, cases = fuzzed(then(lambda f, **_: f + (next(calls) == 7)))
    assert failure.case is cases[7]


def test_the_command_passes_a_sound_program(jhf_oracle, tmp_path):
    run = jhf_oracle("fuzz", "--seed", 1, "--examples", 3, "--", sys.executable, ADAPTER)
    assert run.status == 0, run.output
    assert not list(tmp_path.glob("*.json"))


def test_the_command_saves_a_vector_that_check_replays(jhf_oracle, tmp_path):
    (tmp_path / "buggy.py").write_text(ADAPTER.read_text().replace("(S @ Y)", "Y"))
    earlier = tmp_path / "fuzz-joint_harmonic-1.json"
    earlier.write_text("an earlier finding")
    run = jhf_oracle("fuzz", "--seed", 1, "--", sys.executable, "buggy.py")
    assert (run.status, earlier.read_text()) == (1, "an earlier finding")
    assert "Likely cause: y-returned-for-f" in run.output
    saved = tmp_path / "fuzz-joint_harmonic-1-2.json"
    assert [case.input.size for case in oracle.cases(saved)] == [2]
    replay = shlex.split(run.output.split("replay: ")[1].splitlines()[0])
    assert jhf_oracle(*replay[2:]).statuses == ["failed"]
    assert jhf_oracle("check", "--vectors", saved, "--", sys.executable, ADAPTER).status == 0


def test_a_program_that_always_hangs_ends_the_search(jhf_oracle, tmp_path):
    script = """echo '{"name": "deaf", "ops": ["joint_harmonic"]}'; sleep 60"""
    run = jhf_oracle("fuzz", "--seed", 1, "--timeout", 0.2, "--", "sh", "-c", script)
    assert run.status == 1
    assert "no reply in 0.2 s" in run.output


@pytest.mark.parametrize("ops", ["[]", '["P", "jointHarmonic"]'])
def test_fuzzing_less_than_was_meant_is_no_pass(jhf_oracle, puppet, ops):
    assert jhf_oracle("fuzz", *puppet("", f'{{"name": "x", "ops": {ops}}}')).status == 2


@pytest.mark.slow
def test_a_pass_leaves_nothing_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("HYPOTHESIS_STORAGE_DIRECTORY", raising=False)
    jhf_oracle = [sys.executable, "-c", "from jhf_ref.cli.oracle import app; app()"]
    options = ["--op", "kernel_graph", "--examples", "15", "--seed", "0"]
    command = [*jhf_oracle, "fuzz", *options, "--", *jhf_oracle, "serve"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert list(tmp_path.iterdir()) == []


ENDS_THE_RUN = """
import os, signal, sys
from jhf_ref.oracle.programs.server import serve

for count, line in enumerate(serve(sys.stdin.buffer)):
    if count == 3 and not os.path.exists("ended"):
        os.mkdir("ended")
        os.kill(os.getppid(), signal.SIGTERM)
    print(line, end="", flush=True)
"""


@pytest.mark.slow
def test_a_run_that_is_ended_gives_no_verdict(tmp_path):
    jhf = Path(sys.executable).with_name("jhf")
    command = [jhf, "oracle", "fuzz", "--op", JOINT, "--", sys.executable, "-c", ENDS_THE_RUN]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stdout) == (143, "")
    assert "interrupted" in run.stderr
