"""A statement on letters, taken apart into goals of the form "these facts give those"."""

from dataclasses import dataclass, fields
from itertools import product
from typing import TypeAlias

from proofs_check.algebra.letters import Expression
from proofs_check.language.statements import (
    PD,
    PSD,
    And,
    Atom,
    Either,
    Equal,
    Iff,
    Implies,
    Invertible,
    Nonnegative,
    PositiveOnNullSpace,
    RadiusBelowOne,
    SpectrumIn01,
    Statement,
)


@dataclass(frozen=True)
class Vanishes:
    """One block is zero."""

    block: Expression


Fact: TypeAlias = (
    Vanishes | PSD | Nonnegative | Invertible | SpectrumIn01 | RadiusBelowOne | PositiveOnNullSpace
)


@dataclass(frozen=True)
class Sequent:
    assumed: tuple[Fact, ...]
    goals: tuple[Fact, ...]


def matrices(atom: Atom | Fact) -> list[Expression]:
    return [getattr(atom, field.name) for field in fields(atom)]


def facts(atom: Atom) -> list[Fact]:
    """The atom in the checker's terms."""
    match atom:
        case Equal(left, right):
            return [Vanishes(_plainest(block)) for block in (left - right).nonzero_blocks()]
        case PD(matrix):
            return facts(PSD(matrix)) + facts(Invertible(matrix))
        case Invertible(matrix):
            return [] if matrix.as_constant() else [Invertible(_plainest(matrix))]
        case PSD(matrix):
            constant = matrix.as_constant()
            return [] if constant is not None and constant >= 0 else [PSD(_plainest(matrix))]
        case Nonnegative(matrix):
            return [fact for block in matrix.nonzero_blocks() for fact in _signs(block)]
    return [atom]


def _signs(block: Expression) -> list[Fact]:
    return [Nonnegative(block)] if block.as_number() is None else facts(PSD(block))


def _plainest(A: Expression) -> Expression:
    """A fact about xI is one about x, if I has a row. L and U are never empty."""
    number = A.as_number()
    return number if number is not None and set(A.rows) <= set("LU") else A


def sequents(statement: Statement, assumed: tuple[Atom, ...] = ()) -> list[Sequent]:
    """Sequents that together give the statement, and the existence of each inverse in it."""
    if isinstance(statement, Implies):
        premise, conclusion = statement
        return [s for case in _cases(premise) for s in sequents(conclusion, assumed + case)]
    if isinstance(statement, Iff):
        sides = list(statement)
        cycle = zip(sides, [*sides[1:], sides[0]], strict=True)
        return [s for side, following in cycle for s in sequents(Implies(side, following), assumed)]
    if isinstance(statement, And):
        parts = list(statement)
        atoms = tuple(part for part in parts if isinstance(part, Atom))
        nested = [
            s for part in parts if not isinstance(part, Atom) for s in sequents(part, assumed)
        ]
        return [_sequent(assumed, atoms), *nested] if atoms else nested
    if isinstance(statement, Atom):
        return [_sequent(assumed, (statement,))]
    raise TypeError(f"letters cannot conclude {type(statement).__name__}(...)")


def _cases(premise: Statement) -> list[tuple[Atom, ...]]:
    """The premise as alternatives, each a conjunction of atoms."""
    if isinstance(premise, Atom):
        return [(premise,)]
    if not isinstance(premise, And | Either):
        raise TypeError(f"letters cannot assume {type(premise).__name__}(...)")
    of_parts = list(map(_cases, premise))
    if isinstance(premise, Either):
        return [case for cases in of_parts for case in cases]
    return [sum(choice, ()) for choice in product(*of_parts)]


def _sequent(assumed: tuple[Atom, ...], concluded: tuple[Atom, ...]) -> Sequent:
    # An inverse in an assumption is a goal too: merely writing it down does not make it exist.
    inverted = {
        block for atom in assumed + concluded for A in matrices(atom) for block in A.inverted
    }
    goals = [*concluded, *map(Invertible, inverted)]
    return Sequent(
        tuple(fact for atom in assumed for fact in facts(atom)),
        tuple(fact for atom in goals for fact in facts(atom)),
    )
