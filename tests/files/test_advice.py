"""Each option that a refusal names is followed here, and must give the right value.

The values are worked out by hand. In a file, " / " ends a line.
"""

import ast
import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import jhf_ref.files

SOLVE = "solve t --label y --edges g --method clamped --task regression --folds 0"
VERIFY = "verify --graph g --labels y --answer f --method clamped"
FEATURES = "solve t --label y --method clamped --folds 0"
RIGHT = "right"
WRONG = "wrong"

ENDS = "id,y / 1,0 / 4,3"
FULL = "id,y / 1,0 / 2, / 3, / 4,3"
THREE = "id,y / 1,0 / 2, / 3,4"
LINE = {"2": 1, "3": 2}
PATH = "source,target / a,b / b,c"
COLORS = "id,red,blue / a,1,0 / c,0,1"
HALF = "id,f / a,0 / b,0.5 / c,1"
NEAR_AND_FAR = {"2": "p", "4": "q"}
MTX = "%%MatrixMarket matrix coordinate real general"


@dataclass
class Case:
    """`outcomes` has the scores, classes or verdict that each advice must lead to."""

    command: str
    files: dict
    outcomes: dict


def solve(table, graph, outcomes, options=""):
    return Case(f"{SOLVE} {options}", {"t": table, "g": graph}, outcomes)


def verify(graph, labels, answer, outcomes, options=""):
    return Case(f"{VERIFY} {options}", {"g": graph, "y": labels, "f": answer}, outcomes)


def features(table, outcomes):
    return Case(FEATURES, {"t": table}, outcomes)


def npy(rows):
    return lambda stream: np.save(stream, np.array(rows))


def two_worksheets(stream):
    book = openpyxl.Workbook()
    for title, near in (("old", "q"), ("new", "p")):
        sheet = book.create_sheet(title)
        for row in (["x", "y"], [1, near], [2], [8, "q"], [9]):
            sheet.append(row)
    book.save(stream)


