"""What the classifier and the regressor share: parameters, input checks and fitted attributes."""

import math
from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    check_non_negative,
    validate_data,
)

from jhf_ref.errors import InvalidInputError
from jhf_ref.estimators._labels import (
    refuse_if_minus_one_is_a_label,
    split_labels,
)
from jhf_ref.estimators.learning.graphs import GivenGraph, Graph, graph_on_features
from jhf_ref.estimators.learning.model import learn
from jhf_ref.estimators.learning.responses import Response
from jhf_ref.estimators.learning.search import Grid
from jhf_ref.options import Kernel, Method
from jhf_ref.validation import Array, checked_weights

_CHOICES = {
    "method": get_args(Method),
    "kernel": (*get_args(Kernel), "precomputed"),
    "standardize": (True, False),
    "center": (True, False),
}


class JointHarmonicBase(BaseEstimator):  # type: ignore[misc]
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
    ) -> None:
        self.method = method
        self.kernel = kernel
        self.n_neighbors = n_neighbors
        self.bandwidth = bandwidth
        self.gamma = gamma
        self.cv = cv
        self.standardize = standardize
        self.unlabeled = unlabeled

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        given = self.kernel == "precomputed"
        tags.input_tags.pairwise = tags.input_tags.sparse = tags.input_tags.positive_only = given
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _training_data(self, X: Any, y: Any) -> tuple[Any, Array, Array]:
        """X, the mask of labeled rows, and their labels."""
        self.__dict__.pop("_model", None)  # A refit that fails must not leave the old one in use.
        self._check_parameters()
        X = self._checked(X, reset=True)
        labeled, labels = split_labels(y, self.unlabeled)
        check_consistent_length(X, labeled)
        refuse_if_minus_one_is_a_label(labels, self.unlabeled)
        return X, labeled, labels

    def _learn(self, X: Any, response: Response) -> Array:
        """Set the fitted attributes, and return the completed response."""
        graph = self._graph(X)
        grid = Grid.of(graph, self.method, self.bandwidth, self.gamma)
        self._model = model = learn(graph, response, self.method, grid, self.cv)
        self.bandwidth_ = None if math.isnan(model.bandwidth) else model.bandwidth
        self.gamma_ = None if math.isnan(model.gamma) else model.gamma
        self.cv_results_ = model.search.as_table()
        self.cv_error_ = model.cross_validated_error
        self.scores_ = model.scores()
        self.error_estimate_ = model.error_estimate
        self.unreachable_ = model.fit.unreachable.copy()
        return model.completed()

    def _graph(self, X: Any) -> Graph:
        if self.kernel == "precomputed":
            return GivenGraph(checked_weights(X))
        return graph_on_features(X, self.kernel, self.standardize, self.n_neighbors, self.method)

    def _extend(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._model.extend(self._checked(X, reset=False))

    def _checked(self, X: Any, *, reset: bool) -> Any:
        given = self.kernel == "precomputed"
        X = validate_data(self, X, reset=reset, dtype=np.float64, accept_sparse=given and "csr")
        if given and not reset:  # In `fit`, the check of W names the entry at fault.
            check_non_negative(X, "the similarities")
        return X

    def _check_parameters(self) -> None:
        for name, value in vars(self).items():
            if (choices := _CHOICES.get(name)) and value not in choices:
                raise InvalidInputError(f"{name} must be one of {choices}, not {value!r}")
        if self.cv is not None and not (isinstance(self.cv, int | np.integer) and self.cv >= 2):
            raise InvalidInputError(f"cv must be None or at least 2 folds, not {self.cv!r}")

    def _score(self, metric: Any, X: Any, y: Any, sample_weight: Any) -> float:
        labeled, labels = split_labels(y, self.unlabeled)
        predictions = self.predict(X)
        check_consistent_length(predictions, labeled, sample_weight)
        weights = None if sample_weight is None else np.asarray(sample_weight)[labeled]
        return float(metric(labels, predictions[labeled], sample_weight=weights))
