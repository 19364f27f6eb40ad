"""The classifier and the regressor, which share their parameters, checks and fitted attributes."""

import sys
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from jhf_ref.errors import InvalidInputError
from jhf_ref.estimators._inputs import new_cases, precomputed_weights, training_input
from jhf_ref.estimators._labeled import checked_split, labeled_scorer
from jhf_ref.estimators._parameters import Parameters, RegressorParameters
from jhf_ref.float64.linalg.arrays import padded
from jhf_ref.methods import PARAMETERS, method_named
from jhf_ref.methods.declared import FittedSettings
from jhf_ref.selection.graphs import Graph, graph_on_features, graph_on_weights
from jhf_ref.selection.model import Model, learn
from jhf_ref.selection.responses import Classes, RealResponse, Response
from jhf_ref.validation import Array, Weights, finite_array, real_array


class JointHarmonicBase(BaseEstimator, Parameters, FittedSettings):  # type: ignore[misc]
    bandwidth_: float | None
    loops_: float | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        given = self.kernel == "precomputed"
        tags.input_tags.pairwise = given
        tags.input_tags.sparse = given
        tags.input_tags.positive_only = given
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def fit(self, X: Any, y: Any) -> Self:
        """Fit on all rows, labeled or not, and return the estimator.

        Parameters
        ----------
        X : array_like of shape (n, p), or W of shape (n, n)
        y : array_like of shape (n,)
            With a gap at each unlabeled row.

        Raises
        ------
        InvalidInputError
            If a parameter or the data is outside the model.
        NoMinimizerError, NotUniqueError
            If no setting of the grid has a fit.
        """
        self.__dict__.pop("_model", None)  # A refit that fails must not leave the old one in use.
        self._check_parameters()
        X, y, self._names = training_input(self, X, y)
        labeled, labels = checked_split(X, y, self.unlabeled)
        self._fit_labels(X, np.flatnonzero(labeled), labels)
        return self

    @property
    def graph_(self) -> Weights:
        """The W that was fitted."""
        return self._fitted.W

    @property
    def loo_scores_(self) -> Array:
        """Each label's score in a fit without that label, computed when first read."""
        return self._fitted.response.scores(self._fitted.leave_one_out).copy()

    @property
    def _fitted(self) -> Model:
        check_is_fitted(self)
        return self._model

    def _fit_labels(self, X: Any, rows: Array, labels: Array) -> None:
        raise NotImplementedError

    def _learn(self, X: Any, response: Response) -> Array:
        """Set the fitted attributes, and return the completed response."""
        method = method_named(self.method)
        graph: Graph
        if self.kernel == "precomputed":
            graph = graph_on_weights(precomputed_weights(X, method), self.loops, method)
            setting = None if isinstance(self.loops, str) else self.loops
        else:
            graph = graph_on_features(X, self.kernel, self.standardize, self.n_neighbors, method)
            setting = self.bandwidth
        value = getattr(self, method.parameter.name) if method.parameter else None
        model = learn(graph, response, method, setting, value, self.cv, self._say)
        self._model = model
        for name in ("bandwidth", "loops", *PARAMETERS):
            setattr(self, f"{name}_", model.parameters.get(name))
        self.cv_results_ = _results(model)
        self.cv_error_ = float(model.search.error[model.chosen])
        self.scores_ = model.scores()
        self.error_estimate_ = model.error_estimate
        self.labeled_ = response.labeled.copy()
        self.unreachable_ = model.fit.unreachable.copy()
        self.residuals_ = (response.scores(response.coded) - self.scores_)[self.labeled_]
        return model.completed()

    def _say(self, line: str) -> None:
        if self.verbose:
            print(line, file=sys.stderr)

    def _extend(self, X: Any) -> Array:
        return self._fitted.extend(new_cases(self, X, self._names))


def _results(model: Model) -> dict[str, Array]:
    search = model.search
    parameter = model.estimator.method.parameter
    settings, values = np.meshgrid(search.grid.settings, search.grid.values, indexing="ij")
    columns = {
        **dict.fromkeys(("bandwidth", "gamma"), np.nan * values),
        model.graph.parameter: settings,
        parameter.name if parameter else None: values,
        "error": search.error,
        "standard_error": search.standard_error,
    }
    return {name: column.flatten() for name, column in columns.items() if name}


