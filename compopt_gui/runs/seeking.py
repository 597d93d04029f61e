"""Reaches any step of a run exactly, by advancing a copy of the checkpoint before it."""

import threading
from collections.abc import Callable
from typing import Any

from compopt_gui.contract.errors import Cancelled, InputError
from compopt_gui.contract.records import same
from compopt_gui.contract.solver import Frame, Solver
from compopt_gui.runs.batches import Batches
from compopt_gui.runs.recording import Recording

Interrupted = Callable[[], bool]


class Seeker:
    """Finds the frames between the kept ones.

    A saved run has no checkpoints. It is run again, and trusted only as far as that matches its
    stored frames; from the first difference on, `exact` is False and only stored frames are given.
    """

    def __init__(
        self, recording: Recording, build: Callable[[], Solver[Any, Any]] | None, *, trusted: bool
    ) -> None:
        self._recording = recording
        self._build = build
        self._solver: Solver[Any, Any] | None = None
        self._trusted_to: float = float("inf") if trusted else -1
        self._lock = threading.Lock()
        self.exact = build is not None

    def frame(self, step: int, interrupted: Interrupted = lambda: False) -> Frame:
        """The frame at `step`, or the nearest kept one if the run is not `exact`."""
        before, after = self._recording.around(step)
        if self.exact and before.frame.step < step < after.frame.step:
            with self._lock:
                if self._verify(after.frame.step, interrupted):
                    return self._reach(step, interrupted).frame()
        return self._recording.nearest(step)

    def rest(self) -> None:
        """Free the solver until the next seek: with its caches, it can outweigh all the frames."""
        self._solver = None

    def is_trusted(self, step: int) -> bool:
        """Whether `step` can be reached without first checking a re-run."""
        return self.exact and step <= self._trusted_to

    def notable(self, frame: Frame, direction: int, interrupted: Interrupted) -> Frame | None:
        """The frame of the next (+1) or previous (-1) notable event, if there is one."""
        if direction > 0:
            return self._first_with(frame.notable + 1, interrupted)
        found = self._first_with(frame.notable, interrupted) if frame.notable else None
        if found is not None and found.step >= frame.step:
            earlier = self.frame(frame.step - 1, interrupted)
            if earlier.step >= frame.step:
                earlier = self._recording.around(frame.step - 1)[0].frame
            found = self._first_with(earlier.notable, interrupted) if earlier.notable else None
        return found

    def _first_with(self, notable: int, interrupted: Interrupted) -> Frame | None:
        high = next((k.frame for k in self._recording.kept if k.frame.notable >= notable), None)
        if high is None:
            return None
        low = self._recording.around(high.step - 1)[0].frame.step
        while self.exact and high.step - low > 1:
            middle = self.frame((low + high.step) // 2, interrupted)
            if middle.notable >= notable:
                high = middle
            else:
                low = middle.step
        return high

    def _verify(self, step: int, interrupted: Interrupted) -> bool:
        while self.exact and self._trusted_to < step:
            kept = self._recording.around(int(self._trusted_to))[self._trusted_to >= 0]
            try:
                solver = self._reach(kept.frame.step, interrupted)
                self.exact = same(solver.frame(), kept.frame)
            except InputError:  # this release cannot run what an earlier one saved
                self.exact = False
            if self.exact:
                self._recording.attach(kept, solver.checkpoint())
                self._trusted_to = kept.frame.step
        return self.exact

    def _reach(self, step: int, interrupted: Interrupted) -> Solver[Any, Any]:
        assert self._build is not None
        kept = self._recording.around(step)[0]
        while kept.checkpoint is None and kept.frame.step > 0:
            kept = self._recording.around(kept.frame.step - 1)[0]
        solver = self._solver
        if solver is None or not kept.frame.step <= solver.steps <= step:
            if solver is None or kept.checkpoint is None:
                solver = self._solver = self._build()
            if kept.checkpoint is not None:
                solver.restore(kept.checkpoint)
        batches = Batches()
        while solver.steps < step and not solver.stopped:
            if interrupted():
                raise Cancelled
            batches.advance(solver, step - solver.steps)
        return solver
