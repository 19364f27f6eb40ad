"""Each rule accepts its proper use, and rejects each way of misusing it."""

from fractions import Fraction

import pytest

from jhf_ref.arithmetic.interface import beside, inv, stack
from proofs_check.algebra import steps as s
from proofs_check.algebra.checker import RejectedError, Theorem, check
from proofs_check.algebra.graph import GRAPH, row_sums
from proofs_check.algebra.letters import Unknown, letter, scalar, symmetric_letter
from proofs_check.algebra.sequents import Sequent, Vanishes, sequents
from proofs_check.language.statements import (
    PD,
    PSD,
    And,
    Either,
    Equal,
    Iff,
    Implies,
    Invertible,
    Nonnegative,
    PositiveOnNullSpace,
    RadiusBelowOne,
    SpectrumIn01,
    Zero,
)

A, C = symmetric_letter("A", "L"), symmetric_letter("C", "L")
X, T, B = letter("X", "L", "L"), letter("T", "L", "L"), letter("B", "L", "U")
ONE, x, v = A.identity(), letter("x", "L", "1"), letter("fresh v", "L", "1")
UNIT = x.T.identity()
PENCIL = PSD(A), PSD(C), Invertible(A + C), Equal((A + C) @ X, A)
CONDITION = PositiveOnNullSpace(A, of=C)
SQUARES = (T, A), (X, C)
t, u = scalar(Unknown("t")), scalar(Unknown("u"))
WHOLE = stack(beside(A, B), beside(B.T, B.T @ B))
DIAGONAL, Z = GRAPH.D.LL, letter("Z", "Y", "L")
SUM = T.T @ A @ T + X.T @ C @ X


def tr(M):
    return M.diagonal_sum()


def cancel(M, Y):
    """From Y·M = I and M·v = 0 to v = 0."""
    return (s.Ideal(v, ((Y, M @ v, UNIT), (-ONE, Y @ M - ONE, v))),)


