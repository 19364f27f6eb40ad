"""The operations that can be graded, and what each is given.

Each method gives two: its scores, and its classes. One with a soft boundary also predicts.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeAlias

import numpy as np
import pydantic
from pydantic import Field, model_validator
from scipy import sparse

from jhf_ref.errors import InvalidInputError, NotPsdWarning, UnreachableWarning, silenced
from jhf_ref.kernels import Kernel
from jhf_ref.methods import JOINT, METHODS, PARAMETERS, Estimator, Method
from jhf_ref.oracle.documents import Document, by_depth
from jhf_ref.problem import Problem
from jhf_ref.validation import Array, Weights

MOST_VERTICES_WITHOUT_EDGES = 2000


@dataclass(frozen=True, eq=False)
class Edges:
    """The nonzero entries of W, in the order of sending. Lists would take far more memory."""

    rows: Array
    columns: Array
    weights: Array

    @classmethod
    def of(cls, W: Any, permutation: Callable[[int], Array] = np.arange) -> Self:
        """The entries of a dense or sparse matrix, numbered row by row and then permuted."""
        entries = sparse.coo_array(W, dtype=float)
        order = permutation(entries.nnz)
        return cls(entries.row[order], entries.col[order], entries.data[order])

    def __len__(self) -> int:
        return len(self.weights)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Edges) and self.tolist() == other.tolist()

    def tolist(self) -> list[tuple[int, int, float]]:
        columns = (self.rows.tolist(), self.columns.tolist(), self.weights.tolist())
        return list(zip(*columns, strict=True))

    def exceed(self, n: int) -> bool:
        return bool(self) and max(self.rows.max(), self.columns.max()) >= n

    def matrix(self, n: int) -> Weights:
        return sparse.csr_array((self.weights, (self.rows, self.columns)), shape=(n, n))


def _parsed(value: object) -> Edges:
    if isinstance(value, Edges):
        return value
    table = np.zeros((0, 3)) if value == [] else np.array(value)
    if table.dtype.kind not in "if" or table.shape[1:] != (3,) or not np.isfinite(table).all():
        raise ValueError("each edge must be [i, j, weight]")
    ends = table[:, :2].clip(-1, 2**53).astype(np.int64)
    if (ends != table[:, :2]).any() or (ends < 0).any():
        raise ValueError("the ends of an edge must be whole numbers, from 0")
    return Edges(ends[:, 0], ends[:, 1], table[:, 2].astype(float))


def _rectangular(rows: list[list[float]]) -> list[list[float]]:
    if len(set(map(len, rows))) > 1:
        raise ValueError("the rows differ in length")
    return rows


Rows: TypeAlias = Annotated[list[list[float]], pydantic.AfterValidator(_rectangular)]
_Responses: TypeAlias = Annotated[list[float] | Rows, by_depth(list[float], Rows)]
_TRIPLE = {"type": "array", "items": {"type": "number"}, "minItems": 3, "maxItems": 3}
EdgeList: TypeAlias = Annotated[
    Edges,
    pydantic.PlainValidator(_parsed),
    pydantic.PlainSerializer(lambda edges: list(map(list, edges.tolist()))),
    pydantic.WithJsonSchema({"type": "array", "items": _TRIPLE}),
]


class _GraphInput(Document):
    W: Rows | None = Field(None, description="The weights, row by row.")
    n: int | None = Field(None, ge=1, le=10**8, description="With `edges`, it stands for W.")
    edges: EdgeList | None = Field(None, description="[i, j, weight] for each nonzero entry.")
    labeled: list[int] | None = Field(None, description="0-based vertices.")
    y: _Responses | None = Field(
        None, description="In the order of `labeled`, a response or a row of several."
    )
    labels: list[Annotated[int, Field(ge=0, lt=1000)]] | None = Field(
        None, description="Classes 0, 1, ..., in place of `y`."
    )
    gamma: float | None = None  # The named matrices take it too.


if not TYPE_CHECKING:  # A field for each method's parameter, which is sent after the labels
    _FIELDS = dict.fromkeys(PARAMETERS, (float | None, None))
    _GraphInput = pydantic.create_model("_GraphInput", __base__=_GraphInput, **_FIELDS)


class Input(_GraphInput):
    """The arguments of an operation. Each operation takes a fixed subset of them."""

    gammas: list[float] | None = Field(None, description="Several values of gamma, in any order.")
    folds: list[list[int]] | None = Field(None, description="Disjoint lists of labeled vertices.")
    similarities: Rows | None = Field(None, description="A row of n weights for each new case.")
    X: Rows | None = Field(None, description="One point in each row.")
    bandwidth: float | None = None
    kernel: Kernel | None = None

    @model_validator(mode="after")
    def _one_graph(self) -> Self:
        has_n = self.n is not None
        has_edges = self.edges is not None
        if has_n != has_edges or (has_edges and self.W is not None):
            raise ValueError("give either W, or n and edges")
        if self.edges and self.edges.exceed(self.size):
            raise ValueError("the ends of an edge must be less than n")
        return self

    def names(self) -> set[str]:
        """The arguments that are present. W is one of them in either of its forms."""
        return {"W" if name in ("n", "edges") else name for name, x in self if x is not None}

    def given(self) -> dict[str, Any]:
        """The arguments that are present, as JSON values."""
        given = {name: value for name, value in self if value is not None}
        return given if self.edges is None else given | {"edges": self.edges.tolist()}

    def arrays(self) -> dict[str, Any]:
        """The arguments that are present, with a fresh array for each list, each fold and W."""
        given = {}
        for name in self.names():
            value = self.weights if name == "W" else getattr(self, name)
            if name == "folds":
                value = [np.array(fold, int) for fold in value]
            elif isinstance(value, list):
                value = np.array(value, int if name in ("labeled", "labels") else float)
            given[name] = value
        return given

    @property
    def weights(self) -> Any:
        """W as the library takes it: its rows, or a sparse matrix."""
        return self.W if self.edges is None else self.edges.matrix(self.size)

    @property
    def needs_edges(self) -> bool:
        """Whether W is too large to be written out for a program that takes no edges."""
        return self.edges is not None and self.size > MOST_VERTICES_WITHOUT_EDGES

    @property
    def size(self) -> int:
        """The number of vertices or points."""
        return self.n or len(self.W or self.X or ())

    @property
    def most_neighbors(self) -> int:
        """The most nonzero weights in a row."""
        if self.edges is not None:
            return int(np.bincount(self.edges.rows, minlength=1).max())
        return max((len(row) - row.count(0.0) for row in self.W or ()), default=0)

    @property
    def has_columns(self) -> bool:
        """Whether y has a row for each label, with a column for each response."""
        return np.ndim(self.y or []) == 2

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def each_response(self) -> list[Self]:
        """The input with each column of y in turn."""
        if not self.has_columns:
            return [self]
        return [self.but(y=column) for column in np.transpose(self.y or []).tolist()]

    def each_fit(self) -> list[Self]:
        """The input of each single fit that is asked for: by γ, and then by hidden fold."""
        if self.gammas is None:
            return [self]
        whole = self.but(gammas=None, folds=None)
        parts = [whole] if self.folds is None else [whole._hiding(x) for x in self._checked_folds()]
        return [part.but(gamma=gamma) for gamma in self.gammas for part in parts]

    def gathered(self, fits: Sequence[Array]) -> Array:
        """The output of a path or of held-out fits, from the f of `each_fit`."""
        f = np.array(fits)
        if self.folds is None:
            return f
        by_fold = f.reshape(-1, len(self.folds), *f.shape[1:])
        held_out = np.full_like(by_fold[:, 0], np.nan)
        for place, fold in enumerate(self.folds):
            held_out[:, fold] = by_fold[:, place, fold]
        return held_out[:, self.labeled]

    def _checked_folds(self) -> list[list[int]]:
        folds = self.folds or []
        hidden = [vertex for fold in folds for vertex in fold]
        if not hidden or len(set(hidden) & set(self.labeled or [])) < len(hidden):
            raise InvalidInputError("the folds must be disjoint lists of labeled vertices")
        return folds

    def _hiding(self, fold: list[int]) -> Self:
        is_kept = ~np.isin(self.labeled or [], fold)
        labeled = np.array(self.labeled)[is_kept]
        return self.but(labeled=labeled.tolist(), y=np.array(self.y)[is_kept].tolist())

    def problem(self, *, rational: bool = False) -> Problem:
        """For an input that its operation has accepted, so W may be directed."""
        return Problem.of(self.weights, self.responses(), rational=rational, directed=True)

    def problem_for(self, estimator: Estimator) -> Problem:
        """The same, as the estimator reads it."""
        keeps_sinks = estimator.method.sums_columns
        return Problem.of(self.weights, self.responses(), directed=True, keeps_sinks=keeps_sinks)

    def responses(self) -> Array:
        """y as the library takes it: NaN where unlabeled, and an indicator for each class."""
        labeled = self.labeled or []
        y = np.ones(len(labeled)) if self.y is None else np.array(self.y)
        if self.labels is not None:
            y = np.eye(max(self.labels, default=0) + 1)[self.labels]
        vertices = set(labeled) & set(range(self.size))
        if not len(vertices) == len(labeled) == len(y):
            raise InvalidInputError("labeled must list distinct vertices, one for each entry of y")
        responses = np.full((self.size, *y.shape[1:]), np.nan)
        responses[labeled] = y
        return responses


@dataclass(frozen=True)
class Operation:
    """What an operation takes and must return. Without a `method` it gives a named matrix."""

    name: str
    inputs: tuple[str, ...]
    output: str
    method: Method | None = None

    def estimator(self, given: Input) -> Estimator:
        assert self.method
        parameter = self.method.parameter
        value = getattr(given, parameter.name) if parameter else None
        return Estimator(self.method, value)

    @silenced(UnreachableWarning)  # Some cases are built to set these two off.
    @silenced(NotPsdWarning)
    def evaluate(self, library: Any, given: Input) -> dict[str, Array]:
        """The outputs by `jhf`, `jhf.exact` or `jhf.reference`, which share their names."""
        if "X" in self.inputs:
            return {"matrix": library.kernel_graph(given.X, given.bandwidth, given.kernel)}
        W = given.weights
        y = given.responses()
        if not self.method:
            return {"matrix": getattr(library.quantities(W, y, given.gamma or 0), self.name)}
        if "folds" in self.inputs:
            found = library.cross_validate(W, y, given.gammas, given.folds)
            return {"f": found.predictions[:, np.searchsorted(found.labeled, given.labeled or [])]}
        if "gammas" in self.inputs:
            return {"f": np.array([x.f for x in library.joint_harmonic_path(W, y, given.gammas)])}
        fit = self.estimator(given).fit(library, W, y)
        if "similarities" in self.inputs:
            return {"f": fit.predict(given.similarities)}
        if self.output == "classes":
            return {"classes": np.argmax(fit.f, axis=1)}
        return {"f": fit.f, "y_u": np.delete(fit.y, fit.labeled, axis=0)}


def _operations() -> Iterator[Operation]:
    graph = ("W", "labeled")
    for method in METHODS.values():
        own = (method.parameter.name,) if method.parameter else ()
        fit = (*graph, "y", *own)
        yield Operation(method.function, fit, "f", method)
        yield Operation(f"{method.function}_classes", (*graph, "labels", *own), "classes", method)
        if method.is_harmonic and not method.keeps_labels:
            yield Operation(f"{method.function}_predict", (*fit, "similarities"), "f", method)
    yield Operation("predict", (*graph, "y", "gamma", "similarities"), "f", JOINT)
    yield Operation("joint_harmonic_path", (*graph, "y", "gammas"), "f", JOINT)
    yield Operation("joint_harmonic_held_out", (*graph, "y", "gammas", "folds"), "f", JOINT)
    yield Operation("Delta_star_LL", graph, "matrix")
    yield Operation("M_LL", graph, "matrix")
    yield Operation("Gamma_LL_gamma", (*graph, "gamma"), "matrix")
    yield Operation("P", graph, "matrix")
    yield Operation("kernel_graph", ("X", "bandwidth", "kernel"), "matrix")


# The operations that give a method's scores
FITS = {method.function: method for method in METHODS.values()}
OPERATIONS = {operation.name: operation for operation in _operations()}


def operation_taking(name: str, arguments: Collection[str]) -> Operation:
    """The operation of that name, if it takes just these arguments; or else `ValueError`."""
    if name not in OPERATIONS:
        raise ValueError(f"no operation is named {name!r}")
    if set(arguments) != set(OPERATIONS[name].inputs):
        raise ValueError(f"{name} takes {', '.join(OPERATIONS[name].inputs)}")
    return OPERATIONS[name]
