"""What the two LASSO paths share: they work from X'X while that is accurate, and then from X.

The normal equations are several times quicker, but square the condition number. At the first knot
that they cannot vouch for, the path is traced again by a QR factorisation of X, and goes on from
there. If even that runs out of digits, the path ends where it is still right.
"""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from compopt_gui.contract.errors import Interrupted
from compopt_gui.contract.records import Array
from compopt_gui.engines.interruptible import MULTIPLICATIONS, gram_matrix
from compopt_gui.engines.paths.design import LEAST_PIVOT, UNRESOLVED, Design
from compopt_gui.engines.paths.formulation import ROUNDING, Knot
from compopt_gui.engines.paths.groups import QrGroups
from compopt_gui.engines.paths.regression import Regression
from compopt_gui.engines.qp.box import Rows
from compopt_gui.engines.qp.cholesky import Cholesky
from compopt_gui.engines.qp.homotopy import Homotopy

_WIDE, _MOST_FOR_GRAM = 8, 5000  # with more columns a row, or in all, rows are made on demand
_FEWEST_AT_ONCE, _MOST_AT_ONCE = 16, 32
_SLOW_GRAM = 4 * MULTIPLICATIONS  # rows times columns squared
_LEAST_SHARE, _LEAST_WIDE_SHARE = 1e-8, 1e-13  # of |Y|^2, in a sum of squares found from X'X
_MOST_GROWTH = 1e4  # of the terms of XW over Y, which cancel


