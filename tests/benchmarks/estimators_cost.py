"""A default fit with its search, in literal NumPy fits at n = 2,000. Exit 1 past a target.

    python -m tests.benchmarks.estimators_cost

Each figure is a CPU time, at n = 2,000 the best of three. Ours includes the search for neighbors;
the literal fit is given its W.
"""

import sys
import time
import timeit
from functools import partial

import numpy as np

import jhf_ref as jhf
from jhf_ref.estimators import JointHarmonicClassifier, JointHarmonicRegressor
from tests.benchmarks.peers import literal_joint

TARGETS = {2000: 4, 20_000: 60}


def seconds(work, repeat=3):
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=repeat))


def main():
    print("| rows | features | labels | literal | classifier | regressor | target | met |")
    print("|---" * 8 + "|")
    missed = False
    for n, target in TARGETS.items():
        for features, labels in ((2, 10), (5, 100), (5, 1000), (30, 100)):
            X = np.random.default_rng(0).normal(size=(n, features))
            y = np.where(np.arange(n) < labels, X[:, 0] + X[:, 1], np.nan)
            literal = seconds(
                partial(literal_joint, jhf.kernel_graph(X[:2000], 0.5), y[:2000], 0.1)
            )
            fits = (
                partial(JointHarmonicClassifier().fit, X, np.sign(y)),
                partial(JointHarmonicRegressor().fit, X, y),
            )
            ratios = [seconds(fit, 3 if n == 2000 else 1) / literal for fit in fits]
            print(
                f"| {n:,} | {features} | {labels:,} | {literal:.2f} s | {ratios[0]:.1f} "
                f"| {ratios[1]:.1f} | {target} | {max(ratios) <= target} |",
                flush=True,
            )
            missed |= max(ratios) > target
    return missed


if __name__ == "__main__":
    sys.exit(int(main()))
