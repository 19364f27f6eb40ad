"""The protein graph of section 6."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from jhf_ref.experiments.datasets._download import PROTEINS, read_r_object
from jhf_ref.validation import Array, Weights

_SYSTEMS = 13


@dataclass(frozen=True, eq=False)
class Proteins:
    """The graph of section 6.

    Attributes
    ----------
    W : csr_array of shape (n, n)
        With a unit diagonal.
    y : ndarray of shape (n,)
        Every vertex's class, ±1.

    Examples
    --------
    >>> pair = Proteins(sparse.csr_array([[1, 0.5], [0.5, 1]]), np.array([1, -1]))
    >>> pair.W.nnz
    4
    """

    W: Weights
    y: Array


def proteins() -> Proteins:
    """The 1237 yeast proteins whose location is known; +1 is nuclear. Not shipped.

    W_ij is the share of 13 experimental systems that saw i and j interact. This W is not PSD.

    Returns
    -------
    Proteins

    Raises
    ------
    DataUnavailableError
        If the file can be neither downloaded nor read from the folder JHF_DATA.

    Examples
    --------
    >>> proteins().W.shape  # doctest: +SKIP
    (1237, 1237)
    """
    source = read_r_object(PROTEINS)
    known = ~source["class"].isna()
    counts = np.sum(source["inter"], axis=0)[np.ix_(known, known)]
    y = np.where(source["class"][known] == "Nuclear_", 1.0, -1.0)
    return Proteins(sparse.csr_array(counts / _SYSTEMS + np.eye(len(y))), y)