CASES = {
    "SIF": solve(ENDS, "1\tpp\t2 / 2\tpp\t3 / 3\tpp\t4", {"--ends 1,3": LINE}),
    "SIF of names": solve(
        "id,y / A,0 / D,3", "A pp B / B pp C / C pp D", {"--ends 1,3": {"B": 1, "C": 2}}
    ),
    "SIF without weights": solve(
        "id,y / A,0 / C,4", "B pp A / B pp C", {"--ends 1,3": {"B": 2}}, "--no-weight"
    ),
    "relations whose codes are ids too": solve(
        "id,y / 0,0 / 30,30",
        " / ".join(f"{i} {i % 3} {i + 1}" for i in range(30)),
        {"--ends 1,3 --no-weight": {"1": 1, "29": 29}},
    ),
    "a numbered relation": solve(ENDS, "1 7 2 / 2 7 3 / 3 7 4", {"--ends 1,3 --no-weight": LINE}),
    "a relation under a header": solve(
        "id,y / A,0 / C,4",
        "gene,how,hit / A,binds,B / B,blocks,C",
        {"--ends gene,hit": {"B": 2}},
        "--header",
    ),
    "the weight between the ends": solve(
        THREE, "1 0.5 2 / 2 1.5 3", {"--ends 1,3 --weight 2": {"2": 3}}
    ),
    "the time first": solve(
        ENDS,
        "timestamp,user_a,user_b / 20,1,2 / 40,2,3 / 60,3,4",
        {"--ends user_a,user_b --no-weight": LINE},
    ),
    "the time first, with no header": solve(
        ENDS, "20 1 2 / 40 2 3 / 60 3 4", {"--ends 2,3 --no-weight": LINE}
    ),
    "a count of the rows": solve(
        ENDS, "1,1,2 / 2,2,3 / 3,3,4", {"--ends 2,3 --no-weight": LINE, "--ends 1,2": {"2": None}}
    ),
    "two modes and a rating": solve(
        ENDS, "1 10 5 / 4 10 1 / 4 11 2 / 2 11 4", {"--ends 1,2 --weight 3": {"10": 0.5}}
    ),
    "two pairs of ends": solve(
        "id,y / A,0 / C,4",
        "stringId_A,stringId_B,name_A,name_B,score / E1,E2,A,B,0.9 / E2,E3,B,C,0.3",
        {"--ends name_A,name_B": {"B": 1}},
        "--weight score",
    ),
    "hashtags among edges": solve(
        "id,y / A,0 / D,3",
        "source,target,weight / A,B,1 / #x,B,2 / #x,D,2 / B,D,1",
        {"--hash-ids": {"B": 2, "#x": 2.5}, "--no-hash-ids": {"B": 1.5}},
    ),
    "an escaped id in the first row": solve(
        "id,y / A,0 / D,3", "%C3%89 B / A B / B D", {"--hash-ids": {"%C3%89": 1.5}}
    ),
    "a hashtag among labels": verify(
        PATH, "id,y / a,0 / #x,9 / c,1", HALF, {"--no-hash-ids": RIGHT}
    ),
    **{
        comment: solve(
            THREE, f"{comment} / 1 2 1 / 2 3 3", {"--no-weight": {"2": 2}, "--weight 3": {"2": 3}}
        )
        for comment in (
            "# from to distance (km)",
            "# Node1 Node2 Travel Time",
            "# roads, with their length in km",
            "% sym unweighted",
        )
    },
    "a header after slashes": solve(
        THREE, "// u v distance / 1 2 1 / 2 3 3", {"--no-weight": {"2": 2}}
    ),
    **{
        header: solve(
            "id,y / 1,0 / 3,4", f"{header} / 1,2 / 2,2 / 2,1 / 3,1", {"--two-mode": {"2": 2}}
        )
        for header in ("drug_id,target_id", "compound,target", "compound,complex", "u,i")
    },
    "a comment of two unlike words": solve(
        THREE, "# social links / 1 2 / 2 3", {"--no-two-mode": {"2": 2}}
    ),
    "two modes after slashes": solve(
        THREE, "// user item / 1 2 / 2 2 / 2 1 / 3 1", {"--two-mode": {"2": 2}}
    ),
    "row names or weights": solve(
        THREE, "source,target / 1,1,2 / 2,2,3", {"--ends source,target": {"2": 2}}
    ),
    "a stray row beside no gap": verify(
        PATH, "id,y / a,1 / b,0 / c,2", "id,f / a,1 / b,0 / c,2 / z,0", {"--unlabeled 0": WRONG}
    ),
    "numbers that name columns": verify(
        PATH,
        "gene,0,1 / a,1,0 / c,0,1",
        "gene,1,0 / a,0,1 / b,.5,.5 / c,1,0",
        {"--values-header": RIGHT},
    ),
    "two kinds of gap among classes": verify(
        PATH + " / c,d",
        "id,y / a,oak / b,NA / c, / d,yew",
        "id,f / a,oak / b,oak / c,yew / d,yew",
        {"--unlabeled NA": RIGHT},
        "--classes",
    ),
    "an amount": solve(
        FULL,
        "#protein1\tprotein2\tcombined_score / 1\t2\t900 / 2\t3\t300 / 3\t4\t900",
        {"--weight combined_score": {"2": 0.6, "3": 2.4}, "--no-weight": LINE},
    ),
    "a distance": solve(
        FULL, "#node_a\tnode_b\tdistance / 1\t2\t1 / 2\t3\t9 / 3\t4\t1", {"--no-weight": LINE}
    ),
    "an attribute": solve(
        THREE,
        "1 2 {'cost': 1} / 2 3 {'cost': 3}",
        {"--weight cost": {"2": 3}, "--no-weight": {"2": 2}},
    ),
    "a missing weight": solve(THREE, "1,2,5 / 2,3,NA", {"--no-weight": {"2": 2}}),
    "contacts": solve(
        THREE,
        "i,j,time / 1,2,20 / 2,3,20 / 3,2,40 / 2,3,60",
        {"--repeats sum": {"2": 3}, "--repeats once": {"2": 2}},
        "--no-weight",
    ),
    "a declared multigraph": solve(
        THREE, "% sym positive / 1 2 / 2 3 / 2 3 / 2 3", {"--repeats sum": {"2": 3}}
    ),
    "two weights": solve(THREE, "1 2 1 / 2 3 1 / 2 3 2", {"--repeats sum": {"2": 3}}),
    "two directions": solve(
        THREE,
        "from,to,weight / 2,1,1 / 2,3,1 / 3,2,3",
        {
            "--directed": {"2": 2},
            "--symmetrize max": {"2": 3},
            "--symmetrize mean": {"2": 3.2},
            "--repeats sum": {"2": 3.2},
        },
    ),
    "a declared direction": solve(
        THREE,
        "% asym unweighted / 1 2 / 2 3",
        {"--directed": {"2": 4}, "--symmetrize max": {"2": 2}},
    ),
    "a direction in the title": solve(
        THREE, "My directed graph / 1,2 / 2,3", {"--directed": {"2": 4}}
    ),
    "a column of directions": solve(
        THREE, "Target,Source,Type / 2,1,Directed / 3,2,Directed", {"--directed": {"2": 4}}
    ),
    "mixed directions": solve(
        THREE, "Source,Target,Type / 1,2,Undirected / 2,3,Directed", {"--symmetrize max": {"2": 2}}
    ),
    "two modes by name": solve(
        "id,y / 1,0 / 3,4",
        "userId,movieId / 1,2 / 2,2 / 2,1 / 3,1",
        {"--two-mode": {"2": 2, "right:1": 3, "right:2": 1}, "--no-two-mode": {"2": 0}},
    ),
    "two modes in a comment": solve(
        THREE, "# a bipartite graph / 1 2 / 2 2 / 2 1 / 3 1", {"--two-mode": {"2": 2}}
    ),
    "a matrix of two modes": verify(
        npy([[1], [3]]), "0 / 4 / NA", "0 / 4 / 3", {"--two-mode": RIGHT}
    ),
    "a square matrix of two modes": verify(
        f"{MTX} / % kind: bipartite graph / 2 2 3 / 1 1 1 / 2 1 3 / 2 2 1",
        "0 / 4 / NA / NA",
        "0 / 4 / 3 / 4",
        {"--two-mode": RIGHT},
    ),
    "one triangle": solve(
        THREE,
        npy([[0, 1, 0], [0, 0, 3], [0, 0, 0]]),
        {"--symmetrize max": {"2": 3}, "--directed": {"2": 4}},
    ),
    "an asymmetric matrix": solve(
        THREE,
        npy([[0, 3, 0], [1, 0, 1], [0, 1, 0]]),
        {"--directed": {"2": 2}, "--symmetrize mean": {"2": 4 / 3}, "--symmetrize max": {"2": 1}},
    ),
    "an entry twice": verify(
        f"{MTX} / 3 3 3 / 2 1 1 / 2 3 1 / 2 3 2",
        "0 / NA / 4",
        "0 / 3 / 4",
        {"--repeats sum": RIGHT},
    ),
    "the shape of a matrix": solve(THREE, "1 2 1 / 2 3 3 / 1 3 9", {"--ends 1,2": {"2": 3}}),
    "a first row of words": solve(
        "id,y / a,0 / c,4", "p,q / a,b / b,c", {"--header": {"b": 2}, "--no-header": {"p": None}}
    ),
    "METIS": solve(ENDS, "4 4 / 1 2 / 2 3 / 3 4 / 4 3", {"--no-header": LINE}),
    "a short header": solve(THREE, "p,q / 0,2,1 / 1,2,3", {"--ends p,q": {"2": 2}}),
    "ids in another column": solve(
        "name,node,y / a,1,0 / b,2, / c,3,4", "1 2 / 2 3", {"--id node": {"2": 2}}
    ),
    "ids that repeat": solve(
        "group,node,y / a,1,0 / a,2, / c,3,4", "1 2 / 2 3", {"--id node": {"2": 2}}
    ),
    "other names of columns": verify(
        PATH,
        COLORS,
        "id,p,q / a,0,1 / b,.5,.5 / c,1,0",
        {"--answer-columns q,p": RIGHT, "--answer-columns p,q": WRONG},
    ),
    "one more column of numbers": verify(
        PATH,
        "id,y / a,0 / c,1",
        "id,degree,f / a,1,0 / b,2,0.5 / c,1,1",
        {"--answer-columns f": RIGHT, "--ignore degree": RIGHT},
    ),
    "two columns of ids": verify(
        "1 2 / 2 3",
        "id,y / 1,0 / 3,1",
        "id,node,f / 1,3,1 / 2,2,.5 / 3,1,0",
        {"--id node": RIGHT},
    ),
    "two columns of classes": verify(
        PATH + " / c,d",
        "id,kind,note / a,oak,dry / d,yew,dry",
        "id,kind / a,oak / b,oak / c,yew / d,yew",
        {"--ignore note": RIGHT},
        "--classes",
    ),
    "zero rows": verify(
        PATH,
        COLORS + " / b,0,0",
        COLORS + " / b,.5,.5",
        {"--unlabeled 0": RIGHT},
    ),
    "zero as a class": verify(
        "0 1 / 1 2 / 2 3",
        "marker / 1 / 0 / 0 / 2",
        "seg / 1 / 1 / 2 / 2",
        {"--unlabeled 0": RIGHT},
        "--classes",
    ),
    "a word for no class": verify(
        "0 1 / 1 2 / 2 3",
        "kind / oak / unknown / unknown / yew",
        "kind / oak / oak / yew / yew",
        {"--unlabeled unknown": RIGHT},
        "--classes",
    ),
    "names of classes": verify(
        "0 1 / 1 2", "kind / oak /  / yew", "kind / oak / oak / yew", {"--classes": RIGHT}
    ),
    "pandas' header": verify(
        "0 1 / 1 2 / 2 3 / 3 4",
        "0 /  / 1 /  / -1 / ",
        "1 / 1 / 0 / -1 / -1",
        {"--values-header": RIGHT, "--no-values-header": WRONG},
    ),
    "a comma in one column": verify(
        "0 1 / 1 2", "0 / NA / 1", "f / 0,0 / 1,5 / 2,0", {"--decimal comma": WRONG}
    ),
    "a fraction or thousands": solve(
        THREE,
        "1;2;1,000 / 2;3;3",
        {"--decimal comma": {"2": 3}, "--decimal point": {"2": 12 / 1003}},
    ),
    "a thousands separator": solve(
        THREE, "1;2;1.000 / 2;3;0,5", {"--decimal comma": {"2": 2 / 1000.5}}
    ),
    "an encoding": verify(
        PATH, "id,é\na,0\nc,1\n".encode("cp1252"), HALF, {"--encoding cp1252": RIGHT}
    ),
    "two worksheets": features(two_worksheets, {"--sheet new": NEAR_AND_FAR}),
    "text among numbers": features(
        "x,y / 1,1 / 2,unknown / 8,2 / 9, / 20,3",
        {"--unlabeled unknown": {"2": "1"}, "--task classification": {"2": "unknown"}},
    ),
    "a class like a gap": features(
        "x,y / 1,p / 2,NA / 8,q / 9,", {"--class NA": {"2": "NA"}, "--unlabeled NA": NEAR_AND_FAR}
    ),
    "many codes": features(
        "x,y / " + " / ".join(f"{i},{i}" for i in range(30)),
        {"--task classification": {"3": "2"}, "--task regression": {"3": "2.0"}},
    ),
    "two spellings": features(
        "x,y / 1,p / 2, / 8,P / 9,", {"--task classification": {"2": "p", "4": "P"}}
    ),
    "only words": features("x,y / dry,p / dry, / wet,q / wet,", {"--one-hot": NEAR_AND_FAR}),
    "all scores of amounts": Case(
        f"{FEATURES} --all-scores",
        {"t": "x,y / 1,0.5 / 2, / 8,7 / 9,"},
        {"--task classification": {"2": "0.5", "4": "7"}},
    ),
    "a directed joint fit": solve(
        THREE, "1 2 / 2 3", {"--method clamped": {"2": 4}}, "--directed --method joint"
    ),
    "no features": Case(
        FEATURES,
        {"t": "id,y / 1,p / 2, / 3,q / 4,", "g": "1 2 / 3 4"},
        {"--edges g": NEAR_AND_FAR},
    ),
    "ordinals": features(
        "x,z,y / 1,1st,p / 2,1st, / 8,2nd,q / 9,2nd,",
        {"--ignore z": NEAR_AND_FAR, "--one-hot": NEAR_AND_FAR},
    ),
}


