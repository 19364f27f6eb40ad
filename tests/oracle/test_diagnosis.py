"""Diagnosis of a run. That each planted bug gets its name is in test_soundness.py."""

import numpy as np
import pytest

from jhf_ref import oracle
from jhf_ref.oracle.programs import protocol
from jhf_ref.oracle.runs.causes import crashes, diagnose, onsets
from tests.oracle import bugs
from tests.oracle.test_soundness import answer
from tests.repeats import repeats, slow

CASES = [case for case in oracle.cases(op="joint_harmonic") if case.input.size <= 40][::5]


def replies(cases, change):
    """Each case with the reply `change(f)`, where f is right."""
    results = [protocol.as_result({"f": change(case.expected["f"].array())}) for case in cases]
    return [
        (case, protocol.reply_in({"id": case.id, "result": result}))
        for case, result in zip(cases, results, strict=True)
    ]


def noise(size):
    generator = np.random.default_rng(0)
    return lambda f: f * (1 + size * generator.standard_normal(f.shape))


@pytest.mark.parametrize(
    "change",
    [
        noise(0),
        noise(1e-4),
        *repeats(noise(1e-9), noise(1)),
        lambda f: f[1:],
        lambda f: f * np.nan,
        lambda f: 1.7e308 + 0 * f,
    ],
)
def test_answers_that_no_slip_explains_get_no_diagnosis(change):
    assert diagnose(replies(CASES, change)) == []


def test_a_slip_must_explain_most_wrong_answers():
    cases = [case for case in oracle.cases(op="joint_harmonic") if "/labels-" in case.id]
    rounded, noisy = replies(cases[:3], lambda f: f.round(4)), replies(cases[3:6], noise(1e-4))
    assert diagnose(rounded + noisy) == []
    (found,) = diagnose(rounded + noisy[1:])
    assert (found.slip, found.explained, found.wrong) == ("digits-lost", 3, 5)


def test_degenerate_graphs_are_diagnosed_quietly(capfd):
    cases = [case for case in oracle.cases("refusal") if "f" in case.expected]
    assert diagnose(replies(cases, noise(1e-4))) == []
    assert capfd.readouterr() == ("", "")


def no_loops_and_y_for_f(W, labeled, y, gamma):
    return bugs.sound.response(W - np.diag(W.diagonal()), labeled, y, gamma)


@pytest.mark.parametrize(
    ("solver", "slips"),
    [
        slow(bugs.r_package, ["centered-labels", "jitter"]),
        slow(
            lambda gamma, **rest: bugs.centered(gamma=gamma + 1e-3, **rest),
            ["centered-labels", "jitter"],
        ),
        (no_loops_and_y_for_f, ["dropped-diagonal", "y-returned-for-f"]),
    ],
)
def test_two_slips_at_once_are_both_named(solver, slips):
    found = diagnose((case, answer(solver, case)) for case in CASES)
    assert [each.slip for each in found] == [each.together_with for each in found][::-1] == slips


def test_failures_that_begin_at_a_size_are_said_to():
    cases = oracle.cases(op="joint_harmonic")
    (onset,) = onsets((case, case.input.size > 12) for case in cases)
    assert "passes up to 12 vertices" in str(onset)
    assert list(onsets((case, place % 2 == 0) for place, case in enumerate(cases))) == []
    assert list(onsets((case, True) for case in cases)) == []


def test_crashes_are_grouped_by_their_message(jhf_oracle, saved):
    singular = [{"error": f"pivot {row} is zero"} for row in (1, 20)]
    run = jhf_oracle("check", *saved(a=singular[0], b={"error": "no memory"}, c=singular[1]))
    assert [crash["ids"] for crash in run.report["crashes"]] == [["fuzz/a", "fuzz/c"], ["fuzz/b"]]
    assert "In 2 of the cases the program reported an error: pivot 1 is zero" in run.output
    assert run.output.count("replay: ") == 2
    logs = [f"Error in {where}\nExecution halted" for where in ("solve", "chol", "solve")]
    grouped = crashes((id, "exited", log) for id, log in zip("abc", logs, strict=True))
    assert [crash.ids for crash in grouped] == [["a", "c"], ["b"]]
