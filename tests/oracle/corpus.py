"""How often `verify` names the right cause of a wrong answer, and how often a wrong one.

    python -m tests.oracle.corpus [--seed N] [--verbose]

Each program runs on each graph that it suits, and only its wrong answers count. A diagnosis is
right if every cause that it names is really there. A library that is not installed is left out.
"""

import argparse
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg, spsolve, spsolve_triangular
from sklearn.datasets import load_digits, load_wine, make_blobs, make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

import jhf_ref as jhf

SETTINGS = {
    "joint": {"method": "joint", "gamma": 0.1},
    "clamped": {"method": "clamped"},
    "soft": {"method": "soft", "eta": 0.5},
    "spreading": {"method": "spreading", "alpha": 0.9},
}
ALPHA = SETTINGS["spreading"]["alpha"]


def diagonal(entries):
    return sparse.diags_array(entries, format="csr")


def loopless(W):
    W = sparse.csr_array(W - diagonal(W.diagonal()))
    W.eliminate_zeros()
    return W


def neighbors(X, count, *, directed=False):
    tree = NearestNeighbors(n_neighbors=count, algorithm="ball_tree").fit(X)  # Its ties are fixed.
    W = sparse.csr_array(tree.kneighbors_graph(mode="distance"))
    W.data = np.exp(-((W.data / np.median(W.data)) ** 2) / 2)
    return W if directed else W.maximum(W.T)


@cache
def graph(name, seed):
    """W, the class of each labeled vertex, and −1 at the others."""
    generator = np.random.default_rng(seed)
    if name == "karate":
        G = nx.karate_club_graph()
        W, classes = nx.to_scipy_sparse_array(G), [G.nodes[v]["club"] == "Officer" for v in G]
    elif name == "hubs":
        W = nx.to_scipy_sparse_array(nx.barabasi_albert_graph(400, 1, seed))
        classes = generator.choice(3, 400, p=[0.8, 0.1, 0.1])
    elif name == "wine":
        X, classes = load_wine(return_X_y=True)
        W = rbf_kernel(scale(X), gamma=0.4)
    elif name == "digits":
        X, classes = load_digits(n_class=4, return_X_y=True)
        W = neighbors(X, 10)
    elif name == "moons":
        X, classes = make_moons(2000, noise=0.15, random_state=seed)
        W = neighbors(X, 8)
    else:
        X, classes = make_blobs(10 if name == "tiny" else 300, cluster_std=4, random_state=seed)
        W = neighbors(X, 7, directed=True) if name == "directed" else rbf_kernel(X, gamma=0.05)
    classes = np.array(classes, dtype=int)
    is_known = generator.random(len(classes)) < (0.6 if name == "hubs" else 0.04)
    for each in set(classes):
        is_known[generator.choice(np.flatnonzero(classes == each))] = True
    W = sparse.csr_array(W, dtype=float)
    W.indices, W.indptr = W.indices.astype("i4"), W.indptr.astype("i4")
    return W, np.where(is_known, classes, -1)


GRAPHS = ("tiny", "karate", "wine", "directed", "hubs", "digits", "moons")


def indicators(labels):
    return np.where(labels[:, None] < 0, np.nan, np.eye(labels.max() + 1)[labels])


def equations(W, y, method, gamma=0, eta=0, alpha=0, leak=0):
    """A and B, and the function that makes the fit of the X with AX = B."""
    U, Y, d = np.isnan(y[:, 0]), np.nan_to_num(y), W.sum(axis=1)
    identity, Delta = sparse.eye_array(len(y), format="csr"), diagonal(d + leak) - W
    if method == "spreading":
        root = diagonal(np.where(W.sum(axis=0), W.sum(axis=0), 1) ** -0.5)
        return identity - alpha * root @ W @ root, (1 - alpha) * Y, lambda X: X
    if method == "soft":
        return diagonal(1.0 * ~U) + eta * Delta, Y, lambda X: X
    S = diagonal(1 / d) @ W if method == "joint" else identity
    K = sparse.csr_array(Delta @ S + gamma * identity)
    return K[U][:, U], -(K @ Y)[U], lambda X: S @ (Y + identity[:, U] @ X)


def fit(W, y, solve=spsolve, **setting):
    A, B, finish = equations(W, y, **setting)
    return finish(np.column_stack([solve(sparse.csr_array(A), b) for b in B.T]))


def after(change):
    return lambda W, y, **setting: change(fit(W, y, **setting), W)


