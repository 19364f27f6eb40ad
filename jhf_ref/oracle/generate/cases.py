"""From a bare input to a case, with the checks that make it fair for its tier."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from jhf_ref import methods
from jhf_ref.errors import InvalidInputError
from jhf_ref.methods.record import Parameter
from jhf_ref.oracle.generate import ESTIMATORS, tolerances, truth
from jhf_ref.oracle.generate.graphs import uniform
from jhf_ref.oracle.grading.grade import ILL_CONDITIONED
from jhf_ref.oracle.options import Feature
from jhf_ref.oracle.vectors.cases import Case, Recipe, SparseRecipe, VectorFile, features_of
from jhf_ref.oracle.vectors.operations import OPERATIONS, Input, Operation
from jhf_ref.validation import Array

_PLAIN_TIERS = ("core/", "fuzz/")
_WORST_CORE_CONDITION = 10**4
_LEAST_ANSWER_OVER_TOLERANCE = 2**16


class UnfairCaseError(Exception):
    """An input does not belong in the tier that it was written for."""


@dataclass(frozen=True)
class Scene:
    """A labeled graph that several operations are tried on.

    Scenes of one name share their W, and a `variant` tells their cases apart. The features that an
    input needs are found from it; `features` are any others that its cases are to wait for. Only
    a scene that `has_gaps` may have, in `core`, entries or vertices that no label determines.
    """

    name: str
    catches: str
    W: Array | Recipe | SparseRecipe  # A recipe is stored once, in place of each case's W.
    labels: Mapping[int, Any]  # a response or a row of them, in the order of `labeled`
    ops: Sequence[str] = ESTIMATORS
    gammas: Sequence[float] = (0, 0.3, 4)
    refusals: Sequence[str] = ()
    similarities: Any = None
    alphas: Sequence[float] | None = None
    folds: Sequence[Sequence[int]] | None = None
    variant: str = ""
    features: Sequence[Feature] = ()
    has_gaps: bool = False

    def cases(self, tier: str) -> Iterator[Case]:
        """One for each operation, and for each value of its parameter if it has one."""
        W = self.W if isinstance(self.W, np.ndarray) else self.W.W
        new_cases = uniform(1, 3, len(W)) if self.similarities is None else self.similarities
        labels = {"labeled": [*self.labels], "y": [*self.labels.values()]}
        grids = {"gammas": self.gammas, "folds": self.folds or _dealt([*self.labels])}
        shared: dict[str, Any] = {
            "W": W,
            **labels,
            **grids,
            "similarities": new_cases,
            "features": self.features,
            "has_gaps": self.has_gaps,
        }
        for op in self.ops:
            for name, parameter in self._variants(OPERATIONS[op]).items():
                case = case_of(tier, op, name, self.catches, *self.refusals, **shared, **parameter)
                if W is not self.W:
                    bare = case.input.but(W=None)
                    case = case.model_copy(update={"graph": self.name, "input": bare})
                yield case

    def _variants(self, operation: Operation) -> dict[str, dict[str, Any]]:
        """By the name of each case, the value of the operation's parameter if it has one."""
        stem = f"{self.name}/{self.variant}" if self.variant else self.name
        for name, parameter in methods.PARAMETERS.items():
            if name in operation.inputs:
                values = self._values_of(parameter)
                return {f"{stem}/{name}-{value:g}": {name: value} for value in values}
        return {stem: {}}

    def _values_of(self, parameter: Parameter) -> Sequence[float]:
        if parameter is methods.JOINT.parameter:
            return self.gammas
        if parameter is methods.SPREADING.parameter and self.alphas:
            return self.alphas
        sample = parameter.grid[2::2]  # The whole grid would make too many cases.
        return sample or parameter.grid


def _dealt(labeled: list[int]) -> list[list[int]]:
    """Up to three folds, which are neither sorted nor all of one size."""
    return [labeled[start::3][::-1] for start in (1, 0, 2) if labeled[start::3]]


def vector_file(tier: str, scenes: Sequence[Scene], others: Iterable[Case] = ()) -> VectorFile:
    graphs = {scene.name: scene.W for scene in scenes if not isinstance(scene.W, np.ndarray)}
    cases = [*(case for scene in scenes for case in scene.cases(tier)), *others]
    return VectorFile(format=1, graphs=graphs, cases=sorted(cases, key=lambda case: case.id))


