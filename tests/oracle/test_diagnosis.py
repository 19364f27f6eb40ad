"""When a slip is not named. That each planted bug gets its name is in test_soundness.py."""

import numpy as np
import pytest

from jhf_ref import oracle
from jhf_ref.oracle.diagnosis.causes import diagnose
from jhf_ref.oracle.programs import protocol

CASES = oracle.cases(op="joint_harmonic")[::4]


def replies(cases, change):
    """Each case with the reply `change(f)`, where f is right."""
    results = [protocol.as_result({"f": change(case.expected["f"].array())}) for case in cases]
    return [
        (case, protocol.reply_in({"id": case.id, "result": result}))
        for case, result in zip(cases, results, strict=True)
    ]


def noise(size):
    generator = np.random.default_rng(0)
    return lambda f: f * (1 + size * generator.standard_normal(len(f)))


@pytest.mark.parametrize(
    "change",
    [
        noise(0),
        noise(1e-9),
        noise(1e-4),
        noise(1),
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
