"""The paper's named matrices and vectors, exactly or with a proved radius."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from jhf_ref.arithmetic.balls import BallMatrix, balls, precision
from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.arithmetic.numeric import Axis, Numeric
from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.certify.digits import formulas
from jhf_ref.certify.digits.numbers import Goal, midpoints
from jhf_ref.errors import NotUniqueError
from jhf_ref.paper import QUANTITY_NAMES, Paper, labeled_first, numeric_graph
from jhf_ref.problem import Problem
from jhf_ref.trusted.digits.numbers import midpoint_of
from jhf_ref.validation import Array, checked_finite_gamma

_Entries: TypeAlias = Callable[[Paper[Any]], Array]

# Balls cannot tell a zero matrix from a tiny one, so digits count from no lower than this.
_LEAST_SCALE = Fraction(1, 2**1074)


@dataclass(frozen=True, eq=False)
class Enclosure:
    """An array of mpmath numbers, and a proved bound on the error of each.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.reference.quantities([[1, 1], [1, 2]], [1, None], digits=30).S.radius < 1e-30
    True
    """

    value: Array
    radius: Any


class _GuardedPaper(Paper[BallMatrix]):
    """The formulas, less those that the graph's structure proves to invert a singular matrix."""

    def __init__(self, problem: Problem, gamma: Fraction) -> None:
        self._causes: dict[str, str] = {}
        penalized = () if gamma else ("Y_hat_U", "C_gamma")
        if len(set(problem.originals[problem.unlabeled])) < len(problem.unlabeled):
            inverts_W_UU = ("W_star_LL", "A", *penalized)
            self._causes |= dict.fromkeys(inverts_W_UU, "two unlabeled rows of W are duplicates")
        if problem.unreachable.any():
            inverts_Delta_UU = ("extension_UL", "P", "W_LUL", "Delta_star_LL", *penalized)
            self._causes |= dict.fromkeys(inverts_Delta_UU, "a component has no label")
        super().__init__(numeric_graph(BallMatrix, problem, gamma))

    def __getattribute__(self, name: str) -> Any:
        if name in QUANTITY_NAMES and name in self._causes:
            raise NotUniqueError(f"{name} does not exist, because {self._causes[name]}")
        return super().__getattribute__(name)


class Quantities:
    """Each attribute evaluates one formula of the paper; docs/api.md lists them.

    It is an array of sympy rationals or, with `digits`, an `Enclosure`. An axis over all vertices
    is in the caller's order, and one over L or U in increasing order. A formula that is proved to
    invert a singular matrix raises `NotUniqueError`.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.exact.quantities([[1, 1], [1, 3]], [1, None]).S[1]
    array([1/4, 3/4], dtype=object)
    """

    def __init__(self, problem: Problem, gamma: Any, digits: int | None = None) -> None:
        self._gamma = checked_finite_gamma(gamma, rational=True)
        self._digits = digits
        # Formulas are evaluated later, when the caller may have changed the array.
        self._problem = replace(problem, W=problem.W.copy())
        self._papers: dict[int | None, Paper[Any]] = {}  # by their bits, or None for rationals

    if not TYPE_CHECKING:  # A type checker would take every misspelled name for a quantity.

        def __getattr__(self, name: str) -> Any:
            if name not in QUANTITY_NAMES:
                raise AttributeError(f"the paper has no quantity named {name!r}")
            return self._evaluated(name, lambda p: self._in_callers_order(getattr(p, name)))

    def __dir__(self) -> list[str]:
        return [*QUANTITY_NAMES, "boundary", "objective"]

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_papers": {}}  # balls cannot be pickled

    def boundary(self, loss: Any, eta: Any = 1) -> Any:
        """The solution of (19) for the loss (Y_L − f_L)ᵀ·loss·(Y_L − f_L) and η > 0."""
        form, weight = self._problem.checked_loss(loss, eta)

        def entries(p: Paper[Any]) -> Array:
            matrix = p.W.of(form, p.Y_L.rows, p.Y_L.rows)
            return self._in_callers_order(p.boundary(matrix, weight))

        return self._evaluated("boundary", entries)

    def objective(self, Y: Any, f: Any) -> Any:
        """Objective (24) at a whole training response and fit: one value for each response."""
        problem = self._problem
        order = labeled_first(problem)
        response = problem.checked_like_y(Y, "Y")[order]
        fit = problem.checked_like_y(f, "f")[order]

        def entries(p: Paper[Any]) -> Array:
            axes = (p.W.rows, p.Y_L.columns)
            matrix = p.objective(p.W.of(response, *axes), p.W.of(fit, *axes))
            return np.asarray(matrix.entries.diagonal())

        found = self._evaluated("objective", entries)
        if not problem.single_response:
            return found
        return replace(found, value=found.value[0]) if self._digits else found[0]

    def _evaluated(self, name: str, entries: _Entries) -> Any:
        if self._digits is None:
            return self._exactly(name, entries)
        digits = self._digits
        problem = self._problem
        start = Goal.of(digits, 1).starting_bits(problem.Y_L)
        for bits in formulas.precisions(problem.n, start):
            with precision(bits), suppress(SingularError):
                if bits not in self._papers:
                    self._papers[bits] = _GuardedPaper(problem, self._gamma)
                if found := _enclosure(entries(self._papers[bits]), digits):
                    return found
        if problem.n <= formulas.MAX_RATIONAL_VERTICES:
            values = self._exactly(name, entries)
            with precision(Goal.of(digits, _LEAST_SCALE).starting_bits(values)):
                if found := _enclosure(balls(values), digits):
                    return found
        raise formulas.beyond_reach(problem.n, name)

    def _exactly(self, name: str, entries: _Entries) -> Array:
        if None not in self._papers:
            self._papers[None] = Paper(numeric_graph(RationalMatrix, self._problem, self._gamma))
        try:
            return formulas.as_sympy(entries(self._papers[None]))
        except SingularError:
            raise NotUniqueError(f"{name} does not exist: it inverts a singular matrix") from None

    def _in_callers_order(self, matrix: Numeric) -> Array:
        rows = self._index(matrix.rows)
        columns = self._index(matrix.columns)
        return np.asarray(matrix.entries[rows][:, columns])

    def _index(self, axis: Axis) -> Any:
        parts = "".join(name for name, _ in axis)
        if parts == "LU":
            return np.argsort(labeled_first(self._problem))
        return 0 if parts == "Y" and self._problem.single_response else slice(None)


def _enclosure(entries: Array, digits: int) -> Enclosure | None:
    if not all(x.is_finite() for x in entries.flat):
        return None
    goal = Goal.of(digits, _scale(entries))
    if not goal.is_met_by(entries):
        return None
    return Enclosure(midpoints(entries), goal.radius(entries))


def _scale(entries: Array) -> Fraction:
    """A lower bound on the largest magnitude, or `_LEAST_SCALE` if that is larger."""
    if not entries.size:
        return Fraction(1)
    largest = max(x.abs_lower() for x in entries.flat)
    return max(midpoint_of(largest), _LEAST_SCALE)
