"""The default classifier on plain graphs. Exit 1 if it trails the better peer by more than 0.02.

    JHF_DATA=FOLDER python -m tests.benchmarks.estimators_graphs

Each figure is the accuracy on the unlabeled vertices that a label reaches, averaged over the same
random draws of labels. Cora's own split is scored on all of its test vertices. The peers run at
their defaults. Cora is left out unless JHF_DATA holds cora_nodes.csv and cora_edges.csv.
"""

import os
import sys
import warnings
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.datasets import load_digits, make_moons
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelSpreading

from jhf_ref.estimators import JointHarmonicClassifier

DRAWS, MARGIN = 10, 0.02


def cora(folder):
    nodes, edges = (pd.read_csv(folder / f"cora_{part}.csv") for part in ("nodes", "edges"))
    ends = edges["source"] - 1, edges["target"] - 1
    A = sparse.csr_array((np.ones(len(edges)), ends), (len(nodes),) * 2)
    truth = np.unique(nodes["topic"], return_inverse=True)[1]
    return A.maximum(A.T), truth, nodes["split"].to_numpy()


def accuracies(A, truth, labeled, scored):
    """Ours, NetworkX's `harmonic_function`, and scikit-learn's `LabelSpreading`."""
    y, G = np.where(labeled, truth, -1), nx.from_scipy_sparse_array(A)
    nx.set_node_attributes(G, {v: truth[v] for v in np.flatnonzero(labeled)}, "label")
    with warnings.catch_warnings(action="ignore"):
        found = [
            JointHarmonicClassifier(kernel="precomputed", unlabeled=-1).fit(A, y).transduction_,
            nx.node_classification.harmonic_function(G),
            LabelSpreading(kernel=lambda *_: sparse.csr_matrix(A)).fit(y[:, None], y).transduction_,
        ]
    return [np.mean((np.asarray(classes) == truth)[scored]) for classes in found]


def drawn(A, truth, counts):
    component, results = connected_components(A)[1], []
    for seed in range(DRAWS):
        random, labeled = np.random.default_rng(seed), np.zeros(len(truth), dtype=bool)
        for label, count in enumerate(np.broadcast_to(counts, truth.max() + 1)):
            labeled[random.choice(np.flatnonzero(truth == label), count, replace=False)] = True
        scored = ~labeled & np.isin(component, component[labeled])
        results.append(accuracies(A, truth, labeled, scored))
    return np.mean(results, axis=0)


def rows():
    if (folder := Path(os.environ.get("JHF_DATA", "."))).joinpath("cora_nodes.csv").exists():
        A, truth, split = cora(folder)
        yield "Cora", "its own split", accuracies(A, truth, split == "train", split == "test")
        for count in (20, 3):
            yield "Cora", count, drawn(A, truth, count)
    club = nx.karate_club_graph()
    truth = np.array([club.nodes[v]["club"] == "Officer" for v in club], dtype=int)
    yield "karate club", 2, drawn(nx.to_scipy_sparse_array(club, weight=None) * 1.0, truth, 2)
    sizes = [600, 300, 300]
    blocks = nx.stochastic_block_model(sizes, (0.002 + 0.016 * np.eye(3)).tolist(), seed=0)
    A, truth = nx.to_scipy_sparse_array(blocks) * 1.0, np.repeat([0, 1, 2], sizes)
    yield "three blocks", 5, drawn(A, truth, 5)
    yield "three blocks", "5%", drawn(A, truth, [30, 15, 15])
    tables = {"digits": load_digits(return_X_y=True)}
    tables["moons"] = make_moons(3000, noise=0.12, random_state=0)
    for name, (X, truth) in tables.items():
        A = sparse.csr_array(kneighbors_graph(X, 8))
        yield f"{name}, 8 neighbors", 3, drawn(A.maximum(A.T), truth, 3)


def main():
    print("| graph | labels a class | default classifier | NetworkX | `LabelSpreading` |")
    print("|---" * 5 + "|")
    missed = False
    for name, labels, (ours, *peers) in rows():
        figures = " | ".join(f"{figure:.3f}" for figure in (ours, *peers))
        print(f"| {name} | {labels} | {figures} |", flush=True)
        missed |= ours < max(peers) - MARGIN
    return missed


if __name__ == "__main__":
    sys.exit(int(main()))