# For each use: the assumptions, all of them needed; the goal; the step; and what it rests on.
PROPER = {
    "ideal": ([Zero(X)], Zero(T @ X @ B), s.Ideal(T @ X @ B, ((T, X, B),)), "ideal"),
    "transposed relation": ([Zero(X.T)], Zero(T @ X), s.Ideal(T @ X, ((T, X, ONE),)), "ideal"),
    "congruence": ([PSD(A), PSD(C)], PSD(SUM), s.Congruence(SUM, SQUARES), "congruence"),
    "gram": ([], PSD(B.T @ B), s.Congruence(B.T @ B, ((B, ONE),)), "congruence"),
    "equal to a square": (
        [Equal(A, T.T @ T)],
        PSD(A),
        s.Congruence(A, ((T, ONE),)),
        "congruence",
    ),
    "vanishing": (
        [PSD(A), PSD(C), Zero(-SUM)],
        And(Zero(A @ T), Zero(C @ X)),
        s.Vanishing(SQUARES),
        "vanishing",
    ),
    "vanishing, not square": ([Zero(-B.T @ B)], Zero(B), s.Vanishing(((B, ONE),)), "vanishing"),
    "left inverse": ([Equal(T @ X, ONE)], Invertible(X), s.LeftInverse(X, T), "invertibility"),
    "injective": (
        [Equal(T @ X, ONE)],
        Invertible(X),
        s.Injective(X, "v", cancel(X, T)),
        "invertibility ideal",
    ),
    "naming": (
        [Invertible(X)],
        And(Equal(X @ inv(X), ONE), Equal(inv(X) @ X, ONE)),
        s.Naming(X),
        "naming",
    ),
    "pencil": (PENCIL, SpectrumIn01(X), s.Pencil(A, C, X), "pencil"),
    "pencil, radius": ([*PENCIL, Invertible(C)], RadiusBelowOne(X), s.Pencil(A, C, X), "pencil"),
    "pencil, inverse": ([*PENCIL, RadiusBelowOne(X)], Invertible(C), s.Pencil(A, C, X), "pencil"),
    "show positive": (
        [PSD(A), Equal(T @ C, ONE)],
        CONDITION,
        s.ShowPositive(CONDITION, "v", cancel(C, T)),
        "(8) ideal",
    ),
    "use positive": (
        [CONDITION, Zero(C @ x), Zero(x.T @ A @ x)],
        Zero(x),
        s.UsePositive(CONDITION, x),
        "(8)",
    ),
    "a number that is zero": (
        [Zero(t)],
        Zero(Z.times(t)),
        s.Ideal(Z.times(t), ((Z.identity(), Z.identity().times(t), Z),)),
        "ideal",
    ),
    "naming a whole matrix": (
        [Invertible(WHOLE)],
        Equal(WHOLE @ inv(WHOLE), WHOLE.identity()),
        s.Naming(WHOLE),
        "naming",
    ),
    "scaling": ([PSD(t), PSD(A)], PSD(A.times(t)), s.Scaling(t, A), "scaling"),
    "scaling by a constant": ([PSD(A)], PSD(3 * A), s.Scaling(3 * UNIT, A), "scaling"),
    "products": (
        [PSD(t), Nonnegative(X), Nonnegative(B), Equal(T, (X @ B @ B.T).times(t) + X)],
        Nonnegative(T),
        s.Products(T, ((t, (X, B, B.T)), (UNIT, (X,)))),
        "products",
    ),
    "monotone": (
        [PSD(DIAGONAL - A), Invertible(DIAGONAL - A), Nonnegative(A)],
        Nonnegative(inv(DIAGONAL - A)),
        s.Monotone(DIAGONAL - A, A),
        "monotone",
    ),
    "degrees of any weights": (
        [Nonnegative(B)],
        And(
            Nonnegative(row_sums(B)),
            PSD(row_sums(B)),
            Equal(row_sums(B) @ GRAPH.ones.L, B @ GRAPH.ones.U),
        ),
        s.Laplacian(B),
        "laplacian",
    ),
    "laplacian": (
        [Nonnegative(A)],
        And(PSD(row_sums(A) - A), PSD(row_sums(A) + A)),
        s.Laplacian(A),
        "laplacian",
    ),
    "cyclic trace": (
        [],
        And(Equal(tr(X @ T), tr(T @ X)), Equal(tr(X @ T), tr(T.T @ X.T))),
        s.Traces(X, T),
        "trace",
    ),
    "trace of zero": ([Zero(X)], Zero(tr(X @ T)), s.Traces(X, T), "trace"),
    "trace of PSD matrices": ([PSD(A), PSD(C)], PSD(tr(A @ C)), s.Traces(A, C), "trace"),
    "trace of nonnegative matrices": (
        [Nonnegative(B), Nonnegative(B.T @ X)],
        PSD(tr(B @ B.T @ X)),
        s.Traces(B, B.T @ X),
        "trace",
    ),
    "contraction": (
        [PSD(C - A), Invertible(C - A), PSD(C + A), Invertible(C + A), Equal(C @ X, A)],
        RadiusBelowOne(X),
        s.Contraction(A, C, X),
        "contraction",
    ),
    "axiom": ([], PD(GRAPH.D.LL), s.Axiom("degrees"), "degrees"),
}


def accepted(assumed, goal, *steps, earlier=None):
    return check(Implies(And(*assumed), goal) if assumed else goal, [steps], earlier or {})


def names(grounds):
    return {word.replace("(8)", "reading of (8)") for word in grounds.split()}


@pytest.mark.parametrize("name", PROPER)
def test_a_proper_use_is_accepted_and_each_assumption_is_needed(name):
    assumed, goal, step, grounds = PROPER[name]
    assert accepted(assumed, goal, step).grounds == names(grounds)
    with pytest.raises(RejectedError):
        accepted(assumed, goal)
    for dropped in assumed:
        with pytest.raises(RejectedError):
            accepted([each for each in assumed if each is not dropped], goal, step)


@pytest.mark.parametrize("name", PROPER)
def test_a_fact_rests_on_all_that_its_premises_rest_on(name):
    assumed, goal, step, grounds = PROPER[name]
    premise = Invertible(B @ B.T)
    # Each assumption comes from a theorem of its own, taken here on trust.
    earlier = {
        f"theorem {k}": Theorem(tuple(sequents(Implies(premise, each))), frozenset())
        for k, each in enumerate(assumed)
    }
    theorem = accepted([premise], goal, *map(s.Cite, earlier), step, earlier=earlier)
    assert theorem.grounds == names(grounds) | earlier.keys()


ZERO = 0 * A

