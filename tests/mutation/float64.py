"""Mutants of the float64 path, with the gate alone as the judge.

    python -m tests.mutation.float64 [--sample N] [--matching TEXT]

A survivor is sorted by what it does to problems that the gate has not seen. Exit 1 if one changes a
value. To save time, true answers are found once, and a mutant meets only the calls that reach it.
"""

import multiprocessing
import sys
import warnings
from collections import Counter
from functools import cache, partial
from importlib import import_module
from unittest.mock import patch

import numpy as np
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.paper import QUANTITY_NAMES
from proofs_check.routes import judging
from proofs_check.routes.trials import trials
from tests.float64.hard_graphs import FAMILIES, build, ordinary
from tests.float64.judging import grid_around, outcome
from tests.mutation.mutants import chosen_from, mutants, options_parser, ruined, unchanged
from tests.mutation.run import ROOT, load_in_place_of_its_file

FOLDER = ROOT / "jhf_ref/float64"
# These make no fit: they build graphs from points or edges, or guess for `verify`.
LEFT_OUT = ("graphs", "proposal")
WRONG_VALUE = "SURVIVED, and changes a value"
ENDLESS = 600  # seconds


def answer(name, *arguments, as_large=False, **options):
    """A value and its error estimate, or the code of a refusal."""
    limits = import_module("jhf_ref.float64.limits")
    sizes = {f"{size}_SPARSE_VERTICES": 0 for size in ("SMALL", "RESCUED") if as_large}
    with patch.multiple(limits, PATIENCE=0, **sizes):
        if name in QUANTITY_NAMES:
            return getattr(jhf.quantities(*arguments), name), 1e-8
        if name in ("boundary", "objective"):
            return getattr(jhf.quantities(*arguments), name)(**options), 1e-8
        found, _ = outcome(getattr(jhf, name), *arguments, **options)
    found = found[0] if isinstance(found, list) else found
    if isinstance(found, str):
        return found
    value = found.f if hasattr(found, "f") else found.predictions
    return value, np.nanmax(np.append(found.error_estimate, 0))


def unseen_calls():
    for seed in range(40):
        case = build(FAMILIES[seed % len(FAMILIES)], 8 + seed, seed, labels=2)
        W, y, gamma = case.W, np.column_stack([case.y, case.y**2]), case.gamma
        yield partial(
            answer, "joint_harmonic", W, y, gamma, allow_saddle=seed % 3 > 0, singular="limit"
        )
        yield partial(answer, "joint_harmonic_path", W, y, grid_around(gamma), allow_saddle=True)
        yield partial(answer, "cross_validate", W, y, grid_around(gamma), 2)
        for method in ("clamped", "supervised"):
            yield partial(answer, "cross_validate", W, y, method=method)
        if seed < 16:
            W = sparse.csr_array(W)
            yield partial(answer, "joint_harmonic", W, y, gamma + 0.01, as_large=True)
            yield partial(answer, "clamped_harmonic", W, y, as_large=True)
    for name in QUANTITY_NAMES:
        yield partial(answer, name, *ordinary(7), 0.3)
    yield partial(answer, "boundary", *ordinary(7), loss=np.eye(3) + np.tri(3), eta=0.5)
    yield partial(answer, "objective", *ordinary(7), 0.3, Y=np.arange(1, 8), f=np.arange(7) ** 2)
    X = np.random.default_rng(0).random((7_000, 2))
    W, y = jhf.neighbor_graph(X, 6), np.where(np.arange(7_000) < 12, X[:, 0], np.nan)
    yield partial(answer, "joint_harmonic", W, y)
    yield partial(answer, "clamped_harmonic", W, y)
    yield partial(answer, "cross_validate", W, y, [0.5, 5], 2)


def route_trials():
    def run(trial, instance):
        routes = []
        trial.run(instance, routes)
        return routes

    for trial in trials(0):
        instance = trial.instance()
        instance.truth = cache(instance.truth)
        run(trial, instance)
        yield partial(run, trial, instance)


