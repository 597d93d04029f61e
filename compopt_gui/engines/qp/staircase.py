"""Programs in which each variable z has a convex, piecewise linear penalty.

The penalty's slope g, drawn against z, is a staircase, and the optimality conditions put each pair
(z, g) on its own. Bounds, L1 terms and the signs of multipliers are all staircases. One is written
as seven edges, with places of z and levels of g in turn:

    -inf, level, place, level, place, level, +inf

In state s, from 0 to 4, edge s + 1 holds one of the pair, and the other moves between edges s and
s + 2. In even states z moves, and is called basic. The levels are linear in t.
"""

import numpy as np

from compopt_gui.contract.errors import Interrupted
from compopt_gui.contract.records import Array
from compopt_gui.engines.qp.homotopy import Homotopy

LEVELS = slice(1, 6, 2)
_GOLDEN = 0.6180339887498949


def stairs_of(size: int, *edges: Array | float) -> Array:
    """Staircases whose edges begin with these, after -inf, and go on with +inf."""
    stairs = np.full((size, 7), np.inf)
    for column, edge in enumerate((-np.inf, *edges)):
        stairs[:, column] = edge
    return stairs


class Staircase(Homotopy):
    """`stairs + t * drift` are the edges."""

    def __init__(self, stairs: Array, drift: Array, state: Array, t: float) -> None:
        super().__init__(state, t)
        self.held, self.held_rate = np.zeros((2, len(state)))  # the edge that holds: at t = 0
        self.climb(stairs, drift, t)

    @property
    def basic(self) -> Array:
        return self.state & 1 == 0

    def climb(self, stairs: Array, drift: Array, t: float) -> None:
        """Take up other staircases, in the same states."""
        self.stairs, self.drift, self.t = stairs, drift, t
        self.seat(np.arange(len(self.state)))

    def seat(self, index: Array | int) -> None:
        """Set the limits that go with the state of an index, or of several."""
        state, watch, stairs, drift = self.state[index], self.watch, self.stairs, self.drift
        self.held[index], self.held_rate[index] = stairs[index, state + 1], drift[index, state + 1]
        watch.low_rate[index], watch.high_rate[index] = drift[index, state], drift[index, state + 2]
        watch.low[index] = stairs[index, state] + self.t * drift[index, state]
        watch.high[index] = stairs[index, state + 2] + self.t * drift[index, state + 2]

    def step_over(self, index: int, side: int) -> None:
        """Turn the corner: what was held now moves."""
        self.watch.value[index] = self.held[index] + self.t * self.held_rate[index]
        self.state[index] += side
        self.seat(index)
        self.bent = True

    def settle(self, interrupted: Interrupted) -> str | None:
        """Find the optimum at t from states whose basic variables are within their limits.

        The levels are moved apart until the present point is optimal, and a homotopy brings them
        back. The answer is None, or else "infeasible" or "unbounded".
        """
        self.refresh()
        stairs, drift, t, watch = self.stairs, self.drift, self.t, self.watch
        below, above = watch.low - watch.value, watch.value - watch.high
        worst = np.maximum(below, above)[~self.basic].max(initial=0)
        if worst == 0:
            return None
        uneven = 0.01 * worst * (1 + np.arange(len(below)) * _GOLDEN % 1)  # so that nothing ties
        offset = np.arange(7)[LEVELS] - self.state[:, None]
        lower, raise_ = ((np.maximum(over, 0) + uneven)[:, None] for over in (below, above))
        widening = np.zeros_like(drift)
        widening[:, LEVELS] = np.where(offset <= 0, -lower, raise_) * ~self.basic[:, None]
        self.climb(stairs + t * drift, widening, 1.0)
        for _ in self.follow(0.0, interrupted):
            pass
        self.climb(stairs, drift, t)
        return None if self.ended == "end" else self.ended
