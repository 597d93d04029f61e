"""The homotopy for bounds, L1 terms and at most one equality, on an updated Cholesky factor.

    minimise 1/2 z'Qz + c'z + penalties(z, t)   subject to   a'z = budget

With the equality's multiplier m, the penalties' slopes are g = -(Qz + c + m a).
"""

from typing import NamedTuple

import numpy as np

from compopt_gui.contract.records import Array
from compopt_gui.engines.jit import kernel
from compopt_gui.engines.qp.cholesky import Cholesky, backward, forward, solve_in_place
from compopt_gui.engines.qp.homotopy import Watch
from compopt_gui.engines.qp.staircase import Staircase
from compopt_gui.engines.vectors import dot, subtract_rows

_CANCELLED = 1e-7  # of a squared length


class Rows:
    """The rows of Q: row i is `stored[slots[i]]`, once it has been asked for."""

    def __init__(self, matrix: Array) -> None:
        self.stored = np.ascontiguousarray(matrix)
        self.slots = np.arange(len(matrix))

    def __getitem__(self, index: int) -> Array:
        return self.stored[self.slots[index]]

    def subtract(self, out: Array, indices: Array, weights: Array) -> None:
        """out -= weights @ Q[indices], for rows that have been asked for."""
        subtract_rows(out, self.stored, self.slots[indices], weights)


class Equality(NamedTuple):
    row: Array  # a, of +1 and -1
    budget: float
    weight: float  # Q + weight aa' is definite on the basic variables where Q alone may not be


@kernel
def _solve(r: Array, members: Array, row: Array | None, side: Array, spare: Array) -> float:
    """Solve Q z + m a = side and a'z = 0 on the members: z replaces `side`, and m is returned."""
    if row is None:  # numba compiles only the branch that the type selects
        solve_in_place(r, side)
        return 0.0
    bulk = side[0] * row[members[0]]  # taken out first, so that a z that stands still does exactly
    for i in range(len(side)):
        spare[i] = row[members[i]]
        side[i] -= bulk * spare[i]
    forward(r, side)
    forward(r, spare)
    rest, squared = 0.0, dot(spare, spare)
    for _ in range(2):
        share = dot(side, spare) / squared
        rest += share
        for i in range(len(side)):
            side[i] -= share * spare[i]
        if dot(side, side) >= _CANCELLED * share**2 * squared:  # or else a'z = 0 needs refining
            break
    backward(r, side)
    return bulk + rest


@kernel
def _aim(
    r: Array, members: Array, row: Array | None, q: Array, slots: Array, held_rate: Array,
    rate: Array, work: Array, chosen: Array,
) -> float:  # fmt: skip
    size = len(members)
    side = work[0, :size]
    for i in range(size):
        side[i], chosen[i] = -held_rate[members[i]], slots[members[i]]
    multiplier_rate = _solve(r, members, row, side, work[1, :size])
    for i in range(len(rate)):
        rate[i] = 0.0 if row is None else -multiplier_rate * row[i]
    subtract_rows(rate, q, chosen, side)
    for i in range(size):
        rate[members[i]] = side[i]
    return multiplier_rate


@kernel
def _pairs(
    watch: Watch, state: Array, held: Array, held_rate: Array, t: float, z: Array, g: Array
) -> None:
    for i in range(len(state)):
        fixed, moving = held[i] + t * held_rate[i], watch.value[i]
        if state[i] & 1:
            z[i], g[i] = fixed, moving
        else:
            for limit, way in ((watch.low[i], -1), (watch.high[i], 1)):
                if way * (limit - moving) < 1e-3 * watch.tolerance[i]:
                    moving = limit
            z[i], g[i] = moving, fixed


class BoxProgram(Staircase):
    """It starts with no basic variable, or with one that makes up the equality's budget."""

    def __init__(
        self,
        q: Rows,
        c: Array,
        stairs: Array,
        drift: Array,
        state: Array,
        t: float,
        tolerances: tuple[Array | float, Array | float],  # of z, and of g
        equality: Equality | None = None,
    ) -> None:
        super().__init__(stairs, drift, state, t)
        self.q, self.c, self.equality = q, c, equality
        self.factor = Cholesky()
        self.multiplier = self.multiplier_rate = 0.0
        self._row = equality.row if equality else None
        self._work, self._chosen = np.zeros((2, len(c))), np.zeros(len(c), np.int64)
        self._tolerances = np.array([np.broadcast_to(one, c.shape) for one in tolerances])
        self.watch.tolerance[:] = self._tolerances[state & 1, np.arange(len(c))]
        if equality:
            (index,) = np.flatnonzero(self.basic).tolist()
            others = np.where(self.basic, 0, self.held) @ equality.row
            self.watch.value[index] = (equality.budget - others) * equality.row[index]
            self._enter(index)

    def pairs(self) -> tuple[Array, Array]:
        """The variables z, and their penalties' slopes g."""
        z, g = np.empty(len(self.c)), np.empty(len(self.c))
        _pairs(self.watch, self.state, self.held, self.held_rate, self.t, z, g)
        return z, g

    def aim(self) -> None:
        self.multiplier_rate = self._respond(self.held_rate, self.watch.rate)

    def move(self, change: float) -> None:
        super().move(change)
        self.multiplier += change * self.multiplier_rate

    def cross(self, index: int, side: int) -> None:
        self.step_over(index, side)
        leaves = self.state[index] & 1
        self.watch.tolerance[index] = self._tolerances[leaves, index]
        if leaves:
            self.factor.remove(index)
        else:
            self._enter(index)

    def refresh(self) -> None:
        watch, members = self.watch, self.factor.members
        self.seat(np.arange(len(self.c)))
        z, wanted = self.pairs()
        g, used = -self.c, np.flatnonzero(z)
        self.q.subtract(g, used, z[used])
        change = np.empty(len(g))
        self.multiplier = self._respond(wanted - g, change)
        mended, give = z[members] + change[members], watch.tolerance[members]
        if ((mended >= watch.low[members] - give) & (mended <= watch.high[members] + give)).all():
            watch.value[:], z[members] = g + change, mended
        else:
            watch.value[:] = g if self._row is None else g - self.multiplier * self._row
        watch.value[members] = z[members]

    def _respond(self, slope_change: Array, change: Array) -> float:
        """For a change in the basic variables' slopes g, fill in the `change` of those variables
        and of the others' slopes. Return the change of the multiplier."""
        return _aim(
            self.factor.r, self.factor.members, self._row, self.q.stored, self.q.slots,
            slope_change, change, self._work, self._chosen,
        )  # fmt: skip

    def _enter(self, index: int) -> None:
        row, members = self.q[index], self.factor.members
        column, diagonal = row[members], row[index]
        if self.equality:
            column += self.equality.weight * self.equality.row[index] * self.equality.row[members]
            diagonal += self.equality.weight
        self.factor.append(index, column, diagonal)
