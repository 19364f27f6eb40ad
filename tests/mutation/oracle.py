"""Mutants of the solvers in tests/oracle/by_hand*.py, with the default tier as the judge.

    python -m tests.mutation.oracle [--sample N] [--matching TEXT] [--past VERTICES] [--plain]

A survivor is then tried on ordinary graphs that the tier does not have. Exit 1 if it is wrong on
one. `--past` leaves out the smaller cases, as if each fault began at that size. `--plain` leaves
out the cases that need a feature, to show what those add.
"""

import ast
import signal
import time
import warnings
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from jhf_ref import oracle
from jhf_ref.oracle.grading.grade import grade
from jhf_ref.oracle.runs.in_process import answer_of
from jhf_ref.oracle.vectors.operations import OPERATIONS
from tests.mutation.mutants import (
    changed,
    chosen_from,
    mutants,
    options_parser,
    ruined,
    unchanged,
    variants,
)
from tests.oracle import by_hand, by_hand_many
from tests.oracle.solvers import Literal, on_reached

OPS = ("joint_harmonic", "clamped_harmonic")
CAPS = (45, 100, 250, 1000, 10_000)
RIGHT = "survived, and is right on the ordinary graphs"
WRONG = "SURVIVED, and is wrong on an ordinary graph"
ORDINARY_ERROR = 1e-7  # of the largest label
# The solver that a function is part of, if it is not one itself
USERS = {"forward_substitution": "cholesky", "back_substitution": "pivoted_lu"}
USERS |= {"joint_system": "folds_by_refitting", "with_loops": "spreading_without_roots"}
ITERATIONS = ("conjugate_gradients", "preconditioned_conjugate_gradients", "gauss_seidel")
CONSTANTS = {"MOST_STEPS": ITERATIONS, "TOLERANCE": ITERATIONS, "BLOCK": ("blocked_lu",)}
MANY_CONSTANTS = dict.fromkeys(
    ("MOST_STEPS", "TOLERANCE"), ("block_conjugate_gradients", "spreading_by_steps")
)


def slips(node):
    """The usual variants, and low caps, loose rules, lost lines, float32 steps and index slips."""
    yield from variants(node)
    match node:
        case ast.Constant(by_hand.MOST_STEPS):
            yield from map(ast.Constant, CAPS)
        case ast.Constant(by_hand.TOLERANCE):
            yield from map(ast.Constant, (1e-12, 1e-10, 1e-8, 1e-5))
        case ast.Assign(targets, value):
            single = expression(f"np.float32({ast.unparse(value)}).astype(float)")
            yield from (ast.Pass(), ast.Assign(targets, single, lineno=0))
        case ast.Slice(lower, upper):
            yield ast.Slice(lower, ast.BinOp(upper, ast.Sub(), ast.Constant(1)) if upper else None)
            yield ast.Slice(ast.BinOp(lower or ast.Constant(0), ast.Add(), ast.Constant(1)), upper)
        case ast.Call(ast.Name("range"), [*start, stop]):
            yield ast.Call(node.func, [*start, ast.BinOp(stop, ast.Sub(), ast.Constant(1))], [])
        case ast.Name("order" | "place" | "labeled", ast.Load()):
            for change in ("np.sort", "np.argsort"):
                yield expression(f"{change}({node.id})")


def slips_of_many(node):
    """Those too, and slips of axes, of order in memory, of direction and of scale."""
    yield from slips(node)
    match node:
        case ast.Call(keywords=[ast.keyword("axis", ast.Constant(axis))]):
            yield changed(node, keywords=[])
            yield changed(node, keywords=[ast.keyword("axis", ast.Constant(1 - axis))])
        case ast.Call(ast.Attribute(attr="ravel" | "reshape")):
            yield changed(node, keywords=[ast.keyword("order", ast.Constant("F"))])
        case ast.BinOp(ast.Name("TOLERANCE") as absolute, ast.Mult(), size):
            yield absolute
            yield changed(node, right=expression(f"np.max({ast.unparse(size)})"))
        case ast.Name("W", ast.Load()):
            yield from map(expression, ("W.T", "(W + W.T) / 2"))
        case ast.Name("gammas" | "fold", ast.Load()):
            yield from map(expression, (f"np.sort({node.id})", f"np.unique({node.id})"))
        case ast.Name("gamma", ast.Load()):
            yield ast.Constant(0)
        case ast.Name("F" | "Y_U", ast.Load()):
            yield expression(f"np.clip({node.id}, y.min(initial=0), y.max(initial=0))")


