"""Symbols, traces, hints and other graphs, as a user meets them."""

import json
import shlex
from fractions import Fraction

import numpy as np
import pytest
from typer.testing import CliRunner

from jhf_ref.errors import InvalidInputError
from proofs_check import (
    PD,
    PSD,
    And,
    Equal,
    Inverse,
    Invertible,
    Nonnegative,
    Real,
    Rest,
    Square,
    Subset,
    Vector,
    Vertex,
    Weights,
    Zero,
    api,
    check,
    claim,
    gamma_is_positive,
    labels_reach_all,
    proof,
    trace,
    w_is_psd,
)
from proofs_check.cli import app
from proofs_check.counterexamples.search import CounterexampleSearch
from proofs_check.counterexamples.shrinking import shrunk
from proofs_check.language.case import ExactCase
from proofs_check.language.claim import Claim
from proofs_check.reports import tex
from proofs_check.running.conjectures import prepared
from proofs_check.running.proving import check_proof
from proofs_check.trials.subjects import SmallSubject
from tests.gate.test_own_claims import quick  # noqa: F401
from tests.proofs.lemmas import LEMMAS

PATH = [[2, 1, 0, 0], [1, 2, 1, 0], [0, 1, 2, 1], [0, 0, 1, 2]]
EVERY_KIND = {
    "a": Real(above=0),
    "v": Vector("U"),
    "E": Weights(),
    "U1": Subset("U"),
    "U2": Rest("U1"),
    "k": Vertex("L"),
}


def mine(formula, *assuming, **options):
    return claim("mine", assuming=assuming, **options)(formula)


def test_a_symbol_has_the_value_that_a_case_gives_it():
    E = np.arange(16).reshape(4, 4) + np.arange(16).reshape(4, 4).T
    values = {"a": 3, "v": [5, 0, 6, 0], "E": E, "U1": [0, 0, 1, 0], "k": [0, 0, 0, 1]}
    case = ExactCase.of(PATH, [None, 1, None, 2], 7).with_values(values)
    seen = {}

    def read(g):
        other = g.replace(W=g.E, gamma=g.a)
        matrices = [g.v, g.k.T @ g.E @ g.U1, g.U2.T @ other.D @ g.U2, other.G]
        seen.update(enumerate([g.a, *(A.fractions().tolist() for A in matrices)]))
        return True

    SmallSubject(case).trial(Claim("c", "", "", read, symbols=EVERY_KIND).conclusion, "exact")
    assert list(seen.values()) == [3, [[5], [6]], [[25]], [[30]], [[3, 0], [0, 3]]]
    assert ExactCase.from_json(case.to_json()) == case


@pytest.mark.parametrize(
    ("formula", "is_true"),
    [
        (lambda g: Equal(trace(g.W), 8), True),
        (lambda g: Equal(8, trace(g.D)), False),
        (lambda g: trace(g.W) < 8, False),
        (lambda g: 8 <= trace(g.W), True),
        (lambda g: trace(g.D) > trace(g.W), True),
        (lambda g: Equal((2 - trace(g.W) / 2) ** 2 * 3 + 1, 13), True),
        (lambda g: Equal(1 / trace(g.W) - trace(g.W) ** -1, 0), True),
        (lambda g: Equal(-trace(g.I) * g.W, -4 * g.W), True),
        (lambda g: Nonnegative(g.S), True),
        (lambda g: Nonnegative(g.Delta), False),
        (lambda g: Nonnegative(trace(g.W) - 9), False),
        (lambda g: And(trace(g.W) >= 8, g.W.fractions().max() == 2), True),
    ],
)
def test_numbers_and_signs_on_one_graph(formula, is_true):
    assert check(mine(formula), W=PATH, labeled=[0]).passed == is_true


@pytest.mark.parametrize("id", ["zhou", "rayleigh", "adding-a-label", "trace-falls"])
def test_symbols_work_on_a_graph_too_large_for_rationals(id):
    W = 2 * np.eye(20) + np.eye(20, k=1) + np.eye(20, k=-1)
    assert check(LEMMAS[id].true, W=W, labeled=[0, 7]).passed


def test_a_given_graph_meets_many_values_of_a_symbol():
    false = mine(lambda g: PD(g.D - g.a * g.W), for_all={"a": Real(at_least=0, at_most=1)})
    assert "a = 1, it is false" in str(check(false, W=PATH, labeled=[0]))


