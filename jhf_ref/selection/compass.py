"""A search that scores only the cells around the best so far, while the error falls.

References
----------
Kolda, Lewis and Torczon, "Optimization by Direct Search" (2003), as cited by pagmo's solver.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from jhf_ref.selection.grid import Cell, Scores

_TRIED_LAST = 2  # the smallest values of a default grid, since a small γ takes the most steps
_WORTH_A_STEP = 0.1  # standard errors


@dataclass(frozen=True, eq=False)
class CompassSearch:
    """`score_cell` fills in one cell of `scores`."""

    scores: Scores
    score_cell: Callable[[Cell], None]
    progress: Callable[[str], None]
    _tried: set[Cell] = field(default_factory=set)

    def run(self) -> None:
        typical = self._best
        self._lowers_the_error([typical])
        if self.scores.error[typical] == 0:  # Nothing can beat it.
            return
        # An error rate can be level over many values and fall beyond them, so try their range.
        every_other = range(len(self.scores.grid.values) - 1, _TRIED_LAST - 1, -2)
        self._lowers_the_error([Cell(typical.setting, value) for value in every_other])
        for stride in (2, 1):
            while self._lowers_the_error(self._around_the_best(stride)):
                pass
        # The best γ falls with the bandwidth, so the smallest values are also tried diagonally.
        while 0 < self._best.value <= _TRIED_LAST:
            smaller = self._best.moved(values=-1)
            if not self._lowers_the_error([smaller, smaller.moved(settings=-1)]):
                break

    @property
    def _best(self) -> Cell:
        return self.scores.ranking()[0]

    def _around_the_best(self, stride: int) -> list[Cell]:
        along_values = [self._best.moved(values=step) for step in (stride, -stride)]
        along_settings = [self._best.moved(settings=step) for step in (stride, -stride)]
        return [cell for cell in along_values + along_settings if cell.value >= _TRIED_LAST]

    def _lowers_the_error(self, cells: list[Cell]) -> bool:
        """Score the new ones, and say whether the least error fell by enough to go on."""
        grid = self.scores.grid
        before = self._best
        for cell in cells:
            if cell in grid and cell not in self._tried:
                self._tried.add(cell)
                count = f"{len(self._tried)} of at most {grid.distance.size}"
                self.progress(f"cross-validating: setting {count}")
                self.score_cell(cell)
        gain = self.scores.error[before] - self.scores.error[self._best]
        return bool(gain > _WORTH_A_STEP * self.scores.standard_error[before])
