"""The sparse path and `verify` beside SciPy and pyamg, against their targets. Exit 1 on a miss.

    python -m tests.benchmarks.sparse_speed [peers] [scaling] [switches]

Times are wall seconds with the default threads. Ours include the input checks and the error
estimate. A peer's include building its matrices, and it iterates to 1e-12.
"""

import multiprocessing
import resource
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pyamg
from scipy import sparse
from scipy.sparse import linalg

import jhf_ref as jhf
from jhf_ref.float64 import limits
from jhf_ref.options import estimator
from tests.benchmarks.sparse_graphs import labels, lazy, points, squared

N = 200_000
warnings.simplefilter("ignore", jhf.UnreachableWarning)  # A few islands have no label.


def timed(work, repeats=1):
    """The best seconds, and the result."""
    best = np.inf
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
    return best, result


def peer(name, W, y, method, gamma):
    """The fit as one would write it with SciPy's `cg` or `splu`, or with pyamg's preconditioner."""
    U, Y, degrees = np.isnan(y), np.nan_to_num(y), W.sum(axis=1)
    Delta, is_joint = (sparse.diags_array(degrees) - W).tocsr(), method == "joint"
    smooth = (lambda v: W @ v / degrees) if is_joint else (lambda v: v)
    A = linalg.LinearOperator(W.shape, lambda v: (Delta @ smooth(v) + gamma * v) * U, dtype=float)
    # Islands with no label would make these singular.
    shift = sparse.diags_array(np.full(len(y), gamma + 1e-14))
    if name == "splu":
        K = Delta @ sparse.diags_array(1 / degrees) @ W if is_joint else Delta
        options = {"permc_spec": "MMD_AT_PLUS_A", "options": {"SymmetricMode": True}}
        factor = linalg.splu((K + shift)[U][:, U].tocsc(), diag_pivot_thresh=0, **options)
        Y[U] = factor.solve(-(A @ Y)[U])
        return smooth(Y)
    if name == "cg":
        diagonal = W.diagonal() - (W * W) @ (1 / degrees) if is_joint else Delta.diagonal()
        M = sparse.diags_array(1 / (diagonal + gamma))
    else:
        keep = sparse.eye_array(len(y), format="csr")[U]
        cycle = pyamg.smoothed_aggregation_solver((Delta + shift)[U][:, U]).aspreconditioner()
        M = linalg.aslinearoperator(keep.T) @ cycle @ linalg.aslinearoperator(keep)
    return smooth(Y + linalg.cg(A, -(A @ Y), rtol=1e-12, M=M)[0])


def peers():
    print(
        "| graph | labels | fit | route | ours | cg | splu | pyamg | ours / cg | target | verify |"
    )
    met = True
    for build, dimensions, work in (
        (lazy, 2, [(10, "joint", 0, 0.2), (10, "clamped", 0, 0.2), (N // 100, "joint", 0.1, 1.5)]),
        (squared, 2, [(10, "joint", 0, 0.2), (N // 100, "joint", 0.1, 1.5)]),
        (lazy, 10, [(10, "joint", 0, 1.5), (10, "clamped", 0, 1.5), (N // 100, "joint", 0.1, 1.5)]),
    ):
        X = points(N, dimensions)
        W = build(X)
        for count, method, gamma, target in work:
            y, repeats = labels(X, count), 1 if target < 1 else 3
            ours, fit = timed(lambda: estimator(jhf, method, gamma)(W, y), repeats)  # noqa: B023
            # In ten dimensions a factorization and a coarse grid fill in completely.
            names = ("cg", "splu", "pyamg") if dimensions == 2 and target < 1 else ("cg",)
            theirs = {n: timed(lambda: peer(n, W, y, method, gamma), repeats) for n in names}  # noqa: B023
            assert all(np.nanmax(np.abs(f - fit.f)) < 1e-6 for _, f in theirs.values())
            proving, report = timed(lambda: jhf.verify(W, y, fit.f, gamma, method=method))  # noqa: B023
            assert report.error_lower <= fit.error_estimate < 1e-9
            times = (f"{theirs[n][0]:.1f}" if n in theirs else "" for n in ("cg", "splu", "pyamg"))
            ratio = ours / theirs["cg"][0]
            row = [f"{build.__name__}, {dimensions}-d", count, f"{method}, γ = {gamma}", fit.route]
            row += [f"{ours:.1f}", *times, f"{ratio:.2f}", target, f"{proving / ours:.1f} fits"]
            print("", *row, "", sep=" | ", flush=True)
            met &= ratio <= target and proving <= 3 * ours
    return met


def at_one_size(build, n, gamma):
    X = points(n, 2)
    W, y = build(X), labels(X, n // 100 if gamma else 10)
    fitting, fit = timed(lambda: jhf.joint_harmonic(W, y, gamma), 3 if n < 10**6 else 1)
    proving, report = timed(lambda: jhf.verify(W, y, fit.f, gamma))
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return fitting, proving, report.error_upper - report.error_lower, gigabytes


def scaling():
    print("| graph | γ | 10⁵ | 10⁶ | ratio | verify | gap | GB |")
    met = True
    for build, gamma in ((lazy, 0), (lazy, 0.1), (squared, 0)):
        # Each in a process of its own, whose peak memory includes the building of W.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            small = pool.submit(at_one_size, build, 10**5, gamma).result()[0]
            large, proving, gap, GB = pool.submit(at_one_size, build, 10**6, gamma).result()
        row = [build.__name__, gamma, f"{small:.1f}", f"{large:.1f}", f"{large / small:.1f}"]
        print("", *row, f"{proving / large:.1f} fits", f"{gap:.0e}", f"{GB:.2f}", "", sep=" | ")
        met &= large <= 14 * small and proving <= 3 * large and gap <= 1e-9 and GB < 2
    return met


def switches():
    """The milliseconds of a joint fit at γ = 0 on both sides of each switch of route."""
    edges = (
        limits.SMALL_SPARSE_VERTICES,
        limits.FACTORED_SPARSE_VERTICES,
        limits.RESCUED_SPARSE_VERTICES,
    )
    sizes = [*(n + step for n in edges for step in (0, 1)), 50_000]

    def star(X):
        leaves = np.arange(1, len(X))
        A = sparse.coo_array(
            (np.ones(len(leaves)), (0 * leaves + len(X) - 1, leaves - 1)), (len(X),) * 2
        )
        return jhf.lazy_graph(A + A.T, 2)

    def path(X):
        return sparse.diags_array([0.25, 1.0, 0.25], offsets=[-1, 0, 1], shape=(len(X),) * 2)

    print("| graph", *sizes, "", sep=" | ")
    for build, dimensions in ((star, 1), (path, 1), (lazy, 2), (squared, 2), (squared, 6)):
        times = []
        for X in (points(n, dimensions) for n in sizes):
            W, y = build(X), labels(X, 10)
            times.append(f"{1000 * timed(lambda: jhf.joint_harmonic(W, y), 2)[0]:.0f}")  # noqa: B023
        print(f"| {build.__name__}, {dimensions}-d", *times, "", sep=" | ", flush=True)
    return True


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peers, scaling, switches)}
    sys.exit(not all([parts[name]() for name in sys.argv[1:] or parts]))  # noqa: C419
