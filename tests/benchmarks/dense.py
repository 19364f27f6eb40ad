"""How many times as fast the dense joint fit is as the paper's formula, typed into NumPy.

    python -m tests.benchmarks.dense [VERTICES]

Times are wall seconds with the default threads, and ours include the checks and the estimate.
Cross-validation and `verify` are counted in printed fits. Exit 1 if a target is missed.
"""

import sys
import time

import numpy as np

import jhf_ref as jhf
from tests.benchmarks.sweep import graphs, plain
from tests.benchmarks.sweep.__main__ import GAMMAS

# The dimension of the normal points, the bandwidth and the kernel.
KERNELS = {
    "Gaussian": (8, 4.0, "gaussian"),
    "exponential": (5, 1.0, "exponential"),
    "narrow": (2, 0.15, "exponential"),
}


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def main(n):
    y = graphs.labels(n, 20, 1)
    printed = None
    missed = False
    for name, (dimensions, bandwidth, kernel) in KERNELS.items():
        X = np.random.default_rng(0).normal(size=(n, dimensions))
        W = jhf.kernel_graph(X, bandwidth, kernel)
        # The formula takes as long on any kernel and at any γ.
        printed = printed or seconds(plain.fit, plain.by_numpy, "joint", 0.1, W, y)
        speeds = [printed / seconds(jhf.joint_harmonic, W, y, gamma) for gamma in GAMMAS]
        target = 2 if name == "narrow" else 8 if n >= 10_000 else 4
        missed |= min(speeds) < target
        print(f"{name}: at each γ", *(f"{x:.1f}" for x in speeds), f"(target {target})", flush=True)
        if n < 10_000:
            folds = seconds(jhf.cross_validate, W, y, GAMMAS[1:]) / printed
            f = jhf.joint_harmonic(W, y, 1e-3).f
            verdict = seconds(jhf.verify, W, y, f, 1e-3) / printed
            missed |= folds > 4 or verdict > 2
            print(f"  cross-validation {folds:.1f} (target 4), verify {verdict:.1f} (target 2)")
    print(f"the printed formula took {printed:.1f} s")
    raise SystemExit(missed)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4000)
