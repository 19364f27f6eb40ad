"""A graph in words: a small one as its matrix, and a large one by its shape or its edges."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, groupby
from typing import Any, TypeAlias

import numpy as np

_Weights: TypeAlias = Sequence[Sequence[Fraction]]

_MOST_ROWS = 6  # of a matrix that is written out


def graph(W: _Weights, y: Sequence[Fraction | None]) -> str:
    if len(W) <= _MOST_ROWS:
        return f"W = {value(W)}, y = {value(y)}"
    return f"W = {value(W)} on {len(W)} vertices, y = {value(y)}"


def value(x: Any) -> str:
    """A number, a vector or a symmetric matrix. None marks an unlabeled vertex."""
    if np.ndim(x) == 0:
        return "?" if x is None else str(x)
    if len(x) <= _MOST_ROWS:
        return f"[{', '.join(map(value, x))}]"
    if np.ndim(x) == 1:
        return f"({_by_value(x)})"
    loops = [row[i] for i, row in enumerate(x)]
    return f"({_shape(x) or ', '.join(_edges(x)) or 'no edges'}; loops {_by_value(loops)})"


def _by_value(entries: Sequence[Fraction | None]) -> str:
    places: dict[Fraction | None, list[int]] = {}
    for i, entry in enumerate(entries):
        places.setdefault(entry, []).append(i)
    return ", ".join(f"{value(entry)} at {_vertices(at)}" for entry, at in places.items())


def _vertices(vertices: Sequence[int]) -> str:
    """Such as 4, or {0, 2..9}."""
    runs = []
    for _, run in groupby(enumerate(vertices), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (vertex for _, vertex in run)
        runs.append(f"{first}..{rest[-1]}" if rest else str(first))
    return runs[0] if len(vertices) == 1 else f"{{{', '.join(runs)}}}"


def _shape(W: _Weights) -> str:
    """A name, if all edges have one weight and form a clique, a star, or a path in order."""
    n = len(W)
    edges = [(i, j) for i, j in combinations(range(n), 2) if W[i][j]]
    weights = {W[i][j] for i, j in edges}
    if len(weights) != 1:
        return ""
    with_weight = f"with edges of weight {weights.pop()}"
    hubs = set(range(n)).intersection(*edges)
    if len(edges) == n * (n - 1) // 2:
        return f"a clique {with_weight}"
    if len(edges) == n - 1 and hubs:
        return f"a star around {hubs.pop()} {with_weight}"
    return f"a path {with_weight}" if edges == [(i, i + 1) for i in range(n - 1)] else ""


def _edges(W: _Weights) -> Iterator[str]:
    """Twins, which have the same weight to each other vertex, are listed together."""
    classes: list[list[int]] = []
    for i in range(len(W)):
        twins = next((each for each in classes if _are_twins(W, each[0], i)), None)
        if twins is None:
            classes.append([i])
        else:
            twins.append(i)
    for place, first in enumerate(classes):
        if len(first) > 1 and W[first[0]][first[1]]:
            yield f"within {_vertices(first)}: {W[first[0]][first[1]]}"
        for second in classes[place + 1 :]:
            if W[first[0]][second[0]]:
                yield f"{_vertices(first)}–{_vertices(second)}: {W[first[0]][second[0]]}"


def _are_twins(W: _Weights, i: int, j: int) -> bool:
    return all(W[i][k] == W[j][k] for k in range(len(W)) if k not in (i, j))
