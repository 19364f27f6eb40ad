"""Matrices of 50-digit mpmath numbers."""

from typing import Any

import mpmath
import numpy as np

from jhf_ref.arithmetic.interface import SingularError
from jhf_ref.arithmetic.numeric import Numeric
from jhf_ref.validation import Array

# A private context, because any thread may lower the precision of mpmath's global one.
CONTEXT = mpmath.MPContext()
CONTEXT.dps = 50


class MpMatrix(Numeric):
    @staticmethod
    def _converted(values: Array) -> Array:
        return np.asarray(np.frompyfunc(_number, 1, 1)(values))

    @staticmethod
    def _solution(A: Array, B: Array) -> Array:
        try:
            inverse = CONTEXT.inverse(CONTEXT.matrix(A.tolist()))
        except (ZeroDivisionError, TypeError):  # mpmath 1.3 meets a zero column with TypeError
            raise SingularError("the matrix is singular to 50 digits") from None
        return np.asarray(np.array(inverse.tolist(), dtype=object) @ B)


def _number(value: Any) -> Any:
    numerator, denominator = value.as_integer_ratio()
    return CONTEXT.mpf(numerator) / denominator
