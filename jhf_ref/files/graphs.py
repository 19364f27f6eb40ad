"""Read a graph from a matrix file or an edge list."""

from pathlib import Path

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.edge_lists import read_numbered_edges
from jhf_ref.files.matrices import MATRIX_SUFFIXES, read_matrix
from jhf_ref.files.tables.wording import without_flags
from jhf_ref.validation import Weights, checked_weights

__all__ = ["read_graph"]


def read_graph(path: Path | str, *, max_vertices: int = 10_000_000) -> Weights:
    """Read the weight matrix W, with the diagonal that the file gives it.

    Parameters
    ----------
    path : path
        A `.npy`, `.npz` or `.mtx` matrix. Any other file is a list of edges between vertices that
        are numbered from 0 or from 1, each edge in one direction or each in both.
    max_vertices : int
        A larger graph is refused.

    Returns
    -------
    ndarray or scipy.sparse.csr_array of shape (n, n)
        As `checked_weights` leaves it: float64, symmetric, with a loop on each isolated vertex.

    Raises
    ------
    InvalidInputError
        If the file is damaged or ambiguous, or W is not symmetric, finite and nonnegative.
    TooLargeError
        If it is past a limit of size.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "edges.csv").write_text("from,to,weight\\n1,2,0.5\\n2,3,2\\n")
    ...     read_graph(Path(folder, "edges.csv")).toarray()
    array([[0. , 0.5, 0. ],
           [0.5, 0. , 2. ],
           [0. , 2. , 0. ]])
    """
    path = Path(path)
    with without_flags():
        if path.suffix.lower() in MATRIX_SUFFIXES:
            W = read_matrix(path, max_vertices=max_vertices)
        else:
            W = read_numbered_edges(path, max_vertices)
    try:
        return checked_weights(W)
    except InvalidInputError as refusal:
        raise InvalidInputError(f"{path}: {refusal} (counting from 0)") from None
