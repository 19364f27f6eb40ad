"""The tier that any sound float64 solver passes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from jhf_ref.kernels import Kernel
from jhf_ref.methods import METHODS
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
from jhf_ref.oracle.grading.grade import ILL_CONDITIONED
from jhf_ref.oracle.large.graphs import Stream, directed, planar
from jhf_ref.oracle.vectors.cases import Recipe, SparseRecipe, VectorFile
from jhf_ref.oracle.vectors.operations import FITS, OPERATIONS, Edges
from jhf_ref.validation import Array

MATRICES = (*HARMONIC_MATRICES, "Gamma_LL_gamma")
CLASSES = [name for name, operation in OPERATIONS.items() if operation.output == "classes"]
_ALL = (*ESTIMATORS, "predict", *MATRICES)

# fmt: off
_POSITIONS = [
    Scene("two-vertices", "The formula itself, on a graph small enough to solve by hand.",
          g.path(0.5), {0: 1}, gammas=(0, 1)),
    Scene("labels-first", "The formula itself, in the paper's own vertex order.",
          g.cloud(7, 1), {0: 1, 1: -1, 2: 1}, _ALL),
    Scene("labels-last", "Assuming that the labeled vertices come first.",
          g.cloud(7, 2), {4: 1, 5: -1, 6: -1}, (*ESTIMATORS, *MATRICES)),
    Scene("labels-scattered", "Undoing a permutation by applying it again.",
          g.cloud(8, 3), {1: -1, 4: 1, 6: 1}, _ALL),
    Scene("labels-unsorted", "Pairing y with the sorted labeled vertices.",
          g.cloud(7, 4), {5: 2, 0: -1, 3: 0.5}, (*ESTIMATORS, "predict")),
    Scene("square-blocks", "A dropped transpose, which no shape check finds when |L| = |U|.",
          g.cloud(6, 5), {0: 1, 2: -1, 5: 1}, (*ESTIMATORS, *MATRICES)),
    Scene("one-label", "A block with one column that collapses to a vector.",
          g.cloud(5, 6), {3: -2}, (*ESTIMATORS, "M_LL", "P")),
    Scene("one-unlabeled", "A block with one row that collapses to a scalar.",
          g.cloud(5, 7), {0: 1, 1: -1, 3: 1, 4: 1}, (*ESTIMATORS, *MATRICES)),
]

_RESPONSES = [
    Scene("balanced-labels", "Faults other than centering, which changes nothing here.",
          g.cloud(8, 8), {0: 1, 3: -1, 4: -1, 7: 1}),
    Scene("unbalanced-labels", "Centering the labels, or normalizing the mass of each class.",
          g.cloud(9, 9), {0: 1, 2: 1, 3: 1, 5: -1, 8: 1}),
    Scene("real-responses", "Treating responses as classes.",
          g.cloud(8, 10), {1: 1.7, 2: -0.31, 5: 4.2, 6: 0.9}, (*ESTIMATORS, "predict")),
    Scene("zero-is-a-label", "Taking a response of 0 for a missing one.",
          g.cloud(6, 11), {0: 0, 2: 1, 4: 0}),
    Scene("minus-one-is-a-label", "Taking a response of -1 for a missing one.",
          g.cloud(6, 12), {1: -1, 3: 2, 4: -1}),
    Scene("constant-labels", "Shrinking toward the labels' mean, where the paper shrinks to 0.",
          g.cloud(6, 13), {1: 3, 4: 3}),
    Scene("huge-responses", "Clipping the fit, or holding responses in a narrow type.",
          g.cloud(6, 14), {0: 3.1e12, 3: -1.7e12, 4: 0.4e12}),
    Scene("tiny-responses", "An absolute threshold, in a stopping rule or in printing.",
          g.cloud(6, 15), {1: 2.3e-13, 2: -1.1e-13, 5: 0.7e-13}),
    Scene("offset-responses", "Standardizing the responses.",
          g.cloud(7, 16), {0: 1000.5, 2: 999.25, 6: 1001.75}),
    Scene("fit-leaves-range", "Clipping the fit to the labels' range: Γ has a negative entry here.",
          g.from_edges(3, (0, 2, 0.5), (1, 2, 5 / 6)), {0: 0, 1: 1}, (JOINT, "Gamma_LL_gamma"),
          gammas=(0, 0.001)),
    Scene("fit-leaves-range-far", "Clipping the fit to [-1, 1].",
          g.from_edges(3, (0, 2, 0.5), (1, 2, 0.8125)), {0: -1, 1: 1}, (JOINT,), gammas=(0, 0.01)),
    Scene("fit-triples-range", "Clipping the fit to a multiple of the labels' range.",
          g.from_edges(3, (0, 2, 17 / 32), (1, 2, 27 / 32)), {0: 1, 1: -1}, (JOINT,), (2**-10,)),
    Scene("fit-changes-sign", "Assuming that positive labels give a positive fit.",
          g.from_edges(7, (0, 1, 0.3), (1, 2, 0.3), (0, 3, 0.8), (1, 4, 0.8), (1, 5, 0.8),
                       (1, 6, 0.8), (4, 5, 1), (4, 6, 1), (5, 6, 1)), {0: 1}, (JOINT,), (5,)),
]

_PENALTIES = [
    Scene("small-gamma", "Rounding a small γ to 0, raising it to a floor, or adding jitter.",
          g.cloud(7, 17), {1: 1, 2: -1, 6: 1}, (JOINT,), gammas=(1e-10, 1e-8, 1e-6, 1e-4, 0.01)),
    Scene("large-gamma", "Switching to the limit too early, or to Nadaraya-Watson as the limit.",
          g.cloud(7, 18), {0: -1, 3: 1, 5: 1}, (JOINT, "Gamma_LL_gamma"),
          gammas=(10, 100, 1e4, 1e6)),
    Scene("duplicates", "Merging or refusing duplicate unlabeled points, which γ > 0 allows.",
          g.picked(g.cloud(5, 19), 0, 1, 2, 1, 3, 4, 4), {0: 1, 4: -0.5},
          (*ESTIMATORS, "Gamma_LL_gamma"), gammas=(0.01, 0.3, 4)),
    Scene("duplicate-of-a-label", "Copying a label to its unlabeled duplicate.",
          g.picked(g.cloud(5, 20), 0, 1, 2, 3, 4, 0), {0: 1, 3: -1, 4: 1}, gammas=(0.05, 2)),
    Scene("conflicting-duplicates", "Merging duplicate points whose labels differ.",
          g.picked(g.cloud(5, 21), 0, 0, 1, 2, 3, 4), {0: 1, 1: -1, 4: 1}),
    Scene("rank-one", "Inverting W or W_UU, which the estimator never needs.",
          np.ones((5, 5)), {1: 1, 3: 2}, gammas=(0.3, 4)),
]

_WEIGHTS = [
    Scene("gaussian-kernel", "Faults that the exponential kernel hides.",
          g.cloud(8, 22, 0.2, "gaussian"), {0: 1, 2: -1, 7: -1}, (*ESTIMATORS, *MATRICES)),
    Scene("wide-kernel", "Jitter or an early stop, which a nearly singular W magnifies.",
          g.cloud(7, 23, 8), {1: 1, 3: -1, 4: 1}),
    Scene("weak-edges", "Dropping small weights.",
          g.line([0, 1, 2.25, 3, 4.5, 5.25, 6.5], 0.3), {0: 1, 3: -1, 6: 2}),
    Scene("uneven-diagonal", "Overwriting the diagonal of W with 1, or with 0.",
          g.rescaled(g.cloud(6, 24), 1, 0.5, 2, 1.5, 0.75, 1), {1: 1, 2: -1, 4: 1},
          (*ESTIMATORS, *MATRICES)),
    Scene("huge-weights", "Rescaling W but not γ, or clipping weights at 1.",
          1e9 * g.cloud(6, 25), {0: 1, 4: -1, 5: -1}, (*ESTIMATORS, *HARMONIC_MATRICES),
          gammas=(0, 0.3, 4e8)),
    Scene("tiny-weights", "An absolute threshold on weights, degrees or pivots.",
          1e-12 * g.cloud(6, 26), {1: 1, 2: 1, 5: -1}, (*ESTIMATORS, *HARMONIC_MATRICES),
          gammas=(0, 3e-13)),
    Scene("integer-weights", "Integer division, or a reader that wants a decimal point.",
          g.from_edges(4, (0, 1, 2), (1, 2, 1), (2, 3, 3), (0, 3, 1), loop=5), {0: 1, 2: -2},
          gammas=(0, 2)),
    Scene("no-loops", "Adding loops to a graph that has none.",
          g.grid(3, 3, 1, loop=0), {0: 1, 5: -1, 7: 2}, (CLAMPED, *HARMONIC_MATRICES)),
]

_SHAPES = [
    Scene("path", "Treating a zero weight as an edge, or spreading labels only one step.",
          g.path(0.5, 0.25, 0.5, 0.375, 0.5), {0: 1, 5: -0.5}, (*SOLVES, *MATRICES)),
    Scene("long-path", "Stopping an iteration early: labels spread slowly here.",
          g.path(*[0.375] * 23), {0: 1, 23: -2}, SOLVES, gammas=(0, 0.01)),
    Scene("cycle", "A normalized Laplacian passes on this regular graph; other faults do not.",
          g.cycle(7, 0.375), {0: 1, 3: -2}, SOLVES),
    Scene("star", "A normalized Laplacian, which uneven degrees expose.",
          g.star(0.5, 0.25, 0.375, 0.125, 0.5), {1: 1, 3: -1, 4: 1}, (*SOLVES, *MATRICES)),
    Scene("grid", "Faults in sparse indexing.",
          g.grid(3, 4, 0.25), {0: 1, 6: -1, 11: 0.5}, SOLVES),
    Scene("sheltered-label", "Dividing by the zero weight between a label and all of U.",
          g.path(0.5, 0.25, 0.5, 0.25), {0: 1, 1: -1, 4: 2}, (*ESTIMATORS, *MATRICES)),
    Scene("two-components", "Assuming that the graph is connected.",
          g.picked(g.apart(g.cloud(4, 27), g.cloud(4, 28)), 0, 4, 1, 5, 6, 2, 7, 3),
          {0: 1, 1: -1, 4: 0.5, 7: -2}, _ALL),
    Scene("isolated-label", "Dividing by the zero Laplacian entry of a label with no neighbor.",
          g.apart(g.cloud(3, 29), np.eye(1), g.cloud(3, 30)), {0: 1, 2: -1, 3: 5, 5: -3}),
    Scene("forty-vertices", "A fault that only shows past a block size or an iteration limit.",
          g.cloud(40, 31, 0.25), {v: (-1) ** v * (1 + v / 16) for v in (3, 8, 17, 22, 30, 39)},
          gammas=(0, 0.3)),
]

# Uneven degrees make partial pivoting swap rows: in Δ_UU never, but in I − S_UU and in (ΔS)_UU.
_UNEVEN = g.rescaled(g.cloud(12, 81, 0.15, "gaussian"), *2 ** np.floor(4 * g.uniform(82, 12)) / 10)
_REPEATED = g.cloud(7, 63)
_KEPT = "Anything kept from the last request, which had the same W."

_SOLVERS = [
    Scene("row-swaps", "A row swap that misses the right-hand side, or the multipliers.",
          _UNEVEN, {11: 1, 2: -1, 7: 0.6}, (*SOLVES, "predict", *HARMONIC_MATRICES), (0, 0.001)),
    Scene("row-swaps-sparse", "A row swap that moves too little of the rows.",
          g.rescaled(g.grid(3, 5, 0.27), *2 ** np.floor(5 * g.uniform(88, 15)) / 10),
          {13: -1, 4: 1}, (*SOLVES, "predict", "M_LL", "P"), (0,)),
    Scene("bottleneck", "A cap on sweeps, or a rule that takes slow progress for convergence.",
          g.bridged(g.cloud(3, 65), g.cloud(4, 66), 0.0025), {0: 1, 1: 0.3}, (*SOLVES, "P"),
          (1e-4,)),
    Scene("tight-bottleneck", "A cap of 10,000 sweeps.",
          g.bridged(g.cloud(3, 65), g.cloud(4, 66), 0.0009), {0: 1, 1: 0.3}, (JOINT,), (0,)),
    Scene(f"{ILL_CONDITIONED}-6", "A cutoff on small pivots or singular values.",
          g.picked(g.apart(g.cloud(3, 67), 1e-7 * g.cloud(3, 68)), 0, 3, 1, 4, 5, 2),
          {0: 1, 1: -2, 3: 0.7}, (*SOLVES, "P"), (0,)),
    Scene("faint-edges", "Dropping weights that are tiny beside the others.",
          g.apart(g.cloud(6, 69, 0.1), g.cloud(6, 70, 0.1)).clip(9e-13),
          dict.fromkeys((0, 1, 2, 3), 1.1) | dict.fromkeys((6, 7, 8, 9), 1.1 - 2), gammas=(0,)),
    Scene("faint-labels", "Dropping small weights, or guarding a division by their sum.",
          g.line([0, 1, 2, 5, 9, 14], 0.2), {0: 1, 1: -1.3}, (AVERAGE,)),
    Scene("minute-weights", "Comparing a weight, degree, pivot or residual with machine epsilon.",
          1e-27 * g.cloud(6, 71), {1: 1, 2: -0.7}, _ALL, (0, 3e-28)),
    Scene("unweighted", "Counting on a loop at each vertex, or on a W that is PSD.",
          g.grid(3, 4, 1, loop=0), {1: 1, 7: -1, 8: 1}, (JOINT, "predict"), (9,)),
    Scene("three-classes", "Treating whole-number responses as classes.",
          g.cloud(9, 72), {0: 0, 3: 2, 4: 1, 8: 2}, gammas=(0, 0.3)),
    Scene("same-graph-a", _KEPT, _REPEATED, {1: 1, 4: -1}, gammas=(0.3,)),
    Scene("same-graph-b", _KEPT, _REPEATED, {1: -0.4, 4: 2}, gammas=(0.3,)),
    Scene("same-graph-c", _KEPT, _REPEATED, {2: -0.4, 5: 2}, gammas=(0.3,)),
]

_NEW_CASES = [
    Scene("rows-of-W", "Averaging f in place of Y: on the rows of W the prediction is f itself.",
          g.cloud(5, 32), {0: 1, 3: -1}, ("predict",), similarities=g.cloud(5, 32)),
    Scene("faint-similarities", "A guard added to the sum of the similarities.",
          g.cloud(5, 33), {1: 1, 2: -2}, ("predict",), (0.3,),
          similarities=1e-30 * g.uniform(2, 2, 5)),
    Scene("one-new-case", "A single row that collapses to a vector.",
          g.cloud(5, 34), {0: 2, 4: -1}, ("predict",), (0.3,), similarities=[[0, 0.5, 0, 0.25, 1]]),
]

_ISLAND = g.picked(g.apart(g.cloud(4, 120), g.cloud(2, 121)), 0, 4, 1, 2, 5, 3)
_MORE_NEW_CASES = [
    Scene("square-similarities", "A dropped transpose, which no shape check finds here.",
          g.cloud(5, 122), {0: 1, 3: -1.7}, similarities=g.uniform(123, 5, 5)),
    Scene("many-new-cases", "A wrong last batch of new cases.",
          g.cloud(3, 124), {1: 1, 2: -0.6}, similarities=g.uniform(125, 67, 3) + 1 / 64),
    Scene("undetermined-neighbors", "Averaging in, as 0 or as NaN, what no label determines.",
          _ISLAND, {0: 1, 3: -0.4}, has_gaps=True),
]

_SEVERAL_CLASSES = [
    Scene("three-classes", "Regressing on the numbers of the classes.",
          g.cloud(10, 91, 0.3), {8: 2, 0: 0, 5: 1}, CLASSES, (0.3,)),
    Scene("rare-class", "Scores rescaled by the sizes of the classes.",
          g.cloud(12, 92, 0.3), {1: 0, 3: 0, 4: 0, 7: 0, 8: 1, 10: 2}, CLASSES, (0,)),
]

_HUB = g.from_edges(31, *((0, leaf, 1) for leaf in range(1, 31)), loop=0)
_SPOKES = {leaf: float(leaf > 16) for leaf in range(1, 30)}
_CLIPPED = "Clipping the scores to the labels' range, which that of a hub exceeds."
_OF_SPREADING = [
    Scene("hub", _CLIPPED, _HUB, dict.fromkeys(range(1, 22), 1.0) | {22: 0.0}, [SPREADING]),
    Scene("hub", _CLIPPED, _HUB, {leaf: 0.3 - 2 * x for leaf, x in _SPOKES.items()}, [SPREADING],
          alphas=(0.2, 0.9), variant="both-signs"),
    Scene("hub", _CLIPPED, _HUB, {leaf: 1 - x for leaf, x in _SPOKES.items()},
          [f"{SPREADING}_classes"], features=["responses"]),
    Scene("any-alpha", "Swapping α and 1 − α, or keeping α within limits.",
          g.cloud(7, 93), {0: 1, 2: -0.7, 5: 1.9}, [SPREADING], alphas=(0, 1e-6, 0.2, 0.5, 0.999)),
    Scene("alpha-near-1", "Capping α at 0.999.",
          g.cloud(5, 126), {0: 1, 3: -0.7}, [SPREADING], alphas=(0.9995,)),
    Scene("label-with-no-edge", "Giving no loop to a vertex of degree zero.",
          g.apart(g.cloud(4, 127), np.zeros((1, 1))), {0: 1, 2: -1, 4: 1.7}, [SPREADING],
          alphas=(0.8,)),
    Scene("slow-mode-in-one-column", "Stopping on the largest change in all of the columns.",
          g.cycle(6, 0.75), {0: (1e6, 1.3e-6), 3: (-1e6, 0.9e-6)}, [SPREADING], alphas=(0.99,)),
]

_SEVERAL = (*FITS, "predict", *SOFT_PREDICTIONS, PATH, HELD_OUT)
_ITERATED = (*SOLVES, "soft_harmonic", SPREADING, PATH, HELD_OUT)
_OTHER_SOLVES = ("soft_harmonic", "semi_supervised_harmonic")
# Labels in the first part spread at once, and those in the second slowly.
_QUICK_AND_SLOW = g.apart(g.cloud(4, 101), g.path(*[0.375] * 11))
_COLUMNS = [
    Scene("columns", "Reading y, or writing f, by columns in place of rows.", g.cloud(7, 94),
          {5: (2, 0.1, -1), 0: (-1, 0.7, 1), 3: (0.5, -1.3, 1), 6: (1, 2.1, -1)}, _SEVERAL,
          (0.3, 0)),
    Scene("square-columns", "A dropped transpose, which no shape check finds in a square y.",
          g.cloud(6, 95), {1: (1, 0.2, -3), 2: (0.7, -1, 2), 4: (-2, 1.1, 0.4)}, _SEVERAL, (0.3,)),
    Scene("one-column", "A matrix with one column that collapses to a vector.",
          g.cloud(5, 96), {0: (1.3,), 2: (-1,), 3: (0.4,)}, _SEVERAL, (0.3,)),
    Scene("zero-column", "Dividing by the norm of a column of zeros, or stopping at that column.",
          g.cloud(7, 97), {1: (0, 1.1, 0, 2), 2: (0, -1, 0, 0.3), 6: (0, 0.6, 0, 0)}, _SEVERAL,
          (0.3,)),
    Scene("unlike-scales", "One norm, tolerance or scale for all columns.", g.cloud(10, 98),
          {0: (1.1e-9, 3e8, 1), 4: (-2e-9, 1e8, 0.3), 9: (0.7e-9, -2.3e8, -1)}, _SEVERAL, (0.01,)),
    Scene("dependent-columns", "A block iteration that needs independent columns.", g.cloud(8, 99),
          {0: (1, 1, -2, 0.3), 3: (-0.7, -0.7, 1.4, 1), 5: (2, 2, -4, 0)}, _ITERATED, (0.3,)),
    Scene("indicators", "Dividing each row by its sum, or taking a row of zeros for no label.",
          g.cloud(9, 100), {7: (0, 0, 1), 1: (1, 0, 0), 4: (0, 1, 0), 2: (1, 0, 0), 8: (0, 0, 0)},
          _SEVERAL, (0.3,)),
    Scene("one-hot", "Dividing each row by its sum, or clipping it, where y marks classes.",
          g.cloud(6, 128), {5: (0, 0, 1), 1: (1, 0, 0), 4: (0, 1, 0), 2: (1, 0, 0)},
          (JOINT, SPREADING), (0.3,), alphas=(0.8,)),
    Scene("minute-columns", "An absolute threshold, in a stopping rule or in printing.",
          g.cloud(7, 129), {0: (2.3e-19, 1e-21), 2: (-1.1e-19, 3e-21), 5: (0.7e-19, -2e-21)},
          _OTHER_SOLVES),
    Scene("quick-and-slow", "Stopping when the first column, the last or any one has converged.",
          _QUICK_AND_SLOW, {0: (1, 0, 2), 1: (-1, 0, 0.3), 4: (0, 1.7, 0), 15: (0, -1, 0)},
          _ITERATED, (0.01,), folds=[[0, 15], [4, 1]]),
    Scene("slow-and-small", "Stopping when the largest column has converged.",
          _QUICK_AND_SLOW, {0: (1e7, 0), 1: (-3e6, 0), 4: (0, 1.7e-7), 15: (0, -1e-7)},
          _ITERATED, (0.01,), folds=[[0, 15], [4, 1]]),
    Scene("many-columns", "More columns than vertices, or a wrong last block of columns.",
          g.cloud(4, 102), {0: g.uniform(103, 33) + 0.1, 2: g.uniform(104, 33) - 1.1},
          (*ESTIMATORS, SPREADING), (0.3,), alphas=(0.8,)),
    Scene("nine-columns", "More columns than vertices, or a wrong last block of columns.",
          g.cloud(3, 133), {0: g.uniform(103, 9) + 0.1, 2: g.uniform(104, 9) - 1.1},
          (*_OTHER_SOLVES, "predict", *SOFT_PREDICTIONS, PATH, HELD_OUT), (0.3,)),
]

_TAKE_DIRECTED = [name for name, method in FITS.items() if method.takes_directed]
_WITH_CLASSES = [*_TAKE_DIRECTED, *(f"{name}_classes" for name in _TAKE_DIRECTED)]
_ONE_WAY_RING = np.roll(np.diag([1, 0.5, 2, 0.25, 1, 3, 0.75]), 1, axis=1)
_DEAD_END = np.isin(range(7), (2, 6))
_DIRECTED = [
    Scene("directed", "Using Wᵀ, W + Wᵀ, one triangle, or the wrong one of row and column sums.",
          g.skewed(g.cloud(9, 105), 106), {6: 2, 1: -1, 4: 0.5}, _WITH_CLASSES),
    Scene("directed-ring", "Taking an edge to have a reverse.", _ONE_WAY_RING, {2: 1, 5: -2},
          _WITH_CLASSES),
    Scene("directed-neighbors", "Dividing by a column sum of 0: no point has chosen an outlier.",
          g.nearest(g.cloud(16, 109), 3), {0: 1, 3: -1, 7: 2, 12: -1}, _WITH_CLASSES),
    Scene("directed-sink", "Dividing by a row sum of 0, at a label with no edge out.",
          np.triu(g.cloud(6, 108), 1), {5: 1.3, 2: -1}, _TAKE_DIRECTED),
    Scene("directed-dead-end", "Counting, in a degree, edges to vertices that lead to no label.",
          g.skewed(g.cloud(7, 130), 131) * ~np.outer(_DEAD_END, ~_DEAD_END), {0: 1, 5: -1.7},
          [CLAMPED], has_gaps=True),
    Scene("directed-slightly", "Taking a nearly symmetric W for a symmetric one.",
          g.cloud(6, 109) * (1 + 2.0**-24 * np.tri(6)), {0: 1, 4: -1.7}, _TAKE_DIRECTED),
    Scene("directed-minute", "Testing symmetry with an absolute tolerance.",
          1e-20 * g.skewed(g.cloud(6, 110), 111), {1: 1, 3: -0.6}, _TAKE_DIRECTED),
    Scene("directed-columns", "Transposing W along with y.", g.skewed(g.cloud(6, 112), 113),
          {0: (1, 0, 3e-7), 5: (-0.4, 0, 1e-7), 2: (2, 0, -1e-7)}, _TAKE_DIRECTED),
]

_GRID = (0.3, 0, 40, 1e-6, 0.3, 4)
_MANY_FITS = [
    Scene("unsorted-grid", "Sorting the values of γ, dropping a repeat, or adding them up.",
          g.cloud(8, 114), {6: 1, 0: -1, 3: 0.4, 5: 2}, (PATH, HELD_OUT), _GRID),
    Scene("one-gamma", "A grid of one value that collapses.",
          g.cloud(6, 115), {1: 1, 2: -1, 4: 0.7}, (PATH, HELD_OUT), (0.3,)),
    Scene("long-grid", "Another method for many values, or a start that is kept as converged.",
          g.cloud(9, 116), {0: 1, 4: -1, 7: 0.6}, (PATH, HELD_OUT),
          [1 + k * 2.0**-20 for k in range(3)] + [4.0**k for k in range(-10, 8)]),
    Scene("leave-one-out", "A shortcut for ridge regression, which hiding a label is not.",
          g.cloud(8, 117), {7: 1, 2: -1, 4: 1.7, 0: -0.3}, [HELD_OUT],
          folds=[[2], [7], [0], [4]]),
    Scene("uneven-folds", "Leaving out one label at a time, or folds that are taken for equal.",
          g.cloud(10, 118), {v: (-1) ** v * (1 + v / 7) for v in (9, 1, 2, 4, 5, 8)}, [HELD_OUT],
          folds=[[8, 1, 5, 9, 2], [4]]),
    Scene("label-in-no-fold", "Training only on the labels that are in some fold.",
          g.cloud(7, 132), {0: 1, 1: -1, 4: 2, 5: -0.6}, [HELD_OUT], (0.3,), folds=[[4], [5, 0]],
          has_gaps=True),
    Scene("two-components", "Assuming that the graph is connected.",
          g.apart(g.cloud(4, 27), g.cloud(4, 28)), {0: 1, 2: -1, 5: 0.5, 7: -2}, (PATH, HELD_OUT),
          folds=[[0, 7], [2, 5]]),
    Scene("held-out-of-range", "Clipping a held-out fit to the labels' range.",
          g.from_edges(5, (0, 1, 0.375), (1, 3, 0.125), (2, 3, 0.375), (1, 4, 0.25), (2, 4, 0.875),
                       (3, 4, 0.625)), {0: 1, 1: -1, 2: 1, 3: -1}, (PATH, HELD_OUT), (0.001, 0),
          folds=[[0], [1], [2], [3]]),
    Scene("all-but-one", "Counting on more than one unlabeled vertex.",
          g.cloud(5, 119), {0: 1, 1: -1, 3: 0.3, 4: 1}, (PATH, HELD_OUT)),
]

# Coordinates are short dyadic numbers, so that |x|² + |y|² − 2x·y is exact, and sound, here.
_POINTS = [
    ("plane", "Squaring the distance or not, or a factor of 2 in the bandwidth.",
     g.uniform(35, 5, 2), 0.3),
    ("one-feature", "A single column that collapses to a vector.", 4 * g.uniform(36, 5, 1), 2),
    ("many-features", "Swapping rows and columns, or averaging over the features.",
     g.uniform(37, 4, 9), 1.5),
    ("uneven-features", "Standardizing the features.", g.uniform(38, 5, 2) * [16, 0.25], 20),
    ("duplicate-points", "Dropping the weight at distance 0.",
     g.uniform(39, 3, 2)[[0, 1, 0, 2]], 1),
    ("narrow", "Dropping small weights.", np.array([[0], [1], [2.5], [4.5]]), 0.2),
    ("one-point", "A matrix that collapses to a scalar.", np.array([[0.5, -2]]), 1),
]


def _midsize() -> Iterator[Scene]:
    """Graphs past the sizes at which solvers change their method, block or integer type."""
    yield Scene("planar-72", "A wrong last block, when the 64 unknowns fill their blocks.",
                _shuffled(_uneven(72)), _labels(72, 8),
                (*SOLVES, "predict", "Delta_star_LL", "M_LL"), (0,))
    islands = g.apart(*(planar(8, Stream(seed)).toarray() for seed in range(16)))
    yield Scene("islands-128", "A limit on the number of components.",
                _shuffled(islands), _labels(128, 70), (*SOLVES, "predict"), (0.3,))
    yield Scene("planar-100", "A named matrix that is right only on small graphs.",
                _shuffled(planar(100, Stream(74)).toarray()), _labels(100, 9), ("Gamma_LL_gamma",),
                (0.01,))
    points = np.unique(np.floor(64 * g.uniform(141, 143, 2)), axis=0)
    yield Scene("dense-141", "Row swaps between blocks, or a sparse copy of W.",
                _dense(points, 30, "gaussian"), _labels(141, 20), gammas=(3e-3,))
    yield Scene("planar-277", "Indices of 8 bits, or row swaps past the first blocks.",
                _shuffled(_uneven(277)), _labels(277, 20), SOLVES, (0,))
    islands = g.apart(*(planar(26, Stream(k)).toarray() * 2**k / 5**k for k in range(11)))
    yield Scene(f"{ILL_CONDITIONED}-286", "A cap of 1,000 steps on plain conjugate gradients.",
                _shuffled(islands), _labels(286, 60), SOLVES, (0,))
    yield Scene("dense-301", "A limit on the number of labels, or of weights in a row.",
                _dense(np.floor(32 * g.uniform(301, 301, 2)), 9, "exponential"), _labels(301, 262),
                gammas=(0.07,))
    yield _comb("comb-521", 521, 3, (JOINT, AVERAGE))
    yield _comb("comb-530", 530, 0, (CLAMPED,))
# fmt: on


def _comb(name: str, n: int, loop: float, ops: Sequence[str]) -> Scene:
    """A long path, each vertex of which has a faint edge to one of five labels.

    Its spectrum has no gaps, so conjugate gradients needs hundreds of steps, and yet sweeps
    converge in a few thousand.
    """
    labels = _labels(n, 5)
    stream = Stream(73)
    U = np.setdiff1d(stream.permutation(n), [*labels], assume_unique=True)
    W = np.zeros((n, n))
    W[U[1:], U[:-1]] = (300 + stream.below(100, len(U) - 1)) / 1000
    teeth = (1 + stream.below(19, len(U))) / 10_000
    W[U, np.array([*labels])[stream.below(5, len(U))]] = teeth
    W += W.T
    W += np.diag(np.ceil(loop * W.sum(axis=1)))
    catches = "A cap on iterations, or another method past 500 vertices."
    return Scene(name, catches, SparseRecipe(n=n, edges=Edges.of(W)), labels, ops, (1e-5,))


def _uneven(n: int) -> Array:
    """A planar graph in which a fifth of the vertices have edges 16 times as faint."""
    stream = Stream(73)
    W = planar(n, stream).toarray()
    np.fill_diagonal(W, 0.7 * W.diagonal())
    return g.rescaled(W, *np.where(stream.below(5, n), 16, 1))


def _shuffled(W: Array) -> SparseRecipe:
    n = len(W)
    return SparseRecipe(n=n, edges=Edges.of(g.picked(W, *Stream(n).permutation(n))))


def _dense(X: Array, bandwidth: float, kernel: Kernel) -> Recipe:
    X = X[Stream(len(X)).permutation(len(X))]
    return g.kernel_recipe(X, bandwidth, kernel, "Seeded points on a lattice")


def _labels(n: int, count: int) -> dict[int, float]:
    """Labels at random vertices, with values that float32 cannot hold.

    They take only six values, since a classifier solves once for each.
    """
    stream = Stream(n + count)
    responses = (700 + 411 * stream.below(3, count)) * (-1) ** np.arange(count) / 1000
    return dict(zip(stream.permutation(n)[:count].tolist(), responses.tolist(), strict=True))


def _of_every_method(midsize: dict[str, Scene]) -> Iterator[Scene]:
    """Scenes from above for the operations outside `ESTIMATORS`, and some with several classes."""
    plane = replace(midsize["planar-100"], catches="A cap on iterations.", labels=_labels(100, 30))
    for scene in (*_POSITIONS[2:6], _RESPONSES[0], plane):
        yield replace(scene, ops=[op for op in FITS if op not in ESTIMATORS])
    for scene in (*_POSITIONS, *_RESPONSES, *_WEIGHTS):
        if len(set(scene.labels.values())) > 1 and CLAMPED in scene.ops:
            yield replace(scene, ops=[f"{CLAMPED}_classes"])
    yield from _SEVERAL_CLASSES
    catches = "A class that is lost, or a fixed number of steps."
    solved = [f"{m.function}_classes" for m in METHODS.values() if not m.is_local]
    yield replace(midsize["planar-100"], catches=catches, ops=solved)
    common = (f"{CLAMPED}_classes", "label_spreading_classes")
    yield replace(midsize["planar-277"], catches=catches, ops=common, labels={7: 1, 9: 0, 99: 2})


def _again(scenes: Mapping[str, Scene], names: str, ops: Sequence[str]) -> Iterator[Scene]:
    return (replace(scenes[name], ops=ops) for name in names.split())


def _of_further_operations(scenes: Mapping[str, Scene]) -> Iterator[Scene]:
    """The scenes of single fits whose faults the other operations can have too."""
    scales = "huge-responses tiny-responses huge-weights minute-weights"
    labels = "zero-is-a-label minus-one-is-a-label offset-responses"
    shapes = "uneven-diagonal no-loops faint-edges long-path star isolated-label two-components"
    yield from _again(scenes, f"{scales} {labels} {shapes} same-graph-a same-graph-b", [SPREADING])
    solvers = "row-swaps duplicates unweighted same-graph-a same-graph-b"
    yield from _again(scenes, f"{scales} {labels} {solvers} long-path", [PATH, HELD_OUT])
    yield from _again(scenes, f"planar-72 {ILL_CONDITIONED}-6", [PATH])
    yield from _again(scenes, "fit-leaves-range fit-leaves-range-far", [PATH])
    dense = scenes["dense-141"]
    yield replace(dense, ops=[HELD_OUT], folds=[[vertex] for vertex in dense.labels])
    yield replace(
        scenes["planar-100"],
        catches="A cap on iterations.",
        labels=_labels(100, 30),
        ops=[*SOFT_PREDICTIONS, HELD_OUT],
    )
    new_cases = "rows-of-W faint-similarities one-new-case labels-unsorted two-components"
    yield from _again(scenes, f"{new_cases} tiny-responses", SOFT_PREDICTIONS)
    for scene in _MORE_NEW_CASES:
        yield replace(scene, ops=SOFT_PREDICTIONS)
        column = {vertex: (y,) for vertex, y in scene.labels.items()}
        yield replace(scene, labels=column, ops=["predict"], gammas=(0,))
    yield replace(scenes["planar-277"], ops=[SPREADING], alphas=(0.999,))
    plane = scenes["planar-72"]
    columns = {v: (1e-8 * y, 0, abs(y) * 1e5) for v, y in plane.labels.items()}
    catches = "One stopping rule for columns of unlike scales."
    yield replace(
        plane, catches=catches, labels=columns, ops=[*SOLVES, SPREADING], variant="columns"
    )
    catches = "Conjugate gradients or Cholesky's method on a W that is not symmetric."
    W = _shuffled(directed(90, Stream(75)).toarray())
    yield Scene("directed-90", catches, W, _labels(90, 7), _WITH_CLASSES, alphas=(0.99,))


def vectors() -> VectorFile:
    small = [*_POSITIONS, *_RESPONSES, *_PENALTIES, *_WEIGHTS, *_SHAPES, *_SOLVERS, *_NEW_CASES]
    midsize = {scene.name: scene for scene in _midsize()}
    kernels = (
        case_of("core", "kernel_graph", f"{name}/{k}", catches, X=X, bandwidth=bandwidth, kernel=k)
        for name, catches, X, bandwidth in _POINTS
        for k in ("exponential", "gaussian")
    )
    by_name = {scene.name: scene for scene in small} | midsize
    reused = [*_of_every_method(midsize), *_of_further_operations(by_name)]
    others = [*_OF_SPREADING, *_COLUMNS, *_DIRECTED, *_MANY_FITS]
    return vector_file("core", [*by_name.values(), *reused, *others], kernels)
