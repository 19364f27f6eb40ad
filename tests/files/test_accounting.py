"""Whatever a file says is used, harmless, or refused: never dropped or paired up without a word."""

import csv
import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jhf_ref.files.graphs import read_graph
from jhf_ref.files.options import FileOptions
from tests.estimators.support import literal
from tests.files.test_advice import COLORS, FULL, HALF, PATH, SOLVE, THREE, VERIFY, written

seeded = settings(
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def scores(result):
    assert result.exit_code == 0, result.output
    rows = csv.DictReader(result.stdout.splitlines())
    return {row["id"]: float(row["score"] or "nan") for row in rows}


@st.composite
def graphs(draw):
    """Ids, the rows of a connected graph with a cycle, and its W."""
    n = draw(st.integers(4, 7))
    ids = draw(st.sampled_from([[str(i + 1) for i in range(n)], list("pqrstuv")[:n]]))
    pairs = {(i, i + 1) for i in range(n - 1)} | {(0, draw(st.integers(2, n - 1)))}
    W = np.zeros((n, n))
    rows = []
    for i, j in sorted(pairs):
        W[i, j] = W[j, i] = draw(st.sampled_from([0.5, 1.5, 7.25]))
        rows.append([ids[i], ids[j], str(W[i, j])])
    return ids, rows, W


def clamped(W, first, last):
    return literal(W, np.r_[first, np.full(len(W) - 2, np.nan), last], "clamped")[0]


def shuffled(draw, header, rows):
    """A table's text, with its rows and its columns in any order, and its header in any form."""
    order = draw(st.permutations(range(len(header))))
    separator = draw(st.sampled_from([",", "\t", ";", " "]))
    lines = [header, *draw(st.permutations(rows))]
    text = "".join(separator.join(str(line[i]) for i in order) + "\n" for line in lines)
    return draw(st.sampled_from(["", "#", "# "])) + text


@seeded
@given(graphs(), st.data())
def test_permuting_what_has_names_changes_no_verdict(run, graph, data):
    ids, rows, W = graph
    red = clamped(W, 1, 0)
    rows = [[*data.draw(st.permutations(row[:2])), row[2]] for row in rows]
    answer = list(zip(ids, red, 1 - red, strict=True))
    files = {
        "g": shuffled(data.draw, ["source", "target", "weight"], rows),
        "y": shuffled(data.draw, ["id", "red", "blue"], [(ids[0], 1, 0), (ids[-1], 0, 1)]),
    }
    right = run(VERIFY, f=shuffled(data.draw, ["id", "red", "blue"], answer), **files)
    assert right.exit_code == 0, right.output
    assert run(VERIFY, f=shuffled(data.draw, ["id", "blue", "red"], answer)).exit_code == 1


EXTRAS = {  # a column's name, its cell in row i, and whether it could be meant as the weights
    "timestamp": (lambda i: 1000 + 20 * i, True),
    "distance": (lambda i: i + 0.25, True),
    "is_real": (lambda i: i % 2 == 0, True),
    "relation": (lambda i: "binds", False),
    "note": (lambda i: "xyz"[i % 3] * 4, False),
}


@seeded
@given(graphs(), st.sampled_from(list(EXTRAS)), st.integers(0, 2), st.data())
def test_one_more_column_is_refused_or_changes_nothing(run, graph, name, place, data):
    ids, rows, W = graph
    cell, may_be_weight = EXTRAS[name]
    header = [*data.draw(st.sampled_from([("from", "to"), ("gene1", "gene2"), ("p", "z")]))]
    lines = [row[:2] for row in rows]
    for i, line in enumerate(lines):
        line.insert(place, str(cell(i)))
    header.insert(place, name)
    form = data.draw(st.sampled_from(["", "#", None]))
    text = "" if form is None else form + "\t".join(header) + "\n"
    text += "".join("\t".join(line) + "\n" for line in lines)
    option = data.draw(st.sampled_from(["", "--no-weight"]))
    if form is None and place == 2 and name in ("timestamp", "distance"):
        option = "--no-weight"  # Else the manual makes this column the weight.
    result = run(f"{SOLVE} {option}", t=f"id,y\n{ids[0]},0\n{ids[-1]},1\n", g=text)
    if result.exit_code == 2:
        assert "--" in result.stderr.splitlines()[-1]
        return
    assert option or not may_be_weight
    assert "not used: " in result.stderr
    expected = clamped((W > 0).astype(float), 0, 1)
    assert scores(result) == pytest.approx(dict(zip(ids, expected, strict=True)))


@seeded
@given(graphs(), st.from_regex(r"[#%] ?[A-Za-z]{1,9}([ ,\t][a-z]{1,9}){0,3}", fullmatch=True))
def test_any_comment_is_refused_or_changes_nothing(run, graph, comment):
    ids, rows, W = graph
    text = comment + "\n" + "".join(" ".join(row) + "\n" for row in rows)
    result = run(SOLVE, t=f"id,y\n{ids[0]},0\n{ids[-1]},1\n", g=text)
    if result.exit_code == 2:
        result = run(f"{SOLVE} --no-header --ends 1,2 --weight 3 --no-two-mode")
    assert scores(result) == pytest.approx(dict(zip(ids, clamped(W, 0, 1), strict=True)))


@pytest.mark.parametrize(
    "comment",
    [
        "# my weighted graph",
        "# Zachary karate club",
        "# Nodes: 3 Edges: 2",
        "% sym weighted",
        "# Undirected graph: three.txt",
        "# directed: false",
        "# Links, by weight",
        "# Columns: a, b, similarity",
        "# u v edge weight",
        "#Nodes: 3 4",
    ],
)
def test_a_harmless_comment_is_no_doubt(run, comment):
    found = scores(run(SOLVE, **written({"t": THREE, "g": f"{comment} / 1 2 1 / 2 3 3"})))
    assert found["2"] == pytest.approx(3)


@pytest.mark.parametrize(
    "graph",
    [
        "# Directed graph: three.txt / 1 2 / 2 1 / 2 3 / 3 2",
        "score,gene_b,gene_a / 1,2,1 / 1,3,2",
        "citing,cited / 2,1 / 2,3",
        "user,friend / 2,1 / 2,3",
        "# social links" + " / 1 2 / 2 3" * 10,
        "row,col / 1,2 / 2,1 / 2,3 / 3,2",
        "source target / 1 2 / #1 3 / # 1 3 / 2 3",
        "FromNodeId,ToNodeId / 1,2 / 2,3",
        "source,target,source_name / 1,2,a / 2,1,b / 2,3,b",
    ],
)
def test_a_sign_that_changes_nothing_is_no_doubt(run, graph):
    assert scores(run(SOLVE, **written({"t": THREE, "g": graph})))["2"] == pytest.approx(2)


@pytest.mark.parametrize("table", ["id,y / 1,0 / 3,4", THREE])
def test_konect_s_two_modes_are_kept_apart(run, table):
    graph = "% bip unweighted / % 4 3 2 / 1 2 / 2 2 / 2 1 / 3 1"
    expected = {"1": 0, "right:2": 1, "2": 2, "right:1": 3, "3": 4}
    assert scores(run(SOLVE, **written({"t": table, "g": graph}))) == pytest.approx(expected)
    answer = " / ".join(f"{id},{f}" for id, f in {"id": "f", **expected}.items())
    assert run(VERIFY, **written({"y": table, "f": answer})).exit_code == 0


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"repeats": "sum"}, [[7, 6, 0], [6, 0, 4], [0, 4, 0]]),
        ({"repeats": "sum", "symmetrize": "sum"}, [[7, 6, 0], [6, 0, 4], [0, 4, 0]]),
        ({"repeats": "sum", "symmetrize": "max"}, [[7, 3, 0], [3, 0, 4], [0, 4, 0]]),
        ({"repeats": "sum", "symmetrize": "mean"}, [[7, 3, 0], [3, 0, 2], [0, 2, 0]]),
    ],
)
def test_every_command_takes_the_same_options(run, options, expected):
    graph = "1 9 2 1 / 1 9 2 2 / 2 9 1 3 / 2 9 3 4 / 1 9 1 7"
    options = FileOptions(ends="1,3", weight="4", **options)
    flags = " ".join(options.as_arguments())
    middle = 4 * expected[1][2] / sum(expected[1])
    files = written({"t": THREE, "g": graph, "y": THREE, "f": f"0 / {middle} / 4"})
    assert scores(run(f"{SOLVE} {flags}", **files))["2"] == pytest.approx(middle)
    assert run(f"{VERIFY} {flags}").exit_code == 0
    request = run(f"oracle requests --op clamped_harmonic --graph g --labels y {flags}").stdout
    assert json.loads(request.splitlines()[1])["input"]["W"] == expected
    assert read_graph("g", options=options).toarray().tolist() == expected


