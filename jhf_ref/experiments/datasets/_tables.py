"""The four tables of section 7."""

import csv
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from jhf_ref.experiments.datasets._download import SOLUBILITY, read_r_object
from jhf_ref.validation import Array


@dataclass(frozen=True, eq=False)
class Table:
    """A data set of section 7.

    Attributes
    ----------
    X : ndarray of shape (n, p)
        The raw features, with NaN for gaps.
    y : ndarray of shape (n,)
        Every row's class, ±1.

    Examples
    --------
    >>> Table(np.array([[1], [np.nan], [3]]), np.ones(3)).standardized().ravel()
    array([-1.,  0.,  1.])
    """

    X: Array
    y: Array

    def standardized(self, using: Array | slice = slice(None)) -> Array:
        """X with gaps filled by the column's mean, then centered and scaled to unit variance.

        Means and variances come from the rows `using`, so that held-out rows can be kept out of
        them. The variance divides by n − 1, as in R. A column that is constant there becomes zero.
        """
        known = self.X[using]
        centered = np.nan_to_num(self.X - np.nanmean(known, axis=0))
        varies = np.nanmax(known, axis=0) > np.nanmin(known, axis=0)
        scaled: Array = centered / np.where(varies, centered[using].std(axis=0, ddof=1), np.inf)
        return scaled


def ionosphere() -> Table:
    """351 radar returns with 34 features; +1 is a good return.

    Returns
    -------
    Table

    Examples
    --------
    >>> ionosphere().X.shape
    (351, 34)
    """
    return _shipped("ionosphere.csv", ignoring={"class"})


def thyroid() -> Table:
    """215 patients with 5 laboratory tests; +1 is an over- or underactive thyroid.

    Returns
    -------
    Table

    Examples
    --------
    >>> thyroid().X.shape
    (215, 5)
    """
    return _shipped("thyroid.csv", ignoring={"diagnosis"})


def breast_cancer() -> Table:
    """699 samples with 9 scores and 16 gaps; +1 is malignant.

    Returns
    -------
    Table

    Examples
    --------
    >>> breast_cancer().X.shape
    (699, 9)
    """
    return _shipped("breast_cancer.csv", ignoring={"id", "class"})


def solubility() -> Table:
    """5631 compounds with 72 features and 787 gaps; +1 is soluble. Not shipped.

    Returns
    -------
    Table

    Raises
    ------
    DataUnavailableError
        If the file can be neither downloaded nor read from the folder JHF_DATA.

    Examples
    --------
    >>> solubility().X.shape  # doctest: +SKIP
    (5631, 72)
    """
    frame = read_r_object(SOLUBILITY)
    return Table(frame.drop(columns="y").to_numpy(float), frame["y"].to_numpy(float))


def _shipped(name: str, ignoring: set[str]) -> Table:
    text = files(__package__).joinpath(name).read_text(encoding="utf-8")
    rows = list(csv.DictReader(text.splitlines()))
    features = [column for column in rows[0] if column not in ignoring | {"y"}]
    X = [[float(row[column] or "nan") for column in features] for row in rows]
    return Table(np.array(X), np.array([float(row["y"]) for row in rows]))