def written(files):
    return {
        name: content.replace(" / ", "\n") + "\n" if isinstance(content, str) else content
        for name, content in files.items()
    }


def refusal(run, case):
    result = run(case.command, **written(case.files))
    assert (result.exit_code, result.stdout) == (2, ""), result.output
    return result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("name", "advice"), [(name, advice) for name in CASES for advice in CASES[name].outcomes]
)
def test_the_advice_leads_to_the_right_value(run, name, advice):
    case = CASES[name]
    line = refusal(run, case)
    assert set(re.findall(r"--[\w-]+", advice)) <= set(re.findall(r"--[\w-]+", line)), line
    result = run(f"{case.command} {advice}")
    expected = case.outcomes[advice]
    if isinstance(expected, str):
        assert result.stdout.startswith(expected), result.output
        return
    assert result.exit_code == 0, result.output
    rows = {row["id"]: row for row in csv.DictReader(result.stdout.splitlines())}
    for id, value in expected.items():
        if value is None:
            assert rows[id]["unreachable"] == "true"
        elif isinstance(value, str):
            assert rows[id]["prediction"] == value
        else:
            assert float(rows[id]["score"]) == pytest.approx(value)


@pytest.mark.parametrize("name", ["SIF", "two modes and a rating", "the time first"])
def test_no_pair_of_ends_is_recommended(run, name):
    assert not re.search(r"--ends \S+,", refusal(run, CASES[name]))


