"""sympy's view of a proof: it multiplies each certificate out again, sharing no arithmetic."""

from collections.abc import Iterable
from typing import Any

import sympy

from proofs_check.algebra import steps
from proofs_check.algebra.letters import Expression, Inverse, Letter


def certificates(proof: Iterable[steps.Step]) -> list[steps.Ideal]:
    found = []
    for step in proof:
        if isinstance(step, steps.Ideal):
            found.append(step)
        elif isinstance(step, steps.Injective | steps.ShowPositive):
            found += certificates(step.steps)
    return found


def sympy_confirms(certificate: steps.Ideal) -> bool:
    symbols: dict[Letter | Inverse, Any] = {}

    def symbol(letter: Letter | Inverse) -> Any:
        return symbols.setdefault(letter, sympy.Symbol(f"x{len(symbols)}", commutative=False))

    def converted(block: Expression) -> Any:
        terms = (
            sympy.Mul(sympy.Rational(a), *map(symbol, word.letters)) for word, a in block.terms
        )
        return sympy.Add(*terms)

    total = sympy.Add(*(sympy.Mul(*map(converted, factors)) for factors in certificate.terms))
    return bool(sympy.expand(total - converted(certificate.target)) == 0)
