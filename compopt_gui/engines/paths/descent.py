"""Looks for a better fit than a given answer to one of the two LASSO problems.

Where X is ill-conditioned, a fit can meet the KKT conditions to many digits and yet be far from the
least objective, since the gradient along a small singular direction is small. Newton's step for
the residuals, confined to the leading singular directions, is not.
"""

import numpy as np

from compopt_gui.contract.errors import never
from compopt_gui.contract.records import Array
from compopt_gui.engines.paths.design import Design

_SHARE = 1e-5  # of the objective: a smaller gain is none
_EXACT_FIT = 1e-9  # of |Y|^2: what may be left where nothing need be
_STEPS = 0.25 ** np.arange(12)


class Descent:
    def __init__(self, design: Design, y: Array, *, nonnegative: bool = False) -> None:
        self._design, self._y = design.reduced(y, never)
        self._nonnegative, self._total = nonnegative, float(np.vdot(y, y))
        self._spectrum = spectrum = self._design.spectrum()
        decades = np.floor(np.log10(spectrum.margins))
        self._ranks = np.flatnonzero(np.diff(np.minimum.accumulate(decades), append=-1)) + 1
        is_exact = spectrum.unexplained(self._y) <= 1e-24 * self._total
        self._negligible = _EXACT_FIT * self._total if is_exact else 0.0

    def gain(self, w: Array, *, penalty: float = 0.0, bound: float = np.inf) -> float:
        """Return the share of the objective that a better fit saves, or 0 if none is found.

        The problem has either the `penalty` lambda, or the `bound` t.
        """
        design, spectrum = self._design, self._spectrum
        residuals = self._y - design.columns @ w
        squares, along = float(np.vdot(residuals, residuals)), spectrum.basis @ residuals
        objective = least = squares / 2 + penalty * np.abs(w).max(axis=1).sum()
        for rank in self._ranks:
            newton = spectrum.to_coefficients[:, :rank] @ along[:rank]
            tried = w + _STEPS[:, None, None] * newton
            norms = np.abs(tried).max(axis=2).sum(axis=1)
            saved = np.vdot(along[:rank], along[:rank]) * _STEPS * (2 - _STEPS)
            allowed = norms <= bound
            if self._nonnegative:
                allowed &= tried.min(axis=(1, 2)) >= 0
            least = ((squares - saved) / 2 + penalty * norms)[allowed].min(initial=least)
        # Rounding leaves a part of the residuals within the span of X, of at most this length.
        error = 4 * (design.fit_error(w) + float(np.linalg.norm(design.arithmetic @ np.abs(w))))
        rounding = min(error**2, 1e-2 * objective + _EXACT_FIT * self._total) + self._negligible
        gain = objective - least
        return float(gain / objective) if gain > _SHARE * objective + rounding else 0.0
