"""sympy's view of a proof: it multiplies each certificate out again, sharing no arithmetic."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import starmap
from typing import Any

import sympy

from proofs_check.algebra import steps
from proofs_check.algebra.letters import Expression


def certificates(proof: Iterable[steps.Step]) -> Iterator[steps.Ideal]:
    for step in proof:
        if isinstance(step, steps.Ideal):
            yield step
        elif isinstance(step, steps.Injective | steps.ShowPositive):
            yield from certificates(step.steps)


def sympy_confirms(certificate: steps.Ideal) -> bool:
    symbol = cache(lambda letter: sympy.Dummy(commutative=False))

    def converted(block: Expression) -> Any:
        terms = ((sympy.Rational(a), *map(symbol, word.letters)) for word, a in block.terms)
        return sympy.Add(*starmap(sympy.Mul, terms))

    total = sympy.Add(*(sympy.Mul(*map(converted, factors)) for factors in certificate.terms))
    return bool(sympy.expand(total - converted(certificate.target)) == 0)
