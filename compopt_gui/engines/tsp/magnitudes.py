"""The sizes of an instance's distances, from which temperatures and tolerances follow."""

from typing import NamedTuple

import numpy as np

from compopt_gui.contract.records import Array

_JUMP = 1e4  # between sorted distances; beyond it they are of another kind, such as forbidden arcs
_ALIKE = 1e-3  # values that differ by less than this share have a common offset
_LAST_DIGITS = 1e-13  # values that differ by less than this share were meant to be equal


class Magnitudes(NamedTuple):
    nearest: float  # typical of the distance to a near neighbour, less any offset; above zero
    smallest: float  # of the nonzero absolute distances
    largest: float
    offset: float = 0.0  # a large part that all distances share


def magnitudes_of(table: Array, *, is_given: bool) -> Magnitudes:
    """From the distances among some cities, which are given as a matrix or else measured."""
    sizes = np.abs(table[table != 0])
    if not sizes.size:
        return Magnitudes(1.0, 1.0, 0.0)
    lengths = np.where(np.eye(len(table), dtype=bool), np.inf, table)
    least = lengths.min()
    offset = min(least, 0)
    if is_given and least > 0:
        excess = lengths[(lengths > least) & (lengths < least * (1 + _ALIKE))]
        is_varied = excess.size and excess.max() - least > min(_LAST_DIGITS * least, 1e-6)
        if (
            is_varied
            and excess.size > 0.5 * np.count_nonzero(lengths < 2 * least) >= len(table) / 4
        ):
            offset = least
    nearest = _typical_nearest(lengths - offset)
    return Magnitudes(nearest, float(sizes.min()), float(sizes.max()), float(max(offset, 0)))


def _typical_nearest(lengths: Array) -> float:
    nearest = np.sort(np.where(lengths > 0, lengths, np.inf))[:, :3]
    nearest = nearest[np.isfinite(nearest)]
    if not nearest.size:
        return 1.0
    ordered = np.sort(nearest)
    for last in np.flatnonzero(ordered[1:] > _JUMP * ordered[:-1])[::-1]:
        beyond = nearest[nearest > ordered[last]]
        if 2 * len(beyond) > len(nearest) and np.ptp(beyond) > _ALIKE * beyond.min():
            break  # most are beyond the jump, and they are no constant that stands for "no road"
        if len(beyond) > 0.1 * len(nearest):
            nearest = nearest[nearest <= ordered[last]]
    return float(np.minimum(nearest, np.quantile(nearest, 0.9, method="lower")).mean())


def least_difference(table: Array) -> float:
    """Return the least difference between two distances, apart from any in their last digits."""
    values = np.unique(table)
    steps = np.diff(values)
    return float(steps[steps > _LAST_DIGITS * np.abs(values[1:])].min(initial=np.inf))
