"""The tour that an improving method starts from: another run's, or a simpler method's."""

from typing import Any, Literal

import numpy as np

from compopt_gui.contract.parameters import option
from compopt_gui.contract.records import Array
from compopt_gui.contract.solver import Job
from compopt_gui.engines.tsp.cities import Cities
from compopt_gui.engines.tsp.descent import descend, descent_of, reach_of
from compopt_gui.engines.tsp.frame import TourFrame
from compopt_gui.engines.tsp.insertion import insertion
from compopt_gui.engines.tsp.joining import at_random, greedy_edge, nearest_neighbour, tour_of
from compopt_gui.engines.tsp.network import Terrain
from compopt_gui.engines.tsp.route import ANYWHERE, with_hub

Initial = Literal["greedy-edge", "nearest-neighbour", "insertion", "2-opt", "or-opt", "random"]
_STEPS_BETWEEN_POLLS = 200


def initial_option(**details: Any) -> Any:
    return option(None, "The method that makes the starting tour.", label="Start from", **details)


def given_tour(job: Job[Cities, Any], terrain: Terrain) -> Array | None:
    """The nodes of the tour in `job.start`, if there is one."""
    if not isinstance(job.start, TourFrame):
        return None
    start = job.start
    return terrain.nodes(with_hub(terrain.cities, terrain.route, start.tour, closed=start.closed))


def first_node(terrain: Terrain, city: int = 0) -> int:
    """Where a nearest-neighbour tour sets out. With only an end chosen, it works backwards."""
    start, end = terrain.route[1:]
    backwards = start == ANYWHERE and end != ANYWHERE
    city = end if backwards else city if start == ANYWHERE else start
    return int(terrain.nodes(np.array([city]))[0 if backwards else -1])


def seed_node(terrain: Terrain, city: int = 0) -> int:
    """What an insertion tour grows from."""
    return first_node(terrain, city) if terrain.route.closed else terrain.size - 1


def made_tour(terrain: Terrain, initial: Initial, seed: int) -> Array:
    """The nodes of a simple method's tour. 2-opt and Or-opt begin with greedy edge."""
    if initial == "random":
        return tour_of(at_random(terrain, seed).links)
    if initial == "nearest-neighbour":
        return tour_of(nearest_neighbour(terrain, first_node(terrain)).links)
    if initial == "insertion":
        return tour_of(insertion(terrain, seed_node(terrain), "farthest", seed)[0].links)
    tour = tour_of(greedy_edge(terrain).links)
    if initial == "greedy-edge":
        return tour
    roads, reach = terrain.network.roads, reach_of(terrain, shifts=initial == "or-opt")
    descent = descent_of(roads, terrain.stops(tour))
    while descent.now[0]["idle"] < len(descent.tour):
        terrain.poll()
        descend(roads, reach, descent, _STEPS_BETWEEN_POLLS, terrain.interrupted)
    return terrain.nodes(terrain.order[descent.tour])
