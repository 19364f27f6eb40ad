"""jhf oracle check -- python with_sknetwork.py '{"n_iter": 10000}'"""

from importlib.metadata import version

from bridge import serve
from scipy import sparse
from sknetwork.classification import DiffusionClassifier


def clamped_harmonic(W, labeled, classes, values, **settings):
    model = DiffusionClassifier(centering=False, **settings)
    model.fit(sparse.csr_matrix(W), dict(zip(labeled, classes, strict=True)))
    return model.probs_ @ values


serve(f"scikit-network {version('scikit-network')}", clamped_harmonic)
