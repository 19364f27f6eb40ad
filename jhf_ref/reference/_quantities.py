"""The paper's named matrices and vectors, each with a proved radius."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from operator import attrgetter, methodcaller
from typing import Any

import numpy as np

from jhf_ref import exact
from jhf_ref.arithmetic.balls import BallMatrix, precision
from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.arithmetic.numeric import Axis
from jhf_ref.errors import NotUniqueError, TooLargeError
from jhf_ref.exact.arguments import boundary_formula, objective_formula
from jhf_ref.exact.twins import first_twins, pair_among
from jhf_ref.paper import QUANTITY_NAMES, Paper, numeric_graph
from jhf_ref.paper.graph import labeled_first
from jhf_ref.problem import Problem
from jhf_ref.reference import _formulas
from jhf_ref.reference._input import checked_digits, unrounded_problem
from jhf_ref.reference._numbers import Goal, balls, midpoints
from jhf_ref.validation import Array, checked_finite_gamma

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
        if pair_among(problem.unlabeled, first_twins(problem.W)):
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
    """Each attribute evaluates one formula of the paper, as an `Enclosure`.

    An axis over all vertices is in the caller's order, and one over L or U in increasing order.
    A formula that is proved to invert a singular matrix raises `NotUniqueError`.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.reference.quantities([[1, 1], [1, 3]], [1, None]).S.value[1].astype(float)
    array([0.25, 0.75])
    """

    def __init__(self, W: Any, y: Any, gamma: Any = 0, digits: int = 50) -> None:
        self._digits = checked_digits(digits)
        self._gamma = checked_finite_gamma(gamma, rational=True)
        problem = unrounded_problem(W, y, _formulas.MAX_VERTICES)
        # Formulas are evaluated later, when the caller may have changed the array.
        self._problem = replace(problem, W=problem.W.copy())
        self._papers: dict[int, Paper[BallMatrix]] = {}
        self._enclosures: dict[str, Enclosure] = {}

    def __getattr__(self, name: str) -> Enclosure:
        if name not in QUANTITY_NAMES:
            raise AttributeError(f"the paper has no quantity named {name!r}")
        if name not in self._enclosures:
            read = attrgetter(name)
            by_balls = self._by_balls(lambda g: self._in_callers_order(read(g)))
            self._enclosures[name] = by_balls or self._exactly(name, read)
        return self._enclosures[name]

    def __dir__(self) -> list[str]:
        return [*QUANTITY_NAMES, "boundary", "objective"]

    def boundary(self, loss: Any, eta: Any = 1) -> Enclosure:
        """The solution of (19) for the loss (Y_L − f_L)ᵀ·loss·(Y_L − f_L) and η > 0."""
        formula = boundary_formula(self._problem, loss, eta)
        by_balls = self._by_balls(lambda g: self._in_callers_order(formula(g)))
        return by_balls or self._exactly("boundary", methodcaller("boundary", loss, eta))

    def objective(self, Y: Any, f: Any) -> Enclosure:
        """Objective (24) at a whole training response and fit: one value for each response."""
        formula, single = objective_formula(self._problem, Y, f), self._problem.single_response
        by_balls = self._by_balls(lambda g: formula(g).entries.diagonal())
        found = by_balls or self._exactly("objective", lambda q: np.ravel(q.objective(Y, f)))
        return replace(found, value=found.value[0]) if single else found

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_papers": {}}  # balls cannot be pickled

    def _by_balls(self, entries_of: Callable[[Paper[BallMatrix]], Array]) -> Enclosure | None:
        start = Goal.of(self._digits, Fraction(1)).starting_bits(self._problem.Y_L)
        for bits in _formulas.precisions(self._problem.n, start):
            with precision(bits), suppress(SingularError):
                if enclosure := self._enclosure(entries_of(self._paper(bits))):
                    return enclosure
        return None

    def _exactly(self, name: str, read: Callable[[exact.Quantities], Array]) -> Enclosure:
        problem = self._problem
        y = problem.shaped_like_y(problem.y)
        try:
            values = read(exact.quantities(problem.W, y, self._gamma))
        except TooLargeError:
            raise _formulas.beyond_reach(problem.n, name) from None
        with precision(Goal.of(self._digits, _LEAST_SCALE).starting_bits(values)):
            enclosure = self._enclosure(balls(values))
        if enclosure is None:
            raise _formulas.beyond_reach(problem.n, name)
        return enclosure

    def _paper(self, bits: int) -> Paper[BallMatrix]:
        if bits not in self._papers:
            self._papers[bits] = _GuardedPaper(self._problem, self._gamma)
        return self._papers[bits]

    def _in_callers_order(self, matrix: BallMatrix) -> Array:
        return np.asarray(matrix.entries[self._index(matrix.rows)][:, self._index(matrix.columns)])

    def _index(self, axis: Axis) -> Any:
        parts = "".join(name for name, _ in axis)
        if parts == "LU":
            return np.argsort(labeled_first(self._problem))
        return 0 if parts == "Y" and self._problem.single_response else slice(None)

    def _enclosure(self, entries: Array) -> Enclosure | None:
        if not all(x.is_finite() for x in entries.flat):
            return None
        goal = Goal.of(self._digits, _scale(entries))
        if not goal.is_met_by(entries):
            return None
        return Enclosure(midpoints(entries), goal.radius(entries))


def quantities(W: Any, y: Any, gamma: Any = 0, digits: int = 50) -> Quantities:
    """The paper's matrices and vectors on this graph, with certified digits.

    Parameters
    ----------
    W, y, gamma
        As in `jhf_ref.quantities`, and taken exactly.
    digits : int
        A quantity's `radius` is at most 10**-digits, and that times its size if this is below 1.

    Returns
    -------
    Quantities
        Each attribute, such as `M_LL`, `P` or `Gamma_LL`, is computed when it is read.

    Raises
    ------
    InvalidInputError, TooLargeError
        If the input is outside the model, or past a limit of size.
    NotUniqueError
        On reading a quantity whose formula inverts a singular matrix.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.reference.quantities([[1, 1], [1, 3]], [1, None]).S.value[1].astype(float)
    array([0.25, 0.75])
    """
    return Quantities(W, y, gamma, digits)


def _scale(entries: Array) -> Fraction:
    """A lower bound on the largest magnitude, or `_LEAST_SCALE` if that is larger."""
    if not entries.size:
        return Fraction(1)
    mantissa, exponent = map(int, max(x.abs_lower() for x in entries.flat).man_exp())
    return max(mantissa * Fraction(2) ** exponent, _LEAST_SCALE)
