"""NetworkX gives only a class for each vertex, so f here is that class's response.

`jhf oracle check` would take it for a wrong number. scoreboard.py compares the classes.
"""

import networkx
from bridge import serve
from networkx.algorithms.node_classification import harmonic_function
from scipy import sparse


def clamped_harmonic(W, labeled, classes, values, **settings):
    graph = networkx.from_scipy_sparse_array(sparse.csr_array(W))
    labels = dict(zip(labeled.tolist(), classes.tolist(), strict=True))
    networkx.set_node_attributes(graph, labels, "label")
    return values[harmonic_function(graph, **settings)]


serve(f"NetworkX {networkx.__version__}", clamped_harmonic)
