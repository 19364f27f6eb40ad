"""An example in the types that the caller's solver takes, and the source code that builds those."""

import sys
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from jhf_ref.alignment import as_matrix
from jhf_ref.problem import Problem
from jhf_ref.shrinking.moves import Example
from jhf_ref.validation import Array, Weights
from jhf_ref.verification.inputs import class_numbers

_MOST_ROWS = 12  # of a W that is written as a table


@dataclass(frozen=True)
class Form:
    """W is a `kind` of "numpy", "scipy" or "networkx", with the class `name` in that library.

    If there are `classes`, an example's labels are their numbers.
    """

    kind: str
    name: str
    dtype: np.dtype[Any]
    is_flat: bool
    classes: tuple[Any, ...] | None

    @classmethod
    def of(cls, W: Any, y: Any, *, directed: bool, classes: bool) -> tuple[Self, Example]:
        """The caller's form, and the caller's problem as an example."""
        names = None
        if classes:
            names, y = class_numbers(W, y)
        problem = Problem.of(W, y, directed=directed)
        matrix = as_matrix(W)
        matrix = matrix if sparse.issparse(matrix) else np.asarray(matrix)
        dtype = matrix.dtype if matrix.dtype.kind in "biuf" else np.dtype(float)
        if sparse.issparse(W):
            kind, name = "scipy", type(W).__name__
        elif sparse.issparse(matrix):
            kind, name = "networkx", "DiGraph" if W.is_directed() else "Graph"
        else:
            kind, name = "numpy", "array"
        # The checked W has loops that the caller's lacks, so only its symmetry is taken over.
        weights = sparse.csr_array(matrix.astype(float))
        example = Example(weights, problem.y, np.arange(problem.n), problem.directed)
        form = cls(kind, name, dtype, problem.single_response, names)
        return form, example.with_weights(example.edges.data)

    def W(self, example: Example) -> Any:
        W = self._matrix(example)
        if self.kind == "numpy":
            return W.toarray()
        if self.kind == "scipy":
            return getattr(sparse, self.name)(W)
        networkx = sys.modules["networkx"]
        return networkx.from_scipy_sparse_array(W, create_using=getattr(networkx, self.name))

    def y(self, example: Example) -> Array:
        if self.classes is None:
            return example.y[:, 0].copy() if self.is_flat else example.y.copy()
        names = (None if np.isnan(x) else self.classes[int(x)] for x in example.y[:, 0])
        return np.fromiter(names, dtype=object)

    def imports(self) -> list[str]:
        others = {"scipy": ["from scipy import sparse"], "networkx": ["import networkx as nx"]}
        return ["import numpy as np", *others.get(self.kind, [])]

    def source(self, example: Example) -> list[str]:
        """The lines that define W and y."""
        W = self._matrix(example)
        dtype = "" if self.dtype == float else f", dtype={self.dtype.name!r}"
        if example.n <= _MOST_ROWS:
            lines = ["W = np.array([", *(f"    {row}," for row in W.toarray().tolist())]
            lines.append(f"]{dtype})")
        else:
            entries = W.tocoo()
            lines = [f"W = np.zeros({W.shape}{dtype})"]
            lines.append(
                f"W[{entries.row.tolist()}, {entries.col.tolist()}] = {entries.data.tolist()}"
            )
        if self.kind == "scipy":
            lines.append(f"W = sparse.{self.name}(W)")
        if self.kind == "networkx":
            lines.append(f"W = nx.from_numpy_array(W, create_using=nx.{self.name})")
        y = repr(self.y(example).tolist())
        if self.classes is None:
            return [*lines, f"y = np.array({y.replace('nan', 'np.nan')})"]
        return [*lines, f"y = np.array({y}, dtype=object)"]

    def _matrix(self, example: Example) -> Weights:
        return example.W.astype(self.dtype)
