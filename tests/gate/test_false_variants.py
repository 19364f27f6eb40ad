"""Each numbered result, slightly wrong. The trials must refute it, and it must get no proof."""

from dataclasses import replace

import pytest

from jhf_ref.arithmetic.interface import inv, solve, stack
from proofs_check.algebra import budget
from proofs_check.algebra.automatic import automatic
from proofs_check.algebra.checker import RejectedError, check
from proofs_check.algebra.graph import GRAPH, LetterModel
from proofs_check.algebra.library import find
from proofs_check.algebra.scripts import SCRIPTS
from proofs_check.claims import CLAIMS
from proofs_check.claims import vocabulary as v
from proofs_check.claims.vocabulary import h_is_invertible, w_is_psd
from proofs_check.language.statements import PD, PSD, And, Equal, Iff, RadiusBelowOne, SpectrumIn01
from proofs_check.running.gate import Gate


def saying(id, formula):
    return replace(CLAIMS[id], formula=formula)


def without_psd(id):
    return replace(CLAIMS[id], assuming=[h for h in CLAIMS[id].assuming if h is not w_is_psd])


def flipped_response(g):
    dY_U, df = g.directions("U", "LU")
    Y = g.Y(-g.Y_hat_U)
    return v.uniquely_minimizes(g.objective, [Y, g.S @ Y], [stack(0 * df.L, dY_U), df])


def untransposed_harmonic_part(g):
    harmonic = -g.Delta_inverse_UU_gamma @ g.Delta.UL @ g.Gamma_LL_gamma @ g.Y_L
    return Equal(g.f.U, harmonic + g.supervised_part)


VARIANTS = {
    "prop-7, flipped sign": saying("prop-7", lambda g: PSD(g.W - g.D)),
    "prop-7, strict": saying("prop-7", lambda g: PD(g.Delta)),
    "prop-8, no PSD": without_psd("prop-8"),
    "prop-8, flipped sign": saying("prop-8", lambda g: SpectrumIn01(-g.S)),
    "lemma-9, no PSD": without_psd("lemma-9"),
    "lemma-9, strict": saying("lemma-9", lambda g: RadiusBelowOne(g.S.UU)),
    "prop-10, (7) for (8)": saying("prop-10", lambda g: Iff(PD(g.Delta.UU), PD(g.D_tilde_UL))),
    "prop-11, no PSD": without_psd("prop-11"),
    "prop-11, swapped factors": saying("prop-11", lambda g: PSD(g.S @ g.Delta)),
    "prop-12, flipped sign": saying("prop-12", flipped_response),
    "prop-12, no PSD": replace(CLAIMS["prop-12"], assuming=[h_is_invertible]),
    "lemma-13, no PSD": without_psd("lemma-13"),
    "lemma-13, one radius": saying(
        "lemma-13", lambda g: Iff(PD(g.Delta.UU @ g.S.UU), RadiusBelowOne(g.S.UU))
    ),
    "lemma-14, flipped sign": saying("lemma-14", lambda g: SpectrumIn01(-g.A)),
    "lemma-14, no PSD": without_psd("lemma-14"),
    "lemma-15, no PSD": without_psd("lemma-15"),
    "prop-16, no third condition": saying(
        "prop-16", lambda g: Iff(PD(g.DeltaS.UU), And(PD(g.W.UU), PD(g.Delta.UU)))
    ),
    "lemma-17, swapped factors": saying(
        "lemma-17",
        lambda g: Equal(g.f.L, g.W_star_LL @ inv(g.W_star_LL + g.Delta_star_LL) @ g.Y_L),
    ),
    "theorem-18, clamped": saying("theorem-18", lambda g: Equal(g.f, g.f_clamped)),
    "theorem-18, dropped transpose": saying(
        "theorem-18",
        lambda g: Equal(g.f.U, solve(g.I.UU - g.S.UU.T, g.S.UL) @ g.Gamma_LL @ g.Y_L),
    ),
    "prop-19, no PSD": without_psd("prop-19"),
    "lemma-20, transposed": saying("lemma-20", lambda g: Equal(g.f.L, g.Gamma_LL_gamma.T @ g.Y_L)),
    "theorem-21, dropped transpose": saying("theorem-21", untransposed_harmonic_part),
    "theorem-21, flipped sign": saying(
        "theorem-21", lambda g: Equal(g.f.U, g.harmonic_part - g.supervised_part)
    ),
}


@pytest.fixture(scope="module")
def gate():
    return Gate()


def test_every_numbered_result_has_a_variant():
    assert {claim.id for claim in VARIANTS.values()} == {
        claim.id for claim in CLAIMS.values() if claim.is_numbered
    }


@pytest.mark.parametrize("name", VARIANTS)
def test_trials_refute_it(gate, name):
    (exact,) = gate.sample(replace(VARIANTS[name], up_to="exact"))
    assert exact.status == "failed"
    assert exact.detail == "it is false in exact arithmetic"


# One of each kind of slip, against the automatic search and against a script.
QUICK = (
    "prop-7, strict",
    "prop-11, no PSD",
    "lemma-14, flipped sign",
    "theorem-21, dropped transpose",
)


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=() if name in QUICK else pytest.mark.slow) for name in VARIANTS],
)
def test_it_gets_no_proof(library, name, monkeypatch):
    claim = VARIANTS[name]
    monkeypatch.setattr(budget, "MOST_WORK", 10**6)  # giving up takes seconds otherwise
    earlier = library.citable(claim.id)
    g = LetterModel(GRAPH)
    script = SCRIPTS.get(claim.id, automatic)
    statement = claim.with_hypotheses(g)
    with pytest.raises(RejectedError):
        check(statement, library.proof(claim.id).certificate, earlier, g.axioms())
    with pytest.raises((RejectedError, budget.NotFoundError)):
        check(statement, find(statement, script, earlier, g), earlier, g.axioms())
