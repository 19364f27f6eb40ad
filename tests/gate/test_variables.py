"""Variables that a trial tells apart stay apart in Coq, in TeX and in the prover's letters."""

import pytest

from proofs_check.algebra.graph import GRAPH, GRAPH_AT_GAMMA, LetterModel
from proofs_check.algebra.library import NO_PROOF, Library
from proofs_check.algebra.sequents import sequents
from proofs_check.claims import CLAIMS
from proofs_check.claims import vocabulary as v
from proofs_check.claims.witnesses import DUPLICATES
from proofs_check.coq.printing import printed
from proofs_check.language.claim import claim
from proofs_check.language.statements import PSD, And, Either, Equal, Iff, Implies, Not, Zero
from proofs_check.language.symbols import Real, Vector
from proofs_check.reports import tex
from proofs_check.trials.sampling import subject

READERS = {
    "Coq": printed,
    "TeX": lambda formula: tex.written(formula(tex.TexModel())),
    "letters": lambda formula: sequents(formula(LetterModel(GRAPH))),
}


def on_both(g, says):
    """The inner quantifier is deferred, so it is read after the outer one has returned."""

    def at(x):
        return And(lambda: v.on_null_space(g, [g.W], lambda y: says(x, y)))

    return v.on_null_space(g, [g.Delta], at)


def are_orthogonal(g):
    return on_both(g, lambda x, y: Zero(x.T @ y))


def one_is_trivial(g):
    return Either(v.on_null_space(g, [g.Delta], Zero), v.on_null_space(g, [g.W], Zero))


def test_nested_null_vectors_are_two_in_coq():
    assert printed(are_orthogonal).affirmation == (
        "(forall x : 'M[R]_(l + u, 1), (Delta *m x = 0 -> "
        "(forall y : 'M[R]_(l + u, 1), (W *m y = 0 -> x^T *m y = 0))))"
    )


def test_nested_null_vectors_are_two_in_tex():
    written = READERS["TeX"](are_orthogonal)
    assert all(part in written for part in (r"\forall x:", r"\forall y:", r"x^{\top} y = 0"))


def test_nested_null_vectors_are_two_in_letters():
    (sequent,) = READERS["letters"](lambda g: on_both(g, Equal))
    assert sequent.goals


def test_a_null_vector_in_letters_has_a_row_for_each_column():
    g = LetterModel(GRAPH)
    assert g.for_null_vectors(g.W.LU, Zero).left.rows == g.W.LU.columns


def test_each_alternative_has_its_own_quantifier():
    assert subject(DUPLICATES).refutes(one_is_trivial)
    assert printed(one_is_trivial).affirmation == (
        r"((forall x : 'M[R]_(l + u, 1), (Delta *m x = 0 -> x = 0)) \/ "
        "(forall x : 'M[R]_(l + u, 1), (W *m x = 0 -> x = 0)))"
    )
    assert READERS["TeX"](one_is_trivial).count(r"\forall x:") == 2
    with pytest.raises(TypeError):
        READERS["letters"](one_is_trivial)


def test_a_denial_does_not_leave_its_quantifier_outside():
    said = printed(lambda g: Not(v.on_null_space(g, [g.W], Zero))).affirmation
    assert said.startswith("~ ((forall x")


def one_name_in_two_shapes(g):
    return Equal(g.arbitrary("a", "LU").U, g.arbitrary("a", "U"))


def two_sets_of_directions(g):
    return Equal(g.directions("U", "LU")[0], g.directions("U")[0])


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("formula", [one_name_in_two_shapes, two_sets_of_directions])
def test_what_would_share_a_name_is_refused(formula, reader):
    with pytest.raises(TypeError, match="two things"):
        READERS[reader](formula)


def test_a_users_claim_is_not_proved_by_a_shared_name():
    with pytest.raises(NO_PROOF, match="two things"):
        Library(CLAIMS.values()).attempt(claim("mine")(one_name_in_two_shapes))


@pytest.mark.parametrize(
    ("symbols", "formula"),
    [
        ({"a": Vector("L")}, lambda g: Equal(g.a, g.arbitrary("a", "L"))),
        ({"a": Real()}, lambda g: Zero(g.a * g.arbitrary("a", "L"))),
        ({"x": Vector("LU")}, lambda g: v.on_null_space(g, [g.W], lambda x: Equal(x, g.x))),
        ({}, lambda g: Equal(g.arbitrary("f", "L"), g.arbitrary("f'", "L"))),
        ({}, lambda g: Equal(g.arbitrary("along_U", "U", "T"), g.directions("U")[0])),
    ],
)
def test_coq_refuses_two_kinds_of_variable_under_one_name(symbols, formula):
    with pytest.raises(TypeError, match="two things"):
        printed(claim("c", for_all=symbols)(formula).conclusion)


@pytest.mark.parametrize(
    "condition", [Not, lambda said: Implies(said, said), lambda said: Iff(said, said)]
)
def test_coq_refuses_a_minimum_that_is_not_concluded(condition):
    with pytest.raises(TypeError, match="minimum"):
        printed(lambda g: And(PSD(g.W), condition(CLAIMS["fully-labeled"].conclusion(g))))


def test_a_scalar_penalty_does_not_stand_for_any():
    with pytest.raises(TypeError):
        LetterModel(GRAPH_AT_GAMMA).any_penalty()
