"""Phrases that several claims use."""

from collections.abc import Callable, Sequence
from functools import partial, singledispatch
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse.csgraph import connected_components

from jhf_ref.arithmetic.interface import beside
from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.validation import Array
from proofs_check.language.claim import claim
from proofs_check.language.model import AnyModel, GraphModel
from proofs_check.language.statements import PD, And, Implies, Statement, UniqueMinimum, Zero

ExactModel: TypeAlias = GraphModel[RationalMatrix]
Partition: TypeAlias = set[frozenset[int]]

step = partial(claim, up_to="high-precision")  # a claim that is a step of a printed proof


def expansion(objective: Callable[..., Any], at: Sequence[Any], along: Sequence[Any]) -> Any:
    """A quadratic form on the columns [point, directions].

    Its block (T, Y) is half the gradient at the point, and its block (T, T) half the Hessian.
    Both come from evaluating the objective, not from differentiating it by hand.
    """
    return objective(*(beside(x, d) for x, d in zip(at, along, strict=True)))


def uniquely_minimizes(
    objective: Callable[..., Any], at: Sequence[Any], along: Sequence[Any]
) -> Statement:
    """The gradient is zero, and the Hessian is positive definite on independent directions."""
    Q = expansion(objective, at, along)
    first, *rest = (d.T @ d for d in along)
    is_convex = Implies(PD(sum(rest, first)), PD(Q.block("T", "T")))
    return UniqueMinimum(objective, at, along, Zero(Q.block("T", "Y")), is_convex)


def joint_expansion_point(g: AnyModel) -> tuple[list[Any], list[Any]]:
    """Proposition 12's solution (Y, f), and the directions in which (24) may move it."""
    dY_U, df = g.directions("U", "LU")
    return [g.Y(g.Y_hat_U), g.f], [(0 * df.L).above(dY_U), df]


def fit_and_smoothness(loss: Any, laplacian: Any) -> Callable[[Any, Any], Any]:
    """The objective (y − f)ᵀ·loss·(y − f) + fᵀ·laplacian·f."""
    return lambda y, f: (y - f).T @ loss @ (y - f) + f.T @ laplacian @ f


@singledispatch
def is_nonnegative(A: RationalMatrix) -> bool:
    return bool((A.entries >= 0).all())


def is_zero(A: RationalMatrix) -> bool:
    return bool(A.is_zero.all())


@singledispatch
def is_stochastic(A: RationalMatrix) -> bool:
    return is_nonnegative(A) and is_zero(A.row_sums() - A.identity())


@singledispatch
def no_row_is_zero(A: RationalMatrix) -> bool:
    return not A.is_zero.all(axis=1).any()


def nullity(A: RationalMatrix) -> int:
    return int(A.null_space().entries.shape[1])


def on_null_space(g: AnyModel, of: Sequence[Any], says: Callable[[Any], Statement]) -> Statement:
    """That something linear holds of each x in the null spaces of all these matrices."""
    first, *rest = (A.T @ A for A in of)
    x = g.null_vectors(sum(rest, first))
    return Implies(And(*(Zero(A @ x) for A in of)), says(x))


def same_null_space(g: AnyModel, A: Any, *others: Any) -> Statement:
    """N(A) is the intersection of the others' null spaces."""
    return And(
        on_null_space(g, [A], lambda x: And(*(Zero(B @ x) for B in others))),
        on_null_space(g, others, lambda x: Zero(A @ x)),
    )


def components(W: RationalMatrix) -> Partition:
    count, component = connected_components(~W.is_zero, directed=False)
    return {frozenset(np.flatnonzero(component == k).tolist()) for k in range(count)}


def indicators(g: ExactModel, blocks: Partition) -> RationalMatrix:
    """One column for each set of vertices."""
    ordered = sorted(blocks, key=min)
    member = [[int(i in block) for block in ordered] for i in range(len(g.W.entries))]
    shape = len(g.W.entries), len(ordered)
    return RationalMatrix.of(np.reshape(member, shape), g.W.rows, (("N", len(ordered)),))


def label_count(g: ExactModel) -> int:
    """|L|. A model lists the labeled vertices first, so vertex i is labeled if i < |L|."""
    return len(g.Y_L.entries)


def unlabeled_components(g: ExactModel) -> Partition:
    return {block for block in components(g.W) if min(block) >= label_count(g)}


@singledispatch
def every_component_has_a_label(g: ExactModel) -> bool:
    return not unlabeled_components(g)


@singledispatch
def no_more_components_than_labels(g: ExactModel) -> bool:
    return len(components(g.W)) <= label_count(g)


def values(v: RationalMatrix) -> Array:
    return v.fractions().ravel()


def signs(v: RationalMatrix) -> Array:
    return np.asarray(np.sign(values(v)))


@singledispatch
def within(v: RationalMatrix, bounds: RationalMatrix) -> bool:
    """Whether each entry of v lies between the least and the greatest of `bounds`."""
    return bool(min(values(bounds)) <= min(values(v)) and max(values(v)) <= max(values(bounds)))


@singledispatch
def is_shrunken(v: RationalMatrix, whole: RationalMatrix) -> bool:
    """Whether each entry of v has the sign of the same entry of `whole`, and is no larger."""
    return bool(((abs(values(v)) <= abs(values(whole))) & (signs(v) == signs(whole))).all())


# These dispatch on their first argument, so that Coq's matrix type can print them by name.
PHRASES = (
    *(is_nonnegative, is_stochastic, no_row_is_zero, within, is_shrunken),
    *(every_component_has_a_label, no_more_components_than_labels),
)