MISUSES = {
    "terms that add up to something else": ([Zero(X)], s.Ideal(X @ T, ((T, X, ONE),))),
    "no terms": ([], s.Ideal(X, ())),
    "ill-typed terms": ([Zero(X)], s.Ideal(X, ((B, X, ONE),))),
    "a dropped transpose": ([PSD(A)], s.Congruence(T @ A @ T, ((T, A),))),
    "a negative square": ([], s.Congruence(-T.T @ T, ((T, -ONE),))),
    "no squares": ([Zero(X)], s.Congruence(X, ())),
    "nothing vanishing": ([], s.Vanishing(())),
    "a left inverse of a tall matrix": ([Equal(B.T @ B, B.T.identity())], s.LeftInverse(B, B.T)),
    "a vector that is assumed zero": ([Zero(v)], s.Injective(X, "v", ())),
    "a vector whose transpose is assumed zero": (
        [Zero(v.T)],
        s.Injective(X, "v", (s.Ideal(v, ((ONE, v, UNIT),)),)),
    ),
    "a negative constant": ([PSD(A)], s.Scaling(-UNIT, A)),
    "a small negative constant": ([PSD(A)], s.Scaling(Fraction(-1, 1000) * UNIT, A)),
    "a matrix for a number": ([PSD(A), PSD(C)], s.Scaling(C, A)),
    "a number that is a product of letters": ([PSD(x.T @ x), PSD(A)], s.Scaling(x.T @ x, A)),
    "a negative product": ([Nonnegative(X)], s.Products(-X, ((-UNIT, (X,)),))),
    "a negative identity": ([], s.Products(-ONE, ((UNIT, (-ONE,)),))),
    "a positive entry off the diagonal": (
        [PD(DIAGONAL + A), Nonnegative(A)],
        s.Monotone(DIAGONAL + A, A),
    ),
    "a number that is zero only on a part that may be empty": (
        [Zero(Z.identity().times(t))],
        s.Ideal(X.times(t), ((ONE, ONE.times(t), X),)),
    ),
    "an unknown axiom": ([], s.Axiom("choice")),
    "a later claim": ([], s.Cite("theorem-21")),
    "something that is no step": ([], PSD(A)),
}


@pytest.mark.parametrize("name", MISUSES)
def test_a_misused_rule_is_rejected(name):
    assumed, step = MISUSES[name]
    with pytest.raises(RejectedError):
        accepted(assumed, Zero(ZERO), step)


@pytest.mark.parametrize(
    "step",
    [
        s.Injective(v @ v.T, "v", ()),
        s.ShowPositive(PositiveOnNullSpace(v @ v.T, of=C), "v", ()),
        s.ShowPositive(PositiveOnNullSpace(A, of=v @ v.T), "v", ()),
    ],
)
def test_a_vector_that_the_step_mentions_is_not_fresh(step):
    with pytest.raises(RejectedError, match="not fresh"):
        accepted([], Zero(ZERO), step)


def test_only_a_square_matrix_gets_a_fresh_vector():
    with pytest.raises(RejectedError, match="not a square matrix"):
        accepted([], Zero(ZERO), s.Injective(B, "v", ()))


def test_a_whole_matrix_is_injective_only_if_each_part_of_the_vector_is_zero():
    top = stack(beside(ONE, 0 * B), beside(0 * B.T, B.T @ B))
    with pytest.raises(RejectedError, match="not been established"):
        accepted([], Invertible(top), s.Injective(top, "v", ()))


def test_a_vector_under_a_trace_is_not_fresh():
    with pytest.raises(RejectedError, match="not fresh"):
        accepted([Zero(tr(v @ v.T))], Zero(ZERO), s.Injective(X, "v", ()))


@pytest.mark.parametrize("known", [PSD(A), PSD(C), Nonnegative(A), Nonnegative(C)])
def test_a_trace_is_cyclic_whatever_is_known_of_one_factor(known):
    assert accepted([known], Equal(tr(A @ C), tr(C @ A)), s.Traces(A, C)).grounds == {"trace"}


def test_a_psd_matrix_times_a_nonnegative_one_may_have_a_negative_trace():
    with pytest.raises(RejectedError):
        accepted([PSD(A), Nonnegative(C)], PSD(tr(A @ C)), s.Traces(A, C))


def test_a_laplacian_needs_symmetric_weights():
    with pytest.raises(RejectedError):
        accepted([Nonnegative(X)], PSD(row_sums(X) - X), s.Laplacian(X))


def test_naming_needs_an_invertible_matrix_even_if_the_goal_does_not():
    with pytest.raises(RejectedError):
        accepted([], Zero(ZERO), s.Naming(X))


