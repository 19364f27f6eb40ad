"""jhf oracle check -- python with_sklearn.py '{"tol": 1e-15, "max_iter": 100000}'"""

import numpy as np
import sklearn
from bridge import serve
from sklearn.semi_supervised import LabelPropagation


def clamped_harmonic(W, labeled, classes, values, **settings):
    targets = np.full(W.shape[0], -1)
    targets[labeled] = classes
    # The kernel is the only way in for a given graph. The fit overwrites what it returns.
    model = LabelPropagation(kernel=lambda *_: W.copy(), **settings)
    model.fit(np.zeros((len(targets), 1)), targets)
    return model.label_distributions_ @ values


serve(f"scikit-learn {sklearn.__version__}", clamped_harmonic)
