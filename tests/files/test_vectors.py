"""Labels and answers as programs write them give the values, or a line that names the doubt."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import io

from jhf_ref import InvalidInputError
from jhf_ref.files.vectors import read_vector

Y = np.array([0, np.nan, -0.1234567890123456, 1, np.nan])
TWO = np.column_stack([Y, 2 * Y])
X = repr(Y[2].item())


def read(tmp_path, content, n=5, name="y.txt"):
    path = tmp_path / name
    path.write_bytes(content.encode()) if isinstance(content, str) else content(path)
    return read_vector(path, n)


SAVED = {
    "savetxt": lambda path: np.savetxt(path, Y, header="the labels, by vertex"),
    "a row": lambda path: np.savetxt(path, [Y], delimiter=","),
    "pandas": pd.Series(Y).to_csv,
    "pandas, named": pd.Series(Y, name="my label").rename_axis("node").to_csv,
    "pandas, no index": lambda path: pd.Series(Y).to_csv(path, index=False),
    "pandas, no header": lambda path: pd.Series(Y).to_csv(path, header=False),
    "pandas, neither": lambda path: pd.Series(Y).to_csv(path, header=False, index=False),
    "index last": lambda path: pd.DataFrame({"y": Y, "id": range(5)}).to_csv(path),
    "write.csv": f'"","x"\n"1",0\n"2",NA\n"3",{X}\n"4",1\n"5",NA\n',
    "write.csv2": f'"";"x"\n"1";0\n"2";NA\n"3";{X.replace(".", ",")}\n"4";1\n"5";NA\n',
    "write.table": f'"x"\n"1" 0\n"2" NA\n"3" {X}\n"4" 1\n"5" NA\n',
    "writematrix": f"0\nNaN\n{X}\n1\nNaN\n",
    "writedlm": f"0.0\nmissing\n{X}\n1.0\nmissing\n",
    "CSV.write": f"y\n0.0\n\n{X}\n1.0\n\n",
    "Windows": f"\N{BYTE ORDER MARK}0.0\r\n\r\n{X}\r\n1\r\n\r\n\r\n",
    "footer": lambda path: np.savetxt(path, Y, footer="done"),
    "float index": lambda path: pd.Series(Y, np.arange(5.0)).to_csv(path),
    "write.csv2, no names": f'"x"\n0\nNA\n{X.replace(".", ",")}\n1\nNA\n',
    "mmwrite": lambda path: io.mmwrite(path.open("wb", buffering=0), Y[:, None]),
    "gzip": lambda path: pd.Series(Y).to_csv(path, compression="gzip"),
    "spaced out": f"Labels\n\ny\n0\n\nNA\n\n{X}\n\n1\n\nNA\n\n",
    "trailing separator": f"0,\nNA,\n{X},\n1,\nNA,\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_form_gives_the_values(tmp_path, form):
    assert_array_equal(read(tmp_path, SAVED[form]), Y, strict=True)


@pytest.mark.parametrize(
    "write",
    [
        lambda path: np.savetxt(path, TWO),
        pd.DataFrame(TWO).to_csv,
        lambda path: pd.DataFrame(TWO).to_csv(path, index=False),
        lambda path: pd.DataFrame(TWO, columns=["p", "q"]).to_csv(path, sep="\t", index=False),
    ],
)
def test_several_responses_are_columns(tmp_path, write):
    assert_array_equal(read(tmp_path, write), TWO, strict=True)


@pytest.mark.parametrize("shape", [(5,), (5, 1), (1, 5)])
def test_npy_keeps_its_precision(tmp_path, shape):
    single = Y.astype(np.float32)
    found = read(tmp_path, lambda path: np.save(path, single.reshape(shape)), name="y.npy")
    assert_array_equal(found, single, strict=True)


def test_an_answer_that_diverged_is_read(tmp_path):
    assert read(tmp_path, "Inf\n-inf\n1e300\n", 3).tolist() == [np.inf, -np.inf, 1e300]


@pytest.mark.parametrize(
    ("content", "n", "cause"),
    [
        ("1\n2\n", 3, "has 2 rows of values, but the graph has 3"),
        ("0\n2\n3\n4\n", 3, "give --values-header"),
        ('y\n1.0\n2.0\n3.0\n""\n', 3, "has 4 rows"),
        ("0\n0.5\n1.0\n", None, "header that pandas writes"),
        ("0\n\n1\n\n-1\n\n", 5, "header that pandas writes; give --values-header"),
        ("x\n0,5\n1,25\n", 2, "give --decimal"),
        ("1\n2\n\n", None, "ends in empty lines"),
        (",y\n2,0.5\n0,1\n1,3\n", 3, "order is in doubt"),
        ("0,0.5\n1,1\n2,3\n", 3, "may be an index or a response"),
        ("1\n0,5\n2\n", 3, "row 2 .* ends at column 2"),
        ("1\n#DIV/0!\n2\n", 3, "row 2, column 'column 1': '#DIV/0!' is not a number"),
        ("1\nabc\n2\n", 3, "'abc' is not a number"),
        ("oak\nyew\n", 2, "holds no numbers"),
        ("p;q\n1,234;2,500\n", 1, "fraction or thousands"),
        ("", 1, "is empty"),
    ],
)
def test_a_doubt_is_refused(tmp_path, content, n, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(tmp_path, content, n)


@pytest.mark.parametrize(("array", "cause"), [([1, None], "pickled"), (["a"], "not real numbers")])
def test_npy_must_hold_numbers(tmp_path, array, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(tmp_path, lambda path: np.save(path, np.array(array)), name="y.npy")


def test_a_number_that_would_be_read_as_zero_is_refused(tmp_path):
    (tmp_path / "f.txt").write_text("1.5\n0e-500\n2e-300\n")
    assert read_vector(tmp_path / "f.txt").tolist() == [1.5, 0, 2e-300]
    (tmp_path / "f.txt").write_text("1.5\n0\n-2e-400\n")
    with pytest.raises(InvalidInputError, match=r"row 3.*too small for float64"):
        read_vector(tmp_path / "f.txt")