def test_a_left_inverse_needs_a_square():
    with pytest.raises(RejectedError, match="only a square"):
        accepted([], Zero(ZERO), s.LeftInverse(B, B.T))


def test_a_supposition_does_not_outlive_its_step():
    assumed, _, step, _ = PROPER["injective"]
    with pytest.raises(RejectedError):
        accepted(assumed, Zero(v), step)


def test_vanishing_does_not_cancel_a_singular_middle():
    assumed, _, step, _ = PROPER["vanishing"]
    with pytest.raises(RejectedError):
        accepted(assumed, Zero(T), step)


def test_a_citation_needs_the_cited_hypotheses_and_rests_on_their_grounds():
    assumed, goal, step, _ = PROPER["congruence"]
    earlier = {"sum": accepted(assumed, goal, step)}
    _, _, square, _ = PROPER["equal to a square"]
    theorem = accepted([Equal(A, T.T @ T), PSD(C)], goal, square, s.Cite("sum"), earlier=earlier)
    assert theorem.grounds == {"sum", "congruence"}
    with pytest.raises(RejectedError):
        accepted([PSD(A)], goal, s.Cite("sum"), earlier=earlier)
    assert accepted([PSD(A)], PSD(A), s.Cite("sum"), earlier=earlier).grounds == set()


def test_a_step_that_cannot_be_a_citation_says_so():
    with pytest.raises(RejectedError, match="has not been proved before"):
        accepted([], Zero(ZERO), s.Cite("theorem-21"))


@pytest.mark.parametrize(
    "statement", [Equal(inv(X), inv(X)), Implies(Zero(inv(X) - inv(X)), Zero(ZERO))]
)
def test_writing_an_inverse_obliges_one_to_show_that_it_exists(statement):
    with pytest.raises(RejectedError):
        check(statement, [[]], {})
    assert check(Implies(Invertible(X), statement), [[]], {}).grounds == set()


def test_every_sequent_needs_its_own_steps():
    statement = And(PSD(B.T @ B), Implies(PSD(A), PD(GRAPH.D.LL)))
    first, second = [PROPER["gram"][2]], [s.Axiom("degrees")]
    assert check(statement, [first, second], {}).grounds == {"congruence", "degrees"}
    for certificate in ([], [first], [first, []], [[], second], [first, second, second]):
        with pytest.raises(RejectedError):
            check(statement, certificate, {})


p, q, r, w = map(PSD, (A, C, X, T))


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        (And(p, q), [((), (p, q))]),
        (And(p, Implies(q, r)), [((), (p,)), ((q,), (r,))]),
        (And(Implies(q, r)), [((q,), (r,))]),
        (Implies(p, Implies(q, r)), [((p, q), (r,))]),
        (Implies(w, And(p, Iff(q, r))), [((w,), (p,)), ((w, q), (r,)), ((w, r), (q,))]),
        (Iff(p, q, r), [((p,), (q,)), ((q,), (r,)), ((r,), (p,))]),
        (Implies(And(w, Either(p, q)), r), [((w, p), (r,)), ((w, q), (r,))]),
        (PD(WHOLE.identity().times(t)), [((), (PSD(t), Invertible(t)))]),
        (Zero(ONE.times(t - u)), [((), (Vanishes(t - u),))]),
        (Nonnegative(beside(ONE.times(t), B)), [((), (PSD(t), Nonnegative(B)))]),
        (
            PD(Z.identity().times(t)),
            [((), (PSD(Z.identity().times(t)), Invertible(Z.identity().times(t))))],
        ),
        (And(PD(Fraction(1, 3) * ONE), PSD(ZERO), Nonnegative(ONE), Invertible(-ONE)), [((), ())]),
        (And(PSD(-ONE), Invertible(ZERO)), [((), (PSD(-UNIT), Invertible(0 * UNIT)))]),
        (PD(A), [((), (p, Invertible(A)))]),
        (Equal(beside(A, B), beside(C, B)), [((), (Vanishes(A - C),))]),
    ],
)
def test_statements_come_apart_as_logic_says(statement, expected):
    assert sequents(statement) == [Sequent(*each) for each in expected]


@pytest.mark.parametrize("statement", [Either(p, q), True, Implies(Iff(p, q), r), Implies(True, r)])
def test_what_letters_cannot_say_is_refused(statement):
    with pytest.raises(TypeError, match="letters cannot"):
        sequents(statement)
