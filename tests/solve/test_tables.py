"""A table as people save it gives the answer of the clean one, or a line that names the cause."""

import gzip
import re
import unicodedata
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose

from jhf_ref.files import sheets
from tests.estimators.support import kernel, literal

CLEAN = """id,width,mass,kind
a,1.125,1200,chêne
b,1.75,1350.5,
c,,1100,
d,-2.5,2200,yew
e,-3.25,2100.25,
"""
FIT = "--label kind --dense --no-standardize --bandwidth 500 --gamma 0.5 --folds 0"
X = np.array([[1.125, 1200], [1.75, 1350.5], [-0.71875, 1100], [-2.5, 2200], [-3.25, 2100.25]])
SCORES, _ = literal(kernel(X, X, 500), np.array([-1, np.nan, np.nan, 1, np.nan]), gamma=0.5)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = [line.split(",") for line in CLEAN.splitlines()]


def assert_clean(outcome):
    assert outcome.column("prediction") == ["chêne", "chêne", "chêne", "yew", "yew"]
    assert_allclose(outcome.scores, SCORES, atol=1e-12)
    assert "gaps filled with the column's mean: 1 in" in outcome.stderr


SAVED = {
    "clean": CLEAN,
    "Windows": "\N{BYTE ORDER MARK}" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "separator line": "sep=;\n" + EUROPEAN,
    "title": "Trees, by kind\nkind\n\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\nc", "\n\n  \n,,,\nc") + ",,,\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "gap words": CLEAN.replace(",,", ",?,").replace(",\n", ",NA\n"),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\N{NO-BREAK SPACE}\n"),
    "row names": CLEAN.removeprefix("id,").replace(",", "\t"),
    "white space": CLEAN.replace(",,", ",NA,").replace(",\n", ",NA\n").replace(",", "  "),
    "gzip": gzip.compress(CLEAN.encode()),
    "capitals": CLEAN.replace("id,", "ID,").replace("kind", "Kind"),
    "all quoted": "\n".join(",".join(f'"{cell}"' for cell in row) for row in ROWS),
    "nameless index": CLEAN.removeprefix("id"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "typeset numbers": CLEAN.replace("-", "−").replace("1350", "1\N{NO-BREAK SPACE}350"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_form_gives_the_clean_answer(solve, form):
    assert_clean(solve(f"t.csv {FIT}", SAVED[form]))


@pytest.mark.parametrize(
    ("content", "option"),
    [
        (CLEAN.encode("cp1252"), "--encoding cp1252"),
        (CLEAN.encode("utf-16"), "--encoding utf-16"),
        (EUROPEAN.replace("1200", "1.200"), "--decimal comma"),
        (CLEAN.replace("1200", '"1,200"'), "--decimal point"),
        (CLEAN.replace("\n", ",$3\n").replace("kind,$3", "kind,note"), "--ignore note"),
    ],
)
def test_the_option_that_a_refusal_names_settles_it(solve, content, option):
    assert option.split()[0] in solve(f"t.csv {FIT}", content).refusal()
    assert_clean(solve(f"t.csv {FIT} {option}"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("1.75", "about 2"), "row 3, column 'width': 'about 2' is not a number"),
        ("Title\n\n" + CLEAN.replace("1.75", "#DIV/0!"), "row 5, column 'width'"),
        (CLEAN.replace("1.75", "inf"), "'inf' is not a number"),
        (CLEAN.replace("1.75", "1.7e308"), "past the limit of 1e+60"),
        (CLEAN.replace("1.75", "1,75"), "row 3 ('b', '1', '75' and 2 more) ends at column 5"),
        (EUROPEAN.replace("1350,5", "1350.5"), "use one mark throughout"),
        ("x;kind\n1,200;a\n2,500;b\n", "may be a fraction or thousands"),
        (CLEAN.replace("yew", '"yew'), "row 5: a quotation mark"),
        (CLEAN.replace("kind", "sort"), "no header names a column 'kind'; found 'id'"),
        (CLEAN.replace("mass", "kind"), "2 columns are named 'kind'"),
        (CLEAN.replace("2100.25,", "2100.25,Yew"), "another spelling of 'yew'"),
        (CLEAN.replace("yew", ""), "every label is 'chêne'"),
        (CLEAN + "Source: a survey,,,\n", "row 7 ('Source: a survey') has no feature"),
        ("x,kind\n1,0.5\n2,1.5\n3,unknown\n", "'unknown' is text among numbers"),
        ("x,kind\n" + "2,a\n3,b\n" * 6 + "30,\n", "row 14 holds the columns' totals"),
        ("x,kind\n1,\n2,?\n", "has no label"),
        ("id,kind\n1,a\n2,b\n", "has no features"),
        ("id,width,kind\n", "no rows below its header"),
        ("", "is empty"),
        (None, "cannot be read: No such file"),
    ],
)
def test_a_bad_table_gets_one_line_with_the_cause(solve, content, cause):
    assert cause in solve(f"t.csv {FIT}", content).refusal()


def test_a_column_of_words_is_left_out_and_named(solve):
    outcome = solve(f"t.csv {FIT}", CLEAN.replace("\n", ",ok\n").replace("kind,ok", "kind,note"))
    assert "warning: left out for being text: 'note'" in outcome.stderr
    assert_clean(outcome)


def test_a_first_column_of_names_is_the_id_and_a_number_among_notes_is_a_note(solve):
    outcome = solve(
        "t.csv --label y", "name,x,note,y\nAsh,1,dry,a\nElm,2,3,\nFir,8,wet,b\nYew,9,,\n"
    )
    assert outcome.column("id") == ["Ash", "Elm", "Fir", "Yew"]
    assert outcome.column("prediction") == list("aabb")
    assert "left out for being text: 'note';" in outcome.stderr


def test_a_row_that_holds_the_labels_name_is_no_header(solve):
    outcome = solve("t.csv --label y", ",x,y\n0,1,y\n1,2,\n2,5,n\n3,6,\n")
    assert outcome.column("prediction") == ["y", "y", "n", "n"]


def test_a_dash_beside_a_plus_is_a_class_and_other_gaps_are_reported(solve):
    outcome = solve("t.csv --label y", "x,y\n1,+\n2,NA\n5,o\n6,NA\n9,-\n10,NA\n")
    assert outcome.column("prediction") == list("++oo--")
    assert "read as no label: 'NA' (3)\n" in outcome.stderr


def test_a_gap_word_beside_empty_cells_may_be_a_class(solve):
    table = "x,y\n1,EU\n2,\n5,NA\n6,\n19,APAC\n20,\n"
    assert "give --class NA, or --unlabeled NA" in solve("t.csv --label y", table).refusal()
    assert solve("t.csv --label y --class NA").column("prediction")[2:4] == ["NA", "NA"]
    assert solve("t.csv --label y --unlabeled NA").column("prediction")[2:4] == ["EU", "EU"]


def test_many_codes_may_be_classes_or_amounts(solve):
    table = "x,y\n0,\n" + "".join(f"{i},{i % 26 + 1}\n" for i in range(156))
    assert "give --task" in solve("t.csv --label y", table).refusal()


@pytest.mark.parametrize(
    ("table", "classes"), [("y\nc1\tT\nc2\tB\n", ["T", "B"]), ("y\nred oak\nbur oak\n", None)]
)
def test_a_single_name_may_head_row_names_or_cells_with_spaces(solve, table, classes):
    np.save("w.npy", np.ones((2, 2)))
    found = solve("t.csv --label y --edges w.npy", table).column("prediction")
    assert found == (classes or table.splitlines()[1:])


@pytest.mark.parametrize(
    ("labels", "options", "reading"),
    [
        ("-1,,,1", "", "classification: '-1' (1), '1' (1)"),
        ("0,-1.0,-1,1", "--unlabeled -1", "classification: '0' (1), '1' (1)"),
        ("0,-1,-1,1", "", "if some value means none, give it as --unlabeled"),
        ("2,2.0,,10", "", "classification: '2' (2), '10' (1)"),
        ("10,25,,70", "", "regression: labels from 10 to 70"),
        ("10,25,,70", "--task classification", "classification: '10' (1)"),
        ("0,,,1", "--task regression", "regression"),
    ],
)
def test_the_reading_of_numeric_labels_is_reported(solve, labels, options, reading):
    table = "x,y\n" + "".join(f"{x},{y}\n" for x, y in enumerate(labels.split(",")))
    outcome = solve(f"t.csv --label y --folds 0 {options}", table)
    assert outcome.code == 0
    assert reading in outcome.stderr


def test_a_file_past_the_limit_is_refused_unread(solve):
    with Path("t.csv").open("wb") as file:
        file.truncate(sheets.MAX_BYTES + 1)
    assert "past the limit of 100,000,000" in solve(f"t.csv {FIT}").refusal()


def save_workbook(**worksheets):
    book = openpyxl.Workbook()
    for title, rows in worksheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("t.xlsx")


STORED = [[float(c) if re.fullmatch(r"[-\d.]+", c) else c or None for c in row] for row in ROWS]


@pytest.mark.parametrize(
    "rows", [STORED, ROWS, [["Trees"], [], *([None, *row] for row in STORED)]], ids=range(3)
)
def test_a_workbook_gives_the_clean_answer(solve, rows):
    save_workbook(notes=[["Measured in May"]], trees=rows)
    assert_clean(solve(f"t.xlsx {FIT}"))


@pytest.mark.parametrize("option", ["", "--decimal comma"])
def test_a_workbooks_own_numbers_have_no_decimal_mark(solve, option):
    save_workbook(trees=[*STORED[:2], ["b", "1,75", 1350.5], *STORED[3:]])
    assert_clean(solve(f"t.xlsx {FIT} {option}"))


def test_two_fitting_worksheets_need_a_choice(solve):
    save_workbook(old=STORED[:3], new=STORED)
    assert "--sheet" in solve(f"t.xlsx {FIT}").refusal()
    assert "no sheet 'newer'" in solve(f"t.xlsx {FIT} --sheet newer").refusal()
    assert_clean(solve(f"t.xlsx {FIT} --sheet NEW"))


@pytest.mark.parametrize(
    ("content", "cause"), [(b"PK\3\4", "cannot be read"), (b"\xd0\xcf\x11\xe0", "old Excel")]
)
def test_another_format_is_named(solve, content, cause):
    assert cause in solve(f"t.csv {FIT}", content).refusal()


def rewrite_worksheet(old, new):
    with ZipFile("t.xlsx") as book:
        parts = {name: book.read(name) for name in book.namelist()}
    assert any(old in part for part in parts.values())
    with ZipFile("t.xlsx", "w") as book:
        for name, part in parts.items():
            book.writestr(name, part.replace(old, new))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (["f", "=B2*2", 5, None], "'=B2*2' is a formula with no saved value"),
        (["f", 1, 5, "=D2"], "is a formula with no saved value"),
        (["f", 1, 5, "#REF!"], "row 7, column 'kind': '#REF!' is a spreadsheet's error"),
    ],
)
def test_a_cell_that_is_not_what_it_seems_is_refused(solve, row, cause):
    save_workbook(trees=[*STORED, row])
    assert cause in solve(f"t.xlsx {FIT}").refusal()


