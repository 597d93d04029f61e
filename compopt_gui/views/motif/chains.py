"""Information against iteration for every chain, with the one on show picked out."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from compopt_gui.contract.method import Axis, Curve
from compopt_gui.contract.records import Array
from compopt_gui.contract.wording import number
from compopt_gui.engines.motif.frame import INFORMATION
from compopt_gui.views.chart import Chart, Trace
from compopt_gui.views.easel import Easel
from compopt_gui.views.motif.focus import Focus
from compopt_gui.views.theme import Theme
from compopt_gui.views.view import Key, Scene

_OTHERS = Curve("others", "All chains", "faint")
_MOST_POINTS, _FEWEST_EACH = 5000, 12  # of the grey lines


class ChainChart(Chart):
    title = "Chains"

    def __init__(self, theme: Theme, focus: Focus) -> None:
        super().__init__(theme)
        self.focus = focus
        self._sweep = 1  # steps to an iteration
        self._x, self._table = np.zeros(0), np.zeros((0, 0))  # a row a frame, a column a chain
        self._chain: int | None = None
        focus.changed.connect(self.refresh)

    def draw(self, scene: Scene) -> None:
        super().draw(scene)
        if scene.run is None:
            return
        self.playhead, self._chain = scene.frame.step / self._sweep, self.focus.shown(scene).chain
        self._chain = scene.frame.leader if self._chain is None else self._chain
        self.spots = self.spots | {"information": scene.frame.information[self._chain]}
        best = ", the best" * (self._chain == scene.frame.leader)
        keys = [Key(f"Chain {self._chain + 1}{best}", "blue"), Key(_OTHERS.label, _OTHERS.colour)]
        further = [curve for axis, _ in self.rows[1:] for curve in axis.curves]
        self.label("", keys + [Key(curve.label, curve.colour) for curve in further])

    def plot_traces(
        self, rows: Sequence[tuple[Axis, Axis | None]], traces: dict[Axis, list[Trace]]
    ) -> None:
        scene = self.scene
        if scene and scene.run:
            frames: list[Any] = [kept.frame for kept in scene.run.recording.kept]
            by_sweeps = scene.method.name in ("greedy", "gibbs")
            self._sweep = max(int(np.count_nonzero(frames[0].sites[0])), 1) if by_sweeps else 1
            self.x_label = "Iteration" if by_sweeps else "Step"
            self._x = np.array([frame.step for frame in frames]) / self._sweep
            self._table = np.full((len(frames), max(len(f.information) for f in frames)), np.nan)
            for row, frame in zip(self._table, frames, strict=True):
                row[: len(frame.information)] = frame.information
            traces = {
                axis: [Trace(curve, x / self._sweep, y) for curve, x, y in group]
                for axis, group in traces.items()
            }
            traces[INFORMATION.left] = self._grey_lines()
        super().plot_traces(rows, traces)

    def _grey_lines(self) -> list[Trace]:
        wanted = max(_MOST_POINTS // self._table.shape[1], _FEWEST_EACH)
        rows = np.searchsorted(self._x, np.linspace(0, self._x[-1], wanted))
        rows = np.unique([*rows, len(self._x) - 1, np.nan_to_num(self._table).max(axis=1).argmax()])
        return [
            Trace(_OTHERS, x, y)
            for column in self._table[rows].T
            for x, y in _unbroken(self._x[rows], column)
        ]

    def sketch(self, easel: Easel) -> None:
        if self._bands and self._chain is not None and self._chain < self._table.shape[1]:
            band = self._bands[0]
            with easel.within(band.box.adjusted(-1, -1, 1, 1)):
                for stretch in _unbroken(self._x, self._table[:, self._chain]):
                    easel.curve(band.mapping(np.column_stack(stretch)), "blue", 2)
        super().sketch(easel)

    def describe(self, point: Array) -> str:
        if self.playhead is None or self._chain is None:
            return ""
        row = int(np.abs(self._x - point[0]).argmin())
        lines = [f"{self.x_label} {number(self._x[row], 3)}"]
        if np.isfinite(bits := self._table[row]).any():
            for chain in {int(np.nanargmax(bits)), min(self._chain, len(bits) - 1)}:
                lines.append(f"Chain {chain + 1}: {number(bits[chain], 4)} bits a column")
            lines.append(f"Median: {number(float(np.nanmedian(bits)), 4)}")
        return "\n".join(lines)

    def drag(self, point: Array, ended: bool) -> None:
        super().drag(point * self._sweep, ended)


def _unbroken(x: Array, y: Array) -> list[tuple[Array, Array]]:
    """The stretches in which a chain was running."""
    edges = np.flatnonzero(np.diff(np.isfinite(y), prepend=False, append=False)).reshape(-1, 2)
    return [(x[first:last], y[first:last]) for first, last in edges.tolist()]
