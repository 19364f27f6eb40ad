"""Arithmetic on letters must agree with arithmetic on matrices, and refuse what has no meaning."""

from dataclasses import replace
from fractions import Fraction

import pytest
import sympy

from jhf_ref.arithmetic.interface import beside, inv, stack
from proofs_check.algebra.graph import GRAPH, GRAPH_AT_GAMMA, LetterModel, is_diagonal, row_sums
from proofs_check.algebra.letters import (
    ONE,
    Expression,
    Unknown,
    Word,
    letter,
    scalar,
    symmetric_letter,
)
from proofs_check.language.statements import PD, PSD, Equal, Nonnegative
from proofs_check.language.symbols import Real, Rest, Subset, Vector, Vertex, Weights
from tests.gate.graphs import GENERIC
from tests.proofs.meaning import Meaning

A, B = letter("A", "L", "L"), letter("B", "L", "U")
C, E = letter("C", "U", "L"), letter("E", "U", "U")
WHOLE = stack(beside(A, B), beside(C, E))
W = sympy.Matrix(GENERIC.W)
value = Meaning(W, 2, sympy.Rational(3, 8))
a, b, c, e = map(value, (A, B, C, E))
whole = sympy.Matrix([[a, b], [c, e]])
X, Y = scalar(Unknown("x")), scalar(Unknown("y"))
x, y = 5, -7
value.given |= {"x": sympy.Matrix([x]), "y": sympy.Matrix([y])}
SYMBOLS = {
    "P": Subset("U"),
    "Q": Rest("P"),
    "i": Vertex("L"),
    "J": Rest("i"),
    "N": Weights(),
    "v": Vector("LU"),
    "t": Real(),
}
MODEL = LetterModel(GRAPH_AT_GAMMA, SYMBOLS)
P, Q, i, J, N, v, t = (MODEL.symbol(name, {}) for name in SYMBOLS)


def with_symbols(weights):
    """P is the first and last vertex of U, and i is the second of L."""
    U, L = sympy.eye(3), sympy.eye(2)
    sets = {"P": U[:, ::2], "Q": U[:, 1], "i": L[:, 1], "J": L[:, 0]}
    free = {"N_LL": sympy.ones(2), "N_LU": sympy.Matrix([[0, 1, 2], [3, 0, 0]]), "N_UU": 2 * U}
    meaning = Meaning(weights, 2, sympy.Rational(3, 8), sets | free)
    meaning.size |= {P.columns: 2, Q.columns: 1, J.columns: 1}
    return meaning


def degrees(block):
    return sympy.diag(*map(sum, block.tolist()))


def test_operations_mean_what_they_say():
    assert value(WHOLE) == whole
    assert value(WHOLE @ WHOLE.T - Fraction(2, 3) * WHOLE) == whole @ whole.T - 2 * whole / 3
    assert value((A @ B @ E).T) == e.T @ b.T @ a.T
    assert value((2 * A + A.T) @ (3 * A + A.identity())) == (2 * a + a.T) @ (3 * a + sympy.eye(2))
    assert value(inv(A + B @ C).T) == (a + b @ c).inv().T
    assert value(inv(stack(beside(A, 0 * B), beside(0 * C, E)))) == sympy.diag(a.inv(), e.inv())
    assert value(WHOLE.identity()) == sympy.eye(5)
    assert value(WHOLE.part("UL")) == sympy.Matrix([[c, e], [a, b]])


def test_equality_is_up_to_expansion_and_no_further():
    assert (A + A.T) @ B == A @ B + A.T @ B
    assert (A - A).terms == frozenset()
    assert A.T.T == A != A.T
    assert [each.name for each in B.T.letters()] == ["Bᵀ"]
    assert A @ A.T != A.T @ A
    assert inv(A) @ A != A.identity()
    assert symmetric_letter("S", "L").T == symmetric_letter("S", "L")
    assert WHOLE.nonzero_blocks() == [A, B, C, E]
    assert beside(0 * A, B).nonzero_blocks() == [B]


def test_an_inverse_is_remembered_after_it_cancels():
    gone, plain = inv(A) - inv(A), 0 * A
    assert gone == plain
    results = [
        gone.T,
        2 * gone,
        gone.L,
        gone.diagonal_sum(),
        row_sums(gone),
        gone.times(X),
        A.times(gone.diagonal_sum()),
        gone @ plain,
        plain @ gone,
        gone + plain,
        plain + gone,
    ]
    for result in [*results, stack(gone, C), stack(C, gone)]:
        assert result.inverted == {A}
    assert inv(A + gone).inverted == {A}
    assert inv(A.T + gone).inverted == {A, A.T}


