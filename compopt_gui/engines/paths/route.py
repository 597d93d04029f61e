"""A path as its knots, and what lies between them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from compopt_gui.contract.records import Array


class Route(NamedTuple):
    """A place on it is a knot's number, with a fraction for the way to the next knot."""

    knots: Array
    solutions: Array
    intercepts: Array  # a number or a row for each knot
    objectives: Array
    slopes: Array  # of the objective against the parameter, on leaving each knot

    @classmethod
    def of(cls, result: Mapping[str, Any]) -> "Route":
        return cls(*(np.asarray(result[key], float) for key in cls._fields))

    @classmethod
    def through(cls, knots: Sequence[Any], solutions: Array) -> "Route":
        """From records of the knots' parameter, intercept, objective and slope."""
        values, intercepts, objectives, slopes = (
            np.array([getattr(knot, name) for knot in knots], float)
            for name in ("parameter", "intercept", "objective", "slope")
        )
        if knots and intercepts.shape[1] <= 1:
            intercepts = intercepts.sum(axis=1)
        return cls(values, solutions, intercepts, objectives, slopes)

    def place(self, value: Any) -> Any:
        """Where the parameter has this value or these, or else the nearer end."""
        way = 1 if self.knots[-1] >= self.knots[0] else -1
        return np.interp(way * np.asarray(value), way * self.knots, np.arange(len(self.knots)))

    def has_passed(self, value: Any) -> Any:
        """Does this value of the parameter, or each of these, come no later than the last knot?"""
        first, last = self.knots[0], self.knots[-1]
        return (value == last) | ((last - value) * (last - first) > 0)

    def objective(self, value: Any) -> Any:
        """The value function: quadratic between knots, and linear beyond the ends."""
        knot = np.asarray(self.place(value)).astype(int)
        after = np.minimum(knot + 1, len(self.knots) - 1)
        gone, span = value - self.knots[knot], self.knots[after] - self.knots[knot]
        share = np.clip(gone / np.where(span == 0, np.inf, span), 0, 1)
        # Weighted so that a vast objective at the far knot costs no digits at the near one.
        own = self.objectives[knot] * (1 + share) + gone * self.slopes[knot]
        return own * (1 - share) + self.objectives[after] * share**2

    def samples(self, most: int) -> Array:
        """Evenly spread places, which include every knot if there is room."""
        last = len(self.knots) - 1
        between = most // max(last, 1)
        return np.arange(last * between + 1) / between if between else np.linspace(0, last, most)


def blend(series: Array, place: Any) -> Any:
    """Something that has an entry for each knot and is linear between them, at some places."""
    knot = np.asarray(place).astype(int)
    after = np.minimum(knot + 1, len(series) - 1)
    share = np.reshape(place - knot, knot.shape + (1,) * (series.ndim - 1))
    return series[knot] + share * (series[after] - series[knot])