def expression(text):
    return ast.parse(text).body[0].value


def changed_solvers(mutant):
    """The names of the solvers that a mutant is tried in."""
    if mutant.scope != "module":
        return [USERS.get(mutant.scope, mutant.scope)]
    lines = set(mutant.source.splitlines())
    constants = CONSTANTS if mutant.path.stem == "by_hand" else MANY_CONSTANTS
    return [
        name
        for constant, names in constants.items()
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


def inputs_of(op, features):
    """On each ordinary graph, with several responses and with directions where those are taken."""
    generator = np.random.default_rng(1)
    for plain in (given for given in ordinary_graphs() if "gamma" not in given):
        W, labeled, y = (plain[key] for key in ("W", "labeled", "y"))
        others = {"gamma": 0.05, "eta": 0.3, "alpha": 0.9, "gammas": np.array([1, 0.01, 0.2])}
        others["folds"] = [labeled[::2], labeled[1::2]]
        others["similarities"] = generator.random((4, len(W)))
        given = {key: (plain | others)[key] for key in OPERATIONS[op].inputs}
        yield given
        yield given | {"y": np.column_stack([y * 1e-6, 0 * y, 1e4 * generator.random(len(y))])}
        if "directed" in features:
            yield given | {"W": W * generator.uniform(0.2, 1, W.shape)}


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


def check(case, solver):
    """`oracle.check`, without the time that its diagnosis takes."""
    assert not grade(case, answer_of(solver, case)).fault, case


def is_right(solver, given, right):
    return (abs(solver(**given) - right) <= ORDINARY_ERROR * abs(given["y"]).max(axis=0)).all()


def fate(solver, cases, graphs):
    """Each case and graph comes with the time that the sound solver took on it."""
    for case, seconds in cases:
        try:
            timed(0.3 + 10 * seconds, check, case, solver)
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
    parser.add_argument("--plain", action="store_true", help="use no case that needs a feature")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGPROF, time_is_up)

    @cache
    def trials(name):
        if name in by_hand.SOLVERS:
            solver, ops, features = by_hand.SOLVERS[name], OPS, []
            graphs = [(given, by_hand.dense_assembly(**given)) for given in ordinary_graphs()]
        else:
            solver, op, features = by_hand_many.SOLVERS[name]
            ops, literal = [op], getattr(Literal(), op)
            graphs = [(given, np.array(literal(**given)["f"])) for given in inputs_of(op, features)]
        features = [] if options.plain else features
        tier = [case for op in ops for case in oracle.cases(op=op, features=features)]
        tier = [case for case in tier if case.input.size > options.past]
        tier.sort(key=lambda case: case.input.size)
        cases = [(case, timed(60, check, case, solver)[1]) for case in tier]
        return cases, list(solved(solver, graphs))

    def fate_in(name, mutant):
        exec(mutant.source, module := {})
        solver = module["SOLVERS"][name] if name in by_hand.SOLVERS else on_reached(module[name])
        return fate(solver, *trials(name))

    every = []
    for module, kinds, control in (
        (by_hand, slips, "dense_assembly"),
        (by_hand_many, slips_of_many, "flat_buffers"),
    ):
        path = Path(module.__file__)
        if fate_in(control, unchanged(path)) != RIGHT:
            raise SystemExit("the tier fails with no mutant")
        if fate_in(control, ruined(path)) != "killed":
            raise SystemExit("the mutants are not loaded")
        sound = ast.unparse(ast.parse(path.read_bytes()))
        every += [mutant for mutant in mutants(path, kinds) if mutant.source != sound]
    counts, by_solver = Counter(), defaultdict(Counter)
    for mutant in chosen_from(every, options):
        for name in changed_solvers(mutant):
            counts[found := fate_in(name, mutant)] += 1
            by_solver[name][found] += 1
            if found != "killed":
                print(f"{found}: in {name}, {mutant.name}", flush=True)
    for name, own in by_solver.items():
        print(f"{name}: {own.total()} tried, {own[RIGHT]} right, {own[WRONG]} wrong and not killed")
    print(f"{counts.total()} mutants tried")
    print(*(f"{count} {found}" for found, count in counts.most_common()), sep="\n")
    raise SystemExit(counts[WRONG] > 0)


if __name__ == "__main__":
    main()
