"""Check a certificate of a verdict on a graph learner's answer.

    python -I -S check_certificate.py FILE.json

This prints the verdict that it has proved and exits 0, or says what fails and exits 1. It stands
alone, needs only the standard library, and computes in whole numbers. Floats are compared, or
taken apart exactly, and never added.

A certificate holds a claim and a witness. Parts 1 to 3 say what the claim means: each method's fit
f is part of the solution of linear equations Ax = b, and an answer is right if it is near f and
keeps its classes. Parts 4 and 5 check a witness. A bad one can only get the claim rejected.
"""

from __future__ import annotations

import gc
import hashlib
import json
import math
import re
import struct
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain
from operator import mul
from pathlib import Path
from typing import Any, NamedTuple

FORMAT = 1
MAX_BYTES = 2**28
MAX_VALUES = 2**25
MAX_BITS = 2**16
MAX_STEPS = 10**9  # in one stage of the check: about a minute
LEAST_TOLERANCE = Fraction(1, 2**50)
HEXADECIMAL = re.compile("-?[0-9a-f]+")
NEEDLESS_ESCAPE = re.compile(rb"\\(/|u00[2-6]|u007[0-9aA])")
PARAMETERS = {
    "joint": ["gamma"],
    "clamped": [],
    "supervised": [],
    "semi_supervised": [],
    "soft": ["eta"],
    "spreading": ["alpha"],
}

Row = dict[int, int]  # the entries of a sparse matrix's row, by column
Labels = tuple[float, ...]  # one for each vertex, and 0 where it is unlabeled
Interval = tuple[int, int]


class RejectedError(Exception):
    """The certificate is malformed or too large, or its witness does not prove its verdict."""


