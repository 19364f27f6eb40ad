import numpy as np
import pytest
from scipy import io, sparse

from jhf_ref import InvalidInputError, TooLargeError
from jhf_ref.files.matrices import read_matrix

W = np.array([[1, 0.5, 0], [0.5, 1, 0.25], [0, 0.25, 1]])
WRITERS = {
    "dense.npy": lambda path: np.save(path, W),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(W)),
    "dense.npz": lambda path: np.savez_compressed(path, weights=W),
    "csr.npz": lambda path: sparse.save_npz(path, sparse.csr_array(W)),
    "coo.npz": lambda path: sparse.save_npz(path, sparse.coo_matrix(W)),
    "dense.mtx": lambda path: io.mmwrite(path, W),
    "sparse.mtx": lambda path: io.mmwrite(path, sparse.coo_array(W), symmetry="symmetric"),
}


@pytest.fixture(params=WRITERS)
def saved(request, tmp_path):
    WRITERS[request.param](tmp_path / request.param)
    return tmp_path / request.param


def test_every_format_gives_the_matrix(saved):
    matrix = read_matrix(saved, max_vertices=3)
    assert np.array_equal(sparse.csr_array(matrix).toarray(), W)


def test_too_many_vertices_are_refused(saved):
    with pytest.raises(TooLargeError, match="3 vertices is past the limit of 2"):
        read_matrix(saved, max_vertices=2)


def test_a_truncated_file_gets_one_line(saved):
    saved.write_bytes(saved.read_bytes()[:-12])
    with pytest.raises(InvalidInputError, match=r"\A[^\n]*cannot be read[^\n]*\Z"):
        read_matrix(saved, max_vertices=3)


def test_the_size_is_read_from_the_header_alone(tmp_path):
    with (tmp_path / "huge.npy").open("wb") as stream:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**5, 10**5)}
        np.lib.format.write_array_header_1_0(stream, header)
    with pytest.raises(TooLargeError, match="stored entries"):
        read_matrix(tmp_path / "huge.npy", max_vertices=10**6)


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("w.npy", lambda path: np.save(path, W.astype(object)), "pickled"),
        ("w.npy", lambda path: np.save(path, W[:2]), "square"),
        ("w.npz", lambda path: np.savez(path, W, W), "2 arrays"),
        ("w.npy", lambda path: None, "No such file"),
        (
            "w.npz",
            lambda path: np.savez(
                path, format="csr", shape=(2, 2), data=[1.0], indices=[7], indptr=[0, 1, 1]
            ),
            "must be < 2",
        ),
    ],
)
def test_a_bad_file_names_its_cause(tmp_path, name, write, cause):
    write(tmp_path / name)
    with pytest.raises(InvalidInputError, match=cause):
        read_matrix(tmp_path / name, max_vertices=10)


@pytest.mark.parametrize(
    ("kind", "entries", "cause"),
    [
        ("coordinate real symmetric", "2 2 1\n2 1 0,25", "'0,25'"),
        ("coordinate real symmetric", "2 2 1\n2 1 2.5D-01", "'2.5D-01'"),
        ("coordinate real symmetric", "2 2 1\n2 1 1 000", "not those of"),
        ("coordinate integer symmetric", "2 2 1\n2 1 1.5", "not those of"),
        ("coordinate pattern symmetric", "2 2 1\n2 1 0.5", "not those of"),
        ("coordinate real symmetric", "2 2 2\n2 1 0.5\n1 2 0.5", "given twice"),
        ("array real general", "2 2\n1\n0,5\n0,5\n1", "'0,5'"),
        ("array real hermitian", "2 2\n0\n1", "has 2 entries, and its header announces 3"),
        ("coordinate real general", "2 2 1\n0 1 1", "between 1 and 2"),
    ],
)
def test_an_entry_that_scipy_would_misread_is_refused(tmp_path, kind, entries, cause):
    (tmp_path / "w.mtx").write_text(f"%%MatrixMarket matrix {kind}\n{entries}\n")
    with pytest.raises(InvalidInputError, match=cause):
        read_matrix(tmp_path / "w.mtx", max_vertices=2)


def test_a_typed_mtx_file_is_read(tmp_path):
    text = "%%MatrixMarket matrix coordinate pattern symmetric\n% é\n\n2 2 1\n\n 2  1\n"
    (tmp_path / "w.mtx").write_text(text, encoding="utf-8", newline="\r\n")
    assert read_matrix(tmp_path / "w.mtx", max_vertices=2).toarray().tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("kind", "entries", "expected"),
    [
        ("coordinate integer symmetric", "2 2 1\n2 1 4e+05", [[0, 4e5], [4e5, 0]]),
        ("array real hermitian", "3 3\n1\n2\n3\n4\n5\n6", [[1, 2, 3], [2, 4, 5], [3, 5, 6]]),
        ("array real general", "2 2\n1\n2\n3\n4", [[1, 3], [2, 4]]),
        ("coordinate real general", "2 2 0", [[0, 0], [0, 0]]),
    ],
)
def test_entries_land_where_the_format_says(tmp_path, kind, entries, expected):
    (tmp_path / "w.mtx").write_text(f"%%MatrixMarket matrix {kind}\n{entries}\n")
    matrix = read_matrix(tmp_path / "w.mtx", max_vertices=3)
    assert sparse.csr_array(matrix).toarray().tolist() == expected
