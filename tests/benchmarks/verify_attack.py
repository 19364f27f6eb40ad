"""Hold the bounds of `verify` against exact answers on many hard graphs. A miss raises.

python -m tests.benchmarks.verify_attack
"""

from collections import Counter

from tests.float64.hard_graphs import FAMILIES, build
from tests.verification.judging import SIZES, judge

GRAPHS = 480

if __name__ == "__main__":
    for size in SIZES:
        counts = Counter()
        for seed in range(GRAPHS):
            case = build(FAMILIES[seed % len(FAMILIES)], 3 + seed % 7, seed)
            method = ("joint", "joint", "clamped")[seed % 3]
            report = judge(case.W, case.y, case.gamma, method, size, 1e-4 * (seed % 5 == 0))
            counts["no answer" if report is None else report.verdict] += 1
            counts["with an assumption"] += report is not None and bool(report.assumes)
        print(size, dict(counts), flush=True)
