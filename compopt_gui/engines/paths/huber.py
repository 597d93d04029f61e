"""Huber's robust regression, from least squares down to L1 (Clark and Osborne, 1986).

A residual r costs r^2 / 2 up to gamma, and beyond that gamma |r| - gamma^2 / 2. The talk's program
has a variable for each row, but its equations come down to the inliers' normal equations.
"""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from compopt_gui.contract.errors import InputError, Interrupted, check_limit
from compopt_gui.contract.records import Array
from compopt_gui.contract.solver import Job
from compopt_gui.engines.interruptible import blocks, factorised, gram_matrix
from compopt_gui.engines.jit import kernel, vectorised
from compopt_gui.engines.paths.design import UNRESOLVED
from compopt_gui.engines.paths.formulation import (
    ROUNDING,
    Knot,
    Landing,
    RegressionParameters,
    at_option,
)
from compopt_gui.engines.paths.frame import Terms, pseudocode
from compopt_gui.engines.paths.instances import Observations
from compopt_gui.engines.paths.regression import Regression, numeric_targets
from compopt_gui.engines.paths.tracer import path_method
from compopt_gui.engines.qp.cholesky import forward, rank_one, solve_in_place
from compopt_gui.engines.qp.homotopy import Homotopy
from compopt_gui.engines.qp.interior_point import InteriorPoint
from compopt_gui.engines.vectors import dot, subtract_rows

MOST_ROWS = 100_000
_FULL_LEVERAGE = 1 - 1e-11
_UPDATES = 64  # between factorisations, at least
_ORTHOGONAL_ABOVE = 1e9  # with less margin over rounding, the basis leans towards the constant
_REFUSAL = f"There is no path: {UNRESOLVED}"

TERMS = Terms(
    symbol="γ",
    quantity="Coefficient",
    variables=lambda table: table.feature_names,
    item=lambda table, row: table.row_name(row),
    noun="row",
    active="Outliers",
    states={1: "Above the fit", -1: "Below the fit"},
    moves={
        (None, 1): "becomes an outlier above the fit",
        (None, -1): "becomes an outlier below the fit",
        (None, 0): "is an inlier again",
    },
    start="the fit is still that of least squares",
    end="the fit has the least sum of absolute residuals",
)


class HuberParameters(RegressionParameters):
    at: float | None = at_option("γ", low=0)


@kernel
def _aim(r: Array, basis: Array, order: Array, pull: Array, x_rate: Array, rate: Array) -> None:
    for j in range(len(pull)):
        x_rate[j] = pull[j]
    solve_in_place(r, x_rate)
    rate[:] = 0.0
    subtract_rows(rate, basis, order, x_rate)


class _Residuals(Homotopy):
    """The residuals y - x'U move. A state is the side on which a row is an outlier, or 0.

    The rows of U are orthonormal. The inliers' equations are U_I r_I + gamma pull = 0, where
    `pull` sums the outliers' columns of U with their signs.
    """

    def __init__(self, basis: Array, y: Array, interrupted: Interrupted) -> None:
        self.basis, self.y, self._interrupted = basis, y, interrupted
        self.x, self._x_rate = basis @ y, np.zeros(len(basis))
        residuals = y - self.x @ basis
        super().__init__(np.zeros(len(y), np.int8), float(np.abs(residuals).max()))
        self.t *= self.t > self._noise()
        self._order = np.arange(len(basis))
        self._factorise()
        watch = self.watch
        watch.value[:], watch.tolerance[:] = residuals, 0.1 * ROUNDING * self.t + 10 * self._noise()
        watch.low[:], watch.low_rate[:], watch.high[:], watch.high_rate[:] = -self.t, -1, self.t, 1

    def aim(self) -> None:
        _aim(self._r, self.basis, self._order, self._pull, self._x_rate, self.watch.rate)

    def move(self, change: float) -> None:
        super().move(change)
        self.x += change * self._x_rate

    def cross(self, index: int, side: int) -> None:
        watch, column, state = self.watch, self.basis[:, index].copy(), self.state[index] + side
        if state:
            reach = column.copy()
            forward(self._r, reach)
            if dot(reach, reach) > _FULL_LEVERAGE:  # its residual can only keep pace with gamma
                return
        self.state[index], self.bent = state, True
        self._pull += side * column
        rank_one(self._r, column, -1.0 if state else 1.0)
        low, high = (-1, 1) if state == 0 else (state, state)
        watch.low[index], watch.low_rate[index] = -np.inf if state < 0 else low * self.t, low
        watch.high[index], watch.high_rate[index] = np.inf if state > 0 else high * self.t, high
        self._updates += 1
        if self._updates > max(_UPDATES, 4 * len(column)):
            self._factorise()

    def refresh(self) -> None:
        self._factorise()
        residuals = self.y - self.x @ self.basis
        mend = self.basis @ np.where(self.state, self.t * self.state, residuals)
        solve_in_place(self._r, mend)
        self.x += mend
        self.watch.value[:] = residuals - mend @ self.basis
        self.watch.tolerance[:] = 0.1 * ROUNDING * self.t + 10 * self._noise()

    def _noise(self) -> float:
        """Of the inliers' residuals, which owe nothing to the size of a gross outlier."""
        return float(1e-14 * np.abs(self.y[self.state == 0]).max(initial=0) * np.sqrt(len(self.x)))

    def _factorise(self) -> None:
        chosen, interrupted = np.flatnonzero(self.state == 0), self._interrupted
        inliers = np.empty((len(self.basis), len(chosen)), order="F")
        for part in blocks(len(chosen), len(inliers), interrupted):
            inliers[:, part] = self.basis[:, chosen[part]]
        if inliers.shape[1] > 4 * len(inliers):  # quicker, and accurate enough while they are many
            normal = gram_matrix(inliers.T, interrupted) + 1e-15 * np.eye(len(inliers))
            lower = factorised(np.linalg.cholesky, normal, interrupted=interrupted, passes=1)
            self._r = np.ascontiguousarray(lower.T)
        else:
            r = factorised(np.linalg.qr, inliers.T, "r", interrupted=interrupted)
            self._r = np.ascontiguousarray(r * np.sign(np.diagonal(r))[:, None])
        self._pull, self._updates = self.basis @ self.state, 0