def on_graph(change):
    return lambda W, y, **setting: fit(sparse.csr_array(change(W)), y, **setting)


def reweighted(change):
    return on_graph(lambda W: sparse.csr_array((change(W.data), W.indices, W.indptr), W.shape))


def solved_by(solve):
    return lambda W, y, **setting: fit(W, y, solve, **setting)


def jacobi(steps, damping=1):
    def solve(A, b):
        x = 0 * b
        for _ in range(steps):
            x += damping * (b - A @ x) / A.diagonal()
        return x

    return solved_by(solve)


def gauss_seidel(A, b):
    x = 0 * b
    for _ in range(10):
        x += spsolve_triangular(sparse.tril(A, format="csr"), b - A @ x)
    return x


def richardson(A, b):
    x = b
    for _ in range(20):
        x = x + b - A @ x
    return x


def other_value(W, y, method, **parameter):
    ((name, value),) = parameter.items()
    return fit(W, y, method=method, **{name: 0.7 * value})


def by_random_walk(W, y, **setting):
    root = np.sqrt(W.sum(axis=1))[:, None]
    return fit(W, y * root, **setting) / root


def with_a_label_blurred(W, y, **setting):
    y = y.copy()
    y[np.flatnonzero(y[:, 0] > 0)[0], :2] = 0.9, 0.1
    return fit(W, y, **setting)


def noisy(size):
    return after(lambda f, _: f + size * np.random.default_rng(0).normal(size=f.shape))


def one_edge_heavier(W):
    i, j = (ends[3] for ends in sparse.triu(W, 1).nonzero())
    return W + sparse.csr_array(([W[i, j] / 2, W[j, i] / 2], ([i, j], [j, i])), W.shape)


@dataclass(frozen=True)
class Program:
    """`run(W, y, **setting)` gives f. `causes` are the names that are true of it."""

    run: Callable
    causes: str
    methods: str = "joint clamped soft spreading"
    signs: bool = False  # It takes one response of −1 and 1, in place of indicators.
    takes_directed: bool = True
    library: str | None = None


def labels_in(y):
    return np.where(np.isnan(y[:, 0]), -1, np.nan_to_num(y).argmax(axis=1))


def scikit_learn(name, **options):
    def run(W, y, method, **alpha):
        model = getattr(import_module("sklearn.semi_supervised"), name)
        kernel = W.toarray() if method == "clamped" else sparse.csr_matrix(W)
        model = model(kernel=lambda *_: kernel, **alpha, **options)
        return model.fit(W, labels_in(y)).label_distributions_

    return run


def graphlearning(name, **options):
    def run(W, y, method, **alpha):
        model = getattr(import_module("graphlearning").ssl, name)
        known = np.flatnonzero(labels_in(y) >= 0)
        return model(sparse.csr_matrix(W), **alpha, **options).fit(known, labels_in(y)[known])

    return run


def scikit_network(**options):
    def run(W, y, method):
        model = import_module("sknetwork.classification").DiffusionClassifier(**options)
        return model.fit(sparse.csr_matrix(W), labels_in(y)).probs_.toarray()

    return run


def dirichlet(W, y, method):
    model = import_module("sknetwork.regression").Dirichlet()
    seeds = np.nan_to_num(y, nan=-1).T
    return np.column_stack([model.fit_predict(sparse.csr_matrix(W), each) for each in seeds])


def networkx_pagerank(W, y, method, alpha):
    G = nx.from_scipy_sparse_array(W)
    ranks = [nx.pagerank(G, alpha, dict(enumerate(x))) for x in np.nan_to_num(y).T]
    return np.array([[*each.values()] for each in ranks]).T


def igraph_pagerank(W, y, method, alpha):
    G = import_module("igraph").Graph.Weighted_Adjacency(W.toarray())
    rank = G.personalized_pagerank
    return np.array([rank(damping=alpha, reset=x, weights="weight") for x in np.nan_to_num(y).T]).T


def pytorch_geometric(layers, *, weighted=False):
    def run(W, y, method, alpha):
        torch = import_module("torch")
        model = import_module("torch_geometric.nn.models").LabelPropagation(layers, alpha)
        W = W.tocoo()
        edges = torch.tensor(np.array([W.col, W.row]), dtype=torch.long)
        weights = torch.tensor(W.data) if weighted else None
        return model(torch.tensor(np.nan_to_num(y)), edges, edge_weight=weights).numpy()

    return run


