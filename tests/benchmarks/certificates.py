"""Processor time to write and to check certificates: python -m tests.benchmarks.certificates

With --coq, the checker that Coq proves sound is timed too, on graphs of up to 10,000 vertices.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import jhf_ref as jhf
from jhf_ref.methods import METHODS
from jhf_ref.trusted import check_certificate
from proofs_check.coq import certificates

MOST_VERTICES_IN_COQ = 10_000
# The vertices, the graph on points in the plane, the method, its parameter, and the planted error
ROWS = [
    (120_000, "neighbors", "clamped", {}, 0),
    (120_000, "neighbors", "clamped", {}, 1e-4),
    (120_000, "neighbors", "joint", {"gamma": 0.1}, 1e-4),
    (120_000, "lazy", "joint", {"gamma": 0.1}, 0),
    (10_000, "neighbors", "clamped", {}, 0),
    (10_000, "neighbors", "joint", {"gamma": 0.1}, 0),
    (500, "kernel", "joint", {}, 0),
]
GRAPHS = {
    "neighbors": lambda X: jhf.neighbor_graph(X, 6),
    "lazy": lambda X: jhf.lazy_graph(jhf.neighbor_graph(X, 6)),
    "kernel": lambda X: jhf.kernel_graph(X, 0.1),
}


def seconds_of(run, *arguments):
    """That the processes which it starts take."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert run(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return f"{after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime:.1f}"


def main(folder):
    program = certificates.build(folder) if "--coq" in sys.argv else None
    file = folder / "certificate.json"
    command = [sys.executable, "-I", "-S", check_certificate.__file__, file]
    print("| graph | vertices | weights | method | verdict | MB | write | check | in Coq |")
    for n, graph, method, parameters, error in ROWS:
        random = np.random.default_rng(0)
        W = GRAPHS[graph](random.random((n, 2)))
        y = np.r_[random.normal(size=20), np.full(n - 20, np.nan)]
        f = getattr(jhf, METHODS[method].function)(W, y, **parameters).f
        f[n // 2] += error
        report = jhf.verify(W, y, f, method=method, **parameters)
        start = time.process_time()
        report.save_certificate(file)
        writing = f"{time.process_time() - start:.1f}"
        checking = seconds_of(subprocess.check_output, command)
        in_coq = ""
        if program and n <= MOST_VERTICES_IN_COQ:
            in_coq = seconds_of(certificates.accepted_verdict, program, file.read_bytes())
        name = method + "".join(f", γ = {value}" for value in parameters.values())
        size = f"{file.stat().st_size / 1e6:.0f}"
        row = graph, f"{n:,}", f"{W.size:,}", name, report.verdict, size, writing, checking, in_coq
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
