"""The paper's formulas in rational arithmetic: no rounding, and no doubt about a refusal.

Inputs may be integers, fractions, sympy rationals or floats, which stand for their binary
values. Results are NumPy object arrays of sympy rationals, with None where nothing determines them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from jhf_ref.arithmetic.rational import RationalMatrix
from jhf_ref.certify import enclose
from jhf_ref.certify.digits import formulas
from jhf_ref.certify.quantities import Quantities
from jhf_ref.fit import BaseFit, warn_unreachable
from jhf_ref.methods import Estimator
from jhf_ref.methods.functions import functions_of
from jhf_ref.paper import predict
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, as_fraction, checked_similarities, refuse_past, vertex_count


@dataclass(frozen=True, eq=False)
class Fit(BaseFit):
    """An exact fit, with the attributes of `BaseFit`.

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> fit = jhf.exact.joint_harmonic([[1, 0.5], [0.5, 1]], [1, None], gamma=1)
    >>> fit.y, fit.predict([1, 1])
    (array([1, 1/7], dtype=object), 4/7)
    """

    blank, zero = None, sympy.Integer(0)

    def _checked(self, similarities: Any, n: int) -> Any:
        return checked_similarities(similarities, n, rational=True)

    def _averages(self, weights: Array, Y: Array) -> Array:
        averages = np.full((len(weights), Y.shape[1]), None, dtype=object)
        supported = (weights != 0).any(axis=1)
        new, known = (("N", int(supported.sum())),), (("V", len(Y)),)
        w = RationalMatrix.of(weights[supported], new, known)
        values = RationalMatrix.of(np.frompyfunc(as_fraction, 1, 1)(Y), known, (("Y", Y.shape[1]),))
        averages[supported] = formulas.as_sympy(predict(w, w.row_sums(), values).entries)
        return averages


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

    Examples
    --------
    >>> import jhf_ref as jhf
    >>> jhf.exact.quantities([[1, 1], [1, 3]], [1, None]).S[1]
    array([1/4, 3/4], dtype=object)
    """
    return Quantities(_problem(W, y), gamma)


def _problem(W: Any, y: Any, *, directed: bool = False) -> Problem:
    refuse_past(vertex_count(W), formulas.MAX_RATIONAL_VERTICES, "vertices", "use jhf.reference")
    return Problem.of(W, y, rational=True, directed=directed)


def _fit(estimator: Estimator, W: Any, y: Any) -> Fit:
    problem = _problem(W, y, directed=estimator.method.takes_directed)
    f, Y, saddle = enclose(problem, estimator, None)
    residuals = problem.Y_L - f[problem.reachable_part.labeled]
    fit = Fit.assembled(problem, estimator, f, Y, residuals, saddle=saddle)
    warn_unreachable(fit.unreachable)
    return fit


_VALUES = "It holds sympy rationals, and None where it is undetermined."
_FUNCTIONS = functions_of(_fit, __name__, _VALUES, rational=True)
globals().update(_FUNCTIONS)
__all__ = ["Fit", "Quantities", "quantities"]
__all__ += _FUNCTIONS

if TYPE_CHECKING:

    def __getattr__(name: str) -> Callable[..., Fit]: ...
