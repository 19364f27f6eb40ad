"""The rows of a file that has no ids, where an empty line or a first 0 shifts all the others."""

import numpy as np

from jhf_ref.errors import InvalidInputError
from jhf_ref.files.cells import counts_rows
from jhf_ref.files.sheets import Sheet, line_lengths
from jhf_ref.files.text import Text
from jhf_ref.files.values.record import Expected
from jhf_ref.validation import Array


def rows_in_order(sheet: Sheet, cells: Array, has_header: bool, expected: Expected) -> Array:
    """The rows of `cells`, with the gaps between them, and without a header of pandas' own."""
    text = sheet.text
    n = expected.n
    # An empty line may be a gap, as Julia and Excel write it. pandas writes "" or a bare comma.
    is_written = line_lengths(sheet.body, b" \t") > 0
    lines = np.full((len(is_written), cells.shape[1]), np.nan)
    lines[sheet.lines - sheet.start] = cells
    comments = [number - sheet.start for number, _ in text.comments if number >= sheet.start]
    lines = np.delete(lines, comments, axis=0)
    is_written = np.delete(is_written, comments)
    values = _with_gaps(text, lines, is_written, n)
    if has_header or len(sheet) == 1 or not (is_written[0] and counts_rows(sheet.top[0], [0])):
        return values

    # pandas calls nameless columns 0, 1, ..., and writes a float with its point.
    below = _with_gaps(text, lines[1:], is_written[1:], n)
    are_floats = not any(cell.lstrip("-").isdecimal() for row in sheet.top[1:] for cell in row)
    is_complete = is_written.sum() == n and (np.isnan(values).any() or not expected.are_labels)
    may_be_header = are_floats if n is None else len(below) == n and not is_complete
    if not may_be_header:
        return values
    if are_floats and n not in (None, len(values)):
        return below
    if text.options.values_header is None:
        cause = f"{text.path}: the first row may be values, or the header that pandas writes"
        raise InvalidInputError(cause, "give --values-header or --no-values-header")
    return below if text.options.values_header else values


def _with_gaps(text: Text, lines: Array, is_written: Array, n: int | None) -> Array:
    """The rows of values. Empty lines are gaps, unless the other lines already number n."""
    if is_written.sum() == n:
        return np.asarray(lines[is_written])
    filled = len(is_written) - is_written[::-1].argmax()
    if n is None:
        if filled < len(lines):
            cause = f"{text.path} ends in empty lines, which may or may not be missing values"
            raise InvalidInputError(cause, "write NaN in them", "remove them")
        return lines
    if text.worksheet:  # A worksheet has no last line.
        lines = np.pad(lines, ((0, n), (0, 0)), constant_values=np.nan)
    return lines[:n] if filled <= n <= len(lines) else lines[:filled]
