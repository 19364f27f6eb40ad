"""Mutants of the float64 path, with the gate alone as the judge.

    python -m tests.mutation.float64 [--sample N] [--matching TEXT]

A survivor is sorted by what it does to problems that the gate has not seen. Exit 1 if one changes a
value that the sound code vouches for.
"""

import argparse
import importlib
import multiprocessing
import random
import time
import warnings
from collections import Counter

import numpy as np

from tests.mutation.mutants import mutants
from tests.mutation.run import ROOT, SLOW_IMPORTS, load_in_place_of_its_file

# These build graphs from points or edges. They make no fit, and have tests of their own.
BUILDERS = ("kernels", "neighbors", "lazy")
WRONG_VALUE = "SURVIVED, and changes a value"


def answers():
    """A value and its error estimate, or a refusal, for each of many calls on hard graphs."""
    from scipy import sparse

    import jhf_ref as jhf
    from jhf_ref.paper import QUANTITY_NAMES
    from tests.float64.hard_graphs import FAMILIES, build, ordinary
    from tests.float64.judging import grid_around, outcome, treated_as_large

    def answer(function, *arguments, **options):
        found, warned = outcome(function, *arguments, **options)
        found = found[0] if isinstance(found, list) else found
        if isinstance(found, str):
            return found
        if isinstance(found, np.ndarray):
            return found, np.inf if warned else 1e-8 * max(1, np.abs(found).max())
        value = found.f if hasattr(found, "f") else found.predictions
        return value, np.nanmax(np.append(found.error_estimate, 0))

    for seed in range(48):
        case = build(FAMILIES[seed % len(FAMILIES)], 8 + seed, seed, labels=2)
        W, y, gamma = case.W, np.column_stack([case.y, case.y**2]), case.gamma
        yield answer(jhf.joint_harmonic, W, y, gamma, allow_saddle=seed % 3 > 0, singular="limit")
        yield answer(jhf.joint_harmonic_path, W, y, grid_around(gamma), allow_saddle=True)
        yield answer(jhf.cross_validate, W, y, grid_around(gamma), 2)
        for method in ("clamped", "supervised"):
            yield answer(jhf.cross_validate, W, y, method=method)
        with treated_as_large():
            yield answer(jhf.joint_harmonic, sparse.csr_array(W), y, gamma + 0.01)
            yield answer(jhf.clamped_harmonic, sparse.csr_array(W), y)
    for name in QUANTITY_NAMES:
        yield answer(getattr, jhf.quantities(*ordinary(7), 0.3), name)
    X = np.random.default_rng(0).random((9_000, 2))
    W, y = jhf.neighbor_graph(X, 6), np.where(np.arange(9_000) < 12, X[:, 0], np.nan)
    yield answer(jhf.joint_harmonic, W, y)
    yield answer(jhf.clamped_harmonic, W, y)
    yield answer(jhf.cross_validate, W, y, [0.5, 5], 2)


def effect(sound):
    """The gravest difference between the answers that are given now and the `sound` ones."""
    found = "survived, and changes nothing that was seen"
    for now, before in zip(answers(), sound, strict=True):
        if isinstance(now, str) or isinstance(before, str):
            if not (isinstance(now, str) and now == before):
                found = "survived, and changes which hard problems are declined"
            continue
        (value, estimate), (due, allowed) = now, before
        is_same = np.allclose(value, due, rtol=0, atol=allowed + estimate, equal_nan=True)
        if not is_same and max(allowed, estimate) < np.inf:
            return WRONG_VALUE
        if "nothing" in found and (estimate != allowed or not np.array_equal(value, due, True)):
            found = "survived, and changes only an estimate or digits within it"
    return found


def judged(sound):
    from proofs_check.claims import CLAIMS
    from proofs_check.gate import Gate
    from proofs_check.routes import check_routes

    if any(each.status != "passed" for each in check_routes(stop_at_failure=True)):
        return "killed"
    try:
        found = effect(sound)
    except Exception:
        found = WRONG_VALUE
    # The claims take minutes, so they are asked only where their verdict matters.
    gate, tried = Gate(), [claim for claim in CLAIMS.values() if claim.formula]
    if found == WRONG_VALUE and any(not c.passed for claim in tried for c in gate.sample(claim)):
        return "killed"
    return found


def in_a_fork(mutant, work, seconds=None):
    """What `work` returns with the mutant loaded; a crash or an endless run counts as killed."""

    def child():
        load_in_place_of_its_file(mutant)
        warnings.simplefilter("ignore")
        sender.send(work())

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(seconds) else "killed"
    except EOFError:
        return "killed"
    finally:
        process.kill()
        process.join()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, help="try only this many, drawn with a fixed seed")
    parser.add_argument("--matching", default="", help="try only those with this in their name")
    options = parser.parse_args()
    paths = sorted(p for p in ROOT.glob("jhf_ref/float64/**/[!_]*.py") if p.stem not in BUILDERS)
    every = [mutant for path in paths if path.stem != "proposal" for mutant in mutants(path)]
    chosen = [mutant for mutant in every if options.matching in mutant.name]
    chosen = random.Random(0).sample(chosen, options.sample) if options.sample else chosen

    for name in (*SLOW_IMPORTS, "pyamg", "pandas"):
        importlib.import_module(name)
    sound, start = in_a_fork(None, lambda: list(answers())), time.perf_counter()
    if "nothing" not in in_a_fork(None, lambda: judged(sound)):
        raise SystemExit("the gate fails with no mutant")
    endless, counts = 10 * (time.perf_counter() - start), Counter()
    for mutant in chosen:
        counts[fate := in_a_fork(mutant, lambda: judged(sound), endless)] += 1
        print(f"{fate}: {mutant.name}", flush=True)
    print(f"{len(chosen)} of {len(every)} mutants tried")
    print(*(f"{count} {fate}" for fate, count in counts.most_common()), sep="\n")
    raise SystemExit(counts[WRONG_VALUE] > 0)


if __name__ == "__main__":
    main()