@pytest.mark.parametrize(("saved", "is_read"), [(b"1200", True), (b"0", False)])
def test_a_formula_is_read_only_if_its_value_was_computed(solve, saved, is_read):
    save_workbook(trees=STORED)
    rewrite_worksheet(b"<v>1200</v>", b"<f>600*2</f><v>%s</v>" % saved)
    outcome = solve(f"t.xlsx {FIT}")
    assert_clean(outcome) if is_read else outcome.refusal()


def test_a_workbooks_escapes_are_undone(solve):
    save_workbook(trees=[*STORED[:4], [*STORED[4][:3], "yew_x000D_"], STORED[5]])
    assert_clean(solve(f"t.xlsx {FIT}"))


def test_a_row_past_the_formats_last_is_refused(solve, monkeypatch):
    monkeypatch.setattr("jhf_ref.files.workbooks._MAX_ROWS", 1000)
    save_workbook(trees=STORED)
    rewrite_worksheet(b'<row r="6"', b'<row r="2000000000"')
    assert "row number is past the limit" in solve(f"t.xlsx {FIT}").refusal()


def test_too_many_cells_are_refused_before_they_are_held(solve, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_CELLS", 19)
    assert "20 cells in t.csv is past the limit" in solve(f"t.csv {FIT}", CLEAN).refusal()


def test_a_long_cell_is_read(solve):
    assert_clean(solve(f"t.csv {FIT}", CLEAN.replace("\na,", f"\n{'a' * 140_000},")))


@pytest.mark.parametrize(
    "names", [("1.1", "1.10"), ("01", "1"), ("1e3", "1000"), (str(2**53), str(2**53 + 1))]
)
def test_names_of_classes_do_not_pass_through_floats(solve, names):
    table = "id,x,y\na,0,{}\nb,1,\nc,10,{}\nd,11,\ne,20,2\nf,21,\n".format(*names)
    outcome = solve("t.csv --label y --task classification", table)
    assert outcome.column("prediction") == [name for name in (*names, "2") for _ in range(2)]


@pytest.mark.parametrize("gap", ["", "NA"])
def test_a_row_with_one_word_is_a_case(solve, gap):
    table = f"species,island,bill,mass\nA,North,39,1\n,North,{gap},\n,North,40,1\nB,South,47,2\n"
    outcome = solve("t.csv --label species --folds 0", table)
    assert len(outcome.scores) == 4
    assert "no feature at all: 3 (id '2')" in outcome.stderr
    assert "id 1 is row 2 of the file" in outcome.stderr


CASES = ["a,1,2,p", "b,2,1,", "c,8,9,q", "d,9,8,"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([*CASES, "Total,20,20,"], "row 6 holds the columns' totals"),
        ([*CASES, "Grand total,20,5,"], "row 6 holds the columns' totals"),
        ([*CASES, ",20,20,"], "row 6 holds the columns' totals"),
        (["All,20,20,", *CASES], "row 2 holds the columns' totals"),
        ([*CASES[:2], "Subtotal,3,3,", *CASES[2:]], "row 4 holds the columns' totals"),
        ([*CASES, "Mean,5,5,"], "row 6 holds the columns' means"),
    ],
)
def test_a_row_that_sums_up_the_others_is_refused(solve, rows, cause):
    assert cause in solve("t.csv --label y", "\n".join(["id,u,v,y", *rows])).refusal()


def test_a_case_may_be_called_total(solve):
    assert len(solve("t.csv --label y", "\n".join(["id,u,v,y", *CASES, "Total,7,7,"])).scores) == 5


def test_one_hot_gives_the_answer_of_indicator_columns(solve):
    text = "x,soil,wet,y\n1,clay,TRUE,p\n2,Clay,false,\n3,sand,true,\n4,loam,false,q\n5,,true,\n"
    coded = "x,c,l,s,wet,y\n1,1,0,0,1,p\n2,1,0,0,0,\n3,0,0,1,1,\n4,0,1,0,0,q\n5,,,,1,\n"
    assert "'soil', 'wet'; give --one-hot" in solve("t.csv --label y", text).stderr
    encoded = solve("t.csv --label y --one-hot")
    assert "'soil=clay', 'soil=loam', 'soil=sand', 'wet=true'" in encoded.stderr
    assert_allclose(encoded.scores, solve("t.csv --label y", coded).scores)
