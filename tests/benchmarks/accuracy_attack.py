"""Hold the float64 path's promises against `jhf.reference` on hard graphs. Exit 1 if one fails.

    python -m tests.benchmarks.accuracy_attack [GRAPHS]

The ratios are `error_estimate` over the true error.
"""

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tests.float64 import judging
from tests.float64.hard_graphs import FAMILIES, build, narrow, thyroid_kernel


class Attack(NamedTuple):
    name: str
    judge: Callable
    share: float  # of GRAPHS
    most_vertices: int
    families: tuple = FAMILIES
    labels: int = 1


ATTACKS = [
    Attack("joint", judging.judge_joint, 1, 30),
    Attack("joint", judging.judge_joint, 0.01, 120),
    Attack("joint, preconditioned", judging.judge_preconditioned, 0.2, 30),
    Attack("joint, saddles and limits", judging.judge_saddle, 0.5, 20),
    Attack("joint, narrow", judging.judge_narrow, 0.2, 30, (narrow,)),
    Attack("joint, narrow", judging.judge_narrow, 0.003, 400, (narrow,)),
    Attack("joint, thyroid", judging.judge_narrow, 0.01, 215, (thyroid_kernel,)),
    Attack("joint, sparse routes", judging.judge_sparse_joint, 0.05, 30),
    Attack("path", judging.judge_path, 0.05, 20),
    Attack("cross-validation", judging.judge_cross_validation, 0.05, 20, labels=2),
    Attack("clamped", judging.judge_clamped, 0.2, 60),
    Attack("clamped", judging.judge_clamped, 0.003, 400),
    Attack("clamped, sparse routes", judging.judge_sparse_clamped, 0.05, 30),
    Attack("M_LL and P", judging.judge_positive_matrices, 0.05, 30),
    Attack("all quantities", judging.judge_quantities, 0.02, 7),
]
COLUMNS = [
    "call", "n up to", "graphs", "failures", "answers", "declined", "least ratio", "median ratio",
    "ratio past 10⁴", "warned (needed)", "worst quiet error",
]  # fmt: skip


def run(attack, graphs):
    """What the judge returned, and the number of failures."""
    trials, failures = [], 0
    for seed in range(graphs):
        family = attack.families[seed // 2 % len(attack.families)]
        n = int(np.random.default_rng([seed, 1]).integers(3, attack.most_vertices + 1))
        try:
            trials += attack.judge(build(family, n, seed, attack.labels))
        except AssertionError:
            call = f"build({family.__name__}, {n}, {seed}, {attack.labels})"
            print(f"FAILS {attack.judge.__name__}({call})", flush=True)
            failures += 1
    return trials, failures


def summary(trials):
    if not (answers := [each for each in trials if isinstance(each, judging.Trial)]):
        return [""] * 7
    errors, estimates = np.array([(each.error, each.estimate) for each in answers]).T
    # No answer can be expected to beat the rounding of the labels.
    ratios, warned = estimates / np.maximum(errors, 2.0**-52), estimates > 1e-8
    return [
        len(errors),
        trials.count(judging.DECLINED),
        f"{ratios.min():.1f}",
        f"{np.median(ratios):.0f}",
        f"{np.mean(ratios > 1e4):.1%}",
        f"{warned.sum()} ({np.count_nonzero(errors > 1e-8)})",
        f"{errors[~warned].max(initial=0):.0e}",
    ]


def main(graphs):
    print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
    failed = False
    for attack in ATTACKS:
        count = max(1, round(attack.share * graphs))
        trials, failures = run(attack, count)
        row = [attack.name, attack.most_vertices, count, failures, *summary(trials)]
        print("|", " | ".join(map(str, row)), "|", flush=True)
        failed |= bool(failures)
    return failed


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 20_000))
