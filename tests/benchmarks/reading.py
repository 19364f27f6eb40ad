"""Each text reader's CPU time over that of `pandas.read_csv` on the same file.

    python -m tests.benchmarks.reading

Ours includes finding the header, checking every cell, and for a graph, assembling W.
"""

import time
from contextlib import redirect_stderr
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import io, sparse

from jhf_ref.files.edges import read_edges
from jhf_ref.files.graphs import read_inputs
from jhf_ref.files.matrices import read_matrix
from jhf_ref.files.options import DEFAULTS, TableOptions
from jhf_ref.files.table import LabeledTable
from jhf_ref.files.vectors import read_vector

ROWS, EDGES = 200_000, 1_000_000


def quiet(line):
    pass


def graph(path):
    return read_inputs(path, [], DEFAULTS)


def table(path):
    with redirect_stderr(StringIO()):
        return LabeledTable(path, TableOptions(label="y"))


def files():
    """Each file's name, its writer, our reader, and what pandas needs to be told."""
    rng = np.random.default_rng(0)
    pairs = np.unique(np.sort(rng.integers(ROWS, size=(EDGES, 2)), axis=1), axis=0)
    i, j = rng.permutation(pairs).T
    edges = pd.DataFrame({"source": i, "target": j, "weight": rng.random(len(i))})
    names = np.array([f"n{k}" for k in range(ROWS)], dtype=object)
    named = edges.assign(source=names[i], target=names[j])
    both = pd.concat([edges, edges.assign(source=j, target=i)]).sort_index()[:EDGES]
    attributes = "".join(f"{a} {b} {{'weight': {w}}}\n" for a, b, w in edges.itertuples(False))
    rows = pd.DataFrame(rng.normal(size=(ROWS, 10))).add_prefix("x")
    is_labeled = rng.random(ROWS) < 0.1
    classes = rows.assign(id=names, y=np.where(is_labeled, rng.choice([*"abc"], ROWS), ""))
    amounts = rows.assign(y=rows.x0.where(is_labeled))

    def by_ids(path):
        return read_edges(path, DEFAULTS, names, are_all_known=True).matrix(names, quiet)

    def csv(frame, **settings):
        return partial(frame.to_csv, **{"index": False} | settings)

    vector, spaced = partial(read_vector, n=ROWS), {"sep": " ", "header": None}
    european = {"sep": ";", "decimal": ","}
    W = sparse.coo_array((edges.weight, (j, i)), (ROWS, ROWS))
    yield "weighted edges", csv(edges), graph, {}
    yield "bare edges", csv(edges[["source", "target"]], **spaced), graph, spaced
    yield "edges in both directions", csv(both), graph, {}
    yield "named edges", csv(named), graph, {}
    yield "named edges, for solve", csv(named), by_ids, {}
    yield "NetworkX's edges", lambda path: path.write_text(attributes), graph, spaced
    matrix = partial(read_matrix, max_vertices=ROWS)
    yield "Matrix Market", lambda path: io.mmwrite(path, W), matrix, spaced | {"skiprows": 3}
    yield "table of classes", csv(classes), table, {}
    yield "table of amounts", csv(amounts, index=True), table, {}
    yield "table with decimal commas", csv(classes, **european), table, european
    yield "table with quoted text", csv(classes, quoting=2), table, {}
    yield "answer with an index", csv(rows.x0, index=True), vector, {}
    yield "labels with gaps", csv(amounts.y, na_rep="NA"), vector, {}


def seconds(read):
    def once():
        start = time.process_time()
        read()
        return time.process_time() - start

    return min(once() for _ in range(3))


if __name__ == "__main__":
    print(f"pandas {pd.__version__}\n| file | seconds | ratio |\n|---|---|---|")
    with TemporaryDirectory() as folder:
        for name, write, read, settings in files():
            write(path := Path(folder, "file.mtx" if name == "Matrix Market" else "file.txt"))
            ours, theirs = (
                seconds(partial(read, path)),
                seconds(partial(pd.read_csv, path, **settings)),
            )
            print(f"| {name} | {ours:.2f} | {ours / theirs:.1f} |", flush=True)
