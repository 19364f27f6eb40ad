"""Every command reads the same files, and matches values to vertices by their ids."""

import gzip
import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from jhf_ref.oracle import suite
from proofs_check.cli import app as gate

MTX = "%%MatrixMarket matrix coordinate pattern symmetric\n4 4 3\n2 1\n3 2\n4 3\n"
VERIFY = "verify --method clamped --graph g --labels y --answer f"
SOLVE = "solve y --label y --task regression --method clamped --folds 0 --edges g"
PATHS = {  # each with its vertices, in order along the path
    "numbered": ("1 2\n2 3\n3 4\n", "1 2 3 4"),
    "names": ("b,c\na,b\nd,c\n", "a b c d"),
    "names like a header": ("g,h\nh,i\ni,j\n", "g h i j"),
    "hashtags": ("# my tags\n#a,#b\n#c,#b\n#c,#d\n", "#a #b #c #d"),
    "sparse ids": (
        "35\t1033\n1033\t35\n7\t1033\n7\t9007199254740993\n",
        "35 1033 7 9007199254740993",
    ),
    "savetxt": ("".join(f"{i:.18e} {i + 1:.18e}\n" for i in (1, 2, 3)), "1 2 3 4"),
    "row names": ('"a" "b"\n"1" 1 2\n"3" 2 3\n"4" 3 4\n', "1 2 3 4"),
    "a size column": ("n,i,j,weight\n4,1,2,1\n4,2,3,1\n4,3,4,1\n", "1 2 3 4"),
    "gzip": (gzip.compress(b"1,2\n2,3\n3,4\n"), "1 2 3 4"),
}


@pytest.mark.parametrize("form", PATHS)
def test_every_command_reads_an_edge_list(run, form):
    graph, (a, b, c, d) = PATHS[form][0], PATHS[form][1].split()
    answer = f"node,f\n{c},{2 / 3}\n{a},0\n{d},1\n{b},{1 / 3}\n"
    verdict = run(VERIFY, g=graph, y=f"id,y\n{d},1\n{a},0\n", f=answer)
    assert verdict.exit_code == 0, verdict.output
    assert "3 undirected edges on 4 vertices" in verdict.stderr
    assert "2 labels by id" in verdict.stderr
    assert run(VERIFY, f=f"id,f\n{b},{2 / 3}\n{a},0\n{d},1\n{c},{1 / 3}\n").exit_code == 1
    scores = dict(line.split(",")[:2] for line in run(SOLVE).stdout.splitlines())
    assert [float(scores[b]), float(scores[c])] == pytest.approx([1 / 3, 2 / 3])
    request = run("oracle requests --op clamped_harmonic --graph g --labels y").stdout
    assert np.sum(json.loads(request.splitlines()[1])["input"]["W"]) == 6


def test_the_gate_reads_an_edge_list(run):
    assert run("prop-7 --graph g --labeled a,d", gate, g=PATHS["names"][0]).exit_code == 0
    assert "'0' is none" in run("prop-7 --graph g --labeled 0,3", gate).stderr


