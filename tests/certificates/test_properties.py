"""The checker and `verify` share no code, and must agree on every problem."""

import json
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.methods import METHODS
from jhf_ref.trusted.check_certificate import RejectedError, check
from tests.certificates.drawn import drawn_reports, tampered
from tests.trusted.corpus import FALSE, TRUE, document_of

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=300)
LEAVES = st.sampled_from(
    [None, True, 0, 1, -1, 2**70, 0.5, -1e308, "", "0", "-1", "ff", "inf", "1/0"]
)
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.just({}), max_leaves=4)


def checked(document):
    return check(json.dumps(document).encode())


@pytest.mark.parametrize("method", METHODS)
def test_each_verdict_has_a_certificate_and_the_other_verdict_has_none(method):
    for report, opposite in drawn_reports(method, 60):
        document = json.loads(report.certificate())
        line = checked(document)
        assert line.startswith(f"{report.verdict}: ")
        assert report.input_hash in line
        for false in tampered(document, json.loads(opposite.certificate())):
            with pytest.raises(RejectedError):
                checked(false)


@pytest.mark.parametrize("method", [name for name in METHODS if METHODS[name].formula])
@pytest.mark.parametrize(("share", "verdict"), [("0.999999", "right"), ("1.000001", "wrong")])
def test_the_verdict_turns_at_the_tolerance_from_the_exact_fit(method, share, verdict):
    W = [[3, 1, 0, 1], [1, 5, 2, 0], [0, 2, 4, 1], [1, 0, 1, 3]]
    y = [0.25, None, None, 1]
    exact = getattr(jhf.exact, METHODS[method].function)(W, y).f
    f = [Fraction(x.p, x.q) for x in exact]
    f[1] += Fraction(share) * Fraction(1e-3) * Fraction(3, 4)
    report = jhf.verify(W, y, f, method=method, tolerance=1e-3, scores_only=True)
    assert checked(json.loads(report.certificate())).startswith(verdict)


def replaced(value, data):
    """With one part, at any depth, replaced by any JSON."""
    if not (value and isinstance(value, list | dict)) or data.draw(st.integers(0, 9)) == 0:
        return data.draw(VALUES)
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    changed = value.copy()
    changed[key] = replaced(value[key], data)
    return changed


@SEEDED
@given(st.sampled_from(TRUE), st.data())
def test_any_damage_gives_a_verdict_or_a_rejection_and_never_a_crash(path, data):
    document = replaced(document_of(path), data)
    with suppress(RejectedError):
        assert checked(document).startswith(document["verdict"])


@SEEDED
@given(st.sampled_from([x for x in FALSE if x.stem.startswith(("right-", "wrong-"))]), st.data())
def test_no_change_to_its_witness_rescues_a_false_verdict(path, data):
    document = document_of(path)
    with pytest.raises(RejectedError):
        checked(document | {"witness": replaced(document["witness"], data)})


def test_the_hash_ignores_the_container_and_nothing_else():
    W = np.eye(400) + np.eye(400, k=1) + np.eye(400, k=-1)
    y = np.r_[1, np.full(399, np.nan)]
    f = np.ones(400)

    def hashed(W=W, y=y, f=f):
        return jhf.verify(W, y, f, method="clamped").input_hash

    assert hashed() == hashed(sparse.coo_matrix(W), list(y), np.ones(400, dtype=int))
    assert len({hashed(), hashed(W=2 * W), hashed(y=y[::-1]), hashed(f=np.zeros(400))}) == 4
