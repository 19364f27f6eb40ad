"""The format of the golden vectors."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Literal, Self, TypeAlias

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from jhf_ref.errors import HarnessError
from jhf_ref.kernels import Kernel
from jhf_ref.oracle.documents import Document, diffable, parse_json, reading
from jhf_ref.oracle.vectors import operations
from jhf_ref.oracle.vectors.operations import OPERATIONS, EdgeList, Input, Operation, Rows
from jhf_ref.trusted.tolerance import LabelRange
from jhf_ref.validation import Array

Refusal: TypeAlias = Literal["invalid_input", "not_unique", "no_minimizer", "too_large"]
_Digits: TypeAlias = Annotated[str, Field(pattern=r"^(0|-?[1-9]\.[0-9]{39}e[+-][0-9]+)$")]


class Expected(Document):
    """One output of an operation. An entry that nothing determines is null.

    For `classes`, each value is the share of the total score by which a class trails the best.
    """

    tolerance: float = Field(ge=0.0, description="On the absolute error of each entry.")
    float32_tolerance: float | None = Field(
        default=None, gt=0.0, description="If not 2²⁹ times that."
    )
    values: list[float | None] | list[list[float | None]]
    digits: list[_Digits | None] | list[list[_Digits | None]] | None = Field(
        default=None,
        description="The same values, to 40 significant digits. Large cases have none.",
    )
    scales: list[Annotated[float, Field(gt=0.0, le=1.0)]] | None = Field(
        default=None, description="Each entry's share of the tolerance, if components differ."
    )
    totals: list[float] | None = Field(
        default=None,
        description="If signs are graded, the fit to |y|/max|y|, by which ties are told.",
    )
    radius: float = Field(default=0.0, ge=0.0, description="With `totals`, the error of `values`.")

    @model_validator(mode="after")
    def _same_shape(self) -> Self:
        shape = self.array().shape
        if self.digits is not None and shape != np.array(self.digits, dtype=object).shape:
            raise ValueError("values and digits differ in shape")
        for column in (self.scales, self.totals):
            if column is not None and shape != (len(column),):
                raise ValueError("scales and totals must have one entry for each value")
        return self

    def array(self) -> Array:
        """The values, with NaN for null."""
        return np.array(self.values, dtype=float)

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
        return self

    @property
    def operation(self) -> Operation:
        return OPERATIONS[self.op]

    @property
    def tier(self) -> str:
        return self.id.partition("/")[0]

    @property
    def scale(self) -> float:
        """What errors are relative to: the labels' scale or, without labels, the answer."""
        if self.input.y:
            return float(LabelRange.of(np.array(self.input.y)).scale)
        return self.expected[self.operation.output].largest()

    def __str__(self) -> str:
        return self.id

    def __repr__(self) -> str:
        return f"Case({self.id!r})"


@dataclass(frozen=True)
class LazyCase:
    """A case that is built only if it is needed. `source` has the options that name its file."""

    id: str
    op: str
    build: Callable[[], Case]
    needs_edges: bool = False
    source: tuple[str, ...] = ()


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
        return [
            LazyCase(x.id, x.op, partial(self._expanded, x), x.input.needs_edges, source)
            for x in self.cases
        ]

    def _expanded(self, case: Case) -> Case:
        """`case` with its W written out."""
        if not case.graph:
            return case
        given = case.input.model_copy(update={"W": self.graphs[case.graph].W})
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