@pytest.mark.parametrize(
    ("graph", "options", "advice", "edited"),
    [
        (
            "source,target / 1,2,1 / 2,3,3",
            "",
            "add the name weight",
            "source,target,weight / 1,2,1 / 2,3,3",
        ),
        ("2 pp 1 3", "--ends 1,3 --no-weight", "a row of its own", None),
        ("2 pp 1 3 / 1 pp 2 NA", "--ends 1,3 --no-weight", "a row of its own", None),
        ("1 pp 2 / 2 pp 1 3 / 1 pp 2", "--ends 1,3", "one edge on each row", None),
    ],
)
def test_the_advice_to_edit_a_file_leads_to_the_right_value(run, graph, options, advice, edited):
    case = solve(THREE, graph, {}, options)
    assert advice in refusal(run, case)
    result = run(case.command, **written({"g": edited or "2 pp 1 / 2 pp 3"}))
    middle = list(csv.DictReader(result.stdout.splitlines()))[1]
    assert float(middle["score"]) == pytest.approx(3 if edited else 2)


# These say that an option is wrong or to be dropped, or are a report's remarks and no refusals.
NO_ADVICE = re.compile(
    r"not both|drop|must name|is not a known|are for an edge list|^--(ignore|id)$|see --repeats"
    r"|use such columns|takes up to|counts the rows|some text columns"
)


def texts_that_name_an_option():
    for path in Path(jhf_ref.files.__file__).parent.rglob("*.py"):
        tree = ast.parse(path.read_text("utf-8"))
        docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        for node in ast.walk(tree) if path.name != "options.py" else ():
            is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
            if is_text and node not in docstrings and re.search(r"--[a-z]", node.value):
                yield node.value


def test_every_refusal_of_a_file_that_names_an_option_is_among_the_cases(run):
    said = "\n".join(refusal(run, case) for case in CASES.values())
    advice = {text for text in texts_that_name_an_option() if not NO_ADVICE.search(text)}
    assert len(advice) > 30
    assert {text for text in advice if text not in said} == set()
