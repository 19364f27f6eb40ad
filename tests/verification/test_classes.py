"""The verdict on predicted classes."""

import json
import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from networkx.algorithms import node_classification
from typer.testing import CliRunner

import jhf_ref as jhf
from jhf_ref.cli.main import app
from jhf_ref.verification.report import as_json
from tests.verification.test_meaning import path

LABELS = ["a", None, None, float("nan"), "b"]


def verdict(predicted, labels=LABELS, **options):
    return jhf.verify_classes(path(5), labels, predicted, method="clamped", **options)


def test_a_tie_admits_each_tied_class():
    assert verdict(list("aaabb"))
    assert verdict(list("aabbb"))


@pytest.mark.parametrize("wrong", ["b", "c", None, 0])
def test_any_other_answer_is_wrong(wrong):
    report = verdict(["a", wrong, "a", "b", "b"])
    assert (report.verdict, report.reason, report.changed_classes) == ("wrong", "classes", 1)
    assert f"vertex 1 is given {wrong!r}, and should be 'a'" in str(report)
    assert json.loads(as_json(report))["worst"][0]["given"] == wrong
    with pytest.raises(AssertionError, match="wrong: 1 of 5 predicted classes are proved wrong"):
        report.assert_right()


def test_the_tolerance_is_a_share_of_the_total_score():
    assert verdict(list("abbbb"), tolerance=0.51)
    assert verdict(list("abbbb"), tolerance=0.49).error_lower == pytest.approx(0.5)


def test_one_class_and_pandas_gaps():
    labels = pd.Series(["a", None, None, None, None], dtype="string")
    assert verdict(list("aaaaa"), labels)
    assert not verdict(list("aaaab"), labels)


@pytest.mark.parametrize(
    ("labels", "predicted", "message"),
    [
        ([0, -1, -1, -1, 1], [0] * 5, "scikit-learn uses"),
        ([None] * 5, [0] * 5, "no class"),
        (LABELS, list("aab"), "one class for each of the 5"),
    ],
)
def test_refusals(labels, predicted, message):
    with pytest.raises(jhf.InvalidInputError, match=message):
        verdict(predicted, labels)


def test_classes_are_decided_far_below_the_range_of_float64():
    W, labels = path(1000, 3.0), ["a", *[None] * 998, "b"]
    assert jhf.verify_classes(W, labels, np.repeat(["a", "b"], 500), 100)
    report = jhf.verify_classes(W, labels, np.repeat(["a", "b"], [499, 501]), 100)
    assert (report.verdict, report.changed_classes, report.undecided_classes) == ("wrong", 1, 0)
    assert report.worst == ((499, 0, "b", "a"),)


@pytest.mark.parametrize(
    ("classify", "options"),
    [
        (node_classification.harmonic_function, {"method": "clamped"}),
        (node_classification.local_and_global_consistency, {"method": "spreading", "alpha": 0.99}),
    ],
)
def test_networkx_is_right_once_it_has_converged(classify, options):
    G = nx.random_geometric_graph(200, 0.14, seed=1)
    labels = dict(enumerate("abcabc"))
    nx.set_node_attributes(G, labels, "label")
    assert jhf.verify_classes(G, labels, classify(G, max_iter=5000), **options)
    early = jhf.verify_classes(G, labels, classify(G), **options)
    assert (early.verdict, early.cause[0]) == ("wrong", "stopped-early")


@pytest.mark.parametrize(
    ("labels", "answer"),
    [
        ("New York\n\n\n\nLos Angeles\n", "New York\n{0}\nNew York\nLos Angeles\nLos Angeles\n"),
        (
            "id,city\n4,Los Angeles\n0,New York\n",
            ",city\n0,New York\n1,{0}\n2,New York\n3,Los Angeles\n4,Los Angeles\n",
        ),
        (
            '"x"\n"New York"\nNA\nNA\nNA\n"Los Angeles"\n',
            '"x"\n"1" "New York"\n"2" "{0}"\n'
            '"3" "New York"\n"4" "Los Angeles"\n"5" "Los Angeles"\n',
        ),
        ("7\nNaN\nNaN\nNaN\n3\n", "7.0\n{1}\n3\n3\n3\n"),
    ],
)
def test_the_command(labels, answer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("W.npy", path(5).toarray())
    (tmp_path / "y.csv").write_text(labels)
    line = "verify --graph W.npy --labels y.csv --answer f.csv --classes --method soft --eta 0.1"
    for status, second in enumerate([("New York", 7), ("Los Angeles", 3)]):
        (tmp_path / "f.csv").write_text(answer.format(*second))
        result = CliRunner().invoke(app, line)
        assert result.exit_code == status, result.output
    assert re.search(
        "vertex 1 is given ('Los Angeles'|3), and should be ('New York'|7)", result.stdout
    )
