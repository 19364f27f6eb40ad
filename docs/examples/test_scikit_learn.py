"""Test scikit-learn's graph classifiers: pytest docs/examples/test_scikit_learn.py"""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelPropagation, LabelSpreading

import jhf_ref as jhf
from jhf_ref import oracle

CONVERGED = {"tol": 1e-4, "max_iter": 100_000}  # The defaults get some classes wrong.


def classify(model, W, labeled, labels, **parameters):
    targets = np.full(W.shape[0], -1)
    targets[labeled] = labels
    # The kernel is the only way in for a given graph. The fit overwrites what it returns.
    classifier = model(kernel=lambda *_: W.copy(), **parameters, **CONVERGED)
    return classifier.fit(np.zeros((len(targets), 1)), targets).transduction_


@oracle.parametrize_with_cases("clamped_harmonic_classes")
def test_label_propagation(check):
    check(lambda W, labeled, labels: classify(LabelPropagation, W, labeled, labels))


def test_on_the_digits():
    X, digit = load_digits(return_X_y=True)
    known = np.arange(len(X)) < 100
    targets, labels = np.where(known, digit, -1), np.where(known, digit, None)

    # A row of the neighbor graph holds its own point's neighbors, so the graph is directed.
    W = kneighbors_graph(X, 12, include_self=True)
    predicted = (
        LabelPropagation(kernel=lambda *_: W.copy(), **CONVERGED).fit(X, targets).transduction_
    )
    jhf.verify_classes(W, labels, predicted, method="clamped").assert_right()

    model = LabelSpreading(kernel="knn", alpha=0.99, **CONVERGED).fit(X, targets)
    W = model.nn_fit.kneighbors_graph(X)
    W.setdiag(0)  # LabelSpreading drops the loops.
    report = jhf.verify_classes(W, labels, model.transduction_, method="spreading", alpha=0.99)
    report.assert_right()
