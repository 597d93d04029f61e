"""Shrinking (Joachims, 1999): work on the rows that may still move, and catch the rest up later."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from compopt_gui.contract.records import Array
from compopt_gui.contract.solver import Job, Result
from compopt_gui.engines.svm.fit import SvmFit, duality_gap, two_class_fit
from compopt_gui.engines.svm.pairs import Dual, run_note
from compopt_gui.engines.svm.polling import SLICE_COST, poll
from compopt_gui.engines.svm.samples import Samples, take_rows
from compopt_gui.engines.svm.setting import Training
from compopt_gui.engines.svm.trainer import ParametersT, Trainer

_WORTH_SHRINKING = 0.6  # of the active rows remain, or fewer
_KEY_PRECISION = 4e-9  # the selection of pairs tells no finer differences
_REVIEW_AT = 0.02  # of the violation when the rows were last all looked at


class Progress(NamedTuple):
    beta: Array  # of all rows, when the active ones were chosen
    wanted: Array
    active: Array
    active_beta: Array
    active_wanted: Array
    note: Array
    block: Array  # the last working set, where there is one


class Shrinker(Trainer[ParametersT]):
    """Subclasses move the active betas in `work`, from a `workspace` that is only a cache."""

    state: Progress
    shrinks = True

    def __init__(self, job: Job[Samples, ParametersT], training: Training) -> None:
        super().__init__(job, training)
        y = training.y
        self.low, self.high = np.where(y > 0, 0, -self.bounds), np.where(y > 0, self.bounds, 0)
        self._space: tuple[Array, Dual, Any] | None = None
        note = run_note(training.count)
        self.state = Progress(y, y, y, y, y, note, np.zeros(0, np.intp))
        self._choose(*self.first_point(), shrink=False)

    @abstractmethod
    def workspace(self, active: Array) -> Any: ...

    @abstractmethod
    def work(self, space: Any, dual: Dual, steps: int) -> int:
        """Take up to `steps` steps, or until the note's `violation` is within its `aim`."""

    @abstractmethod
    def patience(self) -> int:
        """The steps between two thoughts of shrinking."""

    def first_point(self) -> tuple[Array, Array]:
        training = self.training
        beta = self.first_alphas() * training.y
        sums = training.kernel.times(training.x, training.x, beta) if beta.any() else 0
        return beta, training.y - sums

    def sides(self, places: Array) -> list[Array]:
        """The groups of `places` within which pairs are taken."""
        return [places]

    def tolerance(self, beta: Array, wanted: Array) -> float:
        return self.job.parameters.tol

    def corrected(self, beta: Array, wanted: Array) -> bool:
        """Before stopping: put right whatever rounding did to `wanted`, and say if it had to."""
        return False

    def take(self, steps: int) -> int:
        taken = done = 0
        while taken < steps and not self.stopped:
            note, patience = self.state.note[0], self.patience()
            left = min(steps - taken, patience - note["since"], note["most"] - note["pairs"])
            if taken:
                poll(SLICE_COST * done / self.quick_steps())
            done = self.work(*self._prepared(), int(min(left, self.quick_steps())))
            taken, note["since"] = taken + done, note["since"] + done
            if note["violation"] <= note["aim"]:
                self._choose(*self.caught_up(), shrink=len(self.state.active) < len(self.low))
                self.stopped = self.stopped or (None if done else "stalled")
            elif note["pairs"] >= note["most"]:
                self.stopped = "step-limit"
            elif note["since"] == patience:
                note["since"] = 0
                restless = self._restless(*self._merged(), self.state.active)
                if self.shrinks and len(restless) <= _WORTH_SHRINKING * len(self.state.active):
                    self._choose(*self.caught_up(), shrink=True)
        if self.stopped:
            self._space = None
        return taken

    def snapshot(self) -> Progress:
        state = self.state
        beta, wanted, note = state.active_beta.copy(), state.active_wanted.copy(), state.note.copy()
        return state._replace(active_beta=beta, active_wanted=wanted, note=note)

    def undo(self, snapshot: Progress) -> None:
        super().undo(snapshot)
        self._space = None  # it may hold kernel rows that are half made

    def caught_up(self) -> tuple[Array, Array]:
        """Beta and what is wanted, up to date in every row."""
        beta, wanted = self._merged()
        if len(self.state.active) == len(beta):
            return beta, wanted
        resting = np.delete(np.arange(len(beta)), self.state.active)
        if (moved := np.flatnonzero(beta != self.state.beta)).size:
            change = (beta - self.state.beta)[moved]
            wanted[resting] -= self.effect(resting, moved, change)
        return beta, wanted

    def effect(self, rows: Array, moved: Array, change: Array) -> Array:
        """K(rows, moved) @ change."""
        x, function = self.training.x, self.training.kernel
        if function.is_linear:
            return function.times(x, take_rows(x, moved), change)[rows]
        return function.times(take_rows(x, rows), take_rows(x, moved), change)

    def fit(self) -> SvmFit:
        if self.stopped:
            return self.final_fit()
        state, y, (beta, wanted) = self.state, self.training.y, self._merged()
        bias = sum(self._extremes(beta, wanted, state.active)) / 2
        fit = two_class_fit(y, np.abs(beta), y - wanted, self.bounds, self.c, bias)
        if len(state.active) == len(y):
            return fit
        # The objective is quadratic, so its gain is the move times the mean of the two slopes.
        active, resting = state.active, np.ones(len(y), bool)
        gain = (beta - state.beta) @ (wanted + state.wanted) / 2
        objective = float(state.beta @ (y + state.wanted) / 2 + gain)
        gap = duality_gap(fit.alphas[active], fit.margins[active], self.bounds[active])
        resting[active] = False
        return replace(fit, objective=objective, gap=gap, resting=resting)

    def final_fit(self) -> SvmFit:
        (beta, wanted), y = self.caught_up(), self.training.y
        return two_class_fit(y, np.abs(beta), y - wanted, self.bounds, self.c)

    def quick_fit(self) -> SvmFit:
        x, function, state = self.training.x, self.training.kernel, self.state
        resting = len(state.beta) - len(state.active)
        moved = np.count_nonzero(state.active_beta != state.beta[state.active])
        cost = x.size if function.is_linear else resting * moved * function.cost(x)
        if not resting or cost <= SLICE_COST:
            return self.final_fit()
        fit = self.fit()  # whose gap leaves out the resting rows; w = 0 is a primal point too
        return replace(fit, gap=self.trivial_primal() - fit.objective)

    def trivial_primal(self) -> float:
        return float(self.bounds.sum())

    def result(self) -> Result:
        self._space = None
        return super().result()

    def twin(self) -> Self:
        twin = super().twin()
        twin._space = None
        return twin

    def violation(self, beta: Array, wanted: Array) -> float:
        ends = (self._extremes(beta, wanted, side) for side in self.sides(np.arange(len(beta))))
        return max(top - bottom for top, bottom in ends)

    def _choose(self, beta: Array, wanted: Array, *, shrink: bool) -> None:
        """With every row up to date: stop, or choose the rows to go on with."""
        violation, tol = self.violation(beta, wanted), self.tolerance(beta, wanted)
        while violation <= tol and self.corrected(beta, wanted):
            violation, shrink = self.violation(beta, wanted), self.shrinks
        everyone, note = np.arange(len(beta)), self.state.note
        blur = _KEY_PRECISION * np.abs(wanted[(self.low < beta) & (beta < self.high)]).max(
            initial=0
        )
        if violation <= tol * (1 + 1e-4) + blur:
            self.stopped = "converged" if violation <= 2 * tol else "stalled"
        shrink = shrink and not self.stopped
        active = self._restless(beta, wanted, everyone) if shrink else everyone
        active = np.concatenate(self.sides(active))
        note["since"], note["violation"] = 0, violation
        note["aim"] = max(tol, _REVIEW_AT * violation) if shrink else tol
        state = self.state._replace(beta=beta, wanted=wanted, active=active)
        self.state = state._replace(active_beta=beta[active], active_wanted=wanted[active])

    def _merged(self) -> tuple[Array, Array]:
        state = self.state
        beta, wanted = state.beta.copy(), state.wanted.copy()
        beta[state.active], wanted[state.active] = state.active_beta, state.active_wanted
        return beta, wanted

    def _extremes(self, beta: Array, wanted: Array, places: Array) -> tuple[float, float]:
        """The most that is wanted by a beta that can rise, and the least by one that can fall."""
        top = np.where(beta < self.high, wanted, -np.inf)[places].max(initial=-np.inf)
        bottom = np.where(beta > self.low, wanted, np.inf)[places].min(initial=np.inf)
        return float(top), float(bottom)

    def _restless(self, beta: Array, wanted: Array, places: Array) -> Array:
        """Those of `places` that are part of some violating pair."""
        kept = []
        for side in self.sides(places):
            top, bottom = self._extremes(beta, wanted, side)
            moves = (beta < self.high) & (wanted >= bottom) | (beta > self.low) & (wanted <= top)
            kept.append(side[moves[side]])
        return np.concatenate(kept)

    def _prepared(self) -> tuple[Any, Dual]:
        state, active = self.state, self.state.active
        known = self._space
        if known is None or (known[0] is not active and not np.array_equal(known[0], active)):
            self._space = known = None  # frees the old cache before the new one is made
            fixed = (self.low[active], self.high[active], self.training.diagonal[active])
            dual = Dual(active, active, *fixed, len(self.sides(active)[0]))
            known = (active, dual, self.workspace(active))
        self._space = (active, *known[1:])
        return known[2], known[1]._replace(beta=state.active_beta, wanted=state.active_wanted)
