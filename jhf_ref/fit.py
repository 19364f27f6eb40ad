"""What an estimator returns in every arithmetic, and how it is assembled."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from jhf_ref.alignment import similarities_in_order
from jhf_ref.errors import UnreachableWarning, warn
from jhf_ref.methods import Estimator
from jhf_ref.problem import Problem
from jhf_ref.validation import Array


@dataclass(frozen=True, eq=False)
class BaseFit(ABC):
    """An estimate at every vertex, in the caller's order.

    Attributes
    ----------
    f : ndarray of shape (n,) or (n, k)
        The fit, shaped like the caller's y. It is blank where nothing determines it.
    y : ndarray, shaped like `f`
        The completed training response.
    labeled : ndarray of shape (l,)
        The labeled vertices L, in increasing order.
    residuals : ndarray of shape (l,) or (l, k)
        Y_L − f_L.
    unreachable : ndarray of bool, shape (n,)
        The vertices that no label reaches.
    saddle : bool
        Whether `f` is a saddle point of the objective, and so no minimizer.
    """

    blank: ClassVar[Any]
    zero: ClassVar[Any]

    f: Array
    y: Array
    labeled: Array
    residuals: Array
    unreachable: Array
    saddle: bool
    _has_y: Array = field(repr=False)
    _names: list[Any] | None = field(repr=False)

    @classmethod
    def assembled(
        cls,
        problem: Problem,
        estimator: Estimator,
        f: Array,
        y: Array,
        residuals: Array,
        vertices: Array | None = None,
        **rest: Any,
    ) -> Self:
        """The whole fit, from f and y at the reachable `vertices`, by default in their order."""
        unreachable = unreachable_by(estimator, problem)
        elsewhere = cls.zero if estimator.decays else cls.blank
        place = np.zeros(problem.n, dtype=int)
        place[~problem.unreachable if vertices is None else vertices] = np.arange(len(f))
        whole_f = f.take(place, axis=0)
        whole_y = y.take(place, axis=0)
        whole_y[problem.unreachable] = elsewhere
        has_y = problem.is_labeled if estimator.method.is_local else ~unreachable | estimator.decays
        whole_f[unreachable | problem.unreachable] = elsewhere
        whole_y[~has_y] = cls.blank
        residuals[unreachable[problem.labeled]] = cls.blank
        f = problem.shaped_like_y(whole_f)
        y = problem.shaped_like_y(whole_y)
        residuals = problem.shaped_like_y(residuals)
        hidden: dict[str, Any] = {"_has_y": has_y, "_names": problem.names}
        return cls(f, y, problem.labeled, residuals, unreachable, **rest, **hidden)

    def predict(self, similarities: Any) -> Any:
        """Remark 5: the average of `y`, where it is determined, weighted by `similarities`.

        Parameters
        ----------
        similarities : array_like or sparse matrix, of shape (n,) or (m, n)
            The nonnegative weights from one new case, or from each of m, to the vertices. If
            W has names, a dict, a Series or a DataFrame's columns are matched to them.

        Returns
        -------
        number or ndarray
            A prediction for each case and response; blank for a case similar to no such vertex.

        Examples
        --------
        >>> import jhf_ref as jhf
        >>> fit = jhf.clamped_harmonic([[1, 1], [1, 1]], [0, 4])
        >>> fit.predict([[3, 1], [0, 0]])
        array([ 1., nan])
        """
        n = len(self.y)
        known = np.flatnonzero(self._has_y)
        weights = self._checked(similarities_in_order(similarities, self._names), n)
        averages = self._averages(weights.reshape(-1, n)[:, known], self.y.reshape(n, -1)[known])
        return averages.reshape(weights.shape[:-1] + self.y.shape[1:])[()]

    @abstractmethod
    def _checked(self, similarities: Any, n: int) -> Any: ...

    @abstractmethod
    def _averages(self, weights: Any, Y: Array) -> Array:
        """The average of Y under each row of `weights`; blank for a row of zeros."""


def unreachable_by(estimator: Estimator, problem: Problem) -> Array:
    """The mask of vertices at which the estimator reads no label."""
    if estimator.method.is_local:
        return np.asarray((problem.W[:, problem.labeled] != 0).sum(axis=1) == 0)
    return problem.unreachable


def warn_unreachable(unreachable: Array) -> None:
    """Issue one warning for all the vertices in the mask, if there are any."""
    vertices = np.flatnonzero(unreachable)
    if vertices.size:
        listed = ", ".join(map(str, vertices[:5])) + (", ..." if vertices.size > 5 else "")
        warn(
            UnreachableWarning(
                f"no label reaches {vertices.size} of {unreachable.size} vertices ({listed}), "
                "so the fit says nothing about them; see its `unreachable` mask"
            )
        )
