"""Bugs that show only on one kind of valid input, which the default tier must therefore have."""

import numpy as np
import pytest

from jhf_ref import oracle
from jhf_ref.oracle.generate.cases import case_of
from jhf_ref.oracle.options import FEATURES
from jhf_ref.oracle.runs.causes import diagnose
from tests.oracle.bugs import given, sound, then, with_step
from tests.oracle.solvers import ConjugateGradients, on_reached, reached, with_loops
from tests.oracle.test_fuzzing import Fuzzer, InProcess
from tests.oracle.test_soundness import answer, faults

CLAMPED, SOFT, SPREADING = "clamped_harmonic", "soft_harmonic", "label_spreading"
PATH, HELD_OUT = "joint_harmonic_path", "joint_harmonic_held_out"
PREDICTIONS = ("predict", "soft_harmonic_predict", "semi_supervised_harmonic_predict")


def dead_ends_in_the_degree(W, labeled, y):
    is_dead = ~reached(W, labeled)
    held = np.r_[labeled, np.flatnonzero(is_dead)]
    zeros = np.zeros((is_dead.sum(), *y.shape[1:]))
    f = sound.clamped_harmonic(W, held, np.concatenate([y, zeros]))["f"]
    f[is_dead] = np.nan
    return f


def trained_on_the_folds(W, labeled, y, gammas, folds):
    kept = np.isin(labeled, np.concatenate(folds))
    f = np.full((len(gammas), *y.shape), np.nan)
    f[:, kept] = sound.joint_harmonic_held_out(W, labeled[kept], y[kept], gammas, folds)["f"]
    return f


def spread_with_no_loop(W, labeled, y, alpha):
    f = sound.label_spreading(W, labeled, y, alpha)["f"]
    f[(with_loops(W) != W).any(axis=0)] *= 1 - alpha
    return f


def spread_to_one_norm(W, labeled, y, alpha):
    W = with_loops(W)
    root = np.sqrt(np.where(W.any(axis=0), W.sum(axis=0), 1))
    N = alpha * W / np.outer(root, root)
    f = b = (1 - alpha) * np.eye(len(W))[:, labeled] @ y
    for _ in range(100_000):
        before, f = f, N @ f + b
        if abs(f - before).max() <= 2e-16 * abs(f).max():
            break
    return f


def to_an_absolute_tolerance(self, A, b):
    self.tolerance = 1e-15 * max(1, 1 / np.linalg.norm(b)) if b.any() else 0
    return ConjugateGradients.iterate(self, A, b)


def unit_rows_if_one_hot(f, y, **_):
    is_one_hot = y.ndim == 2 and np.isin(y, [0, 1]).all() and (y.sum(axis=1) == 1).all()
    return f / f.sum(axis=1, keepdims=True) if is_one_hot else f


def without_rows_of_zeros(op):
    def solver(labeled, y, **others):
        kept = y.any(axis=1) if y.ndim == 2 else slice(None)
        if op != HELD_OUT:
            return getattr(sound, op)(labeled=labeled[kept], y=y[kept], **others)
        f = np.full((len(others["gammas"]), *y.shape), np.nan)
        for fold in others.pop("folds"):
            hidden = np.isin(labeled, fold)
            training = np.zeros(len(y), dtype=bool)
            training[kept] = ~hidden[kept]
            fits = sound.joint_harmonic_path(labeled=labeled[training], y=y[training], **others)
            f[:, hidden] = np.array(fits["f"])[:, labeled[hidden]]
        return f

    return on_reached(solver)


def four_columns(f, y, **_):
    return np.array(f) * (np.arange(y.shape[1]) < 4) if y.ndim == 2 else f


def undetermined_as_zero(op):
    def solver(similarities, **given):
        fit = on_reached(getattr(sound, op))
        is_determined = reached(given["W"], given["labeled"])
        share = sound.smoother(similarities) @ is_determined
        return (fit(similarities=similarities, **given)["f"].T * share).T

    return solver


def transposed_if_square(similarities, **_):
    return similarities.T if len(similarities) == len(similarities.T) else similarities


def whole_batches(f, **_):
    f[len(f) // 64 * 64 or len(f) :] = 0
    return f


# Each has its operation, the scene that must catch it, and the solver.
BUGS = [
    (CLAMPED, "directed-dead-end", dead_ends_in_the_degree),
    (HELD_OUT, "label-in-no-fold", trained_on_the_folds),
    (SPREADING, "label-with-no-edge", spread_with_no_loop),
    (SPREADING, "slow-mode-in-one-column", spread_to_one_norm),
    (SPREADING, "one-hot", then(unit_rows_if_one_hot, SPREADING)),
    (SPREADING, "alpha-near-1", given(SPREADING, alpha=lambda alpha, **_: min(alpha, 0.999))),
    (SOFT, "minute-columns", with_step(SOFT, ConjugateGradients, iterate=to_an_absolute_tolerance)),
    *((op, "indicators", without_rows_of_zeros(op)) for op in (PATH, HELD_OUT, *PREDICTIONS)),
    *((op, "nine-columns", then(four_columns, op)) for op in (SOFT, PATH, HELD_OUT, *PREDICTIONS)),
    *((op, "undetermined-neighbors", undetermined_as_zero(op)) for op in PREDICTIONS),
    *(
        (op, "square-similarities", given(op, similarities=transposed_if_square))
        for op in PREDICTIONS
    ),
    *((op, "many-new-cases", then(whole_batches, op)) for op in PREDICTIONS),
]


@pytest.mark.parametrize(("op", "scene", "solver"), BUGS, ids=[f"{op}/{x}" for op, x, _ in BUGS])
def test_a_bug_fails_its_scene_and_passes_a_plain_one(op, scene, solver):
    def faults_in(name):
        cases = [x for x in oracle.cases(op=op, features=FEATURES) if x.id.split("/")[2] == name]
        assert cases
        return faults((case, answer(solver, case)) for case in cases)

    assert faults_in(scene)
    assert not faults_in("one-column")


def test_fuzzing_finds_dead_ends():
    def failure(solver):
        return Fuzzer(InProcess(solver), 1, features=["directed"]).smallest_failure(CLAMPED, 10)

    assert failure(dead_ends_in_the_degree)
    assert failure(on_reached(sound.clamped_harmonic)) is None


def test_a_direct_solve_that_counts_dead_ends_has_not_stopped_early():
    W = np.random.default_rng(0).random((12, 12))
    W[-1, :-1] = 0
    case = case_of("real", CLAMPED, "dead-end", "", W=W, labeled=[3, 0], y=[1, -0.3])
    pairs = [(case, answer(dead_ends_in_the_degree, case))]
    assert faults(pairs)
    assert diagnose(pairs) == []


def test_dropped_loops_are_not_called_clipping_for_one_label_that_they_isolate():
    def solver(W, **given):
        return spread_with_no_loop(W - np.diag(W.diagonal()), **given)

    cases = [x for x in oracle.cases(op=SPREADING) if x.input.size <= 8]
    found = diagnose((case, answer(solver, case)) for case in cases)
    assert [each.slip for each in found] == ["dropped-diagonal"]
