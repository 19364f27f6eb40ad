"""The paper's six data sets.

Four come with the package. `proteins` and `solubility` are under the GPL and are downloaded once,
or read from the folder that the environment variable JHF_DATA names.
"""

import hashlib
import io
import os
import warnings
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from jhf_ref.errors import needs_extra
from jhf_ref.validation import Array, Weights

__all__ = [
    "DataUnavailableError",
    "Proteins",
    "Table",
    "TwoMoons",
    "breast_cancer",
    "ionosphere",
    "proteins",
    "solubility",
    "thyroid",
    "two_moons",
]

_MIRROR = "https://raw.githubusercontent.com/cran"
_DOWNLOADS = {  # each R data file's address and SHA-256
    "protLoc.rda": (
        f"{_MIRROR}/spa/bea7d172ac4fa101fd32ee819b2e5d85516646fc/data/protLoc.rda",
        "c7af4d5009bf9af0d09b1750a96a2bdb9b333e051543979940a133502fc782d6",
    ),
    "soldat.rda": (
        f"{_MIRROR}/ada/2569456040b2086467175072c0836f56635cd84d/data/soldat.rda",
        "4cab959c3fcc1219ce09f777887d3ccf5091b43c222e0f9317991cf8af84313c",
    ),
}
_POINTS_PER_MOON = 103
_SYSTEMS = 13


class DataUnavailableError(OSError):
    """A data set could not be had, or is not the expected file. The message says what to do."""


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


@dataclass(frozen=True, eq=False)
class TwoMoons(Table):
    """A `Table` of points in the plane, with the setting of Figure 2.

    Attributes
    ----------
    labeled : ndarray of shape (6,)
        The labeled rows, from 0.
    bandwidth : float
        λ of the kernel exp(−d/λ).

    Examples
    --------
    >>> two_moons().cases.size
    200
    """

    labeled: Array
    bandwidth: float

    @property
    def cases(self) -> Array:
        """The unlabeled rows: the paper's case k is row `cases[k - 1]`."""
        return np.setdiff1d(np.arange(len(self.y)), self.labeled)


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


def two_moons() -> TwoMoons:
    """The 206 points of Figure 2, six of them labeled. The kernel acts on the raw `X`.

    No source states the bandwidth or the labeled row 75: both were found by a search against the
    numbers printed in section 4.2.

    Examples
    --------
    >>> moons = two_moons()
    >>> moons.X.shape, moons.y[moons.labeled]
    ((206, 2), array([-1., -1., -1.,  1.,  1.,  1.]))
    """
    u = _r_uniforms(seed=100, count=4 * _POINTS_PER_MOON).reshape(4, -1)
    a = 4 * u[0]
    c = 2 + 4 * u[2]
    upper = np.column_stack([a, 1.7 - (a - 2) ** 2 + (2 * u[1] - 1)])
    lower = np.column_stack([c, (c - 4) ** 2 - 5 + (2 * u[3] - 1)])
    y = np.repeat([-1.0, 1.0], _POINTS_PER_MOON)
    return TwoMoons(np.vstack([upper, lower]), y, np.array([25, 75, 100, 114, 146, 152]), 0.075)


def ionosphere() -> Table:
    """351 radar returns with 34 features; +1 is a good return.

    Examples
    --------
    >>> ionosphere().X.shape
    (351, 34)
    """
    return _shipped("ionosphere.csv")


def thyroid() -> Table:
    """215 patients with 5 laboratory tests; +1 is an over- or underactive thyroid.

    Examples
    --------
    >>> thyroid().X.shape
    (215, 5)
    """
    return _shipped("thyroid.csv")


def breast_cancer() -> Table:
    """699 samples with 9 scores and 16 gaps; +1 is malignant.

    Examples
    --------
    >>> breast_cancer().X.shape
    (699, 9)
    """
    return _shipped("breast_cancer.csv", first_feature=1)


def solubility() -> Table:
    """5631 compounds with 72 features and 787 gaps; +1 is soluble. Not shipped.

    Raises
    ------
    DataUnavailableError
        If the file can be neither downloaded nor read from the folder JHF_DATA.

    Examples
    --------
    >>> solubility().X.shape  # doctest: +SKIP
    (5631, 72)
    """
    frame = _r_object("soldat")
    return Table(frame.drop(columns="y").to_numpy(float), frame["y"].to_numpy(float))


def proteins() -> Proteins:
    """The 1237 yeast proteins whose location is known; +1 is nuclear. Not shipped.

    W_ij is the share of 13 experimental systems that saw i and j interact. This W is not PSD.

    Raises
    ------
    DataUnavailableError
        If the file can be neither downloaded nor read from the folder JHF_DATA.

    Examples
    --------
    >>> proteins().W.shape  # doctest: +SKIP
    (1237, 1237)
    """
    source = _r_object("protLoc")
    known = ~source["class"].isna()
    counts = np.sum(source["inter"], axis=0)[np.ix_(known, known)]
    y = np.where(source["class"][known] == "Nuclear_", 1.0, -1.0)
    return Proteins(sparse.csr_array(counts / _SYSTEMS + np.eye(len(y))), y)


def _r_uniforms(seed: int, count: int) -> Array:
    """What R gives for `set.seed(seed); runif(count)`."""
    # R fills the twister's state from a congruential generator, after 51 steps that it discards.
    steps = accumulate(range(51 + 624), lambda s, _: (69069 * s + 1) % 2**32, initial=seed)
    key = np.array(list(steps)[-624:], dtype=np.uint32)
    twister = np.random.MT19937()
    twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}
    return twister.random_raw(count) * 2.0**-32


def _shipped(file: str, first_feature: int = 0) -> Table:
    """A table that comes with the package. Its last two columns are the class by name and as ±1."""
    values = np.genfromtxt(Path(__file__).with_name(file), delimiter=",", skip_header=1)
    return Table(values[:, first_feature:-2].copy(), values[:, -1].copy())


def _r_object(name: str) -> Any:
    """The object in an R data file, parsed from the very bytes that passed the checksum."""
    with needs_extra("experiments"):
        import rdata
    content = _fetch(f"{name}.rda", *_DOWNLOADS[f"{name}.rda"])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", 'Missing constructor for R class "table"')
        return rdata.read_rda(io.BytesIO(content))[name]


def _fetch(file: str, url: str, sha256: str) -> bytes:
    """The verified file: from JHF_DATA if that is set, and otherwise downloaded once."""
    with needs_extra("experiments"):
        import pooch
    folder = os.environ.get("JHF_DATA")
    cache = pooch.os_cache("jhf-ref") / "data"
    path = Path(folder or cache).expanduser() / file
    try:
        if not folder:
            pooch.retrieve(url, sha256, file, cache)
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest() == sha256:
            return content
        reason = f"{path} does not have the SHA-256 {sha256}"
    except ValueError:
        reason = f"the download of {file} failed its checksum"
    except OSError as error:
        download = f"could not download {file} ({type(error).__name__})"
        reason = f"cannot read {path}: {error.strerror}" if folder else download
    raise DataUnavailableError(
        f"{reason}. The file is under the GPL and does not come with jhf-ref: save {url} "
        "in a folder, and name that folder in the environment variable JHF_DATA"
    )
