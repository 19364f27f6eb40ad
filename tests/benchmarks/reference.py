"""The speed of `jhf.reference` against its targets, and its runs on the paper's five data sets.

    python -m tests.benchmarks.reference

The proteins and the solubility data are read from the folder that JHF_DATA names. Times are
wall seconds with the default threads. Exit 1 if a target is missed or a run is not certified.
"""

import os
import resource
import sys
import time
import timeit
import warnings

import mpmath
import numpy as np

import jhf_ref as jhf
from jhf_ref.experiments import datasets
from tests.reference.support import kernel

GAMMA = 0.1


def seconds(work, repeat):
    return min(timeit.repeat(work, number=1, repeat=repeat))


def problem(n):
    """An exponential kernel on normal points, with the first tenth labeled."""
    X = np.random.default_rng(0).normal(size=(n, 5))
    return kernel(X, 1.0), np.where(np.arange(n) < n // 10, np.sign(X[:, 0]), np.nan)


def literal_float64(W, Y_L):
    size, D = len(Y_L), W.sum(axis=1)
    S = W / D[:, None]
    K = (np.diag(D) - W) @ S
    H = K[size:, size:] + GAMMA * np.eye(len(W) - size)
    return S @ np.concatenate([Y_L, -np.linalg.solve(H, K[size:, :size] @ Y_L)])


def literal_mpmath(W, Y_L):
    with mpmath.workdps(50):
        size, D = len(Y_L), [mpmath.fsum(row) for row in W.tolist()]
        S = mpmath.matrix([[w / d for w in row] for row, d in zip(W.tolist(), D, strict=True)])
        K = (mpmath.diag(D) - mpmath.matrix(W)) * S
        H = K[size:, size:] + GAMMA * mpmath.eye(len(W) - size)
        return S * mpmath.matrix([*Y_L, *-mpmath.lu_solve(H, K[size:, :size] * mpmath.matrix(Y_L))])


def compared(n, literal, tolerance, repeat):
    """The seconds that the reference and `literal` take, once their fits are seen to agree."""
    W, y = problem(n)
    Y_L = y[: n // 10]
    pairs = zip(jhf.reference.joint_harmonic(W, y, GAMMA).f, literal(W, Y_L), strict=True)
    assert max(abs(ours - theirs) for ours, theirs in pairs) < tolerance
    ours = seconds(lambda: jhf.reference.joint_harmonic(W, y, GAMMA), repeat)
    return ours, seconds(lambda: literal(W, Y_L), 3)


def targets_hold():
    ours, theirs = compared(100, literal_mpmath, 1e-45, repeat=20)
    faster = theirs / ours
    print(f"n = 100: {ours:.4f} s, mpmath {theirs:.2f} s: {faster:.0f}× faster (target ≥ 100)")
    ours, theirs = compared(2000, literal_float64, 1e-10, repeat=3)
    slower = ours / theirs
    print(f"n = 2000: {ours:.2f} s, float64 {theirs:.2f} s: {slower:.1f}× slower (target ≤ 5)")
    return faster >= 100 and slower <= 5


def graphs():
    for name in ("thyroid", "ionosphere", "breast_cancer"):
        yield from kernel_graphs(name)
    thyroid = datasets.thyroid()
    yield "thyroid, Gaussian, λ = 100", kernel(thyroid.standardized(), 100, power=2), thyroid.y
    if not os.environ.get("JHF_DATA"):
        print("proteins and solubility are skipped: JHF_DATA is not set")
        return
    proteins = datasets.proteins()
    yield "proteins", proteins.W, proteins.y
    yield from kernel_graphs("solubility")


def kernel_graphs(name):
    table = getattr(datasets, name)()
    for bandwidth in (2.0, 0.02):
        yield f"{name}, λ = {bandwidth}", kernel(table.standardized(), bandwidth), table.y


def run(estimator, *arguments, **options):
    start = time.perf_counter()
    try:
        result = f"radius {mpmath.nstr(estimator(*arguments, **options).radius, 1)}"
    except jhf.JhfError as refusal:
        result = refusal.code
    return f"{time.perf_counter() - start:.2f} s, {result}"


def data_sets_are_certified():
    outcomes = []
    warnings.simplefilter("ignore", jhf.UnreachableWarning)
    print("graph | n | clamped | joint, γ = 0.2 | joint, γ → 0")
    for name, W, labels in graphs():
        y = np.where(np.random.default_rng(0).permutation(len(labels)) < 100, labels, np.nan)
        clamped = run(jhf.reference.clamped_harmonic, W, y)
        joint = run(jhf.reference.joint_harmonic, W, y, 0.2)
        limit = run(jhf.reference.joint_harmonic, W, y, 0, singular="limit")
        print(name, len(y), clamped, joint, limit, sep=" | ", flush=True)
        outcomes += [clamped, joint, limit]
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GiB")
    return not any("not_certified" in outcome for outcome in outcomes)


if __name__ == "__main__":
    sys.exit(not all([targets_hold(), data_sets_are_certified()]))
