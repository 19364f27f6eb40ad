"""What an expression in letters means on an actual graph, computed with sympy's own matrices."""

from functools import cache
from random import Random

import sympy

from proofs_check.algebra.letters import Inverse, Reciprocal, RowSums, Trace, Unknown


class Meaning:
    """Vertices below `labeled` are L. A letter that is not the graph's gets seeded integers."""

    def __init__(self, W, labeled, gamma, given=None):
        W = sympy.Matrix(W)
        at = {"L": slice(0, labeled), "U": slice(labeled, W.rows)}
        self.size = {"L": labeled, "U": W.rows - labeled, "1": 1, "Y": 1, "T": 2}

        def degrees(rows, columns):
            return sympy.diag(*map(sum, W[rows, columns].tolist()))

        self.given = {
            **{f"W_{r}{c}": W[at[r], at[c]] for r, c in ("LL", "LU", "UU")},
            **{f"D_{r}{r}": degrees(at[r], slice(None)) for r in "LU"},
            **{f"D̃_{r}{c}": degrees(at[r], at[c]) for r, c in ("LU", "UL")},
            **{f"1_{r}": sympy.ones(self.size[r], 1) for r in "LU"},
            "G": gamma * sympy.eye(self.size["U"]),
            "gamma": sympy.Matrix([gamma]),
            **(given or {}),
        }
        self.letter = cache(self._letter)

    def __call__(self, A):
        blocks = {
            (r, c): sympy.zeros(self.size[r], self.size[c]) for r in A.rows for c in A.columns
        }
        for word, a in A.terms:
            product = sympy.eye(self.size[word.row])
            for letter in word.letters:
                product = product @ self.letter(letter)
            for scalar, power in word.scalars:
                product = self.letter(scalar)[0] ** power * product
            blocks[word.row, word.column] += sympy.Rational(a) * product
        return sympy.Matrix([[blocks[r, c] for c in A.columns] for r in A.rows])

    def _letter(self, letter):
        if isinstance(letter, Inverse):
            starts = {
                part: sum(map(self.size.get, letter.of.rows.partition(part)[0])) for part in "LU"
            }
            i, j = (starts[part] if len(letter.of.rows) > 1 else 0 for part in letter[1:])
            return self(letter.of).pinv()[
                i : i + self.size[letter.row], j : j + self.size[letter.column]
            ]
        if isinstance(letter, Reciprocal):
            return self(letter.of).pinv()
        if isinstance(letter, RowSums):
            return sympy.diag(*map(sum, self(letter.of).tolist()))
        if isinstance(letter, Trace):
            return sympy.Matrix([self(letter.of).trace()])
        if isinstance(letter, Unknown):
            return self._named(letter.name, "1", "1")
        if letter.name.endswith("ᵀ"):
            return self._named(letter.transposed_name, letter.column, letter.row).T
        return self._named(letter.name, letter.row, letter.column)

    def _named(self, name, row, column):
        random = Random(name)
        drawn = sympy.Matrix(self.size[row], self.size[column], lambda *_: random.randint(-9, 9))
        return self.given.get(name, drawn)
