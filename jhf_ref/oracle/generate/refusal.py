"""The tier of inputs to refuse, and of their neighbors that must not be refused."""

from typing import Any

import numpy as np

from jhf_ref.oracle.generate import (
    AVERAGE,
    CLAMPED,
    ESTIMATORS,
    HARMONIC_MATRICES,
    HELD_OUT,
    JOINT,
    PATH,
    SOFT_PREDICTIONS,
    SOLVES,
    SPREADING,
)
from jhf_ref.oracle.generate import graphs as g
from jhf_ref.oracle.generate.cases import Scene, case_of, vector_file
from jhf_ref.oracle.vectors.cases import VectorFile

_INVALID = ("invalid_input",)
_NOT_UNIQUE = ("not_unique",)
_NO_MINIMIZER = ("no_minimizer",)
_EITHER = (*_NOT_UNIQUE, *_NO_MINIMIZER)
_ISLAND = g.picked(g.apart(g.cloud(4, 51), g.path(0.5)), 0, 4, 1, 2, 5, 3)
# With its two ends labeled, (ΔS)_UU is exactly −1/4 on this path.
_INDEFINITE = np.array([[1, 1, 0], [1, 0, 1], [0, 1, 1]]) / 4
# The clamped fit is defined on it, so that answer is as right as a refusal. W_UU is asymmetric
# too, which exposes a Cholesky factorization or conjugate gradients.
_DIRECTED = np.array([[8, 1, 1, 0], [4, 8, 8, 1], [0, 1, 8, 4], [0, 4, 1, 8]]) / 8

# No path leads from the last two vertices to a label, though edges lead to them.
_DEAD_END = np.block([[_DIRECTED, np.eye(4, 2)], [np.zeros((2, 4)), g.path(0.5)]])

# fmt: off
_NOT_UNIQUE_SCENES = [
    Scene("identical-pair", "Answering when every constant fit is optimal.",
          np.ones((2, 2)), {0: 1}, (JOINT, "predict"), (0,), _NOT_UNIQUE, [[1, 0.5]]),
    Scene("rank-one", "A pseudoinverse that picks one of many fits.",
          np.ones((5, 5)), {1: 1, 3: 2}, (JOINT, "Gamma_LL_gamma"), (0,), _NOT_UNIQUE),
    Scene("singular-path", "A singular system with no duplicate rows to give it away.",
          g.path(0.5, 0.5) - np.diag([0.5, 0, 0.5]), {0: 1}, (JOINT,), (0,), _NOT_UNIQUE),
    Scene("duplicates", "Garbage from a singular solve. Y_U is not unique, but f is.",
          g.picked(g.path(0.5, 0.25, 0.5), 0, 1, 1, 2, 3), {0: 1, 4: -1}, (JOINT,), (0,),
          _NOT_UNIQUE),
    Scene("duplicates-in-kernel", "A Cholesky factorization that round-off lets through.",
          g.picked(g.cloud(6, 52), 0, 1, 2, 3, 2, 4, 5), {0: 1, 5: -1, 6: 1}, (JOINT,), (0,),
          _NOT_UNIQUE),
    Scene("singular-component", "Checking only the first component.",
          g.apart(g.cloud(3, 53), np.ones((2, 2))), {0: 1, 3: -1}, (JOINT,), (0,), _NOT_UNIQUE),
    Scene("unlabeled-component", "Inverting a singular Δ_UU.",
          _ISLAND, {0: 1, 3: -1}, HARMONIC_MATRICES, refusals=_NOT_UNIQUE),
]