def traced(call):
    """The call, its sound result, and the file and name of each function that it enters."""
    entered = set()
    sys.settrace(lambda frame, *_: entered.add((frame.f_code.co_filename, frame.f_code.co_name)))
    try:
        return call, call(), entered
    finally:
        sys.settrace(None)


def effect(now, before):
    """How an answer has changed. The gravest sorts first."""
    if isinstance(now, str) or isinstance(before, str):
        is_same = isinstance(now, str) and now == before
        return "survived, with no change seen" if is_same else "survived, and changes a refusal"
    (value, estimate), (due, allowed) = now, before
    if estimate == allowed and np.array_equal(value, due, equal_nan=True):
        return "survived, with no change seen"
    is_within = np.allclose(value, due, rtol=0, atol=allowed + estimate, equal_nan=True)
    if is_within or max(allowed, estimate) == np.inf:
        return "survived, and changes an estimate or digits within it"
    return WRONG_VALUE


def fate(mutant, gate, unseen):
    """Run in a fork, where the float64 path is loaded afresh with the mutant in it."""
    load_in_place_of_its_file(mutant)
    for name in [name for name in sys.modules if name.startswith(("jhf_ref.float64", "proofs_"))]:
        del sys.modules[name]
    judging.float64 = import_module("jhf_ref.float64")
    for name in judging.float64.__all__:
        vars(jhf).pop(name, None)  # The lazy loader keeps what it has loaded.
    where = str(mutant.path), mutant.scope
    is_global = mutant.scope == "module" or mutant.scope.lstrip("_")[0].isupper()

    reached = {
        r for call, sound, seen in gate for r in (call() if is_global or where in seen else sound)
    }
    if reached != set(import_module("jhf_ref.float64.system").Route):
        return "killed"
    try:
        effects = [
            effect(call(), sound) for call, sound, seen in unseen if is_global or where in seen
        ]
        found = min(effects, default="survived, with no change seen")
    except Exception:
        found = WRONG_VALUE
    if found == WRONG_VALUE:  # The claims take minutes, so they are asked only where it matters.
        examiner = import_module("proofs_check.running.gate").Gate()
        claims = [c for c in import_module("proofs_check.claims").CLAIMS.values() if c.formula]
        for claim in claims:
            if claim.up_to == "float64" and not all(c.passed for c in examiner.sample(claim)):
                return "killed"
    return found


def in_a_fork(work):
    """What `work` returns. A failed trial, a crash or an endless run kills the mutant."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=lambda: sender.send(work()))
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(ENDLESS) else "killed"
    except EOFError:
        return "killed"
    finally:
        process.kill()
        process.join()


def main():
    options = options_parser(__doc__).parse_args()
    paths = sorted(p for p in FOLDER.glob("**/[!_]*.py") if p.stem not in LEFT_OUT)
    every = [mutant for path in paths for mutant in mutants(path, folder=FOLDER)]
    chosen = chosen_from(every, options)

    warnings.simplefilter("ignore")
    gate = list(map(traced, route_trials()))
    unseen = list(map(traced, unseen_calls()))
    control = FOLDER / "harmonic.py"
    if "no change" not in in_a_fork(partial(fate, unchanged(control), gate, unseen)):
        raise SystemExit("the gate fails with no mutant")
    if in_a_fork(partial(fate, ruined(control, "solve_clamped"), gate, unseen)) != "killed":
        raise SystemExit("the mutants are not loaded")
    counts = Counter()
    for mutant in chosen:
        counts[found := in_a_fork(partial(fate, mutant, gate, unseen))] += 1
        print(f"{found}: {mutant.name}", flush=True)
    print(f"{len(chosen)} of {len(every)} mutants tried")
    print(*(f"{count} {found}" for found, count in counts.most_common()), sep="\n")
    raise SystemExit(counts[WRONG_VALUE] > 0)


if __name__ == "__main__":
    main()
