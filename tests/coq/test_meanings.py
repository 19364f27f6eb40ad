"""Each word is defined in Python and again in Coq, which must compute the same values."""

import pytest

from proofs_check.language import words as w
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Claim, Example
from proofs_check.language.numbers import Number, trace
from proofs_check.language.statements import (
    PD,
    PSD,
    Equal,
    Invertible,
    Nonnegative,
    Not,
    PositiveOnNullSpace,
    RadiusBelowOne,
)
from proofs_check.trials.judges import Evaluation, decide_exactly
from proofs_check.trials.models import exact_model

GRAPHS = (
    # Definite, with one component.
    ExactCase.from_edges({"01": "1/3", "02": "1/2", "13": "1/4", "23": "1/5"}, [2, -1, None, None]),
    # Singular, with a component that has no label, and not on the unit scale.
    ExactCase.of([[1, 0, 0, 0], [0, 2, 0, 2], [0, 0, 3, 0], [0, 2, 0, 2]], [0, None, 1, None], 0),
    # Indefinite, with an unlabeled vertex that has no labeled neighbor.
    ExactCase.from_edges({"02": "1", "12": "1", "23": "1"}, [1, 3, None, None]),
)
VALUES = {
    "signs": lambda g: w.signs(g.Delta),
    "magnitudes": lambda g: w.magnitudes(g.Delta),
    "positive_part": lambda g: w.positive_part(g.DeltaS),
    "hadamard": lambda g: w.hadamard(g.S, g.Delta),
    "components": lambda g: w.components(g.Delta),
    "components of one-way edges": lambda g: w.components(w.positive_part(g.S - g.S.T)),
    "component_count": lambda g: w.component_count(g.W),
    "rank": lambda g: w.rank(g.W),
    "rank of a rectangle": lambda g: w.rank(g.Delta.L),
    "nullity": lambda g: w.nullity(g.Delta.L),
    "null_projector": lambda g: w.null_projector(g.DeltaS),
    "null_projector, not symmetric": lambda g: w.null_projector(g.I - g.S),
    "entry": lambda g: w.entry(g.S, 2, 0),
    "trace": lambda g: trace(g.S),
    "generalized inverse": lambda g: g.f_tilde,
}
FACTS = {
    "is_stochastic": lambda g: w.is_stochastic(g.S_tilde_UL),
    "no_row_is_zero": lambda g: w.no_row_is_zero(g.W.UL),
    "within": lambda g: w.within(g.f_tilde, g.Y_L),
    "is_shrunken": lambda g: w.is_shrunken(g.S.LL @ g.Y_L, g.S.LL @ g.S.LL @ g.Y_L),
    "has_unit_scale": lambda g: w.has_unit_scale(g.W),
    "psd": lambda g: PSD(g.W),
    "psd, not symmetric": lambda g: PSD(g.S),
    "pd": lambda g: PD(g.W),
    "invertible": lambda g: Invertible(g.W),
    "is_nonnegative": lambda g: Nonnegative(g.DeltaS.UU),
    "radius_below_one": lambda g: RadiusBelowOne(g.S.UU),
    "positive_on_null_space": lambda g: PositiveOnNullSpace(g.D_tilde_UL, g.D_tilde_UU - g.W.UU),
}


def is_true(fact, case):
    return Evaluation(decide_exactly).holds(fact(exact_model(case)))


def has_its_value(term, case):
    value = term(exact_model(case))
    if isinstance(value, Number):
        return lambda g: Equal(term(g), value.matrix.fractions().item())
    return lambda g: Equal(term(g), w.literal(term(g), value.fractions().tolist()))


def has_its_truth(fact, case):
    return fact if is_true(fact, case) else lambda g: Not(fact(g))


@pytest.mark.parametrize("fact", FACTS.values(), ids=FACTS)
def test_each_fact_is_true_of_one_graph_and_false_of_another(fact):
    assert {is_true(fact, case) for case in GRAPHS} == {True, False}


@pytest.mark.slow
def test_coq_agrees_with_python(verdict_of_coq):
    examples = [
        Example(name, case, agrees(word, case))
        for words, agrees in ((VALUES, has_its_value), (FACTS, has_its_truth))
        for name, word in words.items()
        for case in GRAPHS
    ]
    check = verdict_of_coq([Claim("words", "", "", None, examples=examples)])
    assert check.passed, check.detail
