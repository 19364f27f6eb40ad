"""Seeded repeats of an experiment, run on local cores or a Dask cluster, and kept once finished."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias

import joblib
import numpy as np
import pandas as pd
import pooch
from threadpoolctl import threadpool_limits

from jhf_ref.errors import InvalidInputError, UnreachableWarning, needs_extra, silenced
from jhf_ref.files.writing import write_whole

Rows: TypeAlias = list[dict[str, Any]]
Tables: TypeAlias = dict[str, pd.DataFrame]

_CONNECTION_TIMEOUT = 10
_one_at_a_time = threading.Lock()


class ClusterError(OSError):
    """The Dask cluster cannot be reached, or runs other code than this process."""


@dataclass(frozen=True)
class Design:
    """The settings that results depend on.

    Parameters
    ----------
    repeats : int
        A run of fewer gives the first repeats of a longer one.
    seed : int
        Seeds the splits and the noise.
    data : tuple of str
        Limits Figures 5 and 6 to the data sets named.

    Raises
    ------
    InvalidInputError
        If `repeats` is below 1, or `seed` below 0.

    Examples
    --------
    >>> Design(repeats=2, data=("thyroid",))
    Design(repeats=2, seed=0, data=('thyroid',))
    """

    repeats: int = 50
    seed: int = 0
    data: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.repeats < 1 or self.seed < 0:
            raise InvalidInputError("repeats must be positive, and the seed not negative")


@dataclass(frozen=True)
class Runner:
    """Where replicates run. Results do not depend on any of these choices.

    Parameters
    ----------
    jobs : int
        Local processes, or -1 for one on each core.
    scheduler : str, optional
        The address of a Dask scheduler to use instead.
    cache : bool
        Whether finished replicates are kept and reused.
    progress : callable
        Called with the replicates done and their total.

    Examples
    --------
    >>> from jhf_ref.experiments.figures import compute
    >>> list(compute("figure-1", runner=Runner(jobs=1, cache=False)))
    ['matrices']
    """

    jobs: int = -1
    scheduler: str | None = None
    cache: bool = True
    progress: Callable[[int, int], object] = lambda done, total: None

    def run(self, tasks: Sequence[partial[Rows]]) -> list[Rows]:
        """The rows of each task, in the order given. A task's arguments determine its rows."""
        # Only this process stores results, so workers need no shared disk.
        folder = pooch.os_cache("jhf-ref") / "replicates"
        paths = [folder / f"{joblib.hash((FINGERPRINT, task), 'sha1')}.json" for task in tasks]
        done: dict[int, Rows] = {}
        if self.cache:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for i, path in enumerate(paths):
                with suppress(OSError, ValueError):  # A missing or damaged file is computed again.
                    done[i] = json.loads(path.read_bytes())
        self.progress(len(done), len(tasks))
        call = joblib.delayed(_execute)
        calls = [call(i, task, FINGERPRINT) for i, task in enumerate(tasks) if i not in done]
        if self.scheduler and calls:
            workers = _dask(self.scheduler)
        else:
            workers = joblib.parallel_config(n_jobs=self.jobs)
        with workers:
            for i, rows in joblib.Parallel(return_as="generator_unordered", batch_size=1)(calls):
                done[i] = rows
                if self.cache:
                    write_whole({paths[i]: json.dumps(rows, default=np.generic.item)})
                self.progress(len(done), len(tasks))
        return [done[i] for i in range(len(tasks))]


def generator(seed: int, repeat: int) -> np.random.Generator:
    """Random numbers that depend on nothing else, wherever and whenever the repeat runs."""
    return np.random.default_rng([seed, repeat])


def table(results: list[Rows]) -> pd.DataFrame:
    return pd.DataFrame([row for rows in results for row in rows])


def _execute(index: int, task: partial[Rows], fingerprint: str) -> tuple[int, Rows]:
    if fingerprint != FINGERPRINT:
        raise ClusterError("a worker has another version of jhf-ref, NumPy or SciPy: align them")
    # BLAS rounds differently on more threads. Its limit is process-wide, so the threads of one
    # Dask worker take turns. The tables count the unreachable vertices.
    with _one_at_a_time, threadpool_limits(1), silenced(UnreachableWarning):
        return index, task()


@contextmanager
def _dask(address: str) -> Iterator[None]:
    with needs_extra("cluster"):
        from distributed import Client
    try:
        client = Client(address, timeout=_CONNECTION_TIMEOUT)
    except (OSError, ValueError) as error:
        raise ClusterError(f"no Dask scheduler answers at {address}: {error}") from error
    with client, joblib.parallel_config(backend="dask", n_jobs=-1):
        yield


def _fingerprint(package: Path) -> str:
    """Changes with any source file of the package, and with the versions of NumPy and SciPy."""
    digest = hashlib.sha256(f"{version('numpy')} {version('scipy')}".encode())
    for name in sorted(path.relative_to(package).as_posix() for path in package.rglob("*.py")):
        digest.update(f"{name}\0{(package / name).read_text(encoding='utf-8')}\0".encode())
    return digest.hexdigest()


FINGERPRINT = _fingerprint(Path(__file__).parents[1])
