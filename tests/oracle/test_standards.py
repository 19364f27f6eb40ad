"""Single precision, a tolerance, and classes: each admits right programs and no wrong ones."""

import sys
from pathlib import Path

import numpy as np
import pytest

from jhf_ref import oracle
from jhf_ref.oracle.grading.grade import STRICTEST, Standard, grade
from jhf_ref.oracle.programs import protocol
from jhf_ref.oracle.runs.causes import looser_settings
from jhf_ref.oracle.vectors.operations import OPERATIONS
from tests.oracle.bugs import BUGS, joint, with_step
from tests.oracle.solvers import Cholesky, ConjugateGradients, Literal, on_reached
from tests.oracle.test_soundness import answer
from tests.repeats import repeats

ADAPTER = Path(__file__).parents[2] / "docs/adapters/adapter.py"
JOINT = "joint_harmonic"
SINGLE, LOOSE = Standard("float32"), Standard(tolerance=1e-4)
to_a_millionth = with_step(base=ConjugateGradients, tolerance=1e-6)

# These move no answer by more than a looser standard is there to allow.
FAINT = {"single precision", "W read as float32", "six digits", "twelve digits", "early stop"}
FAINT |= {"small weights dropped", "weights under 1e-12 dropped", "float32 past 512"}
FAINT |= {"250 steps", "300 steps, clamped", "8,192 sweeps", "pseudoinverse"}


def in_float32(solver_class, op):
    """Every step is rounded: the input, the solve, and the output."""

    class Rounded(solver_class):
        def solve(self, A, B):
            return super().solve(A.astype("f4"), B.astype("f4"))

        def extend(self, K, L, U, y):
            return super().extend(K, L, U, y).astype("f4")

    def solver(**given):
        exact = ("labeled", "kernel", "folds")
        rounded = {k: x if k in exact else np.float32(x) for k, x in given.items()}
        return on_reached(getattr(Rounded(), op))(**rounded)

    return solver


def as_classes(solver):
    def classify(**given):
        f = solver(**given)
        return {"classes": np.where(np.asarray(f["f"] if isinstance(f, dict) else f) < 0, -1, 1)}

    return classify


def fails(solver, op, standard):
    cases = oracle.cases(op=op, **vars(standard))
    return any(grade(case, answer(solver, case), standard).fault for case in cases)


@pytest.mark.parametrize("solver", [Literal, *repeats(Cholesky)])
def test_float32_solvers_pass_most_of_core_in_float32(solver):
    cases = oracle.cases(precision="float32")
    assert len(cases) > 0.9 * len(oracle.cases())
    for case in cases:
        oracle.check(case, in_float32(solver, case.op), precision="float32")
    assert fails(in_float32(solver, JOINT), JOINT, STRICTEST)


def test_an_iteration_passes_with_a_tolerance_and_classes_pass_with_none():
    for case in oracle.cases(op=JOINT, tolerance=1e-4):
        oracle.check(case, to_a_millionth, tolerance=1e-4)
    for case in oracle.cases(op=JOINT):
        oracle.check(case, as_classes(joint))


@pytest.mark.slow
@pytest.mark.parametrize("standard", [SINGLE, LOOSE], ids=str)
def test_planted_bugs_still_fail(standard):
    passing = {name for name, bug in BUGS.items() if not fails(bug.solver, bug.op, standard)}
    seen_when_loose = {"small weights dropped", "8,192 sweeps", "six digits", "single precision"}
    assert passing == (FAINT - seen_when_loose if standard == LOOSE else FAINT)


@pytest.mark.slow
def test_planted_bugs_that_change_a_sign_fail_by_their_classes():
    bugs = {k: bug for k, bug in BUGS.items() if OPERATIONS[bug.op].output == "f"}
    passing = {k for k, bug in bugs.items() if not fails(as_classes(bug.solver), bug.op, STRICTEST)}
    harmless = {"clipped at twice the labels"}
    harmless |= {"signs", "f_U for y_u", "guarded division", "jitter 1e-6", "jitter 1e-10"}
    assert passing <= FAINT | harmless | {"jitter, clamped", "256 weights a row", "256 labels"}


@pytest.mark.parametrize("standard", [SINGLE, *repeats(LOOSE), Standard(tolerance=0.05)], ids=str)
def test_zeros_pass_no_case_that_is_graded(standard):
    for case in (case for tier in ("core", "hard", "refusal") for case in oracle.cases(tier)):
        if case.expected and not standard.cannot_grade(case):
            zeros = {name: 0 * x.array() for name, x in case.expected.items()}
            for outputs in (zeros, {"classes": zeros.get("f", [0])}):
                reply = protocol.reply_in({"id": "", "result": protocol.as_result(outputs)})
                assert grade(case, reply, standard).fault, case


