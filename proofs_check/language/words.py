"""Words for single entries, components and rank, which the Python prover cannot read.

Each is defined twice under one name: here on rationals, for the trials, and in Vocabulary.v, for
Coq. On a written matrix it writes itself down.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from scipy.sparse.csgraph import connected_components

from jhf_ref.arithmetic.interface import ShapeError, solve
from jhf_ref.arithmetic.numeric import ONE, Numeric
from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.validation import Array
from proofs_check.language.numbers import Number
from proofs_check.language.writing import Phrase, Rows, Value, Word, Written

_Word = TypeVar("_Word", bound=Callable[..., Any])


def _word(value: Value, tex: str) -> Callable[[_Word], _Word]:
    def define(on_numbers: _Word) -> _Word:
        word = Word(on_numbers.__name__, value, tex)

        @wraps(on_numbers)
        def applied(A: Any, *others: Any) -> Any:
            if not isinstance(A, Written):
                return on_numbers(A, *others)
            if value == "fact":
                return Phrase(word, (A, *others))
            written = A.under(word, *others)
            return Number(written) if value == "number" else written

        return cast(_Word, applied)

    return define


def _like(A: RationalMatrix, entries: Array) -> RationalMatrix:
    return RationalMatrix.of(entries, A.rows, A.columns)


def _number(value: int) -> Number:
    return Number(RationalMatrix.of(np.array([[value]]), ONE, ONE))


# Entries


def entry(A: Any, *indices: Any) -> Number:
    """A_ij, or v_i of a column. An index is a bound vertex, or on a particular graph a number."""
    if isinstance(A, Written):
        return Number(A.entry(*indices))
    return Number(type(A)(np.reshape(A.entries[indices], (1, 1)), ONE, ONE))


def literal(like: Any, rows: Rows) -> Any:
    """On a particular graph, the matrix with these entries and the shape of `like`."""
    if isinstance(like, Written):
        return like.literal(rows)
    return _like(like, np.array(rows, dtype=object))


@_word("column", "{0.factor} e_{{{1}}}")
def column(A: RationalMatrix, j: int) -> RationalMatrix:
    return RationalMatrix(A.entries[:, [j]], A.rows, ONE)


@_word("matrix", r"\mathrm{{sign}}({})")
def signs(A: RationalMatrix) -> RationalMatrix:
    return _like(A, np.sign(A.fractions()))


@_word("matrix", r"\lvert {} \rvert")
def magnitudes(A: RationalMatrix) -> RationalMatrix:
    return _like(A, abs(A.fractions()))


@_word("matrix", r"\max({}, 0)")
def positive_part(A: RationalMatrix) -> RationalMatrix:
    return _like(A, np.maximum(A.fractions(), 0))


@_word("matrix", r"({0.factor} \circ {1.factor})")
def hadamard(A: RationalMatrix, B: RationalMatrix) -> RationalMatrix:
    """The entrywise product."""
    if (A.rows, A.columns) != (B.rows, B.columns):
        raise ShapeError("an entrywise product needs two matrices of one shape")
    return _like(A, A.fractions() * B.fractions())


# Components, of the graph in which i and j are adjacent if A_ij or A_ji is not 0


@_word("matrix", r"\mathcal{{C}}({})")
def components(A: RationalMatrix) -> RationalMatrix:
    """1 where a path joins i and j, and 0 elsewhere: column j indicates the component of j."""
    _, component = connected_components(~A.is_zero, directed=False)
    return _like(A, (component[:, None] == component).astype(int))


@_word("number", r"\mathrm{{components}}({})")
def component_count(A: RationalMatrix) -> Number:
    count, _ = connected_components(~A.is_zero, directed=False)
    return _number(count)


# Null spaces


@_word("number", r"\dim \mathcal{{N}}({})")
def nullity(A: RationalMatrix) -> Number:
    return _number(A.null_space().entries.shape[1])


@_word("number", r"\mathrm{{rank}}({})")
def rank(A: RationalMatrix) -> Number:
    return _number(A.entries.shape[1] - A.null_space().entries.shape[1])


@_word("matrix", r"\Pi({})")
def null_projector(A: RationalMatrix) -> RationalMatrix:
    """The orthogonal projector onto the null space of a square matrix."""
    basis = A.null_space()
    return basis @ solve(basis.T @ basis, basis.T)


# Facts


@_word("fact", r"{} \text{{ is stochastic}}")
def is_stochastic(A: RationalMatrix) -> bool:
    entries = A.fractions()
    return bool((entries >= 0).all() and (entries.sum(axis=1) == 1).all())


@_word("fact", r"\text{{no row of }} {} \text{{ is }} 0")
def no_row_is_zero(A: RationalMatrix) -> bool:
    return not A.is_zero.all(axis=1).any()


@_word("fact", r"\min {1.factor} \le {0} \le \max {1.factor}")
def within(v: RationalMatrix, bounds: RationalMatrix) -> bool:
    """Whether each entry of v lies between the least and the greatest of `bounds`."""
    values = v.fractions()
    ends = bounds.fractions()
    return bool(ends.min() <= values.min() and values.max() <= ends.max())


@_word(
    "fact",
    r"\lvert {0} \rvert \le \lvert {1} \rvert, \quad \mathrm{{sign}}({0}) = \mathrm{{sign}}({1})",
)
def is_shrunken(v: RationalMatrix, whole: RationalMatrix) -> bool:
    """Whether each entry of v has the sign of the same entry of `whole`, and is no larger."""
    a = v.fractions()
    b = whole.fractions()
    return bool(((abs(a) <= abs(b)) & (np.sign(a) == np.sign(b))).all())


@_word("fact", r"{0}_{{ii}} = 1, \quad {0}_{{ij}} \le 1")
def has_unit_scale(W: Numeric) -> bool:
    return bool((W.entries.diagonal() == 1).all() and (W.entries <= 1).all())