class Huber(Regression):
    terms = TERMS
    series: ClassVar = {"Σ|r|": "absolute_residuals"}
    measure = "Mean absolute error"

    def __init__(self, job: Job[Observations, HuberParameters]) -> None:
        rows = len(job.instance.features)
        check_limit(rows, MOST_ROWS, "rows for Huber's path")
        super().__init__(job)
        if job.parameters.intercept:  # a gross outlier would drag the mean, and cost digits
            middle = np.median(job.instance.targets, axis=0)
            self.y = self.y._replace(values=job.instance.targets - middle, centres=middle)
        spectrum = self.design.spectrum(job.interrupted)
        basis, self._to_coefficients = spectrum.basis, spectrum.to_coefficients
        y = self.y.values - job.parameters.intercept * self.y.values.mean()
        if spectrum.is_ambiguous(y, self.design.freedom):
            raise InputError(_REFUSAL)
        if job.parameters.intercept and spectrum.margins.min(initial=np.inf) < _ORTHOGONAL_ABOVE:
            basis -= basis.mean(axis=1, keepdims=True)
        self._basis = np.empty((len(basis) + job.parameters.intercept, rows))
        for part in blocks(len(basis), rows, job.interrupted):
            self._basis[: len(basis)][part] = basis[part]
        self._basis[len(basis) :] = rows**-0.5
        self.size, self.before = rows, np.zeros(rows, np.int8)

    def knots(self) -> Iterator[Knot]:
        path = _Residuals(self._basis, self.y.values[:, 0], self.job.interrupted)
        for turn, _ in enumerate(path.follow(0.0, self.job.interrupted)):
            gamma, residuals = path.t, path.watch.value
            if turn == 0 or path.ended:
                b = self._to_coefficients @ path.x[: self._to_coefficients.shape[1]]
                if not self.design.holds(b, float(residuals @ residuals), self.total):
                    raise InputError(_REFUSAL)
            total, squares, beyond = _losses(residuals, gamma)
            yield Knot(
                gamma, *self._fit(path.x), squares / 2 + gamma * beyond, beyond,
                path.state.copy(), {"Σ|r|": total}, bool(path.ended),
            )  # fmt: skip

    def landing(self, value: float) -> Landing:
        """The talk's program in w / gamma, whose multipliers are the coefficients."""
        balance = self._basis, np.zeros(len(self._basis))
        solver = InteriorPoint(
            value * np.eye(self.size), self.y.values[:, 0], equalities=balance,
            lower=-1.0, upper=1.0, feasible=True,
        )  # fmt: skip
        return solver, lambda now: self._fit(solver.multipliers(now).equalities)

    def losses(self, residuals: Array) -> Array:
        return np.abs(residuals)

    def _fit(self, x: Array) -> tuple[Array, Array]:
        rank = self._to_coefficients.shape[1]
        solution, intercept = self.in_units(self._to_coefficients @ x[:rank])
        return solution, intercept + x[-1] * self.size**-0.5 if len(x) > rank else intercept


@vectorised
def _losses(residuals: Array, gamma: float) -> tuple[float, float, float]:
    """The sums of |r|, of the squares of what lies within gamma, and of what lies beyond it."""
    total = squares = beyond = 0.0
    for i in range(len(residuals)):
        size = abs(residuals[i])
        within = size if size < gamma else gamma
        total += size
        squares += within * within
        beyond += size - within
    return total, squares, beyond


HUBER = path_method(
    Huber,
    name="huber",
    title="Huber regression",
    summary="Residuals beyond γ count as outliers. As γ shrinks, least squares turns into L1.",
    parameters=HuberParameters,
    pseudocode=pseudocode(
        "fit least squares;  γ ← max |r|",
        "aim the fit: outliers pull with force γ",
        "an inlier's |r| reaches γ:  an outlier",
        "an outlier's |r| reaches γ:  an inlier",
        "γ = 0",
    ),
    suggest=numeric_targets("Huber regression"),
)
