"""The paper's named matrices and vectors, exactly."""

from collections.abc import Callable
from typing import Any

import numpy as np

from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.arithmetic.numeric import Axis
from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.errors import NotUniqueError
from jhf_ref.exact._conversion import rational_problem, sympy_array
from jhf_ref.exact.arguments import boundary_formula, objective_formula
from jhf_ref.paper import QUANTITY_NAMES, Paper, numeric_graph
from jhf_ref.paper.graph import labeled_first
from jhf_ref.validation import Array, checked_finite_gamma


class Quantities:
    """Each attribute evaluates one formula of the paper; docs/api.md lists them.

    An axis over all vertices is in the caller's order, and one over L or U in increasing order.
    A formula that inverts a singular matrix raises `NotUniqueError`.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.exact.quantities([[1, 1], [1, 3]], [1, None]).S[1]
    array([1/4, 3/4], dtype=object)
    """

    def __init__(self, W: Any, y: Any, gamma: Any = 0) -> None:
        gamma = checked_finite_gamma(gamma, rational=True)
        self._problem = rational_problem(W, y)
        self._paper = Paper(numeric_graph(RationalMatrix, self._problem, gamma))

    def __getattr__(self, name: str) -> Array:
        if name not in QUANTITY_NAMES:
            raise AttributeError(f"the paper has no quantity named {name!r}")
        return self._evaluated(name, lambda: getattr(self._paper, name))

    def __dir__(self) -> list[str]:
        return [*QUANTITY_NAMES, "boundary", "objective"]

    def boundary(self, loss: Any, eta: Any = 1) -> Array:
        """The solution of (19) for the loss (Y_L − f_L)ᵀ·loss·(Y_L − f_L) and η > 0."""
        formula = boundary_formula(self._problem, loss, eta)
        return self._evaluated("boundary", lambda: formula(self._paper))

    def objective(self, Y: Any, f: Any) -> Any:
        """Objective (24) at a whole training response and fit: one value for each response."""
        values = sympy_array(objective_formula(self._problem, Y, f)(self._paper)).diagonal().copy()
        return values[0] if self._problem.single_response else values

    def _evaluated(self, name: str, formula: Callable[[], RationalMatrix]) -> Array:
        try:
            matrix = formula()
        except SingularError:
            raise NotUniqueError(f"{name} does not exist: it inverts a singular matrix") from None
        rows: Array = sympy_array(matrix)[self._index(matrix.rows)]
        return rows[:, self._index(matrix.columns)]

    def _index(self, axis: Axis) -> Any:
        if axis == self._paper.W.rows:
            return np.argsort(labeled_first(self._problem))
        is_response = axis == self._paper.Y_L.columns
        return 0 if is_response and self._problem.single_response else slice(None)


def quantities(W: Any, y: Any, gamma: Any = 0) -> Quantities:
    """The paper's matrices and vectors on this graph, in rational arithmetic.

    Parameters
    ----------
    W, y, gamma
        As in `jhf_ref.quantities`, and taken exactly.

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
    >>> jhf.exact.quantities([[1, 1], [1, 3]], [1, None]).S[1]
    array([1/4, 3/4], dtype=object)
    """
    return Quantities(W, y, gamma)
