"""The check on symbolic entries reads the project's formulas, and fails when they are wrong."""

from dataclasses import replace
from fractions import Fraction

import pytest

from jhf_ref.paper import Paper
from proofs_check.claims import CLAIMS
from proofs_check.language.statements import PD, PSD, Equal
from proofs_check.running import symbolic
from proofs_check.running.symbolic import check_symbolically
from proofs_check.trials.rational_functions import RationalFunction


@pytest.fixture(autouse=True)
def no_shared_models():
    symbolic._model.cache_clear()
    yield
    symbolic._model.cache_clear()


@pytest.mark.parametrize(("id", "largest"), [("prop-7", 7), ("eq-10", 4), ("lemma-13", 4)])
def test_a_true_claim_passes(id, largest):
    (check,) = check_symbolically(CLAIMS[id])
    assert (check.kind, check.status, check.largest) == ("symbolic", "passed", largest)


def test_a_claim_with_no_identity_gets_no_check():
    assert check_symbolically(CLAIMS["prop-8"]) == []


@pytest.mark.parametrize(
    ("id", "name", "wrong"),
    [
        ("prop-7", "Delta", lambda g: g.D + g.W),
        ("prop-7", "Delta", lambda g: g.I - g.S),
        ("lemma-13", "S", lambda g: g.W @ g.D.inverse()),
        ("lemma-17", "Gamma_LL", lambda g: g.M_LL),
        ("lemma-20", "H", lambda g: g.DeltaS.UU + g.G @ g.G),
        ("theorem-21", "W_inverse_UU_gamma", lambda g: g.C_gamma @ (g.I.UU - g.S.UU)),
    ],
)
def test_a_wrong_formula_fails(monkeypatch, id, name, wrong):
    monkeypatch.setattr(Paper, name, property(wrong))
    (check,) = check_symbolically(CLAIMS[id])
    assert check.status == "failed"
    assert check.detail.endswith("it is false on symbolic entries")


@pytest.mark.parametrize(
    ("id", "formula"),
    [
        ("prop-7", lambda g: PD(g.Delta)),
        ("prop-7", lambda g: PSD(-g.Delta)),
        ("lemma-17", lambda g: Equal(g.f.L, g.Gamma_LL.T @ g.Y_L)),
    ],
)
def test_a_wrong_claim_fails(id, formula):
    (check,) = check_symbolically(replace(CLAIMS[id], formula=formula))
    assert check.status == "failed"


def test_rational_functions_cancel():
    x, y = RationalFunction.symbols(["x", "y"])
    assert (x * x + -1 * y * y) * (1 / (2 * x + 2 * y)) == Fraction(1, 2) * (x + -1 * y)
    assert 1 / x + 1 / y == (x + y) * (1 / (x * y))
    assert x * (1 / y) != 1
    with pytest.raises(ZeroDivisionError):
        1 / (x + -1 * x)