def test_a_directed_fit_is_the_one_that_verify_calls_right(run):
    files = written({"t": FULL, "y": FULL, "g": "2 1 1 / 2 3 2 / 3 2 1 / 3 4 1"})
    solved = run(SOLVE.replace("--folds 0", "--directed"), **files)
    assert scores(solved) == pytest.approx({"1": 0, "2": 1.5, "3": 2.25, "4": 3})
    assert run(f"{VERIFY} --directed --answer-columns score", f=solved.stdout).exit_code == 0
    assert (
        "--directed with the clamped"
        in run(f"{VERIFY} --directed --method joint --answer-columns score").stderr
    )


def test_a_label_on_no_edge_is_named(run):
    files = {"g": "source,target / A,B / B,C", "t": "id,y / A,0 / c,3", "y": "id,y / A,0 / c,3"}
    files = written(files | {"f": "id,f / A,0 / B,0 / C,0 / c,3"})
    for command in (SOLVE, VERIFY):
        assert "labeled, but on no edge: 'c'" in run(command, **files).stderr


def test_ids_in_another_order_than_a_matrix_are_named(run):
    result = run(SOLVE, t="id,y\n2,0\n0,\n1,4\n", g=lambda stream: np.save(stream, np.ones((3, 3))))
    assert "order of the rows, which is not that of 'id'" in result.stderr


