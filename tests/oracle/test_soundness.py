"""The vectors pass what is right, fail what is wrong, and say why."""

import json
import math
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import jhf_ref
from jhf_ref import oracle
from jhf_ref.diagnosis.evidence import EXPLANATIONS
from jhf_ref.oracle.generate.cases import case_of
from jhf_ref.oracle.grading.grade import grade
from jhf_ref.oracle.options import FEATURES
from jhf_ref.oracle.programs import protocol
from jhf_ref.oracle.runs import in_process
from jhf_ref.oracle.runs.causes import diagnose
from jhf_ref.oracle.suite import STORED_TIERS, shipped
from jhf_ref.oracle.vectors.operations import OPERATIONS
from tests.oracle import by_hand, by_hand_many, corpus
from tests.oracle.bugs import BUGS
from tests.oracle.solvers import SOUND, Literal, ScoreEquations, Theorem21, on_reached
from tests.repeats import slow, with_repeats


@cache
def cases(tier, op, features=()):
    return sorted(oracle.cases(tier, op=op, features=features), key=lambda case: case.input.size)


def stored(tier, larger):
    """The cases on the two larger data sets, which take seconds to rebuild, or all the others."""
    names = {"ionosphere", "breast-cancer"}
    chosen = [x.build() for x in shipped(tier) if (x.id.split("/")[2] in names) == larger]
    assert chosen
    return chosen


def answers(solver, tier, op, features=()):
    return [(case, answer(solver, case)) for case in cases(tier, op, features)]


def answer(solver, case):
    try:
        with np.errstate(all="ignore"):
            return in_process.answer_of(solver, case)
    except (np.linalg.LinAlgError, ValueError) as error:
        return protocol.Breakdown(str(error))


def faults(pairs):
    return {case.id: fault for case, reply in pairs if (fault := grade(case, reply).fault)}


@pytest.mark.parametrize("solver", with_repeats(SOUND, SOUND[1:]))
def test_sound_solvers_pass_core_with_room_to_spare(solver):
    features = FEATURES if solver in (Literal, ScoreEquations, Theorem21) else ("responses",)
    solvers = {op: on_reached(getattr(solver(), op)) for op in OPERATIONS}
    pairs = [x for op in OPERATIONS for x in answers(solvers[op], "core", op, features)]
    assert len(pairs) == len(oracle.cases("core", features=features))
    assert faults(pairs) == {}
    assert max(grade(*pair).ratio or 0 for pair in pairs) < 0.1


@pytest.mark.parametrize("name", by_hand.SOLVERS)
@pytest.mark.slow
def test_solvers_written_by_hand_pass_core(name):
    for op in ("joint_harmonic", "clamped_harmonic"):
        assert max(grade(*pair).ratio for pair in answers(by_hand.SOLVERS[name], "core", op)) < 0.5


@pytest.mark.parametrize("name", by_hand_many.SOLVERS)
def test_solvers_of_many_fits_written_by_hand_pass_core(name):
    solver, op, features = by_hand_many.SOLVERS[name]
    pairs = answers(solver, "core", op, tuple(features))
    assert faults(pairs) == {}
    assert max(grade(*pair).ratio for pair in pairs) < 0.5


JOINT = "joint_harmonic"
STORED = [pytest.param(tier, False, id=tier) for tier in STORED_TIERS] + [slow("real", True)]


@pytest.mark.parametrize(("tier", "larger"), STORED)
def test_our_float64_path_passes(tier, larger):
    for case in stored(tier, larger):
        oracle.check(case, lambda case=case, **_: OPERATIONS[case.op].evaluate(jhf_ref, case.input))


def is_wrong(case, reply):
    return (grade(case, reply).ratio or 0) > 1


# Further sizes of a slip; slips that test_likely_cause.py names in the clamped fit too; and further
# bugs that no slip explains. "signs" stands for those: a pair of slips fits one of its answers.
DIAGNOSED_AGAIN = ["twelve digits", "jitter 1e-10", "250 steps", "pseudoinverse"]
DIAGNOSED_AGAIN += [name for name in BUGS if name.endswith(", clamped")]
DIAGNOSED_AGAIN += [
    name for name, bug in BUGS.items() if (bug.slip, bug.op) == (None, JOINT) and name != "signs"
]


