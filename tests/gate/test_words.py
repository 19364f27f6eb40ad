"""The words for entries, components and rank, and a false twin of each claim that uses them."""

from dataclasses import replace
from fractions import Fraction

import pytest

from jhf_ref.arithmetic.interface import solve
from proofs_check.claims import CLAIMS
from proofs_check.claims import vocabulary as v
from proofs_check.language.claim import claim
from proofs_check.language.statements import PD, PSD, Equal, Iff, Implies, Nonnegative, Not, Zero
from proofs_check.language.symbols import Real
from proofs_check.language.words import (
    component_count,
    components,
    entry,
    hadamard,
    magnitudes,
    null_projector,
    nullity,
    positive_part,
    rank,
    signs,
)
from proofs_check.reports import tex
from proofs_check.running.gate import Gate
from proofs_check.trials.sampling import subject
from tests.gate.words import CASE, WORDS


@pytest.mark.parametrize("word", WORDS)
def test_a_word_has_its_value_and_no_other(word):
    true, false = WORDS[word]
    assert not subject(CASE).refutes(true)
    assert subject(CASE).refutes(false)


def saying(id, formula):
    return replace(CLAIMS[id], formula=formula, up_to="exact")


def assuming(id, *hypotheses):
    ranges = [each for each in CLAIMS[id].assuming if each.is_range]
    return replace(CLAIMS[id], assuming=[*ranges, *hypotheses], up_to="exact")


def over(id, **symbols):
    made = claim(id, assuming=[v.unit_scale], for_all=symbols, up_to="exact")
    return made(CLAIMS[id].formula)


def energy_without_its_half(g):
    f = g.arbitrary("f", "LU")

    def edge(i, j):
        return entry(g.W, i, j) * (entry(f, i) - entry(f, j)) ** 2

    total = g.sum_over("LU", lambda i: g.sum_over("LU", lambda j: edge(i, j)))
    return Equal(entry(f.T @ g.Delta @ f, 0, 0), total)


def bound_by_the_least_row_sum(g):
    sums = g.S.UL @ g.ones.L
    return g.for_each("U", lambda i: Not(PD((1 - entry(sums, i)) * g.D.UU - g.W.UU)))


def hessian_is_always_psd(g):
    point = v.joint_expansion_point(g, g.coordinates("U", "LU"))
    return PSD(v.expansion(g.objective, *point).block("T", "T"))


def weak_share_is_half_as_large(g):
    cut = g.epsilon / g.size_of("LU")
    weak = g.W - positive_part(g.W - cut * (g.ones @ g.ones.T))
    return Nonnegative(Fraction(1, 2) * g.epsilon * g.I - solve(g.D, g.degrees(weak)))


TWINS = [
    saying("remark-2", lambda g: Equal(nullity(g.Delta), component_count(g.W.LL))),
    saying("remark-3", lambda g: Equal(components(g.W.LL), components(g.W).LL)),
    saying("offset-paths", lambda g: Equal(signs(g.W_LUL), signs(g.W.LU @ g.W.UL))),
    saying("joined-partition", lambda g: Equal(components(g.W_semi_LL), components(g.W_LUL))),
    saying("null-space-dimension", lambda g: Equal(rank(g.Delta_star_LL), rank(g.Delta))),
    saying("free-constants", lambda g: Equal(nullity(g.I.UU - g.S.UU), component_count(g.W.UU))),
    saying("regularized-breaks-clusters", lambda g: Equal(g.replace(Y_L=g.ones.L).f, g.ones)),
    saying("small-gamma-limit", lambda g: Zero(g.S.UU @ null_projector(g.DeltaS.UU))),
    saying("weak-strong-mixture", weak_share_is_half_as_large),
    over("weak-strong-signs", epsilon=Real(above=2, below=6)),
    saying("every-bandwidth", lambda g: PSD(g.W - hadamard(g.W, g.W))),
    assuming("weights-from-smoother"),
    saying("diagonal-dominance", lambda g: Equal(g.degrees(magnitudes(g.Delta)), 2 * g.D)),
    saying("eq-32", energy_without_its_half),
    assuming("harmonic-part-vanishes", v.gamma_is_positive),
    saying("sign-limit", lambda g: Implies(PD(g.G), Equal(signs(g.f), signs(g.f_tilde)))),
    saying("remark-6", bound_by_the_least_row_sum),
    saying("eq-36", lambda g: Iff(PD(g.Delta.UU @ g.S.UU), PD(g.W.UU))),
    saying("saddle-point", hessian_is_always_psd),
]


@pytest.mark.parametrize("twin", TWINS, ids=lambda twin: twin.id)
def test_trials_refute_a_false_twin(twin):
    (exact,) = Gate(max_vertices=7).sample(twin)
    assert (exact.status, exact.detail) == ("failed", "it is false in exact arithmetic")


def test_every_formula_can_be_typeset():
    for each in CLAIMS.values():
        formulas = [example.formula for example in each.examples]
        formulas += [each.with_hypotheses] if each.formula else []
        formulas += [each.erratum.formula] if each.erratum else []
        for formula in formulas:
            written = tex.written(formula(tex.TexModel()))
            assert written.count("{") == written.count("}"), each.id


@pytest.mark.parametrize(
    ("id", "math"),
    [
        ("null-space-dimension", r"\dim \mathcal{N}(\Delta^{\star}) = \dim \mathcal{N}(\Delta)"),
        ("diagonal-dominance", r"\sum_{j \in L \cup U} \lvert \Delta \rvert_{ij} = 2 \Delta_{ii}"),
        ("remark-6", r"\text{not } (1 -s_{i}) D_{UU} -W_{UU} \succ 0"),
    ],
)
def test_a_claim_is_typeset_in_its_words(id, math):
    assert math in tex.written(CLAIMS[id].conclusion(tex.TexModel()))
