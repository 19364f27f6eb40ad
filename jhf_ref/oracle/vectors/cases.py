"""The format of the golden vectors."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Literal, Self, TypeAlias, TypeVar

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from jhf_ref.errors import HarnessError
from jhf_ref.kernels import Kernel
from jhf_ref.oracle.documents import Document, by_depth, diffable, parse_json, reading
from jhf_ref.oracle.options import Feature
from jhf_ref.oracle.vectors import operations
from jhf_ref.oracle.vectors.operations import OPERATIONS, EdgeList, Input, Operation, Rows
from jhf_ref.trusted.tolerance import LabelRange
from jhf_ref.validation import Array

Refusal: TypeAlias = Literal["invalid_input", "not_unique", "no_minimizer", "too_large"]
_Digits: TypeAlias = Annotated[str, Field(pattern=r"^(0|-?[1-9]\.[0-9]{39}e[+-][0-9]+)$")]
_Share: TypeAlias = Annotated[float, Field(ge=0.0, le=1.0)]
_Entry = TypeVar("_Entry")
_Nested: TypeAlias = list[_Entry] | list[list[_Entry]] | list[list[list[_Entry]]]
_Row: TypeAlias = list[float | None]
Values: TypeAlias = Annotated[_Nested[float | None], by_depth(_Row, list[_Row], list[list[_Row]])]


class Expected(Document):
    """One output of an operation. An entry that nothing determines is null.

    For `classes`, each value is the share of the total score by which a class trails the best.
    """

    tolerance: float = Field(ge=0.0, description="On the absolute error of each entry.")
    float32_tolerance: float | None = Field(
        default=None, gt=0.0, description="If not 2²⁹ times that."
    )
    values: Values
    digits: _Nested[_Digits | None] | None = Field(
        default=None,
        description="The same values, to 40 significant digits. Large cases have none.",
    )
    scales: list[_Share] | list[list[_Share]] | None = Field(
        default=None,
        description="Shares of the tolerance, for the last axes of `values`: if responses or "
        "components differ.",
    )
    totals: list[float | None] | None = Field(
        default=None,
        description="If classes are graded, each vertex's total score over max|y|, by which ties "
        "are told. It is null where the labels code no classes.",
    )
    radius: float = Field(default=0.0, ge=0.0, description="With `totals`, the error of `values`.")

    @model_validator(mode="after")
    def _same_shape(self) -> Self:
        shape = self.array().shape
        if self.digits is not None and shape != np.array(self.digits, dtype=object).shape:
            raise ValueError("values and digits differ in shape")
        if self.scales is not None and self.shares().shape not in (shape[-1:], shape[-2:]):
            raise ValueError("scales must have one entry for each value, or for each response")
        if self.totals is not None and len(self.totals) != shape[0]:
            raise ValueError("totals must have one entry for each vertex")
        return self

    def array(self) -> Array:
        """The values, with NaN for null."""
        return np.array(self.values, dtype=float)

    def shares(self) -> Array:
        return np.array(self.scales or 1.0)

    def largest(self) -> float:
        return float(np.nan_to_num(abs(self.array())).max(initial=0))


class Case(Document):
    """An input, and every answer to it that is mathematically right.

    Attributes
    ----------
    id, tier, op : str
        A stable name, the tier that it begins with, and the operation.
    catches : str
        The bug that the case is there to catch.
    input
        The operation's arguments, as attributes; `arrays()` gives them as a solver gets them.
    expected : dict
        For each output, its `values` and their `tolerance`. It is empty if no result is right.
    refusals : list of str
        The codes of the refusals that are right.
    features : list of str
        What a program must declare to get the case.

    Examples
    --------
    >>> from jhf_ref import oracle
    >>> case = next(x for x in oracle.cases() if x.id.endswith("two-vertices/gamma-1"))
    >>> case.input.W, case.input.y
    ([[1.0, 0.5], [0.5, 1.0]], [1.0])
    """

    model_config = ConfigDict(json_schema_extra={"description": "An input and its right answers."})

    id: str = Field(pattern=r"^[a-z]+/[A-Za-z0-9_./+-]+$", description="Begins with the tier.")
    op: str = Field(json_schema_extra={"enum": [*OPERATIONS]})
    catches: str = Field(description="The bug that the case is there to catch.")
    features: list[Feature] = Field(default=[], description="A program must declare these.")
    graph: str | None = Field(
        default=None, description="The key in `graphs` that stands for input.W."
    )
    input: Input
    expected: dict[str, Expected] = Field(default={}, description="Absent if no result is right.")
    refusals: list[Refusal] = Field(default=[], description="The refusals that are right.")
    assumes: list[str] = Field(
        default=[], description="What `expected` rests on, and was not proved."
    )

    @model_validator(mode="after")
    def _fits_its_operation(self) -> Self:
        given = self.input.names()
        if self.graph:
            given.add("W")
        operation = operations.operation_taking(self.op, given)
        has_only_refusals = self.refusals and not self.expected
        if operation.output not in self.expected and not has_only_refusals:
            raise ValueError(f"a case needs expected.{operation.output}, or only refusals")
        if self.input.has_columns and "responses" not in self.features:
            raise ValueError("a y with columns needs the feature responses")
        return self

    @property
    def operation(self) -> Operation:
        return OPERATIONS[self.op]

    @property
    def tier(self) -> str:
        return self.id.partition("/")[0]

    @property
    def scale(self) -> Array:
        """What errors are relative to: each response's scale or, without labels, the answer."""
        if self.input.y:
            return LabelRange.of(np.array(self.input.y)).scale
        return np.array(self.expected[self.operation.output].largest())

    def peaks(self, values: Array) -> Array:
        """For each response, the largest size among `values` that are shaped like an output."""
        sizes = np.nan_to_num(np.abs(values))
        if self.input.has_columns and sizes.ndim:
            sizes = sizes.reshape(-1, sizes.shape[-1])
            return np.asarray(sizes.max(axis=0))
        return np.asarray(sizes.max(initial=0))

    def __str__(self) -> str:
        return self.id

    def __repr__(self) -> str:
        return f"Case({self.id!r})"