@pytest.mark.parametrize(
    ("labels", "answer", "status"),
    [
        (COLORS, "id,p_blue,p_red / a,0,1 / b,.5,.5 / c,1,0", 0),
        ("id,1,2 / a,1,0 / c,0,1", "id,2,1 / a,0,1 / b,.5,.5 / c,1,0", 0),
        ("id,0.0,1.0 / a,1,0 / c,0,1", "id,1.0,0.0 / a,0,1 / b,.5,.5 / c,1,0", 0),
        ("id,CD4+,CD4- / a,1,0 / c,0,1", "id,p_CD4-,p_CD4+ / a,1,0 / b,.5,.5 / c,0,1", 1),
        ("id,red,blue / a,True,False / c,False,True", COLORS + " / b,.5,.5", 0),
        (
            "id,False,True / a,TRUE,FALSE / c,FALSE,TRUE",
            "id,True,False / a,0,1 / b,.5,.5 / c,1,0",
            0,
        ),
        ("id,0,1 / a,1,0 / c,0,1", ",1,0 / a,1,0 / b,.5,.5 / c,0,1", 1),
        (COLORS, '"","V1","V2" / a,1,0 / b,.5,.5 / c,0,1', 0),
        ("id,y,note / a,0,sure / c,1,", "name,id,f / Ash,a,0 / Elm,b,.5 / Yew,c,1", 0),
        ("id,y / a,0 / c,1", HALF + " / Total,1.5", 2),
        ("id,y / a,0 / c,1", HALF + " / Mean,0.5", 2),
        ("id,y / a,0 / c,1", HALF + " / d,NA", 0),
    ],
)
def test_an_answer_s_columns_and_rows_are_accounted_for(run, labels, answer, status):
    result = run(VERIFY, **written({"g": PATH, "y": labels, "f": answer}))
    assert result.exit_code == status, result.output
    assert ("holds the columns'" in result.stderr) == (status == 2)


@pytest.mark.parametrize(
    "labels",
    [
        "id,kind, / a,red oak, / c,yew,",
        "Trees / # by hand / id,kind / a,red oak / c,yew",
        "kind,id / red oak,a / yew,c",
        "a,red oak / c,yew",
    ],
)
def test_classes_are_found_wherever_their_column_is(run, labels):
    answer = "id,kind / a,red oak / b,yew / c,yew"
    result = run(f"{VERIFY} --classes", **written({"g": PATH, "y": labels, "f": answer}))
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("header", ["id,y / ", ""])
@pytest.mark.parametrize(("p", "q"), [("-", "+"), ("1.1", "1.10"), ("01", "1"), ("0", "oak")])
def test_classes_are_told_apart_as_in_a_table(run, header, p, q):
    files = {"g": PATH + " / c,d", "y": f"{header}a,{p} / d,{q}"}
    for classes, status in (([p, p, q, q], 0), ([q, q, p, p], 1), ([q] * 4, 1)):
        files["f"] = header + " / ".join(map(",".join, zip("abcd", classes, strict=True)))
        assert run(f"{VERIFY} --classes", **written(files)).exit_code == status


