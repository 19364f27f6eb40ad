"""One run at each limit of size: the CPU seconds of the call, and the peak memory of its process.

python -m tests.benchmarks.size_limits
"""

import math
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy import sparse

import jhf_ref as jhf
from jhf_ref.float64 import limits
from tests.benchmarks.sweep import graphs


def sparse_fit():
    """An image's grid, with its diagonals and loops, at γ = 4 and with 1% labeled."""
    side = math.isqrt(limits.MAX_SPARSE_VERTICES)
    path = sparse.diags_array([0.25, 1.0, 0.25], offsets=[-1, 0, 1], shape=(side, side))
    W = sparse.kron(path, path, format="csr")
    random = np.random.default_rng(0)
    y = np.where(random.random(side**2) < 0.01, random.choice([-1.0, 1.0], side**2), np.nan)
    return lambda: jhf.joint_harmonic(W, y, 4)


def dense_fit():
    """An exponential kernel in six dimensions, at γ = 0.01."""
    W = graphs.dense(limits.MAX_DENSE_VERTICES)
    return lambda: jhf.joint_harmonic(W, graphs.labels(len(W), 200, 1), 0.01)


def neighbor_graph():
    """Uniform points in the plane."""
    X = np.random.default_rng(0).random((limits.MAX_POINTS, 2))
    return lambda: jhf.neighbor_graph(X, limits.MAX_LINKS // len(X))


def quantities():
    """`M_LL` and `P` of the same kernel."""
    W = graphs.dense(limits.MAX_QUANTITIES_VERTICES)

    def read():
        found = jhf.quantities(W, graphs.labels(len(W), 600, 1))
        return found.M_LL, found.P

    return read


def measured(prepare):
    work = prepare()
    start = time.process_time()
    work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return f"{prepare.__name__}: {time.process_time() - start:.0f} s, {peak / 1e9:.1f} GB"


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for line in pool.map(measured, [sparse_fit, dense_fit, neighbor_graph, quantities]):
            print(line, flush=True)
