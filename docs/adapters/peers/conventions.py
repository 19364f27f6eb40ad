"""Print the scores' verdicts of docs/scoreboard.md: python docs/adapters/peers/conventions.py

Each call is judged as it comes, with no recipe. PyTorch Geometric is left out if it is missing.
"""

import warnings
from importlib.util import find_spec

import graphlearning
import igraph
import networkx as nx
import numpy as np
from scipy import sparse
from skimage import data, segmentation, util
from sklearn import datasets, neighbors
from sknetwork.classification import DiffusionClassifier

import jhf_ref as jhf

CLAMPED = {"method": "clamped"}
SPREADING = {"method": "spreading", "alpha": 0.9}


def row(call, name, W, labels, solve, method):
    """`labels` has −1 where there is none."""
    y = np.where(labels[:, None] < 0, np.nan, np.eye(labels.max() + 1)[labels])
    with warnings.catch_warnings(record=True, action="always") as warned:
        f = solve()
    report = jhf.verify(W, y, f, **method)
    changed = jhf.verify_classes(W, np.where(labels < 0, None, labels), f.argmax(axis=1), **method)
    cells = [f"`{call}`", name, report.verdict, f"{report.error_upper:.2g}"]
    cells.append(f"{changed.changed_classes:,} of {len(labels):,}")
    cells += ["yes" if warned else "no", f"`{report.cause.name}`" if report.cause else ""]
    print("|", " | ".join(cells), "|", flush=True)


def on_coins():
    image = util.img_as_float(data.coins())[::2, ::2]
    index = np.arange(image.size).reshape(image.shape)
    i, j = np.append(index[:, :-1], index[:-1]), np.append(index[:, 1:], index[1:])
    weights = np.exp(-130 * (image.flat[i] - image.flat[j]) ** 2 / (10 * image.std())) + 1e-10
    half = sparse.csr_array((weights, (i, j)), shape=(image.size, image.size))
    every = np.select([image < 30 / 255, image > 150 / 255], [1, 2])

    def drawn(seed):
        generator, markers = np.random.default_rng(seed), 0 * every
        for label in (1, 2):
            markers.flat[generator.choice(np.flatnonzero(every == label), 30, replace=False)] = (
                label
            )
        return markers

    def walked(call, name, markers, **options):
        def solve():
            f = segmentation.random_walker(image, markers, return_full_prob=True, **options)
            return f.reshape(2, -1).T

        row(call, name, half + half.T, markers.ravel() - 1, solve, CLAMPED)

    for seed in range(3):
        walked("random_walker()", f"coins, draw {seed}", drawn(seed))
    walked("random_walker()", "coins, all markers", every)
    walked("random_walker(mode='bf')", "coins, draw 0", drawn(0), mode="bf")


def on_digits():
    X, digit = datasets.load_digits(return_X_y=True)
    tree = neighbors.NearestNeighbors(n_neighbors=10, algorithm="ball_tree")  # Its ties are fixed.
    W = sparse.csr_matrix(tree.fit(X).kneighbors_graph())
    W = W.maximum(W.T)
    known = np.arange(100)
    labels = np.append(digit[known], np.full(len(X) - 100, -1))
    seeds = [1.0 * (labels == each) for each in range(10)]
    G, H = nx.from_scipy_sparse_array(W), igraph.Graph.Adjacency(W.toarray())

    def diffusion(**options):
        return lambda: DiffusionClassifier(**options).fit(W, labels).probs_.toarray()

    def learned(model, **options):
        return lambda: model(W, **options).fit(known, digit[known])

    def by_networkx():
        return np.array([[*nx.pagerank(G, 0.9, dict(enumerate(v))).values()] for v in seeds]).T

    def by_igraph():
        return np.array([H.personalized_pagerank(damping=0.9, reset=v) for v in seeds]).T

    laplace, randomwalk = graphlearning.ssl.laplace, graphlearning.ssl.randomwalk
    for call, solve, method in (
        ("DiffusionClassifier()", diffusion(), CLAMPED),
        ("DiffusionClassifier(n_iter=2000)", diffusion(n_iter=2000), CLAMPED),
        ("laplace()", learned(laplace), CLAMPED),
        ("laplace(tau=0.01)", learned(laplace, tau=0.01), CLAMPED),
        ("laplace(mean_shift=True)", learned(laplace, mean_shift=True), CLAMPED),
        ("randomwalk(alpha=0.9)", learned(randomwalk, alpha=0.9), SPREADING),
        ("nx.pagerank(alpha=0.9)", by_networkx, SPREADING),
        ("igraph's personalized_pagerank(damping=0.9)", by_igraph, SPREADING),
    ):
        row(call, "digits", W, labels, solve, method)
    if find_spec("torch_geometric"):
        propagated("digits", W, labels, 50, 0.9)


def on_a_star():
    W = sparse.csr_matrix(nx.to_numpy_array(nx.star_graph(30)))
    propagated("star", W, np.repeat([-1, 1, 0, -1], [1, 16, 13, 1]), 2000, 0.99)


def propagated(name, W, labels, layers, alpha):
    import torch
    from torch_geometric.nn.models import LabelPropagation

    def solve():
        Y = torch.tensor(1.0 * (labels[:, None] == np.arange(labels.max() + 1)))
        edge_index = torch.tensor(np.array(W.nonzero()), dtype=torch.long)
        return LabelPropagation(layers, alpha)(Y, edge_index).numpy()

    row(
        f"LabelPropagation({layers}, {alpha})", name, W, labels, solve, SPREADING | {"alpha": alpha}
    )


if __name__ == "__main__":
    print("| call | data | verdict | largest error | classes changed | it warns | likely cause |")
    print("|---|---|---|--:|--:|---|---|")
    on_coins()
    on_digits()
    if find_spec("torch_geometric"):
        on_a_star()
