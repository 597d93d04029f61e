"""A Cholesky factor R'R that follows its matrix as rows and columns come and go.

The updates are those of Golub and Van Loan, "Matrix Computations", section 6.5.4.
"""

from math import hypot, sqrt

import numpy as np

from compopt_gui.contract.records import Array
from compopt_gui.engines.jit import inline, kernel, vectorised
from compopt_gui.engines.vectors import dot

_LEAST_PIVOT = 1e-14  # of the diagonal


@inline
def _four_rows(r: Array, first: int) -> tuple[Array, Array, Array, Array]:
    """Return rows `first` to `first + 3`, to the right of their diagonal block."""
    end = first + 4
    return r[first, end:], r[first + 1, end:], r[first + 2, end:], r[first + 3, end:]


@vectorised
def forward(r: Array, x: Array) -> None:
    """Solve R'x = x in place. Four rows at a time save passes over x."""
    for first in range(0, len(x), 4):
        end = min(first + 4, len(x))
        for i in range(first, end):
            x[i] = solved = x[i] / r[i, i]
            for j in range(i + 1, end):
                x[j] -= solved * r[i, j]
        if end < len(x):
            rest, (p, q, u, v) = x[end:], _four_rows(r, first)
            a, b, c, d = x[first], x[first + 1], x[first + 2], x[first + 3]
            for j in range(len(rest)):
                rest[j] -= a * p[j] + b * q[j] + c * u[j] + d * v[j]


@vectorised
def backward(r: Array, x: Array) -> None:
    """Solve Rx = x in place."""
    for first in range((len(x) - 1) // 4 * 4, -1, -4):
        end = min(first + 4, len(x))
        if end < len(x):
            known, (p, q, u, v) = x[end:], _four_rows(r, first)
            a, b, c, d = x[first], x[first + 1], x[first + 2], x[first + 3]
            for j in range(len(known)):
                solved = known[j]
                a, b = a - p[j] * solved, b - q[j] * solved
                c, d = c - u[j] * solved, d - v[j] * solved
            x[first], x[first + 1], x[first + 2], x[first + 3] = a, b, c, d
        for i in range(end - 1, first - 1, -1):
            rest = x[i]
            for j in range(i + 1, end):
                rest -= r[i, j] * x[j]
            x[i] = rest / r[i, i]


@kernel
def solve_in_place(r: Array, x: Array) -> None:
    """Solve R'Rx = x."""
    forward(r, x)
    backward(r, x)


@kernel
def _append(r: Array, column: Array, diagonal: float) -> None:
    size = len(column)
    forward(r, column)
    for i in range(size):
        r[i, size] = column[i]
    pivot = abs(diagonal - dot(column, column))  # one below 0 is rounding, and shows its size
    r[size, size] = sqrt(max(pivot, _LEAST_PIVOT * diagonal, 1e-290))


@kernel
def factorise(r: Array, lower: Array) -> None:
    """Fill in R for the matrix of this lower triangle, which is used up."""
    for size in range(len(r)):
        _append(r, lower[size, :size], lower[size, size])


@vectorised
def _delete(r: Array, size: int, place: int) -> None:
    """Close the gap that a column leaves, and rotate what then lies below the diagonal away."""
    for i in range(place + 1):
        row = r[i, place:size]
        for j in range(len(row) - 1):
            row[j] = row[j + 1]
    for i in range(place, size - 1):
        upper, lower = r[i, i : size - 1], r[i + 1, i:size]
        length = hypot(upper[0], lower[1])
        cosine, sine = upper[0] / length, lower[1] / length
        for j in range(len(upper)):
            above, below = upper[j], lower[j + 1]
            upper[j], lower[j] = cosine * above + sine * below, cosine * below - sine * above


@kernel
def rank_one(r: Array, x: Array, sign: float) -> None:
    """Make R'R + sign x x' the matrix, which must stay definite. `x` is used up."""
    for i in range(len(x)):
        length = sqrt(r[i, i] ** 2 + sign * x[i] ** 2)
        cosine, sine = length / r[i, i], x[i] / r[i, i]
        r[i, i] = length
        row, rest = r[i, i + 1 :], x[i + 1 :]
        for j in range(len(rest)):
            row[j] = (row[j] + sign * sine * rest[j]) / cosine
            rest[j] = cosine * rest[j] - sine * row[j]


class Cholesky:
    """The factor of a semidefinite matrix's rows and columns `members`, in that order.

    A member that depends on the others gets the least pivot. A homotopy then moves so fast along
    the dependence that another member leaves before t has changed: that is the exchange by which
    it passes a singular matrix.
    """

    def __init__(self) -> None:
        self.r = np.zeros((0, 0))
        self._members = np.zeros(0, np.int64)
        self.members = self._members

    def append(self, member: int, column: Array, diagonal: float) -> None:
        """`column` has the matrix's entries between the newcomer and `members`, and is used up."""
        size = len(self.members)
        if size == len(self.r):
            room = 3 * size or 40
            smaller, self.r = self.r, np.empty((room, room))
            self.r[:size, :size], self._members = smaller, np.resize(self._members, room)
        _append(self.r, column, diagonal)
        self._members[size] = member
        self.members = self._members[: size + 1]

    def remove(self, member: int) -> None:
        size, place = len(self.members), int((self.members == member).argmax())
        _delete(self.r, size, place)
        self._members[place : size - 1] = self._members[place + 1 : size]
        self.members = self._members[: size - 1]

    def solve(self, side: Array) -> Array:
        """The solution, in place of the right-hand `side`."""
        solve_in_place(self.r, side)
        return side