class JointHarmonicClassifier(ClassifierMixin, JointHarmonicBase):  # type: ignore[misc]
    """Semi-supervised classification by Culp and Ryan's joint harmonic estimator.

    Parameters
    ----------
    method : {"joint", "clamped", "supervised", "semi_supervised", "soft", "spreading"}
        The estimator. The name of its function, such as "nadaraya_watson", serves too.
    kernel : {"exponential", "gaussian", "precomputed"}
        exp(−d/λ) or exp(−d²/λ). With "precomputed", X is W or a NetworkX graph in `fit`, and
        elsewhere each new case's similarities to the training rows, of shape (m, n).
    n_neighbors : int, "auto" or None
        A count for `neighbor_graph`, or None for the paper's dense graph. "auto" is 10, or None
        for the supervised method.
    bandwidth : float, sequence of float or None
        λ, or several to choose from, or None for a grid from the data's distances.
    loops : float, sequence of float, "auto" or None
        For a precomputed W: the factor of `lazy_graph`, several to choose from, or None for W as
        given. "auto" chooses one if the method is joint and W is not PSD.
    gamma, eta, alpha : float, sequence of float or None
        For the joint, soft and spreading methods: a value, several to try, or None for a grid.
    cv : int or None
        The number of folds over the labeled rows; None or 0 for no cross-validation.
    standardize : bool
        Whether distances are taken after scaling each column to variance 1.
    unlabeled : object
        A value of y that marks an unlabeled row as NaN and None do, such as -1.
    verbose : bool
        Whether the search's progress is shown on stderr.

    Attributes
    ----------
    classes_ : ndarray of shape (k,)
        The classes, sorted.
    transduction_ : ndarray of shape (n,)
        y with its gaps filled in.
    scores_ : ndarray of shape (n,) or (n, k)
        The fit f at each training row, shaped as in `decision_function`.
    labeled_ : ndarray of shape (l,)
        The labeled rows.
    residuals_, loo_scores_ : ndarray of shape (l,) or (l, k)
        At each, its label less its score, and its score in a fit without its label.
    graph_ : ndarray or csr_array of shape (n, n)
        The W that was fitted.
    unreachable_ : ndarray of bool, of shape (n,)
        The training rows that no label reaches. Their `scores_` are NaN.
    error_estimate_ : float
        An estimate from above of the round-off in `scores_`.
    bandwidth_, loops_, gamma_, eta_, alpha_ : float or None
        The setting that was fitted; None for one that does not apply.
    cv_error_ : float
        Its cross-validated error rate, or NaN if no label could be held out.
    cv_results_ : dict of ndarray
        A column for each parameter of the grid, "error" and "standard_error".

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]]
    >>> model = JointHarmonicClassifier().fit(X, ["oak", None, None, None, None, "yew"])
    >>> model.transduction_.tolist()
    ['oak', 'oak', 'oak', 'yew', 'yew', 'yew']
    >>> model.predict([[4.0]]).tolist()
    ['yew']
    """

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
        return labeled_scorer("accuracy", unlabeled=self.unlabeled)(self, X, y, sample_weight)

    def _fit_labels(self, X: Any, rows: Array, labels: Array) -> None:
        if labels.dtype.kind == "f":
            finite_array(labels, "the labels of y")
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) == 1:
            cause = f"y has only one class, {classes.tolist()[0]!r}"
            raise InvalidInputError(cause, "label a row of another")
        self._response = Classes(padded(codes, rows, X.shape[0], np.nan))
        completed = self._learn(X, self._response)
        self.classes_ = classes
        self.transduction_ = classes[completed.astype(int)]


class JointHarmonicRegressor(RegressorMixin, JointHarmonicBase, RegressorParameters):  # type: ignore[misc]
    """Semi-supervised regression by Culp and Ryan's joint harmonic estimator.

    Its parameters and attributes are those of `JointHarmonicClassifier`, with the mean squared
    error in place of the error rate, and one parameter more.

    Parameters
    ----------
    center : bool
        Whether γ shrinks toward the labels' mean. If not, it shrinks toward 0, as in (24).

    Examples
    --------
    >>> path = [[0, 1, 0], [1, 0, 3], [0, 3, 0]]
    >>> model = JointHarmonicRegressor(kernel="precomputed", method="clamped")
    >>> model.fit(path, [0, None, 1]).transduction_
    array([0.  , 0.75, 1.  ])
    """

    def _fit_labels(self, X: Any, rows: Array, labels: Array) -> None:
        name = "the labels of y"
        y = padded(finite_array(real_array(labels, name), name), rows, X.shape[0], np.nan)
        self.transduction_ = self._learn(X, RealResponse(y, self.center))

    def predict(self, X: Any) -> Array:
        """Remark 5's average for each new case, or the labels' mean if there is none."""
        scores = self._extend(X)
        return self._model.response.predictions(scores)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² on the labeled rows."""
        return labeled_scorer("r2", unlabeled=self.unlabeled)(self, X, y, sample_weight)