def test_a_claim_that_fails_at_one_simple_value_is_refuted():
    false = mine(lambda g: PD((3 * g.a - 1) ** 2 * g.D), for_all={"a": Real(above=0)})
    found = CounterexampleSearch(prepared(false), 0, 12).run(30)
    assert found.failing_case.values == (("a", Fraction(1, 3)),)


def test_an_empty_range_passes_nothing():
    made = mine(lambda g: PSD(-g.D), for_all={"a": Real(above="gamma", below=0)})
    assert check(made, W=PATH, labeled=[0]).verdicts == {"mine": "not-applicable"}


FILE = """
from proofs_check import *

@claim("false", for_all={"a": Real(above=0), "v": Vector("LU"), "k": Vertex("U")})
def false(g):
    return PSD(g.v.T @ (g.Delta - g.a * g.k @ g.k.T) @ g.v)
"""


def test_a_counterexample_names_its_values_and_replays(tmp_path):
    file, report = tmp_path / "claims.py", tmp_path / "report.json"
    file.write_text(FILE)
    CliRunner().invoke(app, [str(file), "--json", str(report)])
    (false,) = json.loads(report.read_text())["claims"]
    case = ExactCase.from_json(json.dumps(false["checks"][0]["case"]))
    W = np.array(case.W)
    a, v, k = (np.array(value) for _, value in case.values)
    assert v @ (np.diag(W.sum(axis=1)) - W) @ v < a * (k @ v) ** 2
    assert f"a = {a}" in str(case)
    assert CliRunner().invoke(app, shlex.split(false["replay"])[1:]).exit_code == 1


def test_each_kind_of_symbol_is_typeset():
    def formula(g):
        other = g.replace(W=g.W + g.E, gamma=2 * g.a)
        return And(
            PSD((1 - g.a) * g.v.T @ other.H @ g.v),
            Nonnegative(g.k.T @ g.degrees(g.E) @ g.U1),
            trace(g.replace(gamma=g.a).Delta) <= 2,
        )

    written = tex.written(mine(formula, for_all=EVERY_KIND).conclusion(tex.TexModel()))
    assert written.split(r"\quad \text{and} \quad ") == [
        r"(1 -a) v^{\top} H[W + E, 2 a] v \succeq 0",
        r"e_{k}^{\top} \mathrm{diag}(E \mathbf{1}) I_{U_{1}} \ge 0",
        r"2 -\mathrm{tr}(\Delta) \ge 0",
    ]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: claim("c", for_all={"S": Real()}), "has a meaning"),
        (lambda: claim("c", for_all={"gamma": Real()}), "has a meaning"),
        (lambda: claim("c", for_all={"a b": Real()}), "cannot be read"),
        (lambda: claim("c", for_all={"a": Real}), "must be Real"),
        (lambda: claim("c", for_all=[Real()]), "dictionary"),
        (lambda: claim("c", for_all={"a": Real(above="b"), "b": Real()}), "before it"),
        (lambda: claim("c", for_all={"R": Rest("k")}), "before it"),
        (lambda: Real(above=0, at_least=1), "one bound"),
        (lambda: Real(below=float("nan")), "finite"),
        (lambda: Subset("LU"), "the part is"),
        (lambda: claim("c", using=[lambda g: g.S]), "using is a list"),
        (lambda: Square(2), "functions of the graph"),
        (lambda: check(mine(lambda g: trace(g.W) == 2)), "write Equal"),
        (lambda: check(mine(lambda g: 0 <= trace(g.W) <= 2)), "with And"),
        (lambda: check(mine(lambda g: PSD(g.D), using=[LEMMAS["zhou"].true])), "declare it"),
    ],
)
def test_a_slip_is_refused_with_its_cause(make, words):
    with pytest.raises(InvalidInputError, match=words):
        make()


def outcome(made):
    return check_proof(prepared(made), api._LIBRARY)


def test_a_square_can_be_supplied():
    def formula(g):
        T = (g.I + g.W) @ (g.I + g.S.T) @ g.W
        return PSD(g.W @ g.W @ g.W @ g.W + T.T @ g.Delta @ T)

    hints = [Square(lambda g: (g.I + g.W) @ (g.I + g.S.T) @ g.W), Square(lambda g: g.W @ g.W)]
    assert not outcome(mine(formula)).passed
    assert outcome(mine(formula, using=hints)).passed
    assert not outcome(mine(lambda g: PSD(-g.Delta), using=hints[1:])).passed


