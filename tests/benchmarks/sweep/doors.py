"""Each way into the package, beside the same work by a plain solver.

A door takes a `Row`, W, y and a scratch folder. It returns our work, and a function from a plain
fit to theirs. Both return scores that can be compared, but our commands return none.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from typer.testing import CliRunner

import jhf_ref as jhf
from jhf_ref.cli.main import app
from jhf_ref.estimators import JointHarmonicClassifier

FOLDS = 5


def function(row, W, y, folder):
    return lambda: row.estimator.fit(jhf, W, y).f, lambda plain: plain(row.value, W, y)


def verify(row, W, y, folder):
    f = row.estimator.fit(jhf, W, y).f

    def ours():
        verdict = jhf.verify(W, y, f, method=row.method, **row.estimator.keywords).verdict
        assert verdict == "right", verdict
        return f

    return ours, lambda plain: plain(row.value, W, y)


def path(row, W, y, folder):
    def ours():
        return np.hstack([fit.f for fit in jhf.joint_harmonic_path(W, y, row.grid)])

    return ours, lambda plain: np.hstack([plain(gamma, W, y) for gamma in row.grid])


def cross_validate(row, W, y, folder):
    labeled = np.flatnonzero(~np.isnan(y[:, 0]))
    grid = {f"{name}s": row.grid for name in row.estimator.keywords}

    def theirs(plain):
        predictions = np.empty((len(row.grid), len(labeled), y.shape[1]))
        for fold in range(FOLDS):
            rest, hidden = y.copy(), labeled[fold::FOLDS]
            rest[hidden] = np.nan
            predictions[:, fold::FOLDS] = [plain(value, W, rest)[hidden] for value in row.grid]
        return predictions

    return lambda: jhf.cross_validate(W, y, method=row.method, **grid).predictions, theirs


def classifier(row, W, y, folder):
    settings = {"method": row.method, "kernel": "precomputed", "loops": None, "cv": None}
    model = JointHarmonicClassifier(**settings, **row.estimator.keywords)

    def ours():
        return model.fit(W, classes_of(y)).scores_.reshape(y.shape)

    return ours, lambda plain: plain(row.value, W, y)


def command(row, W, y, folder):
    """`jhf solve` on a table and an edge list, beside `read_csv`, a solve and `to_csv`."""
    table, output = folder / "table.csv", folder / "output.csv"
    edges = saved_edges(W, folder)
    pd.DataFrame({"y": classes_of(y)}).astype("Int64").to_csv(table, index_label="id")
    line = f"solve {table} --label y --edges {edges} --task classification {flags(row)}"
    line += f" --keep-diagonal --folds 0 --output {output}"

    def ours():
        output.unlink(missing_ok=True)
        run(line)

    def theirs(plain):
        rows = pd.read_csv(table)
        f = plain(row.value, read_edges(edges, W), y)
        rows["score"] = f.max(axis=1)
        rows.to_csv(output)
        return f

    return ours, theirs


def verify_command(row, W, y, folder):
    """`jhf verify` on three CSV files, beside `read_csv` on them and a solve."""
    labels, answer = folder / "labels.csv", folder / "answer.csv"
    edges = saved_edges(W, folder)
    for path, values in ((labels, y), (answer, row.estimator.fit(jhf, W, y).f)):
        pd.DataFrame(values).add_prefix("class_").to_csv(path, index_label="id")

    def theirs(plain):
        pd.read_csv(answer, float_precision="round_trip")
        return plain(row.value, read_edges(edges, W), pd.read_csv(labels, index_col=0).to_numpy())

    line = f"verify --graph {edges} --labels {labels} --answer {answer} {flags(row)}"
    return lambda: run(line), theirs


def flags(row):
    keywords = {"method": row.method, **row.estimator.keywords}
    return " ".join(f"--{name} {value}" for name, value in keywords.items())


def run(line):
    result = CliRunner().invoke(app, line)
    assert result.exit_code == 0, result.output


def saved_edges(W, folder):
    upper = sparse.triu(sparse.coo_array(W), format="coo")
    ends = {"source": upper.row, "target": upper.col, "weight": upper.data}
    pd.DataFrame(ends).to_csv(folder / "edges.csv", index=False)
    return folder / "edges.csv"


def read_edges(path, like):
    links = pd.read_csv(path)
    half = sparse.csr_array((links.weight, (links.source, links.target)), like.shape)
    whole = half + half.T - sparse.diags_array(half.diagonal())
    return whole if sparse.issparse(like) else whole.toarray()


def classes_of(y):
    codes = y.argmax(axis=1) if y.shape[1] > 1 else y[:, 0] > 0
    return np.where(np.isnan(y[:, 0]), np.nan, codes)


ALL = (function, verify, path, cross_validate, classifier, command, verify_command)
