"""Pairs whose d is so large that it would swamp the objective, and so any relative gap.

If the optimum leaves such a pair short of its d, its multiplier is 1, and the size of d only adds a
constant to both bounds. The bounds are then kept without that constant.
"""

from typing import NamedTuple

import numpy as np

from compopt_gui.contract.records import Array

_GROSS = 100  # times the sum of the median d at a pair's two objects


class Outliers(NamedTuple):
    pairs: Array  # places in the list of pairs
    usual: Array  # for each, a d of the usual size


def gross_outliers(size: int, ends: Array, given: Array) -> Outliers:
    overall = float(np.median(given[given > 0])) if given.any() else 0.0
    if given.max() <= _GROSS * overall:
        return Outliers(np.zeros(0, np.intp), np.zeros(0))
    objects, values = ends.ravel(), given.repeat(2)
    degrees = np.bincount(objects, minlength=size)
    middles = degrees.cumsum() - degrees + (degrees - 1) // 2
    medians = values[np.lexsort((values, objects))[middles]]
    usual = medians[ends].sum(axis=1) + overall
    gross = np.flatnonzero(given > _GROSS * usual)
    return Outliers(gross, usual[gross])
