"""Places a further object without moving the rest: "Newbie" of Lu, Keles, Wright and Wahba.

It minimises sum |d_i - K_ii - c + 2 x_i'z| over |z|^2 <= c. K_ii is the whole kernel's, although
x_i has only the leading dimensions. Newton's method follows the central path of a barrier.
"""

import math

import numpy as np

from compopt_gui.contract.records import Array
from compopt_gui.engines.jit import allocating, kernel
from compopt_gui.engines.qp.cholesky import factorise, solve_in_place
from compopt_gui.engines.vectors import dot

_STAGES = 7  # each takes a tenth of the last one's barrier
_MOST_STEPS = 60
_CENTRED = 0.02  # the squared Newton decrement


@kernel
def _misses(rows: Array, b: Array, point: Array, misses: Array) -> float:
    """Fill in each anchor's residual at `point`, which is (z, c), and give c - |z|^2."""
    room = point[-1]
    for a in range(len(point) - 1):
        room -= point[a] ** 2
    for i in range(len(b)):
        miss = b[i]
        for a in range(len(point)):
            miss += rows[i, a] * point[a]
        misses[i] = miss
    return room


@kernel
def _barrier(misses: Array, room: float, mu: float) -> float:
    """sum |miss| / mu, smoothed by the barrier of each |miss| <= t with t minimised out."""
    if room <= 0:
        return np.inf
    height = -math.log(room)
    for i in range(len(misses)):
        w = math.sqrt(1 + (misses[i] / mu) ** 2)
        height += w - math.log(1 + w)
    return height


@kernel
def _derivatives(
    rows: Array, misses: Array, point: Array, room: float, mu: float, slope: Array, bend: Array
) -> None:
    last = len(point) - 1
    for a in range(last + 1):
        slope[a] = (-1.0 if a == last else 2 * point[a]) / room
        for e in range(a + 1):
            bend[a, e] = slope[a] * slope[e] + (2 / room if a == e < last else 0.0)
    for i in range(len(misses)):
        u = misses[i] / mu
        w = math.sqrt(1 + u * u)
        first, second = u / ((1 + w) * mu), 1 / (w * (1 + w) * mu * mu)
        for a in range(last + 1):
            slope[a] += first * rows[i, a]
            for e in range(a + 1):
                bend[a, e] += second * rows[i, a] * rows[i, e]
    for a in range(last + 1):
        bend[a, a] *= 1 + 1e-13


@allocating
def _locate(rows: Array, b: Array) -> tuple[Array, Array]:
    """The (z, c) that minimises sum |b + rows (z, c)|, for b of about 1, and the residuals."""
    size = rows.shape[1]
    point, trial, misses = np.zeros(size), np.empty(size), np.empty(len(b))
    slope, bend = np.empty(size), np.empty((size, size))
    step, factor = np.empty(size), np.empty((size, size))
    point[-1] = 1.0
    room = _misses(rows, b, point, misses)
    for stage in range(_STAGES):
        mu = 0.1 ** (stage + 1)
        height = _barrier(misses, room, mu)
        for _ in range(_MOST_STEPS):
            _derivatives(rows, misses, point, room, mu, slope, bend)
            for a in range(size):
                step[a] = slope[a]
            factorise(factor, bend)
            solve_in_place(factor, step)
            decrement, length = dot(step, slope), 1.0
            if decrement < _CENTRED:
                break
            for _ in range(_MOST_STEPS):
                for a in range(size):
                    trial[a] = point[a] - length * step[a]
                room = _misses(rows, b, trial, misses)
                lower = _barrier(misses, room, mu)
                if lower <= height - 0.1 * length * decrement:
                    point, trial, height = trial, point, lower
                    break
                length /= 2
            else:  # rounding leaves nothing to gain
                room = _misses(rows, b, point, misses)
                break
    return point, misses


def place(anchors: Array, norms: Array, given: Array) -> tuple[Array, float, float]:
    """A newcomer's z and c, and its mean misfit, from its anchors' x_i, K_ii and d_i."""
    unit = float(given.sum() + norms.sum()) / (2 * len(given)) or 1.0
    rows = np.full((len(given), anchors.shape[1] + 1), -1.0)
    rows[:, :-1] = anchors * (2 / math.sqrt(unit))
    point, misses = _locate(rows, (given - norms) / unit)
    return point[:-1] * math.sqrt(unit), point[-1] * unit, float(np.abs(misses).mean()) * unit