def test_numbers_mean_what_they_say():
    assert (
        value(WHOLE.times(X @ X - 2 * Y) @ WHOLE.T.times(X)) == (x**3 - 2 * x * y) * whole @ whole.T
    )
    assert A.times(X) @ B.times(Y) == A.times(Y) @ B.times(X)
    assert value(B.times(X).T) == x * b.T
    assert value(inv(E.identity().times(X + Y))) == sympy.eye(3) / (x + y)
    assert inv(E.identity().times(X)) == E.identity().times(inv(X))
    assert inv(4 * E.identity()) == Fraction(1, 4) * E.identity()
    assert value(inv(0 * E)) == sympy.zeros(3)
    assert value(ONE.constant(Fraction(2, 3))) == sympy.Matrix([sympy.Rational(2, 3)])


def test_traces_mean_what_they_say():
    assert value((WHOLE @ WHOLE.times(X)).diagonal_sum())[0] == x * (whole @ whole).trace()
    assert value(WHOLE.identity().diagonal_sum())[0] == 5
    assert (3 * X).diagonal_sum() == 3 * X


def test_a_whole_matrix_has_an_inverse():
    assert value(inv(WHOLE)) == whole.inv()
    assert value(inv(WHOLE).T) == whole.inv().T
    assert inv(WHOLE).inverted == {WHOLE}


def test_only_a_multiple_of_the_identity_is_a_number():
    one = WHOLE.identity()
    assert one.times(X - Y).as_number() == X - Y
    assert (Fraction(2, 3) * one).as_constant() == Fraction(2, 3)
    assert (0 * A).as_constant() == 0
    assert one.times(X + ONE).as_constant() is None
    for other in (
        A,
        0 * B,
        one.L,
        one.L.T,
        one.U,
        stack(one.L, 2 * one.U),
        stack(0 * one.L, one.U),
    ):
        assert (other.as_number(), other.as_constant()) == (None, None)


@pytest.mark.parametrize(
    "matrix",
    [GRAPH.W, GRAPH.D, WHOLE @ WHOLE.times(X), B, beside(A, B), inv(GRAPH.D), N + 2 * GRAPH.W, P],
)
def test_row_sums_mean_what_they_say(matrix):
    meaning = with_symbols(W)
    assert meaning(row_sums(matrix)) == degrees(meaning(matrix))
    assert row_sums(matrix).T == row_sums(matrix)


def test_the_row_sums_of_the_graph_and_of_a_diagonal_matrix_have_their_names():
    assert row_sums(GRAPH.W) == row_sums(GRAPH.D) == GRAPH.D


def test_letters_show_what_is_diagonal():
    D, F = GRAPH.D, row_sums(N)
    meaning = with_symbols(W)
    for diagonal in (
        D @ F,
        F @ D,
        inv(D + F),
        P.T @ D @ P,
        P @ P.T,
        GRAPH.D_tilde_UU,
        GRAPH.D_tilde_LL,
    ):
        assert is_diagonal(diagonal)
        assert meaning(diagonal).is_diagonal()
    others = [
        D + N,
        D @ N,
        N @ D,
        inv(D.UU + N.UU),
        inv(D.UU) @ E,
        P.T @ N @ P,
        P.T @ Q,
        P,
        v.T @ v,
    ]
    others += [inv(stack(beside(D.LL, B), D.U)).LL, P.T @ D @ Q, P.T @ P @ P.T @ N @ P]
    assert not any(map(is_diagonal, others))


def test_another_graph_has_its_own_degrees_and_penalty():
    g = LetterModel(GRAPH_AT_GAMMA, SYMBOLS)
    meaning = with_symbols(W)
    other = g.replace(W=g.W + N, gamma=2 * g.gamma)
    weights = W + meaning(N)
    assert meaning(other.D) == degrees(weights)
    assert meaning(other.graph.D_tilde_UL_pinv) == degrees(weights[2:, :2]).inv()
    assert meaning(other.G) == 2 * meaning(g.G) == sympy.Rational(3, 4) * sympy.eye(3)
    assert g.others == {other.graph: other}


def test_letters_under_an_inverse_are_seen():
    assert {*A.letters()} < {*inv(inv(A) + B @ C).letters()}
    assert {Unknown("x"), *A.letters()} < {*inv(X + A.diagonal_sum()).letters()}


def term(row, letters, column, a=Fraction(1)):
    return frozenset([(Word(row, tuple(x for X in letters for x in X.letters()), column), a)])


@pytest.mark.parametrize(
    "nonsense",
    [
        lambda: B @ B,
        lambda: WHOLE + WHOLE.L,
        lambda: WHOLE + beside(A, B).T,
        lambda: 0.5 * A,
        lambda: inv(0 * B),
        lambda: B.diagonal_sum(),
        lambda: A.times(A.identity()),
        lambda: A.times(0 * GRAPH.ones.L),
        lambda: A.times(0 * GRAPH.ones.L.T),
        lambda: A.times(GRAPH.ones.T @ GRAPH.ones),
        lambda: inv(beside(A, 0 * B)),
        lambda: inv(stack(A, 0 * C)),
        lambda: A.U,
        lambda: A.part("LL"),
        lambda: stack(A, A),
        lambda: stack(beside(A, B), C),
        lambda: Expression(term("L", [B, B], "U"), "L", "U"),
        lambda: Expression(term("L", [], "U"), "L", "U"),
        lambda: Expression(term("L", [B], "U"), "U", "U"),
        lambda: Expression(term("L", [B], "U"), "L", "L"),
        lambda: Expression(term("L", [B], "U", 1.0), "L", "U"),
        lambda: replace(A, rows="U"),
        lambda: replace(A, rows="LL"),  # its identity would be 2I
        lambda: replace(A, columns="LL"),
        lambda: replace(A, rows=["L"]),
    ],
)
def test_nonsense_is_refused(nonsense):
    with pytest.raises(TypeError):
        nonsense()


