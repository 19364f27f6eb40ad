"""One weight for each edge, from the rows that give it."""

from functools import cached_property

import numpy as np
from scipy import sparse

from jhf_ref.files.accounting import Kind, Unused
from jhf_ref.files.edges.roles import Roles
from jhf_ref.files.options import FileOptions
from jhf_ref.files.sheets import Sheet
from jhf_ref.validation import Array
from jhf_ref.validation.symmetry import ASYMMETRY_ROUND_OFF


def is_one_way(options: FileOptions) -> bool:
    """Whether a row and its reverse are two edges."""
    return options.directed or options.symmetrize is not None


class Rows:
    """The rows of an edge list: the `places` of their ends among the ids, and their `weights`."""

    def __init__(
        self, sheet: Sheet, roles: Roles, options: FileOptions, places: Array, weights: Array
    ) -> None:
        self.options = options
        self._sheet = sheet
        self._roles = roles
        self._places = places
        self._weights = weights
        self._n = int(places.max()) + 1
        self._i, self._j = places
        if not is_one_way(options):
            self._i = places.min(axis=0)
            self._j = places.max(axis=0)
        self._sums = sparse.csr_array((weights, (self._i, self._j)), (self._n, self._n))
        self._has_repeats = self._sums.nnz < len(weights)

    def merged(self) -> sparse.coo_array:
        """Each edge once. Unless repeats add up, they must agree on the weight."""
        if not self._has_repeats or self.options.repeats == "sum":
            return self._sums.tocoo()
        self._refuse_two_weights()
        is_first = self._first == np.arange(len(self._first))
        ends = self._i[is_first], self._j[is_first]
        return sparse.coo_array((self._weights[is_first], ends), self._sums.shape)

    def distinctions(self, declaration: str) -> list[Unused]:
        """What says that repeated rows are more than copies: a comment, or an unused column."""
        if not self._has_repeats or self.options.repeats:
            return []
        if declaration:
            return [Unused(Kind.RECORDS, declaration)]
        # Both directions of one edge may differ in what they say of the source and of the target.
        is_same_way = self._places[0] == self._places[0, self._first]
        found = []
        for column in self._roles.others:
            plain = self._sheet.plain(column)
            values = self._sheet.column(column) if plain is None else np.nan_to_num(plain)
            differs = values != values[self._first]
            if (differs & is_same_way).any() or (plain is not None and differs.any()):
                found.append(Unused(Kind.RECORDS, self._sheet.header[column]))
        return found

    def all_have_reverses(self) -> bool:
        is_edge = np.ones(len(self._weights), dtype=bool)
        pattern = sparse.csr_array((is_edge, tuple(self._places)), self._sums.shape)
        return not (pattern != pattern.T).nnz

    @cached_property
    def _first(self) -> Array:
        """For each row, the first that gives the same edge."""
        pairs = self._i.astype(np.int64) * self._n + self._j
        order = np.argsort(pairs)
        starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        first = np.empty_like(order)
        first[order] = np.repeat(
            np.minimum.reduceat(order, starts), np.diff(starts, append=len(order))
        )
        return first

    def _refuse_two_weights(self) -> None:
        earlier = self._weights[self._first]
        differs = abs(self._weights - earlier) > ASYMMETRY_ROUND_OFF * earlier
        if self._roles.weight is None or not differs.any():
            return
        row = int(differs.argmax())
        first = self._first[row]
        remedies = ["give it one weight", "give --repeats sum to add them up"]
        if self._places[0, row] != self._places[0, first]:
            remedies += ["--directed to keep both directions", "--symmetrize mean or max"]
        problem = f"differs from this edge's weight in row {self._sheet.lines[first]}"
        raise self._sheet.fault(row, self._roles.weight, problem, *remedies)