def library(name, run, causes, methods, *, takes_directed=False):
    return Program(run, causes, methods, takes_directed=takes_directed, library=name)


EARLY = "stopped-early"
PAGERANK = "degree-weighted-labels degree-factor scaled"
CONVERGED = {"tol": 1e-11, "max_iter": 5000}

# fmt: off
PLANTED = {
    "times 5": Program(after(lambda f, _: 5 * f), "scaled"),
    "times 1.0001": Program(after(lambda f, _: 1.0001 * f), "scaled", signs=True),
    "columns sum to 1": Program(after(lambda f, _: f / f.sum(axis=0)), "scaled"),
    "centered": Program(after(lambda f, _: f - f.mean(axis=0)), "shifted"),
    "mapped to [0, 1]": Program(after(lambda f, _: (f + 1) / 2), "scaled shifted", signs=True),
    "over √degree": Program(after(lambda f, W: f / np.sqrt(W.sum(axis=1))[:, None]),
                            "degree-factor"),
    "rows sum to 1": Program(after(lambda f, _: f / f.sum(axis=1, keepdims=True)),
                             "rows-normalized", "joint spreading"),
    "columns reversed": Program(after(lambda f, _: f[:, ::-1]), "permuted-columns"),
    "written by columns": Program(after(lambda f, _: f.T.reshape(f.shape)), "column-major"),
    "clipped": Program(after(lambda f, _: f.clip(None, 0.6 * f.max())), "clipped"),
    "another parameter": Program(other_value, "gamma-scaled eta-changed alpha-changed",
                                 "joint soft spreading"),
    "a leak": Program(lambda W, y, **s: fit(W, y, leak=0.01, **s), "leak", "clamped soft"),
    "damping": Program(lambda W, y, **s: fit(W, y, leak=W.sum(axis=1) / 1000, **s), "leak",
                       "clamped soft"),
    "loops added": Program(on_graph(lambda W: W + sparse.eye_array(W.shape[0])),
                           "forced-diagonal", "joint spreading"),
    "loops dropped": Program(on_graph(loopless), "dropped-diagonal", "joint spreading"),
    "weights ignored": Program(reweighted(np.ones_like), "ignored-weights"),
    "transposed": Program(on_graph(lambda W: W.T), "transposed-graph", "clamped spreading"),
    "symmetrized": Program(on_graph(lambda W: W + W.T), "symmetrized-graph", "clamped spreading"),
    "−1 for none": Program(lambda W, y, **s: fit(W, np.where(y < 0, np.nan, y), **s),
                           "minus-one-unlabeled zero-unlabeled", signs=True),
    "a random walk": Program(by_random_walk, "degree-weighted-labels degree-factor", "spreading"),
    "eight steps of CG": Program(solved_by(lambda A, b: cg(A, b, maxiter=8)[0]), EARLY,
                                 takes_directed=False),
    "CG to 1e-3": Program(solved_by(lambda A, b: cg(A, b, rtol=1e-3)[0]), EARLY,
                          takes_directed=False),
    "twenty steps": Program(solved_by(richardson), EARLY, "spreading"),
    "Jacobi": Program(jacobi(20, 0.8), EARLY),
    "Gauss-Seidel": Program(solved_by(gauss_seidel), EARLY),
}
# Converged answers to a slightly different problem, and noise. None has a name.
UNLISTED = {
    "weights rounded": Program(reweighted(lambda w: np.ceil(100 * w) / 100), ""),
    "weights raised": Program(reweighted(lambda w: w + 1e-3), ""),
    "weights to a power": Program(reweighted(lambda w: w**1.05), ""),
    "weights capped": Program(reweighted(lambda w: np.minimum(w, 0.9 * w.max())), ""),
    "one edge heavier": Program(on_graph(one_edge_heavier), ""),
    "paths of two steps": Program(on_graph(lambda W: W + W @ W / 1000), ""),
    "an uneven leak": Program(
        lambda W, y, **s: fit(W, y, leak=np.random.default_rng(0).random(len(y)) / 1000, **s), "",
        "clamped soft"),
    "a label changed": Program(with_a_label_blurred, ""),
    "faint noise": Program(noisy(1e-5), ""),
    "loud noise": Program(noisy(0.1), "", signs=True),
}
LIBRARIES = {
    "LabelPropagation": library("sklearn", scikit_learn("LabelPropagation"), EARLY, "clamped",
                                takes_directed=True),
    "LabelSpreading": library("sklearn", scikit_learn("LabelSpreading"),
                              f"{EARLY} rows-normalized dropped-diagonal", "spreading",
                              takes_directed=True),
    "LabelSpreading, converged": library("sklearn", scikit_learn("LabelSpreading", **CONVERGED),
                                         "rows-normalized dropped-diagonal", "spreading",
                                         takes_directed=True),
    "randomwalk": library("graphlearning", graphlearning("randomwalk"), "scaled dropped-diagonal",
                          "spreading"),
    "laplace": library("graphlearning", graphlearning("laplace", tol=1e-3), EARLY, "clamped"),
    "laplace, tau": library("graphlearning", graphlearning("laplace", tau=0.01), "leak", "clamped"),
    "laplace, mean_shift": library("graphlearning", graphlearning("laplace", mean_shift=True),
                                   "shifted", "clamped"),
    "DiffusionClassifier": library("sknetwork", scikit_network(), f"{EARLY} shifted softmax",
                                   "clamped"),
    "DiffusionClassifier, converged": library("sknetwork", scikit_network(n_iter=5000),
                                              "shifted softmax", "clamped"),
    "Dirichlet": library("sknetwork", dirichlet, EARLY, "clamped"),
    "pagerank": library("networkx", networkx_pagerank, PAGERANK, "spreading"),
    "personalized_pagerank": library("igraph", igraph_pagerank, PAGERANK, "spreading"),
    "PyG, 10 layers": library("torch_geometric", pytorch_geometric(10),
                              f"{EARLY} clipped ignored-weights", "spreading"),
    "PyG, 300 layers": library("torch_geometric", pytorch_geometric(300),
                               "clipped ignored-weights", "spreading"),
    "PyG, edge_weight": library("torch_geometric", pytorch_geometric(300, weighted=True),
                                "clipped not-normalized", "spreading"),
}
# fmt: on
GROUPS = {"planted causes": PLANTED, "unlisted causes": UNLISTED, "libraries": LIBRARIES}


