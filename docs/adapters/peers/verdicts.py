"""Print the verdicts of docs/scoreboard.md: python docs/adapters/peers/verdicts.py"""

import warnings

import networkx as nx
import numpy as np
from networkx.algorithms import node_classification
from sklearn import datasets
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelPropagation, LabelSpreading

import jhf_ref as jhf

CONVERGED = {"tol": 1e-7, "max_iter": 20_000}


def row(call, data, W, truth, known, predicted, **method):
    report = jhf.verify_classes(W, np.where(known, truth, None), predicted, **method)
    true_fit = np.array(report.classes)[np.nan_to_num(report.f).argmax(axis=1)]
    accuracies = (f"{np.mean((each == truth)[~known]):.3f}" for each in (predicted, true_fit))
    wrong = f"{report.changed_classes:,} of {report.graded:,}"
    print("|", " | ".join([f"`{call}`", data, report.verdict, wrong, *accuracies]), "|", flush=True)


def shown(name, settings):
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in settings.items())})"


def on_digits():
    X, digit = datasets.load_digits(return_X_y=True)
    known = np.arange(len(X)) < 100
    for settings in ({}, {"kernel": "knn"}, {"kernel": "knn", **CONVERGED}):
        points = X if settings else X / 16  # Unscaled, the default kernel underflows to 0.
        model = LabelPropagation(**settings).fit(points, np.where(known, digit, -1))
        if settings:
            W = model.nn_fit.kneighbors_graph(points, mode="connectivity")
        else:
            W = jhf.kernel_graph(points, 1 / model.gamma, "gaussian")
        call = shown("LabelPropagation", settings)
        row(call, "digits", W, digit, known, model.transduction_, method="clamped")
    for settings in ({"kernel": "knn"}, {"kernel": "knn", "tol": 1e-30}):
        model = LabelSpreading(**settings).fit(X, np.where(known, digit, -1))
        W = model.nn_fit.kneighbors_graph(X, mode="connectivity")
        W.setdiag(0)
        call, spreading = shown("LabelSpreading", settings), {"method": "spreading", "alpha": 0.2}
        row(call, "digits", W, digit, known, model.transduction_, **spreading)


def on_blobs():
    X, blob = datasets.make_blobs(600, centers=3, cluster_std=2.5, random_state=1)
    known, W = np.arange(600) < 12, kneighbors_graph(X, 7)
    W, spreading = W.maximum(W.T), {"method": "spreading", "alpha": 0.99}
    for settings in ({"alpha": 0.99}, {"alpha": 0.99, **CONVERGED}):
        model = LabelSpreading(kernel=lambda *_: W.copy(), **settings)
        predicted = model.fit(X, np.where(known, blob, -1)).transduction_
        row(shown("LabelSpreading", settings), "blobs", W, blob, known, predicted, **spreading)
    G = nx.from_scipy_sparse_array(W)
    nx.set_node_attributes(G, dict(enumerate(blob[known].tolist())), "label")
    methods = {
        "local_and_global_consistency": spreading,
        "harmonic_function": {"method": "clamped"},
    }
    for name, method in methods.items():
        for settings in ({}, {"max_iter": 20_000}):
            predicted = np.array(getattr(node_classification, name)(G, **settings))
            row(shown(name, settings), "blobs", W, blob, known, predicted, **method)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| call | data | verdict | classes proved wrong | its accuracy | the true fit's |")
    print("|---|---|---|--:|--:|--:|")
    on_digits()
    on_blobs()
