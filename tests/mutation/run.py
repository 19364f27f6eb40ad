"""Mutation testing: python -m tests.mutation.run {formulas,checker} [--sample N]

Exits 1 if a mutant survives that equivalent.toml does not explain. No file is changed: each mutant
is loaded into a forked process, so this needs a POSIX system.
"""

import argparse
import importlib
import multiprocessing
import os
import random
import time
import tomllib
from importlib.machinery import SourceFileLoader
from pathlib import Path

import pytest

from tests.mutation.mutants import mutants

ROOT = Path(__file__).resolve().parents[2]
TRUSTED = ("letters", "graph", "sequents", "steps", "checker")
# The files to mutate, and the tests that must notice, quickest first.
TARGETS = {
    "formulas": (
        sorted(ROOT.glob("jhf_ref/paper/[!_]*.py")),
        ["tests/gate/test_claims.py", "tests/formulas/test_exact.py"],
    ),
    "checker": (
        [ROOT / f"proofs_check/algebra/{name}.py" for name in TRUSTED],
        [f"tests/proofs/test_{name}.py" for name in ("checker", "letters", "library")],
    ),
}
SLOW_IMPORTS = ("flint", "hypothesis.strategies", "scipy.sparse.csgraph", "scipy.spatial", "sympy")


def load_in_place_of_its_file(mutant):
    sound = SourceFileLoader.get_code

    def get_code(loader, name):
        if mutant and Path(loader.path) == mutant.path:
            return compile(mutant.source, loader.path, "exec")
        return sound(loader, name)

    SourceFileLoader.get_code = get_code
    for stream in (1, 2) if mutant else ():
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)


def run_tests(tests, mutant):
    load_in_place_of_its_file(mutant)
    # To rewrite assertions, pytest would load a plugin's whole package itself, and not the mutant.
    options = ["-xq", "--assert=plain", "--tb=no", "-p", "no:cacheprovider", "-p", "no:xdist"]
    os._exit(pytest.main([*options, "-m", "slow or not slow", *tests]))


def passes(tests, mutant=None, seconds=None):
    process = multiprocessing.get_context("fork").Process(target=run_tests, args=(tests, mutant))
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    return process.exitcode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--sample", type=int, help="try only this many, drawn with a fixed seed")
    parser.add_argument("--matching", default="", help="try only those with this in their name")
    options = parser.parse_args()
    paths, tests = TARGETS[options.target]
    equivalent = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text("utf-8"))
    every = [mutant for path in paths for mutant in mutants(path)]
    chosen = [mutant for mutant in every if options.matching in mutant.name]
    chosen = random.Random(0).sample(chosen, options.sample) if options.sample else chosen

    for name in SLOW_IMPORTS:
        importlib.import_module(name)
    start = time.perf_counter()
    if not passes(tests):
        raise SystemExit("the tests fail with no mutant")
    endless = 4 * (time.perf_counter() - start)

    explained = unexplained = 0
    for mutant in chosen:
        if passes(tests, mutant, endless):
            is_explained = mutant.name in equivalent
            explained, unexplained = explained + is_explained, unexplained + (not is_explained)
            print("equivalent" if is_explained else "SURVIVED", mutant.name, flush=True)
    killed = len(chosen) - explained - unexplained
    print(
        f"{len(chosen)} of {len(every)} mutants tried: {killed} killed, "
        f"{explained} equivalent, {unexplained} survived"
    )
    raise SystemExit(unexplained > 0)


if __name__ == "__main__":
    main()