def features_of(has_columns: bool, is_directed: bool) -> list[Feature]:
    """Those that an input needs."""
    needs: dict[Feature, bool] = {"responses": has_columns, "directed": is_directed}
    return [name for name, is_needed in needs.items() if is_needed]


@dataclass(frozen=True)
class LazyCase:
    """A case that is built only if it is needed. `source` has the options that name its file."""

    id: str
    op: str
    build: Callable[[], Case]
    needs_edges: bool = False
    source: tuple[str, ...] = ()
    features: Sequence[Feature] = ()


class SparseRecipe(Document):
    """W is zero but for these entries."""

    n: int = Field(ge=1, le=operations.MOST_VERTICES_WITHOUT_EDGES)
    edges: EdgeList

    @cached_property
    def W(self) -> Rows:
        if self.edges.exceed(self.n):
            raise HarnessError("the ends of a graph's edge must be less than its n")
        rows: Rows = self.edges.matrix(self.n).toarray().tolist()
        return rows


class Recipe(Document):
    """W_ij = exp(−t). In float64, sum the squared differences of points i and j from the first
    column to the last, take the square root unless the kernel is Gaussian, and divide by the
    bandwidth: that is t. Round exp(−t) to the nearest float64.
    """

    source: str = Field(description="Where the points come from.")
    kernel: Kernel
    bandwidth: float = Field(gt=0.0)
    sha256: str = Field(description="Of W, row by row, as little-endian float64.")
    points: Rows = Field(min_length=1)

    @cached_property
    def W(self) -> Rows:
        W = portable_kernel(np.array(self.points), self.bandwidth, self.kernel)
        if checksum(W) != self.sha256:
            raise HarnessError(f"the W rebuilt for {self.source!r} does not match its checksum")
        rows: Rows = W.tolist()
        return rows


class VectorFile(Document):
    """Golden vectors of jhf-ref. Each number of an input stands for the nearest float64."""

    format: Literal[1] = Field(json_schema_extra={"enum": [1]})  # only old pydantics add it
    graphs: dict[str, Recipe | SparseRecipe] = Field(
        default={}, description="Large graphs that cases share."
    )
    cases: list[Case]

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        for name, count in Counter(case.id for case in self.cases).items():
            if count > 1:
                raise ValueError(f"{count} cases are named {name}")
        for case in self.cases:
            if case.graph and case.graph not in self.graphs:
                raise ValueError(f"{case.id} needs the graph {case.graph!r}, which is missing")
        return self

    @classmethod
    def read(cls, path: Path) -> Self:
        with reading(path) as text:
            return cls.model_validate(parse_json(text))

    def text(self) -> str:
        return diffable(self.model_dump(exclude_defaults=True)) + "\n"

    def entries(self, *source: str) -> list[LazyCase]:
        return [self._entry(case, source) for case in self.cases]

    def _entry(self, case: Case, source: tuple[str, ...]) -> LazyCase:
        build = partial(self._expanded, case)
        return LazyCase(case.id, case.op, build, case.input.needs_edges, source, case.features)

    def _expanded(self, case: Case) -> Case:
        """`case` with its W written out."""
        if not case.graph:
            return case
        given = case.input.but(W=self.graphs[case.graph].W)
        return case.model_copy(update={"input": given, "graph": None})


def portable_kernel(points: Array, bandwidth: float, kernel: Kernel) -> Array:
    """A kernel's weights, with the same bits on every machine.

    IEEE 754 fixes the result of every step but exp, which mpmath computes in whole numbers.
    """
    from mpmath import MPContext  # slow to import, and only large graphs need it

    squared = np.zeros((len(points), len(points)))
    for column in points.T:
        difference = column[:, None] - column
        squared += difference * difference
    powers = squared if kernel == "gaussian" else np.sqrt(squared)
    distinct, index = np.unique(powers / bandwidth, return_inverse=True)
    context = MPContext()
    context.prec = 128
    return np.array([float(context.exp(-t)) for t in distinct.tolist()])[index]


def checksum(W: Array) -> str:
    return hashlib.sha256(W.astype("<f8").tobytes()).hexdigest()