class _GramRows(Rows):
    """X'X, a few rows at a time: one pass over X gives the next several that the path needs.

    Once `most` rows have been made, the whole matrix is.
    """

    def __init__(self, design: Array, most: float, interrupted: Interrupted) -> None:
        self._design, self._used, self._most, self._interrupted = design, 0, most, interrupted
        self.stored = np.empty((int(min(2 * len(design), 2 * most)), design.shape[1]))
        self._at_once = min(max(len(design) // 8, _FEWEST_AT_ONCE), _MOST_AT_ONCE)
        self.slots = np.full(design.shape[1], -1)
        self.reach = np.zeros(design.shape[1])  # how far off each feature's entry looks

    def __getitem__(self, index: int) -> Array:
        if self.slots[index] < 0 and self._used >= self._most:
            super().__init__(gram_matrix(self._design, self._interrupted))
        elif self.slots[index] < 0:
            reach = np.where(self.slots < 0, self.reach, np.inf)
            reach[index] = -1
            soon = np.argpartition(reach, min(self._at_once, len(reach) - 1))[: self._at_once]
            soon = soon[reach[soon] < np.inf]
            first, self._used = self._used, self._used + len(soon)
            if self._used > len(self.stored):
                kept, self.stored = self.stored[:first], np.empty((3 * self._used, len(reach)))
                self.stored[:first] = kept
            np.matmul(self._design[:, soon].T, self._design, out=self.stored[first : self._used])
            self.slots[soon] = np.arange(first, self._used)
        return self.stored[self.slots[index]]


class Point(NamedTuple):
    """A knot, in the scaled units."""

    penalty: float
    sizes: Array  # each feature's largest |W|
    w: Array
    squares: float  # of the residuals
    states: Array
    last: bool


class Penalised(Regression):
    nonnegative = False

    @abstractmethod
    def _normal_path(self) -> Iterator[tuple[Point, Homotopy, Cholesky]]:
        """The knots by the normal equations, each with the homotopy and factor that gave it."""

    @abstractmethod
    def _states(self, groups: QrGroups) -> Array:
        """The items' states, as `Terms` knows them."""

    @abstractmethod
    def _knot(self, point: Point) -> Knot:
        """The point in the method's own terms."""

    @cached_property
    def noise(self) -> float:
        return ROUNDING * (np.sqrt(self.total) or 1.0)

    @cached_property
    def gram(self) -> Rows:
        x, interrupted = self.x.values, self.job.interrupted
        rows, columns = x.shape
        if columns > rows and columns > min(_WIDE * rows, _MOST_FOR_GRAM):
            return _GramRows(x, np.inf, interrupted)
        if rows * columns**2 > _SLOW_GRAM and columns > 16 * _MOST_AT_ONCE:
            # The first knots need not wait for all of it.
            return _GramRows(x, columns / 32, interrupted)
        return Rows(gram_matrix(x, interrupted))

    def foresee(self, path: Homotopy) -> None:
        """Let the Gram matrix see which features, the path's first indices, are about to enter."""
        if isinstance(self.gram, _GramRows):
            self.gram.reach = path.watch.reach[: len(self.design.lengths)]

    def knots(self) -> Iterator[Knot]:
        reached = None
        for point, path, factor in self._normal_path():
            if not self._is_accurate(point, path, factor):
                break
            yield self._knot(reached := point)
        else:
            return
        for point in self._qr_path(reached):
            yield self._knot(point)

    @cached_property
    def _limits(self) -> tuple[Array, float, float]:
        """For `_is_accurate`: weights of the sizes, their largest sum, and the least squares."""
        design = self.design
        is_wide = len(design.lengths) >= design.freedom
        weights = np.minimum(design.lengths, design.magnitudes) + 1e-7 * design.magnitudes
        share = _LEAST_WIDE_SHARE if is_wide else _LEAST_SHARE
        return weights, _MOST_GROWTH * np.sqrt(self.total), share * self.total

    def _is_accurate(self, point: Point, path: Homotopy, factor: Cholesky) -> bool:
        weights, most, least_squares = self._limits
        if factor.least_pivot < LEAST_PIVOT or point.sizes.dot(weights) > most:
            return False
        if not point.last:
            return point.squares >= least_squares
        design, watch, targets = self.design, path.watch, self.y.values.shape[1]
        unknowns = len(factor.members)
        if unknowns >= targets * design.freedom or not self.total:
            return True
        if point.squares < least_squares:
            return False
        if unknowns == targets * np.count_nonzero(design.magnitudes):
            return True
        # A gradient of about 0 keeps a column out, but so it would one that is nearly dependent.
        slacks = np.minimum(watch.value - watch.low, watch.high - watch.value)
        slacks[factor.members] = np.inf
        if (slacks < -watch.tolerance).any():
            return False
        if not ((slacks < 1e3 * watch.tolerance) & (watch.tolerance < np.inf)).any():
            return True
        is_whole = np.array_equal(self.gram.slots, np.arange(len(self.gram.stored)))
        return is_whole and design.suits_normal_equations(self.gram.stored, self.job.interrupted)

    def _qr_path(self, reached: Point | None) -> Iterator[Point]:
        """The knots after `reached`, from X itself."""
        design, y = self.design.reduced(self.y.values, self.job.interrupted)
        groups = QrGroups(design, y, nonnegative=self.nonnegative)
        weights, most, _ = self._limits
        known = (1 - 1e-9) * reached.penalty if reached else np.inf
        for _ in groups.follow(0.0, self.job.interrupted):
            if groups.t > known:
                continue
            sizes, w, _ = groups.fit()
            states, last = self._states(groups), bool(groups.ended)
            penalty = (
                min(groups.t, float(np.nextafter(reached.penalty, 0))) if reached else groups.t
            )
            point = Point(penalty, sizes, w, groups.squares, states, last)
            self.suits_interior_point &= bool(sizes @ weights <= most)
            holds = design.holds(w, point.squares, self.total)
            if reached and not (holds and (not last or self._is_least(design, y, point))):
                self.unresolved, self.suits_interior_point = UNRESOLVED, False
                yield from self._shortened(reached, point)
                return
            yield (reached := point)

    def _is_least(self, design: Design, y: Array, point: Point) -> bool:
        """Is the last knot the least-squares fit, beyond doubt?"""
        if not point.squares:
            return True
        spectrum = design.spectrum(self.job.interrupted)
        least = spectrum.unexplained(y)
        if point.squares > 1.001 * least + 1e-26 * self.total and not self.nonnegative:
            return False
        return not spectrum.is_ambiguous(y, design.freedom)

    def _shortened(self, good: Point, bad: Point) -> Iterator[Point]:
        """The last point of a stretch at which lambda is still far above the rounding of G."""
        penalty = 1e3 * float(self.design.rounding.max() * np.sqrt(bad.squares))
        if bad.penalty < penalty < good.penalty:
            share = (penalty - bad.penalty) / (good.penalty - bad.penalty)
            w = bad.w + share * (good.w.reshape(bad.w.shape) - bad.w)
            ends = [bad.penalty**2, good.penalty**2]
            squares = float(np.interp(penalty**2, ends, [bad.squares, good.squares]))
            if self.design.holds(w, squares, self.total):
                yield Point(penalty, np.abs(w).max(axis=1), w, squares, good.states, True)