class TooLargeError(RejectedError):
    """The check would take too long."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise RejectedError(otherwise)


def require_time_for(products: int, left_bits: int, right_bits: int) -> None:
    """A step is about what one product of short numbers takes."""
    steps = products * (left_bits + 256) * (right_bits + 256) // 256**2
    if steps > MAX_STEPS:
        raise TooLargeError(f"checking would take {steps:,} steps, and the limit is {MAX_STEPS:,}")


# 1. Reading the claim


def require_small(text: bytes) -> None:
    if len(text) > MAX_BYTES or sum(map(text.count, (b",", b"[", b"{"))) > MAX_VALUES:
        raise TooLargeError(f"the file has over {MAX_BYTES:,} bytes or {MAX_VALUES:,} values")


def parse(text: bytes) -> Any:
    """Each word has one spelling, so that a reader as plain as Coq's finds the same claim."""
    require_small(text)
    is_plain = not NEEDLESS_ESCAPE.search(text.replace(b"\\\\", b""))
    require(is_plain, "a character from the space to z is written as a needless escape")
    try:
        return json.loads(text.decode("utf-8-sig"), object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise RejectedError(f"the file is not JSON in UTF-8: {error}") from None


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Readers differ on which of two values counts."""
    record = dict(pairs)
    require(len(record) == len(pairs), "a key is repeated")
    return record


def fields(value: Any, name: str, keys: Sequence[str], notes: Sequence[str] = ()) -> list[Any]:
    is_record = isinstance(value, dict) and value.keys() - notes == set(keys)
    require(is_record, f"{name} must be an object with just the keys {list(keys)}")
    return [value[key] for key in keys]


def listed(value: Any, name: str, length: int | None = None) -> list[Any]:
    require(isinstance(value, list), f"{name} must be a list")
    require(length in (None, len(value)), f"{name} must have the length {length}")
    return list(value)


def is_whole(value: Any, least: int, most: int) -> bool:
    return type(value) is int and least <= value <= most


def number(value: Any) -> float:
    """A JSON number stands for the nearest float64."""
    is_finite = type(value) in (int, float) and abs(value) <= sys.float_info.max
    require(is_finite, "a weight, label, score or setting is not a finite number")
    return float(value)


def hexadecimal(values: Any, name: str, length: int) -> list[int]:
    texts = listed(values, name, length)
    are_whole = all(isinstance(text, str) and HEXADECIMAL.fullmatch(text) for text in texts)
    require(are_whole, f"{name} must hold whole numbers in hexadecimal, such as '-1f'")
    return [int(text, 16) for text in texts]


def score(value: Any) -> float | Fraction:
    """An entry of the answer. Null is NaN, and a number that is no float64 is a quotient."""
    if value is None:
        return math.nan
    if value in ("inf", "-inf"):
        return float(value)
    if not isinstance(value, str):
        return number(value)
    require(len(value) <= MAX_BITS // 4, "a quotient is too long")
    numerator, denominator = hexadecimal(value.split("/", 2), "a quotient", 2)
    is_in_range = abs(numerator) < denominator * int(sys.float_info.max)
    require(is_in_range, "a quotient is beyond the range of float64")
    return Fraction(numerator, denominator)


def is_finite(value: float | Fraction) -> bool:
    return -math.inf < value < math.inf


class Claim:
    """All of a certificate but its witness. `y` holds the row of each labeled vertex."""

    def __init__(self, document: Any) -> None:
        is_known = isinstance(document, dict) and is_whole(document.get("format"), FORMAT, FORMAT)
        require(is_known, f"this is not a certificate of format {FORMAT}")
        keys = ["format", "verdict", "judged", "method", "parameters", "tolerance"]
        keys += ["directed", "edges", "y", "answer", "witness"]
        fields(document, "a certificate", keys, notes=("version", "classes", "comment"))
        self.verdict = document["verdict"]
        require(self.verdict in ("right", "wrong"), "the verdict must be right or wrong")
        self.judged = document["judged"]
        require(self.judged in ("scores", "scores and classes", "classes"), "unknown `judged`")
        self.tolerance = number(document["tolerance"])
        require(self.tolerance >= 0, "the tolerance is negative")
        self._read_method(document["method"], document["parameters"])
        self._read_tables(listed(document["y"], "y"), document["answer"])
        self._read_graph(document["directed"], listed(document["edges"], "edges"))

    def _read_method(self, method: Any, parameters: Any) -> None:
        require(method in list(PARAMETERS), f"the method must be one of {list(PARAMETERS)}")
        self.method = method
        (value,) = fields(parameters, "parameters", PARAMETERS[method]) or [0]
        self.parameter = math.inf if (method, value) == ("joint", "inf") else number(value)
        require(self.parameter >= 0, "the parameter is negative")
        require(method != "soft" or self.parameter > 0, "eta must be positive")
        require(method != "spreading" or self.parameter < 1, "alpha must be below 1")
        # Where no label reaches, a fit that decays is 0, and any other is undetermined.
        self.decays = method == "spreading" or (method == "joint" and self.parameter > 0)

    def _read_tables(self, y: list[Any], answer: Any) -> None:
        self.n = len(y)
        answer = listed(answer, "the answer", self.n)
        if not any(isinstance(row, list) for row in y):
            y = [None if label is None else [label] for label in y]
            answer = [[entry] for entry in answer]
        rows = {i: listed(row, "a row of y") for i, row in enumerate(y) if row is not None}
        self.k = max(map(len, rows.values()), default=0)
        require(self.k, "there is no label")
        require(self.k == 1 or self.judged != "classes", "classes come in one column")
        self.y = {i: [*map(number, listed(row, "a row of y", self.k))] for i, row in rows.items()}
        self.answer = [[*map(score, listed(row, "a row of the answer", self.k))] for row in answer]

    def _read_graph(self, directed: Any, edges: list[Any]) -> None:
        require(isinstance(directed, bool), "`directed` must be true or false")
        takes_directed = self.method in ("clamped", "spreading")
        require(takes_directed or not directed, "this method takes no directed graph")
        self.directed = directed
        self.edges = []
        last = -1
        for edge in edges:
            require(type(edge) is list and len(edge) == 3, "an edge must be [i, j, weight]")
            i, j, weight = edge
            require(is_whole(i, 0, self.n - 1), "an edge starts at no vertex")
            require(is_whole(j, 0 if directed else i, self.n - 1), "an edge ends out of range")
            require(i * self.n + j > last, "the edges are out of order, or one is repeated")
            last = i * self.n + j
            require(number(weight) > 0, "a weight is not positive")
            self.edges.append((i, j, float(weight)))
        ends = {end for i, j, _ in self.edges for end in (i, j)}
        require(len(ends) == self.n, "a vertex has no edge, not even a loop")

    def labels(self, values: dict[int, float]) -> Labels:
        return tuple(values.get(i, 0.0) for i in range(self.n))

    def response(self, j: int) -> dict[int, float]:
        return {i: row[j] for i, row in self.y.items()}

    def input_hash(self) -> str:
        """That of the report, by which a reader can tell whose graph and answer these are."""
        digest = hashlib.sha256(struct.pack("<ii?", self.n, self.k, self.directed))
        y: list[Any] = [self.y.get(i, [math.nan] * self.k) for i in range(self.n)]
        for row in y + self.answer:
            digest.update(struct.pack(f"<{self.k}d", *row))
        for edge in self.edges:
            digest.update(struct.pack("<iid", *edge))
        for place, g in enumerate(chain.from_iterable(self.answer)):
            if isinstance(g, Fraction) and g != float(g):
                digest.update(f"{place:x}:{g.numerator:x}/{g.denominator:x};".encode())
        return digest.hexdigest()


# 2. The equations of each method


def bracket(value: float | Fraction, bits: int) -> Interval:
    """The whole numbers next below and above value·2^bits, which are equal if that is whole."""
    numerator, denominator = value.as_integer_ratio()
    quotient, remainder = divmod(numerator << bits, denominator)
    return quotient, quotient + (remainder > 0)


def times_root(value: int, square: int) -> Interval:
    """The same for value·√square."""
    low = math.isqrt(value**2 * square)
    high = low + (low**2 < value**2 * square)
    return (low, high) if value >= 0 else (-high, -low)


def dot(row: Row, x: Sequence[int]) -> int:
    return sum(map(mul, row.values(), map(x.__getitem__, row)))


def width(numbers: Iterable[int]) -> int:
    return max(map(int.bit_length, numbers), default=0)


def transposed(rows: list[Row]) -> list[Row]:
    columns: list[Row] = [{} for _ in rows]
    for i, row in enumerate(rows):
        for j, entry in row.items():
            columns[j][i] = entry
    return columns


def search(links: Sequence[Iterable[int]], start: Iterable[int]) -> set[int]:
    """All that the links lead to, in any number of steps."""
    found = set(start)
    waiting = list(found)
    while waiting:
        new = set(links[waiting.pop()]) - found
        found |= new
        waiting += new
    return found


class Graph:
    """`W` holds the weights times 2^bits, which makes them whole, and the γ of a joint fit too."""

    def __init__(self, claim: Claim) -> None:
        numbers = {weight for _, _, weight in claim.edges}
        if claim.method == "joint" and is_finite(claim.parameter):
            numbers.add(claim.parameter)
        self.bits = width(value.as_integer_ratio()[1] for value in numbers) - 1
        require_time_for(16 * len(claim.edges), width([int(max(numbers))]) + self.bits, 0)
        self.W: list[Row] = [{} for _ in range(claim.n)]
        for i, j, weight in claim.edges:
            self.W[i][j] = bracket(weight, self.bits)[0]
            if not claim.directed:
                self.W[j][i] = self.W[i][j]
        self.columns = transposed(self.W) if claim.directed else self.W

        # A vertex is reached if its fit reads a label.
        if claim.method == "supervised":
            self.reached = {i for j in claim.y for i in self.columns[j]}
        else:
            self.reached = search(self.columns, claim.y)

        # Each component is named by its first vertex, and ignores direction.
        links = [[*row, *column] for row, column in zip(self.W, self.columns, strict=True)]
        self.component: dict[int, int] = {}
        for i in range(claim.n):
            if i not in self.component:
                self.component |= dict.fromkeys(search(links, [i]), i)


class Equations:
    """Ax = By, for the labels y of any one response. All rows have a common factor.

    The first n unknowns are the fit f, and two methods have n more. An unknown that its method
    leaves out has the equation x = 0. In spreading, f and y are divided by √`degrees`.
    """

    def __init__(self, claim: Claim, graph: Graph) -> None:
        self.claim = claim
        self.graph = graph
        self.unit = 1 << graph.bits
        self.is_joint = claim.method == "joint" and is_finite(claim.parameter)
        size = 2 * claim.n if self.is_joint or claim.method == "semi_supervised" else claim.n
        self.A: list[Row] = [{i: self.unit} for i in range(size)]
        self.B: list[Row] = [{} for _ in range(size)]
        self.degrees: list[int] = []
        if claim.method == "spreading":
            self.degrees = [sum(column.values()) or self.unit for column in graph.columns]
        write_rows_of = getattr(self, f"_{claim.method}")
        for i in graph.reached:
            write_rows_of(i)

    def _to_labels(self, i: int) -> Row:
        return {j: w for j, w in self.graph.W[i].items() if j in self.claim.y}

    def _laplacian(self, i: int) -> Row:
        """Row i of Δ = D − W. In a directed graph, edges to unreached vertices do not count."""
        row = {j: -w for j, w in self.graph.W[i].items() if j != i and j in self.graph.reached}
        row[i] = -sum(row.values())
        return row

    def _clamped(self, i: int) -> None:
        """f = y on the labeled vertices L, and Δf = 0 on the rest, U."""
        if i in self.claim.y:
            self.B[i] = {i: self.unit}
        else:
            self.A[i] = self._laplacian(i)

    def _supervised(self, i: int) -> None:
        """f is the weighted average of the labeled neighbors."""
        self.B[i] = self._to_labels(i)
        self.A[i] = {i: sum(self.B[i].values())}

    def _semi_supervised(self, i: int) -> None:
        """Df = Wh on L and Δf = 0 on U, where the other unknowns, h, are the clamped fit."""
        n = self.claim.n
        weights = self.graph.W[i]
        if i in self.claim.y:
            self.A[i] = {i: sum(weights.values())} | {n + j: -w for j, w in weights.items()}
            self.B[n + i] = {i: self.unit}
        else:
            self.A[i] = self._laplacian(i)
            self.A[n + i] = {n + j: entry for j, entry in self.A[i].items()}

    def _soft(self, i: int) -> None:
        """f + ηΔf = y on L, and ηΔf = 0 on U, for η = p/q."""
        p, q = self.claim.parameter.as_integer_ratio()
        self.A[i] = {j: p * entry for j, entry in self._laplacian(i).items()}
        if i in self.claim.y:
            self.A[i][i] += q * self.unit
            self.B[i] = {i: q * self.unit}

    def _spreading(self, i: int) -> None:
        """(D − αW)·D^-½·f = (1 − α)·D^½·y, for α = p/q and the column sums D."""
        p, q = self.claim.parameter.as_integer_ratio()
        self.A[i] = {j: -p * w for j, w in self.graph.W[i].items() if p}
        self.A[i][i] = self.A[i].get(i, 0) + q * self.degrees[i]
        self.B[i] = {i: q - p}

    def _joint(self, i: int) -> None:
        """The gradient of eᵀWe + fᵀΔf + γ‖f_U + e_U‖² is 0, where e = Y − f and Y = y on L.

        The other unknowns are e on U. A is half the Hessian, so it is symmetric, and the minimizer
        is unique just if it is positive definite. At γ = ∞, Df = Wy.
        """
        n = self.claim.n
        weights = self.graph.W[i]
        to_L = self._to_labels(i)
        to_U = {j: w for j, w in weights.items() if j not in to_L}
        if not self.is_joint:
            self.A[i] = {i: sum(weights.values())}
            self.B[i] = to_L
        elif i in self.claim.y:
            self.A[i] = {unknown: -w for j, w in to_U.items() for unknown in (j, n + j)}
            self.A[i][i] = sum(weights.values())
            self.B[i] = to_L
        else:
            self.A[i] = self._laplacian(i)
            self.B[n + i] = {j: -w for j, w in to_L.items()}
            self.A[n + i] = self.B[n + i] | {n + j: w for j, w in to_U.items()}
            gamma = bracket(self.claim.parameter, self.graph.bits)[0]
            for row in (self.A[i], self.A[n + i]):
                for unknown in (i, n + i):
                    row[unknown] = row.get(unknown, 0) + gamma

    def right_side(self, labels: Labels, bits: int) -> list[Interval]:
        """b = By, times 2^bits. It is exact, except in spreading."""
        brackets = [bracket(label, bits) for label in labels]
        require(all(low == high for low, high in brackets), "`bits` are too few for the labels")
        y = [low for low, _ in brackets]
        b = [dot(row, y) for row in self.B]
        return [*map(times_root, b, self.degrees)] or [(each, each) for each in b]

    def fit(self, x: list[Interval]) -> list[Interval]:
        """Bounds on f, from bounds on the unknowns."""
        if not self.degrees:
            return x[: self.claim.n]
        pairs = zip(x, self.degrees, strict=True)
        return [(times_root(low, d)[0], times_root(high, d)[1]) for (low, high), d in pairs]

    def require_time_for(self, vectors: int, bits: int) -> None:
        """To multiply so many vectors of such numbers by A, and to judge their entries."""
        entry_bits = width(chain.from_iterable(map(dict.values, self.A)))
        require_time_for(vectors * sum(map(len, self.A)), entry_bits, bits)
        require_time_for(vectors * 16 * len(self.A), entry_bits + bits, bits)


# 3. What is right


def by_component(values: dict[int, float], graph: Graph) -> dict[int, list[float]]:
    groups = defaultdict(list)
    for i, value in values.items():
        groups[graph.component[i]].append(value)
    return groups


def size_and_scale(labels: Collection[float]) -> tuple[Fraction, Fraction]:
    """The largest absolute label; and that or the labels' spread, if it is less and not 0."""
    size = Fraction(max(map(abs, labels)))
    spread = Fraction(max(labels)) - Fraction(min(labels))
    return size, min(size, spread or size)


def allowed_errors(claim: Claim, graph: Graph, j: int, bits: int) -> list[int]:
    """How far each score of response j may be off, times 2^bits and rounded down.

    A component has the scale of its own labels, or of all if that is less. If it has no label but
    0, it takes the least scale of the others, and at most 1.
    """
    response = claim.response(j)
    _, overall = size_and_scale(response.values())
    own = {}
    for component, labels in by_component(response, graph).items():
        size, scale = size_and_scale(labels)
        if size:
            own[component] = size, min(scale, overall)
    least = min(Fraction(1), overall, *(scale for _, scale in own.values()))

    def allowed(size: Fraction, scale: Fraction) -> int:
        return bracket(max(Fraction(claim.tolerance) * scale, LEAST_TOLERANCE * size), bits)[0]

    limits = {component: allowed(size, scale) for component, (size, scale) in own.items()}
    elsewhere = allowed(least, least)
    return [limits.get(graph.component[i], elsewhere) for i in range(claim.n)]


def graded_scores(claim: Claim, graph: Graph, j: int) -> dict[int, float | Fraction]:
    """Where no label reaches, a score is graded only if the fit decays, and NaN passes."""
    scores = {i: row[j] for i, row in enumerate(claim.answer)}
    return {i: g for i, g in scores.items() if i in graph.reached or (claim.decays and g == g)}


class ClassScore(NamedTuple):
    """The true score of a class is `sign` times the fit to `labels`, plus `offset`."""

    labels: Labels
    sign: int = 1
    offset: Fraction = Fraction(0)


class Coding(NamedTuple):
    """One way to read classes, and the classes that the answer `picks` at each graded vertex.

    A pick is right if it trails no class by more than `tie` times |the sum of all true scores|.
    """

    classes: list[ClassScore]
    picks: dict[int, list[int]]
    tie: Fraction


def codings(claim: Claim, graph: Graph) -> list[Coding]:
    if claim.judged == "scores":
        return []
    if claim.judged == "classes":
        return [by_name(claim, graph)]
    if largest := by_largest(claim, graph):
        return [largest]
    found = (read(claim, graph, j) for j in range(claim.k) for read in (by_sign, by_level))
    return [coding for coding in found if coding]


def first_places(values: Sequence[float | Fraction]) -> list[int]:
    best = max(values)
    return [place for place, value in enumerate(values) if value == best]


def tie_of(claim: Claim, low: Fraction, high: Fraction) -> Fraction:
    """For labels of two values. An offset leaves an answer fewer digits to show a lead in."""
    return max(Fraction(claim.tolerance), 2 * LEAST_TOLERANCE * max(-low, high) / (high - low))


def by_name(claim: Claim, graph: Graph) -> Coding:
    """Each label names a class, whose score is the fit to its indicator."""
    y = claim.response(0)
    names = {name: place for place, name in enumerate(sorted(set(y.values())))}
    require_time_for(64 * claim.n * len(names), 0, 0)
    classes = [ClassScore(claim.labels({i: y[i] == name for i in y})) for name in names]
    places: dict[float | Fraction, list[int]] = {name: [names[name]] for name in names}
    picks = {i: places.get(claim.answer[i][0], []) for i in graph.reached}
    return Coding(classes, picks, max(Fraction(claim.tolerance), LEAST_TOLERANCE))


def by_largest(claim: Claim, graph: Graph) -> Coding | None:
    """Each row but those of zeros marks one class, by the larger of two values or by any weight,
    or else each sums to about 1. The class is the largest response.
    """
    marks = {i: row for i, row in claim.y.items() if any(row)}
    values = sorted(set(chain.from_iterable(marks.values())))
    if claim.k == 1 or not marks:
        return None
    is_weighted = all(row.count(0) == claim.k - 1 for row in marks.values())
    excesses = (abs(sum(map(Fraction, row), Fraction(-1))) for row in marks.values())
    if len(values) == 2 and all(row.count(values[1]) == 1 for row in marks.values()):
        marks = {i: [label == values[1] for label in row] for i, row in marks.items()}
        tie = tie_of(claim, *map(Fraction, values))
    elif values[0] >= 0 and (is_weighted or max(excesses) <= Fraction("1.001e-5")):
        tie = max(Fraction(claim.tolerance), LEAST_TOLERANCE)
    else:
        return None
    classes = [ClassScore(claim.labels({i: marks[i][j] for i in marks})) for j in range(claim.k)]
    return Coding(classes, {i: first_places(claim.answer[i]) for i in graph.reached}, tie)


def by_sign(claim: Claim, graph: Graph, j: int) -> Coding | None:
    """Labels of both signs that take two values, or at most half as many as there are labels.

    Zeros do not count. Failing that, the sign is a class in each component that has such labels.
    """

    def are_codes(labels: Iterable[float]) -> bool:
        marks = [label for label in labels if label]
        are_few = len(set(marks)) <= max(2, len(marks) // 2)
        return are_few and min(marks, default=0) < 0 < max(marks)

    y = claim.response(j)
    vertices = graph.reached
    if not are_codes(y.values()):
        coded = {name for name, labels in by_component(y, graph).items() if are_codes(labels)}
        vertices = {i for i in vertices if graph.component[i] in coded}
    if not vertices:
        return None
    classes = [ClassScore(claim.labels({i: max(sign * y[i], 0) for i in y})) for sign in (-1, 1)]
    picks = {i: first_places([0, claim.answer[i][j]]) for i in vertices}
    return Coding(classes, picks, max(Fraction(claim.tolerance), LEAST_TOLERANCE))


def by_level(claim: Claim, graph: Graph, j: int) -> Coding | None:
    """Two values that are not opposite. The class is the side of the level halfway between them.

    The scores are h ∓ (f − level), where h is half the gap between the values. In a fit that
    decays, h is scaled by |level| over the larger absolute value.
    """
    y = claim.response(j)
    values = set(y.values())
    if len(values) != 2 or min(values) == -max(values):
        return None
    low, high = sorted(map(Fraction, values))
    level = (low + high) / 2
    h = (high - low) / 2
    if claim.decays:
        h *= abs(level) / max(-low, high)
    classes = [ClassScore(claim.labels(y), sign, h - sign * level) for sign in (-1, 1)]
    threshold = float(level)  # A classifier compares with the nearest float64.
    picks = {i: first_places([threshold, claim.answer[i][j]]) for i in graph.reached}
    return Coding(classes, picks, tie_of(claim, low, high))


class Task:
    """A claim with all that follows from it. `columns` are the labels whose fits it speaks of."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.graph = Graph(claim)
        self.equations = Equations(claim, self.graph)
        require_time_for(64 * claim.n * claim.k, 0, 0)
        count = 0 if claim.judged == "classes" else claim.k
        self.responses = [claim.labels(claim.response(j)) for j in range(count)]
        self.scores = [graded_scores(claim, self.graph, j) for j in range(count)]
        self.codings = codings(claim, self.graph)
        of_classes = [each.labels for coding in self.codings for each in coding.classes]
        self.columns = list(dict.fromkeys(self.responses + of_classes))

    def gap(self) -> str | None:
        """A graded entry of the answer that is wrong whatever the fit is."""
        for scores in self.scores:
            for i, given in scores.items():
                if not is_finite(given):
                    return f"a score of vertex {i} is not finite"
        for coding in self.codings:
            for i, picks in coding.picks.items():
                if not picks:
                    return f"vertex {i} is given none of the classes"
        return None


# 4. A witness that the scores are wrong: multipliers of the equations


def refute(task: Task, j: int, z: list[int], bits: int) -> str:
    """For u = Aᵀz, every solution has uᵀx = zᵀb. Suppose that u is 0 but on graded scores g.

    Then |uᵀg − zᵀb| = |uᵀ(g − f)| ≤ Σ|uᵢ|·allowedᵢ, unless a score is off by more than is allowed.
    """
    equations = task.equations
    require(not equations.degrees, "spreading takes no multipliers")
    equations.require_time_for(1, width(z) + bits)
    u = {i: entry for i, column in enumerate(transposed(equations.A)) if (entry := dot(column, z))}
    scores = task.scores[j]
    require(u.keys() <= scores.keys(), "the multipliers leave an unknown that is no graded score")
    b = [low for low, _ in equations.right_side(task.responses[j], bits)]
    gap = abs(sum(u[i] * bracket(scores[i], bits)[0] for i in u) - sum(map(mul, z, b)))
    allowed = allowed_errors(task.claim, task.graph, j, bits)
    # A score and its allowance were each rounded down, by less than 1.
    allowance = sum(abs(u[i]) * (allowed[i] + 2) for i in u)
    require(gap > allowance > 0, "the multipliers show no error past what is allowed")
    times = min(gap // allowance, 10**12)
    return f"a score of response {j} is off by more than {times:,} x what is allowed"


# 5. A witness of either verdict: an enclosure of each fit


def less_squares(equations: Equations, squares: Any) -> tuple[list[Row], int]:
    """A − Σ 2^exponent·rrᵀ, times a power of two that keeps it whole; and that power's exponent."""
    size = len(equations.A)
    terms = []
    for square in listed(squares, "squares"):
        exponent, unknowns, entries = listed(square, "a square", 3)
        require(is_whole(exponent, -MAX_BITS, MAX_BITS), "a square's exponent is out of range")
        unknowns = listed(unknowns, "a square's unknowns")
        require(all(is_whole(i, 0, size - 1) for i in unknowns), "a square has a stray unknown")
        entries = hexadecimal(entries, "a square's entries", len(unknowns))
        terms.append((exponent + equations.graph.bits, list(zip(unknowns, entries, strict=True))))
    if not terms:
        return equations.A, 0
    require(equations.is_joint, "only the joint fit takes squares")
    exponents = [exponent for exponent, _ in terms]
    shift = max(0, -min(exponents))
    r_bits = width(entry for _, r in terms for _, entry in r)
    products = sum(len(r) ** 2 // 2 + 1 for _, r in terms)
    require_time_for(products, r_bits + max(exponents) + shift, r_bits)
    equations.require_time_for(1, shift)
    # A factor with a row of m entries has some m²/2 in all, so a short file cannot need much work.
    length = size + sum(len(r) for _, r in terms)
    require(products**2 <= length**3, "the squares are too few for their length to be a factor")
    rest = [defaultdict(int, {j: a << shift for j, a in row.items()}) for row in equations.A]
    halves: list[Row] = [defaultdict(int) for _ in rest]  # Each pair is multiplied only once.
    for exponent, r in terms:
        for place, (i, r_i) in enumerate(r):
            factor = r_i << (exponent + shift)
            rest[i][i] -= factor * r_i
            half = halves[i]
            for j, r_j in r[:place]:
                half[j] += factor * r_j
    for i, half in enumerate(halves):
        for j, product in half.items():
            rest[i][j] -= product
            rest[j][i] -= product
    return list(rest), shift


def comparison_row(row: Row, i: int) -> Row:
    """Row i, with each entry off the diagonal made negative."""
    return {j: entry if j == i else -abs(entry) for j, entry in row.items()}


class Potential:
    """A positive v at which the comparison matrix of A, less any squares, has a positive image s.

    It bounds the solution d of Ad = r. Let t be the largest |dᵢ|/vᵢ, at i = m.

    - With no squares, row m gives t·sₘ ≤ |rₘ|. So t ≤ max |rᵢ|/sᵢ.
    - For a symmetric A, dᵀAd ≥ Σ sᵢvᵢ(dᵢ/vᵢ)², since 2|ab| ≤ a² + b² and no square is negative.
      So A is positive definite, and t²·sₘvₘ ≤ dᵀr ≤ t·Σ|rᵢ|vᵢ. The joint fit takes this bound.

    Either way r = 0 gives d = 0, so A is invertible.
    """

    def __init__(self, equations: Equations, v: list[int], rest: list[Row], shift: int) -> None:
        require(min(v) > 0, "the potential is not positive")
        self.equations = equations
        self.v = v
        self.shift = shift
        rest_bits = width(chain.from_iterable(map(dict.values, rest)))
        require_time_for(sum(map(len, rest)), rest_bits, width(v))
        self.s = [dot(comparison_row(row, i), v) for i, row in enumerate(rest)]
        require(min(self.s) > 0, "the potential does not make the equations diagonally dominant")
        self.readers = equations.A if equations.is_joint else transposed(equations.A)

    def enclosure(self, labels: Labels, x: list[int], bits: int) -> list[Interval]:
        """Bounds on the fit to these labels, times 2^bits, from any x."""
        products = (dot(row, x) for row in self.equations.A)
        b = self.equations.right_side(labels, bits)
        r = [max(Ax - low, high - Ax) for Ax, (low, high) in zip(products, b, strict=True)]
        if self.equations.is_joint:
            t = quotient_up(sum(map(mul, r, self.v)) << self.shift, min(map(mul, self.s, self.v)))
        else:
            t = max(map(quotient_up, r, self.s))
        # The unknowns that read no row with a residual solve equations of their own, exactly.
        inexact = search(self.readers, (i for i, residual in enumerate(r) if residual))
        radii = (t * v_i if i in inexact else 0 for i, v_i in enumerate(self.v))
        return self.equations.fit([(a - e, a + e) for a, e in zip(x, radii, strict=True)])


def quotient_up(a: int, b: int) -> int:
    return -(-a // b)


def findings(
    task: Task, fits: dict[Labels, list[Interval]], bits: int
) -> Iterator[tuple[bool, str]]:
    """For each entry that is not proved right: whether it is proved wrong, and what it is."""
    for j, scores in enumerate(task.scores):
        f = fits[task.responses[j]]
        allowed = allowed_errors(task.claim, task.graph, j, bits)
        for i, given in scores.items():
            g_low, g_high = bracket(given, bits)
            low, high = f[i]
            if max(high - g_low, g_high - low) > allowed[i]:
                is_wrong = max(low - g_high, g_low - high) > allowed[i]
                yield is_wrong, f"the score of vertex {i} in response {j}"
    for classes, picks_at, tie in task.codings:
        columns = [class_scores(each, fits[each.labels], bits) for each in classes]
        for i, picks in picks_at.items():
            lows, highs = zip(*(column[i] for column in columns), strict=True)
            least_total = max(sum(lows), -sum(highs), 0)
            most_total = max(sum(highs), -sum(lows))
            rivals = (high for place, high in enumerate(highs) if picks != [place])
            lowest = min(lows[place] for place in picks)
            most_lag = max(rivals, default=lowest) - lowest
            least_lag = max(lows) - min(highs[place] for place in picks)
            if most_lag * tie.denominator > least_total * tie.numerator:
                is_wrong = least_lag * tie.denominator > most_total * tie.numerator
                yield is_wrong, f"the class of vertex {i}"


def class_scores(of_class: ClassScore, f: list[Interval], bits: int) -> list[Interval]:
    below, above = bracket(of_class.offset, bits)
    signed = f if of_class.sign > 0 else [(-high, -low) for low, high in f]
    return [(low + below, high + above) for low, high in signed]


def decide(task: Task, potential: Potential, solutions: list[list[int]], bits: int) -> str:
    judged = len(task.responses) + sum(len(coding.classes) for coding in task.codings)
    task.equations.require_time_for(judged, width(chain(potential.v, *solutions)) + bits)
    pairs = zip(task.columns, solutions, strict=True)
    fits = {labels: potential.enclosure(labels, x, bits) for labels, x in pairs}
    for is_wrong, entry in findings(task, fits, bits):
        require(task.claim.verdict == "wrong", f"{entry} is not proved right")
        if is_wrong:
            return f"{entry} is off by more than is allowed"
    require(task.claim.verdict == "right", "no score or class is proved wrong")
    return "no graded entry is off by more than is allowed"


def check_witness(task: Task, witness: Any) -> str:
    """What the witness shows, if that is the claim's verdict."""
    is_wrong = task.claim.verdict == "wrong"
    if gap := task.gap():
        require(is_wrong, gap)
        require(witness == {}, f"the witness must be {{}}, since {gap}")
        return gap
    require(isinstance(witness, dict), "the witness must be an object")
    bits = witness.get("bits")
    require(is_whole(bits, 0, MAX_BITS), f"the witness needs `bits`, from 0 to {MAX_BITS:,}")
    size = len(task.equations.A)
    if "multipliers" in witness:
        _, j, z = fields(witness, "the witness", ("bits", "response", "multipliers"))
        require(is_wrong, "multipliers cannot prove an answer right")
        require(is_whole(j, 0, len(task.scores) - 1), "the multipliers are for no response")
        return refute(task, j, hexadecimal(z, "the multipliers", size), bits)
    _, v, squares, fits = fields(witness, "the witness", ("bits", "potential", "squares", "fits"))
    solutions = [hexadecimal(x, "a fit", size) for x in listed(fits, "fits", len(task.columns))]
    v = hexadecimal(v, "the potential", size)
    potential = Potential(task.equations, v, *less_squares(task.equations, squares))
    return decide(task, potential, solutions, bits)


def check(text: bytes) -> str:
    """A line that starts with the proved verdict and says what it is about; or `RejectedError`."""
    document = parse(text)
    claim = Claim(document)
    task = Task(claim)
    finding = check_witness(task, document["witness"])
    judged = claim.judged if task.codings else "scores"
    setting = "".join(f", {name} {claim.parameter}" for name in PARAMETERS[claim.method])
    terms = f"method {claim.method}{setting}, tolerance {claim.tolerance}, judged: {judged}"
    return f"{claim.verdict}: {finding} ({terms}; input sha256 {claim.input_hash()})"


def main(arguments: list[str]) -> int:
    try:
        require(len(arguments) == 1, "usage: python -I -S check_certificate.py FILE.json")
        with Path(arguments[0]).open("rb") as file:
            print(check(file.read(MAX_BYTES + 1)))
    except (RejectedError, OSError) as error:
        print(f"rejected: {error}")
        return 1
    return 0


if __name__ == "__main__":
    gc.disable()  # It would walk millions of edges again and again, and there are no cycles.
    sys.exit(main(sys.argv[1:]))