_NO_MINIMIZER_SCENES = [
    Scene("below-threshold", "Returning a saddle point: the matrix is invertible but not definite.",
          _INDEFINITE, {0: 1, 2: 2}, (JOINT, "predict"), (0, 0.125, 0.2499), _NO_MINIMIZER),
    Scene("at-threshold", "Answering on the border between the two refusals.",
          _INDEFINITE, {0: 1, 2: 2}, (JOINT,), (0.25,), _EITHER),
    Scene("above-threshold", "Refusing every W that is not PSD, though γ makes the problem convex.",
          _INDEFINITE, {0: 1, 2: 2}, (JOINT, "predict"), (0.26, 1)),
    Scene("adjacency-matrix", "Returning a saddle point on an unweighted graph with no loops.",
          g.grid(3, 3, 1, loop=0), {0: 1, 5: -1}, (JOINT,), (0.3, 1), _NO_MINIMIZER),
    Scene("singular-and-indefinite", "Answering when the matrix is both singular and indefinite.",
          g.grid(3, 3, 1, loop=0), {0: 1, 5: -1}, (JOINT,), (0,), _EITHER),
    Scene("positive-diagonal", "Testing definiteness by the diagonal, or by the determinant.",
          g.apart(*[g.path(0.75, 0.75, 0.75, 0.75, 0.75)] * 2), {0: 1, 6: -1}, (JOINT,), (0, 0.05),
          _NO_MINIMIZER),
    Scene("not-psd-but-convex", "Refusing a W that is not PSD, though (ΔS)_UU is definite.",
          g.path(1, 1, 0.25, 0.25), {0: 1, 1: -1, 2: 2}, SOLVES, (0,)),
    Scene("below-threshold", "Testing definiteness only at the first or the last γ of a path.",
          _INDEFINITE, {0: 1, 2: 2}, [PATH], (1, 0.125, 4), _NO_MINIMIZER),
    Scene("above-threshold", "Factoring at γ = 0, which is not on the path.",
          _INDEFINITE, {0: 1, 2: 2}, [PATH], (1, 0.26)),
    Scene("below-threshold", "Skipping the test of definiteness for several responses.",
          _INDEFINITE, {0: (1, 0), 2: (2, 1)}, [JOINT], (0.125,), _NO_MINIMIZER, variant="columns"),
]

_UNREACHABLE_SCENES = [
    Scene("unlabeled-component", "A number where no label reaches, or a refusal of the rest.",
          _ISLAND, {0: 1, 3: -1}, (*ESTIMATORS, "predict"), (0, 0.3)),
    Scene("new-case-out-of-reach", "A number for a new case that resembles nothing determined.",
          _ISLAND, {0: 1, 3: -1}, ("predict",), (0, 0.3),
          similarities=[[0, 1, 0, 0, 0.5, 0], [0] * 6, [1, 1, 0, 0, 0, 0]]),
    Scene("isolated-vertex", "Dividing by zero for a vertex that has only its loop.",
          g.apart(g.cloud(4, 54), np.eye(1)), {1: 1, 2: -2}, gammas=(0, 0.3)),
    Scene("zero-degree", "Dividing by a degree of zero; such a vertex gets a loop of weight 1.",
          g.apart(np.zeros((2, 2)), g.cloud(4, 55)), {0: 3, 2: 1, 4: -1}, gammas=(0, 0.3)),
    Scene("indefinite-island", "Refusing because of a component that is never solved.",
          g.apart(g.cloud(3, 56), g.path(1, 1)), {0: 1, 1: -2}, (JOINT,), (0, 0.01)),
    Scene("no-labeled-neighbor", "Returning 0 for an average of nothing.",
          g.path(0.5, 0.25, 0.5, 0.25, 0.5), {0: 1, 5: -2}, (AVERAGE,)),
    Scene("all-labeled", "Refusing or crashing when U is empty.",
          g.cloud(4, 57), {0: 1, 1: -1, 2: 0.5, 3: 2}, (*ESTIMATORS, "M_LL"), (0, 0.3)),
    Scene("one-vertex", "A matrix that collapses to a scalar.", np.eye(1), {0: 2}, gammas=(0,)),
    Scene("unlabeled-component", "A number where no label reaches, or a gap where the fit is 0.",
          _ISLAND, {0: 1, 3: -1}, (SPREADING, PATH, *SOFT_PREDICTIONS), (0.3, 0)),
    Scene("unlabeled-component", "A gap in only the first column.",
          _ISLAND, {0: (1, 0), 3: (-1, 2)}, gammas=(0,), variant="columns"),
    Scene("hidden-component", "A number for a label whose fold hides all of its component's.",
          _ISLAND, {0: 1, 3: -1, 4: 2}, [HELD_OUT], (0, 0.3), folds=[[0], [4, 3]]),
    Scene("in-no-fold", "A number for a label that no fold hides.",
          g.cloud(5, 57), {0: 1, 1: -1, 4: 2}, [HELD_OUT], (0.3,), folds=[[4], [0]]),
    Scene("zero-degree", "Dividing by a degree of zero; such a vertex gets a loop of weight 1.",
          g.apart(np.zeros((2, 2)), g.cloud(4, 55)), {0: 3, 2: 1, 4: -1}, [SPREADING]),
    Scene("all-labeled", "Refusing or crashing when U is empty.",
          g.cloud(4, 57), {0: 1, 1: -1, 2: 0.5, 3: 2}, (SPREADING, PATH, HELD_OUT), (0, 0.3)),
    Scene("dead-end", "Averaging over vertices from which no path leads to a label.",
          _DEAD_END, {0: 1, 3: -1}, (CLAMPED, SPREADING)),
]

