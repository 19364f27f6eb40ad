"""Cases on graphs of any size, with certified answers; and the `large` tier, which is of those."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import sparse

import jhf_ref
from jhf_ref.errors import HarnessError, JhfWarning, silenced
from jhf_ref.methods import CLAMPED, JOINT, SPREADING, SUPERVISED, Estimator, Method
from jhf_ref.oracle.documents import with_nulls
from jhf_ref.oracle.large import graphs, truth
from jhf_ref.oracle.large.graphs import Family, Stream
from jhf_ref.oracle.options import SINGLE_ROUND_OFF
from jhf_ref.oracle.vectors.cases import Case, Expected, LazyCase, features_of
from jhf_ref.oracle.vectors.operations import FITS, OPERATIONS, Edges, Input, Operation
from jhf_ref.problem import Problem
from jhf_ref.trusted.tolerance import LabelRange, allowed_errors, scales
from jhf_ref.validation import Array, Weights

# Round-off is relative to the largest label, and its limits to the labels' scale.
# docs/oracle-reference.md gives the reasons.
_DOUBLE_ROUND_OFF = 128 * 2.0**-52
_TIGHTEST = 2.0**-30
_LOOSEST = 2.0**-17
_TOLERANCE_OVER_RADIUS = 16
FAR_CLASSES = "/classes"
LOST_CLASSES = "Noise or zeros far from the labels, where scores are tiny and still give the class."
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
    tier: str, graph: str, method: Method, values: Sequence[float] | None
) -> Iterator[tuple[str, Estimator]]:
    """With the id of its case: the method at each of the `values`, or else at one usual value."""
    id = f"{tier}/{method.function}/{graph}"
    p = method.parameter
    if not p:
        yield id, Estimator(method)
        return
    usual = p.grid[len(p.grid) // 2] if p.default is None else p.default
    for value in map(float, values or [usual]):
        yield f"{id}/{p.name}-{value!r}".removesuffix(".0"), Estimator(method, value)


def certified_case(
    id: str,
    catches: str,
    given: Input,
    estimator: Estimator,
    lift_of: tuple[Input, Array] | None = None,
) -> Case:
    """`given` may be the `lift_of` a small graph, which comes with the original of each vertex.

    If the id ends in `FAR_CLASSES`, the case grades the class of every vertex as well.
    """
    problem = given.problem_for(estimator)
    true = truth.lifted(*lift_of, estimator) if lift_of else truth.proved(problem, estimator)
    growth = float(conditions(lift_of[0].problem() if lift_of else problem, estimator).max())
    tolerances = _tolerances(problem, growth)
    tolerance = float(tolerances.max())
    if not (_TOLERANCE_OVER_RADIUS * true.radius <= tolerances).all():
        why = f"its answer is proved only to within {np.max(true.radius):.2g}"
        raise HarnessError(f"{id} cannot be graded: {why}")
    if id.endswith(FAR_CLASSES):
        with_classes = truth.with_far_classes(true, problem, estimator)
        if with_classes is None:
            why = "some of its classes could not be decided; --scores-only leaves it out"
            raise HarnessError(f"{id} cannot be graded: {why}")
        true = with_classes
    # Summing a long row in float32 costs digits that no conditioning accounts for.
    growth = max(growth, math.sqrt(given.most_neighbors))
    single = _power_of_two_above(SINGLE_ROUND_OFF * growth * np.abs(problem.Y_L).max())
    shares = None
    if (tolerances < tolerance).any():
        shares = np.squeeze(tolerances / tolerance).tolist()
    expected = {
        name: Expected(
            tolerance=tolerance,
            float32_tolerance=float(single) or None,
            values=with_nulls(problem.shaped_like_y(values)),
            scales=shares if name == "f" else None,
            totals=None if true.totals is None else with_nulls(true.totals),
        )
        for name, values in true.outputs.items()
    }
    return Case(
        id=id,
        op=estimator.method.function,
        catches=catches,
        features=features_of(given.has_columns, problem.directed),
        input=given.but(**estimator.keywords),
        expected=expected,
    )


def _case_of_many_fits(id: str, catches: str, operation: Operation, given: Input) -> Case:
    """A path or held-out fits of one response, held to the loosest of the fits' tolerances."""
    fits = [
        certified_case(id, catches, each, operation.estimator(each)).expected["f"]
        for each in given.each_fit()
    ]
    values = with_nulls(given.gathered([fit.array() for fit in fits]))
    expected = max(fits, key=lambda fit: fit.tolerance).model_copy(update={"values": values})
    return Case(id=id, op=operation.name, catches=catches, input=given, expected={"f": expected})


def _tolerances(problem: Problem, growth: float) -> Array:
    """A column for each response. A row for each vertex, by its own component, or one for all."""
    scale = scales(problem)
    round_off = _DOUBLE_ROUND_OFF * growth * LabelRange.by_component(problem).size
    round_off = np.clip(round_off, _TIGHTEST * scale, _LOOSEST * scale)
    return _power_of_two_above(np.maximum(round_off, allowed_errors(problem, 0)))


