"""The tier of the paper's data sets at full size."""

from collections.abc import Iterator

import numpy as np

from jhf_ref.experiments import datasets
from jhf_ref.oracle.generate.cases import case_from
from jhf_ref.oracle.generate.scenes import Scene
from jhf_ref.oracle.vectors.cases import Case, VectorFile
from jhf_ref.oracle.vectors.inputs import Array
from jhf_ref.oracle.vectors.recipes import Recipe, checksum, portable_kernel

_LABELS = 20
_DECIMALS = 6  # few enough to hide the last bits of standardizing, which vary by platform

# fmt: off
_TABLES = [
    ("ionosphere", datasets.ionosphere, 1.0, (0.01, 0.5),
     "UCI Ionosphere (doi:10.24432/C5W01B); Sigillito, Wing, Hutton and Baker, 1989"),
    ("thyroid", datasets.thyroid, 1.0, (0, 0.04),
     "UCI Thyroid Disease (doi:10.24432/C5D010); Coomans, Broeckaert, Jonckheer and Massart, 1983"),
    ("breast-cancer", datasets.breast_cancer, 1.0, (0.01, 1),
     "UCI Breast Cancer Wisconsin (doi:10.24432/C5HP4Z); Dr. W. H. Wolberg, University of "
     "Wisconsin Hospitals; Wolberg and Mangasarian, 1990"),
]
# fmt: on


def vectors() -> VectorFile:
    graphs, cases = {}, []
    for recipe, scene in _scenes():
        graphs[scene.name] = recipe
        cases += [_by_recipe(case_from(each, "real"), scene.name) for each in scene.drafts()]
    return VectorFile(format=1, graphs=graphs, cases=sorted(cases, key=lambda case: case.id))


def _scenes() -> Iterator[tuple[Recipe, Scene]]:
    moons = datasets.two_moons()
    recipe, W = _graph(moons.X, moons.bandwidth, "The two moons of Culp and Ryan's Figure 2")
    yield recipe, _scene("two-moons", W, moons.y, moons.labeled, (0, 0.01))
    for name, load, bandwidth, gammas, source in _TABLES:
        table = load()
        recipe, W = _graph(table.standardized(), bandwidth, f"{source}; standardized")
        labeled = np.arange(_LABELS) * (len(W) // _LABELS) + 1
        yield recipe, _scene(name, W, table.y, labeled, gammas)


def _graph(X: Array, bandwidth: float, source: str) -> tuple[Recipe, Array]:
    points = [[round(x, _DECIMALS) + 0.0 for x in row] for row in X.tolist()]  # + 0.0: no −0.0
    W = portable_kernel(np.array(points), bandwidth, "exponential")
    recipe = Recipe(
        source=source, kernel="exponential", bandwidth=bandwidth, sha256=checksum(W), points=points
    )
    return recipe, W


def _scene(name: str, W: Array, y: Array, labeled: Array, gammas: tuple[float, ...]) -> Scene:
    catches = f"A fault that needs a real graph of {len(W)} vertices to show."
    return Scene(name, catches, W, {int(v): float(y[v]) for v in labeled}, gammas=gammas)


def _by_recipe(case: Case, graph: str) -> Case:
    given = case.input.model_copy(update={"W": None})
    return case.model_copy(update={"graph": graph, "input": given})