def test_a_case_that_is_too_loose_is_no_pass(jhf_oracle, saved):
    run = jhf_oracle("check", *saved(), "--tolerance", 0.05)
    assert (run.status, run.statuses) == (0, ["passed", "passed", "skipped"])
    assert "Not graded (too loose to tell right from zeros): joint_harmonic (1)" in run.output
    assert "to float64 round-off, or 0.05 of the labels' scale" in run.output
    assert (run.report["precision"], run.report["tolerance"]) == ("float64", 0.05)
    for options in (["--tolerance", 1], ["--tolerance", 0.05, "--case", "*a", "--case", "*b"]):
        run = jhf_oracle("check", *saved(), *options)
        assert (run.status, "too loose" in run.output) == (2, True)
    with pytest.raises(oracle.HarnessError, match="too loose"):
        oracle.check(oracle.cases(op=JOINT)[0], joint, tolerance=1)
    with pytest.raises(oracle.HarnessError, match="no case"):
        oracle.cases(tolerance=10)


@pytest.mark.parametrize("option", ["--tolerance=-1", "--tolerance=nan", "--precision=half"])
def test_a_meaningless_standard_is_exit_2(jhf_oracle, saved, option):
    assert jhf_oracle("check", *saved(), option).status == 2


@pytest.mark.parametrize(
    ("result", "status", "message"),
    [
        ({"classes": [1, 1]}, 0, "In 1 cases only classes were graded"),
        ({"classes": [1, -1]}, 1, "classes[1] is -1.0, where f is 0.428"),
        ({"classes": [1, 0]}, 1, "1 of 2 classes are wrong"),
        ({"classes": [1, None]}, 1, "classes[1] is null"),
        ({"classes": [1]}, 1, "wrong shape"),
        ({"classes": [0.7, 0.4]}, 1, "must be a list of"),
        ({"classes": [True, True]}, 1, "must be a list of"),
        ({"classes": [1, 1], "f": [1, 1]}, 1, "f[1] is 1.0"),
        ({"classes": [-1, 1], "f": [5 / 7, 3 / 7]}, 1, "classes[0] is -1.0"),
        ({"classes": ["a", "b"], "f": [5 / 7, 3 / 7]}, 0, "'classes' in result was not graded"),
        ({"Y_U": [9], "f": [5 / 7, 3 / 7]}, 0, "'Y_U' in result was not graded. Is y_u meant?"),
        ({"F": [5 / 7, 3 / 7]}, 1, "Is f meant?"),
    ],
)
def test_classes_and_other_keys(jhf_oracle, saved, result, status, message):
    run = jhf_oracle("check", *saved(b={"result": result}))
    assert run.status == status
    assert message in run.output


def test_a_tie_may_go_either_way():
    cases = oracle.cases(op=JOINT)
    tied = [x for x in cases if (abs(x.expected["f"].array()) <= x.expected["f"].tolerance).any()]
    assert tied
    for case in tied:
        f = case.expected["f"]
        for side in (-1, 1):
            signs = np.where(abs(f.array()) <= f.tolerance, side, np.sign(f.array()))
            oracle.check(case, lambda signs=signs, **_: {"classes": signs})


@pytest.mark.slow
def test_a_setting_is_suggested_only_if_it_would_be_met():
    def suggested(solver):
        answers = [(case, answer(solver, case)) for case in oracle.cases(op=JOINT)]
        return list(looser_settings(answers, STRICTEST))

    assert suggested(in_float32(Literal, JOINT))[0] == SINGLE
    tolerance = suggested(to_a_millionth)[-1].tolerance
    assert not fails(to_a_millionth, JOINT, Standard(tolerance=tolerance))
    assert fails(to_a_millionth, JOINT, Standard(tolerance=tolerance / 10))
    assert suggested(joint) == suggested(BUGS["gamma doubled"].solver) == []


@pytest.mark.slow
def test_the_options_reach_check_its_replay_and_fuzz(jhf_oracle, tmp_path):
    source = ADAPTER.read_text().replace("(S @ Y)", "(S @ Y).astype('f4')")
    (tmp_path / "single.py").write_text(source)
    program, few = ["--", sys.executable, "single.py"], ["--case", "*/joint_harmonic/labels-*"]
    assert "would pass with --precision float32 or" in jhf_oracle("check", *few, *program).output
    assert jhf_oracle("check", *few, "--precision", "float32", *program).status == 0
    assert (
        "check --tolerance 1e-10 --"
        in jhf_oracle("check", *few, "--tolerance=1e-10", *program).output
    )
    run = jhf_oracle("fuzz", "--seed", 1, "--examples", 2, "--precision", "float32", *program)
    assert (run.status, "to float32 round-off" in run.output) == (0, True)
