"""Our time over that of the best plain NumPy or SciPy solver, across all that people run.

    python -m tests.benchmarks.sweep [--sample N] [--seed S] [WORD ...]

A row crosses a door, an estimator and its parameter, a graph, a size, and counts of classes and
labels. WORDs keep the rows whose names have them all. Times are wall seconds with the default
threads, and ours include the checks and the estimate. A peer counts only if it is right to 1e-6,
and one that takes twice as long as we do is stopped. Exit 1 if a row that is not tiny is over 3
times behind. Rows whose peer gives wrong classes, as `cg` does to tiny scores, count too, but
are summed up apart.
"""

import argparse
import itertools
import multiprocessing
import random
import statistics
import tempfile
import time
import warnings
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.methods import METHODS, Estimator
from jhf_ref.problem import Problem
from tests.benchmarks.sweep import doors, graphs, plain

GAMMAS = (0.0, 1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0)
SIZES = {"sparse": (3_000, 30_000), "dense": (400, 2_000)}
TINY = 0.05  # seconds of ours
PATIENCE = 60  # seconds, after which we count as hanging
LIMIT = 3
LOSES = ", which loses classes"


@dataclass(frozen=True)
class Row:
    door: object
    method: str
    value: float | None
    graph: object
    n: int
    classes: int
    has_many_labels: bool

    @property
    def estimator(self):
        return Estimator(METHODS[self.method], self.value)

    @property
    def grid(self):
        return grid_of(self.method)

    @property
    def labels(self):
        few = max(10, 2 * self.classes)
        return max(few, self.n // 10) if self.has_many_labels else few

    def __str__(self):
        value = "" if self.value is None or self.door in WHOLE_GRID else f"={self.value:g}"
        what = f"{self.door.__name__} {self.method}{value} {self.graph.__name__}"
        return f"{what} n={self.n} classes={self.classes} labels={self.labels}"


WHOLE_GRID = (doors.path, doors.cross_validate)


def grid_of(name):
    method = METHODS[name]
    return GAMMAS if method.is_joint else method.parameter.grid if method.parameter else (None,)


def rows():
    kinds = [(graph, n) for graph in graphs.SPARSE for n in SIZES["sparse"]]
    kinds += [(graph, n) for graph in graphs.DENSE for n in SIZES["dense"]]
    for door, (name, method), (graph, n) in itertools.product(doors.ALL, METHODS.items(), kinds):
        takes_directed = method.takes_directed and door in (doors.function, doors.verify)
        if graph is graphs.directed and not takes_directed:
            continue
        if door is doors.path and not method.is_joint:
            continue
        values = grid_of(name)[:1] if door in WHOLE_GRID else grid_of(name)
        for rest in itertools.product(values, [graph], [n], (1, 10, 100), (False, True)):
            yield Row(door, name, *rest)


@lru_cache(maxsize=1)
def built(graph, n):
    return graph(n)


def problem_of(row):
    """Without the islands that no label reaches, which would make a peer singular."""
    W = built(row.graph, row.n)
    y = graphs.labels(W.shape[0], row.labels, row.classes)
    problem = Problem.of(W, y, directed=True).reachable_part
    return problem.W, problem.y


def timed(work, patience):
    """The best of a few runs and its result, in a process that can be stopped; None if it is."""

    def child():
        times = []
        try:
            while len(times) < 3 and sum(times) < 0.5:
                start = time.perf_counter()
                result = work()
                times.append(time.perf_counter() - start)
            sender.send((min(times), result))
        except Exception as error:
            sender.send((np.inf, repr(error)[:80]))

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    found = receiver.recv() if receiver.poll(patience) else (np.inf, "it was stopped")
    process.kill()
    process.join()
    return found


def measure(row):
    """Our seconds, the ratio, and a note. With no peer in time, the ratio is a bound from above."""
    W, y = problem_of(row)
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = row.door(row, W, y, Path(folder))
        seconds, result = timed(ours, PATIENCE)
        if seconds == np.inf:
            return seconds, np.inf, result
        if result is None:
            result = row.estimator.fit(jhf, W, y).f
        best, name = 2 * seconds + 0.3, "no peer in time"
        for solve in (
            (plain.by_iteration, plain.by_splu) if sparse.issparse(W) else (plain.by_numpy,)
        ):
            fit = partial(
                plain.fit, solve, row.method, is_symmetric=row.graph is not graphs.directed
            )
            taken, answer = timed(partial(theirs, fit), best + 0.6)
            if taken < best and agree(result, answer):
                best, name = taken, solve.__name__ + LOSES * loses_classes(result, answer, y)
    return seconds, seconds / best, name


def warm_up(door):
    """Load the door's modules here, so that no timed process pays for that."""
    for graph in (graphs.SPARSE[0], graphs.DENSE[0]):
        row = Row(door, "joint", 1.0, graph, 200, 1, False)
        with tempfile.TemporaryDirectory() as folder:
            door(row, *problem_of(row), Path(folder))[0]()


def agree(ours, theirs):
    return (np.abs(ours - theirs) < 1e-6)[~np.isnan(ours)].all()


def loses_classes(ours, theirs, y):
    """Whether the peer has a clearly wrong class at over a thousandth of the vertices."""
    ours, theirs = (np.nan_to_num(f).reshape(-1, y.shape[1]) for f in (ours, theirs))
    if y.shape[1] == 1:
        return bool((np.sign(ours) != np.sign(theirs))[np.abs(ours) > 0].mean() > 1e-3)
    picked = np.take_along_axis(ours, theirs.argmax(axis=1)[:, None], axis=1)[:, 0]
    return bool((ours.max(axis=1) - picked > 1e-3 * np.abs(ours).sum(axis=1)).mean() > 1e-3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--sample", type=int, help="this many rows, evenly from the doors")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    by_door = defaultdict(list)
    for row in rows():
        if set(options.words) <= {*str(row).split(), row.method}:
            by_door[row.door].append(row)
    chosen = []
    rng = random.Random(options.seed)
    for own in by_door.values():
        count = min(len(own), options.sample // len(by_door)) if options.sample else len(own)
        chosen += rng.sample(own, count)

    for door in by_door:
        warm_up(door)
    found = defaultdict(dict)
    for row in sorted(chosen, key=lambda row: (row.graph.__name__, row.n)):
        seconds, ratio, note = measure(row)
        print(f"{ratio:7.2f} {seconds:7.2f} s  {row}  ({note})", flush=True)
        if seconds >= TINY:
            found[row.door.__name__, LOSES in note][row] = ratio

    print(
        f"\n| door | peer's classes | rows over {TINY} s | median | over {LIMIT} | worst | where |"
    )
    for (door, loses), own in sorted(found.items()):
        worst = max(own, key=own.get)
        behind = sum(ratio > LIMIT for ratio in own.values())
        cells = len(own), f"{statistics.median(own.values()):.1f}", behind, f"{own[worst]:.1f}"
        print("", door, "wrong" if loses else "right", *cells, worst, "", sep=" | ")
    raise SystemExit(any(max(own.values()) > LIMIT for own in found.values()))


if __name__ == "__main__":
    main()
