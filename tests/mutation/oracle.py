"""Mutants of the solvers in tests/oracle/by_hand.py, with the default tier as the judge.

    python -m tests.mutation.oracle [--sample N] [--matching TEXT] [--past VERTICES]

A survivor is then tried on ordinary graphs that the tier does not have. Exit 1 if it is wrong on
one. `--past` leaves out the smaller cases, as if each fault began at that size.
"""

import ast
import signal
import time
import warnings
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from jhf_ref import oracle
from tests.mutation.mutants import chosen_from, mutants, options_parser, ruined, unchanged, variants
from tests.oracle import by_hand

OPS = ("joint_harmonic", "clamped_harmonic")
CAPS = (45, 100, 250, 1000, 10_000)
RIGHT = "survived, and is right on the ordinary graphs"
WRONG = "SURVIVED, and is wrong on an ordinary graph"
ORDINARY_ERROR = 1e-7  # of the largest label
# The solver that a function is part of, if it is not one itself
USERS = {"forward_substitution": "cholesky", "back_substitution": "pivoted_lu"}
ITERATIONS = ("conjugate_gradients", "preconditioned_conjugate_gradients", "gauss_seidel")
CONSTANTS = {"MOST_STEPS": ITERATIONS, "TOLERANCE": ITERATIONS, "BLOCK": ("blocked_lu",)}


def slips(node):
    """The usual variants, and low caps, loose rules, lost lines, float32 steps and index slips."""
    yield from variants(node)
    match node:
        case ast.Constant(by_hand.MOST_STEPS):
            yield from map(ast.Constant, CAPS)
        case ast.Constant(by_hand.TOLERANCE):
            yield from map(ast.Constant, (1e-12, 1e-10, 1e-8, 1e-5))
        case ast.Assign(targets, value):
            single = ast.parse(f"np.float32({ast.unparse(value)}).astype(float)").body[0].value
            yield from (ast.Pass(), ast.Assign(targets, single, lineno=0))
        case ast.Slice(lower, upper):
            yield ast.Slice(lower, ast.BinOp(upper, ast.Sub(), ast.Constant(1)) if upper else None)
            yield ast.Slice(ast.BinOp(lower or ast.Constant(0), ast.Add(), ast.Constant(1)), upper)
        case ast.Call(ast.Name("range"), [*start, stop]):
            yield ast.Call(node.func, [*start, ast.BinOp(stop, ast.Sub(), ast.Constant(1))], [])
        case ast.Name("order" | "place" | "labeled", ast.Load()):
            for change in ("np.sort", "np.argsort"):
                yield ast.parse(f"{change}({node.id})").body[0].value


def changed_solvers(mutant):
    """The names of the solvers that a mutant is tried in."""
    if mutant.scope != "module":
        return [USERS.get(mutant.scope, mutant.scope)]
    lines = set(mutant.source.splitlines())
    return [
        name
        for constant, names in CONSTANTS.items()
        if f"{constant} = {getattr(by_hand, constant)!r}" not in lines
        for name in names
    ]


def ordinary_graphs():
    """The real tier, and kernel and neighbor graphs on clustered points."""
    yield from (case.input.arrays() for op in OPS for case in oracle.cases("real", op=op))
    generator = np.random.default_rng(0)
    for n in (11, 30, 77, 150, 400):
        X = generator.normal(size=(n, 2)) + 3 * generator.integers(2, size=(n, 1))
        distances, labeled = cdist(X, X), generator.permutation(n)[: 2 + n // 20]
        near = distances <= np.sort(distances)[:, [6]]
        neighbors = (near | near.T) * np.exp(-distances)
        kernels = np.exp(-distances / 0.4), np.exp(-(distances**2) * n / 40)
        for W in (*kernels, neighbors + np.diag(neighbors.sum(axis=1))):
            given = {"W": W, "labeled": labeled, "y": generator.normal(size=len(labeled))}
            yield from (given, given | {"gamma": 0.0}, given | {"gamma": 0.05})


def timed(seconds, work, *arguments):
    """What `work` returns and the CPU time that it took, or `TimeoutError`."""
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return work(*arguments), time.process_time() - start
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def time_is_up(*_):
    raise TimeoutError


def is_right(solver, given, right):
    return abs(solver(**given) - right).max() <= ORDINARY_ERROR * abs(given["y"]).max()


def fate(solver, cases, graphs):
    """Each case and graph comes with the time that the sound solver took on it."""
    for case, seconds in cases:
        try:
            timed(0.3 + 10 * seconds, oracle.check, case, solver)
        except TimeoutError:
            return "killed, by taking ten times as long"
        except Exception:
            return "killed"
    try:
        if all(timed(1 + 10 * t, is_right, solver, *graph)[0] for graph, t in graphs):
            return RIGHT
    except Exception:
        pass
    return WRONG


def solved(solver, graphs):
    """The graphs that the sound solver gets right in a second, each with its time."""
    for graph in graphs:
        try:
            is_solved, seconds = timed(1, is_right, solver, *graph)
        except TimeoutError:
            continue
        if is_solved:
            yield graph, seconds


def main():
    parser = options_parser(__doc__)
    parser.add_argument("--past", type=int, default=0, help="use only cases with more vertices")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGPROF, time_is_up)
    tier = [case for op in OPS for case in oracle.cases(op=op) if case.input.size > options.past]
    tier.sort(key=lambda case: case.input.size)
    graphs = [(given, by_hand.dense_assembly(**given)) for given in ordinary_graphs()]

    @cache
    def trials(name):
        solver = by_hand.SOLVERS[name]
        cases = [(case, timed(60, oracle.check, case, solver)[1]) for case in tier]
        return cases, list(solved(solver, graphs))

    def fate_in(name, mutant):
        exec(mutant.source, module := {})
        return fate(module["SOLVERS"][name], *trials(name))

    path = Path(by_hand.__file__)
    if fate_in("dense_assembly", unchanged(path)) != RIGHT:
        raise SystemExit("the tier fails with no mutant")
    if fate_in("dense_assembly", ruined(path)) != "killed":
        raise SystemExit("the mutants are not loaded")
    sound = ast.unparse(ast.parse(path.read_bytes()))
    every = [mutant for mutant in mutants(path, slips) if mutant.source != sound]
    counts = Counter()
    for mutant in chosen_from(every, options):
        for name in changed_solvers(mutant):
            counts[found := fate_in(name, mutant)] += 1
            if found != "killed":
                print(f"{found}: in {name}, {mutant.name}", flush=True)
    print(f"{counts.total()} mutants tried")
    print(*(f"{count} {found}" for found, count in counts.most_common()), sep="\n")
    raise SystemExit(counts[WRONG] > 0)


if __name__ == "__main__":
    main()
