"""What the graph methods share: the residual graph, frames, and the certificate that ends a run."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from compopt_gui.contract.errors import InputError
from compopt_gui.contract.records import Array
from compopt_gui.contract.solver import Job, Result, Solver, check_start
from compopt_gui.engines.flow.certificate import certified_cut
from compopt_gui.engines.flow.draining import maximum_flow
from compopt_gui.engines.flow.frame import FlowFrame, cut_numbers, flow_result, sides_of
from compopt_gui.engines.flow.network import MOST_EXACT, Network
from compopt_gui.engines.flow.residual import Residual
from compopt_gui.engines.flow.steps import CUT
from compopt_gui.engines.flow.units import Units, units_of

FlowJob = Job[Any, Any]


def prepared(job: FlowJob, *, fold: bool) -> tuple[Units, Residual]:
    network = job.instance.network
    units = units_of(network)
    return units, Residual(network, units.capacities, fold=fold, wide=units.wide)


def flow_within(network: Network, units: Units, flows: Array) -> tuple[Array, int]:
    """The largest feasible flow inside a preflow, and its value: its excess is sent back."""
    back = (flows < 0) & network.undirected
    along = replace(
        network,
        tails=np.where(back, network.heads, network.tails),
        heads=np.where(back, network.tails, network.heads),
        undirected=False,
    )
    sizes = np.where(back, -flows, flows.clip(0))
    inside, value = maximum_flow(Residual(along, sizes, fold=True, wide=units.wide))
    return np.where(back, -inside, inside), value


class GraphSolver(Solver[Any, Any]):
    """Its state has `room`, `trail` and `now`, and one kernel takes its steps."""

    events: tuple[str, ...]
    holds_excess = False  # its frames show preflows

    def __init__(self, job: FlowJob, units: Units, residual: Residual) -> None:
        super().__init__(job)
        self.network: Network = job.instance.network
        self.units, self.residual, self.graph = units, residual, residual.graph
        self._last: FlowFrame | None = None

    @abstractmethod
    def work(self, steps: int) -> int:
        """Run the kernel."""

    @abstractmethod
    def details(self, event: str, numbers: dict[str, Any]) -> dict[str, Any]:
        """The frame's further fields. The step's further numbers are added to `numbers`."""

    def room(self) -> Array:
        return self.state.room

    def source_side(self, room: Array) -> Array:
        return self.residual.reach(room)

    def resume(self) -> None:
        """Take up the flow of the job's starting frame, if there is one."""
        if isinstance(start := self.job.start, FlowFrame):
            check_start(len(start.flows) == len(self.units.capacities))
            flows, value = flow_within(self.network, self.units, self.units.counted(start.flows))
            self.residual.carry(self.state.room, flows, value)
            self.state.now["value"] = value

    def now(self, name: str) -> int:
        return int(self.state.now[name][0])

    def take(self, steps: int) -> int:
        taken = self.work(steps)
        if self.now("value") > MOST_EXACT:
            raise InputError(f"The flow is above the limit for whole numbers, 2^62 = {2**62:,}.")
        if self.now("event") == CUT:
            self.stopped = "optimal"
        return taken

    def frame(self) -> FlowFrame:
        if self.stopped and self._last is not None and self._last.step == self.steps:
            return self._last
        event, value = self.events[self.now("event")], self.units.amount(self.now("value"))
        room = self.room()
        if event == "start" and self.job.start is None:
            flows: Array = np.broadcast_to(np.int64(0), self.network.tails.shape)
        else:
            flows = self.residual.flows(room)
        numbers: dict[str, Any] = {}
        if event == "cut":
            side = self.source_side(room)
            if (cut := certified_cut(self.network, self.units.capacities, flows, side)) is None:
                raise AssertionError("The flow and the cut do not prove each other optimal.")
            numbers = cut_numbers(self.network, side, cut)
            fields: dict[str, Any] = {"sides": sides_of(side)}
        else:
            fields = self._step_fields(flows, numbers) | self.details(event, numbers)
        values = {"value": float(value)}
        if self.holds_excess:
            values["excess"] = float(fields["excess"].sum()) if "excess" in fields else 0.0
        frame = FlowFrame(
            step=self.steps,
            event=event,
            numbers=numbers | {"value": value},
            values=values,
            notable=self.now("notable"),
            flows=self.units.flows(self.network, flows),
            **fields,
        )
        self._last = frame if self.stopped else None
        return frame

    def result(self) -> Result:
        frame = self.frame()
        if self.holds_excess and not self.stopped:
            flows, value = flow_within(self.network, self.units, self.residual.flows(self.room()))
            numbers = {"value": self.units.amount(value)}
            frame = replace(frame, flows=self.units.flows(self.network, flows), numbers=numbers)
        return flow_result(self.network, frame)

    def by_vertex(self, array: Array) -> Array:
        return array[: self.network.count].copy()

    def _step_fields(self, flows: Array, numbers: dict[str, Any]) -> dict[str, Any]:
        network, vertex = self.network, self.residual.own(self.now("vertex"))
        moved, against = self.residual.arcs_along(self.state.trail[: self.now("length")])
        if vertex >= 0:
            numbers["vertex"] = network.route([vertex])
        if self.now("length"):
            sent = self.now("amount")
            tails, heads = network.tails[moved], network.heads[moved]
            stops = [*np.where(against, heads, tails)[:1], *np.where(against, tails, heads)]
            along = np.where(against, -flows[moved], flows[moved])
            numbers["path"] = network.route(stops or [vertex])
            numbers["amount"] = self.units.amount(sent)
            cancelled = along < sent if network.undirected else against
            numbers["cancelled"] = int(np.count_nonzero(cancelled))
        return {"moved": moved, "against": against, "vertex": vertex}