def conditions(problem: Problem, estimator: Estimator) -> Array:
    """How far each score moves, per unit of relative round-off in each row of the equations.

    That is v = (Δ_UU + γI)⁻¹(d + γ), and at least 1: at γ = 0, the time that a walk takes
    to reach a label, on average. Let each vertex leak δ(d + γ) to a new label of 1 and γ to a new
    label of 0, and set the old labels to 0. The clamped fit is then δv, to first order in δ.
    Spreading ends a walk at each step with the chance 1 − α.
    """
    if estimator.method.is_local:
        return np.ones(problem.n)
    if estimator.method is SPREADING:
        return np.full(problem.n, 1 / (1 - estimator.value))
    gamma = estimator.penalty
    W = problem.W
    n = problem.n
    reached = ~problem.unreachable
    leaks = np.column_stack([_LEAK * (W.sum(axis=1) + gamma) * reached, np.full(n, gamma)])
    blocks = [[W, leaks], [leaks.T, np.zeros((2, 2))]]
    leaking = sparse.block_array(blocks, format="csr") if sparse.issparse(W) else np.block(blocks)
    with silenced(JhfWarning):
        fit = jhf_ref.clamped_harmonic(leaking, np.append(0 * problem.y[:, 0], [1, 0]))
    return np.asarray(np.fmax(1.0, fit.f[:n] / _LEAK))


def _power_of_two_above(value: Array | float) -> Array:
    # The nudge keeps an estimate that is a power of two from falling on either side by chance.
    return np.asarray(np.ldexp(np.sign(value), np.frexp(value * (1 - 2**-10))[1]))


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
    alphas: Sequence[float] | None = None
    has_responses: bool = False

    def entries(
        self, tier: str, method: Method, values: Sequence[float] | None = None
    ) -> Iterator[LazyCase]:
        """At the given `values` of the method's parameter, or else at the scene's own."""
        own = {JOINT: self.gammas, SPREADING: self.alphas}.get(method)
        for id, estimator in estimators(tier, self.name, method, values or own):
            yield self._entry(id, method.function, partial(self._case, id, estimator))
            if self.two_classes and estimator.decays:
                id += FAR_CLASSES
                yield self._entry(id, method.function, partial(self._case, id, estimator))

    def entry_of_many_fits(self, operation: Operation) -> LazyCase:
        """Over all of the scene's γ, and with its labels dealt out to three folds."""
        id = f"large/{operation.name}/{self.name}"

        def build() -> Case:
            given = self._built[0].but(gammas=[*self.gammas])
            if "folds" in operation.inputs:
                given = given.but(folds=[(given.labeled or [])[start::3] for start in range(3)])
            return _case_of_many_fits(id, self.catches, operation, given)

        return self._entry(id, operation.name, build)

    def _entry(self, id: str, op: str, build: Callable[[], Case]) -> LazyCase:
        features = features_of(self.has_responses, self.family is graphs.directed)
        return LazyCase(id, op, build, self.family is not graphs.complete, features=features)

    def _case(self, id: str, estimator: Estimator) -> Case:
        given, lift_of = self._built
        if estimator.method.is_local:
            given = self._with_a_label_beside_each_vertex(given)
        catches = LOST_CLASSES if id.endswith(FAR_CLASSES) else self.catches
        return certified_case(id, catches, given, estimator, lift_of)

    def _with_a_label_beside_each_vertex(self, given: Input) -> Input:
        bare = np.flatnonzero(given.weights @ np.isfinite(given.responses()) == 0).tolist()
        y = [*(given.y or []), *graphs.responses(len(bare), Stream(self.seed)).tolist()]
        return given.but(labeled=[*(given.labeled or []), *bare], y=y)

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
        if self.has_responses:
            y = np.eye(2)[(y > 0).astype(int)] if self.two_classes else graphs.beside_others(y)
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
    Seeded("dense-1025", "A wrong last block.", graphs.complete, 1025, 12, methods=[SPREADING]),
    Seeded("hubs-6000", "A limit on the length of a row: one vertex has over 1,100 neighbors.",
           graphs.hubs, 6000, 600, methods=[SPREADING], alphas=(0.99,)),
    Seeded("path-4000", "A fixed number of steps, or a stopping rule that a slow mode fools.",
           graphs.path, 4000, 6, methods=[SPREADING], alphas=(0.9999,)),
    Seeded("uneven-planar-3000", _UNEVEN, partial(graphs.planar, doublings=14), 3000, 30,
           methods=[SPREADING], alphas=(0.99,)),
    Seeded("planar-70000", "16-bit indices, and a limit on the number of labels.",
           graphs.planar, 70_000, 3500, methods=[SPREADING], two_classes=True, alphas=(0.2,)),
    Seeded("responses-9000", "One stopping rule for all columns, or a wrong stride between them.",
           graphs.planar, 9000, 40, (0.01,), (JOINT, CLAMPED, SPREADING), has_responses=True),
    Seeded("indicators-9000", "A wrong stride between columns.", graphs.planar, 9000, 12, (0.3,),
           (JOINT, SPREADING), two_classes=True, has_responses=True),
    Seeded("directed-9000", "A method for symmetric matrices, or Wᵀ, past some size.",
           graphs.directed, 9000, 90, methods=(CLAMPED, SPREADING)),
]
_MANY_FITS = Seeded("planar-2500", "A factor, a start or a label that is kept from the last fit.",
                    graphs.planar, 2500, 50, (0.5, 0.0, 0.003))
# fmt: on


def entries() -> list[LazyCase]:
    """By operation, so that `twin-a` and `twin-b` are always sent one after the other."""
    fits = [
        entry
        for method in FITS.values()
        for scene in SCENES
        if method in scene.methods
        for entry in scene.entries("large", method)
    ]
    on_grids = [operation for operation in OPERATIONS.values() if "gammas" in operation.inputs]
    return fits + list(map(_MANY_FITS.entry_of_many_fits, on_grids))
