"""The second process may save time, but must never change a verdict."""

import multiprocessing
import os
from functools import partial

import pytest

from proofs_check.claims import CLAIMS
from proofs_check.running import gate
from proofs_check.running.background import in_background
from proofs_check.running.gate import Gate, long_checks

FIRST, SECOND = CLAIMS["prop-7"], CLAIMS["prop-8"]
WRONG_KERNEL = """
from jhf_ref import float64
sound = float64.kernel_graph
float64.kernel_graph = lambda X, bandwidth: sound(X, 2 * bandwidth)
"""
ROUTES_ALONE = """
from proofs_check.running import gate
gate.CLAIMS, gate.check_routes = {}, lambda seed: [seed]
"""


@pytest.fixture
def plant_in_worker(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    return (tmp_path / "sitecustomize.py").write_text


@pytest.mark.slow
def test_checks_come_from_the_worker_in_any_order():
    with in_background(partial(long_checks, 0)) as awaited:
        for check in map(awaited, [SECOND.id, FIRST.id]):
            assert (check.status, list(check.real_data)) == ("passed", ["two moons", "thyroid"])
        assert awaited((SECOND.id, "proof")).cites == ("prop-7",)


def test_a_failure_in_the_worker_fails_the_claim(plant_in_worker):
    plant_in_worker(WRONG_KERNEL)
    with in_background(partial(long_checks, 0)) as awaited:
        result = Gate(max_vertices=4, awaited=awaited).check(FIRST)
    assert result.verdict == "failed"
    assert "kernel_graph is not" in result.problems[0].detail


def test_the_gate_makes_the_check_that_a_dead_worker_owes(monkeypatch):
    monkeypatch.setattr(gate, "check_routes", lambda seed: f"seed {seed}, made here")
    others = set(multiprocessing.active_children())
    with in_background(partial(long_checks, 3)) as awaited:
        (worker,) = set(multiprocessing.active_children()) - others
        worker.kill()
        assert Gate(3, awaited=awaited).routes() == "seed 3, made here"


def test_stopping_early_leaves_no_worker():
    others = set(multiprocessing.active_children())
    with in_background(partial(long_checks, 0)):
        assert set(multiprocessing.active_children()) > others
    assert set(multiprocessing.active_children()) == others


@pytest.mark.slow
def test_the_routes_come_from_the_worker_with_the_seed(plant_in_worker, monkeypatch):
    plant_in_worker(ROUTES_ALONE)
    monkeypatch.delattr(gate, "check_routes")
    with in_background(partial(long_checks, 5)) as awaited:
        assert Gate(awaited=awaited).routes() == [5]
