"""The X and y that a user gives an estimator, as checked arrays in one order."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_non_negative, validate_data

from jhf_ref.alignment import (
    as_matrix,
    in_row_order,
    in_vertex_order,
    similarities_in_order,
    vertex_names,
)
from jhf_ref.errors import InvalidInputError, JhfWarning, warn
from jhf_ref.methods import Method
from jhf_ref.validation import (
    Weights,
    checked_weights,
    is_symmetric,
    refuse_masked,
    round_off_columns,
    without_negative_round_off,
)


def training_input(estimator: Any, X: Any, y: Any) -> tuple[Any, Any, list[Any] | None]:
    """X as an array, y in the order of its rows, and the names of a precomputed W's vertices."""
    if estimator.kernel == "precomputed":
        W = as_matrix(X)
        if hasattr(W, "columns"):  # They name vertices, which scikit-learn would take for features.
            W = np.asarray(W)
        return _validated(estimator, W, reset=True), in_vertex_order(y, X), vertex_names(X)
    y = in_row_order(y, X)
    X = _validated(estimator, X, reset=True)
    if estimator.standardize:
        _warn_of_round_off(estimator, X)
    return X, y, None


def new_cases(estimator: Any, X: Any, names: list[Any] | None) -> Any:
    """Rows of features, or of similarities to the vertices with these `names`."""
    if estimator.kernel != "precomputed":
        return _validated(estimator, X, reset=False)
    if names and (hasattr(X, "columns") or hasattr(X, "coords")):
        X = np.asarray(similarities_in_order(X, names))
    X = _validated(estimator, X, reset=False)
    X = without_negative_round_off(sparse.csr_array(X) if sparse.issparse(X) else X, is_graph=False)
    check_non_negative(X, "the similarities")
    return X


def precomputed_weights(W: Weights, method: Method) -> Weights:
    """A checked copy of W, since leave-one-out reads it later.

    Cross-validation needs a W that is symmetric but for round-off. A method that takes a directed
    graph still gets that round-off as it was given, as its function does.
    """
    averaged = checked_weights(W)
    if not method.takes_directed or is_symmetric(W):
        return averaged.copy()
    return sparse.csr_array(W, copy=True) if sparse.issparse(W) else W.copy()


def _validated(estimator: Any, X: Any, *, reset: bool) -> Any:
    refuse_masked(X, "X")  # scikit-learn would read what is under the mask.
    form: dict[str, Any] = {"dtype": np.float64}
    if estimator.kernel == "precomputed":
        # A float32 W stays one, because its type says how much asymmetry is round-off.
        form = {"dtype": [np.float64, np.float32], "accept_sparse": "csr"}
    try:
        return validate_data(estimator, X, reset=reset, **form)
    except OverflowError:
        raise InvalidInputError("X has an entry beyond the range of float64") from None


def _warn_of_round_off(estimator: Any, X: Any) -> None:
    names = getattr(estimator, "feature_names_in_", range(X.shape[1]))
    for column in np.flatnonzero(round_off_columns(X)):
        cause = (
            f"column {names[column]!r} of X varies by only {np.ptp(X[:, column]):.0e}, as "
            "round-off does, and is ignored"
        )
        warn(JhfWarning(cause, "drop it", "center and rescale it if it is a feature"))
