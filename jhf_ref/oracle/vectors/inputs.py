"""What an operation is given."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from jhf_ref.errors import InvalidInputError
from jhf_ref.options import Kernel
from jhf_ref.oracle.documents import Document

Array: TypeAlias = NDArray[Any]
Rows: TypeAlias = list[list[float]]


class Input(Document):
    """The arguments of an operation. Each operation takes a fixed subset of them."""

    W: Rows | None = Field(None, description="The weights, row by row.")
    labeled: list[int] | None = Field(None, description="0-based vertices.")
    y: list[float] | None = Field(None, description="The responses, in the order of `labeled`.")
    gamma: float | None = None
    similarities: Rows | None = Field(None, description="A row of n weights for each new case.")
    X: Rows | None = Field(None, description="One point in each row.")
    bandwidth: float | None = None
    kernel: Kernel | None = None

    @field_validator("W", "similarities", "X")
    @classmethod
    def _rectangular(cls, rows: Rows | None) -> Rows | None:
        if rows and len(set(map(len, rows))) > 1:
            raise ValueError("the rows differ in length")
        return rows

    def given(self) -> dict[str, Any]:
        """The arguments that are present, as JSON values."""
        return {name: value for name, value in self if value is not None}

    def arrays(self) -> dict[str, Any]:
        """The arguments that are present, with a fresh NumPy array for each list."""
        return {
            name: np.array(x, int if name == "labeled" else float) if isinstance(x, list) else x
            for name, x in self.given().items()
        }

    @property
    def size(self) -> int:
        """The number of vertices or points."""
        return len(self.W or self.X or ())

    @property
    def unlabeled(self) -> Array:
        return np.setdiff1d(np.arange(self.size), self.labeled or [])

    def responses(self) -> Array:
        """y as the library takes it: NaN where unlabeled. Without `y`, each label is 1."""
        labeled = self.labeled or []
        y = [1.0] * len(labeled) if self.y is None else self.y
        if len(set(labeled) & set(range(self.size))) != len(labeled) or len(y) != len(labeled):
            raise InvalidInputError("labeled must list distinct vertices, one for each entry of y")
        responses = np.full(self.size, np.nan)
        responses[labeled] = y
        return responses