@pytest.mark.parametrize("name", DIAGNOSED_AGAIN)
def test_a_planted_bug_fails_core(name):
    bug = BUGS[name]
    assert any(is_wrong(case, answer(bug.solver, case)) for case in cases("core", bug.op))


def diagnoses():
    """Each bug, and the number of wrong answers at which to stop gathering them."""
    for name, bug in BUGS.items():
        if name in DIAGNOSED_AGAIN:
            yield slow(name, math.inf)
        elif name == "signs" or bug.slip in ("gamma-scaled", "jitter"):  # A few would not do.
            yield name, math.inf
        else:
            yield from [(name, 4), slow(name, math.inf)]


@pytest.mark.parametrize(("name", "enough"), list(diagnoses()))
def test_a_planted_bug_fails_core_and_gets_its_own_diagnosis(name, enough):
    bug, pairs = BUGS[name], []
    for case in cases("core", bug.op):
        if pairs and case.input.size > 40:  # The larger cases are slow to diagnose.
            break
        if sum(wrong.input.size >= 5 for wrong, _ in pairs) >= enough:  # Tiny ones tell little.
            break
        if is_wrong(case, reply := answer(bug.solver, case)):
            pairs.append((case, reply))
    assert pairs
    pairs = pairs[:: 1 + len(pairs) // 16]
    assert [found.slip for found in diagnose(pairs)] == ([bug.slip] if bug.slip else [])


def test_every_slip_has_a_planted_bug():
    planted = {bug.slip for bug in BUGS.values()}
    programs = [program for group in corpus.GROUPS.values() for program in group.values()]
    planted |= {name for program in programs for name in program.causes.split()}
    assert planted >= set(EXPLANATIONS) - {
        "cancellation",
        "grid-reordered",
    }  # See test_features.py.


def test_the_formulas_as_printed_fail_every_hard_estimate_by_cancellation():
    for op in ("joint_harmonic", "clamped_harmonic"):
        pairs = answers(getattr(Literal(), op), "hard", op)
        assert len(faults(pairs)) == len(pairs)
        assert [found.slip for found in diagnose(pairs)] == ["cancellation"]


@pytest.mark.parametrize("tier", STORED_TIERS)
@pytest.mark.slow
def test_zeros_pass_no_case(tier):
    for case in oracle.cases(tier):
        zeros = {name: 0 * x.array() for name, x in case.expected.items()}
        result = protocol.as_result(zeros) or {"f": [0], "matrix": [[0]]}
        assert grade(case, protocol.reply_in({"id": case.id, "result": result})).fault, case


@pytest.mark.parametrize(("tier", "larger"), STORED)
def test_every_output_is_held_to_its_tolerance(tier, larger):
    for case in stored(tier, larger):
        right = {name: x.array() for name, x in case.expected.items()}
        for name in right.keys() - {"classes"}:
            expected = case.expected[name]
            for entry in np.flatnonzero(np.isfinite(right[name]) & (expected.shares() > 0))[-1:]:
                for share, passes in ((0.5, True), (-1.5, False)):
                    moved = right[name].copy()
                    limits = np.broadcast_to(expected.tolerance * expected.shares(), moved.shape)
                    moved.flat[entry] += share * limits.flat[entry]
                    result = protocol.as_result(right | {name: moved})
                    fault = grade(case, protocol.reply_in({"id": "", "result": result})).fault
                    assert (fault is None) == passes, (case, name)


def test_the_authors_own_package_is_diagnosed_as_centering():
    recorded = json.loads((Path(__file__).parents[1] / "cases/jtharm.json").read_text("utf-8"))
    pairs = []
    for run in recorded["cases"]:
        if not run["saddle"] and run["gamma"] > 0:
            arguments = {key: run[key] for key in ("W", "labeled", "y", "gamma")}
            case = case_of("real", "joint_harmonic", run["name"], "", **arguments)
            pairs.append((case, protocol.reply_in({"id": "", "result": {"f": run["f_centered"]}})))
    (found,) = diagnose(pairs)
    assert (found.slip, found.explained) == ("centered-labels", len(faults(pairs)))
