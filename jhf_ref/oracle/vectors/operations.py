"""The operations that can be graded. Each method gives two: its scores, and its classes."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from jhf_ref.errors import NotPsdWarning, UnreachableWarning, silenced
from jhf_ref.methods import JOINT, METHODS, Estimator, Method
from jhf_ref.oracle.vectors.inputs import Input
from jhf_ref.validation import Array, checked_weights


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
        return Estimator(self.method, parameter and getattr(given, parameter.name))

    @silenced(UnreachableWarning)  # Both are meant.
    @silenced(NotPsdWarning)
    def evaluate(self, library: Any, given: Input) -> dict[str, Array]:
        """The outputs by `jhf`, `jhf.exact` or `jhf.reference`, which share their names."""
        if "X" in self.inputs:
            return {"matrix": library.kernel_graph(given.X, given.bandwidth, given.kernel)}
        W, y = given.weights, given.responses()
        if not self.method:
            return {"matrix": getattr(library.quantities(W, y, given.gamma or 0), self.name)}
        if self.method.takes_directed:
            checked_weights(W)  # The protocol's W is symmetric.
        fit = self.estimator(given).fit(library, W, y)
        if "similarities" in self.inputs:
            return {"f": fit.predict(given.similarities)}
        if self.output == "classes":
            return {"classes": np.argmax(fit.f, axis=1)}
        return {"f": fit.f, "y_u": fit.y[np.isnan(y)]}


def _operations() -> Iterator[Operation]:
    graph = ("W", "labeled")
    for method in METHODS.values():
        own = (method.parameter.name,) if method.parameter else ()
        if method.function in FITS:
            yield Operation(method.function, (*graph, "y", *own), "f", method)
        yield Operation(f"{method.function}_classes", (*graph, "labels", *own), "classes", method)
    yield Operation("predict", (*graph, "y", "gamma", "similarities"), "f", JOINT)
    yield Operation("Delta_star_LL", graph, "matrix")
    yield Operation("M_LL", graph, "matrix")
    yield Operation("Gamma_LL_gamma", (*graph, "gamma"), "matrix")
    yield Operation("P", graph, "matrix")
    yield Operation("kernel_graph", ("X", "bandwidth", "kernel"), "matrix")


# The operations that give a method's scores. Those are stored to 40 digits, so need a formula.
FITS = {method.function: method for method in METHODS.values() if method.formula}
OPERATIONS = {operation.name: operation for operation in _operations()}


def operation_taking(name: str, arguments: Collection[str]) -> Operation:
    """The operation of that name, if it takes just these arguments; or else `ValueError`."""
    if name not in OPERATIONS:
        raise ValueError(f"no operation is named {name!r}")
    if set(arguments) != set(OPERATIONS[name].inputs):
        raise ValueError(f"{name} takes {', '.join(OPERATIONS[name].inputs)}")
    return OPERATIONS[name]
