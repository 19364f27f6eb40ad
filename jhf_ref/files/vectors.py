"""Read one file of values by position, from Python."""

from pathlib import Path

from jhf_ref.files.accounting import settle
from jhf_ref.files.options import DEFAULTS, FileOptions
from jhf_ref.files.values import Expected, read_values
from jhf_ref.validation import Array


def read_vector(
    path: Path | str, n: int | None = None, *, options: FileOptions = DEFAULTS
) -> Array:
    """Read one value for each vertex, or one row of values, with NaN for what is missing.

    Parameters
    ----------
    path : path
        An array, or columns of text with or without a header and an index column.
    n : int, optional
        The number of vertices. It can show that empty lines, or a first row of `0`, are no values.
    options : FileOptions
        The commands' options, such as `FileOptions(decimal="comma")`.

    Returns
    -------
    ndarray of shape (n,), or (n, k) if there are several columns

    Raises
    ------
    InvalidInputError, TooLargeError
        If the file is damaged or ambiguous, does not have `n` rows, or is past a limit of size.

    Examples
    --------
    >>> _ = Path("y.csv").write_text('"","x"\\n"1",0.5\\n"2",NA\\n"3",1\\n')
    >>> read_vector("y.csv")
    array([0.5, nan, 1. ])
    """
    values = read_values(Path(path), options, Expected(n, are_labels=bool(options.unlabeled)))
    settle(values.path, values.unused, options, lambda line: None)
    return values.by_position(n)
