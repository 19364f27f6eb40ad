"""The classifier."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.multiclass import check_classification_targets

from jhf_ref.errors import InvalidInputError
from jhf_ref.estimators._base import JointHarmonicBase
from jhf_ref.estimators._labels import (
    warn_if_minus_one_is_a_marker,
)
from jhf_ref.estimators.learning.responses import Classes
from jhf_ref.float64.linalg.arrays import padded
from jhf_ref.validation import Array, finite_array


class JointHarmonicClassifier(ClassifierMixin, JointHarmonicBase):  # type: ignore[misc]
    """Semi-supervised classification by Culp and Ryan's joint harmonic estimator.

    Args:
        method: "joint" (Proposition 12), "clamped", or "supervised" (Nadaraya-Watson).
        kernel: "exponential" for exp(−d/λ), "gaussian" for exp(−d²/λ), or "precomputed": then X
            is W in `fit`, and each new case's similarities to the training rows elsewhere.
        n_neighbors: A count for `neighbor_graph`, or None for the paper's dense graph. "auto" is
            10, or None for the supervised method.
        bandwidth: λ, or several to choose from, or None for a grid from the data's distances.
        gamma: The joint method's γ, or several to choose from, or None for a grid.
        cv: The number of folds over the labeled rows, or None for no cross-validation.
        standardize: Whether distances are taken after scaling each column to variance 1.
        unlabeled: A value of y that marks an unlabeled row as NaN and None do, such as -1.

    Attributes:
        classes_: The classes, sorted.
        transduction_: y with its gaps filled in.
        scores_: The fit f at each training row, shaped as in `decision_function`.
        unreachable_: The mask of training rows that no label reaches. Their `scores_` are NaN.
        error_estimate_: An estimate from above of the round-off in `scores_`.
        bandwidth_, gamma_: The setting that was fitted; None for one that does not apply.
        cv_error_: Its cross-validated error rate, or NaN if no label could be held out.
        cv_results_: The columns "bandwidth", "gamma", "error" and "standard_error" of the grid.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Fit on all rows of X, shape (n, p); y, shape (n,), has gaps at the unlabeled ones."""
        X, labeled, labels = self._training_data(X, y)
        classes, codes = self._encoded(labels)
        warn_if_minus_one_is_a_marker(labeled, labels, self.unlabeled)
        self._response = Classes(padded(codes, np.flatnonzero(labeled), len(labeled), np.nan))
        self.transduction_ = classes[self._learn(X, self._response).astype(int)]
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> Array:
        """The class of each new case. Ties go to the most labeled class, then the earliest."""
        scores = self._extend(X)
        return np.asarray(self.classes_[self._response.predictions(scores)])

    def decision_function(self, X: Any) -> Array:
        """Remark 5's score of each class, or with two, the second's less the first's.

        It is 0 for a case that is similar to no row that a label reaches.
        """
        scores = np.nan_to_num(self._extend(X))
        return self._response.scores(scores)

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the scores. These rank cases, and are not calibrated.

        For the clamped method they are the chances that a random walk first meets a label of each
        class. Joint scores shrink with γ and may be negative, so they are rescaled and clipped.
        """
        scores = self._extend(X)
        return self._response.shares(scores)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on the labeled rows."""
        return self._score(accuracy_score, X, y, sample_weight)

    def _encoded(self, labels: Array) -> tuple[Array, Array]:
        if labels.dtype.kind == "f":
            finite_array(labels, "the labels of y")
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) == 1:
            raise InvalidInputError(
                f"y has only one class, {classes.tolist()[0]!r}; label a row of another"
            )
        return classes, codes
