"""The regressor."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score

from jhf_ref.estimators._base import JointHarmonicBase
from jhf_ref.estimators.learning.responses import RealResponse
from jhf_ref.float64.linalg.arrays import padded
from jhf_ref.options import Kernel, Method
from jhf_ref.validation import Array, finite_array, real_array


class JointHarmonicRegressor(RegressorMixin, JointHarmonicBase):  # type: ignore[misc]
    """Semi-supervised regression by Culp and Ryan's joint harmonic estimator.

    Arguments and attributes are those of `JointHarmonicClassifier`, with the mean squared error in
    place of the error rate, and one more argument:

    Args:
        center: Whether γ shrinks toward the labels' mean. If not, it shrinks toward 0, as in (24).
    """

    def __init__(
        self,
        *,
        method: Method = "joint",
        kernel: Kernel | Literal["precomputed"] = "exponential",
        n_neighbors: int | Literal["auto"] | None = "auto",
        bandwidth: float | Sequence[float] | None = None,
        gamma: float | Sequence[float] | None = None,
        cv: int | None = 5,
        standardize: bool = True,
        unlabeled: object = None,
        center: bool = True,
    ) -> None:
        super().__init__(
            method=method,
            kernel=kernel,
            n_neighbors=n_neighbors,
            bandwidth=bandwidth,
            gamma=gamma,
            cv=cv,
            standardize=standardize,
            unlabeled=unlabeled,
        )
        self.center = center

    def fit(self, X: Any, y: Any) -> Self:
        """Fit on all rows of X, shape (n, p); y, shape (n,), has gaps at the unlabeled ones."""
        X, labeled, labels = self._training_data(X, y)
        name = "the labels of y"
        values = finite_array(real_array(labels, name), name)
        y = padded(values, np.flatnonzero(labeled), len(labeled), np.nan)
        self.transduction_ = self._learn(X, RealResponse(y, self.center))
        return self

    def predict(self, X: Any) -> Array:
        """Remark 5's average for each new case, or the labels' mean if there is none."""
        scores = self._extend(X)
        return self._model.response.predictions(scores)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² on the labeled rows."""
        return self._score(r2_score, X, y, sample_weight)
