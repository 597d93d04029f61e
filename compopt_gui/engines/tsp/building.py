"""The methods that build a tour from nothing. Each is computed at once, and shown edge by edge."""

from typing import Any, Literal

import numpy as np

from compopt_gui.contract.method import Axis, Curve, Line, Method, Plot
from compopt_gui.contract.parameters import option
from compopt_gui.contract.records import Array
from compopt_gui.contract.solver import Job, Result, Solver
from compopt_gui.contract.wording import number
from compopt_gui.engines.tsp.cities import NO_EDGES, Cities
from compopt_gui.engines.tsp.edges import costs_of
from compopt_gui.engines.tsp.frame import (
    NO_TOUR,
    TourFrame,
    ends_of,
    remeasured,
    tell_city,
    tour_result,
)
from compopt_gui.engines.tsp.incumbent import offer_tour
from compopt_gui.engines.tsp.insertion import check_size, insertion
from compopt_gui.engines.tsp.joining import (
    Paths,
    fixed_paths,
    greedy_edge,
    nearest_neighbour,
    tour_of,
)
from compopt_gui.engines.tsp.network import Terrain
from compopt_gui.engines.tsp.route import RouteParameters, city_named, settled_route, without_hub
from compopt_gui.engines.tsp.starts import first_node, made_tour, seed_node

_PLOTS = (Plot(Axis("Length", (Curve("length", "So far", "red"),))),)
_SPARE_TOUR_FROM = 7001  # cities; a nearest-neighbour tour then costs little beside insertion


class FromCity(RouteParameters):
    first: str | None = option(
        None,
        "The name or number of the city that the tour grows from.",
        label="First city",
        unset="1",
        advanced=True,
    )


class Insertion(FromCity):
    rule: Literal["farthest", "nearest", "random"] = option(
        "farthest", "Which city goes in next, by its distance from the tour."
    )


def _first(job: Job[Cities, Any]) -> int:
    return max(city_named(job.instance, job.parameters.first), 0)


class Builder(Solver[Cities, Any]):
    """A cursor into a finished construction, which has a length after each of its steps."""

    state = ()

    def __init__(
        self, job: Job[Cities, Any], terrain: Terrain, paths: Paths, lengths: Array
    ) -> None:
        super().__init__(job)
        self._route, self._lengths = terrain.route, lengths
        self._tour = terrain.shown(tour_of(paths.links))
        self.take(0)

    def take(self, steps: int) -> int:
        left = len(self._lengths) - 1 - self.steps
        if steps >= left:
            self.stopped = "finished"
        return min(steps, left)

    def fraction(self) -> float:
        return self.steps / max(len(self._lengths) - 1, 1)

    def result(self) -> Result:
        return tour_result(self.job.instance, self._tour, self._route)

    def picture(self, event: str, numbers: dict[str, Any], **shown: Any) -> TourFrame:
        length, is_whole = float(self._lengths[self.steps]), self.steps == len(self._lengths) - 1
        if self.steps:
            numbers["change"] = length - float(self._lengths[self.steps - 1])
        whole = self._tour if is_whole else NO_TOUR
        frame = TourFrame(
            step=self.steps,
            event=event if self.steps else "start",
            numbers=numbers,
            values={"length": length, "best": length if is_whole else np.nan},
            notable=self.steps,
            **{"tour": whole, "best": whole, "closed": self._route.closed, **shown},
        )
        return remeasured(self.job.instance, frame)


class Joiner(Builder):
    def __init__(self, job: Job[Cities, Any], terrain: Terrain, paths: Paths) -> None:
        self._edges = edges = terrain.shown_edges(paths.edges)
        self._given = int(terrain.visible(paths.edges[: fixed_paths(terrain).made[0]]).sum())
        terrain.poll()
        lengths = np.append(0, job.instance.between(edges[:, 0], edges[:, 1]).cumsum())
        super().__init__(job, terrain, paths, lengths[self._given :])

    def frame(self) -> TourFrame:
        count = self._given + self.steps
        newest = self._edges[count - 1 : count].copy() if self.steps else NO_EDGES
        numbers = ends_of(newest)
        event = "closed" if count == len(self._edges) and self._route.closed else "joined"
        return self.picture(event, numbers, edges=self._edges, edge_count=count, changed=newest)


def _wanderer(job: Job[Cities, FromCity]) -> Joiner:
    terrain = Terrain(job)
    return Joiner(job, terrain, nearest_neighbour(terrain, first_node(terrain, _first(job))))


def _greedy(job: Job[Cities, RouteParameters]) -> Joiner:
    terrain = Terrain(job)
    return Joiner(job, terrain, greedy_edge(terrain))


