"""The tier of well-posed problems on which the formulas, as printed, lose digits."""

import numpy as np

from jhf_ref.oracle.generate import (
    CLAMPED,
    HARMONIC_MATRICES,
    HELD_OUT,
    PATH,
    SOFT_PREDICTIONS,
    SOLVES,
    SPREADING,
)
from jhf_ref.oracle.generate import graphs as g
from jhf_ref.oracle.generate.cases import Scene, case_of, vector_file
from jhf_ref.oracle.vectors.cases import VectorFile

_ALL = (*SOLVES, *HARMONIC_MATRICES)
_SPOTS = [0, 1, 2.125, 3, 4.25, 5.125, 6.25, 7]

# fmt: off
_SCENES = [
    Scene("narrow-kernel-1e-9", "Forming the diagonal of Δ as D - W, which loses half its digits.",
          g.line(_SPOTS, 0.05), {0: 1, 4: -1, 7: 2}, (*_ALL, "predict", "Gamma_LL_gamma"),
          (0, 1e-9)),
    Scene("narrow-kernel-1e-22", "Forming the diagonal of Δ as D - W, which gives 0.",
          g.line(_SPOTS, 0.02), {0: 1, 4: -1, 7: 2}, (*_ALL, "predict"), (0, 1e-22)),
    Scene("narrow-kernel-1e-170", "Products of two weights that underflow.",
          g.line(_SPOTS, 0.0025), {0: 1, 4: -1, 7: 2}, _ALL, (0, 1e-170)),
    Scene("narrow-gaussian", "Pivots found by subtraction, on weights of many magnitudes.",
          g.cloud(9, 41, 0.004, "gaussian"), {1: 1, 5: -1, 6: 0.5}, _ALL, (0, 1e-15)),
    Scene("narrow-exponential", "A rank cutoff that takes weak edges for none.",
          g.cloud(10, 42, 0.008), {0: -1, 3: 1, 8: 1}, _ALL, (0, 1e-18)),
    Scene("graded-path", "Treating edges far weaker than the strongest as absent.",
          g.path(1e-3, 1e-40, 1e-10, 3e-40, 1e-20), {0: 1, 5: -1}, _ALL, (0, 1e-40)),
    Scene("weak-bridge-1e-11", "Losing digits of the one edge that reaches an unlabeled cluster.",
          g.bridged(g.cloud(4, 43, 0.2), g.cloud(4, 44, 0.2), 1e-11), {0: 1, 2: -0.5},
          (*SOLVES, "P"), (0, 1e-11)),
    Scene("weak-bridge-1e-30", "Losing the one edge that reaches an unlabeled cluster.",
          g.bridged(g.cloud(4, 43, 0.2), g.cloud(4, 44, 0.2), 1e-30), {0: 1, 2: -0.5},
          (*SOLVES, "P"), (0, 1e-30)),
    Scene("cluster-between-labels", "A cluster's value is the ratio of two edges that vanish in D.",
          g.path(1e-18, 0.25, 0.375, 0.25, 3e-18), {0: 1, 5: -1}, _ALL, (0, 1e-18)),
    Scene("outlier", "An outlier whose degree rounds to its own loop.",
          g.line([0, 0.5, 1, 1.5, 20], 0.4), {0: 1, 2: -1}, (*SOLVES, "P"), (0,)),
    Scene("heavy-loops", "Subtracting a loop that dwarfs the edges.",
          g.cycle(6, 0.3, loop=1e13), {0: 1, 2: -2}, _ALL, (0, 0.3)),
    Scene("narrow-kernel-1e-9", "A decomposition of (ΔS)_UU, formed by subtraction.",
          g.line(_SPOTS, 0.05), {0: 1, 4: -1, 7: 2}, (PATH, HELD_OUT, *SOFT_PREDICTIONS),
          (1e-9, 0, 1)),
    Scene("graded-path", "An update or a decomposition that loses the weakest edges.",
          g.path(1e-3, 1e-40, 1e-10, 3e-40, 1e-20), {0: 1, 5: -1}, (PATH, HELD_OUT), (0, 1e-40)),
    Scene("weak-bridge-1e-11", "Losing a weak edge, or a small column, in a block of columns.",
          g.bridged(g.cloud(4, 43, 0.2), g.cloud(4, 44, 0.2), 1e-11),
          {0: (1, 0, 1e-170), 2: (-0.5, 0, 7e-170)}, SOLVES, (0,), variant="columns"),
    Scene("directed-trap", "Pivots found by subtraction, where a walk escapes once in 1e14 steps.",
          g.skewed(g.bridged(g.cloud(4, 43, 0.2), g.cloud(4, 44, 0.2), 1e-14), 47),
          {0: 1, 2: -0.5}, [CLAMPED]),
    Scene("degrees-1e-170", "The product of two degrees, which underflows.",
          g.line(_SPOTS, 0.0025) - np.eye(8), {0: 1, 4: -1, 7: 2}, [SPREADING]),
    Scene("degrees-1e200", "The product of two degrees, which overflows.",
          1e200 * g.cloud(6, 48), {0: 1, 4: -1}, [SPREADING]),
    Scene("graded-degrees", "A floor on the degrees, or a stopping rule on D^-½·f or D^½·f.",
          g.apart(*(g.cloud(3, 49) * unit for unit in (1, 1e-40, 1e40))), {0: 1, 4: -1, 8: 2},
          [SPREADING]),
    Scene("directed-degrees", "The product of two column sums, which underflows.",
          1e-170 * g.skewed(g.cloud(6, 48), 50), {0: 1, 4: -1}, [SPREADING]),
]
# fmt: on


def vectors() -> VectorFile:
    catches = "Expanding |x - y|² as |x|² + |y|² - 2x·y, which cancels."
    far = 1e8 + g.uniform(45, 5, 2) / 3
    close = 1 / 3 + 1e-9 * g.uniform(46, 5, 2)
    kernels = (
        case_of("hard", "kernel_graph", f"{name}/{k}", catches, X=X, bandwidth=bandwidth, kernel=k)
        for name, X, bandwidths in (
            ("far-from-origin", far, (0.2, 0.05)),
            ("near-duplicates", close, (1e-9, 1e-18)),
        )
        for k, bandwidth in zip(("exponential", "gaussian"), bandwidths, strict=True)
    )
    return vector_file("hard", _SCENES, kernels)
