"""Mutation testing: python -m tests.mutation.run TARGET [--sample N]

Exits 1 if a mutant survives that equivalent.toml does not explain, or if an entry there names no
mutant or one that is killed. No file is changed: each mutant is loaded into a forked process, so
this needs a POSIX system.
"""

import importlib
import multiprocessing
import os
import resource
import signal
import sys
import tomllib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from pathlib import Path

import pytest

from tests.mutation.allowances import weakenings, weakenings_and_swaps
from tests.mutation.mutants import chosen_from, mutants, options_parser, ruined, unchanged, variants

ROOT = Path(__file__).resolve().parents[2]
# To rewrite assertions, pytest would load a plugin's whole package itself, and not the mutant.
PYTEST = ("-xq", "--assert=plain", "--tb=no", "-p", "no:cacheprovider", "-m", "slow or not slow")
SLOW_IMPORTS = ("flint", "hypothesis.strategies", "scipy.sparse.csgraph", "scipy.spatial", "sympy")


@dataclass(frozen=True)
class Target:
    """Files in a folder, and for each file the tests that must notice, quickest first."""

    folder: Path
    patterns: tuple[str, ...]
    tests: Callable[[Path], tuple[str, ...]]
    variants: Callable = variants
    imports: tuple[str, ...] = SLOW_IMPORTS  # They are made once, and must not load the files.
    left_out: tuple[str, ...] = ()

    @property
    def paths(self):
        found = (path for pattern in self.patterns for path in sorted(self.folder.glob(pattern)))
        return [path for path in found if path.name not in self.left_out]


def own_tests(path):
    """jhf_ref/trusted/bounds/maps.py has tests/trusted/bounds/test_maps.py, which stands alone."""
    own = path.relative_to(ROOT / "jhf_ref")
    return "--noconftest", f"tests/{own.parent}/test_{own.stem.strip('_')}.py"


TARGETS = {
    "formulas": Target(
        ROOT / "jhf_ref/paper",
        ("[!_]*.py",),
        lambda _: ("tests/gate/test_claims.py", "tests/formulas/test_exact.py"),
    ),
    "checker": Target(
        ROOT / "proofs_check/algebra",
        ("letters.py", "graph.py", "sequents.py", "steps.py", "checker.py"),
        lambda _: (
            *(f"tests/proofs/test_{n}.py" for n in ("checker", "letters", "library")),
            "tests/gate/test_variables.py",
        ),
    ),
    "trusted": Target(
        ROOT / "jhf_ref/trusted",
        ("__init__.py", "**/[!_]*.py"),
        own_tests,
        weakenings,
        ("flint", "mpmath", "scipy.linalg", "jhf_ref.fit", "jhf_ref.arithmetic.rational"),
        left_out=("check_certificate.py",),
    ),
    "certificate": Target(
        ROOT / "jhf_ref/trusted", ("check_certificate.py",), own_tests, weakenings_and_swaps, ()
    ),
}


def load_in_place_of_its_file(mutant):
    sound = SourceFileLoader.get_code

    def get_code(loader, name):
        if Path(loader.path) == mutant.path:
            return compile(mutant.source, loader.path, "exec")
        return sound(loader, name)

    SourceFileLoader.get_code = get_code
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def run_tests(tests, mutant, seconds):
    load_in_place_of_its_file(mutant)
    # The limit is on processor time, so that a busy machine kills no mutant.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    os._exit(pytest.main([*PYTEST, *tests]))


def passes(tests, mutant, seconds=0):
    context = multiprocessing.get_context("fork")
    process = context.Process(target=run_tests, args=(tests, mutant, seconds))
    process.start()
    process.join()
    return process.exitcode == 0


def seconds_used():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_limit(tests, path):
    """Past it a run is taken to be endless. The two controls are tried on the way."""
    start = seconds_used()
    if not passes(tests, unchanged(path)):
        raise SystemExit(f"these tests fail with no mutant: pytest {' '.join(tests)}")
    limit = 2 + 4 * (seconds_used() - start)
    if passes(tests, ruined(path), limit):
        raise SystemExit(f"the mutants of {path.name} are not loaded")
    return limit


def explained_in(name):
    groups = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text("utf-8"))
    return {mutant for group in groups[name] for mutant in group["mutants"]}


def main():
    parser = options_parser(__doc__)
    parser.add_argument("target", choices=TARGETS)
    options = parser.parse_args()
    target = TARGETS[options.target]
    every = [m for path in target.paths for m in mutants(path, target.variants, target.folder)]
    explained = explained_in(options.target)
    stale = explained - {mutant.name for mutant in every}
    for name in sorted(stale):
        print("STALE, and names no mutant:", name)

    for name in target.imports:
        importlib.import_module(name)
    limits = {}
    counts = Counter()
    for mutant in chosen_from(every, options):
        tests = target.tests(mutant.path)
        if tests not in limits:
            limits[tests] = time_limit(tests, mutant.path)
        if not passes(tests, mutant, limits[tests]):
            counts["killed"] += 1
            if mutant.name in explained:
                stale.add(mutant.name)
                print("STALE, since it is killed:", mutant.name, flush=True)
        elif mutant.name in explained:
            counts["explained"] += 1
        else:
            counts["unexplained"] += 1
            print("SURVIVED", mutant.name, flush=True)
    print(
        f"{counts.total()} of {len(every)} mutants tried: {counts['killed']} killed, "
        f"{counts['explained']} explained, {counts['unexplained']} unexplained"
    )
    raise SystemExit(bool(counts["unexplained"] or stale))


if __name__ == "__main__":
    main()