class Inserter(Builder):
    def __init__(self, job: Job[Cities, Insertion]) -> None:
        self._terrain = terrain = Terrain(job)
        if job.instance.count >= _SPARE_TOUR_FROM:
            offer_tour(job, terrain.shown(made_tour(terrain, "nearest-neighbour", job.seed)))
        paths, growth = insertion(
            terrain, seed_node(terrain, _first(job)), job.parameters.rule, job.seed
        )
        self._moves, nodes = growth.moves, tour_of(paths.links)
        stops = terrain.stops(nodes)
        self._cities = terrain.order[stops]
        self._joined_at = growth.joined_at[stops << terrain.network.doubled]
        a, p, q, b = growth.moves.T
        new, old = np.column_stack([a, p, q, b]).reshape(-1, 2), np.column_stack([a, b])
        changes = costs_of(terrain, new).reshape(-1, 2).sum(axis=1) - costs_of(terrain, old)
        changes[:1] = costs_of(terrain, old[:1])
        fixed = paths.edges[: terrain.size - len(changes)]
        steps = max(len(changes), 1)
        inside = np.bincount(growth.joined_at[fixed[:, 0]], costs_of(terrain, fixed), steps)
        super().__init__(job, terrain, paths, (np.resize(changes, steps) + inside).cumsum())

    def frame(self) -> TourFrame:
        terrain, numbers, added, removed = self._terrain, {}, NO_EDGES, NO_EDGES
        if self.steps:
            move = self._moves[self.steps]
            added, removed = map(terrain.shown_edges, (move.reshape(2, 2), move[None, ::3]))
            cities = terrain.order[move[[1, 0, 3]] >> terrain.network.doubled].tolist()
            keys = zip(("city", "between", "and"), cities, strict=True)
            numbers = {key: city + 1 for key, city in keys if city < terrain.cities.count}
        tour = without_hub(
            terrain.cities, terrain.route, self._cities[self._joined_at <= self.steps]
        )
        return self.picture("inserted", numbers, tour=tour, changed=added, removed=removed)


def _suggest_insertion(cities: Cities, given: Insertion) -> Insertion:
    check_size(cities)
    return settled_route(cities, given)


def _tell_join(cities: Cities, frame: TourFrame, how: str) -> str:
    if frame.event == "start":
        return (
            "Only the fixed edges are there yet." if frame.edge_count else "There are no edges yet."
        )
    n, length = frame.numbers, number(frame.values["length"], 7)
    ends = tell_city(cities, n["from"]), tell_city(cities, n["to"])
    if frame.event == "closed":
        last = f"The last edge, between {ends[0]} and {ends[1]}, costs {number(n['change'])}"
        return f"{last} and closes the tour: {length}."
    return f"{how} is from {ends[0]} to {ends[1]}, at {number(n['change'])}; that makes {length}."


def _tell_insertion(cities: Cities, frame: TourFrame) -> str:
    n = frame.numbers
    if frame.event == "start" and frame.closed:
        return "The tour begins as one city, or one path of fixed edges."
    if frame.event == "start":
        return "The path begins with its chosen ends, if it has any."
    beside = [tell_city(cities, n[key]) for key in ("between", "and") if key in n]
    where = f"beside {beside[0]}" if beside else "first"
    if len(set(beside)) == 2:
        where = f"between {beside[0]} and {beside[1]}"
    return (
        f"Next is {tell_city(cities, n['city'])}. It goes {where}, where it adds least: "
        f"{number(n['change'], signed=True)}, which makes {number(frame.values['length'], 7)}."
    )


NEAREST_NEIGHBOUR = Method(
    name="nearest-neighbour",
    title="Nearest neighbour",
    summary="Always goes on to the nearest city that it has not yet visited.",
    parameters=FromCity,
    solver=_wanderer,
    pseudocode=(
        Line("c ← the first city", "start"),
        Line("while some city is unvisited"),
        Line("  c ← the unvisited city nearest to c", "joined"),
        Line("return to the first city", "closed"),
    ),
    sentence=lambda cities, frame: _tell_join(cities, frame, "The shortest way on"),
    plots=_PLOTS,
    notable="new edge",
    suggest=settled_route,
)

GREEDY_EDGE = Method(
    name="greedy-edge",
    title="Greedy edge",
    summary="Always adds the shortest edge that a tour could still use.",
    parameters=RouteParameters,
    solver=_greedy,
    pseudocode=(
        Line("every city is a path of its own", "start"),
        Line("while there are several paths"),
        Line("  join the nearest ends of two paths", "joined"),
        Line("join the two ends that are left", "closed"),
    ),
    sentence=lambda cities, frame: _tell_join(cities, frame, "The shortest edge between two paths"),
    plots=_PLOTS,
    notable="new edge",
    suggest=settled_route,
)

INSERTION = Method(
    name="insertion",
    title="Insertion",
    summary="Grows a tour, putting one city at a time where it adds least.",
    parameters=Insertion,
    solver=Inserter,
    pseudocode=(
        Line("X ← a tour of one city", "start"),
        Line("while some city is outside X"),
        Line("  c ← such a city, by the rule", "inserted"),
        Line("  (a, b) ← the edge of X with the least", "inserted"),
        Line("      d(a, c) + d(c, b) − d(a, b)", "inserted"),
        Line("  put c between a and b", "inserted"),
    ),
    sentence=_tell_insertion,
    plots=_PLOTS,
    notable="new city",
    suggest=_suggest_insertion,
)
