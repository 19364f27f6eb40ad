"""Tell the labeled rows of a user's y from the rest, and hold out and score only those."""

import numbers
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import check_scoring, get_scorer
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length, check_random_state, indexable
from sklearn.utils.validation import column_or_1d

from jhf_ref.alignment import in_row_order
from jhf_ref.errors import InvalidInputError, JhfWarning, warn
from jhf_ref.selection.responses import dealt
from jhf_ref.validation import Array, refuse_masked, unmasked


def _split(y: Any, unlabeled: object) -> tuple[Array, Array]:
    """The mask of labeled rows, and their labels in the type that they have without the gaps."""
    if y is None:
        raise InvalidInputError("this requires y to be passed, but the target y is None")
    values = _as_vector(y)
    marker = None if _is_gap(unlabeled, None) else unlabeled
    distinct, places = values, np.arange(len(values))
    if values.dtype != object:  # Objects may not be ordered.
        distinct, places = np.unique(values, return_inverse=True)
    labeled = np.array([not _is_gap(value, marker) for value in distinct.tolist()], bool)[places]
    if not labeled.any():
        raise InvalidInputError("y has no label: every entry is NaN, None or marked as unlabeled")
    labels = values[labeled]
    return labeled, _narrowed(labels) if labels.dtype == object else labels


def checked_split(X: Any, y: Any, unlabeled: object) -> tuple[Array, Array]:
    """That split, checked: −1 is a label in the paper, but marks unlabeled rows in scikit-learn."""
    labeled, labels = _split(y, unlabeled)
    check_consistent_length(X, labeled)
    counts = Counter(labels.tolist())
    if isinstance(unlabeled, numbers.Real) and unlabeled == -1 and counts.keys() == {1}:
        raise InvalidInputError(
            "with unlabeled=-1 every label is 1; if -1 is a label too, mark the unlabeled rows "
            "with NaN instead"
        )
    marked = counts.pop(-1, 0) + counts.pop("-1", 0)
    if unlabeled is None and marked and labeled.all() and len(counts) > 1:
        is_only_negative = not any(
            (isinstance(value, int | float) and value < 0) for value in counts
        )
        if is_only_negative or marked > 2 * max(counts.values()):
            remedies = "pass unlabeled=-1 if it marks the unlabeled rows", "unlabeled=numpy.nan"
            warn(JhfWarning("-1 is taken as a label", *remedies))
    return labeled, labels


def _as_vector(y: Any) -> Array:
    y = unmasked(y)
    # Left to itself, NumPy would turn the NaN and -1 in a list of strings into text.
    values = np.array(y, dtype=object) if isinstance(y, list | tuple) else np.asarray(y)
    return np.asarray(column_or_1d(values, warn=True))


def _is_gap(value: Any, marker: object) -> bool:
    if isinstance(value, str):  # An array of strings holds NaN and -1 as text.
        return value.strip() in ("", "nan") or (marker is not None and value == str(marker))
    try:
        return bool(value is None or value != value or value == marker)
    except TypeError:  # pandas' NA is neither equal nor unequal to anything.
        return True


def _narrowed(labels: Array) -> Array:
    texts = [isinstance(label, str) for label in labels]
    if all(texts):
        return labels
    if any(texts):
        text = labels[texts.index(True)]
        other = labels[texts.index(False)]
        raise InvalidInputError(
            f"y mixes text such as {text!r} with {other!r}",
            "if one of them marks the unlabeled rows, pass it as `unlabeled`",
        )
    is_plain = all(isinstance(label, numbers.Real | np.bool_) for label in labels)
    return np.array(labels.tolist()) if is_plain else labels


class LabeledKFold(BaseCrossValidator):  # type: ignore[misc]
    """Folds of the labeled rows, stratified by y. Every unlabeled row is always in training.

    Parameters
    ----------
    n_splits : int
        The number of folds, at most the number of labels.
    unlabeled : object
        A value of y that marks an unlabeled row as NaN and None do, such as -1.
    random_state : int, RandomState or None
        A seed to shuffle by. Without one, equal labels are dealt out in row order.

    Raises
    ------
    InvalidInputError
        If there are fewer than 2 folds, or in `split`, fewer labels than folds.

    Examples
    --------
    >>> y = [0, 0, None, 1, 1]
    >>> [test.tolist() for train, test in LabeledKFold(2).split([[0]] * 5, y)]
    [[0, 3], [1, 4]]
    """

    def __init__(
        self, n_splits: int = 5, *, unlabeled: object = None, random_state: Any = None
    ) -> None:
        if not isinstance(n_splits, int | np.integer) or n_splits < 2:
            raise InvalidInputError(f"n_splits must be at least 2, not {n_splits!r}")
        self.n_splits = n_splits
        self.unlabeled = unlabeled
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        """The training rows and the test rows of each fold."""
        if in_row_order(y, X) is not y:  # scikit-learn would cut both by position.
            raise InvalidInputError("X and y are in different orders", "pass y.reindex(X.index)")
        labeled, labels = checked_split(X, y, self.unlabeled)
        if len(labels) < self.n_splits:
            raise InvalidInputError(f"{len(labels)} labels cannot fill {self.n_splits} folds")
        order = np.arange(len(labels))
        if self.random_state is not None:
            check_random_state(self.random_state).shuffle(order)
        rows = np.flatnonzero(labeled)[order[np.argsort(labels[order], kind="stable")]]
        for test in dealt(rows, self.n_splits):
            yield np.setdiff1d(np.arange(len(labeled)), test), np.sort(test)


def labeled_scorer(
    scoring: str | Callable[..., float] | None, *, unlabeled: object = None
) -> Callable[..., float]:
    """A scikit-learn scorer that skips the unlabeled rows.

    Parameters
    ----------
    scoring : str, callable or None
        A scorer or its name, or None for the estimator's own `score`.
    unlabeled : object
        A value of y that marks an unlabeled row as NaN and None do, such as -1.

    Returns
    -------
    callable
        Of the estimator, X, y and an optional `sample_weight` of shape (n,).

    Raises
    ------
    ValueError
        If scikit-learn has no scorer of that name.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> always_one = DummyClassifier().fit([[0]], [1])
    >>> labeled_scorer("accuracy")(always_one, [[0]] * 3, [1, None, 0], sample_weight=[3, 9, 1])
    0.75
    """
    return _LabeledScorer(get_scorer(scoring), unlabeled)


@dataclass(frozen=True)
class _LabeledScorer:
    scorer: Callable[..., float] | None
    unlabeled: object

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        labeled, labels = _split(in_row_order(y, X), self.unlabeled)
        refuse_masked(sample_weight, "sample_weight")
        sample_weight = in_row_order(sample_weight, X, ("sample_weight", "X"))
        X, labeled, sample_weight = indexable(X, labeled, sample_weight)
        rows = np.flatnonzero(labeled)
        X = [X[row] for row in rows] if isinstance(X, list | tuple) else getattr(X, "iloc", X)[rows]
        scorer = self.scorer or check_scoring(estimator)
        if sample_weight is None:
            return scorer(estimator, X, labels)
        return scorer(estimator, X, labels, sample_weight=np.asarray(sample_weight)[rows])

    def _accept_sample_weight(self) -> bool:
        """scikit-learn's searches ask this before they pass their weights on."""
        return True