@pytest.mark.parametrize("graph", [MTX, gzip.compress(MTX.encode())], ids=["plain", "gzip"])
@pytest.mark.parametrize("labels", ["0\nNA\nNA\n1\n", "id,y\n4,1\n1,0\n", "id,y\n3,1\n0,0\n"])
def test_a_banner_shows_a_matrix_under_any_name(run, graph, labels):
    assert run(VERIFY, g=graph, y=labels, f=f"0\n{1 / 3}\n{2 / 3}\n1\n\n").exit_code == 0


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"g": MTX, "y": "id,y\n1,0\n3,1\n"}, "from 0 or from 1"),
        ({"y": "id,y\n1,0\n3,1\n", "f": "id,f\n0,0\n1,0\n2,1\n3,1\n"}, "from 1, as g does"),
        ({"g": "no,user,item,weight\n1,a,p,1\n2,b,q,1\n"}, "give --ends"),
        ({"y": "id,y\n1,0\n5,1\n"}, "the id '5' is no vertex"),
        ({"y": "id,y\n1,0\n1.0,1\n"}, "not an id of this row alone"),
        ({"f": "id,f\n1,0\n4,1\n"}, "no row for the vertex '2'"),
        ({"g": "a b\nb c\nc d\n"}, "with a column headed id"),
        ({"y": "0\n1\n-1\n1\n\n"}, "give --values-header or --no-values-header"),
    ],
)
def test_values_that_could_land_on_other_vertices_are_refused(run, files, cause):
    result = run(
        VERIFY, **{"g": "1 2\n2 3\n3 4\n", "y": "0\nNA\nNA\n1\n", "f": "0\n1\n1\n1\n"} | files
    )
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.parametrize(("option", "status"), [("--values-header", 0), ("--no-values-header", 1)])
def test_an_option_settles_the_header_that_pandas_writes(run, option, status):
    files = {"g": "0 1\n1 2\n2 3\n3 4\n", "y": "0\n\n1\n\n-1\n\n", "f": "1\n1\n0\n-1\n-1\n"}
    assert run(f"{VERIFY} {option}", **files).exit_code == status


def test_an_answers_ids_show_where_a_matrix_starts(run):
    with Path("g").open("wb") as stream:
        np.save(stream, np.eye(4, k=1) + np.eye(4, k=-1))
    assert run(VERIFY, y="id,y\n1,0\n3,1\n", f="id,f\n1,0\n2,0.5\n3,1\n4,1\n").exit_code == 0


def test_a_dense_matrix_past_the_limit_is_refused_from_its_header(run):
    with Path("g").open("wb") as stream:
        header = {"descr": "|b1", "fortran_order": False, "shape": (19_999, 19_999)}
        np.lib.format.write_array_header_1_0(stream, header)
    assert "past the limit" in run(VERIFY).stderr


@pytest.mark.parametrize("program", ["python ad.py", "python -m ad", "sh -c 'python ./ad.py'"])
def test_the_graded_program_is_never_overwritten(run, program):
    Path("ad.py").write_text("mine")
    assert "would replace" in run(f"oracle check --json ad.py -- {program}").stderr
    assert Path("ad.py").read_text() == "mine"


def test_an_export_replaces_no_other_file(run, monkeypatch):
    monkeypatch.setattr(suite, "shipped", lambda tier, whole=suite.shipped: whole(tier)[:1])
    assert run("oracle export .", **{"schema.json": "mine"}).exit_code == 2
    assert Path("schema.json").read_text() == "mine"


FAULTY = """
import json, sys
print(json.dumps({"name": "n\\udce9", "ops": ["clamped_harmonic"]}), flush=True)
for line in map(json.loads, sys.stdin):
    if "id" in line:
        print(json.dumps({"id": line["id"], "error": "\\udce9\\n::error::x ##[error]"}), flush=True)
"""


def test_a_programs_text_stays_text_and_a_users_comments_stay(run):
    known = '# mine\nformat = 2\n[failures]\n"own/clamped_harmonic/graph" = "a # b" # too\n# end\n'
    outputs = "--write-known-failures k --json j --junit x"
    command = f"oracle check --graph g --labels y {outputs} -- {sys.executable} p"
    result = run(command, g="1 2\n2 3\n", y="0\nNA\n1\n", p=FAULTY, k=known)
    assert result.exit_code == 1, result.output
    assert not re.search(r"(?m)^\s*::|##\[", result.output)
    assert json.loads(Path("j").read_text())
    assert re.search(r'(?s)# mine\n.*\[failures.*"a # b".*# too.*# end', Path("k").read_text())
    assert run(command, k="format = 2").exit_code == 1


def test_a_name_too_long_to_save_is_no_verdict(run):
    result = run(f"{VERIFY} --json {'n' * 300}", g="1 2\n", y="0\n1\n", f="0\n1\n")
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