_INVALID_SCENES = [
    Scene("asymmetric", "Symmetrizing a directed graph in silence, or reading one triangle.",
          g.path(0.5, 0.25, 0.5) + 0.125 * np.eye(4, k=2), {0: 1, 3: -1},
          (JOINT, AVERAGE, "M_LL", PATH, HELD_OUT, *SOFT_PREDICTIONS), (0.3,), _INVALID),
    Scene("asymmetric", "Symmetrizing or transposing a directed graph, or reading one triangle.",
          _DIRECTED, {0: 1, 3: -1}, (CLAMPED, SPREADING), refusals=_INVALID),
    Scene("negative-weight", "Accepting a negative weight.",
          g.path(0.5, -0.25, 0.5), {0: 1, 3: -1}, (*ESTIMATORS, "P", SPREADING), (0.3,), _INVALID),
    Scene("negative-loop", "Checking only the weights off the diagonal.",
          g.path(0.5, 0.25) - np.diag([0, 1.125, 0]), {0: 1, 2: -1}, ESTIMATORS, (4,), _INVALID),
    Scene("not-square", "Ignoring the extra column of a W that is not square.",
          g.cloud(4, 58)[:3], {0: 1, 2: -1}, ESTIMATORS, (0.3,), _INVALID),
    Scene("no-label", "Answering with zeros when nothing is labeled.",
          g.cloud(3, 59), {}, (*ESTIMATORS, SPREADING), (0, 0.3), _INVALID),
    Scene("negative-gamma", "Accepting a negative γ, even one that leaves the system definite.",
          g.cloud(4, 60), {0: 1, 2: -1}, (JOINT, "Gamma_LL_gamma"), (-1e-9, -1), _INVALID),
    Scene("negative-similarity", "Accepting a negative similarity.",
          g.cloud(3, 61), {0: 1, 2: -1}, ("predict", *SOFT_PREDICTIONS), (0.3,), _INVALID,
          [[1, -0.5, 0.25]]),
    Scene("negative-gamma", "Checking only the first γ of a grid.",
          g.cloud(4, 60), {0: 1, 2: -1}, (PATH, HELD_OUT), (1, -1e-9), _INVALID),
    Scene("alpha-out-of-range", "Accepting an α outside [0, 1).",
          g.cloud(4, 60), {0: 1, 2: -1}, [SPREADING], refusals=_INVALID, alphas=(-0.1, 1, 1.5)),
    Scene("overlapping-folds", "Accepting a label that is held out twice.", g.cloud(5, 57),
          {0: 1, 1: -1, 4: 2}, [HELD_OUT], (0.3,), _INVALID, folds=[[0, 1], [1, 4]]),
    Scene("unlabeled-in-a-fold", "Accepting a vertex with no label to hide.", g.cloud(5, 57),
          {0: 1, 1: -1, 4: 2}, [HELD_OUT], (0.3,), _INVALID, folds=[[0, 2], [1, 4]]),
    Scene("fold-of-all-labels", "Answering with zeros when a fold leaves no label.", g.cloud(5, 57),
          {0: 1, 1: -1}, [HELD_OUT], (0.3,), _INVALID, folds=[[0, 1]]),
]
# fmt: on


def vectors() -> VectorFile:
    scenes = [*_NOT_UNIQUE_SCENES, *_NO_MINIMIZER_SCENES, *_UNREACHABLE_SCENES, *_INVALID_SCENES]
    points: dict[str, Any] = {"X": g.uniform(62, 3, 2), "kernel": "exponential"}
    catches = "Accepting a bandwidth that is not positive."
    kernels = (
        case_of("refusal", "kernel_graph", name, catches, *_INVALID, **points, bandwidth=bandwidth)
        for name, bandwidth in (("zero-bandwidth", 0), ("negative-bandwidth", -1))
    )
    return vector_file("refusal", scenes, kernels)
