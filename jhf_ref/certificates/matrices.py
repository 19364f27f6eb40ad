"""The checker's matrices of whole numbers, as SciPy's."""

from itertools import chain

import numpy as np
from scipy import sparse

from jhf_ref.float64.linalg.fill import Fill
from jhf_ref.trusted.check_certificate import Row
from jhf_ref.validation import Weights

_SOLVES = 16  # about as many as a witness takes
_MAX_FACTORING = 3e10  # as `Fill.time` counts


def row_sizes(A: list[Row]) -> list[int]:
    return [sum(map(abs, row.values())) for row in A]


def in_floats(A: list[Row], divisors: list[int]) -> Weights:
    """Each row over its divisor."""
    entries = [a / divisor for row, divisor in zip(A, divisors, strict=True) for a in row.values()]
    columns = np.fromiter(chain.from_iterable(A), dtype=np.int32)
    starts = np.cumsum([0, *map(len, A)], dtype=np.int32)
    matrix = sparse.csr_array((entries, columns, starts), (len(A), len(A)))
    matrix.sort_indices()
    return matrix


def is_cheap_to_factor(A: Weights) -> bool:
    return Fill.of(A, symmetric=False).time(_SOLVES) <= _MAX_FACTORING
