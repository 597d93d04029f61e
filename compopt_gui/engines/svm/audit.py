"""When single precision will do, and a check in double of what came of it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from compopt_gui.contract.records import Array
from compopt_gui.engines.svm.fit import SvmFit, best_bias
from compopt_gui.engines.svm.rounding import recomputed
from compopt_gui.engines.svm.samples import take_rows
from compopt_gui.engines.svm.setting import Training

_ROUNDING = 2e-7
# The rounding scale times a typical alpha, from which the objective's 7th or 5th digit is unsure.
_BLURRING, _SMEARING = 30, 1000
_FEW_ENOUGH = 2000  # support vectors, to recompute them for the 7th digit
_LEAST_SCALE = 1e-4  # a block's least eta is fixed, and would shorten the steps of huge alphas
_AUDITED = 48  # rows
MOST_AUDITS = 8


def rounding_scale(training: Training) -> float:
    """The size of the numbers whose rounding a kernel value inherits."""
    function, largest = training.kernel, float(training.diagonal.max())
    if function.kind == "rbf":
        return largest + function.gamma * float(training.lengths.max())
    return largest * (function.degree if function.kind == "poly" else 1)


def suits_single_precision(training: Training, bounds: Array) -> bool:
    """Whether the rounding of one kernel value, times the largest alpha, is still small."""
    scale = rounding_scale(training)
    in_range = 1e-20 < scale < (5000 if training.kernel.kind == "rbf" else 1e20)
    return in_range and bool(max(scale, _LEAST_SCALE) * bounds.max() < 1e6)


def is_beyond_doubt(scale: float, beta: Array, tol: float) -> bool:
    squared = float(beta @ beta)
    is_small = _ROUNDING * scale * squared**0.5 < tol / 10
    return is_small and scale * squared <= _SMEARING * float(np.abs(beta).sum())


def with_gap_widened(fit: SvmFit, bounds: Array, scale: float, tol: float) -> SvmFit:
    """Return an audited two-class fit whose gap allows for the rounding that is left in it.

    The margins' errors are taken as independent, but for a share of the objective that they have in
    common. Those of rows near the margin, which the audit bounds, may all add to the hinge loss.
    """
    squared = float(fit.alphas @ fit.alphas)
    error = _ROUNDING * scale * squared**0.5
    near = min(error + _ROUNDING, tol / 2)
    hinge = near * float((bounds - fit.alphas) @ (fit.margins < 1 + near))
    shared = 4 * _ROUNDING * abs(fit.objective)
    return replace(fit, gap=fit.gap + 2 * error * squared**0.5 + hinge + shared)


def with_true_gap(
    training: Callable[[], Training], fit: SvmFit, bounds: Array, scale: float, tol: float
) -> SvmFit:
    """The same; but where that gap would say little, the rows that count are recomputed."""
    widened = with_gap_widened(fit, bounds, scale, tol)
    if widened.gap <= 2 * fit.gap + tol * fit.objective:
        return widened
    reach = 10 * (tol + _ROUNDING * scale * np.linalg.norm(fit.alphas))
    return recomputed(training(), fit, np.flatnonzero(fit.margins < 1 + reach))


def audit(
    training: Training, beta: Array, wanted: Array, box: Array, tol: float, *, sharp: bool
) -> bool:
    """Recompute some rows. If they are off, recompute all near the margin, and say so.

    Support vectors' rows are recomputed if they would blur the objective: to 7 digits if `sharp`.
    """
    scale, support, error = rounding_scale(training), np.flatnonzero(beta), 0.0
    allowed = _BLURRING if sharp and len(support) <= _FEW_ENOUGH else _SMEARING
    if scale * (beta @ beta) > allowed * np.abs(beta).sum():
        before, wanted[support] = wanted[support], _exactly(training, support, beta)
        error = np.abs(wanted[support] - before).max()
    elif is_beyond_doubt(scale, beta, tol):
        return False
    apart = np.abs(wanted - best_bias(wanted, beta < box[1], beta > box[0]))
    doubt = _ROUNDING * scale * np.linalg.norm(beta)
    near = np.flatnonzero(apart <= max(10 * tol + doubt, apart.min()))
    near = near[np.argsort(-(training.lengths * (np.abs(beta) + np.abs(beta).mean()))[near])]
    rows = np.append(near[: _AUDITED // 4], near[_AUDITED // 4 :: 1 + len(near) // _AUDITED])
    error = max(error, np.abs(_exactly(training, rows, beta) - wanted[rows]).max())
    if error <= tol / 4:
        return False
    rows = np.flatnonzero(apart <= 10 * tol + max(20 * error, doubt))
    wanted[rows] = _exactly(training, rows, beta)
    return True


def _exactly(training: Training, rows: Array, beta: Array) -> Array:
    return training.y[rows] - training.kernel.times(take_rows(training.x, rows), training.x, beta)