def test_two_programs_may_spell_a_numbered_class_differently(run):
    files = {"g": PATH, "y": "id,y / a,1.5 / c,2", "f": "id,f / a,1.50 / b,1.50 / c,2.00"}
    assert run(f"{VERIFY} --classes", **written(files)).exit_code == 0


@pytest.mark.parametrize("graph", ["1 2 / 3 3", "1 2 1 / 2 3 0"])
def test_a_loop_or_a_weight_of_zero_carries_no_label(run, graph):
    assert "on no edge: '3'" in run(SOLVE, **written({"t": THREE, "g": graph})).stderr


@pytest.mark.parametrize(
    "graph",
    [
        "% sym unweighted / 1 2 / 2 3",
        "# Undirected graph / 1 2 / 2 3",
        "Source,Target,Type / 1,2,Undirected / 2,3,Undirected",
    ],
)
def test_edges_that_are_declared_undirected_are_not_taken_one_way(run, graph):
    assert (
        "drop --directed" in run(f"{SOLVE} --directed", **written({"t": THREE, "g": graph})).stderr
    )
    assert scores(run(SOLVE))["2"] == pytest.approx(2)


def test_konect_s_first_line_shows_that_a_square_is_no_matrix(run):
    graph = "% sym positive / % 4 4 4 / 1 2 1 100 / 2 3 1 200 / 3 4 1 300 / 1 3 1 400"
    found = scores(run(f"{SOLVE} --weight 3", **written({"t": FULL, "g": graph})))
    assert found["2"] == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("first", "second", "is_header"),
    [
        ("gene1,gene2", "B,D", True),
        ("from_gene,to_gene", "B,D", True),
        ("gene1,gene2", "B,gene3", False),
        ("BRCA1,BRCA2", "B,D", False),
    ],
)
def test_a_first_row_of_words_is_a_header_only_if_it_is_plainly_one(run, first, second, is_header):
    files = written({"t": "id,y / A,0 / C,4", "g": f"{first} / A,B / B,C / {second}"})
    result = run(SOLVE, **files)
    if is_header:
        assert scores(result) == pytest.approx({"A": 0, "B": 2, "C": 4, "D": 2})
    else:
        assert "may be an edge, or a header" in result.stderr


def test_labels_with_no_gap_get_a_joint_verdict_and_a_warning(run):
    files = written({"g": "0 0 / 1 1", "y": "y / 1 / 0", "f": "f / 1 / 0"})
    result = run(f"{VERIFY} --method joint", **files)
    assert result.exit_code == 0
    assert "warning: every vertex has a label" in result.stderr


def test_a_weight_that_round_off_made_negative_is_zero(run):
    files = written({"t": THREE, "g": "from,to,weight / 1,2,1 / 2,3,1 / 1,3,-1e-16"})
    assert scores(run(SOLVE, **files))["2"] == pytest.approx(2)


def test_a_column_of_round_off_is_named(run):
    table = "x,net,y / 1,0.1,p / 2,0.10000000000002274, / 8,0.10000000000002274,q / 9,0.1,"
    result = run("solve t --label y --folds 0", **written({"t": table}))
    assert "as round-off does: 'net'" in result.stderr
    assert [row["prediction"] for row in csv.DictReader(result.stdout.splitlines())] == [*"ppqq"]


@pytest.mark.parametrize(("gap", "p", "q"), [("none", "1", "2"), ("NA", "oak", "yew")])
def test_a_word_that_is_read_as_no_class_is_named(run, gap, p, q):
    files = {"y": f"id,y / a,{p} / b,{gap} / c,{q}", "f": f"id,f / a,{p} / b,{p} / c,{q}"}
    result = run(f"{VERIFY} --classes", **written({"g": PATH} | files))
    assert f"read as no label: '{gap}'" in result.stderr
