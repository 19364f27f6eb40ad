from functools import partial

import numpy as np
import pytest
from distributed import LocalCluster
from pandas.testing import assert_frame_equal

from jhf_ref.experiments import _replicates
from jhf_ref.experiments.figures import ClusterError, Design, Runner, compute

CALLS = []


def total(values):
    CALLS.append(values)
    return [{"total": np.sum(values)}]


def tasks(*arguments):
    CALLS.clear()
    return [partial(total, values) for values in arguments]


def test_an_interrupted_run_keeps_its_finished_replicates():
    def interrupt(done, _):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Runner(jobs=1, progress=interrupt).run(tasks(1, 2, 3))
    seen = []
    rows = Runner(jobs=1, progress=lambda *state: seen.append(state)).run(tasks(1, 2, 3))
    assert rows == [[{"total": 1}], [{"total": 2}], [{"total": 3}]]
    assert (CALLS, seen) == ([3], [(2, 3), (3, 3)])


def test_one_changed_entry_of_the_data_misses_the_cache():
    data = np.zeros(5000)
    Runner(jobs=1).run(tasks(data))
    data[2500] = 1
    assert Runner(jobs=1).run(tasks(data)) == [[{"total": 1}]]


def test_another_version_misses_the_cache(monkeypatch):
    Runner(jobs=1).run(tasks(1))
    monkeypatch.setattr(_replicates, "FINGERPRINT", "other")
    Runner(jobs=1).run(tasks(1))
    assert CALLS == [1]


def test_the_fingerprint_follows_every_source_file_and_library(tmp_path, monkeypatch):
    (tmp_path / "deep").mkdir()
    seen = set()
    for text, library in ("GRID = 1", "1"), ("GRID = 2", "1"), ("GRID = 2", "2"):
        (tmp_path / "deep" / "module.py").write_text(text)
        monkeypatch.setattr(_replicates, "version", lambda _, library=library: library)
        seen.add(_replicates._fingerprint(tmp_path))
    assert len(seen) == 3


def test_a_damaged_entry_is_computed_again(user_cache):
    Runner(jobs=1).run(tasks(1))
    (entry,) = user_cache.rglob("*.json")
    entry.write_bytes(b"")
    assert Runner(jobs=1).run(tasks(1)) == [[{"total": 1}]]
    assert CALLS == [1]


def test_kept_results_come_back_exactly():
    values = 0.1 + 0.2, 5e-324, np.inf, 7
    fresh, kept = (Runner(jobs=1).run(tasks(*values)) for _ in range(2))
    assert (fresh, CALLS) == (kept, [])
    assert [repr(row["total"]) for (row,) in kept] == list(map(repr, values))


def test_without_the_cache_nothing_is_stored(user_cache):
    assert Runner(jobs=1, cache=False).run(tasks(1)) == [[{"total": 1}]]
    assert not user_cache.exists()


def test_a_worker_with_other_code_is_refused():
    with pytest.raises(ClusterError, match="another version"):
        _replicates._execute(0, *tasks(1), fingerprint="other")


@pytest.mark.slow
def test_results_do_not_depend_on_where_they_run():
    def errors(**where):
        design = Design(repeats=3, data=("thyroid",))
        return compute("figure-6", design, Runner(cache=False, **where))["errors"]

    here = errors(jobs=1)
    assert_frame_equal(errors(jobs=2), here, check_exact=True)
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=2, processes=False, **options) as cluster:
        assert_frame_equal(errors(scheduler=cluster.scheduler_address), here, check_exact=True)
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) == 3


def test_a_scheduler_that_does_not_answer_is_named(closed_port, monkeypatch):
    monkeypatch.setattr(_replicates, "_CONNECTION_TIMEOUT", 0.2)
    with pytest.raises(ClusterError, match=f"no Dask scheduler answers at .*{closed_port}"):
        Runner(scheduler=f"tcp://127.0.0.1:{closed_port}").run(tasks(1))
