"""Cases on graphs of any size, with certified answers; and the `large` tier, which is of those."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import sparse

import jhf_ref
from jhf_ref.errors import HarnessError, JhfWarning, silenced
from jhf_ref.methods import CLAMPED, JOINT, SUPERVISED, Estimator, Method
from jhf_ref.oracle.large import graphs, truth
from jhf_ref.oracle.large.graphs import Family, Stream
from jhf_ref.oracle.vectors.cases import Case, Expected, LazyCase
from jhf_ref.oracle.vectors.operations import FITS, Edges, Input
from jhf_ref.problem import Problem
from jhf_ref.trusted.tolerance import LabelRange, allowed_errors, scales
from jhf_ref.validation import Array, Weights

# Round-off is relative to the largest label, and its limits to the labels' scale.
# docs/oracle.md gives the reasons.
_DOUBLE_ROUND_OFF = 128 * 2.0**-52
_SINGLE_ROUND_OFF = 4 * 2.0**-23
_TIGHTEST = 2.0**-30
_LOOSEST = 2.0**-17
_TOLERANCE_OVER_RADIUS = 16
FAR_CLASSES = "/classes"
LOST_SIGNS = "Noise or zeros far from the labels, where scores are tiny and still give the class."
_LEAK = 2.0**-40
_BLOCK_SIZES = (64, 128, 256, 512, 1024)


def as_input(W: Weights, labeled: Array, y: Array, stream: Stream) -> Input:
    """A sparse W becomes shuffled edges, and a dense one its rows."""
    labels = {"labeled": labeled.tolist(), "y": y.tolist()}
    if not sparse.issparse(W):
        return Input.model_validate(labels | {"W": W.tolist()})
    edges = Edges.of(W.sorted_indices(), stream.permutation)
    return Input.model_validate(labels | {"n": W.shape[0], "edges": edges})


def estimators(
    tier: str, graph: str, method: Method, gammas: Sequence[float]
) -> Iterator[tuple[str, Estimator]]:
    """With the id of its case: the joint one at each γ, and any other at one usual value."""
    id = f"{tier}/{method.function}/{graph}"
    p = method.parameter
    if not p:
        yield id, Estimator(method)
        return
    usual = p.grid[len(p.grid) // 2] if p.default is None else p.default
    for value in map(float, gammas if method.is_joint else [usual]):
        yield f"{id}/{p.name}-{value!r}".removesuffix(".0"), Estimator(method, value)


def certified_case(
    id: str,
    catches: str,
    given: Input,
    estimator: Estimator,
    lift_of: tuple[Input, Array] | None = None,
) -> Case:
    """`given` may be the `lift_of` a small graph, which comes with the original of each vertex.

    If the id ends in `FAR_CLASSES`, the case grades the sign of every score as well.
    """
    true = truth.lifted(*lift_of, estimator) if lift_of else truth.proved(given, estimator)
    problem = Problem.of(given.weights, given.responses())
    growth = condition(lift_of[0] if lift_of else given, estimator)
    tolerances = _tolerances(problem, growth)
    tolerance = float(tolerances.max())
    if not (_TOLERANCE_OVER_RADIUS * true.radius <= tolerances).all():
        why = f"its answer is proved only to within {np.max(true.radius):.2g}"
        raise HarnessError(f"{id} cannot be graded: {why}")
    if id.endswith(FAR_CLASSES):
        with_classes = truth.with_far_classes(true, given, estimator)
        if with_classes is None:
            why = "some of its classes could not be decided; --scores-only leaves it out"
            raise HarnessError(f"{id} cannot be graded: {why}")
        true = with_classes
    # Summing a long row in float32 costs digits that no conditioning accounts for.
    growth = max(growth, math.sqrt(given.most_neighbors))
    single = _power_of_two_above(_SINGLE_ROUND_OFF * growth * np.abs(problem.Y_L).max())
    is_even = (tolerances == tolerance).all()
    expected = {
        name: Expected(
            tolerance=tolerance,
            float32_tolerance=float(single),
            values=np.where(np.isnan(values), np.array(None), values).tolist(),
            scales=None if is_even or name != "f" else (tolerances / tolerance).tolist(),
            totals=None if true.totals is None else true.totals.tolist(),
        )
        for name, values in true.outputs.items()
    }
    given = given.model_copy(update=estimator.keywords)
    return Case(
        id=id, op=estimator.method.function, catches=catches, input=given, expected=expected
    )


def _tolerances(problem: Problem, growth: float) -> Array:
    """For each vertex, from the labels of its own component; or one for all."""
    scale = scales(problem)
    round_off = _DOUBLE_ROUND_OFF * growth * LabelRange.by_component(problem).size
    round_off = np.clip(round_off, _TIGHTEST * scale, _LOOSEST * scale)
    return _power_of_two_above(np.maximum(round_off, allowed_errors(problem, 0)))[:, 0]


def condition(given: Input, estimator: Estimator) -> float:
    """How far f moves, per unit of relative round-off in each row of its equations.

    That is the largest entry of v = (Δ_UU + γI)⁻¹(d + γ): at γ = 0, the longest that a walk takes
    to reach a label, on average. Let each vertex leak δ(d + γ) to a new label of 1 and γ to a new
    label of 0, and set the old labels to 0. The clamped fit is then δv, to first order in δ.
    """
    if estimator.method.is_local:
        return 1.0
    problem = Problem.of(given.weights, given.responses())
    gamma = estimator.penalty
    W = problem.W
    n = problem.n
    reached = ~problem.unreachable
    leaks = np.column_stack([_LEAK * (W.sum(axis=1) + gamma) * reached, np.full(n, gamma)])
    blocks = [[W, leaks], [leaks.T, np.zeros((2, 2))]]
    leaking = sparse.block_array(blocks, format="csr") if sparse.issparse(W) else np.block(blocks)
    with silenced(JhfWarning):
        fit = jhf_ref.clamped_harmonic(leaking, np.append(0 * given.responses(), [1, 0]))
    return max(1.0, float(np.nanmax(fit.f[:n])) / _LEAK)


def _power_of_two_above(value: Array | float) -> Array:
    # The nudge keeps an estimate that is a power of two from falling on either side by chance.
    return np.asarray(np.ldexp(1.0, np.frexp(value * (1 - 2**-10))[1]))


@dataclass(frozen=True)
class Seeded:
    """A seeded graph on n vertices or, with `copies`, the lift of one.

    The supervised estimator gets more labels, so that it is determined at every vertex; a lift
    cannot be given them.
    """

    name: str
    catches: str
    family: Family
    n: int
    labels: int
    gammas: Sequence[float] = (0.0,)
    methods: Sequence[Method] = (JOINT, CLAMPED)
    copies: int = 0
    seed: int = 0
    two_classes: bool = False

    def entries(self, tier: str, method: Method) -> Iterator[LazyCase]:
        is_sparse = self.family is not graphs.complete
        for id, estimator in estimators(tier, self.name, method, self.gammas):
            yield LazyCase(id, method.function, partial(self._case, id, estimator), is_sparse)
            if self.two_classes and estimator.decays:
                id += FAR_CLASSES
                yield LazyCase(id, method.function, partial(self._case, id, estimator), is_sparse)

    def _case(self, id: str, estimator: Estimator) -> Case:
        given, lift_of = self._built
        if estimator.method.is_local:
            given = self._with_a_label_beside_each_vertex(given)
        catches = LOST_SIGNS if id.endswith(FAR_CLASSES) else self.catches
        return certified_case(id, catches, given, estimator, lift_of)

    def _with_a_label_beside_each_vertex(self, given: Input) -> Input:
        bare = np.flatnonzero(given.weights @ np.isfinite(given.responses()) == 0).tolist()
        y = [*(given.y or []), *graphs.responses(len(bare), Stream(self.seed)).tolist()]
        return given.model_copy(update={"labeled": [*(given.labeled or []), *bare], "y": y})

    @cached_property
    def _built(self) -> tuple[Input, tuple[Input, Array] | None]:
        """The graph to send, and what it is the lift of."""
        stream = Stream(self.seed)
        W = self.family(self.n, stream)
        if self.family is graphs.path and self.copies:  # as far apart as labels can be
            labeled = np.array([self.n - 1, 0])
            y = np.array([2, -0.5])
        else:  # The labels do not depend on the seed, so that two seeds differ in W alone.
            W = graphs.shuffled(W, stream)
            fixed = Stream(self.n)
            labeled = fixed.permutation(self.n)[: self.labels]
            y = graphs.responses(self.labels, fixed)
        y = np.sign(y) if self.two_classes else y
        if not self.copies:
            return as_input(W, labeled, y, stream), None
        lift, places = graphs.lifted(W, self.copies, stream)
        given = as_input(lift, places[labeled].ravel(), np.repeat(y, self.copies), stream)
        return given, (as_input(W, labeled, y, stream), np.argsort(places.ravel()) // self.copies)


_ALL = (JOINT, CLAMPED, SUPERVISED)
_KEPT = "Anything kept from the last request, which had as many vertices and edges."
_UNEVEN = "A stopping rule or a preconditioner that counts on nearly equal weights."

# fmt: off
SCENES = [
    *(
        Seeded(f"dense-{n}", f"A wrong first or last block of {block} rows.",
               graphs.complete, n, 12, (0.5,), _ALL)
        for block in _BLOCK_SIZES for n in (block, block + 1)
    ),
    Seeded("planar-1000", "Edges that are assumed to come in order.",
           graphs.planar, 1000, 20, (0.0, 0.01), [*FITS.values()]),
    Seeded("paths-1928", "A cap on iterations: no label is within 240 steps of another.",
           graphs.path, 241, 2, copies=8),
    Seeded("twin-a", _KEPT, graphs.path, 2500, 210, (0.1,), seed=1),
    Seeded("twin-b", _KEPT, graphs.path, 2500, 210, (0.1,), seed=2),
    Seeded("path-4000", "A cap on iterations, or a stopping rule that a slow mode fools.",
           graphs.path, 4000, 6, two_classes=True),
    Seeded("hubs-6000", "A limit on the length of a row: one vertex has over 1,100 neighbors.",
           graphs.hubs, 6000, 600, (0.0, 0.5), _ALL),
    Seeded("uneven-planar-3000", _UNEVEN, partial(graphs.planar, doublings=14), 3000, 30, (0, 1)),
    Seeded("uneven-hubs-2100", _UNEVEN, partial(graphs.hubs, doublings=10), 2100, 200),
    Seeded("planar-33000", "Signed 16-bit indices, and a slow solve from few labels.",
           graphs.planar, 33_000, 21, two_classes=True),
    Seeded("ring-65536", "A count of vertices that is 0 in 16 bits, or that fills its blocks.",
           graphs.planar, 32, 4, (0.25,), copies=2048),
    Seeded("planar-70000", "16-bit indices, and a limit on the number of labels.",
           graphs.planar, 70_000, 3500, (0.02,), _ALL, two_classes=True),
    Seeded("ring-135000", "A key i·n + j for an edge that overflows 32 bits.",
           graphs.planar, 30, 3, copies=4500),
]
# fmt: on


def entries() -> list[LazyCase]:
    """By operation, so that `twin-a` and `twin-b` are always sent one after the other."""
    return [
        entry
        for method in FITS.values()
        for scene in SCENES
        if method in scene.methods
        for entry in scene.entries("large", method)
    ]
