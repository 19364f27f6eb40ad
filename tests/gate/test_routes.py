"""Bugs that show only at scale turn the route trials red. The gate itself runs them when sound."""

import inspect
import textwrap
from enum import StrEnum

import numpy as np
import pytest

from jhf_ref.float64.cross_validation import held_out
from jhf_ref.float64.equations import Equations
from jhf_ref.float64.iteration import Solver
from jhf_ref.float64.linalg import accurate, sparse_gth
from jhf_ref.float64.linalg.accurate import AccurateLaplacian
from jhf_ref.float64.scaled_graph import ScaledGraph
from jhf_ref.float64.tails.sweep import _Sweep
from jhf_ref.methods import estimator_of
from proofs_check.routes import graphs, judging
from proofs_check.routes.graphs import Lift
from proofs_check.routes.trials import trials


def plant(monkeypatch, owner, name, sound, wrong):
    """Replace text in the source of a function."""
    function = getattr(owner, name)
    function = inspect.unwrap(getattr(function, "func", function))
    source, scope = textwrap.dedent(inspect.getsource(function)), {}
    assert sound in source
    exec(source.replace(sound, wrong), function.__globals__, scope)
    if hasattr(scope[name], "__set_name__"):
        scope[name].__set_name__(owner, name)
    monkeypatch.setattr(owner, name, scope[name])


def first_failure(route):
    """Only the trials that are meant for `route` are run, to save time."""
    found = (judging.tally([trial]) for trial in trials(0) if trial.meant_for == route)
    return next(each.detail for results in found for each in results if each.status == "failed")


@pytest.mark.parametrize(
    ("route", "bug", "where"),
    [
        (
            "joint/cholesky",
            (ScaledGraph, "edges_in", "- columns.start]", "- rows.start]"),
            "257 vertices",
        ),
        (
            "joint/jacobi",
            (Equations, "operator", "penalty * V", "penalty * graph.smooth(V)"),
            "301 vertices",
        ),
        (
            "clamped/sparse_lu",
            (AccurateLaplacian, "times", "product += self._rest @ high", "pass"),
            "7,000 vertices",
        ),
        (
            "clamped/sparse_lu",
            (accurate, "_doubled", "(term - coarse) + ", ""),
            "7,000 vertices",
        ),
        (
            "clamped/sparse_gth",
            (sparse_gth, "solve", "later + right_side", "later - right_side"),
            "2,001 vertices",
        ),
        (
            "folds/jacobi",
            (held_out, "iterate_on_folds", "graph.smooth(Y)", "Y"),
            "2,001 vertices",
        ),
        (
            "joint/approximate_cholesky",
            (Solver, "_extend_block", "(Y - smoothing) + smooth(correction)", "Y + correction"),
            "16,385 vertices",
        ),
        (
            "spreading/cholesky",
            (
                _Sweep,
                "advance",
                "Wide.by_rows(solved.Y[kept], top)",
                "Wide.by_rows(abs(solved.Y[kept]), top)",
            ),
            "lost the signs",
        ),
    ],
)
def test_a_planted_bug_is_found(monkeypatch, route, bug, where):
    plant(monkeypatch, *bug)
    assert where in first_failure(route)


def test_a_route_that_nothing_reaches_is_undecided(monkeypatch):
    monkeypatch.setattr(judging, "Route", StrEnum("Route", {"OLD": "joint/cholesky", "NEW": "new"}))
    assert [(r.route, r.status, r.instances) for r in judging.tally([next(trials(0))])] == [
        ("joint/cholesky", "passed", 1),
        ("new", "undecided", 0),
    ]


@pytest.mark.parametrize("mixing", [False, True])
def test_a_lift_solves_the_large_problem(mixing):
    random = np.random.default_rng(0)
    lift = Lift(graphs.small(random, "ordinary", 1), 38, random, dense=True, mixing=mixing)
    U, S = np.isnan(lift.y), lift.W / lift.W.sum(axis=1, keepdims=True)
    K, Y = lift.W - lift.W @ S, np.nan_to_num(lift.y)
    Y[U] = np.linalg.solve(K[U][:, U] + 0.5 * np.eye(U.sum()), -K[U] @ Y)
    assert lift.truth(estimator_of("joint", gamma=0.5)).f == pytest.approx(S @ Y, abs=1e-13)