def test_an_inverse_can_be_supplied():
    def matrix(g):
        return g.I + g.I.L.T @ g.W.LU @ g.I.U

    hint = Inverse(matrix, lambda g: 2 * g.I - matrix(g))
    assert "has the left inverse" in proof(mine(lambda g: Invertible(matrix(g)), using=[hint]))
    wrong = Inverse(lambda g: g.W, lambda g: g.W.inverse())
    assert not outcome(mine(lambda g: Invertible(g.W), using=[wrong])).passed


def test_a_lemma_is_cited_only_if_it_is_proved_and_its_hypotheses_are_met():
    lemma = LEMMAS["smoothing"].true

    def formula(g):
        return PSD(g.Delta - g.S.T @ g.Delta @ g.S)

    assert outcome(mine(formula, w_is_psd, using=[lemma])).cites == ("your smoothing",)
    false = LEMMAS["signless"].twin
    assert outcome(mine(false.formula, using=[false])).detail == (
        "its lemma signless-twin is not proved, since this goal is left open: D + 1001/1000 W ⪰ 0"
    )
    reached = LEMMAS["absorbed"]
    assert not outcome(mine(reached.twin.formula, using=[reached.true])).passed


@pytest.mark.parametrize(
    "formula",
    [
        lambda g: PSD(g.replace(gamma=g.gamma + 0 / g.a).H),
        lambda g: Zero(0 * g.replace(Y_L=g.W.LL.inverse() @ g.Y_L).f),
        lambda g: PSD(g.replace(gamma=g.a).H),
        lambda g: PSD(g.replace(W=g.a * g.W, gamma=0).Delta),
        lambda g: trace(g.R.T @ g.R) > 0,
    ],
)
def test_another_graph_inherits_nothing_that_is_false_of_it(formula):
    for_all = {"a": Real(), "k": Vertex("U"), "R": Rest("k")}
    assert not outcome(mine(formula, w_is_psd, gamma_is_positive, for_all=for_all)).passed


def test_a_proof_shows_its_identity_and_folds_its_certificate():
    text = proof(mine(lambda g: PSD(g.D - 4 * g.DeltaS)))
    assert "D − 4 (ΔS) = (I − 2 S)ᵀ D (I − 2 S)" in text
    assert "known to be 0" not in text
    assert "known to be 0" in text.unfolded
    assert "<details>" in text._repr_markdown_()


def test_a_failure_names_the_open_goal():
    made = mine(lambda g: And(PSD(g.Delta), PSD(g.Delta.UU - g.W.UU)), labels_reach_all)
    with pytest.raises(InvalidInputError, match="left open: D_UU − 2 W_UU ⪰ 0"):
        proof(made)


def test_a_counterexample_has_no_idle_vertex():
    """The only label is on a vertex that plays no part, so another vertex must take it."""
    case = ExactCase.of([[1, 0, 0], [0, 1, 5], [0, 5, 1]], [1, None, None], 0)
    false = prepared(mine(lambda g: PSD(g.W)))
    assert shrunk(case, lambda each: SmallSubject(each).failure(false)).n == 2


def case_of(W):
    rows = tuple(tuple(map(Fraction, row)) for row in np.asarray(W).tolist())
    return ExactCase(rows, (Fraction(1), *[None] * (len(W) - 1)), Fraction(0))


STAR = np.outer(np.arange(9) == 0, np.arange(9) > 0).astype(int)


@pytest.mark.parametrize(
    ("W", "text"),
    [
        (np.ones((9, 9)), "a clique with edges of weight 1; loops 1 at {0..8}"),
        (STAR + STAR.T, "a star around 0 with edges of weight 1; loops 0 at {0..8}"),
        (np.eye(9, k=1) + np.eye(9, k=-1), "a path with edges of weight 1; loops 0 at {0..8}"),
        (
            np.kron([[1, 0.5], [0.5, 0]], np.ones((5, 5)))[1:, 1:],
            "within {0..3}: 1, {0..3}–{4..8}: 1/2; loops 1 at {0..3}, 0 at {4..8}",
        ),
    ],
)
def test_a_large_graph_prints_by_its_shape_or_its_edges(W, text):
    assert str(case_of(W)) == f"W = ({text}) on 9 vertices, y = (1 at 0, ? at {{1..8}}), γ = 0"
