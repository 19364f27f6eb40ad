"""Run independent replicates on local cores or a Dask cluster, and keep the finished ones."""

import hashlib
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias

import joblib
from threadpoolctl import threadpool_limits

import jhf_ref
from jhf_ref.errors import UnreachableWarning, needs_extra, silenced
from jhf_ref.experiments.datasets._download import user_cache

Rows: TypeAlias = list[dict[str, Any]]
Task: TypeAlias = partial[Rows]  # its arguments must determine its result

_CONNECTION_TIMEOUT = 10
_one_at_a_time = threading.Lock()


class ClusterError(OSError):
    """The Dask cluster cannot be reached, or runs other code than this process."""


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

    def run(self, tasks: Sequence[Task]) -> list[Rows]:
        """The result of each task, in the order given."""
        shelf = _Shelf(self.cache)
        done = {i: rows for i, task in enumerate(tasks) if (rows := shelf.get(task)) is not None}
        self.progress(len(done), len(tasks))
        for i, rows in self._finishing({i: t for i, t in enumerate(tasks) if i not in done}):
            done[i] = shelf.put(tasks[i], rows)
            self.progress(len(done), len(tasks))
        return [done[i] for i in range(len(tasks))]

    def _finishing(self, tasks: dict[int, Task]) -> Iterator[tuple[int, Rows]]:
        if not tasks:
            return
        with _dask(self.scheduler) if self.scheduler else joblib.parallel_config(n_jobs=self.jobs):
            calls = (joblib.delayed(_execute)(i, task, FINGERPRINT) for i, task in tasks.items())
            yield from joblib.Parallel(return_as="generator_unordered", batch_size=1)(calls)


class _Shelf:
    """Finished replicates. Only the calling process stores them: workers need no shared disk."""

    def __init__(self, enabled: bool) -> None:
        self._entry = None
        if enabled:
            folder = user_cache() / "replicates"
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._entry = joblib.Memory(folder, verbose=0).cache(_entry, ignore=["rows"])
            # joblib 1.4 records the function at its first ordinary call, and takes that for a miss.
            self._entry("", None)

    def get(self, task: Task) -> Rows | None:
        key = _key(task)
        if self._entry is None or not self._entry.check_call_in_cache(key, None):
            return None
        rows: Rows | None = self._entry(key, None)  # None again if the file is damaged
        return rows

    def put(self, task: Task, rows: Rows) -> Rows:
        if self._entry is not None:
            self._entry.call(_key(task), rows)
        return rows


def _entry(key: str, rows: Rows | None) -> Rows | None:
    return rows


def _key(task: Task) -> str:
    return str(joblib.hash((FINGERPRINT, task), hash_name="sha1"))


def _execute(index: int, task: Task, fingerprint: str) -> tuple[int, Rows]:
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


FINGERPRINT = _fingerprint(Path(jhf_ref.__file__).parent)