@pytest.mark.parametrize("weights", [W, sympy.ones(5) - sympy.eye(5), sympy.eye(5)])
def test_the_axioms_are_true_of_graphs_psd_or_not(weights):
    meaning = with_symbols(weights)
    for axiom in (axiom for group in MODEL.axioms().values() for axiom in group):
        match axiom:
            case Nonnegative(matrix):
                assert min(meaning(matrix)) >= 0
            case Equal(left, right):
                assert meaning(left) == meaning(right)
            case PSD(matrix):
                assert meaning(matrix).is_symmetric()
                assert meaning(matrix).is_positive_semidefinite
            case _:
                assert isinstance(axiom, PD)
                assert meaning(axiom.matrix).is_positive_definite


def test_the_axioms_are_those_of_the_manual():
    axioms = MODEL.axioms()
    g = MODEL
    assert axioms["degrees"] == [PD(g.D), PD(g.D.LL), PD(g.D.UU)]
    assert axioms["edge sum"] == [PSD(g.Delta), PSD(g.Delta.UU - g.D_tilde_UL)]
    assert axioms["partial degrees"] == [PSD(g.D_tilde_UL)]
    blocks = g.W.LL, g.W.LU, g.W.UL, g.W.UU
    sums = [(row_sums(A) @ g.ones.part(A.rows), A @ g.ones.part(A.columns)) for A in blocks]
    assert axioms["row sums"] == [Equal(*pair) for pair in sums]
    signed = [GRAPH.W, GRAPH.ones, P, Q, i, J, N]
    assert axioms["signs"] == list(map(Nonnegative, signed))
    differences = {each.left - each.right for each in axioms["selection"]}
    expected = {A.T @ A - A.T.identity() for A in (P, Q, i, J)} | {i.T @ GRAPH.ones - ONE}
    for first, rest, part in ((P, Q, "U"), (i, J, "L")):
        whole = (first @ first.T + rest @ rest.T - MODEL.I).block(part, part)
        expected |= {first.T @ rest, first.T @ GRAPH.D @ rest, whole}
    assert differences == expected


def test_symbols_are_what_they_are_declared_to_be():
    meaning = with_symbols(W)
    assert meaning(P) == sympy.eye(5)[:, 2::2]
    assert (N.T, v.rows, v.columns, t.matrix) == (N, "LU", "Y", scalar(Unknown("t")))
    assert spelled(N).isdisjoint(spelled(GRAPH.W))
    # A name may be that of one of the graph's own letters.
    tilde = LetterModel(GRAPH, {"W": Weights(), "Y": Vector("L")})
    assert spelled(tilde.symbol("W", {})).isdisjoint(spelled(GRAPH.W))
    assert tilde.symbol("Y", {}) != GRAPH.Y_L


def spelled(matrix):
    return set(matrix.letters())


def test_the_letter_graph_is_a_graph():
    assert (value(GRAPH.W), value(GRAPH.D)) == (W, degrees(W))
    assert value(GRAPH.ones) == sympy.ones(5, 1)
    blocks = {"LL": W[:2, :2], "LU": W[:2, 2:], "UL": W[2:, :2], "UU": W[2:, 2:]}
    for at, block in blocks.items():
        assert value(getattr(GRAPH, f"D_tilde_{at}")) == degrees(block)
        if at != "UU":
            assert value(getattr(GRAPH, f"D_tilde_{at}_pinv")) == degrees(block).inv()


def test_what_a_claim_quantifies_over_is_free():
    g = LetterModel(GRAPH)
    free = [g.arbitrary("x", "LU"), g.arbitrary("y", "LU"), *g.directions("LU", "LU"), g.Y_L]
    letters = [letter for matrix in free for letter in matrix.letters()]
    assert len(set(letters)) == len(letters) == 9


def test_a_product_has_at_most_20000_terms():
    def sum_of(count):
        return sum((letter(f"A{k}", "L", "L") for k in range(count)), 0 * A)

    assert len((sum_of(100) @ sum_of(200)).terms) == 20_000
    with pytest.raises(TypeError, match="too many terms"):
        sum_of(113) @ sum_of(177)


def test_a_penalty_that_is_any_matrix_has_no_gamma():
    with pytest.raises(TypeError, match="no γ"):
        LetterModel(GRAPH).replace(gamma=LetterModel(GRAPH).gamma)
