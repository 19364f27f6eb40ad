"""The tier of the paper's data sets at full size."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from jhf_ref.experiments import datasets
from jhf_ref.oracle.generate import CLAMPED, HELD_OUT, JOINT, PATH, SOFT_PREDICTIONS, SPREADING
from jhf_ref.oracle.generate.cases import Scene, vector_file
from jhf_ref.oracle.generate.graphs import kernel_recipe, nearest
from jhf_ref.oracle.vectors.cases import Recipe, SparseRecipe, VectorFile
from jhf_ref.oracle.vectors.operations import Edges
from jhf_ref.validation import Array

_LABELS = 20
_NEIGHBORS = 6
_DECIMALS = 6  # few enough to hide the last bits of standardizing, which vary by platform

# fmt: off
_TABLES = [
    ("ionosphere", datasets.ionosphere, (0.01, 0.5),
     "UCI Ionosphere (doi:10.24432/C5W01B); Sigillito, Wing, Hutton and Baker, 1989"),
    ("thyroid", datasets.thyroid, (0, 0.04),
     "UCI Thyroid Disease (doi:10.24432/C5D010); Coomans, Broeckaert, Jonckheer and Massart, 1983"),
    ("breast-cancer", datasets.breast_cancer, (0.01, 1),
     "UCI Breast Cancer Wisconsin (doi:10.24432/C5HP4Z); Dr. W. H. Wolberg, University of "
     "Wisconsin Hospitals; Wolberg and Mangasarian, 1990"),
]
# fmt: on


def vectors() -> VectorFile:
    moons = datasets.two_moons()
    graph = _recipe(moons.X, moons.bandwidth, "The two moons of Culp and Ryan's Figure 2")
    scenes = [_scene("two-moons", graph, moons.y, moons.labeled, (0, 0.01))]
    for name, load, gammas, source in _TABLES:
        table = load()
        graph = _recipe(table.standardized(), 1.0, f"{source}; standardized")
        labeled = np.arange(_LABELS) * (len(table.y) // _LABELS) + 1
        scenes.append(_scene(name, graph, table.y, labeled, gammas))
    spread = [replace(scene, ops=[SPREADING], alphas=(0.99,)) for scene in scenes]
    thyroid = next(scene for scene in scenes if scene.name == "thyroid")
    return vector_file("real", [*scenes, *spread, *_further(thyroid)])


def _further(scene: Scene) -> Iterator[Scene]:
    """The other operations, the classes as indicators, and the directed neighbor graph."""
    assert isinstance(scene.W, Recipe)
    yield replace(scene, ops=[PATH, HELD_OUT, *SOFT_PREDICTIONS])
    classes = np.unique([*scene.labels.values()])
    indicators = {vertex: 1.0 * (classes == y) for vertex, y in scene.labels.items()}
    one_value = replace(scene, gammas=scene.gammas[1:], alphas=(0.2,))
    yield replace(one_value, labels=indicators, ops=[JOINT, SPREADING], variant="indicators")
    W = nearest(np.array(scene.W.W), _NEIGHBORS)
    neighbors = SparseRecipe(n=len(W), edges=Edges.of(W))
    yield replace(one_value, name=f"{scene.name}-neighbors", W=neighbors, ops=[CLAMPED, SPREADING])


def _recipe(X: Array, bandwidth: float, source: str) -> Recipe:
    points = [[round(x, _DECIMALS) + 0.0 for x in row] for row in X.tolist()]  # + 0.0: no −0.0
    return kernel_recipe(np.array(points), bandwidth, "exponential", source)


def _scene(name: str, graph: Recipe, y: Array, labeled: Array, gammas: tuple[float, ...]) -> Scene:
    catches = f"A fault that needs a real graph of {len(y)} vertices to show."
    return Scene(name, catches, graph, {int(v): float(y[v]) for v in labeled}, gammas=gammas)
