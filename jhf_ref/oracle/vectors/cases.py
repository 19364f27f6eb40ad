"""The format of the golden vectors."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
from pydantic import Field, model_validator

from jhf_ref.oracle.documents import Document, diffable, parse_json, reading
from jhf_ref.oracle.vectors.inputs import Array, Input
from jhf_ref.oracle.vectors.operations import OPERATIONS
from jhf_ref.oracle.vectors.recipes import Recipe

Refusal: TypeAlias = Literal["invalid_input", "not_unique", "no_minimizer", "too_large"]
_Digits: TypeAlias = Annotated[str, Field(pattern=r"^(0|-?[1-9]\.[0-9]{39}e[+-][0-9]+)$")]


class Expected(Document):
    """One output of an operation. An entry that nothing determines is null."""

    tolerance: float = Field(ge=0.0, description="On the absolute error of each entry.")
    values: list[float | None] | list[list[float | None]]
    digits: list[_Digits | None] | list[list[_Digits | None]] = Field(
        description="The same values, to 40 significant digits."
    )

    @model_validator(mode="after")
    def _same_shape(self) -> Self:
        if np.shape(self.array()) != np.array(self.digits, dtype=object).shape:
            raise ValueError("values and digits differ in shape")
        return self

    def array(self) -> Array:
        """The values, with NaN for null."""
        return np.array(self.values, dtype=float)


class Case(Document):
    """An input, and every answer to it that is mathematically right."""

    id: str = Field(pattern=r"^[a-z]+/[A-Za-z0-9_./+-]+$", description="Begins with the tier.")
    op: str = Field(json_schema_extra={"enum": [*OPERATIONS]})
    catches: str = Field(description="The bug that the case is there to catch.")
    graph: str | None = Field(None, description="The key in `graphs` that stands for input.W.")
    input: Input
    expected: dict[str, Expected] = Field({}, description="Absent if no result is right.")
    refusals: list[Refusal] = Field([], description="The refusals that are right.")

    @model_validator(mode="after")
    def _fits_its_operation(self) -> Self:
        if self.op not in OPERATIONS:
            raise ValueError(f"no operation is named {self.op!r}")
        operation = OPERATIONS[self.op]
        if {*self.input.given(), *(["W"] if self.graph else [])} != set(operation.inputs):
            raise ValueError(f"{self.op} takes {', '.join(operation.inputs)}")
        if operation.output not in self.expected and (self.expected or not self.refusals):
            raise ValueError(f"a case needs expected.{operation.output}, or only refusals")
        return self

    @property
    def tier(self) -> str:
        return self.id.partition("/")[0]

    def __str__(self) -> str:
        return self.id

    def __repr__(self) -> str:
        return f"Case({self.id!r})"


class VectorFile(Document):
    """Golden vectors of jhf-ref. Each number of an input stands for the nearest float64."""

    format: Literal[1] = Field(json_schema_extra={"enum": [1]})  # only old pydantics add it
    graphs: dict[str, Recipe] = Field(default={}, description="Large graphs that cases share.")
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

    def expanded(self, case: Case) -> Case:
        """`case` with its W written out."""
        if not case.graph:
            return case
        given = case.input.model_copy(update={"W": self.graphs[case.graph].W})
        return case.model_copy(update={"input": given, "graph": None})


def schema() -> dict[str, Any]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | VectorFile.model_json_schema()
