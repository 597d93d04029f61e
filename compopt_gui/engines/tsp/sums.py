"""Sums that keep their small terms beside huge ones.

Kernels use compensated summation (Ogita, Rump and Oishi, 2005). Proofs use exact sums: terms that
are multiples of one power of two, and not too many times it, add up without rounding.

The inlined functions take `Roads.wide`. Where that is None, they keep no errors, and numba
does not even compile the code for that.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from compopt_gui.contract.records import Array
from compopt_gui.engines.jit import inline

LEAST_EXPONENT = -1074  # every float is a multiple of 2 to this power


class Sum(NamedTuple):
    rounded: float  # what plain addition gives
    error: float  # the sum of its rounding errors
    error_size: float  # the sum of their magnitudes


Wide = bool | None


@inline
def plus(wide: Wide, a: Sum, b: Sum) -> Sum:
    """Return a + b, with the rounding error from Knuth's TwoSum."""
    if wide is None:
        return Sum(a.rounded + b.rounded, 0.0, 0.0)
    rounded = a.rounded + b.rounded
    part = rounded - a.rounded
    error = (a.rounded - (rounded - part)) + (b.rounded - part)
    return Sum(rounded, a.error + b.error + error, a.error_size + b.error_size + abs(error))


@inline
def difference(wide: Wide, a: float, b: float) -> Sum:
    """Return a − b as a `Sum`. With b = 0, this is how a number becomes one."""
    if wide is None:
        return Sum(a - b, 0.0, 0.0)
    return plus(wide, Sum(a, 0.0, 0.0), Sum(-b, 0.0, 0.0))


@inline
def value_of(wide: Wide, total: Sum) -> float:
    """Return the sum with its error added back, or 0 where even that leaves its sign in doubt."""
    if wide is None:
        return total.rounded
    if abs(total.rounded) == np.inf:
        return total.rounded
    value = total.rounded + total.error
    return value if abs(value) > 1e-12 * total.error_size else 0.0


def leading_part(values: Array, exponent: int) -> Array:
    """Return the values rounded to multiples of 2^exponent. Subtracting these is exact."""
    return np.ldexp(np.rint(np.ldexp(values, -exponent)), exponent)


def exact_sum(values: Array) -> Fraction:
    total, bits = Fraction(0), 52 - len(values).bit_length()
    while largest := np.abs(values).max(initial=0):
        leading = leading_part(values, max(math.frexp(largest)[1] - bits, LEAST_EXPONENT))
        total, values = total + Fraction(leading.sum()), values - leading
    return total