def case_of(
    tier: str,
    op: str,
    name: str,
    catches: str,
    *refusals: str,
    features: Sequence[Feature] = (),
    has_gaps: bool = False,
    **arguments: Any,
) -> Case:
    """The case of `op` on those `arguments` that it takes.

    `UnfairCaseError` is raised if it does not suit the tier, or if `refusals` are not the codes
    of its right refusals. A directed graph that may be refused needs no feature.
    """
    id = f"{tier}/{op}/{name}"
    operation = OPERATIONS[op]
    given = _input(operation, arguments)
    codes: list[str] = []
    if operation.output == "classes":
        lags = truth.lags(operation, given)
        _require(lags is not None, f"{id}: its classes are not determined")
        expected = {"classes": lags}
    else:
        try:
            right, codes = truth.right_answers(operation, given)
        except ArithmeticError as error:
            raise UnfairCaseError(f"{id}: {error}") from None
        if right and id.startswith(_PLAIN_TIERS) and not has_gaps:
            _require_no_gaps(id, given, right[operation.output])
        limits = _fair_tolerances(id, operation, given, right) if right else [0.0]
        in_float32 = tolerances.in_float32(given, max(limits), tier)
        expected = {key: truth.stored(x, limits, in_float32) for key, x in right.items()}
    is_directed = bool(expected and given.W) and given.problem().directed
    if is_directed and refusals:
        codes.append(InvalidInputError.code)
    needed = [*features, *features_of(given.has_columns, is_directed and not refusals)]
    _require(tuple(codes) == refusals, f"{id}: its right refusals are {codes}")
    parts = {"id": id, "op": op, "catches": catches, "input": given, "refusals": codes}
    return Case.model_validate(parts | {"features": needed, "expected": expected})


def _input(operation: Operation, arguments: dict[str, Any]) -> Input:
    if "labels" in operation.inputs:  # Each distinct response is a class.
        arguments["labels"] = np.unique(arguments["y"], return_inverse=True)[1]
    taken = {key: np.asarray(arguments[key]).tolist() for key in {*operation.inputs} - {"folds"}}
    if "folds" in operation.inputs:
        taken["folds"] = list(map(list, arguments["folds"]))
    if operation.output == "matrix" and "labeled" in taken:
        taken["labeled"].sort()  # then there is only one way to order the rows
    return Input.model_validate(taken)


def _fair_tolerances(
    id: str, operation: Operation, given: Input, right: dict[str, Array]
) -> list[float]:
    """Each response has the tolerance that it would have alone. One of zeros must get zeros."""
    if not given.has_columns:
        return [_fair_tolerance(id, operation, given, right)]
    found = []
    for j, alone in enumerate(given.each_response()):
        own = {name: values[..., j] for name, values in right.items()}
        found.append(_fair_tolerance(id, operation, alone, own) if any(alone.y or []) else 0.0)
    _require(any(found), f"{id}: zeros would pass")
    return found


def _fair_tolerance(id: str, operation: Operation, given: Input, right: dict[str, Array]) -> float:
    main = right[operation.output]
    scale = Fraction(np.abs(given.y).max()) if given.y else tolerances.size(main)
    if id.startswith("hard/"):
        tolerance = tolerances.entrywise(operation, given, right, scale)
    else:
        round_off = tolerances.round_off(operation, given) if given.W else scale
        tolerance = tolerances.normwise(given, round_off)
    faint = _LEAST_ANSWER_OVER_TOLERANCE * tolerance
    _require(tolerances.size(main) > faint, f"{id}: zeros would come close to passing")
    if not id.startswith(_PLAIN_TIERS):
        return tolerance

    # The paper's formulas must apply as printed, and every output must be worth grading.
    is_fair = round_off <= _WORST_CORE_CONDITION * scale or ILL_CONDITIONED in id
    _require(is_fair, f"{id}: its condition is {float(round_off / scale):.2g}")
    for name, values in right.items():
        is_faint = 0 < tolerances.size(values) <= faint
        _require(not is_faint, f"{id}: zeros would come close to passing for {name}")
    return tolerance


def _require_no_gaps(id: str, given: Input, main: Array) -> None:
    _require(None not in main, f"{id}: an entry is undetermined")
    if given.W:
        problem = given.problem()
        _require(problem.unlabeled.size > 0, f"{id}: every vertex is labeled")
        _require(not problem.unreachable.any(), f"{id}: a component has no label")


def _require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise UnfairCaseError(otherwise)