def outcomes(program, graphs=GRAPHS, seed=0, kinds=("scores", "classes")):
    """For each wrong answer: what was judged, the outcome, and where."""
    if program.library and not find_spec(program.library):
        return
    for name in graphs:
        for method in program.methods.split():
            is_taken = program.takes_directed and method in ("clamped", "spreading")
            if name == "directed" and not is_taken:
                continue
            W, labels = graph(name, seed)
            if method == "joint" and not W.diagonal().any():
                W = W + diagonal(1.2 * W.sum(axis=1))
            y = indicators(labels)
            y = 2 * y[:, :1] - 1 if program.signs else y
            for kind, report in reports(program, W, y, SETTINGS[method], kinds):
                if report.verdict == "wrong":
                    named = report.cause.name if report.cause else ""
                    yield (
                        kind,
                        outcome(named, program),
                        f"{method} on {name}: {named}",
                    )


def reports(program, W, y, setting, kinds):
    with warnings.catch_warnings(action="ignore"):
        f = program.run(W, y, **setting)
    yield "scores", jhf.verify(W, y, f, **setting, scores_only=True)
    if "classes" in kinds and not program.signs:
        labels = np.where(labels_in(y) < 0, None, labels_in(y))
        yield "classes", jhf.verify_classes(W, labels, np.nan_to_num(f).argmax(axis=1), **setting)


def outcome(named, program):
    if not named:
        return "none"
    return "right" if set(named.split(" + ")) <= set(program.causes.split()) else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the graphs and their labels")
    parser.add_argument("--verbose", action="store_true", help="also list the causes not named")
    options = parser.parse_args()
    counts = Counter()
    for group, programs in GROUPS.items():
        for name, program in programs.items():
            for kind, found, where in outcomes(program, seed=options.seed):
                counts[group, kind, found] += 1
                is_missed = found == "none" and program.causes and kind == "scores"
                if found == "wrong" or (is_missed and options.verbose):
                    print(f"{found}: {name}, {kind}, {where}", flush=True)
    print("| programs | judged | wrong answers | right cause | no cause | wrong cause |")
    print("|---|---|--:|--:|--:|--:|")
    for kind in ("scores", "classes"):
        for group in GROUPS:
            row = [counts[group, kind, found] for found in ("right", "none", "wrong")]
            print(f"| {group} | {kind} | {sum(row)} | {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    main()
