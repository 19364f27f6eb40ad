"""The speed and memory of the dense float64 path against its targets. Exit 1 if one is missed.

    pip install graphlearning
    python -m tests.benchmarks.speed

Rivals take turns, and each counts its best run. Input checks and error estimates are included.
With OPENBLAS_NUM_THREADS=1 the clock is CPU time, which other work on the machine disturbs less.
"""

import os
import sys
import time
import tracemalloc
from itertools import chain

import numpy as np

import jhf_ref as jhf
from tests.benchmarks import peers

GAMMA = 0.1
clock = time.process_time if os.environ.get("OPENBLAS_NUM_THREADS") == "1" else time.perf_counter


def race(*rivals, repeats=5):
    """The best seconds of each rival, and what each returned."""
    best, results = [np.inf] * len(rivals), [None] * len(rivals)
    for _ in range(repeats):
        for i, rival in enumerate(rivals):
            time.sleep(0.2)  # The last rival's BLAS threads stop spinning.
            start = clock()
            results[i] = rival()
            best[i] = min(best[i], clock() - start)
    return best, results


def dense_problem(n):
    """An exponential kernel on normal points in 5 dimensions; a random 5% are labeled."""
    random = np.random.default_rng(0)
    X = random.normal(size=(n, 5))
    y = np.where(random.permutation(n) < n // 20, np.sign(X[:, 0]), np.nan)
    return jhf.kernel_graph(X, 0.5), y


def joint_dense():
    W, y = dense_problem(4000)
    (ours, theirs), (fit, f) = race(
        lambda: jhf.joint_harmonic(W, y, GAMMA), lambda: peers.literal_joint(W, y, GAMMA)
    )
    assert np.abs(fit.f - f).max() < 1e-10
    yield (
        "joint, n = 4000: speed-up",
        f"{ours:.2f} s, literal {theirs:.2f} s",
        theirs / ours,
        ">=",
        1.7,
    )
    tracemalloc.start()
    jhf.joint_harmonic(W, y, GAMMA)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield "joint, n = 4000: copies of W", f"{peak / 1e6:.0f} MB", peak / W.nbytes, "<=", 1.5


def clamped_dense():
    W, y = dense_problem(2000)
    truth = jhf.reference.clamped_harmonic(W, y, digits=20).f.astype(float)
    seconds, fits = race(
        lambda: jhf.clamped_harmonic(W, y).f,
        lambda: peers.label_propagation(W, y),
        lambda: peers.laplace_learning(W, y),
    )
    errors = [np.abs(f - truth).max() for f in fits]
    for i, name in ((1, "scikit-learn"), (2, "GraphLearning")):
        times = f"{seconds[0]:.3f} s, {name} {seconds[i]:.2f} s"
        yield "clamped, n = 2000: speed-up", times, seconds[i] / seconds[0], ">=", 4
        both = f"{errors[0]:.0e}, {name} {errors[i]:.0e}"
        yield "clamped, n = 2000: error ratio", both, errors[0] / errors[i], "<=", 1


def tuning():
    (W, y), gammas = dense_problem(1400), np.logspace(-3, 2, 20)
    (ours, theirs), (result, predictions) = race(
        lambda: jhf.cross_validate(W, y, gammas, 5),
        lambda: peers.literal_cross_validation(W, y, gammas, 5),
    )
    assert np.abs(result.predictions - predictions).max() < 1e-10
    times = f"{ours:.2f} s, one by one {theirs:.2f} s"
    yield "20 γ × 5 folds, n = 1400: speed-up", times, theirs / ours, ">=", 10


def main():
    print("| work | measured | figure | target | met |\n|---|---|---|---|---|")
    missed = False
    for work, measured, figure, relation, target in chain(joint_dense(), clamped_dense(), tuning()):
        met = figure >= target if relation == ">=" else figure <= target
        print(f"| {work} | {measured} | {figure:.3g} | {relation} {target} | {met} |", flush=True)
        missed |= not met
    return missed


if __name__ == "__main__":
    sys.exit(int(main()))
